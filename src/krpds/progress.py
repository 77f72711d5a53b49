"""How far long work has got, for whoever has asked to see it."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar
from itertools import islice
from typing import TypeVar

Item = TypeVar("Item")
Report = Callable[[str, float | None], None]  # a step, and the share of it that is done if that is known
Display = Callable[[], AbstractContextManager[Report]]

_BETWEEN_REPORTS = 10_000


def _ignore(step: str, share: float | None) -> None:
    pass


_display: ContextVar[Display] = ContextVar("display", default=lambda: nullcontext(_ignore))
_report: ContextVar[Report] = ContextVar("report", default=_ignore)


@contextmanager
def _set(variable: ContextVar[Item], value: Item) -> Iterator[None]:
    token = variable.set(value)
    try:
        yield
    finally:
        variable.reset(token)


def shown_on(display: Display) -> AbstractContextManager[None]:
    """The display is opened only if long work begins."""
    return _set(_display, display)


@contextmanager
def long_work() -> Iterator[None]:
    with _display.get()() as shown, _set(_report, shown):
        yield


def report(step: str, share: float | None = None) -> None:
    _report.get()(step, share)


def reported(items: Iterable[Item], step: str, total: int) -> Iterator[Item]:
    items, done = iter(items), 0
    while batch := list(islice(items, _BETWEEN_REPORTS)):
        report(step, min(done / max(total, 1), 1))
        yield from batch
        done += len(batch)
