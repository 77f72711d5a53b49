"""Plain numbers about a turn that the selector takes as inputs: recency, overlap and shape."""

import math
from collections.abc import Mapping, Sequence

from krpds.linking.context import LinkedTurn
from krpds.reasoning.cues import ENTITY, FORM_FEATURES, RELATION, SENTENCE, Cue
from krpds.reasoning.history import History, Start
from krpds.reasoning.neighbourhood import Walk
from krpds.reasoning.question import Question
from krpds.store import Graph
from krpds.text.keys import has_han
from krpds.text.tokens import share, units

_AGES = [[float(age <= limit) for limit in (0, 1, 2, 4, 8, 99)] for age in range(100)]
_NEVER = [0.0] * 6
AGE_FEATURES = len(_NEVER)
TURN_FEATURES = 23
START_FEATURES = 58
CUE_FEATURES = 21 + FORM_FEATURES
WALK_FEATURES = 51


def age_features(age: int | None) -> list[float]:
    return _NEVER if age is None else _AGES[age]


def _size(count: int) -> float:
    return min(math.log1p(count) / 3, 1.5)


def _sure_names(turn: LinkedTurn) -> int:
    return sum(mention.is_entity and not mention.weak for mention in turn.mentions)


def turn_features(history: History, question: Question, companion: bool) -> list[float]:
    turns, text = history.turns, question.text.rstrip()
    features: list[float] = [companion, has_han(text), text[-1:] in "?？", "?" in text or "？" in text]
    features += [_size(len(text)), _size(len(turns)), len(turns) == 1, len(turns) / 32, not history.starts]
    for age in range(3):
        turn = turns[-1 - age] if age < len(turns) else LinkedTurn("", False, (), ())
        asks = turn.text.rstrip()[-1:] in ("?", "？")
        features += [_sure_names(turn) > 0, _sure_names(turn) > 1, bool(turn.said), asks]
    hows = {mention.how for mention in question.mentions}
    return [*features, "near" in hows, "renumbered" in hows]


def start_features(
    start: Start, rank: int, history: History, question: Question, graph: Graph
) -> list[float]:
    name, mention = start.name, start.mention
    turn = history.turns[-1 - start.age]
    ages = history.named.get(name, [])
    last_fact = history.said[-1][0] if history.said else None
    others = [other for other in turn.mentions if other.is_entity and not other.weak]
    user_age = history.named_by_user.get(name)
    relations = len(graph.outgoing(name))
    return [
        *age_features(start.age),
        *age_features(ages[0] if ages else None),
        *age_features(user_age),
        *age_features(history.head_age.get(name)),
        *age_features(history.tail_age.get(name)),
        *(mention.how == how for how in ("exact", "short", "typo", "partial", "value")),
        *(rank == place for place in range(3)),
        mention.weak,
        _size(len(mention.names) - 1),
        min((mention.end - mention.start) / len(name), 1),
        _size(mention.end - mention.start),
        mention.end / max(len(turn.text), 1),
        bool(others) and others[0] == mention,
        bool(others) and others[-1] == mention,
        _size(len(others)),
        _size(len(ages)),
        turn.by_user,
        user_age is not None and user_age == min(history.named_by_user.values()),
        bool(ages) and ages[0] == len(history.turns) - 1,
        last_fact is not None and last_fact.head == name,
        last_fact is not None and last_fact.tail == name,
        _size(history.said_of_head[name]),
        history.said_of_head[name] / max(relations, 1),
        _size(relations),
        relations == 0,
        share(units(name), question.words),
        _size(sum(map(len, graph.incoming(name).values()))),
    ]


def _contrast(words: frozenset[str], rivals: Sequence[frozenset[str]], asked: frozenset[str]) -> list[float]:
    """How a name stands against those that share a word with it, as "child price" and "adult price" do."""
    alike = [rival for rival in rivals if rival & words]
    own = words.difference(*alike)
    return [
        bool(alike),
        bool(alike) and bool(own & asked),
        any(words & asked < rival & asked for rival in alike if words & asked),
        bool(words) and words <= asked,
    ]


def cue_features(
    cue: Cue, at_hand: Mapping[str, frozenset[str]], history: History, question: Question
) -> list[float]:
    """`at_hand` holds the words of each relation that some start has."""
    words = cue.words
    rivals = [other for name, other in at_hand.items() if cue.kind == RELATION and name != cue.name]
    return [
        *(cue.kind == kind for kind in (RELATION, SENTENCE, ENTITY)),
        *age_features(history.relation_age.get(cue.name) if cue.kind == RELATION else None),
        cue.name in at_hand,
        *_contrast(words, rivals, question.words),
        share(words, question.words),
        share(question.words, words),
        _size(len(words & question.words)),
        _size(len(words)),
        share(words, units(history.turns[-2].text)) if len(history.turns) > 1 else 0,
        share(words, history.words),
        has_han(cue.wording) == has_han(question.text),
        *cue.form,
    ]


def walk_features(
    walk: Walk,
    group_size: int,
    sentence: tuple[int, str] | None,
    history: History,
    question: Question,
    graph: Graph,
) -> list[float]:
    step = walk[-1]
    triple, target = step.triple, step.target
    words = units(sentence[1] if sentence else target)
    named = history.named.get(target)
    first_age = history.triple_age.get(walk[0].triple)
    said = history.said_of_group[triple[:2]]
    return [
        len(walk) == 1,
        len(walk) == 2,
        len(walk) == 3,
        walk[0].inverse,
        step.inverse,
        *age_features(history.triple_age.get(triple)),
        *age_features(history.group_age.get(triple[:2])),
        *age_features(named[-1] if named else None),
        *age_features(history.head_age.get(target)),
        first_age is not None,
        first_age is not None and first_age <= 1,
        history.relation_age.get(walk[0].triple.relation, 9) <= 1,
        step.origin in history.named,
        len(walk) > 1 and history.named.get(step.origin, [9])[-1] == 0,
        len({hop.triple.relation for hop in walk}) < len(walk),
        _size(group_size - 1),
        group_size == 1,
        _size(said),
        min(said / group_size, 1),
        target in graph.entities,
        _size(len(graph.outgoing(target))),
        _size(sum(map(len, graph.incoming(target).values()))) if len(target) < 30 else 0,
        len(target) < 30 and bool(graph.between(target, step.origin)),
        _size(len(words)),
        share(words, history.words),
        share(words, question.words),
        share(question.words, words),
        _size(len(words & question.words)),
        sentence is not None,
        sentence is not None and sentence[0] == 0,
        any(target in mention.names for mention in question.mentions),
    ]
