"""Corpus BLEU-1..4 and Distinct-1..4, in percent, with a signature of how they were made."""

import math
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass

import nltk
from nltk.translate.bleu_score import SmoothingFunction, brevity_penalty, corpus_bleu, modified_precision

from krpds.errors import KrpdsError
from krpds.research.evaluation.intervals import Interval, bootstrap
from krpds.research.evaluation.running import signature
from krpds.research.evaluation.tokens import Tokens, splitter

ORDERS = (1, 2, 3, 4)
Text = Sequence[str]


@dataclass(frozen=True)
class TextScores:
    """Distinct has no interval: a resample repeats replies, which lowers it whatever the system."""

    bleu: tuple[float, ...]
    distinct: tuple[float, ...]
    bleu_4_interval: Interval | None
    replies: int
    signature: str


def score_texts(
    references: Sequence[str],
    replies: Sequence[str],
    tokens: Tokens = Tokens.CHAR,
    published_distinct: bool = False,
    dialogues: Sequence[Hashable] = (),
    labels: Mapping[str, object] | None = None,
) -> TextScores:
    """`dialogues` gives each reply's dialogue, for the interval. `labels` open the signature."""
    if len(references) != len(replies):
        raise KrpdsError(f"there are {len(references):,} references but {len(replies):,} replies")
    split = splitter(tokens)
    wanted, said = [split(text) for text in references], [split(text) for text in replies]
    rows = zip(dialogues, map(bleu_counts, wanted, said), strict=True) if dialogues else ()
    method = {
        "tokens": tokens,
        "bleu": f"nltk-{nltk.__version__}",
        "smoothing": "method3",
        "distinct": "published" if published_distinct else "every-ngram",
    }
    return TextScores(
        bleu=bleu(wanted, said),
        distinct=tuple(distinct(said, order, published_distinct) for order in ORDERS),
        bleu_4_interval=bootstrap(rows, bleu_4_from_counts),
        replies=len(replies),
        signature=signature({**(labels or {}), **method}),
    )


def bleu(references: Sequence[Text], replies: Sequence[Text]) -> tuple[float, ...]:
    weights = [(1 / order,) * order for order in ORDERS]
    scores = corpus_bleu([[text] for text in references], replies, weights, SmoothingFunction().method3)
    return tuple(100.0 * score for score in scores)


def distinct(replies: Sequence[Text], order: int, published: bool = False) -> float:
    """Different n-grams over all n-grams. The published variant drops each reply's last one."""
    ngrams = [ngram for text in replies for ngram in nltk.ngrams(text[:-1] if published else text, order)]
    return 100 * len(set(ngrams)) / len(ngrams) if ngrams else 0.0


def bleu_counts(reference: Text, reply: Text) -> list[int]:
    """Both lengths, then the matches and the n-grams of each order. BLEU needs only their sums."""
    counts = [len(reference), len(reply)]
    for order in ORDERS:
        precision = modified_precision([reference], reply, order)
        counts += [precision.numerator, precision.denominator]
    return counts


def bleu_4_from_counts(sums: Sequence[int]) -> float:
    """What `bleu` gives, without reading the texts again for each resample."""
    if not sums[2]:
        return 0.0
    logarithm, smoothed = 0.0, 1.0
    for matches, ngrams in zip(sums[2::2], sums[3::2], strict=True):
        if not matches:
            smoothed /= 2
        logarithm += math.log((matches or smoothed) / ngrams) / len(ORDERS)
    return float(100 * brevity_penalty(sums[0], sums[1]) * math.exp(logarithm))
