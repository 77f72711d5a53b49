"""Large graphs against small ones, and a wide table against a narrow one.

Every time is processor time, so that other work on the machine matters little.
"""

import csv
import os
import resource
import sqlite3
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing, contextmanager
from functools import cache
from multiprocessing import get_context
from pathlib import Path
from statistics import mean, median
from tempfile import TemporaryDirectory
from typing import Any
from unittest.mock import patch

from large_graphs import Question, write_graph, write_orders, write_wide
from measures import Measure, ms

import krpds

SMALL = 10_000
KINDS = {"named": "A look-up", "numbered": "A look-up among numbered names", "hub": "A question about a hub"}
COMPUTED = {  # a question, and what a person would write for a plain table of the same rows
    "A count": ("How many orders are cancelled?", "SELECT count(*) FROM orders WHERE status = 'cancelled'"),
    "A count by a number": (
        "How many orders have a price over 400?",
        "SELECT count(*) FROM orders WHERE price > 400",
    ),
    "A group": ("How many orders are there per city?", "SELECT city, count(*) FROM orders GROUP BY city"),
    "An average by group": (
        "What is the average price per status?",
        "SELECT status, round(avg(price), 4) FROM orders GROUP BY status",
    ),
}
_REPEATS = 5


def _timed(work: Callable[..., Any], *arguments: object) -> tuple[float, Any]:
    started = time.process_time()
    result = work(*arguments)
    return time.process_time() - started, result


@cache
def _bot(file: Path) -> "krpds.Bot":
    return krpds.Bot(krpds.Graph.load(file))


def _start(file: Path) -> float:
    return _timed(_bot, file)[0]


def _is_right(question: Question, reply: "krpds.Reply") -> bool:
    stated = [(fact.head, fact.relation, fact.tail) for fact in reply.facts]
    pairs = (pair for fact in stated for pair in zip(question.fact, fact, strict=True))
    return bool(stated) and all(wanted in (None, part) for wanted, part in pairs)


def _ask(file: Path, question: Question) -> tuple[float, bool]:
    taken, reply = _timed(_bot(file).reply, question.text)
    return taken, _is_right(question, reply)


def _compute(file: Path, text: str) -> tuple[float, list[list[Any]]]:
    taken, reply = _timed(_bot(file).reply, text)
    return taken, reply.result["rows"] if reply.result else []


def _peak_gib() -> float:
    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 2**30


@contextmanager
def _process() -> Iterator[Callable[..., Any]]:
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        yield lambda work, *arguments: pool.submit(work, *arguments).result()


@contextmanager
def _scratch() -> Iterator[Path]:
    """With a cache of its own, in which the encoder is already prepared."""
    with TemporaryDirectory() as folder, patch.dict(os.environ, KRPDS_CACHE=folder):
        _command("ask", "Hello")
        yield Path(folder)


def _command(*arguments: object) -> float:
    before = sum(os.times()[2:4])
    subprocess.run([sys.executable, "-m", "krpds", *map(str, arguments)], check=True, capture_output=True)
    return sum(os.times()[2:4]) - before


def large_against_small(_data: Path, size: int) -> Iterator[Measure]:
    for part in (_triples, _table):
        with _scratch() as folder:
            for own in (SMALL, size):
                (folder / str(own)).mkdir()
            yield from part(folder / str(SMALL), folder / str(size), size)


def _memory(what: str, peak: float, seconds: float, folder: Path) -> Measure:
    disk = sum(path.stat().st_size for path in folder.parent.rglob("*.sqlite"))
    source = f"The whole process, which took {seconds:.0f} s to make an index of {disk / 1e9:.2f} GB"
    return Measure(f"Peak memory at {what}", peak, " GiB", "at most", 4, source)


def _triples(small_folder: Path, large_folder: Path, size: int) -> Iterator[Measure]:
    """Each size has a process, and they take turns, so that a busy moment slows both."""
    files = small_folder / "places.csv", large_folder / "places.csv"
    with _process() as writer:
        questions = [writer(write_graph, file, own) for file, own in zip(files, (SMALL, size), strict=True)]
    results: list[list[tuple[str, float, bool]]] = [[], []]
    with _process() as small, _process() as large:
        indexing = large(_start, files[1])
        for run, file, asked in zip((small, large), files, questions, strict=True):
            run(_ask, file, asked[0])
        for asked in list(zip(*questions, strict=True))[1:]:
            for run, file, question, own in zip((small, large), files, asked, results, strict=True):
                own.append((question.kind, *run(_ask, file, question)))
        peak = large(_peak_gib)

    for kind, label in KINDS.items():
        few, many = (mean(taken for k, taken, _ in own if k == kind) for own in results)
        name, reach = f"{label} at {size:,} triples against {SMALL:,}", 1.5 if kind == "hub" else 2
        yield Measure(name, many / few, " times", "at most", reach, f"{ms(many)} against {ms(few)}")
    right = [sum(is_right for _, _, is_right in own) for own in results]
    source = f"{right[1]} and {right[0]} of {len(results[0])}"
    yield Measure(
        "Right answers, at the worse size", 100 * min(right) / len(results[0]), "%", "at least", 99, source
    )
    yield _memory(f"{size:,} triples", peak, indexing, large_folder)
    starts = [
        [_command("ask", "-g", f, q[0].text) for f, q in zip(files, questions, strict=True)] for _ in range(3)
    ]
    few, many = map(median, zip(*starts, strict=True))
    name = f"A second start at {size:,} triples against a start at {SMALL:,}"
    yield Measure(name, many / few, " times", "at most", 3, f"{many:.2f} s against {few:.2f} s")


def _table(small_folder: Path, large_folder: Path, size: int) -> Iterator[Measure]:
    """The turn's own time is that of the same question on the small table."""
    files = small_folder / "orders.csv", large_folder / "orders.csv"
    write_orders(files[0], SMALL)
    write_orders(files[1], size)
    with _process() as small, _process() as large, closing(_plain_table(files[1])) as plain:
        indexing = large(_start, files[1])
        for label, (text, sql) in COMPUTED.items():
            times = []
            for _ in range(_REPEATS):
                own, (taken, rows) = small(_compute, files[0], text)[0], large(_compute, files[1], text)
                direct, wanted = _timed(lambda sql: plain.execute(sql).fetchall(), sql)
                times.append((taken - own, direct))
            if {(*row[:-1], round(row[-1], 4)) for row in rows} != set(wanted):
                raise krpds.KrpdsError(f"{text!r} got {rows}, and not {wanted}")
            extra, direct = map(median, zip(*times, strict=True))
            name = f"{label} at {size:,} facts, beyond the turn's own time, against plain SQL"
            yield Measure(name, extra / direct, " times", "at most", 1.5, f"{ms(extra)} against {ms(direct)}")
        yield _memory(f"{size:,} facts in a table", large(_peak_gib), indexing, large_folder)


def _plain_table(file: Path) -> sqlite3.Connection:
    connection = sqlite3.connect(file.with_suffix(".db"))
    with file.open(newline="", encoding="utf-8") as stream, connection:
        headings = next(rows := csv.reader(stream))
        columns = (f"{heading} {'REAL' if heading == 'price' else 'TEXT'}" for heading in headings)
        connection.execute(f"CREATE TABLE orders ({', '.join(columns)})")
        connection.executemany(f"INSERT INTO orders VALUES ({', '.join('?' * len(headings))})", rows)
    return connection


def _first_turn(file: Path, question: Question) -> float:
    """With the model loaded and used once, on another graph."""
    krpds.Bot(krpds.Graph.from_triples([("Northgate", "phone", "020455")])).reply("Northgate's phone?")
    taken, right = _ask(file, question)
    if not right:
        raise krpds.KrpdsError(f"{file.name}: {question.text!r} got a wrong answer")
    return taken


def wide_against_narrow(_data: Path) -> Iterator[Measure]:
    with _scratch() as folder:
        times: dict[int, list[float]] = {50: [], 500: []}
        for columns, own in times.items():
            for question in write_wide(folder / "machines.csv", columns):
                with _process() as run:
                    own.append(run(_first_turn, folder / "machines.csv", question))
    narrow, wide = map(mean, times.values())
    source = f"{ms(wide)} against {ms(narrow)}"
    yield Measure("A first turn at 500 columns against 50", wide / narrow, " times", "at most", 3, source)
