"""Tables whose headings run down the first column: a form, or things compared side by side."""

from collections.abc import Sequence

from krpds.readers import headers
from krpds.readers.grid.rows import Row, is_figure
from krpds.readers.reading import Origin
from krpds.readers.table import Row as TableRow
from krpds.readers.table import Table
from krpds.values.cells import is_blank

_MOST_FIELDS = 200
_FIELDS = ("field", "key", "property", "attribute", "label", "item", "字段", "属性", "项目")
_VALUES = ("value", "details", "detail", "值", "内容")


def turned(name: str, rows: Sequence[Row], used: Sequence[int], origin: Origin) -> Table | None:
    """A record for each column but the first, if the table is written so. `rows` include the first."""
    if len(used) < 2 or not 2 < len(rows) <= _MOST_FIELDS:
        return None
    first, *columns = used
    declared = len(used) == 2 and _is_field_and_value([rows[0].cells[n] for n in used])
    fields = rows[1:] if declared else rows
    labels = [" ".join(label_text(row.cells[first]).split()) for row in fields]
    if not labels[0] and len(columns) > 1:
        labels[0] = "Name" if labels[1][:1].isupper() else "name"
    if not all(labels) or len(set(labels)) < len(labels) or any(map(is_figure, labels)):
        return None
    if declared or has_colons(fields, first):
        if not any(map(headers.marks_names, labels)):
            return None
    elif not _look_like_fields(labels, [[row.cells[n] for n in columns] for row in fields]):
        return None
    origin.remarks.append("took the first column as the headings (--layout table undoes that)")
    sources = [origin.source(row.place) for row in fields]
    records = [TableRow(sources[0], [row.cells[n] for row in fields], sources=sources) for n in columns]
    return Table(name, origin, labels, records)


def label_text(cell: str) -> str:
    return cell.rstrip(":： ")


def has_colons(rows: Sequence[Row], column: int) -> bool:
    return all(row.cell(column).endswith((":", "：")) for row in rows)


def _is_field_and_value(headings: Sequence[str]) -> bool:
    return headers.find(headings, _FIELDS) == 0 and headers.find(headings, _VALUES) == 1


def _look_like_fields(labels: Sequence[str], values: Sequence[Sequence[str]]) -> bool:
    """Usual headings down the side and none across, with figures in some rows and words in others."""
    if any(map(headers.is_usual, values[0])) or (len(values[0]) == 1 and not headers.marks_names(labels[0])):
        return False
    if len({label[0].islower() for label in labels}) > 1:  # a heading over values
        return False
    if sum(map(headers.is_usual, labels[1:])) < max(2, len(labels[1:]) / 2):
        return False
    sorts = [{is_figure(cell) for cell in cells if not is_blank(cell)} for cells in values[1:]]
    return {True} in sorts and {False} in sorts and {True, False} not in sorts
