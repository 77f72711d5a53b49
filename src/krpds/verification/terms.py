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
from krpds.text.tokens import FUNCTION_WORDS
from krpds.values.figure import Figure
from krpds.values.reading import read_figures
from krpds.verification.cues import is_spelt, unexplained, words_of
from krpds.verification.naming import MOST_NAMES, OPENS, is_record, likeliest
from krpds.verification.sheets import Sheets

_CAPITAL = rf"[A-ZÀ-Þ][^\W\d_{HAN}]"
_CAPITALS = re.compile(rf"(?<![\w'’@./-]){_CAPITAL}+(?:(?:[ -]| & | of |'){_CAPITAL}*)*")
_AMOUNT_NEXT = re.compile(rf"[{HAN}]{{0,5}}\d")
_GIVES = re.compile(r"(?:\bis|[是为:：])\s*$")
_DATED = re.compile(r"\b(?:in|since|from) $", re.IGNORECASE)
_SCALE = re.compile(r" ?(?:/|out of) ?(?:5|10|100)(?:\.0)?(?![\d/])")
_OPENING = re.compile(r"(?i)open|clos|hours|\d ?[ap]m|\d[:：点]|开|营业")
_GRADE = re.compile(r"(?<![0-9A-Za-z.-])(?![AI] [a-z])[0-9A-Z]{1,3}[+-]?(?![0-9A-Za-z'’-])")
_NO_PRICE = re.compile(
    r"(?i)(?:-|\b(?:gluten|dairy|nut|sugar|fat|alcohol|smoke) )free|free (?:from|of (?!ch)|wi)|"
    r"免费(?:提供|[停行早餐取无]|wi)"
)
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
        outweighs = outweighs and not any(f.kind in ("email", "url") for f in inside)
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
    beside = beside.replace("-", " ")
    names = [
        name for name in sheets.phrases if (typed in name if has_han(typed) else f" {typed} " in f" {name} ")
    ]
    is_part = any((f"{name} for " if name == typed else name) in beside for name in names)
    return is_part and bool(term.values) and not term.figures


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


def _figures(text: str) -> Iterator[Figure]:
    for figure in read_figures(text):
        before = text[: figure.start][-6:]
        if figure.unit == "minute" and text[figure.end - 1] == "分":  # or points
            figure = figure._replace(kind="number", unit="", scale=1)
        if figure.kind == "number" and (scale := _SCALE.match(text, figure.end)):  # "4.5/5" is one figure
            figure = figure._replace(end=scale.end())
        if figure.kind == "number" and figure.is_year and not figure.is_range and _DATED.search(before):
            figure = Figure("date", figure.start, figure.end, parts=(f"{figure.low:.0f}", "", ""))
        if (figure.low <= figure.high or figure.kind == "time") and not _is_wording(figure, text):
            yield figure


def _is_wording(figure: Figure, text: str) -> bool:
    """As "daily", the 一天 of 一天最多8片 and the "free" of "gluten free" are."""
    if figure.is_free:
        found = _NO_PRICE.finditer(text, max(0, figure.start - 9), figure.end + 9)
        return any(words.start() <= figure.start < words.end() for words in found)
    if figure.spelt and figure.kind == "duration" and figure.high == 1:
        return text[: figure.start].endswith("哪") or _AMOUNT_NEXT.match(text, figure.end) is not None
    around = text[max(0, figure.start - 30) : figure.end + 30]
    return figure.spelt and len(figure.parts) == 7 and not _OPENING.search(around)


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
        opens = OPENS.search(text[:start][-12:]) is not None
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
