"""Read a marked question. scenes/README.md describes the marks."""

import re
from dataclasses import dataclass
from functools import cache
from typing import get_args

from krpds.errors import KrpdsError
from krpds.query.frame import Path, Quality

QUALITIES = frozenset(get_args(Quality))
FIGURES = frozenset({"sum", "avg", "least", "most", "count"})
RANKS = frozenset({"min", "max", "asc", "desc"})
REFERENCES = frozenset({"subject", "answer"})
FLAGS = frozenset({"yes", "suggest", "describe", "unsupported", "keep", "same"})
UNKNOWN: Path = ("?",)
FIGURE: Path = ("figure",)
LIMIT: Path = ("n",)
_ROLES = QUALITIES | FIGURES | RANKS | REFERENCES | {"get", "by"}

_PIECE = re.compile(r"\{([^{}\[\]]*)\}|\[([^{}\[\]]*)\]\(([^()]*)\)")
_STEP = re.compile(r"~\w+\.\w+|\w+")
_SLOT = re.compile(
    r"(?P<tested>\?)?\s*(?P<alternative>or )?(?P<path>[\w.~]+)(?::(?P<form>year|month))?\s*"
    r"(?:(?P<op>!=|<=|>=|<|>|=|contains\b|lacks\b|open\b|closed\b|same\b|during\b)?(?P<bare>#)?\s*(?P<operand>.*))"
)


@dataclass(frozen=True)
class Slot:
    """A place for a value, which makes a condition."""

    path: Path
    op: str = "="
    form: str = ""  # "year", "month", or "bare" for a number with no unit
    stored: str = ""  # the value, where the question fixes it
    words: str = ""  # what is typed for it, where the question fixes that
    rival: Path | None = None  # leads to what names another row, whose value is compared with
    alternative: bool = False
    tested: bool = False


@dataclass(frozen=True)
class Mark:
    """Words, and what they do. With no role, they only refer to what the path leads to."""

    words: str
    role: str
    path: Path
    tested: bool = False


Part = str | Slot | Mark


@dataclass(frozen=True)
class Line:
    table: str
    flags: frozenset[str]
    parts: tuple[Part, ...]
    source: str = ""


def read_line(source: str) -> Line:
    head, colon, text = source.removeprefix("+").partition(":")
    table, *flags = head.split() or [""]
    if not colon or not text.strip() or not FLAGS.issuperset(flags):
        raise KrpdsError(f"expected 'TABLE FLAGS: text', with flags among {', '.join(sorted(FLAGS))}")
    return Line(table, frozenset(flags), read_parts(text.strip()), source)


def read_parts(text: str) -> tuple[Part, ...]:
    parts: list[Part] = []
    end = 0
    for piece in _PIECE.finditer(text):
        parts.append(text[end : piece.start()])
        parts.append(_mark(piece[2], piece[3]) if piece[1] is None else _slot(piece[1]))
        end = piece.end()
    parts.append(text[end:])
    if any(isinstance(part, str) and re.search(r"[\[\]{}]", part) for part in parts):
        raise KrpdsError("a stray bracket; marks do not nest")
    return tuple(part for part in parts if part)


def _path(text: str) -> Path:
    if text in (".", ""):
        return ()
    steps = tuple(_STEP.findall(text))
    if text != "?" and ".".join(steps) != text:
        raise KrpdsError(f"{text!r} is not a path")
    return steps or UNKNOWN


@cache
def _slot(text: str) -> Slot:
    head, words = [*re.split(r": |：", text, maxsplit=1), ""][:2]
    found = _SLOT.fullmatch(head.strip())
    if not found or (found["operand"] and not found["op"]):
        raise KrpdsError(f"cannot read {{{text}}}")
    op, operand, words = found["op"] or "=", found["operand"], words.strip()
    if op in ("contains", "lacks") and not words:
        raise KrpdsError(f"{{{text}}} needs its words, after a colon and a space")
    return Slot(
        _path(found["path"]),
        op,
        found["form"] or ("bare" if found["bare"] else ""),
        operand if words else "",
        words,
        _path(operand) if operand and not words else None,
        bool(found["alternative"]),
        bool(found["tested"]),
    )


def _mark(words: str, text: str) -> Mark:
    tested = text.startswith("?") and text != "?"
    role, _, path = text[tested:].strip().partition(" ")
    if not path and role not in REFERENCES:
        role, path = "", role
    if role and role not in _ROLES:
        raise KrpdsError(f"{role!r} is not among the roles: {', '.join(sorted(_ROLES))}")
    return Mark(words, role, _path(path.strip()), tested)
