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
from krpds.verification.cues import unexplained
from krpds.verification.sheets import Sheets

MOST_NAMES = 8  # of those that one mention may mean
_DEMONSTRATIVE = re.compile(r"(?:\b(?:this|that|its|an?) |[这那该此一].?)$", re.IGNORECASE)
_CAPITALS = re.compile(
    r"(?<![\w'’@./-])[A-ZÀ-Þ][^\W\d_%s]+(?:(?:[ -]| & | of |'(?=[A-Z]))[A-ZÀ-Þ][^\W\d_%s]*)*" % (HAN, HAN)
)
_WORD = re.compile(r"[A-Za-z]+")
_OPENS = re.compile(r"(?:^|[.!?:|\n#>•–—-])\W*$")
_DATED = re.compile(r"\b(?:in|since|from) $")
_SCALE = re.compile(r" ?(?:/|out of|of) ?(?:5|10|100)(?:\.0)?(?![\d/])")
_OPENING = re.compile(r"(?i)open|clos|hours|\d ?[ap]m|\d[:：点]|开|营业")
_LISTED = re.compile(
    rf"\0(?:, |、|,? and |和)([a-z]+(?: (?!and )[a-z]+)?|[{HAN}]{{2,5}}?)(?=(?:, |、|,? and |和)\0|[.。]|$)"
)
_SHORTEST_QUOTATION = 8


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
    """In order, and never overlapping. `known` are the records under discussion."""
    figures = _figures(text)
    named = [m.names[0] for m in mentions if not m.weak and is_record(draft, m, known)]
    known = list(dict.fromkeys([*known, *named]))[: 4 * MOST_NAMES]
    found = list(_quotations(draft, sheets, known))
    for mention in mentions:
        span, inside = mention[:2], overlapping(figures, mention.start, mention.end)
        if any(f.start < mention.start or f.end > mention.end for f in inside) and not (
            mention.is_entity
            and not mention.weak
            and all(f.spelt or f.kind in ("code", "number") for f in inside)
        ):
            continue
        if mention.how == "value" and not mention.weak:
            opened = len(re.findall("[(（]", text[slice(*span)])) > len(
                re.findall("[)）]", text[slice(*span)])
            )
            span = span[0], span[1] + (opened and text[span[1] : span[1] + 1] in (")", "）"))
            found.append(Term(*span, values=mention.names[:MOST_NAMES]))
        elif is_record(draft, mention, known) and not (
            inside and _DATED.search(text, max(0, mention.start - 6), mention.start)
        ):
            owns = text[slice(*span)].endswith(("'s", "’s")) and not mention.names[0].endswith("s")
            span = span[0], span[1] - 2 * owns  # the linker may take the s for a slip
            found.append(Term(*span, records=discussed_first(mention, known)))
    found.sort(key=lambda term: (term.start - term.end, not term.records))
    for word in _WORD.finditer(text):
        if value := sheets.categories.get(singular(word[0].lower())):
            found += [Term(*word.span(), values=(value,))] * (not overlapping(figures, *word.span()))
    terms = disjoint([*found, *(Term(f.start, f.end, figures=(f,)) for f in figures)], len(text))
    terms = [t._replace(figures=tuple(overlapping(figures, *t.span))) if t.values else t for t in terms]
    strangers = list(_strangers(text, terms, sheets, question))
    return disjoint([*strangers, *terms, *_among_values(text, terms, sheets)], len(text))


def _among_values(text: str, terms: Sequence[Term], sheets: Sheets) -> Iterator[Term]:
    """Plain words in a list of stored ones: "oak, baobab and yew"."""
    listed = [t.span for t in terms if not t.figures and any(r.many for r in sheets.holders(t.values[:1]))]
    frame = blanked(text, listed, "\0")
    for item in _LISTED.finditer(frame) if listed[1:] else ():
        words = item[1].split()
        if (
            FUNCTION_WORDS.isdisjoint(words)
            and unexplained(item[1], frozenset())
            and not re.search("other|etc|等|其", item[1])
        ):
            yield Term(*item.span(1))


def discussed_first(mention: Mention, known: Sequence[str]) -> tuple[str, ...]:
    return tuple([name for name in known if name in mention.names] or mention.names)[:MOST_NAMES]


def is_record(text: str, mention: Mention, known: Sequence[str]) -> bool:
    """A whole name is one, and so is a part, such as "the theatre" or "Saltmarsh", that means one record."""
    if not mention.weak or mention.how != "partial":
        return mention.is_entity and not mention.weak and not _is_everyday(text, mention, known)
    typed, name = text[mention.start : mention.end], key(without_qualifier(mention.names[0]))
    discussed = [other for other in known if other in mention.names]
    if any(len(mention.names) < 4 or key(typed) in key(without_qualifier(other)) for other in discussed):
        return True
    if len(mention.names) > 1 or _DEMONSTRATIVE.search(text, max(0, mention.start - 5), mention.start):
        return False
    if typed.isascii():
        after_the = text[: mention.start].lower().endswith("the ") and name.endswith(key(typed))
        return after_the or (typed[0].isupper() and not _OPENS.search(text[: mention.start][-12:]))
    return 5 * len(typed) >= 2 * len(name) and (
        name.startswith(typed) or name.endswith(typed) or len(typed) > 3
    )


def _is_everyday(text: str, mention: Mention, known: Sequence[str]) -> bool:
    """Whether a name that is not under discussion stands as an ordinary word: "It", "up", 您放心."""
    typed, before, after = text[mention.start : mention.end], text[: mention.start], text[mention.end :]
    if not set(known).isdisjoint(mention.names) or before.endswith(("*", "《", "“", '"', "| ")):
        return False
    if has_han(typed):
        embedded = has_han(before[-1:]) and before[-1] not in "是和与有由向比为叫的给找及跟于在去到过道说下那"
        return (
            len(typed) < 3
            and after[:1] != "的"
            and (embedded or (not has_han(before[-1:]) and after[:1] in ("，", "！", "吧")))
        )
    if typed.lower() in FUNCTION_WORDS:
        return _OPENS.search(before[-12:]) is not None
    return typed.isalpha() and typed.islower() and len(typed) < 6 and typed not in mention.names


def _figures(text: str) -> list[Figure]:
    """A score takes its scale with it: "4.5/5" is one figure."""
    figures: list[Figure] = []
    for figure in read_figures(text):
        if figure.unit == "minute" and text[figure.end - 1] == "分":  # or points
            figure = figure._replace(kind="number", unit="", scale=1)
        if figure.kind == "number" and (scale := _SCALE.match(text, figure.end)) and scale[0][1:3] != "of":
            figure = figure._replace(end=scale.end())
        if (
            figure.is_year
            and not figure.is_range
            and figure.kind == "number"
            and _DATED.search(text, max(0, figure.start - 6), figure.start)
        ):
            figure = Figure("date", figure.start, figure.end, parts=(f"{figure.low:.0f}", "", ""))
        if figure.low > figure.high and figure.kind != "time":
            continue  # no range: "from 49 in 1982 to 63"
        if (
            figure.spelt
            and len(figure.parts) == 7
            and not _OPENING.search(text[max(0, figure.start - 30) : figure.end + 30])
        ):
            continue  # "daily" as in a daily rate
        if not figures or figures[-1].end <= figure.start:
            figures.append(figure)
    return figures


def _quotations(text: str, sheets: Sheets, known: Sequence[str]) -> Iterator[Term]:
    """Sentences of passages, and values too long for the linker."""
    for label in known:
        quotes = [(t.tail[a:b], t) for t in sheets.passages(label) for a, b in sentences(t.tail)[:200]]
        facts = (t for held in sheets.graph.outgoing(label).values() for t in held[:8])
        for quote, fact in [*quotes, *((t.tail, t) for t in facts if len(t.tail) > 100)]:
            quote = quote.rstrip("。.!！")
            if len(quote) >= _SHORTEST_QUOTATION and (start := text.find(quote)) >= 0:
                yield Term(start, start + len(quote), quoted=fact)


def _strangers(text: str, terms: Sequence[Term], sheets: Sheets, question: str) -> Iterator[Term]:
    """Runs of capitalised words. One may hold a part of a name, as "Edwina Marsh" and "Canyon Tent" do."""

    def is_part(term: Term) -> bool:
        typed = key(text[term.start : term.end])
        named = any(key(without_qualifier(name)) == typed for name in term.records)
        return text[term.start : term.end].isalpha() and not (named or term.figures or term.quoted)

    unread = blanked(text, (term.span for term in terms))
    for run in _CAPITALS.finditer(blanked(text, (term.span for term in terms if not is_part(term)), "\0")):
        start, end = run.span()
        first, _, rest = run[0].partition(" ")
        opens = _OPENS.search(text[:start][-12:]) is not None
        if first.lower() in FUNCTION_WORDS or (
            opens and unread[start] != " " and not unexplained(first, sheets.words)
        ):
            start, opens = end - len(rest), False
        asked = f" {text[start:end]}" in question
        if unexplained(unread[start:end], sheets.words) and (
            asked or not opens or (rest and not overlapping(terms, start, end))
        ):
            yield Term(start, end)
