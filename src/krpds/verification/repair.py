"""Mend a draft: swap in the graph's values, or say anew the clauses that cannot take them."""

import re
from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import NamedTuple

from krpds.plan import Language
from krpds.reply import Repair
from krpds.store import Triple
from krpds.text.clauses import Clause
from krpds.verification.claim import Claim
from krpds.verification.scene import Scene
from krpds.verification.swaps import Edit, extent, swap

StatePlainly = Callable[[Sequence[Triple], Language], str]

_NEW_CLAUSE = re.compile(
    r"(?:it|its|the|they|their|he|she|his|her|you|your|i|we|there|this|that|do|would|shall)\b", re.IGNORECASE
)
_STOP = {"en": ".", "zh": "。"}
_SPACE = {"en": " ", "zh": ""}


class _Run(NamedTuple):
    """Clauses that can be taken out whole, with their claims."""

    clauses: list[Clause]
    claims: list[Claim]


def lacking(subject: str, language: Language) -> str:
    if language == "zh":
        return f"图谱里没有{subject}的这项信息。" if subject else "图谱里没有这项信息。"
    return f"The graph doesn't have that for {subject}." if subject else "The graph doesn't have that."


def appended(text: str, sentence: str, language: Language) -> str:
    text = text.rstrip()
    return text + _STOP[language] * text[-1:].isalnum() + _SPACE[language] * bool(text) + sentence


def mend(
    scene: Scene, claims: Sequence[Claim], state: StatePlainly, language: Language, in_place: bool
) -> tuple[str, list[Repair]]:
    """The draft with each faulty claim put right. Without `in_place`, their clauses are said anew."""
    edits: list[Edit] = []
    restated: set[str] = set()
    for before, run, after in _with_neighbours(_runs(scene, claims, language)):
        faults = [group for group in _groups(scene, run.claims) if any(c.finding != "backed" for c in group)]
        swaps = [edit for group in faults if in_place and (edit := swap(scene, group))]
        if len(swaps) == len(faults) and all(
            a.end <= b.start and a.text != b.text for a, b in pairwise(swaps)
        ):
            edits += swaps
        else:
            sentences = plain_sentences(scene, run.claims, state, language)
            edits.append(_restate(scene, run, (before, after), sentences, sentences in restated, language))
            restated.add(sentences)
    pieces: list[str] = []
    repairs, place = [], 0
    for edit in edits:
        text = edit.text
        if edit.start < place:  # the restated clause before has closed its sentence, and opened this one
            pieces[-1] = pieces[-1][:-1]
            text = text.removeprefix(_STOP[language] + _SPACE[language])
        pieces += [scene.text[place : edit.start], text]
        repairs.append(Repair(scene.text[edit.start : edit.end], edit.text, edit.reason))
        place = max(place, edit.end)
    return "".join([*pieces, scene.text[place:]]), repairs


def _with_neighbours(runs: Sequence[_Run]) -> list[tuple[Clause | None, _Run, Clause | None]]:
    ends = [None, *(run.clauses[-1] for run in runs)]
    starts = [*(run.clauses[0] for run in runs), None]
    return [(ends[place], run, starts[place + 1]) for place, run in enumerate(runs)]


def _runs(scene: Scene, claims: Sequence[Claim], language: Language) -> list[_Run]:
    runs: list[_Run] = []
    place = 0
    for clause in scene.clauses:
        members = []
        while place < len(claims) and claims[place].start < clause.end:
            members.append(claims[place])
            place += 1
        last = runs[-1].claims[-1] if runs and runs[-1].claims else None
        inside = clause.start > clause.sentence[0]
        same = last and members and _same_fact(last, members[0]) and (inside or members[0].figure)
        dependent = inside and language == "en" and not _NEW_CLAUSE.match(scene.text, clause.start)
        if not runs or not (same or dependent or (last and last.end > clause.start)):
            runs.append(_Run([], []))
        runs[-1].clauses.append(clause)
        runs[-1].claims.extend(members)
    return runs


def _same_fact(one: Claim, other: Claim) -> bool:
    return one.subject == other.subject and one.relation == other.relation


def _groups(scene: Scene, claims: Sequence[Claim]) -> list[list[Claim]]:
    """Claims that together give one value, as the days and the hours do."""
    groups = [[claim] for claim in claims[:1]]
    for last, claim in pairwise(claims):
        single = len(scene.graph.outgoing(claim.subject).get(claim.relation, ())) == 1
        if extent(scene, last)[1] > claim.start or (single and _same_fact(last, claim)):
            groups[-1].append(claim)
        else:
            groups.append([claim])
    return groups


def _restate(
    scene: Scene,
    run: _Run,
    neighbours: tuple[Clause | None, Clause | None],
    sentences: str,
    repeated: bool,
    language: Language,
) -> Edit:
    """Put sentences in the place of a run, and keep the clauses on either side whole."""
    first, last, (before, after) = run.clauses[0], run.clauses[-1], neighbours
    start, end = first.start, last.sentence[1]
    reason = next(claim.reason for claim in run.claims if claim.finding != "backed")
    follows = after is not None and after.sentence == last.sentence
    if repeated and before and before.sentence != first.sentence and not follows:
        return Edit(before.sentence[1], end, "", reason)
    if before and before.sentence == first.sentence and language == "en":
        start, sentences = before.end, ". " + sentences
    if after and follows:
        end, sentences = after.start + 1, sentences + _SPACE[language] + scene.text[after.start].upper()[:1]
    return Edit(start, end, sentences, reason)


def plain_sentences(scene: Scene, claims: Sequence[Claim], state: StatePlainly, language: Language) -> str:
    """The true facts behind some claims, and what the graph lacks."""
    facts: dict[Triple, None] = {}
    sentences: dict[str, None] = {}
    replaced = {extent(scene, claim) for claim in claims if claim.finding == "wrong"}
    for claim in claims:
        if claim.finding == "missing":
            if extent(scene, claim) not in replaced:
                sentences[lacking(claim.subject, language)] = None
        elif claim.relation not in scene.graph.passage_relations:
            facts[claim.facts[0]] = None
        elif claim.figure is None and claim.end - claim.start > 9:  # a quoted sentence of a passage
            sentences[scene.text[claim.start : claim.end].rstrip("。.") + _STOP[language]] = None
    return _SPACE[language].join([*([state(list(facts), language)] if facts else []), *sentences])
