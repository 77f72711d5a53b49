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
from krpds.text.ranges import Span, blanked, disjoint, overlapping
from krpds.text.tokens import FUNCTION_WORDS
from krpds.values.figure import Figure
from krpds.values.reading import read_figures
from krpds.verification.cues import Words, unexplained
from krpds.verification.sheets import Sheets

MOST_NAMES = 8  # of those that one mention may mean
_DEMONSTRATIVE = re.compile(r"(?:\b(?:this|that|its|an?) |[这那该此一].?)$", re.IGNORECASE)
_CAPITAL = rf"[A-ZÀ-Þ][^\W\d_{HAN}]"
_CAPITALS = re.compile(rf"(?<![\w'’@./-]){_CAPITAL}+(?:(?:[ -]| & | of |'){_CAPITAL}*)*")
_OPENS = re.compile(r"(?:^|[.!?:|\n#>•–—-])\W*$")
_DATED = re.compile(r"\b(?:in|since|from) $", re.IGNORECASE)
_SCALE = re.compile(r" ?(?:/|out of) ?(?:5|10|100)(?:\.0)?(?![\d/])")
_OPENING = re.compile(r"(?i)open|clos|hours|\d ?[ap]m|\d[:：点]|开|营业")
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
    named = [m.names[0] for m in mentions if not m.weak and is_record(draft, m, known, sheets.words)]
    known = list(dict.fromkeys([*known, *named]))[: 4 * MOST_NAMES]
    found = list(_quotations(draft, sheets, known))
    for mention in mentions:
        start, end = mention[:2]
        typed, inside = text[start:end], overlapping(figures, start, end)
        if inside and mention.how == "value" and not any(map(str.isalnum, text[inside[0].start : start])):
            start = min(start, inside[0].start)  # a currency's sign
        outweighs = mention.is_entity and all(f.spelt or f.kind in _SLIGHT or start < f.start for f in inside)
        if any(f.start < start or f.end > end for f in inside) and (mention.weak or not outweighs):
            continue
        if mention.how == "value" and not mention.weak:
            end += bool(re.search("[(（][^)）]*$", typed)) and text[end : end + 1] in (")", "）")
            found.append(Term(start, end, (), mention.names[:MOST_NAMES], tuple(inside)))
        elif is_record(draft, mention, known, sheets.words) and not (inside and _DATED.search(text[:start])):
            end -= 2 * (typed.endswith(("'s", "’s")) and mention.names[0][-1] != "s")  # taken for a slip
            found.append(Term(start, end, discussed_first(mention, known)))
    found.sort(key=lambda term: (term.start - term.end, not term.records))
    found += [Term(figure.start, figure.end, figures=(figure,)) for figure in figures]
    for word in re.finditer("[A-Za-z]+", text):
        if value := sheets.categories.get(singular(word[0].lower())):
            found.append(Term(*word.span(), values=(value,)))
    terms = disjoint(found, len(text))
    return disjoint([*_strangers(text, terms, sheets, question), *terms], len(text))


def discussed_first(mention: Mention, known: Sequence[str]) -> tuple[str, ...]:
    return tuple([name for name in known if name in mention.names] or mention.names)[:MOST_NAMES]


def is_record(text: str, mention: Mention, known: Sequence[str], headings: Words) -> bool:
    """A name that is no everyday word is one, and so is a part, such as "Saltmarsh", that means one."""
    start, end = mention[:2]
    typed, before, after = text[start:end], text[max(0, start - 12) : start], text[end : end + 1]
    discussed = [key(without_qualifier(other)) for other in known if other in mention.names]
    if mention.is_entity and not mention.weak:
        marked = bool(discussed) or before.endswith(("*", "《", "“", '"', "| "))
        return marked or not _is_everyday(typed, before, after, mention)
    if mention.how != "partial" or any(len(mention.names) < 4 or key(typed) in name for name in discussed):
        return mention.how == "partial"
    if mention.names[1:] or _DEMONSTRATIVE.search(before) or not unexplained(typed, headings):
        return False
    name = key(without_qualifier(mention.names[0]))
    if typed.isascii():
        ends = before.lower().endswith("the ") and name.endswith(key(typed))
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
        if is_name and unexplained(unread[start:end], sheets.words):
            yield Term(start, end)
    listed = [t.span for t in terms if not t.figures and any(r.many for r in sheets.holders(t.values[:1]))]
    for item in _LISTED.finditer(blanked(text, listed, "\0")) if listed[1:] else ():
        is_filler = re.search("other|etc|等|其", item[1]) or not FUNCTION_WORDS.isdisjoint(item[1].split())
        if not is_filler and unexplained(item[1]):
            yield Term(*item.span(1))
