"""Judge the known names in a clause: which are its subjects, and which are given as values."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from krpds.linking.context import Mention
from krpds.store import Triple
from krpds.text.clauses import Clause, asks
from krpds.text.keys import has_han, key
from krpds.text.polarity import denies
from krpds.text.ranges import Span, blanked, within
from krpds.text.tokens import units
from krpds.verification.claim import Claim
from krpds.verification.cues import CUED, cue, name_words, other_matter, words_of
from krpds.verification.focus import MAX_NAMES, possesses, unique
from krpds.verification.scene import Scene
from krpds.verification.topics import Topic, entities_of, fits, holding, is_listed, topic_at

_NEIGHBOURS = 4  # names on either side that a name may be paired with
_COPULA = re.compile(r"[》”\"]?(?: (?:is|are|was|were)(?: also| still| only)? |[也都]?[是为]?)")


@dataclass(frozen=True)
class _Name:
    """A name in its clause."""

    mention: Mention
    clause: Clause
    topic: Topic
    left: Sequence[Mention]
    right: Sequence[Mention]

    @property
    def span(self) -> Span:
        return self.mention.start, self.mention.end


def judge_names(scene: Scene, clause: Clause, names: Sequence[Mention]) -> list[Mention]:
    """Add the claims that the names make, and return the names that are the clause's subjects."""
    owners: list[Mention] = []
    for place, mention in enumerate(names):
        left, right = names[max(0, place - _NEIGHBOURS) : place], names[place + 1 : place + 1 + _NEIGHBOURS]
        near = (left[-1].end if left else clause.start, right[0].start if right else clause.end)
        name = _Name(mention, clause, topic_at(scene, clause, mention[:2], near), left, right)
        possessive = mention.is_entity and possesses(scene.text, *name.span)
        claim = None
        if not scene.is_open(*name.span):
            owns = possessive
        elif owns := _is_owner(scene, name, bool(owners)):
            claim = _as_head(scene, name)
        else:
            later = [
                m for m in right if _owns(scene, m, name.topic) and not is_listed(scene, mention.end, m.start)
            ]
            named = [
                entity for m in (*owners[-_NEIGHBOURS:][::-1], *later) for entity in entities_of(scene, m)
            ]
            claim = _as_value(scene, name, unique(named))
            owns = mention.is_entity and (claim is None or possessive)
        if claim and claim.finding != "backed" and _is_described(scene, name):
            claim, owns = None, True
        if owns:
            owners.append(mention)
        if claim:
            scene.add(claim)
        elif not scene.is_figured(mention):
            scene.settle(*name.span)
    return owners


def _owns(scene: Scene, mention: Mention, topic: Topic) -> bool:
    return any(r in scene.graph.outgoing(name) for name in mention.names[:4] for r in topic.relations)


def _is_owner(scene: Scene, name: _Name, after_another: bool) -> bool:
    mention, topic = name.mention, name.topic
    if not mention.is_entity:
        return False
    if not any(fits(scene, mention, relation) for relation in topic.relations):
        return True
    if not _owns(scene, mention, topic) or after_another:
        return False
    # It could be either end, as with places that are near one another.
    if any(entity in scene.subjects[:1] for entity in mention.names):
        return not topic.by_draft or not name.left or not name.right
    follows = scene.frame[mention.end : mention.end + 6].lstrip("》的 ")
    if (
        topic.by_draft
        and has_han(follows[:1])
        and any(cue(r, words_of(follows[:3])) >= CUED for r in topic.relations)
    ):
        return follows[0] not in "在就也"
    if possesses(scene.text, *name.span) and name.right:
        return True
    if any(entity in scene.subjects[:1] for other in name.right for entity in other.names):
        return False
    return bool(name.right) and not is_listed(scene, mention.end, name.right[0].start)


def _is_described(scene: Scene, name: _Name) -> bool:
    """Whether a clause says that a name "is" a figure of its own, and so does not give it as the answer."""
    mention = name.mention
    figures = within(scene.figures, mention.end, name.clause.end)
    if name.topic.by_draft or not figures or not _COPULA.fullmatch(scene.text, mention.end, figures[0].start):
        return False
    return any(
        scene.sheets.match(entity, relation, figures[0].unplaced, "").agreeing
        for entity in entities_of(scene, mention)
        for relation in scene.sheets.attributes(entity)
    )


def _as_head(scene: Scene, name: _Name) -> Claim | None:
    """A name given in answer to a reverse question, such as "Who was born in Eastmarrow?"."""
    graph, mention, relations = scene.graph, name.mention, name.topic.relations
    if mention.weak or any(entity in scene.focus.named for entity in mention.names):
        return None
    if asks(scene.text, name.clause):
        return None
    if denies(scene.before(name.clause, mention.start)) or possesses(scene.text, *name.span):
        return None
    if any(fits(scene, other, relation) for other in (*name.left, *name.right) for relation in relations):
        return None  # the other name is the value, and is judged as one
    for relation in relations:
        for anchor in scene.focus.named:
            held = graph.incoming(anchor).get(relation)
            if not held or relation in graph.outgoing(anchor):
                continue
            for triple in (t for head in mention.names[:4] for t in graph.between(head, anchor)):
                if triple.relation in relations:
                    return Claim(*name.span, "backed", triple.head, (triple,), inverse=True)
            rest = mention.end, name.clause.end
            own_figure = within(scene.figures, *rest) and anchor not in scene.text[slice(*rest)]
            if not own_figure and _owns(scene, mention, Topic({relation: 1}, True)):  # that is judged apart
                facts = tuple(sorted(held[:50], key=lambda triple: triple.head in scene.text))
                return Claim(*name.span, "wrong", facts[0].head, facts, swap=True, inverse=True)
    return None


def _as_value(scene: Scene, name: _Name, named: Sequence[str]) -> Claim | None:
    """`named` are the entities in the same clause that the value may belong to."""
    graph, mention, topic = scene.graph, name.mention, name.topic
    typed = scene.text[mention.start : mention.end]
    heads = [  # a name is no value of its own entity, unless it is an alias
        entity
        for entity in named or scene.subjects
        if entity not in mention.names or not graph.alias_relations.isdisjoint(topic.relations)
    ]
    if not any(relation in graph.outgoing(head) for head in heads for relation in topic.relations):
        heads += [*(() if named else scene.subjects), *scene.others(heads)]
    numbered = not mention.is_entity and any(map(str.isdigit, typed))
    fitting = _fitting(scene, name, numbered, len(named))
    owned = [(head, relation) for relation in fitting for head in heads if relation in graph.outgoing(head)]
    if links := _links(scene, name, heads, named):
        link = max(links, key=lambda triple: topic.relations.get(triple.relation, 0))
        if link.relation in topic.relations or not owned or not _is_misplaced(scene, name, link, owned[0][1]):
            if mention.is_entity and link.relation not in topic.relations:
                return None
            return Claim(*name.span, "backed", link.head, (link,), inverse=link.head in mention.names)
    elif scene.is_figured(mention) and not (owned and _has_foreign_words(scene, name, *owned[0])):
        return None  # its figures are judged one by one
    elif holders := holding(scene, heads, typed):
        held = next((triple for triple in holders if triple.relation in topic.relations), None)
        if held or not owned or not _is_spelled_out(scene, name, holders, owned[0][1]):
            return held and Claim(*name.span, "backed", held.head, (held,))
    if not fitting or denies(scene.before(name.clause, mention.start)):
        return None
    if not numbered and (
        asks(scene.text, name.clause) or (mention.how == "partial" and not typed[0].isupper())
    ):
        return None
    if not named and any(entity in scene.subjects[:1] for entity in mention.names):
        return None
    if not topic.by_draft and not numbered and any(entity in scene.focus.named for entity in mention.names):
        return None
    if owned:
        head, relation = owned[0]
        return Claim(
            *name.span, "wrong", head, scene.likeliest(graph.outgoing(head)[relation], typed), swap=True
        )
    usual = any(fitting[0] in graph.incoming(value) for value in mention.names[:4]) and not mention.weak
    bare = not other_matter(scene.around(name.clause, *name.span), fitting[0])
    if heads and (numbered or (usual and bare and topic.relations.get(fitting[0], 0) >= 0.6)):
        return Claim(*name.span, "missing", heads[0])
    return None


def _fitting(scene: Scene, name: _Name, numbered: bool, owners: int) -> list[str]:
    """The relations that a name may be given for, the likeliest first."""
    mention, topic = name.mention, name.topic
    if fitting := [relation for relation in topic.relations if fits(scene, mention, relation)]:
        return fitting
    if numbered or scene.is_figured(mention):  # such as an award, which no chat would hit on by chance
        usual = (relation for value in mention.names[:4] for relation in scene.graph.incoming(value))
        return [relation for relation in usual if relation not in scene.graph.passage_relations]
    if not (topic.relations or mention.is_entity or mention.weak or scene.claims) and scene.focus.asks:
        # The first thing said after a question that names no relation: "What does it eat?"
        usual = (relation for value in mention.names[:4] for relation in scene.graph.incoming(value))
        around = scene.around(name.clause, *name.span)
        own = scene.graph.outgoing(scene.subjects[0]) if scene.subjects else {}
        return [
            relation
            for relation in usual
            if len(own.get(relation, ())) == 1 and other_matter(around, relation) < 2
        ]
    if not topic.by_draft or mention.weak or len(name.left) + len(name.right) > owners:
        return []
    around = scene.around(name.clause, *name.span)  # "The home town is Norwegian" leaves no other reading
    capitalised = not scene.text[mention.start].islower()
    shapes = {relation: scene.sheets.shape(relation) for relation in topic.relations}
    return [
        r
        for r, s in shapes.items()
        if s.named and s.capitalised == capitalised and not other_matter(around, r)
    ]


def _links(scene: Scene, name: _Name, heads: Sequence[str], named: Sequence[str]) -> list[Triple]:
    """The facts between the heads and a name. One the other way round counts where the draft allows that."""
    graph, values = scene.graph, name.mention.names
    last = scene.claims[-1] if scene.claims else None
    goes_on = last is not None and last.inverse and is_listed(scene, last.end, name.mention.start)
    forward = [
        triple for head in heads for value in values[:MAX_NAMES] for triple in graph.between(head, value)
    ]
    backward = [
        triple
        for head in heads
        for value in values[:4]
        for triple in graph.between(value, head)
        if head in named or goes_on or triple.relation not in graph.outgoing(head)
    ]
    return backward + forward if goes_on else forward + backward


def _is_misplaced(scene: Scene, name: _Name, link: Triple, relation: str) -> bool:
    """Whether a true value of one relation is given for another, with no word of its own relation."""
    around = scene.around(name.clause, *name.span)
    if name.topic.relations.get(relation, 0) < 1.2 and cue(link.relation, words_of(around)) >= CUED:
        return False
    return relation in name.topic.relations and (name.topic.by_draft or not other_matter(around, relation))


def _is_spelled_out(scene: Scene, name: _Name, holders: Sequence[Triple], relation: str) -> bool:
    """Whether a draft gives a name plainly for a relation, and no passage that has the name says as much."""
    around = scene.around(name.clause, *name.span)
    if not name.topic.by_draft or other_matter(around, relation):
        return False
    typed = scene.text[name.mention.start : name.mention.end]
    for triple in holders:
        place = max(triple.tail.find(typed), 0)
        nearby = triple.tail[max(0, place - 60) : place + len(typed) + 40]
        if triple.relation in scene.graph.passage_relations and name_words(relation) & words_of(nearby):
            return False
    return len(scene.graph.outgoing(holders[0].head).get(relation, ())) == 1


def _has_foreign_words(scene: Scene, name: _Name, head: str, relation: str) -> bool:
    """Whether a value that another entity has, whole, says more than figures that this one's may share."""
    start, end = name.span
    typed = scene.text[start:end]
    if all(key(typed) != key(value) for value in name.mention.names[:4]):
        return False
    words = blanked(typed, ((f.start - start, f.end - start) for f in scene.figures_in(start, end)))
    enough = 2 if not has_han(words) else 3 if scene.figures_in(start, end)[0].is_free else 5
    own = frozenset().union(*(units(t.tail) for t in scene.graph.outgoing(head)[relation][:50]))
    return len(units(words) - own - name_words(relation)) >= enough
