"""A study is a folder: a sheet for each rater, the rubric, and the key that says whose each reply is."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from random import Random

from krpds.errors import KrpdsError
from krpds.research.corpora.lines import read_lines
from krpds.research.evaluation.rating.records import read_systems
from krpds.research.evaluation.rating.rubric import MAX_RATERS, RUBRIC
from krpds.research.evaluation.rating.sheets import Stamp, write_blank_sheet
from krpds.storage import settings_from, write_atomically

KEY_VERSION = 1
KEY_FILE = "key.json"


@dataclass(frozen=True)
class Item:
    system: str
    place: str


@dataclass(frozen=True)
class Key:
    version: int
    study: str
    seed: int
    raters: int
    sampled_from: int  # the contexts that every system replied to
    items: tuple[Item, ...]  # item n of a sheet is items[n - 1]

    def __post_init__(self) -> None:
        if not 1 <= self.raters <= MAX_RATERS:
            raise KrpdsError(f"raters must be from 1 to {MAX_RATERS}")


def begin_study(records: Sequence[Path], folder: Path, raters: int, contexts: int, seed: int) -> Key:
    """Every rater gets the same items, in an order of their own that keeps a context's replies together."""
    if taken := [*folder.glob(KEY_FILE), *folder.glob("rubric.md"), *folder.glob("rater-*")]:
        raise KrpdsError(f"{taken[0]}: already exists, and is never written over; give another --out")
    systems = dict(sorted(read_systems(records).items()))
    shared = sorted(set.intersection(*map(set, systems.values())))
    if len(shared) < contexts:
        advice = f"give --contexts {len(shared)}" if shared else "make them with one benchmark and split"
        raise KrpdsError(f"the records have {len(shared)} contexts in common, not {contexts}; {advice}")
    random = Random(seed)
    sampled = random.sample(shared, contexts)
    drawn = [(context, name) for context in sampled for name in random.sample(list(systems), len(systems))]
    shown = [(context.text, context.knowledge, systems[name][context]) for context, name in drawn]
    study = hashlib.sha256(json.dumps([drawn, shown]).encode()).hexdigest()[:8]
    items = tuple(Item(name, context.place) for context, name in drawn)
    key = Key(KEY_VERSION, study, seed, raters, len(shared), items)
    write_atomically(folder / KEY_FILE, (json.dumps(asdict(key), indent=1) + "\n").encode())
    write_atomically(folder / "rubric.md", RUBRIC.encode())
    groups = [range(start, start + len(systems)) for start in range(0, len(items), len(systems))]
    for rater in range(1, raters + 1):
        order = [n for group in random.sample(groups, contexts) for n in random.sample(group, len(group))]
        write_blank_sheet(
            folder / f"rater-{rater}.csv", Stamp(study, rater), {n + 1: shown[n] for n in order}
        )
    return key


def read_key(folder: Path) -> Key:
    path = folder / KEY_FILE
    text = "\n".join(read_lines(path))
    try:
        values = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise KrpdsError(f"{path}: not valid JSON ({error})") from error
    if not isinstance(values, dict) or values.get("version") != KEY_VERSION:
        raise KrpdsError(f"{path}: not the key of a study by this version of krpds")
    return settings_from(Key, values, str(path))
