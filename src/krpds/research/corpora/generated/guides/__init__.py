"""Visitors' conversations about towns, labelled with frames: wishes, "the museum", and what no guide has."""

import re
from collections.abc import Iterator
from itertools import count as counted
from random import Random

from krpds.plan import Language
from krpds.research.corpora.generated.guides.lines import Facts
from krpds.research.corpora.generated.guides.towns import Guide, Town
from krpds.research.corpora.generated.guides.visits import Visit
from krpds.research.corpora.generated.material import load_material
from krpds.research.corpora.parses import Parse, Parsed
from krpds.store import Graph

_TURNS_A_TOWN = 70
_KDCONV = {"address": "地址", "phone": "电话", "hours": "开放时间", "price": "门票", "about": "Information"}
_KDCONV |= {"duration": "建议游玩时间", "nearby": "周边景点"}


def town_parses(count: int, seed: int) -> Iterator[Parsed]:
    """About `count` turns in all."""
    material = load_material(held_out=False)
    for number in counted():
        if number * _TURNS_A_TOWN >= count:
            return
        random = Random(f"town/{seed}/{number}")
        language: Language = "zh" if random.random() < 0.4 else "en"
        yield _visits(Town(material, language, random).guide(), _TURNS_A_TOWN, random)


def sight_parses(graph: Graph, count: int, seed: int) -> Parsed:
    """The same visitors, on KdConv's graph of sights, where most words are in some name or passage."""
    addresses = graph.sample_values(_KDCONV["address"], 300)
    areas = {found[1] for text in addresses if (found := re.search("市(..[区县])", text))}
    return _visits(Guide(graph, "zh", _KDCONV, tuple(sorted(areas))), count, Random(f"sights/{seed}"))


def _visits(guide: Guide, count: int, random: Random) -> Parsed:
    facts = Facts(guide)
    conversations: list[list[Parse]] = []
    while facts.places and sum(map(len, conversations)) < count:
        conversations.append(Visit(facts, random).turns())
    return Parsed("guides", guide.graph, conversations)
