"""The benchmarks' results as lines of text."""

from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING

from rich.cells import cell_len

if TYPE_CHECKING:
    from krpds.research.evaluation.crosswoz import CrossWozResult
    from krpds.research.evaluation.dialogues import DialogueResult
    from krpds.research.evaluation.intervals import Interval, Share
    from krpds.research.evaluation.link_prediction import LinkResult
    from krpds.research.evaluation.metrics import TextScores
    from krpds.research.evaluation.opendialkg import OpenDialKgResult
    from krpds.research.evaluation.questions import QuestionResult
    from krpds.research.evaluation.rows import RowsResult
    from krpds.research.evaluation.verifier import VerifierScores

_LABEL_WIDTH = 36
_UNBACKED = "Replies the graph does not back"
_WRONG_FACT = "Replies with a wrong or unasked fact"


def _row(label: str, figures: str) -> str:
    return f"{label}{' ' * (_LABEL_WIDTH - cell_len(label))} {figures}".rstrip()


def _interval(interval: "Interval | None") -> str:
    return f"95% interval {interval[0]:.1f} to {interval[1]:.1f}" if interval else ""


def _shares(shares: Mapping[str, "Share"], indent: str = "") -> Iterator[str]:
    """A share of nothing has no line. Where all outcomes agree, a bootstrap says nothing."""
    for label, share in shares.items():
        if share.percent is not None:
            interval = _interval(share.interval) if 0 < share.count < share.total else ""
            counts = f"{share.count:,} of {share.total:,}"
            yield _row(indent + label, f"{share.percent:6.1f}%  {counts:>14}  {interval}")


def _numbers(numbers: Iterable[float], decimals: int) -> str:
    return " ".join(f"{number:7.{decimals}f}" for number in numbers)


def text_lines(scores: "TextScores") -> Iterator[str]:
    interval = _interval(scores.bleu_4_interval)
    yield _row("BLEU-1..4", _numbers(scores.bleu, 2) + (f"  (BLEU-4: {interval})" if interval else ""))
    yield _row("Distinct-1..4", _numbers(scores.distinct, 2))
    yield scores.signature


def dialogue_lines(result: "DialogueResult") -> Iterator[str]:
    yield from _shares(
        {
            "Hit@1": result.hit_at_1,
            "Hit@3": result.hit_at_3,
            "Hit@5": result.hit_at_5,
            "Hit@1 on value questions": result.value_questions,
            "Hit@1 after a question mark": result.after_question,
            "Path accuracy": result.path_accuracy,
            "Values not the gold entity's": result.wrong_values,
            "Values of no entity named": result.unfounded_values,
            _UNBACKED: result.unbacked,
        }
    )
    yield from text_lines(result.text)


def verifier_lines(scores: "VerifierScores") -> Iterator[str]:
    yield f"Verifier, on {scores.replies:,} replies of {scores.corpus} that quote a value with digits"
    if scores.replies:
        yield _row("  Value swapped: caught", f"{scores.caught:6.1f}%")
        yield _row("  Value swapped: mended", f"{scores.mended:6.1f}%")
        yield _row("  As written: false alarms", f"{scores.false_alarms:6.1f}%")


def question_lines(result: "QuestionResult") -> Iterator[str]:
    yield from _shares({"Right": result.right, _WRONG_FACT: result.wrong_fact, _UNBACKED: result.unbacked})
    parts = {"category": result.by_category, "language": result.by_language, "set": result.by_set}
    for name, shares in parts.items():
        if len(shares) > 1:
            yield f"Right, by {name}"
            yield from _shares(shares, "  ")
    yield from (f"warning: {warning}" for warning in result.warnings)
    yield result.signature


def crosswoz_lines(result: "CrossWozResult") -> Iterator[str]:
    yield from _shares({"Right": result.right, _WRONG_FACT: result.wrong_fact, _UNBACKED: result.unbacked})
    yield "Stated, by attribute"
    yield from _shares(result.by_relation, "  ")
    yield result.signature


def rows_lines(result: "RowsResult") -> Iterator[str]:
    yield from _shares({"Right": result.right, "Wrong": result.wrong, "Declined": result.declined})
    yield result.signature


def opendialkg_lines(result: "OpenDialKgResult") -> Iterator[str]:
    baseline = "Hit@1 of last-entity lookup"
    yield from _shares(
        {"Hit@1": result.hit_at_1, baseline: result.baseline_hit_at_1, _UNBACKED: result.unbacked}
    )
    yield result.signature


def link_lines(result: "LinkResult") -> Iterator[str]:
    yield _row("", " ".join(f"{name:>7}" for name in ("Hits@1", "Hits@3", "Hits@10", "MRR")))
    for name, ranks in (("Heads and tails", result.both), ("Heads", result.head), ("Tails", result.tail)):
        figures = ranks.hits_at_1, ranks.hits_at_3, ranks.hits_at_10, ranks.mrr
        yield _row(f"{name} ({ranks.queries:,})", _numbers(figures, 3))
    yield result.signature
