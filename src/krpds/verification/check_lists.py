"""Judge lists of owners ("free for A, B and C"), counts ("and 23 more") and yes-or-no facts."""

import re
from collections.abc import Iterator
from itertools import pairwise, takewhile

from krpds.linking.context import Mention
from krpds.store import Triple
from krpds.text.clauses import Clause, asks
from krpds.text.polarity import denies, refuses, truth
from krpds.text.ranges import Span, within
from krpds.verification.agreement import agrees
from krpds.verification.claim import Claim
from krpds.verification.cues import cue, words_of
from krpds.verification.scene import Scene
from krpds.verification.topics import entities_of, is_listed

_MORE = re.compile(
    r"(?:\band|\bThere (?:is|are)|\bone of|\bor) (\d{1,9}) (?:more|others?)\b|另有(\d{1,9})[个条]"
)
_WHETHER = re.compile("^(?:是否|有无|可否|能否)(?=..)")
_COLON = re.compile("[:：]")


def counts(text: str) -> Iterator[tuple[int, Span]]:
    """Each "and 23 more", with the place of its number."""
    for found in _MORE.finditer(text):
        group = found.lastindex or 1
        yield int(found[group]), found.span(group)


def judge_count(scene: Scene, count: int, span: Span) -> None:
    """A count is right if it makes up the length of the list before it."""
    last = scene.claims[-1] if scene.claims else None
    if last and last.facts and scene.is_open(*span):
        relation, graph = last.relation, scene.graph
        claims = [claim for claim in scene.claims[-40:] if claim.relation == relation]
        names = within(scene.names, span[0] - 1000, span[0])[::-1]
        listed = takewhile(lambda pair: is_listed(scene, pair[1].end, pair[0].start), pairwise(names))
        ends = {name for claim in claims for name in (claim.facts[0].head, claim.facts[0].tail)}
        sizes = {
            len(edges(name).get(relation, ())) for name in ends for edges in (graph.outgoing, graph.incoming)
        }
        said = sum(triple.relation == relation for triple in scene.focus.said)
        if not any({count + n, count + n + said} & sizes for n in (len(claims), len(list(listed)) + 1)):
            scene.add(Claim(*span, "wrong", last.subject, last.facts))
    scene.settle(*span)


def judge_fellow(scene: Scene, mention: Mention, claim: Claim) -> Claim:
    """A further owner that is listed for the value of `claim`."""
    entities, span = entities_of(scene, mention), (mention.start, mention.end)
    fact = claim.facts[0]
    for entity in entities:
        same = [t for t in scene.graph.between(entity, fact.tail) if t.relation == fact.relation]
        stored = scene.sheets.of(entity).figures.get(fact.relation, ())
        same += [item.triple for item in stored if claim.figure and agrees(claim.figure, item.figure)]
        if same:
            return Claim(*span, "backed", entity, (same[0],), inverse=True)
    own = scene.graph.outgoing(entities[0]).get(fact.relation)
    return Claim(*span, "wrong" if own else "missing", entities[0], tuple((own or ())[:1]))


def judge_flags(scene: Scene, clause: Clause) -> None:
    """A fact stored as "yes" or "no" is stated by any clause that affirms or denies its relation."""
    text = scene.text[clause.start : clause.end]
    if not scene.subjects or asks(scene.text, clause):
        return
    flags = _flags(scene)
    if not flags or _lists_topics(scene, clause, flags):
        return
    words, opening = words_of(scene.frame[clause.start : clause.end]), clause == scene.clauses[0]
    for triple in flags:
        if max(cue(name, words) for name in (triple.relation, _WHETHER.sub("", triple.relation))) >= 0.9:
            said = not (denies(text) or refuses(text.replace(triple.relation, "")))
        elif opening and cue(triple.relation, scene.focus.question) >= 0.9 and truth(text) is not None:
            said = bool(truth(text))
        else:
            continue
        right = said == truth(triple.tail) or triple.tail.rstrip("。.") in text
        scene.add(Claim(clause.start, clause.end, "backed" if right else "wrong", triple.head, (triple,)))


def _lists_topics(scene: Scene, clause: Clause, flags: list[Triple]) -> bool:
    """Whether the clause is in a list of relations with no values: "I know: phone, dogs allowed"."""
    start, end = clause.sentence
    colon = _COLON.search(scene.frame, max(start, clause.start - 1000), clause.end)
    if not colon:
        return False
    spelled = {item.relation for item in within(scene.spelled, colon.end(), end)}
    valued = spelled & scene.graph.outgoing(scene.subjects[0]).keys() - {t.relation for t in flags}
    names = [mention for mention in within(scene.names, colon.end(), end) if not mention.weak]
    return bool(valued) and not (names or within(scene.figures, colon.end(), end))


def _flags(scene: Scene) -> list[Triple]:
    edges = scene.graph.outgoing(scene.subjects[0]).values()
    return [triples[0] for triples in edges if truth(triples[0].tail) is not None]
