"""`krpds serve`: the OpenAI protocol, the server's own API and the web page."""

import logging
import os
import re
import sys
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from krpds.cli.bots import BotOptions
from krpds.cli.options import SAMPLE_GRAPH, with_options
from krpds.cli.terminal import printable
from krpds.errors import KrpdsError
from krpds.server.settings import DEFAULT_FOLDER, KEY_VARIABLE, ServerSettings

if TYPE_CHECKING:
    from krpds.bot import Bot

_LLM_WORKERS = 4  # more than one helps only while a turn waits for an LLM
_ORIGIN = re.compile(r"\*|[a-z][a-z0-9+.-]*://[^/\s*]+")
_log = logging.getLogger("krpds.server")


@with_options
def serve(
    options: BotOptions,
    host: Annotated[
        str, typer.Option(metavar="ADDRESS", help=f"Any but loopback needs {KEY_VARIABLE} or --no-auth.")
    ] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, metavar="N", help="0 takes any free port.")] = 8000,
    watch: Annotated[bool, typer.Option("--watch", help="Reload the graph when a file is saved.")] = False,
    uploads: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR",
            help="Let the page add files and corrections, and keep them in this folder.",
            show_default=f"{DEFAULT_FOLDER}, on loopback with no -g",
        ),
    ] = None,
    read_only: Annotated[
        bool, typer.Option("--read-only", help="Serve the uploads, but take no changes.")
    ] = False,
    no_auth: Annotated[
        bool, typer.Option("--no-auth", help="Allow another address than loopback with no API key.")
    ] = False,
    allow_host: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Accept this Host too, as from a proxy.")
    ] = None,
    cors: Annotated[
        list[str] | None, typer.Option(metavar="ORIGIN", help="Let pages of this origin call the server.")
    ] = None,
    queue: Annotated[
        int, typer.Option(min=0, metavar="N", help="How many turns may wait.")
    ] = ServerSettings.queue,
    workers: Annotated[
        int | None,
        typer.Option(
            min=1,
            max=64,
            metavar="N",
            help="How many turns run at once.",
            show_default=f"{ServerSettings.workers}, or {_LLM_WORKERS} with an LLM",
        ),
    ] = None,
    access_log: Annotated[
        bool, typer.Option("--access-log", help="Log each request's route, status and time.")
    ] = False,
) -> None:
    """Serve a web page, an OpenAI-compatible API and an API of its own."""
    try:
        from krpds.server.app import create_app
        from krpds.server.guard import host_name
        from krpds.server.running import Server, listen, resolve, url_of
        from krpds.server.source import Loaded, Source
        from krpds.server.uploads import Uploads
        from krpds.server.watch import Watcher
    except ModuleNotFoundError as error:
        raise KrpdsError(f"serving needs {error.name}: pip install 'krpds[server]'") from error

    address, key = resolve(host, port), _api_key()
    if not (address.is_loopback or key or no_auth):
        raise KrpdsError(f"--host {host} is open to other machines: set {KEY_VARIABLE}, or pass --no-auth")
    private = address.is_loopback and not allow_host
    if uploads and not (private or key or read_only):
        raise KrpdsError(f"--uploads lets other machines change the data: set {KEY_VARIABLE}, or --read-only")
    if private and not (uploads or options.graph or options.schema):
        uploads = DEFAULT_FOLDER

    def make_bot(files: Sequence[Path | str], schema: Path | None) -> "Bot":
        return replace(options, graph=[*map(str, files)], schema=schema).make_bot()

    folder = Uploads(uploads) if uploads else None
    source = Source(make_bot, options.graph or [], SAMPLE_GRAPH, options.schema, folder, read_only)
    names = tuple(host_name(name) or name.lower() for name in (host, *(allow_host or ())) if name)
    settings = ServerSettings(
        api_key=key,
        hosts=names if address.is_loopback or allow_host else None,
        cors_origins=tuple(map(_origin, cors or ())),
        workers=workers or (_LLM_WORKERS if options.llm_url else ServerSettings.workers),
        queue=queue,
        access_log=access_log,
        source=source,
    )
    _start_logging()
    with listen(address) as listener:  # before the slow load, so that a port in use is reported at once
        watcher = Watcher(source.watched, source.load, source.fail) if watch else None
        app = create_app(source.first_load(), settings)
        if folder and not read_only:
            print(printable(f"Files that the page adds are kept in {folder.path}"), file=sys.stderr)

        def swap(loaded: Loaded) -> None:
            source.adopt(loaded, app.state.service.swap)
            _log.info("reloaded the graph: %d facts", len(loaded.bot.graph))

        def announce() -> None:
            print(f"Serving on {url_of(listener)}", flush=True)

        with watcher.running(swap) if watcher else nullcontext():
            Server(app, announce).run_until_signalled(listener)


def _api_key() -> str | None:
    key = os.environ.get(KEY_VARIABLE, "").strip()
    if not (key.isascii() and key.isprintable()):
        raise KrpdsError(f"{KEY_VARIABLE} must be printable ASCII, to fit in a header")
    return key or None


def _origin(given: str) -> str:
    """As a browser sends it, since the two are compared letter by letter."""
    origin = given.lower().removesuffix("/")
    if not _ORIGIN.fullmatch(origin):
        raise KrpdsError(f"--cors {given}: give a scheme and a host, such as http://localhost:3000")
    return origin


class _Printable(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return printable(super().format(record))


def _start_logging() -> None:
    handler = logging.StreamHandler(sys.stderr)
    handler.setFormatter(_Printable("%(asctime)s %(levelname)s %(message)s", "%Y-%m-%d %H:%M:%S"))
    for logger in (_log, logging.getLogger("uvicorn")):
        logger.handlers, logger.propagate = [handler], False
    _log.setLevel(logging.INFO)
