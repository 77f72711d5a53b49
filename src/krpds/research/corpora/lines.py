"""Read a UTF-8 file as lines, with errors that name the place."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from krpds.errors import KrpdsError
from krpds.readers.text import check_size

Item = TypeVar("Item")


def read_lines(path: Path) -> list[str]:
    """Blank lines are kept. `str.splitlines` would also split at characters that a text may hold."""
    try:
        check_size(path)
        text = path.read_bytes().decode("utf-8-sig")
    except OSError as error:
        raise KrpdsError(f"{path}: cannot be read ({error.strerror})") from error
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise KrpdsError(f"{path}:{line}: not valid UTF-8; save the file as UTF-8") from error
    if not text:
        raise KrpdsError(f"{path}: the file is empty")
    end = "\n" if "\n" in text else "\r"
    return [line.removesuffix("\r") for line in text.removesuffix(end).split(end)]


def read_each_line(
    path: Path, read: Callable[[object, int], Item], number: Callable[[str], object] | None = None
) -> list[Item]:
    """`read` takes each line's JSON value and its place, from 1. `number` may replace `int` and `float`."""
    items = []
    for place, line in enumerate(read_lines(path), 1):
        if not line.strip():
            continue
        try:
            items.append(read(json.loads(line, parse_int=number, parse_float=number), place))
        except json.JSONDecodeError as error:
            raise KrpdsError(f"{path}:{place}: not JSON ({error.msg}, column {error.colno})") from error
        except RecursionError as error:
            raise KrpdsError(f"{path}:{place}: the JSON is nested too deeply") from error
        except ValueError as error:  # a KrpdsError, or an integer of too many digits
            raise KrpdsError(f"{path}:{place}: {error}") from error
    return items
