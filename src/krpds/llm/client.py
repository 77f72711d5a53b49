"""One bounded request to an OpenAI-compatible server, which is trusted with nothing but its own key."""

import json
import os
import re
import threading
import time
from collections.abc import Iterable
from concurrent.futures import Future
from dataclasses import dataclass
from typing import Any, Self
from urllib.parse import urlsplit

from krpds.errors import KrpdsError
from krpds.llm.refusal import Refusal
from krpds.messages import MAX_MESSAGE_LENGTH

KEY_VARIABLE = "KRPDS_LLM_API_KEY"
DEFAULT_TIMEOUT = 20.0
MAX_TIMEOUT = 600
MAX_BODY_BYTES = 2**20
THINKING_TOKENS = 8192  # a reasoning model's thoughts count towards the limit on its answer
_MAX_ERROR_BYTES = 2**16
_THOUGHTS_START = re.compile(r"<think(?:ing)?>|\[THINK\]")
_THOUGHTS_END = re.compile(r"</think(?:ing)?>|\[/THINK\]")
_LOOPBACK = ("localhost", "127.0.0.1", "::1")
_NEEDED_HEADERS = {"content-length", "x-stainless-raw-response"}  # the library reads the second one back
_SHORTEST_SECRET = 12  # local servers are given placeholders such as "none", which a reply may well contain


class NoDraft(Exception):
    """The server gave nothing to check. The message holds no key or data, so it is safe to log."""


@dataclass(frozen=True)
class LlmSettings:
    url: str
    model: str
    timeout: float = DEFAULT_TIMEOUT

    def __post_init__(self) -> None:
        if not _is_base_url(self.url):  # not shown, for it may hold a password
            raise KrpdsError(
                "the LLM's URL must be like http://localhost:11434/v1, with no password or query; "
                f"a key goes in {KEY_VARIABLE}"
            )
        if not isinstance(self.model, str) or not self.model.strip():
            raise KrpdsError("the LLM's model must be a name")
        if not isinstance(self.timeout, int | float) or not 0 < self.timeout <= MAX_TIMEOUT:
            raise KrpdsError(f"the LLM's time-out must be over 0 and at most {MAX_TIMEOUT} seconds")

    @classmethod
    def given(cls, url: str | None, model: str | None, timeout: float) -> Self | None:
        """The settings, or None if no LLM was asked for."""
        if url is None and model is None:
            return None
        if url is None or model is None:
            raise KrpdsError("an LLM needs both its URL and its model: --llm-url and --llm-model")
        return cls(url, model, timeout)


class LlmClient:
    def __init__(self, settings: LlmSettings) -> None:
        try:
            import openai
        except ImportError as error:
            raise KrpdsError("wording by an LLM needs the llm extra: pip install 'krpds[llm]'") from error
        self._settings = settings
        self._key = os.environ.get(KEY_VARIABLE, "").strip()
        if not (self._key.isascii() and self._key.isprintable()):
            raise KrpdsError(f"{KEY_VARIABLE} must be printable ASCII on one line")
        http = openai.DefaultHttpxClient(
            follow_redirects=False,
            trust_env=urlsplit(settings.url).hostname not in _LOOPBACK,  # no proxy to reach this machine
            event_hooks={"request": [self._set_headers], "response": [self._check_status]},
        )
        client = openai.OpenAI(
            base_url=settings.url, api_key="unused", timeout=settings.timeout, max_retries=0, http_client=http
        )
        self._completions = client.chat.completions.with_streaming_response
        self._refused: frozenset[str] = frozenset()  # settings that this server has answered without

    def complete(
        self, instructions: str, data: str, max_tokens: int, schema: dict[str, Any] | None = None
    ) -> str:
        """The model's text, which the server is asked to hold to a JSON `schema` if there is one.

        The library times each read, so a thread puts a limit on the whole request.
        """
        outcome: Future[bytes] = Future()

        def fetch() -> None:
            try:
                outcome.set_result(self._fetch(instructions, data, max_tokens, schema))
            except Exception as error:
                outcome.set_exception(error)

        threading.Thread(target=fetch, daemon=True).start()
        try:
            body = outcome.result(self._settings.timeout)
        except Exception as error:  # whatever went wrong, the built-in wording can still answer
            raise NoDraft(self._why(error, data)) from None
        text = _content(body)
        if len(self._key) >= _SHORTEST_SECRET and self._key in text:
            raise NoDraft("its answer repeats the key")
        return text

    def _fetch(self, instructions: str, data: str, max_tokens: int, schema: dict[str, Any] | None) -> bytes:
        """Servers differ in the settings that they take, so one that is refused by name is left out."""
        wanted: dict[str, Any] = {"temperature": 0, "max_completion_tokens": max_tokens + THINKING_TOKENS}
        if schema:
            form = {"name": "answer", "schema": schema}
            wanted["response_format"] = {"type": "json_schema", "json_schema": form}
        deadline, refused = time.monotonic() + self._settings.timeout, self._refused
        while (left := deadline - time.monotonic()) > 0:
            settings = {name: value for name, value in wanted.items() if name not in refused}
            try:
                with self._completions.create(
                    model=self._settings.model,
                    messages=[{"role": "system", "content": instructions}, {"role": "user", "content": data}],
                    extra_body=settings,
                    timeout=left,
                ) as response:
                    body = _read(response.iter_bytes(), MAX_BODY_BYTES, deadline)
            except Exception as error:
                cause = error.__cause__ or error
                if not (isinstance(cause, Refusal) and (named := cause.settings_named(settings))):
                    raise
                refused |= named
                continue
            if len(body) > MAX_BODY_BYTES:
                raise NoDraft("its answer is too long")
            self._refused = refused
            return body
        raise TimeoutError

    def _check_status(self, response: Any) -> None:
        """Before the library reads an error's body, which it would do to any length."""
        if response.status_code != 200:
            deadline = time.monotonic() + self._settings.timeout
            raise Refusal(response.status_code, _read(response.iter_raw(), _MAX_ERROR_BYTES, deadline))

    def _set_headers(self, request: Any) -> None:
        """The library fills headers from OPENAI_* variables, which were set for another server."""
        for name in set(request.headers) - _NEEDED_HEADERS:
            del request.headers[name]
        request.headers.update(
            {
                "Host": request.url.netloc.decode(),
                "User-Agent": "krpds",
                "Accept": "application/json",
                "Accept-Encoding": "identity",
                "Content-Type": "application/json",
            }
        )
        if self._key:
            request.headers["Authorization"] = f"Bearer {self._key}"

    def _why(self, error: Exception, data: str) -> str:
        """An error's own message is never used: a server may repeat the request in it."""
        import openai

        for cause in (error, error.__cause__):
            if isinstance(cause, NoDraft):
                return str(cause)
            if isinstance(cause, Refusal):
                return cause.reason(self._settings.model, self._key, data)
        if isinstance(error, TimeoutError | openai.APITimeoutError):
            return f"no answer within {self._settings.timeout:g} s"
        return f"the request failed with {type(error.__cause__ or error).__name__}"


def _is_base_url(url: object) -> bool:
    if not isinstance(url, str) or not url.isprintable() or any(mark in url for mark in " ?#"):
        return False
    try:
        parts = urlsplit(url)
        (parts.hostname or "").encode("idna")
        return (
            parts.scheme in ("http", "https")
            and bool(parts.hostname)
            and parts.port != 0
            and "@" not in parts.netloc
        )
    except ValueError:
        return False


def _read(chunks: Iterable[bytes], limit: int, deadline: float) -> bytes:
    """The body, or its start once that is past the limit."""
    body = b""
    for chunk in chunks:
        body += chunk
        if len(body) > limit:
            break
        if time.monotonic() > deadline:
            raise TimeoutError
    return body


def _content(body: bytes) -> str:
    """The answer, without the thoughts before it. Their opening tag may have been part of the prompt."""
    try:
        choice = json.loads(body)["choices"][0]
        content = choice["message"].get("content") or ""
        if isinstance(content, list):
            content = "".join(part["text"] for part in content if part["type"] == "text")
        text: str = _THOUGHTS_END.split(content)[-1].strip()
        text.encode()
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise NoDraft("its answer is not a chat completion") from None
    was_cut = choice.get("finish_reason") == "length"
    if _THOUGHTS_START.match(text) or (was_cut and not text):
        raise NoDraft("it did not finish thinking")
    if not text:
        raise NoDraft("its answer is empty")
    if len(text) > MAX_MESSAGE_LENGTH or was_cut:
        raise NoDraft("its answer is too long")
    return text
