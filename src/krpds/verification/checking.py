"""Walk through a draft a clause at a time, keeping track of what it is about."""

import re
from collections.abc import Sequence
from itertools import pairwise

from krpds.linking.context import Mention
from krpds.text.clauses import Clause
from krpds.text.ranges import Span, covering, cuts_a_number, within
from krpds.values.figure import Figure, shifted
from krpds.verification.backing import Setting
from krpds.verification.check_figures import judge_figure
from krpds.verification.check_lists import counts, judge_count, judge_fellow, judge_flags
from krpds.verification.check_names import judge_names
from krpds.verification.check_strangers import judge_strangers
from krpds.verification.claim import Claim
from krpds.verification.cues import CUED, cue, words_of
from krpds.verification.focus import MAX_SUBJECTS, is_compared, possesses, unique
from krpds.verification.scene import Scene
from krpds.verification.sheets import labels
from krpds.verification.topics import entities_of, is_listed

_NUMBERING = re.compile(r"(?:^|\n|(?<=[.。:：;；]))[ \t]*(?<![\d:][.:])\(?(\d{1,2})[.)、](?!\d)")
_OWNERS_FOLLOW = re.compile(r"(?:\b(?:of|for|at) (?:the )?|的[有是]|是)《?$")
_IN_TURN = re.compile("respectively|分别")


def find_claims(scene: Scene) -> list[Claim]:
    """Every claim of the draft, in order; of one that is past mending, only the first."""
    for number in _NUMBERING.finditer(scene.text):
        scene.settle(*number.span(1))
    waiting: list[Mention] = []  # names in clauses that said nothing of them, as in "A and B open at nine"
    leaders = _list_leaders(scene)
    for clause in scene.clauses:
        if scene.is_past_mending:
            break
        count = len(scene.claims)
        names = within(scene.names, clause.start, clause.end)
        more = _counts_in(scene, clause)
        _settle_quotations(scene, clause, names)
        fellows = [
            m for m in names if m.start in leaders and _shares_a_value(scene, leaders[m.start], clause)
        ]
        owners = judge_names(scene, clause, sorted(set(names).difference(fellows)))
        owners = [m._replace(weak=m.weak or is_compared(scene.text, m.start)) for m in owners]
        waiting = [mention for mention in waiting if mention.start >= clause.sentence[0]]
        _judge_figures(
            scene, clause, owners, waiting, [*(span for _, span in more), *(m[:2] for m in fellows)]
        )
        _judge_fellows(scene, fellows, leaders)
        _move_on(scene, clause, owners, scene.claims[count:])
        judge_strangers(scene, clause)
        scene.claims[count:] = sorted(scene.claims[count:], key=lambda claim: claim.start)
        for size, span in more:
            judge_count(scene, size, span)
        if len(scene.claims) == count or owners:
            judge_flags(scene, clause)
        bare = len(scene.frame[clause.start : clause.end].strip()) < 4
        waiting = [*waiting, *owners][-MAX_SUBJECTS:] if bare and len(scene.claims) == count else []
    return sorted(scene.claims, key=lambda claim: claim.start)


def _counts_in(scene: Scene, clause: Clause) -> list[tuple[int, Span]]:
    """The "and" of "and 3 more" lies just before its clause."""
    start = max(0, clause.start - 4)
    found = counts(scene.text[start : clause.end])
    return [(size, (a + start, b + start)) for size, (a, b) in found if a + start >= clause.start]


def _list_leaders(scene: Scene) -> dict[int, Mention]:
    """For each entity in a list of owners that follows their value, by its place: the first of the list."""
    leaders: dict[int, Mention] = {}
    for one, other in pairwise(scene.names):
        if one.is_entity and other.is_entity and is_listed(scene, one.end, other.start):
            if one.start in leaders:
                leaders[other.start] = leaders[one.start]
            elif _OWNERS_FOLLOW.search(scene.text, max(0, one.start - 12), one.start):
                leaders[other.start] = one
    return leaders


def _shares_a_value(scene: Scene, leader: Mention, clause: Clause) -> bool:
    """Whether a value stands before the leader of a list, and none after the list within this clause."""
    start = max(clause.sentence[0], leader.start - 200)
    return bool(
        within(scene.names, start, leader.start) or within(scene.figures, start, leader.start)
    ) and all(
        covering(scene.names, figure.start, figure.start + 1)
        or scene.text[figure.start - 2 : figure.start] == "另有"
        for figure in within(scene.figures, max(clause.start, leader.end), clause.end)[:12]
    )


def _judge_fellows(scene: Scene, fellows: Sequence[Mention], leaders: dict[int, Mention]) -> None:
    for mention in fellows:
        owners = entities_of(scene, leaders[mention.start])
        claim = next((c for c in reversed(scene.claims[-40:]) if c.subject in owners and c.facts), None)
        if claim and claim.finding == "backed" and scene.is_open(mention.start, mention.end):
            scene.add(judge_fellow(scene, mention, claim))
        scene.settle(mention.start, mention.end)


def _settle_quotations(scene: Scene, clause: Clause, names: Sequence[Mention]) -> None:
    """Long values and passage sentences that are quoted word for word of their own entity."""
    named = [name for mention in names for name in entities_of(scene, mention)]
    for entity in unique((*named, *scene.subjects, *scene.earlier[:4]), 3 * MAX_SUBJECTS):
        for quote, triple in scene.quotes(entity):
            start = scene.text.find(quote, clause.start, clause.end + len(quote) - 1)
            end = start + len(quote)
            if start < 0 or not scene.is_open(start, end) or cuts_a_number(scene.text, start, end):
                continue
            leading = [m for m in within(names, clause.start, start) if m.is_entity and not m.weak]
            owners = entities_of(scene, leading[-1]) if leading else (*scene.subjects, *named)
            passage = triple.relation in scene.graph.passage_relations
            words = words_of(scene.before(clause, start))
            strongest = max(cue(relation, words) for relation in scene.graph.outgoing(entity))
            if (entity in owners or (passage and not leading)) and (
                passage or strongest < max(CUED, cue(triple.relation, words) + 0.1)
            ):
                scene.add(Claim(start, end, "backed", entity, (triple,)))
                if entity not in scene.subjects:
                    scene.turn_to((entity,))


def _judge_figures(
    scene: Scene,
    clause: Clause,
    owners: Sequence[Mention],
    waiting: Sequence[Mention],
    skipped: Sequence[Span],
) -> None:
    places = {place for span in skipped for place in range(*span)}
    figures = [
        figure
        for figure in within(scene.figures, clause.start, clause.end)
        if scene.is_open(figure.start, figure.end) and figure.start not in places
    ]
    found = labels(scene.text[clause.start : clause.end], shifted(figures, -clause.start))
    for place, (figure, label) in enumerate(zip(figures, found, strict=True)):
        if scene.is_past_mending:
            break
        start = max(figures[place - 1].end if place else clause.start, figure.start - 120)
        end = min(figures[place + 1].start if place + 1 < len(figures) else clause.end, figure.end + 120)
        before, after = scene.frame[start : figure.start], scene.frame[figure.end : end]
        if place + 1 < len(figures):  # the words between two figures mostly lead to the second
            end = figure.end + 2
        words = words_of(before + " " + scene.frame[figure.end : end])
        if not scene.sheets.relations_cued(words):
            start, end = max(clause.start, figure.start - 120), min(clause.end, figure.end + 120)
            words = words_of(scene.around(clause, figure.start, figure.end))
        spelled = frozenset(item.relation for item in within(scene.spelled, start, end))
        value = covering(scene.names, figure.start, figure.end)
        hint = frozenset(r for name in (value.names[:4] if value else ()) for r in scene.graph.incoming(name))
        subjects, pinned = _subjects_of(scene, clause, figure, owners, waiting)
        setting = Setting(figure, clause, subjects, pinned, before, after, words, label, spelled, hint)
        if claim := judge_figure(scene, setting):
            scene.add(claim)
            if claim.finding == "backed" and not pinned and claim.subject in scene.subjects:
                scene.subjects = unique((claim.subject, *scene.subjects))


def _subjects_of(
    scene: Scene, clause: Clause, figure: Figure, owners: Sequence[Mention], waiting: Sequence[Mention]
) -> tuple[tuple[str, ...], bool]:
    """The entities that a figure may belong to, and whether the clause itself says so."""
    leading = list(within(owners, figure.start - 400, figure.start)[-MAX_SUBJECTS:])
    trailing = within(owners, figure.end, figure.end + 200)[:1]
    if trailing and re.fullmatch(r" (?:for|at) (?:the )?", scene.text[figure.end : trailing[0].start]):
        leading = []
    while len(leading) > 1 and any(
        leading[0].end <= other.start < leading[-1].start
        for other in within(scene.figures, leading[0].end, figure.start)[:1]
    ):
        leading.pop(0)  # it has had its own figure
    group = [*waiting, *leading] if leading else list(trailing)
    nearby = max(clause.sentence[0], figure.start - 200), min(clause.sentence[1], figure.end + 200)
    if _IN_TURN.search(scene.text, *nearby):
        turn = len([f for f in within(scene.figures, nearby[0], figure.start) if f.kind == figure.kind])
        listed = [m for m in within(scene.names, *nearby) if m.is_entity and not m.weak]
        group = listed[turn : turn + 1] or group
    named = [name for mention in reversed(group) for name in entities_of(scene, mention)]
    if group and all(mention.weak for mention in group):
        return unique((*scene.subjects, *named)), False
    # A name that was just given as a value can go on to be the subject: 附近的恭王府门票40元
    given = [
        t.tail for c in scene.claims[-3:] for t in c.facts[:1] if c.start >= clause.start and not c.figure
    ]
    given = [name for name in given if name in scene.graph.entities]
    return unique((*given, *(named or scene.subjects))), bool(named)


def _move_on(scene: Scene, clause: Clause, owners: Sequence[Mention], claims: Sequence[Claim]) -> None:
    """Set what "it" means in the clauses that follow."""
    named = [name for mention in reversed(owners[-MAX_SUBJECTS:]) for name in entities_of(scene, mention)]
    given = [t.tail for claim in claims if claim.finding == "backed" for t in claim.facts]
    given = [name for name in given if name in scene.graph.entities]
    heads = [claim.subject for claim in claims if claim.finding == "backed"]
    leads = any(
        not m.weak and (claims or m.start <= clause.start + 4 or possesses(scene.text, m.start, m.end))
        for m in owners
    )
    if leads:
        scene.turn_to((*heads, *named, *given))
    elif named or given:
        scene.turn_to((*heads, *scene.subjects[:3], *named, *given, *scene.subjects))
