"""`krpds chat` and `krpds ask`: talk in the terminal."""

import contextlib
import sys
from collections.abc import Iterator
from typing import Annotated

import typer
from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from krpds.cli.bots import BotOptions
from krpds.cli.options import with_options
from krpds.cli.terminal import json_line, printable
from krpds.errors import KrpdsError
from krpds.messages import RECENT_TURNS
from krpds.reply import Fact, Reply, Rows

_MAX_PATHS = 6
_MAX_NAME = 60


@with_options
def ask(
    options: BotOptions,
    question: Annotated[str, typer.Argument(help="One question.", show_default=False)],
    as_json: Annotated[bool, typer.Option("--json", help="Print the whole reply as JSON.")] = False,
) -> None:
    """Ask one question."""
    reply = options.make_bot().reply(question)
    if as_json:
        print(json_line(reply.to_dict()))
    else:
        _show(reply)


@with_options
def chat(options: BotOptions) -> None:
    """Talk to a graph. /reset forgets the conversation; /quit or Ctrl-D ends it."""
    bot = options.make_bot()
    if sys.stdin.isatty():
        print('Ask a question, or "What can I ask?". /reset starts again, and Ctrl-D ends.', file=sys.stderr)
    messages: list[dict[str, str]] = []
    failed = False
    for line in _lines():
        if line in ("/quit", "/exit"):
            break
        if line == "/reset":
            messages = []
            print("Starting again.", file=sys.stderr)
        elif line:
            asked = [*messages[-RECENT_TURNS:], {"role": "user", "content": line}]
            try:
                reply = bot.reply(asked)
            except KrpdsError as error:
                print(f"krpds: {printable(str(error))}", file=sys.stderr)
                failed = True
                continue
            _show(reply)
            messages = [*asked, {"role": "assistant", "content": reply.text}]
    if failed and not sys.stdin.isatty():
        raise typer.Exit(1)


def _lines() -> Iterator[str]:
    typed = sys.stdin.isatty()
    with contextlib.suppress(ImportError):  # Windows has no readline, and edits lines by itself
        if typed:
            import readline  # noqa: F401
    while True:
        try:
            yield input("> " if typed else "").lstrip("\ufeff").strip()
        except (EOFError, KeyboardInterrupt):
            if typed:
                print(file=sys.stderr)
            return


def _show(reply: Reply) -> None:
    print(printable(reply.text))
    paths = list(dict.fromkeys(map(_path, reply.facts)))
    if len(paths) > _MAX_PATHS:
        paths[_MAX_PATHS - 1 :] = [f"({len(paths) - _MAX_PATHS + 1} more paths)"]
    console = Console(markup=False, highlight=False, emoji=False, soft_wrap=True)
    if reply.kind == "answer" and reply.result and reply.result["rows"][1:] and reply.result["columns"][1:]:
        console.print(_table(reply.result, (reply.query or {}).get("offset", 0)), soft_wrap=False)
    for path in paths:
        console.print(f"  {printable(path)}", style="dim")
    sys.stdout.flush()


def _table(result: Rows, offset: int) -> Table:
    from krpds.wording.phrases import cut

    rows = cut(result["rows"])  # as the text is
    left = result["total"] - offset - len(rows)
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, caption=Text(f"({left:,} more)") if left else None)
    for column in result["columns"]:
        table.add_column(_cell(column), overflow="fold")
    for row in rows:
        table.add_row(*map(_cell, row))
    return table


def _cell(value: object) -> Text:
    """A `Text` is never read as markup."""
    text = ", ".join(value) if isinstance(value, list) else "" if value is None else str(value)
    return Text(printable(_short(text)))


def _path(fact: Fact) -> str:
    """`A -> relation -> B`, with the arrows turned round on a hop that went from tail to head."""
    first, *rest = fact.path
    here = first[2] if rest and first[2] not in (rest[0][0], rest[0][2]) else first[0]
    line = _short(here)
    for head, relation, tail in fact.path:
        arrow, here = ("->", tail) if head == here else ("<-", head)
        line += f" {arrow} {relation} {arrow} {_short(here)}"
    return f"{line}  [{fact.source}]"


def _short(name: str) -> str:
    name = " ".join(name.split())
    return name if len(name) <= _MAX_NAME else name[: _MAX_NAME - 1] + "…"
