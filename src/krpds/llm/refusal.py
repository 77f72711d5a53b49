"""Why a server refused a request, in words that are safe to log: it may repeat the key or the data."""

import json
import re
from collections.abc import Iterable
from itertools import groupby

_LONGEST = 300
_WORD = re.compile(r"[A-Za-z][a-z]*(?:[_'-][a-z]+)*|[A-Z]+|\d+")
_SAYS_NOTHING = frozenset(
    "a an and api are at be by do does for has in is it key model no not of on or the this to with".split()
)
_ALSO_MEANS = {"max_completion_tokens": "context length", "response_format": "schema"}


class Refusal(Exception):
    """An error status. Its body stays out of the message, which the library logs."""

    def __init__(self, status: int, body: bytes) -> None:
        super().__init__(f"HTTP status {status}")
        self._status, self._said = status, _said(body)

    def settings_named(self, sent: Iterable[str]) -> set[str]:
        """Those of the request's settings that the server objects to."""
        said = self._said.lower() if self._status in (400, 422) else ""
        return {name for name in sent if name in said or _ALSO_MEANS.get(name, name) in said}

    def reason(self, model: str, key: str, data: str) -> str:
        """The status, and the server's plain words but for any that are part of the key or the data."""
        said = self._said.replace(key, "…") if key else self._said
        hidden = f"{key}\n{data}".casefold()

        def is_safe(token: str) -> bool:
            word = token.strip("\"'`.,:;()[]{}!?")
            if word == model or word.lower() in _SAYS_NOTHING:
                return True
            return bool(_WORD.fullmatch(word)) and word.lower() not in hidden

        runs = groupby(said[: 4 * _LONGEST].split(), is_safe)
        words = " ".join(" ".join(run) if safe else "…" for safe, run in runs)[:_LONGEST]
        return f"{self}: {words}" if words.strip("…") else str(self)


def _said(body: bytes) -> str:
    """Servers nest their message in several ways."""
    try:
        error = json.loads(body)
        error = error[0] if isinstance(error, list) else error
        error = error.get("error") or error
        if not isinstance(error, dict):
            return str(error)
        parts = (error.get(name) for name in ("message", "detail", "code", "param"))
        return " ".join(str(part) for part in parts if part and not isinstance(part, int))
    except (ValueError, LookupError, AttributeError, RecursionError):
        return ""
