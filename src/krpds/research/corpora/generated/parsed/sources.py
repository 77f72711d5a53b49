"""The scenes that graphs are made from: those written as such, and the domains in their form."""

import re
import zlib
from collections.abc import Iterator
from functools import cache
from random import Random

from krpds.errors import KrpdsError
from krpds.plan import Language
from krpds.research.corpora.generated.columns import widen
from krpds.research.corpora.generated.material import Attribute, Kind, Material
from krpds.research.corpora.generated.scene import SCENES, Column, Scene, Sheet, load_scene

_PASSAGE = "passage"


def other_language(language: Language) -> Language:
    return "zh" if language == "en" else "en"


@cache
def scenes(language: Language, held_out: bool) -> list[Scene]:
    """One in ten is held out, by its name, so that adding a scene moves no other."""
    return [scene for scene in _all(language) if (zlib.crc32(scene.name.encode()) % 10 == 0) == held_out]


def _all(language: Language) -> Iterator[Scene]:
    for file in sorted((SCENES / language).glob("*.toml")):
        try:
            yield load_scene(file)
        except KrpdsError as error:
            raise KrpdsError(f"{file.name}: {error}") from error


def domain_scene(material: Material, domain: str, language: Language, random: Random) -> Scene:
    """A scene with no questions. Its columns hold the domain's phrasings."""
    main, *others = material.domains[domain]
    kinds = [widen(main, material, random).kind, *others]
    return Scene(domain, language, {kind.name: _sheet(kind, material, language, random) for kind in kinds})


def plural(noun: str) -> str:
    if not noun[-1:].isascii() or re.search(r"(?<![sui])s$", noun):
        return noun
    if re.search("[^aeiou]y$", noun):
        return f"{noun[:-1]}ies"
    return f"{noun}es" if re.search("(s|x|ch|sh)$", noun) else f"{noun}s"


def _sheet(kind: Kind, material: Material, language: Language, random: Random) -> Sheet:
    nouns = {
        "en": [*map(plural, kind.words["en"]["nouns"])],
        "zh": [n[1:] for n in kind.words["zh"]["nouns"]],
    }
    columns = [_column(f"c{n}", attribute, language, random) for n, attribute in enumerate(kind.attributes)]
    if kind.notes:
        notes = [note[language] for note in kind.notes]
        headings = (
            *material.talk[language]["passage_labels"],
            material.talk[other_language(language)]["passage_labels"][0],
        )
        texts = tuple(note["text"][0].replace("{e}", "It" if language == "en" else "它") for note in notes)
        asked = {"passage": [question for note in notes for question in note["ask"]]}
        columns.append(Column(_PASSAGE, headings, texts, prose=True, words=asked))
    return Sheet(
        kind.name,
        (*nouns[language], nouns[other_language(language)][0]),
        tuple(kind.words[language].get("names", ["<person>"])),
        {column.id: column for column in columns},
    )


def _column(id_: str, attribute: Attribute, language: Language, random: Random) -> Column:
    words = attribute.words[language]
    values = words.get("values", [])
    if values and all(re.search(r"[\[#]", value) for value in values):
        values = [random.choice(values)]  # a column keeps to one format
    headings = (*words["labels"], attribute.words[other_language(language)]["labels"][0])
    return Column(id_, headings, tuple(values), attribute.to or "", attribute.many, words=words)
