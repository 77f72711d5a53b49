"""Listen on an address, and serve until told to stop."""

import asyncio
import os
import signal
import socket
from collections.abc import Callable
from typing import NamedTuple

import uvicorn
from fastapi import FastAPI
from uvicorn.protocols.http.h11_impl import H11Protocol

from krpds.errors import KrpdsError
from krpds.server.guard import is_loopback

HEADER_SECONDS = 10.0
_BACKLOG = 2048
_KEEP_ALIVE_SECONDS = 75  # longer than clients and proxies keep theirs, so that none reuses a closing one


class Address(NamedTuple):
    family: socket.AddressFamily
    host: str
    port: int

    @property
    def is_loopback(self) -> bool:
        return is_loopback(self.host)

    def __str__(self) -> str:
        return f"[{self.host}]:{self.port}" if self.family == socket.AF_INET6 else f"{self.host}:{self.port}"


def resolve(host: str, port: int) -> Address:
    """The address that `host` means, so that it is judged by where it leads. IPv4 wins if it has both."""
    try:
        found = socket.getaddrinfo(host.strip("[]"), port, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError) as error:
        raise KrpdsError(f"--host {host}: not an address or a known name") from error
    family, _, _, _, place = min(found, key=lambda entry: entry[0] != socket.AF_INET)
    return Address(family, str(place[0]), port)


def listen(address: Address) -> socket.socket:
    try:
        listener = socket.create_server(address[1:], family=address.family, backlog=_BACKLOG)
    except OSError as error:
        cause = os.strerror(error.errno).lower() if error.errno else error
        raise KrpdsError(f"cannot listen on {address}: {cause}; choose another --port or --host") from error
    # Connections inherit this. asyncio sets it only on sockets that it made, and without it a response's
    # body waits 40 ms for its headers to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def url_of(listener: socket.socket) -> str:
    return f"http://{Address(listener.family, *listener.getsockname()[:2])}"


class _Connection(H11Protocol):
    """uvicorn times only the silence after a response, so a client could hold a connection by trickling."""

    _timer: asyncio.TimerHandle | None = None

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._time_headers()

    def data_received(self, data: bytes) -> None:
        super().data_received(data)
        self._time_headers()

    def connection_lost(self, exc: Exception | None) -> None:
        super().connection_lost(exc)
        self._stop_timer()

    def _time_headers(self) -> None:
        """The rest of a refused request's body is timed too. The guard times any other body."""
        if self.cycle and not self.cycle.response_complete:
            self._stop_timer()
        elif self._timer is None:
            self._timer = self.loop.call_later(HEADER_SECONDS, self.transport.close)

    def _stop_timer(self) -> None:
        if self._timer:
            self._timer.cancel()
        self._timer = None


class Server(uvicorn.Server):
    """uvicorn, without its logs of URLs, and with a call for the moment at which it takes requests."""

    def __init__(self, app: FastAPI, on_ready: Callable[[], None]) -> None:
        config = uvicorn.Config(
            app,
            http=_Connection,
            ws="none",
            log_config=None,
            log_level="warning",
            access_log=False,
            server_header=False,
            backlog=_BACKLOG,
            timeout_keep_alive=_KEEP_ALIVE_SECONDS,
        )
        super().__init__(config)
        self._on_ready = on_ready

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup(sockets)
        if self.started:
            self._on_ready()

    def run_until_signalled(self, listener: socket.socket) -> None:
        """SIGTERM or Ctrl-C closes the port, lets accepted requests finish, and returns."""
        for stop in (signal.SIGINT, signal.SIGTERM):
            signal.signal(stop, self.handle_exit)  # uvicorn raises the signal again when it has stopped
        self.run([listener])
