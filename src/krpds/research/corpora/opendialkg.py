"""OpenDialKG (Moon et al., ACL 2019): English dialogues in which a turn may follow a path in a graph."""

import csv
import json
from pathlib import Path
from typing import Any

from krpds.errors import KrpdsError
from krpds.research.corpora.dialogue import Bare, Corpus, Dialogue
from krpds.research.corpora.lines import read_lines
from krpds.store import Graph, Triple


def load_opendialkg(data: Path, split: str) -> Corpus:
    """One split. It comes with no graph file, so the graph is the triples of its own paths."""
    path = data / "opendialkg" / f"{split}.csv"
    if not path.is_file():
        raise KrpdsError(
            f"{path}: not found; copy it from github.com/Pascalson/DiffKG-Dialog, or set KRPDS_DATA"
        )
    rows = csv.DictReader(read_lines(path))
    try:
        dialogues = [_dialogue(json.loads(row["Messages"])) for row in rows]
    except (csv.Error, ValueError, LookupError, TypeError, AttributeError) as error:
        raise KrpdsError(f"{path}:{rows.line_num}: not an OpenDialKG dialogue ({error})") from error
    # Sorted, because the order of first use would give away which fact a dialogue says next.
    used = sorted({bare for dialogue in dialogues for gold in dialogue.gold for bare in gold})
    return Corpus(f"opendialkg/{split}", Graph(Triple(*bare, path.name) for bare in used), dialogues)


def _dialogue(messages: list[dict[str, Any]]) -> Dialogue:
    """A speaker chooses a path, then writes the message that uses it."""
    texts, gold = [], []
    chosen: list[Bare] = []
    for message in messages:
        if message["type"] == "chat":
            texts.append(message["message"].strip())
            gold.append(chosen)
            chosen = []
        elif "path" in message["metadata"]:
            chosen = [hop for hop in map(_as_stored, message["metadata"]["path"][1]) if all(hop)]
    return Dialogue(texts, gold)


def _as_stored(hop: list[str]) -> Bare:
    """`~` marks a hop from a triple's tail to its head."""
    start, relation, end = (part.strip() for part in hop)
    return (end, relation[1:], start) if relation.startswith("~") else (start, relation, end)
