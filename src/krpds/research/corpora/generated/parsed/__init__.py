"""Generated graphs, with conversations whose turns are labelled with frames. They train the parser."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from itertools import count as counted
from random import Random

from krpds.plan import Language
from krpds.research.corpora.generated.material import Material, load_material
from krpds.research.corpora.generated.parsed.cells import TODAY, Inventor
from krpds.research.corpora.generated.parsed.directions import direction_scene
from krpds.research.corpora.generated.parsed.layout import lay_out
from krpds.research.corpora.generated.parsed.openings import Openings
from krpds.research.corpora.generated.parsed.sample import Sample, Unfit
from krpds.research.corpora.generated.parsed.sources import domain_scene, scenes
from krpds.research.corpora.generated.parsed.tables import Builder
from krpds.research.corpora.generated.parsed.talks import Talk
from krpds.research.corpora.parses import Parse, Parsed

__all__ = ["TODAY", "generated_parses"]

_TURNS_A_GRAPH = 70
_CHINESE = 0.35
_FROM_DOMAINS = 0.18
_DIRECTIONS = 0.14
_material = cache(load_material)


def generated_parses(count: int, seed: int, held_out: bool = False) -> Iterator[Parsed]:
    """`count` turns in all. With `held_out`, they come from scenes and domains that training never sees."""
    material = _material(held_out)
    for number in counted():
        if count <= 0:
            return
        random = Random(f"{seed}/{held_out}/{number}")
        with suppress(Unfit):
            openings = Openings(_sample(material, held_out, random), material, random)
            conversations: list[list[Parse]] = []
            rest = max(count - _TURNS_A_GRAPH, 0)
            while count > rest:
                conversations.append(Talk(openings, random).turns()[:count])
                count -= len(conversations[-1])
            yield Parsed("generated", openings.sample.graph, conversations)


def _sample(material: Material, held_out: bool, random: Random) -> Sample:
    language: Language = "zh" if random.random() < _CHINESE else "en"
    written = scenes(language, held_out)
    if (chance := random.random()) < _DIRECTIONS:
        scene, written = direction_scene(language, random), []
    elif chance < _DIRECTIONS + _FROM_DOMAINS:
        scene, written = domain_scene(material, random.choice(list(material.domains)), language, random), []
    else:
        scene = random.choice(written)
    layout = lay_out(scene, written, random)
    inventor = Inventor(material, language, random)
    return Sample(layout, Builder(layout, inventor, random).graph(), inventor)
