"""CSV files whose headings declare a graph: Gremlin's, Neo4j's import files and APOC's export."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from krpds.readers.graphs.headings import FROM, ID, LABEL, TO, renamed
from krpds.readers.table import Cell, Table, texts

_ROLE = re.compile(r"(?i)([^:]*):(ID|START_ID|END_ID|LABEL|TYPE|IGNORE)(?:\((.*?)\))?(?:\{.*\})?")
_PROPERTY = re.compile(
    r"(?i)(.+?)(?<!\\):(string|char|bool|boolean|byte|short|int|long|float|double|point|duration|vector"
    r"|(?:local)?(?:date|time|datetime))(?:\((?:single|set)\))?(\[\])?(?:\{.*\})?"
)
_ROLES = {"ID": ID, "START_ID": FROM, "END_ID": TO, "LABEL": LABEL, "TYPE": LABEL, "IGNORE": ""}
_APOC = re.compile(r"_(id|labels|start|end|type)(?::\w+)?")
_SEMICOLON = re.compile(r"(?<!\\);")
_HEADER_FILE = re.compile(r"(?i)[-_. ]?headers?$|^headers?[-_. ]")


def is_declared(headings: Sequence[str]) -> bool:
    roles = {role[2].upper() for heading in headings if ":" in heading and (role := _ROLE.fullmatch(heading))}
    neo4j = "ID" in roles or {"START_ID", "END_ID"} <= roles
    return neo4j or ID in headings or {FROM, TO} <= set(headings) or bool(_apoc_columns(headings))


def header_files(files: Sequence[Path]) -> dict[Path, Path]:
    """Neo4j may keep a header in `films_header.csv`, for `films.csv` or `films-part1.csv`."""
    found: dict[Path, Path] = {}
    for header in files:
        if header.suffix.lower() == ".csv" and _HEADER_FILE.search(header.stem) and _is_one_line(header):
            parts = re.compile(
                re.escape(_HEADER_FILE.sub("", header.stem)) + r"(?:[-_.]?(?:part|data)?[-_]?\d*)\.csv"
            )
            found |= {f: header for f in files if f.parent == header.parent and parts.fullmatch(f.name)}
    return found


def _is_one_line(path: Path) -> bool:
    try:
        with path.open("rb") as stream:
            return len(stream.read(2**16).strip().splitlines()) == 1
    except OSError:
        return False


def _apoc_columns(headings: Sequence[str]) -> dict[str, int]:
    found = {own[1]: n for n, heading in enumerate(headings) if (own := _APOC.fullmatch(heading))}
    return found if {"id", "labels"} <= found.keys() or {"start", "end", "type"} <= found.keys() else {}


def declared_tables(table: Table) -> list[Table]:
    if not (own := _apoc_columns(table.headings)):
        return [_typed(table)]
    # One file holds the nodes' columns, and then from `_start` on those of the edges.
    split, width = own.get("start", len(table.headings)), len(table.headings)
    names = {"id": ID, "labels": LABEL, "start": FROM, "end": TO, "type": LABEL}
    table = renamed(table, {n: names[name] for name, n in own.items()})
    if "labels" in own:
        table = _changed(table, {own["labels"]: lambda text: text.replace(":", ";")})
    parts = []
    for left, right in (0, split), (split, width):
        rows = [row._replace(cells=row.cells[left:right]) for row in table.rows if any(row.cells[left:right])]
        if rows and {ID, FROM} & set(table.headings[left:right]):
            parts.append(_typed(replace(table, headings=table.headings[left:right], rows=rows)))
    return parts


def _typed(table: Table) -> Table:
    """Without the types in its headings, and with its arrays split."""
    headings, changes, kept_ids = [], dict[int, Callable[[str], Cell]](), []
    name = table.name
    for n, heading in enumerate(table.headings):
        if role := _ROLE.fullmatch(heading):
            heading = _ROLES[role[2].upper()]
            if role[3]:  # ids are unique only within their group
                changes[n] = f"{role[3]} ".__add__
                name = role[3] if heading == ID else name
            if heading == ID and role[1]:
                kept_ids.append((n, role[1]))
        elif typed := _PROPERTY.fullmatch(heading):
            heading = "" if typed[2].lower() == "vector" else typed[1].replace("\\:", ":")
            if typed[3]:
                changes[n] = _items
        headings.append(heading)
        if heading == LABEL:
            changes[n] = _items
    for n, heading in kept_ids:
        headings.append(heading)
        table = replace(table, rows=[row._replace(cells=[*row.cells, row.cells[n]]) for row in table.rows])
    return _changed(replace(table, name=name, headings=headings), changes)


def _items(text: str) -> list[str]:
    return [item for part in _SEMICOLON.split(text) if (item := part.replace("\\;", ";").strip())]


def _changed(table: Table, changes: dict[int, Callable[[str], Cell]]) -> Table:
    rows = []
    for row in table.rows if changes else ():
        cells = list(row.cells)
        for n, change in changes.items():
            if isinstance(cells[n], str):
                cells[n] = cells[n] and change(texts(cells[n])[0])
        rows.append(row._replace(cells=cells))
    return replace(table, rows=rows) if changes else table
