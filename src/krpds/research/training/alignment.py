"""Find where a person's reply quotes its triples, and put a placeholder there."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from krpds.store import Triple
from krpds.wording.decoder.spans import Start, bare_name, clauses
from krpds.wording.decoder.vocabulary import HEAD, RELATION, full_width

_FIRST_PLACEHOLDER = 0xE100
PLACEHOLDER = re.compile("[\ue100-\ue1ff]")
_WORDS_BEFORE = re.compile("[^，。！？；\ue100-\ue1ff]*$")
_WORDS_AFTER = re.compile("[^，。！？；\ue100-\ue1ff]*")
_UNIT = re.compile("个?小时|分?钟|美?元|[秒分天年月日号点块]")
_MIN_SPAN_MATCH = 5


class Quote(NamedTuple):
    triple: Triple
    span: tuple[int, int] | None = None  # of a passage


class Aligned(NamedTuple):
    text: str  # with a placeholder for each quote, and pointers for heads and relations
    quotes: dict[str, Quote]  # by placeholder


class _Match(NamedTuple):
    """`size` characters agree between a range of the reply and a range of the value."""

    start: int
    end: int
    first: int
    last: int
    size: int


def align(reply: str, triples: Sequence[Triple], passages: frozenset[str]) -> Aligned:
    """A triple that the reply does not quote is left out."""
    text = full_width(re.sub("[\ue000-\uf8ff]", "", reply))
    quotes: dict[str, Quote] = {}
    for triple in sorted(dict.fromkeys(triples), key=lambda t: (t.relation in passages, -len(t.tail))):
        found = _find_spans(text, triple) if triple.relation in passages else _find_value(text, triple)
        for start, end, quote in reversed(found):
            placeholder = chr(_FIRST_PLACEHOLDER + len(quotes))
            quotes[placeholder] = quote
            text = text[:start] + placeholder + text[end:]
    text = re.sub(f"[《“]({PLACEHOLDER.pattern})[》”]", r"\1", text)
    return Aligned(re.sub(r"\s+", "", _point_at_names(text, quotes)), quotes)


def _matches(text: str, value: str, shortest: int, text_gap: int, value_gap: int) -> list[_Match]:
    """Runs of shared characters, joined across small gaps."""
    runs: list[_Match] = []
    for at, first, size in SequenceMatcher(
        None, text, full_width(value), autojunk=False
    ).get_matching_blocks():
        if size < shortest:
            continue
        run = runs[-1] if runs else None
        near = run and at - run.end <= text_gap and first - run.last <= value_gap
        if run and near and not PLACEHOLDER.search(text, run.end, at):
            runs[-1] = _Match(run.start, at + size, run.first, first + size, run.size + size)
        else:
            runs.append(_Match(at, at + size, first, first + size, size))
    return runs


def _find_value(text: str, triple: Triple) -> list[tuple[int, int, Quote]]:
    for value in (triple.tail, bare_name(triple.tail)):
        value = full_width(value).rstrip("。；，！ ")
        if value and (start := text.find(value)) >= 0:
            return [(start, start + len(value), Quote(triple))]
    value = triple.tail.rstrip("。；，！ ")
    run = max(_matches(text, value, 1, 3, 12), key=lambda run: run.size, default=None)
    if run and run.size >= max(3, min(0.6 * len(value), 12)) and run.size >= 0.7 * (run.end - run.start):
        end = run.start + len(text[run.start : run.end].rstrip("。；，！？"))
        unit = _UNIT.match(text, end)  # the speaker's own unit would be wrong after the stored form
        return [(run.start, unit.end() if unit else end, Quote(triple))]
    return []


def _find_spans(text: str, triple: Triple) -> list[tuple[int, int, Quote]]:
    """At most two spans, widened to where the decoder may cut."""
    every, name = clauses(triple.tail, triple.head), bare_name(triple.head)
    spans: list[_Match] = []
    for run in _matches(text, triple.tail, 2, 4, 6):
        touched = [
            c for c in every if min(c.end, run.last) - max(c.start, run.first) >= min(3, c.end - c.start)
        ]
        while touched and 3 * (touched[0].end - run.first) < touched[0].end - touched[0].start:
            touched.pop(0)  # only a shared word or two, such as the name
        if not touched or run.size - len(name) * (name in text[run.start : run.end]) < _MIN_SPAN_MATCH:
            continue
        start = run.start + max(0, touched[0].start - run.first)
        end = run.end - max(0, run.last - touched[-1].end)
        first, last = max(run.first, touched[0].start), touched[-1].end
        # The speaker's own words only fit a span that is cut where they cut it.
        if first not in dict(touched[0].starts):
            first = max(at for at, kind in touched[0].starts if at <= first and kind != Start.COMPLEMENT)
            start -= len(_WORDS_BEFORE.findall(text[:start])[0])
        if run.last < last:
            end += len(_WORDS_AFTER.findall(text[end:])[0])
        if 3 * run.size < last - first or end <= start:
            continue
        before = spans[-1] if spans else None
        if before and (first < before.last or start <= before.end + (first <= before.last + 1)):
            if not PLACEHOLDER.search(text, before.end, start) and first <= before.last + 1:
                spans[-1] = before._replace(end=max(end, before.end), last=last)
        else:
            spans.append(_Match(start, end, first, last, run.size))
    return [(span.start, span.end, Quote(triple, (span.first, span.last))) for span in spans[:2]]


def _point_at_names(text: str, quotes: dict[str, Quote]) -> str:
    """Point at the first mention of the head and the relation of the fact that comes next."""
    placeholders = PLACEHOLDER.findall(text)
    if not placeholders:
        return text
    pieces, pointed = [], set()
    for words, placeholder in zip(PLACEHOLDER.split(text), [*placeholders, ""], strict=True):
        triple = quotes[placeholder or placeholders[-1]].triple
        for name, pointer in ((triple.head, HEAD), (triple.relation, RELATION)):
            if name not in pointed:
                pattern = f"《?(?:{re.escape(name)}|{re.escape(bare_name(name))})》?"
                words, count = re.subn(pattern, pointer, words, count=1)
                pointed |= {name} if count else set()
        pieces.append(words + placeholder)
    return "".join(pieces)
