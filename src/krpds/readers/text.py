"""From a file to its bytes, and from bytes to text."""

import math
import re
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from pathlib import Path

import chardet

from krpds.errors import KrpdsError
from krpds.readers.limits import MAX_FILE_BYTES, MAX_LINE_CHARACTERS
from krpds.readers.reading import SURROGATE, NoFactsError, Origin

_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "cp1252"]
_OTHER_SCRIPTS = ["gb18030", "big5", "cp932", "cp949", "cp1251"]
_OTHER_SCRIPT = re.compile(rb"[\x80-\xff]{2}|[\x81-\x9f][@-~][\x81-\x9f]")  # which a lone ° or £ is not
_CLEAR_LEAD = 1.5  # of the best encoding's score over the next
_SAMPLE = 1000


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


def read_bytes(path: Path) -> bytes:
    check_file(path)
    try:
        return path.read_bytes()
    except OSError as error:
        raise KrpdsError(f"{path}: cannot be read ({error.strerror})") from error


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


def read_text(origin: Origin, encoding: str | None) -> str:
    """The file's text, with no byte-order mark and one kind of line end."""
    data = read_bytes(origin.path)
    text = _detect(data, origin) if encoding is None else _decode(data, encoding, origin)
    if 4 * text.count("\0", 0, _SAMPLE) > len(text[:_SAMPLE]):
        raise origin.error(1, "not text, or UTF-16 with no byte-order mark: try --encoding utf-16-le")
    text = text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    if not text or text.isspace():
        raise NoFactsError(f"{origin.path}: the file is empty")
    return text


def _detect(data: bytes, origin: Origin) -> str:
    telling = b"\n".join(line for line in data.splitlines() if not line.isascii())
    best, *others = chardet.detect_all(
        telling,
        ignore_threshold=True,
        max_bytes=len(data),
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
    return _decode(data, encoding, origin)


def _decode(data: bytes, encoding: str, origin: Origin) -> str:
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        line = data[: error.start].decode(encoding, "replace").count("\n") + 1
        raise origin.error(line, f"not valid {encoding} ({error.reason}); check --encoding") from error
    except (LookupError, ValueError) as error:
        raise KrpdsError(f"{origin.path}: cannot decode with the encoding {encoding!r}") from error
    if half := SURROGATE.search(text):
        raise origin.error(text.count("\n", 0, half.start()) + 1, f"not valid {encoding} (a lone surrogate)")
    return text


def split_lines(text: str, origin: Origin) -> list[str]:
    """Split at line feeds alone: `str.splitlines` also splits at characters that a value may hold."""
    lines = text.split("\n")
    for number, line in enumerate(lines, 1):
        if len(line) > MAX_LINE_CHARACTERS:
            raise origin.error(number, f"longer than the limit of {MAX_LINE_CHARACTERS:,} characters")
    return lines
