"""From a file to its bytes, and from bytes to text."""

import codecs
import io
import math
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from pathlib import Path

import chardet

from krpds import progress
from krpds.errors import KrpdsError
from krpds.readers.limits import MAX_FILE_BYTES, MAX_LINE_CHARACTERS
from krpds.readers.reading import SURROGATE, NoFactsError, Origin

_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "cp1252"]
_OTHER_SCRIPTS = ["gb18030", "big5", "cp932", "cp949", "cp1251"]
_OTHER_SCRIPT = re.compile(rb"[\x80-\xff]{2}|[\x81-\x9f][@-~][\x81-\x9f]")  # which a lone ° or £ is not
_CLEAR_LEAD = 1.5  # of the best encoding's score over the next
_SAMPLE = 1000
_BLOCK = 2**20
_MOST_TELLING = 2**22  # bytes, of the lines that are not ASCII


def check_size(path: Path) -> None:
    if (size := path.stat().st_size) > MAX_FILE_BYTES:
        raise KrpdsError(f"{path}: {size:,} bytes is over the limit of {MAX_FILE_BYTES:,}")


def check_file(path: Path) -> None:
    """That it is a readable file, neither empty nor too large."""
    try:
        check_size(path)
        if not path.is_file():
            raise KrpdsError(f"{path}: not a regular file")
        with path.open("rb") as stream:
            if not stream.read(1):
                raise NoFactsError(f"{path}: the file is empty")
    except FileNotFoundError:
        raise KrpdsError(f"{path}: no such file") from None
    except OSError as error:
        raise KrpdsError(f"{path}: cannot be read ({error.strerror})") from error


@contextmanager
def _opened(path: Path) -> Iterator[io.BufferedReader]:
    check_file(path)
    try:
        with path.open("rb") as stream:
            yield stream
    except OSError as error:
        raise KrpdsError(f"{path}: cannot be read ({error.strerror})") from error


def read_bytes(path: Path) -> bytes:
    with _opened(path) as stream:
        return stream.read()


def number_text(number: float) -> str:
    """A stored binary number without an exponent, to the 15 digits that are sure; "" if it is not finite."""
    if not math.isfinite(number):
        return ""
    return f"{Decimal(f'{number:.15g}' if number % 1 else repr(number)).normalize():f}"


def time_text(value: date | time | timedelta) -> str:
    """Such as 2019-03-05, 2019-03-05 08:30, 08:30 or 36:00."""
    if isinstance(value, datetime):
        clock = time_text(value.time())
        zone = value.isoformat(timespec="minutes")[16:]
        return value.date().isoformat() + ("" if clock == "00:00" and not zone else f" {clock}{zone}")
    if isinstance(value, date):
        return value.isoformat()
    span = datetime.combine(date.min, value, None) - datetime.min if isinstance(value, time) else value
    minutes, seconds = divmod(round(abs(span.total_seconds())), 60)
    return f"{'-' * (span < timedelta())}{minutes // 60:02}:{minutes % 60:02}" + (
        f":{seconds:02}" if seconds else ""
    )


class TextFile:
    """Text with no byte-order mark and one kind of line end. Each iteration streams its lines from disk."""

    def __init__(self, origin: Origin, encoding: str | None) -> None:
        self._origin = origin
        self._encoding = _detect(origin) if encoding is None else encoding

    def read(self) -> str:
        return "".join(self.blocks())

    def __iter__(self) -> Iterator[str]:
        return split_lines(self.blocks(), self._origin)

    def blocks(self) -> Iterator[str]:
        origin, line, empty = self._origin, 1, True
        for number, text in enumerate(self._decoded()):
            if not text.isascii() and (half := SURROGATE.search(text)):
                cause = f"not valid {self._encoding} (a lone surrogate)"
                raise origin.error(line + text.count("\n", 0, half.start()), cause)
            if not number:
                if 4 * text.count("\0", 0, _SAMPLE) > len(text[:_SAMPLE]):
                    raise origin.error(
                        1, "not text, or UTF-16 with no byte-order mark: try --encoding utf-16-le"
                    )
                text = text.lstrip("\ufeff")
            line, empty = line + text.count("\n"), empty and not text.strip()
            yield from [text] * bool(text)
        if empty:
            raise NoFactsError(f"{origin.path}: the file is empty")

    def _decoded(self) -> Iterator[str]:
        path = self._origin.path
        with _opened(path) as stream:
            size, encoding = path.stat().st_size, self._encoding
            try:
                unmarked = not stream.peek().startswith((codecs.BOM_LE, codecs.BOM_BE, codecs.BOM_UTF32_BE))
                if unmarked and (name := codecs.lookup(encoding).name) in ("utf-16", "utf-32"):
                    encoding = f"{name}-le"
                text = io.TextIOWrapper(stream, encoding)
                while block := text.read(_BLOCK):
                    progress.report(f"Reading {path.name}", stream.tell() / size)
                    yield block
            except UnicodeDecodeError as error:
                before = read_bytes(path)[: stream.tell() - len(error.object) + error.start]
                line = before.decode(encoding, "replace").count("\n") + 1
                cause = f"not valid {self._encoding} ({error.reason}); check --encoding"
                raise self._origin.error(line, cause) from error
            except (LookupError, ValueError) as error:
                raise KrpdsError(f"{path}: cannot decode with the encoding {self._encoding!r}") from error


def read_text(origin: Origin, encoding: str | None) -> str:
    return TextFile(origin, encoding).read()


def _telling_lines(path: Path) -> bytes:
    lines: list[bytes] = []
    size = 0
    with _opened(path) as stream:
        while size < _MOST_TELLING and (block := stream.read(_BLOCK) + stream.readline()):
            found = [] if block.isascii() else [line for line in block.splitlines() if not line.isascii()]
            lines += found
            size += sum(map(len, found))
    return b"\n".join(lines)


def _detect(origin: Origin) -> str:
    telling = _telling_lines(origin.path)
    best, *others = chardet.detect_all(
        telling,
        ignore_threshold=True,
        max_bytes=len(telling) + 1,
        compat_names=False,
        include_encodings=_ENCODINGS + _OTHER_SCRIPTS * bool(_OTHER_SCRIPT.search(telling)),
        no_match_encoding=None,
    )
    if (encoding := best["encoding"]) is None:
        raise KrpdsError(
            f"{origin.path}: not text, or in an encoding that is not recognised; give --encoding"
        )
    if others and others[0]["confidence"] * _CLEAR_LEAD > best["confidence"]:
        cause = f"not UTF-8, and may be {encoding} or {others[0]['encoding']}"
        raise KrpdsError(f"{origin.path}: {cause}; give --encoding, or save it as UTF-8")
    if not encoding.startswith("utf-8"):
        origin.remarks.append(f"decoded as {encoding} (--encoding changes that)")
    return encoding


def split_lines(blocks: Iterable[str], origin: Origin) -> Iterator[str]:
    """Split at line feeds alone: `str.splitlines` also splits at characters that a value may hold."""
    done, lines = 0, [""]
    for block in blocks:
        lines = (lines[-1] + block).split("\n")
        if len(longest := max(lines, key=len)) > MAX_LINE_CHARACTERS:
            cause = f"longer than the limit of {MAX_LINE_CHARACTERS:,} characters"
            raise origin.error(done + lines.index(longest) + 1, cause)
        yield from lines[:-1]
        done += len(lines) - 1
    yield lines[-1]
