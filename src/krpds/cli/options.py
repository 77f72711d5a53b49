"""The options that choose and read a graph, shared by the commands."""

import functools
import inspect
import sys
from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from krpds import progress
from krpds.cli.terminal import printable, progress_bar

if TYPE_CHECKING:
    from krpds.store import Graph

SAMPLE_GRAPH = Path(__file__).parent.parent / "assets" / "sample.jsonl"
_PANEL = "Graph"


class Layout(StrEnum):
    TRIPLES = "triples"
    TABLE = "table"


GraphOption = Annotated[
    list[str] | None,
    typer.Option(
        "--graph",
        "-g",
        metavar="FILE",
        help="A table, workbook, database or graph file, or a folder of them. Repeat it to join files. "
        "Or the URL of a live database.",
        show_default="the sample graph",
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
SchemaOption = Annotated[
    Path | None,
    typer.Option(
        "--schema",
        metavar="FILE",
        help="Corrections to what is inferred, as `krpds graph schema` writes them.",
        readable=False,
        rich_help_panel=_PANEL,
    ),
]
IncludeHiddenOption = Annotated[
    bool,
    typer.Option(
        "--include-hidden", help="Read a workbook's hidden sheets, columns and rows.", rich_help_panel=_PANEL
    ),
]


@dataclass(frozen=True)
class GraphOptions:
    graph: GraphOption = None
    layout: LayoutOption = None
    entity_column: EntityColumnOption = None
    encoding: EncodingOption = None
    schema: SchemaOption = None
    include_hidden: IncludeHiddenOption = False

    def load_graph(self) -> "Graph":
        """Read the files, or the sample graph, and say on standard error what was assumed."""
        from krpds.store import Graph

        with progress.shown_on(progress_bar):
            graph = Graph.load(
                self.graph or SAMPLE_GRAPH,
                layout=self.layout,
                entity_column=self.entity_column,
                encoding=self.encoding,
                schema=self.schema,
                include_hidden=self.include_hidden,
            )
        for note in graph.notes:
            print(printable(note), file=sys.stderr)
        return graph


def with_options(command: Callable[..., None]) -> Callable[..., None]:
    """Show typer the fields of the dataclass that is the command's first parameter, in its place."""
    first, *own = inspect.signature(command).parameters.values()
    shared = inspect.signature(first.annotation).parameters
    parameters = [*own, *(parameter.replace(kind=parameter.KEYWORD_ONLY) for parameter in shared.values())]

    @functools.wraps(command)
    def run(**values: Any) -> None:
        command(first.annotation(**{name: values.pop(name) for name in shared}), **values)

    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run
