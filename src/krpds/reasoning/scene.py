"""Everything that the selector sees in one turn: the starts, the walks from them, and their features."""

import heapq
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from krpds.linking.context import LinkedTurn
from krpds.linking.linker import Linker
from krpds.plan import Step
from krpds.reasoning import features
from krpds.reasoning.cues import ENTITY, RELATION, Cue, entity_cue, relation_cue, sentence_cue
from krpds.reasoning.encoder import SentenceEncoder
from krpds.reasoning.history import History, Start
from krpds.reasoning.matrices import matrices
from krpds.reasoning.neighbourhood import FAN_OUT, HOPS, Group, Walk, explore, groups
from krpds.reasoning.question import Question, mask, read_question
from krpds.store import Graph, Triple
from krpds.store.graph import one_hop
from krpds.text.keys import relation_words
from krpds.text.passages import sentences
from krpds.text.tokens import FUNCTION_WORDS, share, unit_spans, units

PAIR_FEATURES = 4
_WIDE, _FIRST_OF_WIDE, _LIKELIEST_OF_WIDE = 100, 6, 18  # relations
_CLOSE_STARTS = 3  # starts that are explored to three hops, and whose passages are read
_MAX_SENTENCES = 8
_MAX_SAID = 8
_COMMON_RELATIONS = 20  # matched even where no start has them, so that a missing fact shows

Halves = NDArray[np.float16]
Indices = NDArray[np.int32]


class Option(NamedTuple):
    """A walk from `starts[start]` whose last triple may be stated."""

    start: int
    walk: Walk
    piece: tuple[int, int] | None = None


@dataclass(frozen=True)
class Inputs:
    """A turn as arrays. Cue 0 is padding.

    Axes: T tokens, Q cues, S starts, C options, E edges, P facts said.
    """

    text: str
    previous: tuple[str, ...]  # the user's message before, if any
    turn: Halves
    tokens: Halves  # [T, TOKEN_FEATURES]
    cues: list[Cue]  # Q - 1
    cue_features: Halves  # [Q, CUE_FEATURES]
    pairs: Halves  # [T + 2, Q, PAIR_FEATURES]; the first two rows stand for the two messages as wholes
    start_features: Halves  # [S, START_FEATURES]
    start_cues: Indices  # [S]
    walk_features: Halves  # [C, WALK_FEATURES]
    walk_indices: Indices  # [C, 6]: start, end entity, sentence cue, then 2 * cue + inverse for each hop
    edges: Indices  # [E, 3]: head, 2 * cue + inverse, tail
    entities: list[str]  # the starts come first
    said: list[tuple[str, str]]  # P heads and tails
    said_indices: Indices  # [P, 2]: relation cue, age


@dataclass(frozen=True)
class Scene:
    history: History
    options: list[Option]
    inputs: Inputs


class SceneBuilder:
    def __init__(self, graph: Graph, linker: Linker, encoder: SentenceEncoder) -> None:
        self._graph = graph
        self._linker = linker
        self._encoder = encoder
        self._explore = lru_cache(2048)(partial(explore, graph))
        self._relation_cue = lru_cache(None)(partial(relation_cue, graph))
        self._entity_cue = lru_cache(4096)(partial(entity_cue, graph))
        by_use = sorted(graph.relations, key=lambda relation: (-len(graph.relations[relation]), relation))
        self._common = by_use[:_COMMON_RELATIONS]

    def build(
        self, turns: Sequence[LinkedTurn], companion: bool, hidden: tuple[str, str] | None = None
    ) -> Scene:
        """`hidden` is a head and relation to treat as missing, by which training makes unanswerable turns."""
        history = History(turns, self._graph)
        question = read_question(turns[-1], self._linker.finder, self._encoder)
        options: list[Option] = []
        steps: list[Step] = []
        close, passed_over = 0, self._passed_over(history.starts, question)
        for place, start in enumerate(history.starts):
            is_close = close < _CLOSE_STARTS and (start.age == 0 or start.name in self._graph.entities)
            close += is_close and (not start.mention.weak or place < 2)
            for group in groups(self._graph, start.name, passed_over):
                if is_close or not group.inverse or start.name not in self._graph.entities:
                    walks = [(Step(triple, group.inverse),) for triple in self._members(group, history)]
                    if is_close and not companion and group.relation in self._graph.passage_relations:
                        options += _sentence_options(place, walks, question)
                    else:
                        options += [Option(place, walk) for walk in walks]
            if is_close and (not start.mention.weak or place < 2):
                reach = self._explore(start.name, passed_over)
                steps += reach.steps
                options += [
                    Option(place, walk) for walk in reach.far_walks if len(walk) < HOPS or not companion
                ]
        if hidden:
            options = [option for option in options if all(step.triple[:2] != hidden for step in option.walk)]
            steps = [step for step in steps if step.triple[:2] != hidden]
        steps += [option.walk[-1] for option in options]
        return Scene(history, options, self._inputs(history, question, options, steps, companion))

    def _passed_over(self, starts: Sequence[Start], question: Question) -> frozenset[str]:
        """Of a record with very many relations, all but its first few and those most like the question."""
        held = (self._graph.outgoing(start.name) for start in starts)
        wide = list(dict.fromkeys(name for edges in held if len(edges) > _WIDE for name in edges))[
            _FIRST_OF_WIDE:
        ]
        if not wide:
            return frozenset()
        words = [
            question.text[unit.start : unit.end]
            for unit in unit_spans(question.text)
            if unit.key not in FUNCTION_WORDS
        ]
        likeness = self._encoder.roughly_like(words, [relation_words(name) for name in wide])
        return frozenset(wide[place] for place in np.argsort(-likeness, kind="stable")[_LIKELIEST_OF_WIDE:])

    def _members(self, group: Group, history: History) -> Sequence[Triple]:
        """A few of a list's triples: those that the message states, then those not said yet."""
        limit = 2 if group.inverse else FAN_OUT
        if len(group.triples) <= limit:
            return group.triples
        first = group.triples[0]
        side = 2 if group.inverse else 0
        stated = [
            t for t in history.turns[-1].said if t.relation == first.relation and t[side] == first[side]
        ]
        unsaid = sorted(group.triples[: 4 * limit], key=history.triple_age.__contains__)
        return list(dict.fromkeys(stated[:2] + unsaid))[:limit]

    def _inputs(
        self,
        history: History,
        question: Question,
        options: list[Option],
        steps: list[Step],
        companion: bool,
    ) -> Inputs:
        graph, starts, said = self._graph, history.starts, history.said[-_MAX_SAID:]
        local = matrices(
            (
                (step.origin, (step.triple.relation, step.inverse), step.target)
                for step in dict.fromkeys(steps)
            ),
            first=[start.name for start in starts],
        )
        relations = [relation for relation, _ in local.relation_columns] + [
            triple.relation for triple, _ in said
        ]
        column = {
            relation: place for place, relation in enumerate(dict.fromkeys(relations + self._common), 1)
        }
        cues = [*map(self._relation_cue, column), *(self._entity_cue(start.name) for start in starts)]
        walk_rows, index_rows = [], []
        for start, walk, piece in options:
            last, sentence = walk[-1], None
            if piece:
                sentence = (piece[0], last.target[piece[0] : piece[1]])
                cues.append(sentence_cue(sentence[1]))
            size = len(one_hop(graph, last.origin, last.triple.relation, last.inverse))
            walk_rows.append(features.walk_features(walk, size, sentence, history, question, graph))
            hops = [2 * column[step.triple.relation] + step.inverse for step in walk] + [0] * (
                HOPS - len(walk)
            )
            index_rows.append([start, local.entities[last.target], len(cues) if piece else 0, *hops])
        first_hops = {option.walk[0].triple.relation for option in options}
        at_hand = {relation: self._relation_cue(relation).words for relation in first_hops}
        cue_rows = [features.cue_features(cue, at_hand, history, question) for cue in cues]
        directed = np.array(
            [2 * column[name] + inverse for name, inverse in local.relation_columns], np.int32
        )
        asked_before = [turn for turn in history.turns[:-1] if turn.by_user][-1:]
        previous = tuple(mask(turn)[0] for turn in asked_before)
        start_rows = [
            features.start_features(s, rank, history, question, graph) for rank, s in enumerate(starts)
        ]
        return Inputs(
            text=question.text,
            previous=previous,
            turn=np.array(features.turn_features(history, question, companion), np.float16),
            tokens=question.features,
            cues=cues,
            cue_features=_halves([[0.0] * features.CUE_FEATURES, *cue_rows], features.CUE_FEATURES),
            pairs=self._pairs(question, units(" ".join(previous)), cues, starts),
            start_features=_halves(start_rows, features.START_FEATURES),
            start_cues=np.arange(len(starts), dtype=np.int32) + len(column) + 1,
            walk_features=_halves(walk_rows, features.WALK_FEATURES),
            walk_indices=np.array(index_rows, np.int32).reshape(-1, 3 + HOPS),
            edges=np.stack([local.heads, directed[local.relations], local.tails], 1),
            entities=list(local.entities),
            said=[(triple.head, triple.tail) for triple, _ in said],
            said_indices=np.array([(column[t.relation], age) for t, age in said], np.int32).reshape(-1, 2),
        )

    def _pairs(
        self,
        question: Question,
        before: frozenset[str],
        cues: list[Cue],
        starts: list[Start],
    ) -> Halves:
        """Per token and cue: a shared word, a shared character, names the entity, names one of its values."""
        pairs = np.zeros((len(question.spans) + 2, len(cues) + 1, PAIR_FEATURES), np.float16)
        tokens = pairs[2:]
        mentions = [(m, question.tokens_of(m)) for m in question.mentions if m.is_entity or m.how == "value"]
        for place, cue in enumerate(cues, 1):
            words = cue.words
            pairs[0, place, 0], pairs[1, place, 0] = share(words, before), share(words, question.words)
            for feature, known in enumerate((words, cue.characters)):
                for unit in question.tokens_by_unit.keys() & known:
                    tokens[question.tokens_by_unit[unit], place, feature] = 1
            for mention, places in mentions:
                names = mention.names[:3]
                if cue.kind == RELATION and any(cue.name in self._graph.incoming(name) for name in names):
                    tokens[places, place, 2 if mention.is_entity else 3] = 1
                elif cue.kind == ENTITY and cue.name in names:
                    tokens[places, place, 2] = 1
                elif cue.kind == ENTITY and any(self._graph.between(cue.name, name) for name in names):
                    tokens[places, place, 3] = 1
        return pairs


def _sentence_options(start: int, walks: Sequence[Walk], question: Question) -> list[Option]:
    """A passage's first sentences, and later ones that share words with the question."""
    options = [Option(start, walk, piece) for walk in walks for piece in sentences(walk[0].target)[:2000]]

    def promise(place: int) -> tuple[bool, int, int]:
        _, walk, piece = options[place]
        assert piece
        return place == 0, len(units(walk[0].target[piece[0] : piece[1]]) & question.words), -place

    return [
        options[place] for place in sorted(heapq.nlargest(_MAX_SENTENCES, range(len(options)), key=promise))
    ]


def _halves(rows: list[list[float]], width: int) -> Halves:
    return np.array(rows, np.float32).astype(np.float16).reshape(len(rows), width)
