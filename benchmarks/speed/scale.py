"""Start-up, memory, time per reply and right answers, at 10,000, 100,000 and 1,000,000 triples."""

import resource
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from functools import cache
from multiprocessing import get_context
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory

from large_graphs import Question, write_graph
from measures import Measure, ms

import krpds

SIZES = SMALL, MIDDLE, LARGE = 10_000, 100_000, 1_000_000
KINDS = {"named": "", "hub": ", of a hub of 100,000 edges", "numbered": ", of 200,000 numbered names"}


@cache
def _bot(file: Path) -> "krpds.Bot":
    return krpds.Bot(krpds.Graph.load(file))


def _ask(file: Path, question: Question) -> tuple[float, bool]:
    """The seconds taken, and whether the answer is right."""
    started = time.perf_counter()
    facts = _bot(file).reply(question.text).facts
    taken = time.perf_counter() - started
    stated = [(fact.head, fact.relation, fact.tail) for fact in facts]
    pairs = (pair for fact in stated for pair in zip(question.fact, fact, strict=True))
    return taken, bool(facts) and all(wanted in (None, part) for wanted, part in pairs)


def _peak_gib() -> float:
    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 2**30


def large_against_small(_data: Path) -> Iterator[Measure]:
    """Each size has a process, and they take turns, so that a busy moment slows them all."""
    with TemporaryDirectory() as folder, ExitStack() as stack:
        files = {size: Path(folder, f"{size}.csv") for size in SIZES}
        questions = {size: write_graph(file, size) for size, file in files.items()}
        pools = {
            size: stack.enter_context(ProcessPoolExecutor(1, get_context("forkserver"))) for size in SIZES
        }

        def ask(size: int, question: Question) -> tuple[float, bool]:
            return pools[size].submit(_ask, files[size], question).result()

        start_up = {size: ask(size, questions[size].pop(0))[0] for size in SIZES}
        results: dict[int, list[tuple[str, float, bool]]] = {size: [] for size in SIZES}
        for asked in zip(*questions.values(), strict=True):
            for size, question in zip(SIZES, asked, strict=True):
                results[size].append((question.kind, *ask(size, question)))
        peak = pools[LARGE].submit(_peak_gib).result()

    for kind, label in KINDS.items():
        small, large = (mean(t for k, t, _ in results[size] if k == kind) for size in (SMALL, LARGE))
        name = f"Mean reply at 1,000,000 triples against 10,000{label}"
        yield Measure(name, large / small, " times", "at most", 1.5, f"{ms(large)} against {ms(small)}")
    right = [sum(is_right for _, _, is_right in results[size]) for size in SIZES]
    source = f"{', '.join(map(str, right))} of {len(results[SMALL])}, from the smallest"
    yield Measure(
        "Right answers, at the worst size",
        100 * min(right) / len(results[SMALL]),
        "%",
        "at least",
        99,
        source,
    )
    source = f"{start_up[LARGE]:.1f} s against {start_up[MIDDLE]:.1f} s"
    ratio = start_up[LARGE] / start_up[MIDDLE]
    yield Measure("Start-up at 1,000,000 triples against 100,000", ratio, " times", "at most", 15, source)
    yield Measure("Peak memory at 1,000,000 triples", peak, " GiB", "at most", 3, "The whole process")
