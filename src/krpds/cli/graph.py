"""`krpds graph`: describe a graph, or write it out."""

import sys
from collections.abc import Iterable, Iterator
from dataclasses import asdict
from typing import Annotated

import typer
from rich.cells import cell_len, set_cell_size

from krpds.cli.options import EncodingOption, EntityColumnOption, GraphOption, LayoutOption, load_graph
from krpds.cli.terminal import json_line, printable
from krpds.store.report import Report, describe

app = typer.Typer(help="Describe a graph, or write it out as triples.", no_args_is_help=True)

_MOST_RELATIONS = 50
_CELL_WIDTH = 40


@app.command()
def info(
    graph: GraphOption = None,
    layout: LayoutOption = None,
    entity_column: EntityColumnOption = None,
    encoding: EncodingOption = None,
    as_json: Annotated[bool, typer.Option("--json", help="Write one JSON object.")] = False,
) -> None:
    """Count the facts and relations, and warn of what will hurt answers."""
    report = describe(load_graph(graph, layout, entity_column, encoding))
    _write([json_line(asdict(report))] if as_json else map(printable, _lines(report)))


@app.command()
def export(
    graph: GraphOption = None,
    layout: LayoutOption = None,
    entity_column: EntityColumnOption = None,
    encoding: EncodingOption = None,
) -> None:
    """Write a {"head", "relation", "tail"} line for each fact. The result is a .jsonl graph."""
    triples = load_graph(graph, layout, entity_column, encoding)
    _write(json_line({"head": t.head, "relation": t.relation, "tail": t.tail}) for t in triples)


def _write(lines: Iterable[str]) -> None:
    """In UTF-8 whatever the locale, so that a redirected export loses nothing."""
    sys.stdout.buffer.writelines(f"{line}\n".encode() for line in lines)
    sys.stdout.buffer.flush()


def _lines(report: Report) -> Iterator[str]:
    yield f"triples: {report.triples:,}  entities: {report.entities:,}  relations: {len(report.relations):,}"
    yield ""
    rows = [("relation", "facts", "holds", "example")]
    rows += [
        (_cell(relation.name), f"{relation.facts:,}", relation.holds, _cell(relation.example))
        for relation in report.relations[:_MOST_RELATIONS]
    ]
    name_width, count_width = (max(cell_len(row[column]) for row in rows) for column in (0, 1))
    for name, count, holds, example in rows:
        yield f"{set_cell_size(name, name_width)}  {count:>{count_width}}  {holds:8}  {example}"
    if len(report.relations) > _MOST_RELATIONS:
        yield f"and {len(report.relations) - _MOST_RELATIONS:,} more (--json lists them all)"
    yield ""
    for warning in report.warnings:
        yield f"warning: {warning.kind}: {warning.message}"
    if not report.warnings:
        yield "No warnings."


def _cell(text: str) -> str:
    text = printable(" ".join(text.split()))
    return text if cell_len(text) <= _CELL_WIDTH else set_cell_size(text, _CELL_WIDTH - 3) + "..."
