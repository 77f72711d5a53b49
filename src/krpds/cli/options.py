"""The options that choose and read a graph, shared by the commands."""

import sys
from collections.abc import Sequence
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from krpds.cli.terminal import printable
from krpds.store import Graph

SAMPLE_GRAPH = Path(__file__).parent.parent / "assets" / "sample.jsonl"
_PANEL = "Graph"


class Layout(StrEnum):
    TRIPLES = "triples"
    TABLE = "table"


GraphOption = Annotated[
    list[Path] | None,
    typer.Option(
        "--graph",
        "-g",
        metavar="FILE",
        help="A CSV, TSV, Excel, JSON, JSON Lines or RDF file. Repeat it to join files.",
        show_default="the sample graph",
        readable=False,  # the reader says what is wrong, in one line
        rich_help_panel=_PANEL,
    ),
]
LayoutOption = Annotated[
    Layout | None,
    typer.Option("--layout", help="Whether a row is one fact or one entity.", rich_help_panel=_PANEL),
]
EntityColumnOption = Annotated[
    str | None,
    typer.Option(
        "--entity-column",
        metavar="HEADING",
        help="The column that names a table's rows.",
        rich_help_panel=_PANEL,
    ),
]
EncodingOption = Annotated[
    str | None,
    typer.Option(
        "--encoding", metavar="NAME", help="The files' encoding, such as big5.", rich_help_panel=_PANEL
    ),
]


def load_graph(
    paths: Sequence[Path] | None = None,
    layout: Layout | None = None,
    entity_column: str | None = None,
    encoding: str | None = None,
) -> Graph:
    """Read the files, or the sample graph, and say on standard error what was assumed."""
    graph = Graph.load(paths or SAMPLE_GRAPH, layout=layout, entity_column=entity_column, encoding=encoding)
    for note in graph.notes:
        print(printable(note), file=sys.stderr)
    return graph
