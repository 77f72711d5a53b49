"""The generator's model-written material: domains, shared attributes and frames of talk."""

import tomllib
import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from krpds.plan import Language

LANGUAGES: tuple[Language, ...] = ("en", "zh")
HELD_OUT_DOMAINS = frozenset({"conferences", "insurance", "parks", "pets"})
_FOLDER = Path(__file__).parent
_PHRASINGS = frozenset(
    {"ask", "noun_ask", "noun_follow", "two_ask", "ellipsis", "reverse_ask", "chat", "compare"}
)

Words = Mapping[Language, Mapping[str, list[str]]]  # by language and use, the alternatives


@dataclass(frozen=True, eq=False)
class Attribute:
    name: str
    words: Words
    to: str | None = None  # the kind that its values are, if they are entities
    many: bool = False


@dataclass(frozen=True, eq=False)
class Kind:
    name: str
    words: Words
    person: bool
    attributes: list[Attribute]
    notes: list[Words]  # sentences for a passage, with the questions that they answer


@dataclass(frozen=True)
class Family:
    """Columns that differ in one word. families.toml explains the fields."""

    words: Words
    weight: float
    replaces: list[str]
    many: bool
    beside: bool
    own_kind: bool


@dataclass(frozen=True)
class Material:
    domains: dict[str, list[Kind]]  # the main kind comes first
    common: dict[str, Attribute]
    families: list[Family]
    talk: Words


def load_material(held_out: bool) -> Material:
    """The material for training, or the domains and phrasings that are held out from it."""

    def words(table: Mapping[str, Any]) -> Words:
        return {
            language: {
                use: _alternatives(use, text, held_out) for use, text in table.get(language, {}).items()
            }
            for language in LANGUAGES
        }

    def attribute(name: str, table: Mapping[str, Any]) -> Attribute:
        return Attribute(name, words(table), table.get("to"), table.get("many", False))

    def kind(name: str, table: Mapping[str, Any]) -> Kind:
        own = [attribute(*item) for item in table.get("attributes", {}).items()]
        shared = [common[name] for name in table.get("common", "").split("|") if name]
        notes = [words(note) for note in table.get("notes", [])]
        return Kind(name, words(table), table.get("person", False), own + shared, notes)

    def family(table: Mapping[str, Any]) -> Family:
        flags = (table.get(flag, False) for flag in ("many", "beside", "own_kind"))
        return Family(words(table), table["weight"], table.get("replaces", "").split("|"), *flags)

    common = {name: attribute(name, table) for name, table in _read(_FOLDER / "common.toml").items()}
    domains = {
        path.stem: [kind(*item) for item in _read(path).items()]
        for path in sorted(_FOLDER.glob("domains/*.toml"))
        if (path.stem in HELD_OUT_DOMAINS) == held_out
    }
    families = [family(table) for table in _read(_FOLDER / "families.toml").values()]
    return Material(domains, common, families, words(_read(_FOLDER / "talk.toml")))


def _read(path: Path) -> dict[str, Any]:
    return tomllib.loads(path.read_text(encoding="utf-8"))


def _alternatives(use: str, text: str, held_out: bool) -> list[str]:
    """Of a long list of phrasings, one in ten is held out."""
    options = text.split("|")
    if use not in _PHRASINGS or len(options) < 10:
        return options
    return [option for option in options if (zlib.crc32(option.encode()) % 10 == 0) == held_out] or options
