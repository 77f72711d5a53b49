"""Read a corpus that is kept as gzipped JSON Lines."""

import gzip
import json
import zlib
from pathlib import Path
from typing import Any

from krpds.errors import KrpdsError

Line = dict[str, Any]


def read_packed(path: Path, fields: tuple[str, ...]) -> list[Line]:
    """Every line must be an object with these fields."""
    if not path.is_file():
        raise KrpdsError(
            f"{path}: not found; run `krpds data {path.parent.name} --from DIR`, or set KRPDS_DATA"
        )
    try:
        with gzip.open(path, "rt", encoding="utf-8") as file:
            lines = [json.loads(line) for line in file if line.strip()]
    except (OSError, EOFError, zlib.error, ValueError, RecursionError) as error:
        raise KrpdsError(f"{path}: not gzipped JSON Lines ({error})") from error
    for place, line in enumerate(lines, 1):
        if not isinstance(line, dict) or not line.keys() >= set(fields):
            raise KrpdsError(f"{path}:{place}: expected an object with {', '.join(fields)}")
    return lines


def grouped(lines: list[Line], field: str) -> dict[str, list[Line]]:
    groups: dict[str, list[Line]] = {}
    for line in lines:
        groups.setdefault(line[field], []).append(line)
    return groups
