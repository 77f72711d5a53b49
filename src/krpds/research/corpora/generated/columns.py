"""Columns that a graph gains beyond its domain's own: those that are easily mistaken for one another."""

from collections.abc import Mapping
from dataclasses import replace
from random import Random
from typing import NamedTuple

from krpds.plan import Language
from krpds.research.corpora.generated.material import LANGUAGES, Attribute, Family, Kind, Material

_WITH_A_FAMILY = 0.6
_WAYS_TO_REACH = ("email", "website", "fax", "postcode")

Qualifier = Mapping[Language, list[str]]  # the word of the column's name, then other words for it


class Widened(NamedTuple):
    kind: Kind
    chances: dict[Attribute, float]  # that the graph has each of the added columns


def widen(kind: Kind, material: Material, random: Random) -> Widened:
    """A user asks about the added attributes too, so those without a column make near misses."""
    attributes, chances = list(kind.attributes), dict[Attribute, float]()
    if {"phone", "address"} & {attribute.name for attribute in attributes}:
        nouns = {noun for attribute in attributes for noun in attribute.words["en"]["nouns"]}
        ways = [material.common[name] for name in _WAYS_TO_REACH]
        chances |= {way: 0.25 for way in ways if nouns.isdisjoint(way.words["en"]["nouns"])}
    if not kind.person and random.random() < _WITH_A_FAMILY:
        [family] = random.choices(material.families, [family.weight for family in material.families])
        plain = [attribute for attribute in attributes[1:] if attribute.name in family.replaces]
        attributes = [attribute for attribute in attributes if attribute not in plain]
        beside = family.beside and bool(plain) and random.random() < 0.6
        chances |= dict.fromkeys(plain if beside else (), 1.0)
        chances |= dict.fromkeys(_members(family, kind, random), 0.5 if beside else 0.8)
    return Widened(replace(kind, attributes=[*attributes, *chances]), chances)


def _members(family: Family, kind: Kind, random: Random) -> list[Attribute]:
    labels = {language: random.choice(family.words[language]["labels"]) for language in LANGUAGES}
    count = len(family.words["en"]["qualifiers"])
    places = random.sample(range(count), random.randint(3, 4))
    if family.own_kind and 0 not in places:  # the commonest of them, which the others must be told from
        places[0] = 0
    qualifiers = [
        {language: family.words[language]["qualifiers"][place].split("~") for language in LANGUAGES}
        for place in places
    ]
    members = [_member(family, labels, qualifier, None) for qualifier in qualifiers]
    own: Qualifier = {
        "en": [f"{noun}s" for noun in kind.words["en"]["nouns"]],
        "zh": [noun[1:] for noun in kind.words["zh"]["nouns"]],
    }
    taken = {word for qualifier in qualifiers for words in qualifier.values() for word in words}
    if family.own_kind and taken.isdisjoint(own["en"] + own["zh"]):
        members[-1:] = [_member(family, labels, own, kind.name)]
    return members


def _member(
    family: Family, labels: Mapping[Language, str], qualifier: Qualifier, to: str | None
) -> Attribute:
    words = {}
    for language in LANGUAGES:
        frames, (word, *others) = family.words[language], qualifier[language]
        said = [word] * (len(others) + 1) + others
        words[language] = {
            "labels": [labels[language].replace("{q}", word)],
            "values": [frame.replace("{q}", word) for frame in frames["values"]],
            **{use: [f.replace("{q}", q) for f in frames[use] for q in said] for use in ("ask", "nouns")},
        }
    return Attribute(qualifier["en"][0], words, to, family.many)
