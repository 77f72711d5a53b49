"""Turn conversations into training examples, through the linker and scene builder that replies use."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from random import Random

import numpy as np
from numpy.typing import NDArray

from krpds.linking.context import LinkedTurn
from krpds.linking.linker import Linker
from krpds.messages import Turn
from krpds.reasoning.encoder import SentenceEncoder
from krpds.reasoning.neighbourhood import route_of
from krpds.reasoning.scene import Inputs, Option, Scene, SceneBuilder
from krpds.reasoning.selector import ACTS
from krpds.research.corpora.dialogue import Bare, Corpus
from krpds.research.corpora.generated.conversations import Generated
from krpds.research.corpora.generated.expected import Expected
from krpds.store import Graph
from krpds.text.keys import relation_words
from krpds.text.tokens import units

GOLD, NEUTRAL = 1, -1  # a neutral option reaches a right fact by another way, and takes no part in a loss
_SAME_MEANING = 0.55
_ASKS_FOR_SOMETHING = re.compile(
    r"什么|多少|多钱|哪|几|谁|啥|多久|多长|多高|多大|\b(?:what|when|where|who|which|how)\b", re.I
)
_MAY_ASK = re.compile("[?？吗]|什么|多少|哪|啥|告诉我")
_UNKNOWN = ("no_fact", "no_entity")


@dataclass(frozen=True)
class Example:
    inputs: Inputs
    acts: NDArray[np.int8]  # [len(ACTS)]: those that are right; all, where that is not known
    options: NDArray[np.int8]  # [C]: GOLD, NEUTRAL or 0
    parts: NDArray[np.int8]  # [C]: which of a message's several questions a gold option answers, from 0
    starts: NDArray[np.int8]  # [S]
    complete: bool  # every option that should be stated is gold, so eq. 13 applies


def make_example(
    scene: Scene,
    acts: Sequence[str],
    marks: Sequence[int] = (),
    subjects: Sequence[str] = (),
    complete: bool = True,
) -> Example:
    options = np.array(marks or [0] * len(scene.options), np.int8)
    gold = {option.start for option, mark in zip(scene.options, options, strict=True) if mark == GOLD}
    starts = [place in gold or start.name in subjects for place, start in enumerate(scene.history.starts)]
    right = np.isin(ACTS, acts).astype(np.int8)
    return Example(scene.inputs, right, options, np.zeros_like(options), np.array(starts, np.int8), complete)


def generated_examples(generated: Generated, encoder: SentenceEncoder, random: Random) -> Iterator[Example]:
    linker = Linker(generated.graph)
    builder = SceneBuilder(generated.graph, linker, encoder)
    for conversation in generated.conversations:
        turns: list[LinkedTurn] = []
        for message, expected, reply in conversation:
            turns.append(linker.link_next(Turn(message, True), turns))
            if expected:
                companion = (
                    expected.act in ("answer", *_UNKNOWN) and not expected.sentence and random.random() < 0.06
                )
                if example := _expected_example(
                    builder.build(turns, companion), expected, generated.graph, encoder
                ):
                    yield example
            turns.append(linker.link_next(Turn(reply, False), turns))


def _expected_example(
    scene: Scene, expected: Expected, graph: Graph, encoder: SentenceEncoder
) -> Example | None:
    """None where the linker or the scene makes the label untrue."""
    names = [start.name for start in scene.history.starts]
    if expected.act == "no_entity" and any(
        s.age == 0 and s.mention.how == "typo" for s in scene.history.starts
    ):
        return None
    if expected.act != "chat" and expected.subjects and not set(expected.subjects) & set(names):
        return None
    if expected.foreign:
        meant = encoder.vector((expected.foreign,))
        held = {relation_words(option.walk[0].triple.relation) for option in scene.options}
        if any(meant @ encoder.vector((words,)) > _SAME_MEANING for words in held):
            return None
    if expected.act != "answer":
        return make_example(scene, [expected.act], (), expected.subjects, expected.act != "describe")
    marks = [
        GOLD
        * (
            (names[option.start], route_of(option.walk)) in expected.routes
            and _quote(option) in (expected.sentence or _quote(option))
        )
        for option in scene.options
    ]
    if GOLD not in marks:
        return None
    reached = {
        (option.walk[-1], option.piece) for option, mark in zip(scene.options, marks, strict=True) if mark
    }
    marks = [
        mark or NEUTRAL * ((o.walk[-1], o.piece) in reached)
        for o, mark in zip(scene.options, marks, strict=True)
    ]
    place = {route: number for number, route in enumerate(expected.routes)}
    parts = [place.get((names[option.start], route_of(option.walk)), 0) for option in scene.options]
    return replace(make_example(scene, ["answer"], marks), parts=np.array(parts, np.int8))


def _quote(option: Option) -> str:
    target = option.walk[-1].target
    return target[option.piece[0] : option.piece[1]] if option.piece else target


class DialogueLabeller:
    """Examples from dialogues between people. Gold triples are the targets, and never an input."""

    def __init__(self, corpus: Corpus, encoder: SentenceEncoder, random: Random) -> None:
        self._corpus, self._random = corpus, random
        self._linker = Linker(corpus.graph)
        self._builder = SceneBuilder(corpus.graph, self._linker, encoder)

    def examples(self, companion_share: float = 1.0) -> Iterator[Example]:
        for dialogue in self._corpus.dialogues:
            linked: list[LinkedTurn] = []
            for target in range(1, len(dialogue.texts)):
                context = dialogue.context(target)
                linked.append(
                    self._linker.link_next(context[-1], linked[1 - len(context) :] if linked else [])
                )
                turns = [
                    replace(turn, by_user=role.by_user)
                    for turn, role in zip(linked[-len(context) :], context, strict=True)
                ]
                gold, reply = dialogue.gold[target], dialogue.texts[target]
                if self._random.random() < companion_share:
                    scene = self._builder.build(turns, companion=True)
                    marks = mark_options(scene, gold, reply, whole_groups=False)
                    yield make_example(
                        scene, ["answer" if gold else "chat"], marks, complete=GOLD in marks or not gold
                    )
                yield from self._as_assistant(turns, gold, reply, says_fact=bool(dialogue.gold[target - 1]))

    def _as_assistant(
        self, turns: list[LinkedTurn], gold: Sequence[Bare], reply: str, says_fact: bool
    ) -> Iterator[Example]:
        text = turns[-1].text.rstrip()
        clause = re.split(r"[，。！？,!?]|\. ", text.rstrip("?？"))[-1]
        if not text.endswith(("?", "？")) and not _ASKS_FOR_SOMETHING.search(clause):
            if not (gold or says_fact or _MAY_ASK.search(text)) and self._random.random() < 0.5:
                acts = ["chat", "thanks", "bye", "greet", "describe"]
                yield make_example(self._builder.build(turns, companion=False), acts, complete=False)
            return
        if not gold:
            return
        scene = self._builder.build(turns, companion=False)
        head, relation, _ = gold[0]
        # People answer an open question with any fact; that teaches the ranking, but not when to answer.
        direct = (
            len({bare[:2] for bare in gold}) == 1
            and relation not in self._corpus.graph.passage_relations
            and bool(units(relation_words(relation)) & units(clause) or _ASKS_FOR_SOMETHING.search(clause))
        )
        marks = mark_options(scene, gold, reply, whole_groups=False)
        if GOLD not in marks:
            return
        if not direct:
            yield make_example(scene, ACTS, marks, complete=False)
            return
        fellows = mark_options(scene, gold, reply, whole_groups=True)
        yield make_example(
            scene, ["answer"], [m or NEUTRAL * bool(f) for m, f in zip(marks, fellows, strict=True)]
        )
        named = any(head in mention.names and not mention.weak for mention in turns[-1].mentions)
        if self._random.random() < 0.15:
            companion = self._random.random() < 0.25
            yield make_example(
                self._builder.build(turns, companion, hidden=(head, relation)), ["no_fact"], (), [head]
            )
        elif named and scene.history.named.get(head, [1])[0] == 0 and self._random.random() < 0.6:
            others = tuple(mention for mention in turns[-1].mentions if head not in mention.names)
            if not any(mention.is_entity and not mention.weak for mention in others):
                stranger = [*turns[:-1], replace(turns[-1], mentions=others, said=())]
                yield make_example(self._builder.build(stranger, companion=False), ["no_entity"])


def mark_options(scene: Scene, gold: Sequence[Bare], reply: str, whole_groups: bool) -> list[int]:
    """Gold are the shortest walks to a gold triple; of a passage, the sentence most like the reply."""
    size = 2 if whole_groups else 3
    wanted = {bare[:size] for bare in gold}
    hits = [option for option in scene.options if option.walk[-1].triple[:size] in wanted]
    if not hits and not whole_groups:  # the list was too long for this triple to be an option
        return mark_options(scene, gold, reply, whole_groups=True)

    def cost(option: Option) -> tuple[int, bool, int]:
        return (
            len(option.walk),
            option.walk[-1].inverse,
            -len(units(_quote(option)) & units(reply)) if option.piece else 0,
        )

    best: dict[Bare, tuple[int, bool, int]] = {}
    for option in hits:
        bare = option.walk[-1].triple.bare
        best[bare] = min(best.get(bare, cost(option)), cost(option))
    marks = {
        option: GOLD if cost(option) == best[option.walk[-1].triple.bare] else NEUTRAL for option in hits
    }
    return [marks.get(option, 0) for option in scene.options]
