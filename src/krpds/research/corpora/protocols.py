"""The paper's corpora as turns to reply to, under the `gold` or the `text-only` protocol."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from krpds.errors import KrpdsError
from krpds.linking.context import LinkedTurn
from krpds.linking.inputs import Inputs, inputs_from_text, passages_of
from krpds.linking.linker import Linker
from krpds.messages import RECENT_TURNS
from krpds.research.corpora.dialogue import Corpus, Dialogue
from krpds.research.corpora.kdconv import load_kdconv
from krpds.research.corpora.opendialkg import load_opendialkg
from krpds.store import Graph, Triple

PROTOCOLS = ("gold", "text-only")
_DEV_EVERY = 10


@dataclass(frozen=True)
class Target:
    """A turn to reply to. `reference` and `gold` are for losses and scores; a model reads `inputs`."""

    inputs: Inputs
    linked: Sequence[LinkedTurn]
    reference: str
    gold: Sequence[Triple]


def load_split(data: Path, corpus: str, split: str, limit: int | None = None) -> Corpus:
    """The train, dev or test split. All three have one graph, which holds every triple that they name."""
    loaded = load_kdconv(data, corpus, split) if corpus == "travel" else _opendialkg(data, split)
    stored = {triple.bare for triple in loaded.graph}
    for number, dialogue in enumerate(loaded.dialogues, 1):
        if missing := [bare for gold in dialogue.gold for bare in gold if bare not in stored]:
            fact = " / ".join(part[:40] for part in missing[0])
            raise KrpdsError(f"{loaded.name}: dialogue {number} does not match the graph, which lacks {fact}")
    return replace(loaded, dialogues=loaded.dialogues[:limit])


def _opendialkg(data: Path, split: str) -> Corpus:
    """It has no train file, so every tenth dialogue of the valid file is dev and the rest are train."""
    valid, test = load_opendialkg(data, "valid"), load_opendialkg(data, "test")
    graph = Graph(sorted([*valid.graph, *test.graph]))
    if split == "test":
        return replace(test, graph=graph)
    kept = [
        d for number, d in enumerate(valid.dialogues, 1) if bool(number % _DEV_EVERY) == (split == "train")
    ]
    return Corpus(f"opendialkg/valid-{split}", graph, kept)


def targets(corpus: Corpus, protocol: str) -> list[Target]:
    """Every turn but a dialogue's first, in order."""
    graph, linker = corpus.graph, Linker(corpus.graph)
    stored = {triple.bare: triple for triple in graph}
    found = []
    for dialogue in corpus.dialogues:
        gold = [[stored[bare] for bare in turn] for turn in dialogue.gold]
        whole = sorted({triple for turn in gold for triple in turn})
        for turn, linked in enumerate(_linked_contexts(dialogue, linker), 1):
            inputs = inputs_from_text(dialogue.context(turn), linked, graph)
            if protocol == "gold":
                said = [triple for earlier in gold[:turn] for triple in earlier]
                inputs = replace(inputs, said=said, passages=passages_of(gold[turn], graph), knowledge=whole)
            found.append(Target(inputs, linked, dialogue.texts[turn], gold[turn]))
    return found


def dialogue_numbers(corpus: Corpus) -> list[int]:
    """The dialogue of each of `targets`."""
    return [number for number, dialogue in enumerate(corpus.dialogues) for _ in dialogue.texts[1:]]


def _linked_contexts(dialogue: Dialogue, linker: Linker) -> Iterator[list[LinkedTurn]]:
    """Each context extends the one two turns before it, in which the same speaker is the user."""
    by_speaker = [linker.opening(), linker.opening()]
    for turn in range(1, len(dialogue.texts)):
        context, linked = dialogue.context(turn), by_speaker[turn % 2]
        if turn > RECENT_TURNS:
            yield linker.link(context)
            continue
        for new in context[-2:]:
            linked.append(linker.link_next(new, linked))
        yield list(linked)
