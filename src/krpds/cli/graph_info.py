"""What `krpds graph info` prints."""

from collections.abc import Iterator

from rich.cells import cell_len, set_cell_size

from krpds.cli.terminal import printable
from krpds.readers.reading import counted
from krpds.store.report import Report
from krpds.store.schema import Kind, Relation, Schema

_MOST_KINDS = 50
_MOST_RELATIONS = 50
_CELL_WIDTH = 40


def info_lines(report: Report, schema: Schema) -> Iterator[str]:
    yield f"triples: {report.triples:,}  entities: {report.entities:,}  relations: {len(report.relations):,}"
    for kind in list(schema.kinds.values())[:_MOST_KINDS]:
        yield from ("", _heading(kind), *_table(kind))
    yield from _more(len(schema.kinds) - _MOST_KINDS)
    yield ""
    for warning in report.warnings:
        yield f"warning: {warning.kind}: {warning.message}"
    if not report.warnings:
        yield "No warnings."


def _heading(kind: Kind) -> str:
    parts = [counted(kind.rows, "record")]
    for what, columns in (
        ("key", kind.key),
        ("named by" if kind.has_names else "told apart by", kind.named_by),
    ):
        parts += [f"{what} {', '.join(map(_cell, columns))}"] * bool(columns)
    return f"{_cell(kind.name)}: {'; '.join(parts)}"


def _table(kind: Kind) -> Iterator[str]:
    """The columns in their order or, of very many, the most filled."""
    relations = list(kind.relations)
    if len(relations) > _MOST_RELATIONS:
        relations.sort(key=lambda relation: -relation.filled)
    rows = [("relation", "filled", "type", "example")] * bool(relations)
    rows += [
        (_cell(relation.name), f"{relation.filled:,}", _cell(_type(relation)), _cell(relation.samples[0]))
        for relation in relations[:_MOST_RELATIONS]
    ]
    widths = [max((cell_len(row[column]) for row in rows), default=0) for column in range(3)]
    for name, filled, holds, example in rows:
        cells = set_cell_size(name, widths[0]), filled.rjust(widths[1]), set_cell_size(holds, widths[2])
        yield f"  {'  '.join(cells)}  {example}"
    yield from _more(len(relations) - _MOST_RELATIONS)


def _type(relation: Relation) -> str:
    if relation.type == "link":
        said = f"link to {' or '.join(relation.targets)}"
    else:
        said = "alias" if relation.role == "alias" else "year" if relation.is_year else relation.type
    return ", ".join(filter(None, (said, relation.unit, "several" * relation.many)))


def _more(count: int) -> Iterator[str]:
    if count > 0:
        yield f"and {count:,} more (--json lists them all)"


def _cell(text: str) -> str:
    text = printable(" ".join(text[: 10 * _CELL_WIDTH].split()))
    return text if cell_len(text) <= _CELL_WIDTH else set_cell_size(text, _CELL_WIDTH - 3) + "..."
