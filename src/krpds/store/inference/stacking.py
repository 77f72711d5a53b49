"""Tables that are parts of one, such as a sheet for each year."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from krpds.readers.table import Table
from krpds.store.inference.draft import unused
from krpds.store.inference.headings import means, noun_of, plain_words, singular, stem_of
from krpds.values import calendar

_YEAR = re.compile(r"(?:19|20)\d\d年?")
_MONTH = re.compile(rf"(?i){calendar.MONTH}|(?:\d\d?|[一二三四五六七八九十]{{1,2}})月")
_UNNAMED = re.compile(r"(?i)(?:sheet|工作表|tabelle|feuil|hoja|data) ?\d*")
_PIECE = re.compile(r"\d+[年月]?|[^\W\d_]+")


class Stack(NamedTuple):
    name: str
    tables: list[Table]
    parts: list[str]  # what each table's name adds
    heading: str = ""  # of the column that holds the parts, if they differ


def stacks(tables: Sequence[Table]) -> list[Stack]:
    alike: dict[object, list[Table]] = {}
    for table in tables:
        if _of_nodes(table):
            shape: object = (table.name, table.edges and tuple(table.headings[:2]))
        else:
            shape = id(table) if table.key or table.references else frozenset(map(_form, table.headings))
        alike.setdefault(shape, []).append(table)
    found = []
    for group in _with_added_columns(list(alike.values())):
        if len(group) == 1 or _of_nodes(group[0]):
            found.append(Stack(_name(group[0], tables), group, [""] * len(group)))
        elif _are_parts(group, tables):
            found.append(_stacked(group))
        else:
            found += [Stack(table.name, [table], [""]) for table in group]
    order = {id(table): place for place, table in enumerate(tables)}
    found.sort(key=lambda stack: order[id(stack.tables[0])])
    return [stack._replace(tables=_spelt_alike(stack.tables)) for stack in found]


def _form(heading: str) -> str:
    return " ".join(heading.casefold().replace("_", " ").split())


def _with_added_columns(groups: list[list[Table]]) -> list[list[Table]]:
    """A later year's sheet may have gained or lost a column."""
    kept: list[list[Table]] = []
    by_name: dict[tuple[str, ...], list[list[Table]]] = {}
    for group in groups:
        first = group[0]
        rest = tuple(piece for piece in _PIECE.findall(first.name) if not _is_period(piece))
        dated = any(map(_is_period, _PIECE.findall(first.name)))
        if dated and not (_of_nodes(first) or first.key or first.references):
            own = set(map(_form, first.headings))
            for other in by_name.setdefault(rest, []):
                known = set(map(_form, other[0].headings))
                if 3 * len(own & known) >= max(6, 2 * max(len(own), len(known))):
                    other += group
                    break
            else:
                by_name[rest].append(group)
                kept.append(group)
        else:
            kept.append(group)
    return kept


def _is_period(piece: str) -> bool:
    return bool(_YEAR.fullmatch(piece) or _MONTH.fullmatch(piece))


def _spelt_alike(tables: list[Table]) -> list[Table]:
    """With the first table's case and spacing in every table's headings."""
    usual = {_form(heading): heading for table in reversed(tables) for heading in table.headings}

    def respelt(table: Table) -> Table:
        new = {heading: usual[_form(heading)] for heading in table.headings}
        if len(set(new.values())) < len(new) or list(new.values()) == table.headings or _of_nodes(table):
            return table
        types, units = (
            {new[h]: v for h, v in said.items() if h in new} for said in (table.types, table.units)
        )
        return replace(table, headings=list(new.values()), types=types, units=units)

    return list(map(respelt, tables))


def _name(table: Table, tables: Sequence[Table]) -> str:
    """A workbook's only sheet may never have been given a name."""
    unnamed = table.name == table.origin.sheet and _UNNAMED.fullmatch(table.name)
    alone = unnamed and sum(other.origin.path == table.origin.path for other in tables) == 1
    return table.origin.path.stem if alone else table.name


def _of_nodes(table: Table) -> bool:
    return table.edges or any(row.id for row in table.rows[:1])


def _are_parts(group: Sequence[Table], tables: Sequence[Table]) -> bool:
    """Customers and suppliers may have the same headings too."""
    nouns = [noun_of(table.name) for table in group]
    if len(set(nouns)) == 1 or all(_is_serial(part) for part in _parts([table.name for table in group])[1]):
        return True
    others = [
        heading for table in tables if table.headings != group[0].headings for heading in table.headings
    ]
    if any(means(stem_of(heading), noun) for noun in nouns for heading in others):
        return False
    firsts = [{row.cells[0] for row in table.rows if isinstance(row.cells[0], str)} for table in group]
    named_alike = {text for text in set.intersection(*firsts) if not text.isdigit()}
    if 2 * len(named_alike) > min(map(len, firsts)):
        return True
    shared, parts = _parts([table.name for table in group])
    if all(singular(word) != word for part in parts for word in plain_words(part)[-1:] or [""]):
        return False
    in_workbook = all(table.origin.path.suffix.lower().startswith((".xls", ".ods")) for table in group)
    return bool(shared) or (in_workbook and len({table.origin.path for table in group}) == 1)


def _is_serial(part: str) -> bool:
    return all(
        len(piece) == 1 or piece[0].isdigit() or _MONTH.fullmatch(piece) for piece in _PIECE.findall(part)
    )


def _parts(names: Sequence[str]) -> tuple[str, list[str]]:
    """The words that all the names have, and the rest of each."""
    pieces = [_PIECE.findall(name) for name in names]
    shared = [p for p in pieces[0] if not p[0].isdigit() and all(p in other for other in pieces)]
    parts = []
    for name in names:
        rest = _PIECE.sub(lambda piece: "" if piece[0] in shared else piece[0], name)
        parts.append(rest.strip(" _-.()") or name)
    return " ".join(shared), parts


def _stacked(group: list[Table]) -> Stack:
    first = group[0]
    one_file = len({table.origin.path for table in group}) == 1
    by_sheet = one_file or len({table.name for table in group}) > 1
    names = [table.name if by_sheet else table.origin.path.stem for table in group]
    if len(set(names)) == 1 and not one_file:
        names = [table.origin.path.parent.name for table in group]
    shared, parts = _parts(names)
    if all(map(_YEAR.fullmatch, parts)):
        heading = "year"
    elif all(map(_MONTH.fullmatch, parts)):
        heading = "month"
    else:
        heading, parts = "sheet" if one_file else "file", names if all(map(_is_serial, parts)) else parts
    if len(shared) < 2 or _UNNAMED.fullmatch(shared):
        shared = first.origin.path.stem if one_file else first.name if not by_sheet else "records"
    if len(set(parts)) == 1:
        return Stack(first.name, group, parts)
    if heading in (known.lower() for known in first.headings):
        heading = unused("sheet" if one_file else "file", first.headings)
    return Stack(shared, group, parts, heading)
