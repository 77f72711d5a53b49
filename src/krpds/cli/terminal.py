"""The standard streams, and text from a graph or a conversation made safe to show on them."""

import io
import json
import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from krpds.errors import KrpdsError
from krpds.progress import Report

# Control characters but tab and line feed; bidi embeddings, overrides and isolates; line separators;
# and lone surrogates, which cannot be encoded.
_UNSAFE = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """Write as an escape, such as `\\x1b`, whatever could move the cursor or reorder the line."""
    return _UNSAFE.sub(lambda found: ascii(found[0])[1:-1], text.replace("\r\n", "\n"))


def json_line(value: object) -> str:
    """Readable JSON on one line, as harmless as `printable` text, that parses to the same value."""
    return _UNSAFE.sub(lambda found: f"\\u{ord(found[0]):04x}", json.dumps(value, ensure_ascii=False))


def prepare_streams() -> None:
    """Pipes are UTF-8 in any locale. A terminal shows what its encoding lacks as an escape."""
    if sys.stdout is None:
        raise KrpdsError("standard output is closed")
    sys.stdin = sys.stdin or io.TextIOWrapper(io.BytesIO())
    sys.stderr = sys.stderr or io.TextIOWrapper(io.FileIO(os.devnull, "w"), "utf-8", "backslashreplace")
    for stream, errors in (sys.stdin, "replace"), (sys.stdout, "backslashreplace"):
        if isinstance(stream, io.TextIOWrapper):
            if stream.isatty():
                stream.reconfigure(errors=errors)
            else:
                stream.reconfigure(encoding="utf-8", errors="surrogateescape")


@contextmanager
def progress_bar() -> Iterator[Report]:
    """If standard error is a terminal: a line, and a bar for each step in turn."""
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

    if sys.stderr.isatty():
        print("Indexing, for this start and later ones.", file=sys.stderr)
    columns = TextColumn("{task.description}", markup=False), BarColumn(), TaskProgressColumn()
    with Progress(
        *columns,
        TimeElapsedColumn(),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
        refresh_per_second=4,
        disable=not sys.stderr.isatty(),
    ) as bars:

        def show(step: str, share: float | None) -> None:
            if not bars.tasks or bars.tasks[0].description != printable(step):
                for task in bars.task_ids:
                    bars.remove_task(task)
                bars.add_task(printable(step), total=None if share is None else 1)
            bars.update(bars.task_ids[0], completed=share)

        yield show


def discard_output() -> None:
    """Or Python would try again to write what is buffered as it exits, and print the failure."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
