"""Measure a verifier on people's replies: as written, and with a value swapped for another entity's."""

import random
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from krpds.messages import Turn
from krpds.reply import Verdict
from krpds.research.corpora.dialogue import Corpus
from krpds.store import Graph

Verify = Callable[[list[Turn], str], Verdict]

_DIGITS = re.compile(r"\d+")


class Case(NamedTuple):
    """A reply that quotes a gold value, and the same reply with `wrong` in the value's place."""

    turns: list[Turn]
    written: str
    swapped: str
    wrong: str
    true: tuple[str, ...]  # every value that the entity has for the relation


@dataclass(frozen=True)
class VerifierScores:
    """Rates are percentages of `replies`."""

    corpus: str
    seed: int
    replies: int
    false_alarms: float
    caught: float
    mended: float


def evaluate_verifier(verify: Verify, corpus: Corpus, seed: int = 0) -> VerifierScores:
    """`verify` is given text alone: the turns before a reply, and the reply."""
    replies = alarms = caught = mended = 0
    for case in swapped_cases(corpus, seed):
        verdict = verify(case.turns, case.swapped)
        replies += 1
        alarms += not verify(case.turns, case.written).ok
        caught += not verdict.ok
        mended += not verdict.ok and is_mended(case, verdict.text)
    rates = (100 * count / max(replies, 1) for count in (alarms, caught, mended))
    return VerifierScores(corpus.name, seed, replies, *rates)


def swapped_cases(corpus: Corpus, seed: int) -> Iterator[Case]:
    """One case for each reply that quotes, whole, a gold value with digits that is not a passage."""
    graph, chance = corpus.graph, random.Random(seed)
    for dialogue in corpus.dialogues:
        for target, (text, gold) in enumerate(zip(dialogue.texts, dialogue.gold, strict=True)):
            for head, relation, tail in gold if target else ():
                place = _find(text, _bare(tail)) if _DIGITS.search(tail) else -1
                if place < 0 or relation in graph.passage_relations or relation not in graph.outgoing(head):
                    continue
                true = tuple(_bare(triple.tail) for triple in graph.outgoing(head)[relation])
                if others := _other_values(graph, relation, true):
                    wrong = chance.choice(others)
                    swapped = text[:place] + wrong + text[place + len(_bare(tail)) :]
                    yield Case(dialogue.context(target), text, swapped, wrong, true)
                    break


def is_mended(case: Case, text: str) -> bool:
    """Whether the text has the wrong value no longer, and has a true one in its place."""
    rest = case.swapped.replace(case.wrong, "\0")
    gained = [value for value in case.true if text.count(value) > rest.count(value)]
    for value in sorted(case.true, key=len, reverse=True):
        if _find(value, case.wrong) >= 0:  # 1小时 within 1小时 - 2小时
            text = text.replace(value, "\0")
    return bool(gained) and _find(text, case.wrong) < 0


def _other_values(graph: Graph, relation: str, true: tuple[str, ...]) -> list[str]:
    """The relation's values whose numbers differ from those of every true value, once for each holder."""
    taken = {_numbers(value) for value in true} | {()}
    return [_bare(t.tail) for t in graph.relations[relation] if _numbers(t.tail) not in taken]


def _numbers(value: str) -> tuple[str, ...]:
    return tuple(digits.lstrip("0") for digits in _DIGITS.findall(value))


def _bare(value: str) -> str:
    return value.rstrip("。")


def _find(text: str, value: str) -> int:
    """The place of a value, but not as the end or the start of a longer number."""
    before = r"(?<!\d)(?<!\d[.:])" if value[:1].isdigit() else ""
    found = re.search(before + re.escape(value) + (r"(?!\d)" if value[-1:].isdigit() else ""), text)
    return found.start() if found else -1
