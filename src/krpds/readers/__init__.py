"""Read graph files, with a module for each format.

A format's module turns its file into rows (`grid`) or records (`records`), which decide the layout.
"""

import os
from collections.abc import Callable, Iterable
from pathlib import Path

from krpds.errors import KrpdsError
from krpds.readers.delimited import read_delimited
from krpds.readers.excel import read_excel
from krpds.readers.json_file import read_json
from krpds.readers.json_lines import read_json_lines
from krpds.readers.rdf import RDF_FORMATS, read_rdf
from krpds.readers.reading import Options, Reading
from krpds.readers.sqlite import read_sqlite

StrPath = str | os.PathLike[str]

_READERS: dict[str, Callable[[Path, Reading], None]] = {
    **dict.fromkeys((".csv", ".tsv", ".txt"), read_delimited),
    **dict.fromkeys((".xlsx", ".xlsm", ".xls", ".ods"), read_excel),
    ".json": read_json,
    **dict.fromkeys((".jsonl", ".ndjson"), read_json_lines),
    **dict.fromkeys((".sqlite", ".sqlite3", ".db"), read_sqlite),
}


def read_files(paths: Iterable[StrPath | Iterable[StrPath]], options: Options) -> Reading:
    files = list(dict.fromkeys(_flatten(paths)))
    if not files:
        raise KrpdsError("no graph file was given")
    reading = Reading(options)
    rdf = []
    for path in files:
        suffix = path.suffix.lower()
        if path.is_dir():
            raise KrpdsError(f"{path}: is a folder; name the graph files in it")
        if suffix in RDF_FORMATS:
            rdf.append(path)
        elif suffix in _READERS:
            _read_file(path, _READERS[suffix], reading)
        else:
            cause = "unknown file type" if path.exists() else "no such file"
            raise KrpdsError(f"{path}: {cause}; a graph file ends in {', '.join([*_READERS, *RDF_FORMATS])}")
    if rdf:
        read_rdf(rdf, reading)  # together, because one file may label the resources of another
    return reading


def _flatten(paths: Iterable[StrPath | Iterable[StrPath]]) -> Iterable[Path]:
    for given in paths:
        for path in given if isinstance(given, Iterable) and not isinstance(given, str) else [given]:
            if not isinstance(path, str | os.PathLike):
                raise KrpdsError(f"expected the path of a graph file, not {type(path).__name__}")
            yield Path(path)


def _read_file(path: Path, read: Callable[[Path, Reading], None], reading: Reading) -> None:
    """A sheet may hold no facts, but a whole file that holds none is a mistake."""
    facts, notes = len(reading.triples) + len(reading.tables), len(reading.notes)
    read(path, reading)
    if len(reading.triples) + len(reading.tables) == facts:
        cause = reading.notes[notes].removeprefix(path.name) if reading.notes[notes:] else ": holds no facts"
        raise KrpdsError(f"{path}{cause}")
