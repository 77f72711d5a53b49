"""What every request passes first: its host, its key, and the type and size of its body."""

import asyncio
import hmac
import ipaddress
import logging
import re
import time
import traceback

from starlette.datastructures import Headers, MutableHeaders
from starlette.requests import ClientDisconnect, Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from krpds.server.errors import ApiError
from krpds.server.settings import KEY_VARIABLE, MAX_BODY_BYTES, ServerSettings

POLICY = "default-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'; object-src 'none'"

_log = logging.getLogger(__name__)
# Listing what is open, not what is guarded, keeps a new route from being forgotten.
_HOLDS_NO_DATA = re.compile(r"/|/health|/ready|/openapi\.json|/favicon\.ico|/docs|/(?:docs|static)/.*")
_HOST = re.compile(r"(?:\[(?P<address>[0-9a-f:.]+)\]|(?P<name>[^:\[\]]+))(?::\d*)?")


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def host_name(header: str) -> str:
    """A `Host` header without its port and brackets; empty if it is malformed."""
    found = _HOST.fullmatch(header.lower())
    return (found["address"] or found["name"]) if found else ""


class Guard:
    def __init__(self, app: ASGIApp, settings: ServerSettings) -> None:
        self._app = app
        self._settings = settings

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        started, status, method = time.perf_counter(), 0, scope["method"]
        if method == "HEAD":  # FastAPI has no such routes. The server sees its own scope, and sends no body.
            scope = {**scope, "method": "GET"}

        async def send_with_headers(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                headers = MutableHeaders(scope=message)
                headers.setdefault("Content-Security-Policy", POLICY)
                headers.setdefault("Cache-Control", "no-cache" if _is_open(scope) else "no-store")
                headers["X-Content-Type-Options"] = "nosniff"
                headers["Referrer-Policy"] = "no-referrer"
            await send(message)

        try:
            await self._app(scope, await self._admit(Request(scope, receive)), send_with_headers)
        except ClientDisconnect:
            status = 499  # as nginx logs it
            await ApiError(status, "client_left", "the client left").response()(scope, receive, send)
        except ApiError as refusal:
            await refusal.response()(scope, receive, send_with_headers)
        except Exception as error:
            # An exception's own text may quote the conversation, so only its type and place are logged.
            frames = "".join(traceback.format_tb(error.__traceback__))
            _log.error("a request failed with %s\n%s", type(error).__name__, frames.rstrip())
            if not status:
                failure = ApiError(500, "internal_error", "the server failed; its log says where")
                await failure.response()(scope, receive, send_with_headers)
        if self._settings.access_log:
            route = getattr(scope.get("route"), "path", "-")  # the URL itself may hold a name or a key
            _log.info("%s %s %d %.0f ms", method, route, status, 1000 * (time.perf_counter() - started))

    async def _admit(self, request: Request) -> Receive:
        """Refuse the request, or give the means to receive it."""
        self._check_host(request.headers)
        if not _is_open(request.scope):
            self._check_key(request.headers)
        if request.method != "POST":
            return request.receive
        _check_declared_body(request.headers)
        unread: list[Message] = [{"type": "http.request", "body": await self._read_body(request)}]

        async def replay() -> Message:
            return unread.pop() if unread else await request.receive()

        return replay

    def _check_host(self, headers: Headers) -> None:
        """A hostile page can point its own name at 127.0.0.1, but cannot change the name it sends."""
        name, allowed = host_name(headers.get("host", "")), self._settings.hosts
        if allowed is not None and not is_loopback(name) and name not in allowed:
            raise ApiError(403, "foreign_host", "the Host header is not this server's; see --allow-host")

    def _check_key(self, headers: Headers) -> None:
        if self._settings.api_key is None:
            return
        scheme, _, given = headers.get("authorization", "").partition(" ")
        matches = hmac.compare_digest(given.strip().encode("latin-1"), self._settings.api_key.encode())
        if scheme.lower() != "bearer" or not matches:
            message = f"the API key is missing or wrong; send {KEY_VARIABLE} as 'Authorization: Bearer KEY'"
            raise ApiError(401, "invalid_api_key", message, headers={"WWW-Authenticate": "Bearer"})

    async def _read_body(self, request: Request) -> bytes:
        body, seconds = bytearray(), self._settings.body_seconds
        try:
            async with asyncio.timeout(seconds):
                async for chunk in request.stream():
                    body += chunk
                    _check_size(len(body))
        except TimeoutError:
            message = f"the body did not arrive within {seconds:g} seconds"
            raise ApiError(408, "request_timeout", message, headers={"Connection": "close"}) from None
        return bytes(body)


def _is_open(scope: Scope) -> bool:
    return _HOLDS_NO_DATA.fullmatch(scope["path"]) is not None


def _check_declared_body(headers: Headers) -> None:
    """Any page can post a form to loopback, but a browser asks first before it posts JSON to another site."""
    _check_size(int(headers.get("content-length", 0)))
    if headers.get("content-type", "").partition(";")[0].strip().lower() != "application/json":
        raise ApiError(415, "unsupported_media_type", "send JSON, with 'Content-Type: application/json'")


def _check_size(size: int) -> None:
    if size > MAX_BODY_BYTES:
        raise ApiError(413, "body_too_large", f"the body is past the limit of {MAX_BODY_BYTES} bytes")
