"""From a file to its bytes, and from bytes to text."""

import math
from decimal import Decimal
from pathlib import Path

from charset_normalizer import from_bytes

from krpds.errors import KrpdsError
from krpds.readers.limits import MAX_FILE_BYTES, MAX_LINE_CHARACTERS
from krpds.readers.reading import SURROGATE, Origin

_ENCODINGS = ["utf_8", "utf_16", "gb18030", "cp1252"]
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
                raise KrpdsError(f"{path}: the file is empty")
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


def read_text(origin: Origin, encoding: str | None) -> str:
    """The file's text, with no byte-order mark and one kind of line end."""
    data = read_bytes(origin.path)
    text = _detect(data, origin) if encoding is None else _decode(data, encoding, origin)
    if 4 * text.count("\0", 0, _SAMPLE) > len(text[:_SAMPLE]):
        raise origin.error(1, "not text, or UTF-16 with no byte-order mark: try --encoding utf-16-le")
    text = text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    if not text or text.isspace():
        raise KrpdsError(f"{origin.path}: the file is empty")
    return text


def _detect(data: bytes, origin: Origin) -> str:
    """Of the encodings that fit, take UTF-8: by its score alone, one "½" makes a file Windows-1252."""
    fitting = from_bytes(data, cp_isolation=_ENCODINGS, threshold=math.inf, preemptive_behaviour=False)
    match = min(fitting, key=lambda fit: fit.encoding != "utf_8", default=None)
    if match is None:
        raise KrpdsError(f"{origin.path}: not text in UTF-8, UTF-16, GBK or Windows-1252; give --encoding")
    if match.encoding != "utf_8":
        origin.remarks.append(f"decoded as {match.encoding.replace('_', '-')} (--encoding changes that)")
    return _decode(data, match.encoding, origin)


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
