"""Progress on standard error, from the main process alone."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn

from krpds.research.training.place import Place
from krpds.research.training.processes import is_main_process
from krpds.research.training.settings import FitSettings

_SECONDS_BETWEEN_LINES = 30


def main_console() -> Console:
    return Console(stderr=True, quiet=not is_main_process())


@contextmanager
def progress(label: str, settings: FitSettings, place: Place) -> Iterator[Callable[[], None]]:
    """A bar on a terminal; elsewhere, such as in a log file, a plain line now and then."""
    console = main_console()
    columns = TextColumn("{task.description}", markup=False), BarColumn(), TaskProgressColumn()
    bar = Progress(*columns, TimeRemainingColumn(), console=console, redirect_stdout=False)
    task = bar.add_task(label, total=1.0)
    last_line = time.monotonic()

    def say(text: str) -> None:
        console.out(f"{label}: {text}", highlight=False)

    def report() -> None:
        nonlocal last_line
        status = f"epoch {place.epoch + 1}/{settings.epochs}, loss {place.loss_sum / place.batch:.3f}"
        if place.dev:
            status += f", dev loss {place.dev[-1][1]:.3f}"
        if console.is_terminal:
            bar.update(task, completed=place.done(settings), description=f"{label}: {status}")
        elif time.monotonic() - last_line >= _SECONDS_BETWEEN_LINES:
            last_line = time.monotonic()
            say(f"{status}, step {place.step}, {place.done(settings):.1%} after {place.seconds:.0f} s")

    if place.step:
        say(f"resuming from step {place.step}")
    with bar if console.is_terminal else nullcontext():
        yield report
        bar.update(task, completed=1.0)
    if place.losses:
        say(f"done after {place.step} steps, loss {place.losses[-1]:.3f}")
    if place.dev:
        step, loss = place.best()
        say(f"keeping the weights of step {step}, with dev loss {loss:.3f}")
