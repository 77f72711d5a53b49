"""Where KRP-DS's BLEU-4 comes from: its paired lead over each system, on turns with a passage and without."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from krpds.research.corpora.dialogue import Corpus
from krpds.research.corpora.protocols import dialogue_numbers
from krpds.research.evaluation.intervals import Interval, bootstrap
from krpds.research.evaluation.metrics import bleu_4_from_counts, bleu_counts
from krpds.research.evaluation.tokens import Tokens, splitter


@dataclass(frozen=True)
class Lead:
    """BLEU-4 over wordpieces. It is None where there are no such turns."""

    with_passage: float | None
    without_passage: float | None
    lead: float | None  # of KRP-DS over this system, on all turns
    interval: Interval | None


def leads(corpus: Corpus, replies: Mapping[str, Sequence[str]]) -> dict[str, Lead]:
    """Each system's replies are to every turn but a dialogue's first, in order."""
    split, relations = splitter(Tokens.WORDPIECE), corpus.graph.passage_relations
    references = [split(text) for dialogue in corpus.dialogues for text in dialogue.texts[1:]]
    golds = [gold for dialogue in corpus.dialogues for gold in dialogue.gold[1:]]
    passage = np.array([any(relation in relations for _, relation, _ in gold) for gold in golds])
    counts = {
        system: np.array([bleu_counts(*pair) for pair in zip(references, map(split, texts), strict=True)])
        for system, texts in replies.items()
    }
    found = {}
    for system, own in counts.items():
        lead = interval = None
        if system != "paper" and "paper" in counts:
            both = np.hstack([counts["paper"], own])
            lead = _difference(both.sum(0).tolist())
            interval = bootstrap(zip(dialogue_numbers(corpus), both.tolist(), strict=True), _difference)
        with_passage, without = (
            bleu_4_from_counts(own[kept].sum(0).tolist()) if kept.any() else None
            for kept in (passage, ~passage)
        )
        found[system] = Lead(with_passage, without, lead, interval)
    return found


def _difference(sums: Sequence[int]) -> float:
    half = len(sums) // 2
    return bleu_4_from_counts(sums[:half]) - bleu_4_from_counts(sums[half:])
