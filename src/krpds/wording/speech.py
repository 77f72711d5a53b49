"""One language's words for the parts of a query: kinds, headings, amounts, dates and lists."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from string import Formatter

from krpds.plan import Draft, Language
from krpds.query.trails import Trail
from krpds.query.tree import Function
from krpds.store.schema import Kind, Relation
from krpds.text.keys import has_han, key
from krpds.values.measures import MEASURES
from krpds.wording.chinese import grammar as grammar_chinese
from krpds.wording.chinese import phrasebook as chinese
from krpds.wording.chinese.kinds import NOUNS, noun_of
from krpds.wording.chinese.sentences import spaced
from krpds.wording.english import grammar as grammar_english
from krpds.wording.english import phrasebook as english
from krpds.wording.english import words as lexicon
from krpds.wording.english.frames import Frame, Noun, Verb, noun
from krpds.wording.english.names import read_name
from krpds.wording.english.sentences import with_unit
from krpds.wording.phrases import Piece, Stored, assemble, closed, joined, text_of

Words = list[Piece]

_SIGNS = {"dollar": "$", "pound": "£", "euro": "€"}
_CHINESE_UNITS = {m.unit: spelling for spelling, m in reversed(MEASURES.items()) if has_han(spelling)}
_SPELT_OUT = lexicon.word_set(
    "second minute hour day week month year mile yard acre hectare tonne litre knot watt byte cent rupee"
)
_MONTHS = "January February March April May June July August September October November December".split()
_DAYS = dict(
    zip("Monday Tuesday Wednesday Thursday Friday Saturday Sunday".split(), "一二三四五六日", strict=True)
)
_NO_NOUNS = lexicon.word_set(
    "code data db desc description entity export file id item key label name node raw record row sheet table "
    "title triple 名称 名字 标题 编号 数据 工作表"
)
_OF_FILES = lexicon.word_set("clean data dataset db export kb latest raw tbl")
_SIZES = lexicon.word_set("area capacity depth distance duration height length size width")


class Speech:
    def __init__(self, language: Language) -> None:
        self.language, self.chinese = language, language == "zh"
        self._phrases = chinese.PHRASES if self.chinese else english.PHRASES
        self.counter = "个"  # the word by which Chinese counts what is listed

    def knows(self, phrase: str) -> bool:
        return phrase in self._phrases

    def say(self, phrase: str, n: int | None = None, **parts: Piece | Words) -> Words:
        """A phrase with its gaps filled. `n` is a count, and chooses between its two forms."""
        forms = self._phrases[phrase]
        template = forms if isinstance(forms, str) else forms[n != 1]
        if "condition" in parts and not parts["condition"]:
            template = re.sub(r" \{condition\}|\{condition\}的", "", template)
        parts.setdefault("counter", self.counter)
        words: Words = []
        for text, gap, _, _ in Formatter().parse(template):
            part = f"{n:,}" if gap == "n" else parts[gap] if gap else ""
            words += [text, *(part if isinstance(part, list) else [part])]
        return [word for word in words if text_of(word)]

    def word(self, phrase: str) -> str:
        return "".join(map(text_of, self.say(phrase)))

    def listed(self, items: Sequence[Words], joint: str = "and") -> Words:
        """Semicolons part the items if they have commas of their own."""
        long = any(re.search("[，、；]|[,;] ", text_of(piece)) for item in items for piece in item)
        separator = self.word("semicolon" if long else "comma")
        if self.chinese:
            return joined(items, separator, self.word("or") if joint == "or" else None)
        return joined(items, separator, (";" if long and items[2:] else "") + self.word(joint))

    def draft(self, sentences: Iterable[Words]) -> Draft:
        stopped = (
            closed(words if self.chinese else _capital(words), self.word("stop"))
            for words in sentences
            if words
        )
        pieces = joined(stopped, self.word("space"))
        return assemble(spaced(pieces) if self.chinese else pieces)

    def kinds(self, kind: Kind, n: int = 2, alone: bool = False) -> str:
        """What records are called. The only kind is named after its file, which is often no noun."""
        if told := next((word for word in kind.synonyms if has_han(word)), "") if self.chinese else "":
            return told
        if self.chinese and (noun_of_names := noun_of(kind.name, kind.named_by)):
            return noun_of_names
        links = any(relation.targets for relation in kind.relations if relation.name in kind.named_by)
        sure = not alone and (kind.has_names or bool(kind.key) or links)
        for name in (kind.name, *(kind.named_by if kind.has_names and not kind.named_by[1:] else ())):
            words = _telling_words(name)
            dull = lexicon.singular(words[-1].lower().rstrip("0123456789")) in _NO_NOUNS - {"item"}
            if has_han(name) and not dull and name.rstrip("0123456789") not in _NO_NOUNS:
                if self.chinese:
                    name = re.sub("(?:台账|明细|流水|报表)表?$", "记录", name)
                    return re.sub("(?<=..)(?:名称|名字|列表|名单|信息|数据|表|名)$", "", name)
            elif not dull and all(map(str.isalpha, words)) and len(words) <= 3:
                named = noun(words)
                if self.chinese and named.one in NOUNS:
                    return NOUNS[named.one]
                if self.chinese or (not sure and name == kind.name and not named.plural):
                    continue
                if named.one != named.many or named.plural:
                    return named.one if n == 1 else named.many
                unit = "member" if named.one in ("cast", "crew", "staff") else "record"
                return f"{named.one} {unit}{'' if n == 1 else 's'}"
        plain = "记录" if self.chinese else "record" if n == 1 else "records"
        return plain if alone or key(kind.name) in _NO_NOUNS else f"“{kind.name}”{self.word('space')}{plain}"

    def heading(self, relation: Relation, many: bool = False, one: bool = False) -> str:
        """A relation as a noun, by default in its own number; in quotation marks, if it is none."""
        name = relation.name
        if self.chinese:
            frame = grammar_chinese.frame_of(name, ("某",))
            if has_han(name) and frame.kind != "noun":
                return f"“{grammar_chinese.name_and_unit(name)[0]}”"
            return grammar_chinese.name_and_unit(name)[0] if has_han(name) else frame.words
        said = frame_of_relation(relation)
        if isinstance(said, Noun):
            words = said.many if many or (said.plural and not one) else said.one
            return words.replace(" name", "", 1) if relation.type == "link" else words
        readable = grammar_english.readable(name)
        return readable if getattr(said, "counts", False) or readable[0] == "“" else f"“{readable}”"

    def is_noun(self, relation: Relation) -> bool:
        if has_han(relation.name):
            return grammar_chinese.frame_of(relation.name, ("某",)).kind == "noun"
        return isinstance(frame_of_relation(relation), Noun)

    def as_noun(self, heading: Words, n: int = 1) -> Words:
        """A heading in quotation marks, such as “to”, needs a noun after it."""
        return self.say("unclear", n, heading=heading) if text_of(heading[-1]).endswith("”") else heading

    def is_plural(self, heading: str) -> bool:
        return not self.chinese and noun(heading.split(" (")[0].split() or [heading]).plural

    def no_cell(self, headings: Sequence[Words], subject: Words, flags: bool) -> Words:
        """Of a column of yes and no, "I have no WiFi" would be taken for a no."""
        plain = not flags and not any(text_of(words[0]).startswith("“") for words in headings)
        return self.say(
            "no cell" if plain else "nothing on", heading=self.listed(headings, "or"), subject=subject
        )

    def amount(self, number: float, unit: str = "", relation: Relation | None = None) -> Words:
        """A figure, or a query's number, in its own unit or else its relation's."""
        whole = float(number).is_integer() and abs(number) < 1e18
        text = f"{int(number):,}" if whole else f"{number:,.15g}"
        money = relation and (relation.decimals == 2 or relation.unit in _SIGNS)
        if money and not (whole or unit) and round(number, 1) == number:
            text = f"{number:,.2f}"  # 195.10, as money is written
        if relation and (relation.is_year or relation.role == "key") and not unit:
            return [text.replace(",", "") + ("年" if self.chinese and relation.is_year else "")]
        if unit == "clock" or (relation and relation.unit == "clock" and not unit):
            return [text]
        if not unit and relation and (headed := self.heading_unit(relation)):
            return self.with_unit(text, headed)
        *multiple, measure = (unit or (relation.unit if relation else "")).split() or [""]
        scaled = " ".join([text, *multiple])
        if self.chinese:
            return [scaled.replace(" 万", "万").replace(" 亿", "亿") + _CHINESE_UNITS.get(measure, measure)]
        if measure in _SIGNS:
            return [f"{'-' if number < 0 else ''}{_SIGNS[measure]}{scaled.lstrip('-')}"]
        if number != 1 and (measure in _SPELT_OUT or measure in ("foot", "inch")):
            measure = lexicon.plural(measure)
        return self.with_unit(scaled, measure.upper() if measure[:1] == "°" else measure)

    def heading_unit(self, relation: Relation) -> str:
        """The unit that a heading gives for its bare numbers, where `heading` leaves it out."""
        if has_han(relation.name):
            return grammar_chinese.name_and_unit(relation.name)[1]
        return read_name(relation.name).unit

    def with_unit(self, value: Piece, unit: str) -> Words:
        if has_han(unit):
            return [value, unit]
        pieces = with_unit(value if isinstance(value, Stored) else Stored(value), unit)
        return pieces if isinstance(value, Stored) else ["".join(map(text_of, pieces))]

    def period(self, text: str) -> str:
        found = re.fullmatch(r"(\d{4}|-)-(0[1-9]|1[0-2])(?:-(\d\d))?", text)
        if self.chinese and re.fullmatch(r"\d{4}", text):
            return f"{text}年"
        if not found or (found[1] != "-" and found[3]):
            return text.replace("T", " ") if text[:1].isdigit() else text
        year, month, day = found[1].strip("-"), int(found[2]), int(found[3] or 0)
        if self.chinese:
            return f"{year and year + '年'}{month}月{f'{day}日' if day else ''}"
        return f"{day or ''} {_MONTHS[month - 1]} {year}".strip()

    def moment(self, text: str) -> str:
        day = next((name for name in _DAYS if text.startswith(name[:3])), "")
        clock = text[4:] if day else text
        if self.chinese:
            return (day and f"周{_DAYS[day]}") + clock
        return " ".join(filter(None, [day and f"on {day}", clock and f"at {clock}"]))

    def extreme(self, trail: Trail, highest: bool, aggregate: Function | None = None) -> str:
        way = trail[-1] if trail else None
        if aggregate == "count" or (way and not aggregate and not self.chinese and counts(way.relation)):
            return self.word("most" if highest else "fewest")
        if way and (way.type == "date" or way.relation.is_year):
            return self.word("latest" if highest else "earliest")
        if way and way.type == "number" and not self.chinese and self.heading(way.relation) in _SIZES:
            return self.word("greatest" if highest else "smallest")
        if aggregate or (way and way.type in ("number", "yes-no")):
            return self.word("highest" if highest else "lowest")
        return self.word("last" if highest else "first")


def _telling_words(name: str) -> list[str]:
    """Without what only tells files apart: "sales_2024_export" is "sales"."""
    words = [word for word in read_name(name).words if word.lower() != "name"] or ["name"]
    return [word for word in words if not (word.isdigit() or word.lower() in _OF_FILES)] or words


def is_file_name(name: str) -> bool:
    """Whether a kind's name is one that nobody would say."""
    words = read_name(name).words or (name,)
    return bool(re.search(r"\d", name)) or any(
        word.lower() in _OF_FILES or lexicon.singular(word.lower()) in _NO_NOUNS - {"item"} for word in words
    )


def is_bare(kinds: str) -> bool:
    """Whether records are called no more than that."""
    return kinds in ("record", "records", "记录")


def _capital(words: Words) -> Words:
    first, *rest = words
    return [first[:1].upper() + first[1:], *rest] if isinstance(first, str) else words


def lowered(words: Words) -> Words:
    """A sentence, to go on after "Yes, ". Stored text keeps its case."""
    first, *rest = words
    if isinstance(first, str) and first[:1].isascii() and not first.startswith("I "):
        return [first[:1].lower() + first[1:], *rest]
    return words


@lru_cache(maxsize=4096)
def _frame(name: str, sample: str) -> Frame:
    return grammar_english.frame_of(name, (sample,))


def frame_of_relation(relation: Relation) -> Frame:
    typical = relation.samples and relation.type not in ("link", "yes-no")
    return _frame(relation.name, relation.samples[0][:200] if typical else "X")


def counts(relation: Relation) -> str:
    """What a column counts, as "runways" does; else nothing."""
    frame = frame_of_relation(relation)
    unit = frame.unit if isinstance(frame, Verb) and frame.counts and relation.type == "number" else ""
    return unit if unit and lexicon.is_plural(unit) else ""
