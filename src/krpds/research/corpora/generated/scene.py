"""A scene: the plan of a small data set, and marked questions about it."""

import re
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path as File
from typing import Any, NamedTuple

from krpds.errors import KrpdsError
from krpds.plan import Language
from krpds.query.frame import Path
from krpds.query.tree import MAX_HOPS
from krpds.research.corpora.generated.markup import (
    FIGURE,
    LIMIT,
    RANKS,
    REFERENCES,
    UNKNOWN,
    Line,
    Mark,
    Slot,
    read_line,
)

SCENES = File(__file__).parent / "scenes"
PLACEHOLDERS = frozenset(
    "date|future date|any date|year|time|hours|phone|email|url|address|person|city|flag|word|at".split("|")
)


@dataclass(frozen=True, eq=False)
class Column:
    id: str
    headings: tuple[str, ...]  # the last is in the other language
    values: tuple[str, ...] = ()  # patterns
    target: str = ""  # the table that it links to
    many: bool = False
    prose: bool = False
    words: Mapping[str, Sequence[str]] = field(default_factory=dict)  # a domain's phrasings, by their use


@dataclass(frozen=True, eq=False)
class Sheet:
    id: str
    nouns: tuple[str, ...]
    names: tuple[str, ...]
    columns: Mapping[str, Column]
    words: Mapping[str, Sequence[str]] = field(default_factory=dict)  # "singular" and "plural" nouns

    @property
    def of_people(self) -> bool:
        return self.names == ("<person>",)


class Step(NamedTuple):
    """A column of `owner`, followed forwards or backwards."""

    owner: str
    column: Column
    inverse: bool = False

    @property
    def target(self) -> str:
        return self.owner if self.inverse else self.column.target

    def reversed(self) -> "Step":
        return self._replace(inverse=not self.inverse)


@dataclass(frozen=True, eq=False)
class Scene:
    name: str
    language: Language
    sheets: Mapping[str, Sheet]
    conversations: list[list[Line]] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)  # of the lines that were left out

    def follow(self, table: str, path: Path) -> tuple[Step, ...]:
        steps: list[Step] = []
        for name in path:
            owner, _, column = name[1:].partition(".") if name[0] == "~" else (table, "", name)
            found = self.sheets[owner].columns.get(column) if owner in self.sheets else None
            if not found or (name[0] == "~" and (not table or found.target != table)):
                raise KrpdsError(f"{name!r} does not lead from {table or 'a value'}")
            steps.append(Step(owner, found, name[0] == "~"))
            table = steps[-1].target
        return tuple(steps)


def load_scene(file: File) -> Scene:
    try:
        tables = tomllib.loads(file.read_text(encoding="utf-8"))
    except (OSError, ValueError) as error:
        raise KrpdsError(f"{file}: {error}") from error
    questions = str(tables.pop("questions", ""))
    sheets = {name: _sheet(name, table) for name, table in tables.items()}
    for sheet in sheets.values():
        for column in sheet.columns.values():
            if column.target and column.target not in sheets:
                raise KrpdsError(f"{sheet.id}.{column.id} links to {column.target!r}, which is no table")
    scene = Scene(file.stem, "zh" if file.parent.name == "zh" else "en", sheets)
    broken = True  # whether the line before was left out, or there is none
    for source in filter(None, map(str.strip, questions.splitlines())):
        try:
            line = read_line(source)
            if fault := next(_faults(scene, line), None):
                raise KrpdsError(fault)
        except KrpdsError as error:
            scene.faults.append(f"{source}\n    {error}")
            broken = True
            continue
        if not source.startswith("+"):
            scene.conversations.append([line])
            broken = False
        elif not broken:
            scene.conversations[-1].append(line)
    return scene


def _sheet(name: str, table: Any) -> Sheet:
    if not isinstance(table, dict) or not isinstance(table.get("nouns"), str):
        raise KrpdsError(f"[{name}] must be a table with nouns")
    names = table.get("names", "")
    if not isinstance(names, str):
        raise KrpdsError(f"{name}.names must be one string")
    columns = {id_: _column(id_, entry) for id_, entry in table.items() if id_ not in ("nouns", "names")}
    return Sheet(name, tuple(table["nouns"].split("|")), tuple(filter(None, names.split("|"))), columns)


def _column(id_: str, entry: Any) -> Column:
    if not isinstance(entry, list) or len(entry) != 2 or not all(isinstance(x, str) and x for x in entry):
        raise KrpdsError(f"{id_} must be [headings, values], as two strings")
    if (id_,) in (FIGURE, LIMIT):
        raise KrpdsError(f"{id_!r} cannot be the id of a column")
    headings, values = tuple(entry[0].split("|")), entry[1].removeprefix("*")
    if unknown := set(re.findall(r"<([a-z ]+)>", values)) - PLACEHOLDERS:
        raise KrpdsError(f"{id_}: there is no <{unknown.pop()}>")
    many = entry[1].startswith("*")
    if values.startswith("->"):
        return Column(id_, headings, target=values[2:].strip(), many=many)
    return Column(id_, headings, tuple(values.removeprefix("~").split("|")), "", many, values.startswith("~"))


def _faults(scene: Scene, line: Line) -> Iterator[str]:
    if line.table not in scene.sheets:
        yield f"there is no table {line.table!r}"
    marks = [part for part in line.parts if isinstance(part, Mark)]
    roles = {mark.role for mark in marks}
    if not line.source.startswith("+") and (roles & REFERENCES or line.flags & {"keep", "same"}):
        yield "only a line that starts with + can refer back"
    if sum(mark.role in RANKS for mark in {(m.role, m.path): m for m in marks}.values()) > 1:
        yield "a question has one ranking at most"
    for part in line.parts:
        if isinstance(part, str) or part.path in (FIGURE, LIMIT, UNKNOWN):
            continue
        if part.tested and "yes" not in line.flags and "same" not in line.flags:
            yield "a part with ? needs the flag yes"
        steps = scene.follow(line.table, part.path)
        if len(steps) > MAX_HOPS:
            yield f"a path has {MAX_HOPS} steps at most"
        if isinstance(part, Slot):
            yield from _slot_faults(scene, line.table, part, steps)


def _slot_faults(scene: Scene, table: str, slot: Slot, steps: tuple[Step, ...]) -> Iterator[str]:
    if slot.rival is not None:
        scene.follow(table, slot.rival)
    end = steps[-1].target if steps else table
    if end and not scene.sheets[end].names and slot.op in ("=", "!="):
        yield f"the rows of {end} have no names"
    pool = scene.sheets[end].names if end else steps[-1].column.values
    listed = not any(re.search(r"[\[#@<\d]", value) for value in pool)
    if slot.stored and listed and slot.stored not in pool:
        yield f"{slot.stored!r} is not among the values"
    if slot.words and not slot.stored and slot.op in ("=", "!=") and listed and slot.words not in pool:
        yield f"say which value {slot.words!r} stands for, as in {{city=Leeds: words}}"
