"""The systems' replies, from the files of `krpds eval --records`."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from krpds.errors import KrpdsError
from krpds.research.corpora.lines import read_lines

_NEWEST_VERSION = 1


class Context(NamedTuple):
    place: str
    text: str  # a line for each turn
    knowledge: str  # a line for each gold triple


def read_systems(paths: Sequence[Path]) -> dict[str, dict[Context, str]]:
    """A system is named by its file, with the folder where two files have one name."""
    if len({path.resolve() for path in paths}) < len(paths):
        raise KrpdsError("a file of records is given twice")
    stems = [path.stem for path in paths]
    return {path.stem if stems.count(path.stem) == 1 else str(path): _replies(path) for path in paths}


def _replies(path: Path) -> dict[Context, str]:
    replies = {}
    for number, line in enumerate(read_lines(path), 1):
        if not line.strip():
            continue
        try:
            record = json.loads(line)
            if record["version"] > _NEWEST_VERSION:
                raise KrpdsError(f"{path}:{number}: format version {record['version']} needs a newer krpds")
            turns = (
                f"{'User' if turn['role'] == 'user' else 'Bot'}: {_one_line(turn['content'])}"
                for turn in record["context"]
            )
            triples = (" / ".join(map(_one_line, triple)) for triple in record["gold"])
            context = Context(_one_line(record["place"]), "\n".join(turns), "\n".join(triples))
            reply = _one_line(record["reply"]["text"])
        except KrpdsError:
            raise
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
            raise KrpdsError(f"{path}:{number}: not a whole record of `krpds eval --records`") from error
        if context in replies:
            raise KrpdsError(
                f"{path}:{number}: a second reply at {context.place}; give a file for each system"
            )
        replies[context] = reply
    return replies


def _one_line(text: str) -> str:
    return " ".join(text.split())
