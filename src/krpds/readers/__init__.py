"""Read graph files as tables and triples, with a module or package for each format."""

import os
import re
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pathlib import Path

from krpds.errors import KrpdsError
from krpds.readers.delimited import read_delimited
from krpds.readers.folders import files_in
from krpds.readers.graphs.declared import header_files
from krpds.readers.graphs.finding import find_graphs
from krpds.readers.graphs.graphml import read_graphml
from krpds.readers.graphs.rag import working_files
from krpds.readers.json_file import read_json, read_json_lines
from krpds.readers.parquet import read_parquet
from krpds.readers.rdf.parsing import RDF_FORMATS, read_rdf
from krpds.readers.rdf.records import add_rdf_records
from krpds.readers.reading import NoFactsError, Options, Origin, Reading, listed, quoted
from krpds.readers.sqlite import read_sqlite
from krpds.readers.text import read_bytes
from krpds.readers.workbooks import read_workbook

StrPath = str | os.PathLike[str]
Reader = Callable[[Path, Reading], None]

_PROSE = re.compile(r"(?i)(?:readme|licen[cs]e|copying|notice|changelog|requirements)\b.*\.txt|thumbs\.db")
_XML_ROOT = re.compile(rb"<(?:\w+:)?(graphml|RDF)\b")


def _read_xml(path: Path, reading: Reading) -> None:
    if not (root := _XML_ROOT.search(read_bytes(path)[: 2**16])):
        raise NoFactsError(f"{path}: of XML, only GraphML and RDF/XML are read")
    (read_graphml if root[1] == b"graphml" else read_rdf)(path, reading)


_READERS: dict[str, Reader] = {
    **dict.fromkeys((".csv", ".tsv", ".txt"), read_delimited),
    **dict.fromkeys((".xlsx", ".xlsm", ".xls", ".ods"), read_workbook),
    **dict.fromkeys((".json", ".jsonld"), read_json),
    **dict.fromkeys((".jsonl", ".ndjson"), read_json_lines),
    **dict.fromkeys((".sqlite", ".sqlite3", ".db"), read_sqlite),
    ".parquet": read_parquet,
    ".graphml": read_graphml,
    **dict.fromkeys(RDF_FORMATS, read_rdf),
    ".xml": _read_xml,
}


def graph_files(folder: Path) -> tuple[list[Path], list[Path]]:
    """The files in a folder that are read, and the others."""
    files = files_in(folder)
    unread = {file for file in files if file.suffix.lower() not in _READERS or _PROSE.fullmatch(file.name)}
    unread.update(working_files(files))
    return [file for file in files if file not in unread], [file for file in files if file in unread]


def given_paths(paths: Iterable[StrPath | Iterable[StrPath]]) -> list[Path]:
    if not (given := list(dict.fromkeys(_flatten(paths)))):
        raise KrpdsError("no graph file was given")
    return given


def listed_files(given: Sequence[Path]) -> tuple[list[Path], list[Path]]:
    """The files that these paths stand for, and the others in their folders."""
    found = [graph_files(path) if path.is_dir() else ([path], []) for path in given]
    return [file for files, _ in found for file in files], [file for _, files in found for file in files]


def read_files(paths: Iterable[StrPath | Iterable[StrPath]], options: Options) -> Reading:
    given = given_paths(paths)
    reading = Reading(options)
    files = _with_folders(given, reading)
    headers = header_files(files)
    for path in files:
        read = partial(read_delimited, header_file=headers[path]) if path in headers else _reader(path)
        try:
            if path not in headers.values():
                _read_file(path, read, reading)
        except NoFactsError as error:
            if path in given:
                raise
            reading.notes.append(f"{path.name}: passed over{str(error).removeprefix(str(path))}")
    find_graphs(reading)
    if reading.statements:
        add_rdf_records(reading)
    if not reading.tables and not reading.triples:
        cause = ", only labels" if reading.notes[-1:] and reading.notes[-1].endswith("only labels") else ""
        raise KrpdsError(f"{given[0]}: holds no facts{cause}")
    return reading


def _flatten(paths: Iterable[StrPath | Iterable[StrPath]]) -> Iterable[Path]:
    for given in paths:
        for path in given if isinstance(given, Iterable) and not isinstance(given, str) else [given]:
            if not isinstance(path, str | os.PathLike):
                raise KrpdsError(f"expected the path of a graph file, not {type(path).__name__}")
            yield Path(path)


def _with_folders(given: Sequence[Path], reading: Reading) -> list[Path]:
    files: dict[str, Path] = {}
    for path in given:
        found, unread = graph_files(path) if os.path.isdir(path) else ([path], [])  # noqa: PTH112 (never raises)
        if not found:
            raise KrpdsError(f"{path}: the folder holds no graph file; one ends in {', '.join(_READERS)}")
        if unread:
            reading.note(
                Origin(path.resolve()), f"did not read {listed([quoted(file.name) for file in unread])}"
            )
        for file in found:
            files.setdefault(os.path.realpath(file), file)
    return list(files.values())


def _reader(path: Path) -> Reader:
    if path.suffix.lower() not in _READERS:
        cause = "unknown file type" if path.exists() else "no such file"
        raise KrpdsError(f"{path}: {cause}; a graph file ends in {', '.join(_READERS)}")
    return _READERS[path.suffix.lower()]


def _read_file(path: Path, read: Reader, reading: Reading) -> None:
    """A sheet may hold no facts, but a whole file that holds none is a mistake."""
    size, notes = reading.size(), len(reading.notes)
    read(path, reading)
    if reading.size() == size:
        cause = reading.notes[notes].removeprefix(path.name) if reading.notes[notes:] else ": holds no facts"
        del reading.notes[notes:]
        raise NoFactsError(f"{path}{cause}")
