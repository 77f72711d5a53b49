"""Which relation a name is given for, and whether it is the sort of name that the relation takes."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from krpds.linking.context import Mention
from krpds.store import Triple
from krpds.text.clauses import Clause
from krpds.text.ranges import Span, within
from krpds.values.contacts import street_key
from krpds.verification.agreement import contains
from krpds.verification.cues import CUED, other_matter, words_of
from krpds.verification.scene import Scene

_LIST_GAP = re.compile(
    r"[)）\s\u200b-\u200f,，、;；/《》“”\"*]*"
    r"(?:(?:and|or|&|和|与|及|以及|跟|或|还有)[\s《“\"*]*)?(?:(?:the|an?) )?",
    re.IGNORECASE,
)


class Topic(NamedTuple):
    """The relations that a stretch of the draft is about, best first, and what shows it."""

    relations: dict[str, float]
    by_draft: bool  # as against the question, or the expected facts


def is_listed(scene: Scene, end: int, start: int) -> bool:
    """Whether only a comma, an "and" or the like stands between two places."""
    return 0 <= start - end < 14 and _LIST_GAP.fullmatch(scene.text, end, start) is not None


def topic_at(scene: Scene, clause: Clause, span: Span, near: Span) -> Topic:
    """The topic of a stretch. `near` reaches to the names on either side of it."""
    (start, end), last = span, scene.claims[-1] if scene.claims else None
    if last and last.facts and not last.figure and is_listed(scene, last.end, start):
        after = scene.after(clause, end)
        alone = not other_matter(after, last.relation) and not scene.sheets.relations_cued(words_of(after))
        if last.relation not in scene.graph.passage_relations and (last.end > clause.start or alone):
            return Topic({last.relation: 1.0}, True)
    for low, high in ((near[0], start), (end, near[1]), (clause.start, clause.end)):
        low, high = max(low, start - 120), min(high, end + 120)
        spelled = within(scene.spelled, low, high)
        cued = scene.sheets.relations_cued(words_of(scene.frame[low:start] + " " + scene.frame[end:high]))
        if spelled:  # 周边酒店 is not 周边景点, though they share words
            cued = {item.relation: 1.2 for item in reversed(spelled)}
        if cued:
            return Topic(cued, True)
    hinted = [t.relation for t in scene.focus.expected if t.relation in scene.graph.relations]
    asked = scene.sheets.relations_cued(scene.focus.question)
    best = max(asked.values(), default=0.0)
    asked = {relation: cue for relation, cue in asked.items() if cue > best - 0.3 or best < 0.9}
    asked |= {r: CUED for r in hinted if r not in asked and r not in scene.graph.passage_relations}
    unanswered = not any(scene.answered[relation] for relation in asked)
    return Topic(asked if unanswered or not other_matter(scene.around(clause, *span), "") else {}, False)


def fits(scene: Scene, mention: Mention, relation: str) -> bool:
    """Whether a name is of the sort that the relation's values are."""
    shape = scene.sheets.shape(relation)
    for name in mention.names[:4]:
        if relation in scene.graph.incoming(name):
            return True
        own = scene.sheets.roles(name)
        shared = len(own & shape.kin)
        if shape.named and not mention.weak and shared and 2 * shared >= min(len(own), len(shape.kin) - 1):
            return True
    return False


def entities_of(scene: Scene, mention: Mention) -> Sequence[str]:
    """The entities that a name may mean; of several, those under discussion."""
    names = scene.sheets.with_namesakes([name for name in mention.names if name in scene.graph.entities])
    for known in (scene.subjects, scene.earlier):
        if discussed := [name for name in names if name in known]:
            return discussed
    return names[:4]


def holding(scene: Scene, heads: Sequence[str], typed: str) -> list[Triple]:
    """The facts whose values hold these words, as a passage may."""
    part = street_key(typed)
    found = [triple for head in heads for text, triple in scene.sheets.of(head).keys if contains(text, part)]
    if found and typed.isascii() and not any(map(str.isdigit, typed)):
        words = r"\W*".join(re.findall(r"\w+", typed))
        whole = re.compile(rf"(?<![a-z]){words}(?:e?s)?(?![a-z])", re.IGNORECASE)
        return [triple for triple in found if whole.search(triple.tail)]
    return found
