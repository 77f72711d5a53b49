"""`krpds reply` and `krpds verify`: a line of JSON out for each line in."""

import json
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from io import BufferedReader
from itertools import chain
from typing import TYPE_CHECKING, Any, cast

import typer

from krpds.cli.bots import BotOptions
from krpds.cli.options import with_options
from krpds.cli.terminal import json_line
from krpds.errors import KrpdsError
from krpds.messages import READ_AHEAD

if TYPE_CHECKING:
    from krpds.bot import Bot

MAX_LINE_BYTES = 16 * 2**20
_CHUNK_BYTES = 2**20


@with_options
def reply(options: BotOptions) -> None:
    """Read {"messages": [...]} lines on standard input, and write a reply for each."""
    bot = options.make_bot()
    lines = (line for arrived in _arrivals() for line in _read_ahead(bot, arrived))
    _answer_lines(lines, lambda request: bot.reply(_field(request, "messages")).to_dict())


@with_options
def verify(options: BotOptions) -> None:
    """Read {"messages": [...], "draft": "..."} lines; write each one's claims, and its text as mended."""
    bot = options.make_bot()
    _answer_lines(
        chain.from_iterable(_arrivals()),
        lambda request: bot.verify(request.get("messages", []), _field(request, "draft")).to_dict(),
    )


def _answer_lines(lines: Iterable[bytes], answer: Callable[[dict[str, Any]], dict[str, Any]]) -> None:
    failed = False
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        try:
            result = answer(_request(line))
        except KrpdsError as error:
            result, failed = {"error": f"line {number}: {error}"}, True
        print(json_line(result), flush=True)
    if failed:
        raise typer.Exit(1)


def _arrivals() -> Iterator[list[bytes]]:
    """The lines at hand, with no wait for more. Of one past the limit, only enough to show that it is."""
    begun = bytearray()
    while chunk := cast(BufferedReader, sys.stdin.buffer).read1(_CHUNK_BYTES):
        first, *others = chunk.split(b"\n")
        if len(begun) <= MAX_LINE_BYTES:
            begun += first
        if others:
            yield [bytes(begun), *others[:-1]]
            begun = bytearray(others[-1])
    yield [bytes(begun)]


def _read_ahead(bot: "Bot", lines: list[bytes]) -> Iterator[bytes]:
    for start in range(0, len(lines), READ_AHEAD):
        batch, conversations = lines[start : start + READ_AHEAD], []
        for line in batch:
            with suppress(KrpdsError):  # reported in its turn
                conversations.append(_field(_request(line), "messages"))
        bot.read_ahead(conversations)
        yield from batch


def _request(line: bytes) -> dict[str, Any]:
    if len(line) > MAX_LINE_BYTES:
        raise KrpdsError(f"longer than the limit of {MAX_LINE_BYTES // 2**20} MiB")
    try:
        request = json.loads(line)
    except (ValueError, RecursionError) as error:
        raise KrpdsError(f"not valid JSON in UTF-8 ({error})") from error
    if not isinstance(request, dict):
        raise KrpdsError('expected an object such as {"messages": [...]}')
    return request


def _field(request: dict[str, Any], name: str) -> Any:
    if name not in request:
        raise KrpdsError(f'"{name}" is missing')
    return request[name]
