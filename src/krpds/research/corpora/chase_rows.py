"""Chase has schemas but no rows. Invent a few for each table, which hold the literals of its queries."""

import re
import sqlite3
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from random import Random

from sqlglot import exp

from krpds.research.corpora.packed import Line

_ROWS = 9
_SYLLABLES = "青云海林山明安华远江星禾川宁嘉泽景瑞松枫澜岚锦晨泰和丰润庭溪"
_FLAGS = ("是", "否")
_NAMING = re.compile("名称|姓名|名字|名$|标题|题目")
_YEAR = re.compile("年份|年度|年$")
_NUMBER = re.compile(r"-?\d+(\.\d+)?")


@dataclass(eq=False)
class _Column:
    table: str
    name: str
    type: str
    is_key: bool
    parent: "_Column | None" = None
    held: dict[str, None] = field(default_factory=dict)  # literals that some row must have
    bounds: list[str] = field(default_factory=list)  # literals that it is only compared with
    cells: list[str] = field(default_factory=list)

    @property
    def source(self) -> "_Column":
        return self if self.parent is None else self.parent.source


def invent_database(schema: Line, queries: Iterable[exp.Expr]) -> sqlite3.Connection:
    tables, keys = schema["table_names_original"], schema["primary_keys"]
    described = zip(schema["column_names_original"], schema["column_types"], strict=False)
    columns = [_Column(tables[t], name, type, n in keys) for n, ((t, name), type) in enumerate(described)]
    for child, parent in schema["foreign_keys"]:
        _link(columns[child], columns[parent])
    columns = list({(one.table, one.name.casefold()): one for one in columns if one.name != "*"}.values())
    for query in queries:
        _note_query(query, columns)
    random, connection = Random(schema["db_id"]), sqlite3.connect(":memory:")
    by_table = {table: [column for column in columns if column.table == table] for table in tables}
    parents = {column.parent for column in columns}
    for column in sorted(columns, key=lambda column: column.parent is not None):
        count = max(_ROWS, *(len(other.held) + 1 for other in by_table[column.table]))
        column.cells = _cells(column, count, column in parents, random)
    for table, own in by_table.items():
        if own and not table.startswith("sqlite_"):
            _create(connection, table, own)
    return connection


def _link(child: _Column, parent: _Column) -> None:
    if child.parent is None and parent.source is not child:
        child.parent = parent


def _note_query(query: exp.Expr, columns: list[_Column]) -> None:
    """Its literals, and any join on a key that the schema does not declare."""
    for test in query.find_all(exp.Predicate):
        column = _column(test.this, columns)
        if column is None:
            continue
        if isinstance(test, exp.EQ) and (other := _column(test.expression, columns)):
            if other.is_key != column.is_key and other.table != column.table:
                _link(*sorted((column, other), key=lambda one: one.is_key))
            continue
        for literal in test.iter_expressions():
            if isinstance(literal, exp.Literal) and (text := literal.name.strip("% ")):
                if isinstance(test, (exp.EQ, exp.NEQ, exp.In, exp.Like)):
                    column.held[text] = column.source.held[text] = None
                else:
                    column.bounds.append(text)


def _column(part: object, columns: list[_Column]) -> _Column | None:
    if not isinstance(part, exp.Column) or part.parent_select is None:
        return None
    sources = [
        one for one in part.parent_select.find_all(exp.Table) if one.parent_select is part.parent_select
    ]
    tables = [
        one.name.casefold() for one in sources if part.table.casefold() in ("", one.alias_or_name.casefold())
    ]
    fitting = (one for one in columns if one.name.casefold() == part.name.casefold())
    return next((one for one in fitting if one.table.casefold() in tables), None)


def _cells(column: _Column, count: int, is_parent: bool, random: Random) -> list[str]:
    cells = dict(column.held)
    if column.parent:
        choices = column.source.cells
        if column.is_key:
            return list({**cells, **dict.fromkeys(choices)})[: count - 2]
        return [*cells, *random.choices(choices[:-2], k=count - len(cells))]
    if cells.keys() <= set(_FLAGS) and (cells or column.name.startswith("是否")):
        return [*_FLAGS, *random.choices(_FLAGS, k=count - len(_FLAGS))]
    unique = column.is_key or is_parent or column.type != "text" or _NAMING.search(column.name)
    fresh = _values(column, is_parent, random)
    while len(cells) < (count if unique else max(len(column.held) + 1, 3)):
        cells[next(fresh)] = None
    values = list(cells)
    return values + random.choices(values, k=count - len(values))


def _values(column: _Column, is_parent: bool, random: Random) -> Iterator[str]:
    literals = [*column.held, *column.bounds]
    numbers = [float(text) for text in literals if _NUMBER.fullmatch(text)]
    is_id = (column.is_key or is_parent) and not _NAMING.search(column.name)
    is_numeric = len(numbers) == len(literals) and bool(numbers or is_id or column.type == "number")
    is_year = _YEAR.search(column.name) or (column.type == "time" and numbers)
    top = int(max([50, *numbers]) * 2)
    for place in range(1, 10_000):
        if is_year and len(numbers) == len(literals):
            yield str(random.randint(1960, 2023))
        elif is_numeric:
            yield str(place if is_id else random.randint(1, top))
        elif column.type == "time":
            yield f"{random.randint(1990, 2023)}-{random.randint(1, 12):02}-{random.randint(1, 28):02}"
        else:
            yield "".join(random.sample(_SYLLABLES, random.randint(2, 4)))


def _create(connection: sqlite3.Connection, table: str, columns: list[_Column]) -> None:
    key = next((column for column in columns if column.is_key), None)
    parts = [
        f"{_quoted(column.name)} NUMERIC"
        + " PRIMARY KEY" * (column is key)
        + (f" REFERENCES {_quoted(up.table)}({_quoted(up.name)})" if (up := column.parent) else "")
        for column in columns
    ]
    connection.execute(f"CREATE TABLE {_quoted(table)} ({', '.join(parts)})")
    rows = zip(*(column.cells for column in columns), strict=False)
    connection.executemany(
        f"INSERT OR IGNORE INTO {_quoted(table)} VALUES ({','.join('?' * len(columns))})", rows
    )


def _quoted(name: str) -> str:
    return exp.to_identifier(name, quoted=True).sql("sqlite")
