"""Read the text of opening hours as rules: on these days, in this season, open at these times."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import groupby
from typing import Literal, NamedTuple

from krpds.values import calendar
from krpds.values.timetable_words import Word, words_of

_LONGEST = 1000
_WHEN = ("days", "dates", "season", "holiday")
_WHAT = ("span", "closed", "except")
_FILLER = re.compile(
    r"\b(?:open(?:s|ing)?|hours?|from|on|and|the|in|at|only|every|all|year|round|between|during|for|we|are|is"
    r"|of|also|times?|a|week|day|including|then|otherwise|uhr|gmt|bst|cet|[ecmp][sd]?t)\b"
    r"|对外|正常|照常|开放|营业|开[门馆园]|办公|参观|时[间段]|期间|全[年天日]|常年|每[年周]?|固定|休整"
    r"|景区|公园|以及|[及和与含为的从至到在于均逢外时]|\W"
)
_PART_OF_DAY = re.compile(
    r"\b(?:lunch|dinner|breakfast|mornings?|afternoons?|evenings?)\b"
    r"|[日夜早晚]场|[早午晚夜][市餐茶宵]|[上下中]午[茶场]?|晚上|白天|夜间|茶"
)
# A name for a part of the place. Any other word beside the hours may limit them: "first Sunday", "lun-ven".
_PART = re.compile(
    r"(?:main|museum|galler(?:y|ies)|shop|store|caf[eé]|bar|restaurant|gardens?|grounds|house|park|pool|gym"
    r"|office|library|reception|pharmacy|visitor|cent(?:re|er))+|(?!.*(?:月|[隔单双]|预约|团[队体]))[^a-z]+"
)
_ASIDE = re.compile(
    r"停止|截止|止[票检]|禁止入|售票|[发领检取]票|最[晚后迟]|入[场园馆]|[清静][场园馆]|表演|演出|讲解"
    r"|\blast\b|\bkitchen\b|\btickets?\b|\bhappy hour|\btours?\b"
)
_SUSPENDED = re.compile(
    r"暂[停时不未]|停业|歇业|停止(?:营业|开放)|改造|装修|修缮|维修|施工|未开放"
    r"|不确定|另行|不一|不定|不能参观"
    r"|temporar|permanent|further notice|refurbish|renovat|\bvar(?:y|ies)\b|seasonal"
)


class Rule(NamedTuple):
    state: Literal["open", "closed", "unsure"]
    days: frozenset[str] = frozenset()  # none: every day
    dates: tuple[tuple[str, str], ...] = ()
    season: str = ""  # named, and with no dates
    spans: tuple[tuple[int, int], ...] = ()
    part: str = ""  # the words that name a part of the place, with hours of its own


class _UnreadableError(Exception):
    pass


@lru_cache(maxsize=4096)
def read_timetable(text: str) -> tuple[Rule, ...]:
    """No rules, where the text cannot be read surely. Holidays are left out."""
    if len(text) > _LONGEST or _SUSPENDED.search(text.lower()):
        return ()
    text, _, closures = text.partition("非营业时段")  # a list of dates, each with its own times
    words = words_of(text)
    if any(map(_is_loose_range, words, words[1:], words[2:])):
        return ()
    try:
        rules = _rules([pair for piece in _pieces(words) for pair in _pairs(piece)])
    except _UnreadableError:
        return ()
    dates = tuple(word.dates for word in words_of(closures) if word.sort == "dates") if closures else ()
    return (*rules, Rule("unsure", dates=dates)) if dates and rules else tuple(rules)


def _is_loose_range(first: Word, between: Word, last: Word) -> bool:
    """One whose ends are not known: Easter to October, 5月底-10月初."""
    ends = {first.sort, last.sort}
    dated = "dates" in ends and ends <= {"dates", "holiday", "season"}
    return dated and between.sort == "other" and bool(re.search(calendar.TO, between.text))


def _has(words: list[Word], *sorts: str) -> bool:
    return any(word.sort in sorts for word in words)


def _other(words: list[Word]) -> str:
    texts = [word.text for word in words if word.sort == "other"]
    if _has(words, "span"):  # "Saturday mornings" alone limits the day, and says not how
        texts = [_PART_OF_DAY.sub("", text) for text in texts]
    return "".join(_FILLER.sub("", text) for text in texts)


def _clauses(words: list[Word]) -> Iterator[list[Word]]:
    """Between stops, but for those that go on with a list of show times."""
    listing = False
    for is_stop, group in groupby(words, lambda word: word.sort == "stop"):
        clause = list(group)
        if is_stop or (listing and not _has(clause, *_WHEN)):
            continue
        asides = [place for place, word in enumerate(clause) if _is_aside(word)]
        listing = (
            bool(asides) and _has(clause[asides[-1] :], "span") and not _has(clause[: asides[-1]], "span")
        )
        yield clause


def _is_aside(word: Word) -> bool:
    return word.sort == "other" and bool(_ASIDE.search(word.text))


def _pieces(words: list[Word]) -> Iterator[list[Word]]:
    """Stretches between punctuation. One that says only when is joined to the one that says what."""
    for clause in _clauses(words):
        cut: list[tuple[bool, list[Word]]] = [(False, [])]
        for word in clause:
            if word.sort in ("comma", "bracket"):
                cut.append((word.sort == "bracket", []))
            else:
                cut[-1][1].append(word)
        pieces: list[list[Word]] = []
        waiting: list[Word] = []
        for bracketed, piece in _without_asides(cut):
            if _has(piece, *_WHAT):
                if pieces and not waiting and not bracketed:
                    waiting = _cut_tail(pieces[-1], piece)
                pieces.append([*waiting, *piece])
                waiting = []
            elif _has(piece, *_WHEN) and _other(piece[":" in piece[0].text :]):
                pieces.append(piece)
            elif pieces and not waiting and (bracketed or _ends_in_when(pieces[-1])) and _has(piece, *_WHEN):
                pieces[-1] += [Word("comma"), *piece]
            elif waiting or _has(piece, *_WHEN):
                waiting += [*piece, Word("comma")] if _has(piece, *_WHEN) else []
        if waiting and pieces and _has(pieces[-1], "span"):
            pieces[-1] += waiting
        elif waiting:
            pieces.append(waiting)
        yield from pieces


def _cut_tail(piece: list[Word], following: list[Word]) -> list[Word]:
    """Take from a piece the days that open the next one's list: "Mon-Fri 9-5 Sat, Sun 10-2"."""
    said, after = (
        [word.sort for word in words if word.sort in _WHEN + _WHAT] for words in (piece, following)
    )
    if not _has(piece, "span") or said[0] not in _WHEN or said[-1] not in _WHEN:
        return []
    last = max(place for place, word in enumerate(piece) if word.sort in _WHAT)
    restarts = next(word.sort for word in piece[last:] if word.sort in _WHEN) == said[0]
    if piece[last].sort != "span" or not restarts or after[0] not in (said[0], "span"):
        return []
    tail, piece[last + 1 :] = piece[last + 1 :], []
    return [*tail, Word("comma")]


def _without_asides(cut: list[tuple[bool, list[Word]]]) -> Iterator[tuple[bool, list[Word]]]:
    """Leave out the times of last entry, of ticket sales and of shows."""
    aside = False
    for bracketed, piece in cut:
        marked = list(map(_is_aside, piece))
        spans = [place for place, word in enumerate(piece) if word.sort == "span"]
        if any(marked):
            aside = True
            if spans and _has(piece[spans[0] :], "time") and spans[0] < marked.index(True):
                piece = [
                    word for word, mark in zip(piece, marked, strict=True) if not mark and word.sort != "time"
                ]
            elif _has(piece, *_WHEN) and (_has(piece, "closed") or _has(piece[: marked.index(True)], "span")):
                raise _UnreadableError
            else:
                continue
        elif _has(piece, "time"):
            if aside or (_has(piece, "closed") and not _has(piece, "span", *_WHEN)):
                continue
            if _has(piece, "span") or not _has(piece, "days"):
                raise _UnreadableError
            piece = [Word("other", "until") if word.sort == "time" else word for word in piece]
        yield bracketed, piece


def _ends_in_when(piece: list[Word]) -> bool:
    return [word.sort for word in piece if word.sort in _WHEN + _WHAT][-1] in _WHEN


def _pairs(piece: list[Word]) -> Iterator[tuple[list[Word], list[Word], str]]:
    """When, what, and any other words: "Mon 9-5 Sat 10-2" and "9-5 Mon 10-2 Sat" give the same."""
    other = _other(piece)
    if re.search(r"\d", other) and _has(piece, *_WHAT) and not _has(piece, "holiday"):
        raise _UnreadableError
    said = [word for word in piece if word.sort in _WHEN + _WHAT]
    runs = [list(run) for _, run in groupby(said, lambda word: "when" if word.sort in _WHEN else word.sort)]
    whens = [run[0].sort in _WHEN for run in runs]
    if all(whens):
        yield said, [], other
        return
    what_first = not whens[0] and whens[-1]
    if not whens[0] and not whens[-1] and len(runs) > 2 and _runs_together(piece):
        raise _UnreadableError  # 9-5 Mon-Fri Sat closed
    place = 0
    while place < len(runs):
        when, what = [], runs[place]
        if whens[place]:
            when, place = runs[place], place + 1
            what = runs[place] if place < len(runs) else []
        place += 1
        following = runs[place] if place < len(runs) and whens[place] else []
        takes = what_first or place == len(runs) - 1 or (not when and what[0].sort != "span")
        if what and what[0].sort == "except" and when and following:  # daily except Monday 9-5
            yield following, what, other
            runs[place] = when
            continue
        if following and takes:
            when, place = when + following, place + 1
        elif what and what[0].sort == "closed" and not when and place < len(runs):  # closed 12-1
            what, place = what + runs[place], place + 1
        elif what and what[0].sort == "span" and place == len(runs) - 1 and runs[place][0].sort == "closed":
            what, place = runs[place] + what, place + 1  # 12:00-13:00休息
        yield when, what, other


def _runs_together(piece: list[Word]) -> bool:
    sorts = " ".join(word.sort for word in piece if word.sort != "other" or word.text.strip())
    return "days days" in sorts


def _rules(pairs: list[tuple[list[Word], list[Word], str]]) -> list[Rule]:
    rules: list[Rule] = []
    last, outer = Rule("open"), ""
    for place, (when, what, other) in enumerate(pairs):
        days = frozenset(day for word in when for day in word.days)
        dates = tuple(word.dates for word in when if word.sort == "dates")
        season = "" if dates else " ".join(word.text for word in when if word.sort == "season")
        spans = tuple(word.span for word in what if word.sort == "span")
        rule = Rule("open", days, dates, season, spans, other or last.part)
        closes = _has(what, "closed", "except")
        if when and not (days or dates or season):  # only holidays
            last = last._replace(state="unsure") if spans else last
            continue
        if not when and last.state == "unsure":
            continue
        if closes and not when and not spans:
            raise _UnreadableError
        if other and spans and not _PART.fullmatch(other):
            rules.append(Rule("unsure", days, dates, season))
            continue
        if not when:
            rule = last._replace(spans=spans, part=rule.part) if not other else rule
        elif outer == "days" and not days and not closes:
            rule = rule._replace(days=last.days)
        elif outer == "season" and not (dates or season):
            seasons_follow = any(_has(later[0], "dates", "season") for later in pairs[place:])
            if (
                not closes
                or seasons_follow
                or any(r.state == "closed" and (r.dates or r.season) for r in rules)
            ):
                rule = rule._replace(dates=last.dates, season=last.season)
        if closes or not spans:
            if closes or other or days:
                unsure = other or (closes and last.part and any(r.part not in ("", last.part) for r in rules))
                rules.append(
                    rule._replace(state="unsure" if unsure else "closed" if closes else "open", part="")
                )
            if dates or season:
                last, outer = (last, outer) if what or other else (rule, "season")
            continue
        if when and not outer:
            outer = "days" if when[0].sort == "days" else "season"
        rules.append(last := rule)
    holiday_hours = any(_has(when, "holiday") and _has(what, "span") for when, what, _ in pairs)
    if holiday_hours and {day for rule in rules for day in rule.days or calendar.WEEK} == set(
        calendar.WEEK[:5]
    ):
        rules.append(Rule("unsure", frozenset(calendar.WEEK[5:])))  # 节假日 may take in weekends
    return rules
