"""The stretches of a text that name a record, give a value, or are a name that the data lacks."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from krpds.linking.context import Mention
from krpds.store import Triple
from krpds.store.inference.headings import singular
from krpds.store.names import without_qualifier
from krpds.text.keys import HAN, has_han, key
from krpds.text.passages import sentences
from krpds.text.ranges import Span, blanked, covering, disjoint, overlapping
from krpds.text.tokens import FUNCTION_WORDS, units
from krpds.values.figure import Figure
from krpds.values.reading import read_figures
from krpds.verification.cues import is_spelt, unexplained, words_of
from krpds.verification.sheets import Sheets

MOST_NAMES = 8  # of those that one mention may mean
_DEMONSTRATIVE = re.compile(r"(?:\b(?:this|that|its|an?) |[这那该此一].?)$", re.IGNORECASE)
_CAPITAL = rf"[A-ZÀ-Þ][^\W\d_{HAN}]"
_CAPITALS = re.compile(rf"(?<![\w'’@./-]){_CAPITAL}+(?:(?:[ -]| & | of |'){_CAPITAL}*)*")
_OPENS = re.compile(r"(?:^|[.!?:|\n#>•–—-])\W*$")
_BEFORE_VERB = re.compile(r"(?:\b(?:I|[Ww]e|[Yy]ou|[Pp]lease)|^To|[.!?] To) $")
_STOP = re.compile(r"[.!?] ")
_AMOUNT_NEXT = re.compile(rf"[{HAN}]{{0,5}}\d")
_GIVES = re.compile(r"(?:\bis|[是为:：])\s*$")
_DATED = re.compile(r"\b(?:in|since|from) $", re.IGNORECASE)
_SCALE = re.compile(r" ?(?:/|out of) ?(?:5|10|100)(?:\.0)?(?![\d/])")
_OPENING = re.compile(r"(?i)open|clos|hours|\d ?[ap]m|\d[:：点]|开|营业")
_GRADE = re.compile(r"(?<![0-9A-Za-z.-])(?![AI] [a-z])[0-9A-Z]{1,3}[+-]?(?![0-9A-Za-z'’-])")
_NO_PRICE = re.compile(
    r"(?i)(?:-|\b(?:gluten|dairy|nut|sugar|fat|alcohol|smoke) )free|free (?:from|of (?!ch)|wi)"
)
_MANY_RECORDS = 1000  # among so many names, most everyday words are one
_SLIGHT = ("code", "number")  # figures that give way to a name, as one that begins inside it does
_AND = "(?:, |、|,? and |和)"
_LISTED = re.compile(rf"\0{_AND}([a-z]+(?: (?!and )[a-z]+)?|[{HAN}]{{2,5}}?)(?={_AND}\0|[.。]|$)")


class Term(NamedTuple):
    start: int
    end: int
    records: tuple[str, ...] = ()  # the labels that it may mean
    values: tuple[str, ...] = ()  # the stored values that it is, or is an item of
    figures: tuple[Figure, ...] = ()
    quoted: Triple | None = None  # the passage that it is a sentence of

    @property
    def span(self) -> Span:
        return self.start, self.end

    @property
    def is_strange(self) -> bool:
        return not (self.records or self.values or self.figures or self.quoted)

    @property
    def figure(self) -> Figure | None:
        """The figure that is the whole of it."""
        only = self.figures[0] if len(self.figures) == 1 else None
        return only if only and only.end - only.start >= self.end - self.start - 1 else None


def find_terms(
    draft: str, text: str, mentions: Sequence[Mention], sheets: Sheets, known: Sequence[str], question: str
) -> list[Term]:
    """In order. `text` is the draft without its emphasis, and `known` are the records under discussion."""
    figures = disjoint(_figures(sheets.numbered.sub(lambda name: " " * len(name[0]), text)), len(text))
    sure = (m for m in mentions if not (m.weak or m.names[3:]) and is_record(draft, m, known, sheets))
    named = [m.names[0] for m in sure]
    known = list(dict.fromkeys([*known, *named]))[: 4 * MOST_NAMES]
    found = list(_quotations(draft, sheets, known))
    values = [m for m in mentions if m.how == "value" and not m.weak]
    for mention in mentions:
        start, end = mention[:2]
        if mention.how == "partial" and covering(values, start, end) and not {*mention.names} & {*known[:1]}:
            continue  # "Berlin" is the city before it is a part of some name
        typed, inside = text[start:end], overlapping(figures, start, end)
        if inside and mention.how == "value" and not any(map(str.isalnum, text[inside[0].start : start])):
            start = min(start, inside[0].start)  # a currency's sign
        outweighs = mention.is_entity and all(f.spelt or f.kind in _SLIGHT or start < f.start for f in inside)
        if any(f.start < start or f.end > end for f in inside) and (mention.weak or not outweighs):
            continue
        if mention.how == "value" and not mention.weak:
            end += bool(re.search("[(（][^)）]*$", typed)) and text[end : end + 1] in (")", "）")
            found.append(Term(start, end, (), mention.names[:MOST_NAMES], tuple(inside)))
        elif _is_code(typed, text[max(0, start - 60) : start], sheets):
            found.append(Term(start, end, (), (typed,), tuple(inside)))
        elif is_record(draft, mention, known, sheets) and not (inside and _DATED.search(text[:start])):
            end -= 2 * (typed.endswith(("'s", "’s")) and mention.names[0][-1] != "s")  # taken for a slip
            found.append(Term(start, end, likeliest(mention, draft, known)))
    found.sort(key=lambda term: (term.start - term.end, not term.records))
    found += [Term(*m.span(), values=(m[0],)) for m in _GRADE.finditer(text) if m[0] in sheets.grades]
    found += [Term(*m[:2]) for m in mentions if m.how == "renumbered" and text[m.start : m.end] in question]
    found += [Term(figure.start, figure.end, figures=(figure,)) for figure in figures]
    for word in re.finditer("[A-Za-z]+", text):
        if value := sheets.categories.get(singular(word[0].lower())):
            found.append(Term(*word.span(), values=(value,)))
    found = [term for term in found if not _is_in_heading(term, text, sheets)]
    terms = _joined(disjoint(found, len(text)), text)
    return disjoint([*_strangers(text, terms, sheets, question), *terms], len(text))


def _is_in_heading(term: Term, text: str, sheets: Sheets) -> bool:
    """Whether a stored word is here only a part of a relation's name, as in "product manager"."""
    typed, beside = text[term.start : term.end].lower(), text[max(0, term.start - 20) : term.end + 20].lower()
    phrases = (
        (name for name in sheets.phrases if f" {typed} " in f" {name} ")
        if term.values and not term.figures
        else ()
    )
    return any(name in beside if name != typed else f"{name} for " in beside for name in phrases)


def _is_code(typed: str, before: str, sheets: Sheets) -> bool:
    """Whether a record's key is given as a value, as in "its code is LHR", and not as its name."""
    keys = [r for r in sheets.holders([typed]) if r.type == "text"] if _GIVES.search(before) else []
    return any(is_spelt(r, words_of(before)) and r.role != "name" for r in keys)


def _joined(terms: Sequence[Term], text: str) -> list[Term]:
    """Two parts of one name, as in "2010 World Cup", are one term."""
    joined: list[Term] = []
    for term in terms:
        last = joined[-1] if joined else None
        part = text[last.start : last.end] if last else ""
        shared = tuple(x for x in term.records if last and (x in last.records or x.startswith(f"{part} ")))
        if last and shared and not text[last.end : term.start].strip():
            joined[-1] = Term(last.start, term.end, shared)
        else:
            joined.append(term)
    return joined


def likeliest(mention: Mention, text: str, known: Sequence[str]) -> tuple[str, ...]:
    """Of the records that a name fits, those that the words beside it single out, or are under discussion."""
    beside = units(text[max(0, mention.start - 8) : mention.end + 8])
    shared = {name: len(units(name) & beside) for name in mention.names[:200]}
    names = [name for name in shared if shared[name] == max(shared.values())]
    discussed = [name for name in known if name in mention.names and (name in names or name not in shared)]
    return tuple(discussed or names)[:MOST_NAMES]


def is_record(text: str, mention: Mention, known: Sequence[str], sheets: Sheets, asks: bool = False) -> bool:
    """A name that is no everyday word is one, and so is a part, such as "Saltmarsh", that means one."""
    start, end = mention[:2]
    typed, before, after = text[start:end], text[max(0, start - 12) : start], text[end : end + 1]
    discussed = [key(without_qualifier(other)) for other in known if other in mention.names]
    is_verb = typed.islower() and typed not in mention.names and _BEFORE_VERB.search(before)
    if is_verb or (_STOP.search(typed) and not any(map(_STOP.search, mention.names))):
        return False
    if mention.is_entity and not mention.weak:
        marked = bool(discussed) or before.endswith(("*", "《", "“", '"', "| "))
        is_chance = sheets.size > _MANY_RECORDS and typed.islower() and typed not in mention.names
        is_loose = (mention.how == "typo" and not typed.endswith(("'s", "’s"))) or (
            is_chance and typed.isalpha()
        )
        return marked or not (is_loose or _is_everyday(typed, before, after, mention))
    if mention.how != "partial" or any(len(mention.names) < 4 or key(typed) in name for name in discussed):
        return mention.how == "partial"
    if mention.names[1:] or _DEMONSTRATIVE.search(before) or not unexplained(typed, sheets.words):
        return False
    name = key(without_qualifier(mention.names[0]))
    if typed.isascii():
        ends = asks and before.lower().endswith("the ") and name.endswith(key(typed))
        return ends or (typed[0].isupper() and not _OPENS.search(before))
    return 5 * len(typed) >= 2 * len(name) and (
        typed in (name[: len(typed)], name[-len(typed) :]) or len(typed) > 3
    )


def _is_everyday(typed: str, before: str, after: str, mention: Mention) -> bool:
    """As "It", "up" and 您放心 are, whatever the data calls its records."""
    if has_han(typed):
        led = before[-1:] in "是和与有由向比为叫的给找及跟于在去到过道说下那"
        loose = not led if has_han(before[-1:]) else after in ("，", "！", "吧")
        return len(typed) < 3 and after != "的" and loose
    if typed.lower() in FUNCTION_WORDS:
        return _OPENS.search(before) is not None
    if typed.isalpha() and mention.names[1:] and len(mention.names[0].split()) > 2:  # it only begins them
        return _OPENS.search(before) is not None or typed.islower()
    return typed.isalpha() and typed.islower() and len(typed) < 6 and typed not in mention.names


def _figures(text: str) -> Iterator[Figure]:
    for figure in read_figures(text):
        before, around = text[: figure.start][-6:], text[max(0, figure.start - 30) : figure.end + 30]
        if figure.unit == "minute" and text[figure.end - 1] == "分":  # or points
            figure = figure._replace(kind="number", unit="", scale=1)
        if figure.kind == "number" and (scale := _SCALE.match(text, figure.end)):  # "4.5/5" is one figure
            figure = figure._replace(end=scale.end())
        if figure.kind == "number" and figure.is_year and not figure.is_range and _DATED.search(before):
            figure = Figure("date", figure.start, figure.end, parts=(f"{figure.low:.0f}", "", ""))
        is_rate = figure.spelt and len(figure.parts) == 7 and not _OPENING.search(around)  # "daily"
        is_one = figure.spelt and figure.kind == "duration" and figure.high == 1
        is_rate |= is_one and _AMOUNT_NEXT.match(text, figure.end) is not None  # 一天最多8片
        is_rate |= figure.is_free and any(
            m.start() <= figure.start < m.end()
            for m in _NO_PRICE.finditer(text, max(0, figure.start - 9), figure.end + 9)
        )
        if not is_rate and (figure.low <= figure.high or figure.kind == "time"):
            yield figure


def _quotations(text: str, sheets: Sheets, known: Sequence[str]) -> Iterator[Term]:
    """Sentences of passages, and values too long for the linker."""
    for label in known:
        quotes = [(t.tail[a:b], t) for t in sheets.passages(label) for a, b in sentences(t.tail)[:200]]
        facts = (t for held in sheets.graph.outgoing(label).values() for t in held[:8])
        for quote, fact in [*quotes, *((t.tail, t) for t in facts if len(t.tail) > 100)]:
            if len(quote := quote.rstrip("。.!！")) >= 8 and (start := text.find(quote)) >= 0:
                yield Term(start, start + len(quote), quoted=fact)


def _strangers(text: str, terms: Sequence[Term], sheets: Sheets, question: str) -> Iterator[Term]:
    """Capitalised words, even with a part of a name ("Edwina Marsh"), and others among stored ones."""

    def is_part(term: Term) -> bool:
        typed = text[term.start : term.end]
        whole = any(key(without_qualifier(name)) == key(typed) for name in term.records)
        return typed.isalpha() and not (whole or term.figures or term.quoted)

    unread = blanked(text, (term.span for term in terms))
    for run in _CAPITALS.finditer(blanked(text, (term.span for term in terms if not is_part(term)), "\0")):
        (start, end), (first, _, rest) = run.span(), run[0].partition(" ")
        opens = _OPENS.search(text[:start][-12:]) is not None
        is_plain = opens and unread[start] != " " and not unexplained(first, sheets.words)
        if is_plain or first.lower() in FUNCTION_WORDS:
            start, opens = end - len(rest), False
        is_name = (
            f" {text[start:end]}" in question or not opens or (rest and not overlapping(terms, start, end))
        )
        is_new = len(overlapping(terms, start, end)) > 1 and text[start:end] in question  # of stored parts
        if is_name and (is_new or unexplained(unread[start:end], sheets.words)):
            yield Term(start, end)
    listed = [t.span for t in terms if not t.figures and any(r.many for r in sheets.holders(t.values[:1]))]
    for item in _LISTED.finditer(blanked(text, listed, "\0")) if listed[1:] else ():
        is_filler = re.search("other|etc|等|其", item[1]) or not FUNCTION_WORDS.isdisjoint(item[1].split())
        if not is_filler and unexplained(item[1]):
            yield Term(*item.span(1))
