"""The `krpds` command: thin shells around the library. Nothing heavy is imported until a command runs."""

import os
import sys
from itertools import pairwise
from typing import Annotated, NoReturn

import typer

from krpds.cli import cache, graph, lines, mcp, serve, talk
from krpds.cli.terminal import discard_output, prepare_streams, printable
from krpds.errors import KrpdsError, extra_needed
from krpds.research.commands import ablate, convert, data, eval, paper, rate, score, train

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
for _command in (talk.chat, talk.ask, lines.reply, lines.verify, data.data, train.train, score.score):
    app.command()(_command)
app.command("eval")(eval.evaluate)
app.command()(convert.convert)
app.command()(paper.table3)
app.command()(ablate.ablate)
app.command()(serve.serve)
app.command()(mcp.mcp)
app.command()(cache.cache)
app.add_typer(graph.app, name="graph")
app.add_typer(rate.app, name="rate")


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"krpds {version('krpds')}")
        raise typer.Exit


@app.callback()
def _options(
    _: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    """Talk to a knowledge graph. Every fact is copied from it, shows its path, and is checked."""


def main() -> None:
    os.environ.setdefault("PYPINYIN_NO_PHRASES", "1")  # slow to load, and we look up single characters
    try:
        prepare_streams()
        _check_urls(sys.argv[1:])
        try:
            with extra_needed("this command"):
                app()
        finally:
            sys.stdout.flush()
    except KrpdsError as error:
        _fail(str(error))
    except MemoryError:
        _fail("out of memory")
    except BrokenPipeError:  # the reader has seen enough, as `head` does
        discard_output()
        sys.exit(1)
    except OSError as error:
        discard_output()
        _fail(f"{error.filename or 'cannot read or write'}: {error.strerror or error}")


def _check_urls(arguments: list[str]) -> None:
    """A usage error would repeat a misplaced URL, with its password."""
    for before, argument in pairwise(["", *arguments]):
        given = before in ("-g", "--graph") or argument.startswith(("-g", "--graph="))
        if given or ":" not in argument:
            continue
        from krpds.store.live.address import SCHEME

        if SCHEME.match(argument.partition("=")[2] if argument[:1] == "-" else argument):
            raise KrpdsError("a database's URL goes after -g")


def _fail(cause: str) -> NoReturn:
    sys.exit(f"krpds: {printable(' '.join(cause.splitlines()))}")
