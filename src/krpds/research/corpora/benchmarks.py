"""Link-prediction benchmarks: UMLS as ConvE keeps it, and FB15k-237 as OpenKE does."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from krpds.errors import KrpdsError
from krpds.research.corpora.dialogue import Bare
from krpds.research.corpora.lines import read_lines

SPLITS = ("train", "valid", "test")
_SOURCES = {
    "umls": "umls.tar.gz of github.com/TimDettmers/ConvE",
    "fb15k237": "benchmarks/FB15K237 of github.com/thunlp/OpenKE",
}


@dataclass(frozen=True)
class LinkBenchmark:
    name: str
    splits: Mapping[str, Sequence[Bare]]


def load_link_benchmark(data: Path, name: str) -> LinkBenchmark:
    if name not in _SOURCES:
        raise KrpdsError(f"unknown corpus {name!r}; the choices are {', '.join(_SOURCES)}")
    read, ending = (_read_names, ".txt") if name == "umls" else (_read_ids, "2id.txt")
    paths = {split: data / name / f"{split}{ending}" for split in SPLITS}
    for path in paths.values():
        if not path.is_file():
            raise KrpdsError(f"{path}: not found; copy it from {_SOURCES[name]}, or set KRPDS_DATA")
    return LinkBenchmark(name, {split: read(path) for split, path in paths.items()})


def _read_names(path: Path) -> list[Bare]:
    return _rows(path, read_lines(path), 1)


def _read_ids(path: Path) -> list[Bare]:
    """A count, then `head tail relation` ids, which serve as the names."""
    count, *lines = read_lines(path)
    rows = _rows(path, lines, 2)
    if count.strip() != str(len(rows)):
        raise KrpdsError(f"{path}:1: expected the count of the triples that follow, which is {len(rows)}")
    return [(head, relation, tail) for head, tail, relation in rows]


def _rows(path: Path, lines: Sequence[str], first: int) -> list[Bare]:
    rows = []
    for number, line in enumerate(lines, first):
        fields = line.split()
        if len(fields) == 3:
            rows.append((fields[0], fields[1], fields[2]))
        elif fields:
            raise KrpdsError(f"{path}:{number}: expected 3 fields, not {len(fields)}")
    if not rows:
        raise KrpdsError(f"{path}: holds no triples")
    return rows
