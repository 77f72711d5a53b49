"""`krpds graph`: describe a graph, or write out its schema or its facts."""

import sys
from collections.abc import Iterable
from dataclasses import asdict
from typing import Annotated

import typer

from krpds.cli.options import GraphOptions, with_options
from krpds.cli.terminal import json_line, printable

app = typer.Typer(help="Describe a graph, or write out its schema or its facts.", no_args_is_help=True)


@app.command()
@with_options
def info(
    options: GraphOptions,
    as_json: Annotated[bool, typer.Option("--json", help="Write one JSON object.")] = False,
) -> None:
    """Show each kind of record with its key, name, links and types, and warn of what will hurt answers."""
    from krpds.cli.graph_info import info_lines
    from krpds.store.report import describe

    graph = options.load_graph()
    report = describe(graph)
    if as_json:
        _write([json_line({**asdict(report), "kinds": graph.schema()["kinds"]})])
    else:
        _write(map(printable, info_lines(report, graph.store.schema)))


@app.command()
@with_options
def schema(options: GraphOptions) -> None:
    """Write the schema as TOML. Correct it, and give it to any command with --schema."""
    from krpds.store.settings_file import as_toml

    _write(as_toml(options.load_graph().settings))


@app.command()
@with_options
def export(options: GraphOptions) -> None:
    """Write a {"head", "relation", "tail"} line for each fact. The result is a .jsonl graph."""
    _write(json_line({"head": t.head, "relation": t.relation, "tail": t.tail}) for t in options.load_graph())


def _write(lines: Iterable[str]) -> None:
    """In UTF-8 whatever the locale, so that a redirected export loses nothing."""
    sys.stdout.buffer.writelines(f"{line}\n".encode() for line in lines)
    sys.stdout.buffer.flush()
