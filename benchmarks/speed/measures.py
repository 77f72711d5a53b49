"""A measure with its reach, and the timing and tables that the parts share."""

import resource
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Literal


@dataclass(frozen=True)
class Measure:
    name: str
    value: float
    unit: str
    bound: Literal["at least", "at most"]
    reach: float
    source: str  # the figures behind a ratio

    @property
    def reached(self) -> bool:
        return self.value >= self.reach if self.bound == "at least" else self.value <= self.reach

    def row(self) -> str:
        measured = f"{self.value:.3g}{self.unit}" + ("" if self.reached else " (missed)")
        return f"| {self.name} | {measured} | {self.bound} {self.reach:g} | {self.source} |"


def seconds(work: Callable[..., object], *arguments: Any, **options: Any) -> float:
    started = time.perf_counter()
    work(*arguments, **options)
    return time.perf_counter() - started


def cpu_seconds(work: Callable[..., object], *arguments: Any, **options: Any) -> float:
    """The processor's time, a child process's included, which other work on the machine changes little."""

    def spent() -> float:
        children = resource.getrusage(resource.RUSAGE_CHILDREN)
        return time.process_time() + children.ru_utime + children.ru_stime

    started = spent()
    work(*arguments, **options)
    return spent() - started


def ms(time_taken: float) -> str:
    return f"{1000 * time_taken:,.1f} ms"


def table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(cells)} |" for cells in (headings, ["---"] * len(headings), *rows))
