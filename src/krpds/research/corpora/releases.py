"""Repack the official releases of WikiSQL, Spider, Chase and CrossWOZ in the form that their loaders read."""

import gzip
import json
import operator
import re
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

from krpds.errors import KrpdsError
from krpds.research.corpora.packed import Line

Files = dict[str, bytes]

_AGGREGATES = (None, "max", "min", "count", "sum", "avg")
_OPS = ("=", ">", "<")
_LARGEST_DATABASE = 5_000_000  # bytes
_QUOTED = re.compile(r"""'[^']*'|"([^"]*)\"""")


def repack(name: str, release: Path, data: Path, force: bool) -> None:
    """`release` is the unpacked folder. Nothing is written unless all of it can be read."""
    folder = data / name
    if not force and any(folder.glob("*.json*")):
        raise KrpdsError(f"{folder}: already holds {name}; give --force to replace it")
    try:
        files = RELEASES[name](release)
    except OSError as error:
        raise KrpdsError(f"{error.filename}: {error.strerror}; is {release} the unpacked {name}?") from error
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError, sqlite3.Error) as error:
        raise KrpdsError(f"{release}: not a release of {name} ({error!r:.200})") from error
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for file, content in files.items():
            (folder / "unfinished").write_bytes(content)
            (folder / "unfinished").replace(folder / file)
    except OSError as error:
        raise KrpdsError(f"{folder}: cannot be written ({error.strerror})") from error


def _packed(files: dict[str, list[Line]]) -> Files:
    texts = {stem: "".join(f"{json.dumps(line)}\n" for line in lines) for stem, lines in files.items()}
    return {f"{stem}.jsonl.gz": gzip.compress(text.encode(), mtime=0) for stem, text in texts.items()}


def _wikisql(release: Path) -> Files:
    files: dict[str, list[Line]] = {"tables": []}
    for split in ("train", "dev"):
        tables = {
            one["id"]: {"table": one["id"], "header": one["header"], "rows": _as_text(one["rows"])}
            for one in _lines(release / f"{split}.tables.jsonl")
        }
        asked = _lines(release / f"{split}.jsonl")
        files[split] = [_wikisql_question(one, tables[one["table_id"]]["rows"]) for one in asked]
        files["tables"] += tables.values()
    return _packed(files)


def _wikisql_question(line: Line, rows: list[list[str]]) -> Line:
    sql = line["sql"]
    where = [(column, _OPS[op], _text(value)) for column, op, value in sql["conds"]]
    meeting = (row for row in rows if all(_meets(row[column], op, value) for column, op, value in where))
    return {
        "table": line["table_id"],
        "question": line["question"],
        "select": sql["sel"],
        "aggregate": _AGGREGATES[sql["agg"]],
        "where": where,
        "cells": [row[sql["sel"]] for row in meeting],
    }


def _meets(cell: str, op: str, value: str) -> bool:
    try:
        first, second = float(cell.replace(",", "")), float(value.replace(",", ""))
    except ValueError:
        return op == "=" and cell.casefold() == value.casefold()
    return bool({"=": operator.eq, ">": operator.gt, "<": operator.lt}[op](first, second))


def _as_text(rows: list[list[object]]) -> list[list[str]]:
    return [list(map(_text, row)) for row in rows]


def _text(value: object) -> str:
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def _lines(path: Path) -> Iterator[Any]:
    return map(json.loads, path.read_bytes().splitlines())


def _spider(release: Path) -> Files:
    """Without the few very large databases, and without any query that fails on its own."""
    files: dict[str, list[Line]] = {}
    scripts: dict[str, str] = {}
    paths = {path.stem: path for path in release.glob("database/*/*.sqlite")}
    for split, file in (("train", "train_spider.json"), ("dev", "dev.json")):
        files[split] = []
        for line in json.loads((release / file).read_bytes()):
            name, sql = line["db_id"], _QUOTED.sub(_single_quoted, line["query"])
            if paths[name].stat().st_size > _LARGEST_DATABASE:
                continue
            with closing(sqlite3.connect(f"{paths[name].resolve().as_uri()}?mode=ro", uri=True)) as database:
                database.text_factory = lambda text: text.decode(errors="replace")
                if name not in scripts:
                    scripts[name] = "\n".join(database.iterdump())
                if _compiles(sql, database):
                    files[split].append({"database": name, "question": line["question"], "sql": sql})
    files["databases"] = [{"database": name, "script": text} for name, text in scripts.items()]
    return _packed(files)


def _single_quoted(found: re.Match[str]) -> str:
    """Spider writes text in double quotes, which SQL keeps for names."""
    return found[0] if found[1] is None else "'" + found[1].replace("'", "''") + "'"


def _compiles(sql: str, database: sqlite3.Connection) -> bool:
    try:
        database.execute(f"EXPLAIN {sql}")
    except sqlite3.Error:
        return False
    return True


def _chase(release: Path) -> Files:
    files: dict[str, list[Line]] = {"schemas": list(json.loads((release / "chase_tables.json").read_bytes()))}
    for split in ("train", "dev"):
        files[split] = [
            {
                "database": talk["database_id"],
                "turns": [{"question": one["utterance"], "sql": one["query"]} for one in talk["interaction"]],
            }
            for talk in json.loads((release / f"chase_{split}.json").read_bytes())
        ]
    return _packed(files)


def _crosswoz(release: Path) -> Files:
    """Its tables are lists of pairs: a name and a record."""
    files = {"val.json.zip": (release / "val.json.zip").read_bytes()}
    for kind in ("attraction", "hotel", "restaurant"):
        pairs = json.loads((release / "database" / f"{kind}_db.json").read_bytes())
        files[f"{kind}s.json"] = json.dumps(
            [dict(record) for _, record in pairs], ensure_ascii=False
        ).encode()
    return files


RELEASES: dict[str, Callable[[Path], Files]] = {
    "wikisql": _wikisql,
    "spider": _spider,
    "chase": _chase,
    "crosswoz": _crosswoz,
}
