"""Compare what a reply states with what was asked for."""

import re
from collections.abc import Collection, Sequence
from typing import NamedTuple

from krpds.reply import Fact, Reply
from krpds.research.corpora.dialogue import Bare
from krpds.research.corpora.questions import Case
from krpds.research.evaluation.backing import DIGITS, outside_spans
from krpds.research.evaluation.judging_queries import gives_figure, grounds, lists_value, stray_rows
from krpds.research.evaluation.running import bare
from krpds.store import Graph
from krpds.text.keys import key
from krpds.text.passages import sentences

_OPENINGS = {"yes": re.compile(r"yes\b|是|有|可以|对|能", re.I), "no": re.compile(r"no\b|不|没|否", re.I)}


class Judgement(NamedTuple):
    faults: list[str]  # none if the reply is right
    unasked: bool  # it states a wrong or unasked fact


def judge(case: Case, reply: Reply, graph: Graph) -> Judgement:
    faults = [] if reply.kind == case.kind else [f"the kind is {reply.kind}, not {case.kind}"]
    expected = set(case.facts)
    figures = [value for value in case.values if gives_figure(value, reply)]
    for value in case.values:
        if not lists_value(value, reply) and value not in figures:
            found = _giving(value, reply, graph)
            expected |= found
            faults += [] if found else [f"not stated: {value}"]
    faults += [f"not stated: {' / '.join(fact)}" for fact in left_out(reply, expected)]
    if case.quote and reply.facts:
        faults += _quote_faults(case.quote, reply)
    if case.verdict and not _OPENINGS[case.verdict].match(reply.text):
        faults.append(f"does not open with {case.verdict}")
    wrong = [f"not asked for: {' / '.join(fact)}" for fact in _others(case, reply, expected)]
    if reply.result and reply.kind == "answer" and not (case.verdict or figures):
        wrong += [f"not asked for: the row {row}" for row in stray_rows(reply, case.values, expected, graph)]
    misleads = bool(faults) and reply.kind == "answer" and bool(reply.result or case.verdict)
    return Judgement(faults + wrong, bool(wrong) or misleads)


def _others(case: Case, reply: Reply, expected: Collection[Bare]) -> list[Bare]:
    """Where only a yes or a no is expected, the facts that follow it are not judged."""
    if case.verdict and not (case.facts or case.values):
        return []
    listed = [value for value in case.values if lists_value(value, reply)]
    giving = {bare(fact) for fact in reply.facts if any(_same(value, fact.tail) for value in listed)}
    return unasked(reply, {*expected, *giving})


def left_out(reply: Reply, expected: Collection[Bare]) -> list[Bare]:
    """The expected facts that are neither stated nor counted as the rest of a cut list."""
    stated = {bare(fact) for fact in reply.facts}
    missing = sorted(set(expected) - stated)
    begun = {relation for _, relation, _ in stated.intersection(expected)}
    cut = [fact for fact in missing if fact[1] in begun]
    counts = _counts(reply)
    counted = len(cut) == sum(counts) or len(cut) in counts
    return [fact for fact in missing if fact[1] not in begun] if counted else missing


def unasked(reply: Reply, expected: Collection[Bare]) -> list[Bare]:
    """The stated facts that are not expected, a hop on the way to one that is, or a query's grounds."""
    hops = {tuple(hop) for fact in reply.facts if bare(fact) in expected for hop in fact.path}
    return sorted({bare(fact) for fact in reply.facts} - hops - set(expected) - grounds(reply))


def _counts(reply: Reply) -> list[int]:
    """The numbers in the reply's own words. The 4 of "Room 4" counts nothing."""
    words = outside_spans(reply)
    names = {name for fact in reply.facts for hop in fact.path for name in hop if DIGITS.search(name)}
    names -= {text for fact in reply.facts if (text := _quoted(fact, reply)).isdigit()}  # already blanked
    for name in sorted(names, key=lambda name: (-len(name), name)):
        words = re.sub(rf"(?<!\d){re.escape(name)}(?!\d)", " ", words, count=1 if name.isdigit() else 0)
    return [int(number) for number in DIGITS.findall(words)]


def _quoted(fact: Fact, reply: Reply) -> str:
    return reply.text[fact.span[0] : fact.span[1]]


def _quote_faults(quote: str, reply: Reply) -> list[str]:
    wanted = quote.rstrip(".。")
    holder = next((fact for fact in reply.facts if wanted in _quoted(fact, reply)), None)
    if holder is None:
        return [f"not quoted: {quote}"]
    pieces = [_quoted(fact, reply) for fact in reply.facts if bare(fact) == bare(holder)]
    whole = key("".join(pieces)) == key(holder.tail)
    return ["the whole passage is quoted"] if whole and len(sentences(holder.tail)) > 1 else []


def _giving(value: str, reply: Reply, graph: Graph) -> set[Bare]:
    """The stated facts that give a value; failing those, one from the same list as a stated fact."""
    texts = [_quoted(fact, reply) for fact in reply.facts]
    places = [place for place, text in enumerate(texts) if _same(value, text)]
    if places:
        return {bare(reply.facts[place]) for place in places}
    for fact, text in zip(reply.facts, texts, strict=True):
        if listed := _listed_with(fact, text, value, graph):
            return set(listed[:1])
    within = re.compile(rf"(?<![a-z\d])(?<!\d[.,]){re.escape(value.casefold())}(?![a-z\d]|[.,]\d)")
    return {
        bare(fact) for fact, text in zip(reply.facts, texts, strict=True) if within.search(text.casefold())
    }


def _listed_with(fact: Fact, text: str, value: str, graph: Graph) -> Sequence[Bare]:
    if text == fact.head:
        return [t.bare for t in graph.incoming(fact.tail).get(fact.relation, ()) if _same(value, t.head)]
    return [t.bare for t in graph.outgoing(fact.head).get(fact.relation, ()) if _same(value, t.tail)]


def _same(first: str, second: str) -> bool:
    """Case, spacing and a final full stop aside. Signs matter: -5 is not 5."""
    first, second = ("".join(text.casefold().split()).rstrip(".。") for text in (first, second))
    return first == second
