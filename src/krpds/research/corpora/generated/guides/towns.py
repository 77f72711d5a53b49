"""A guide to an invented town: its sights, with passages and neighbours, or its offices, with what they do.

In [town], %w is a word, %s a sort of place, %n a name, %a an area and %t a topic, a pastime or an errand.
"""

import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from random import Random

from krpds.plan import Language
from krpds.readers.reading import Origin
from krpds.readers.table import Row, Table
from krpds.research.corpora.generated.material import Material
from krpds.research.corpora.generated.naming import Namer
from krpds.research.corpora.generated.parsed.phrases import expanded, phrase
from krpds.store import Graph, Triple

_KEPT = {"address": 0.95, "phone": 0.85, "hours": 0.9, "price": 0.9, "about": 0.8, "nearby": 0.75}
_KEPT |= {"duration": 0.4, "founder": 0.45, "manager": 0.4, "opened": 0.3, "rating": 0.4, "website": 0.2}
_KEPT |= {"parking": 0.15, "area": 0.2, "features": 0.35}
_OF_OFFICES = {"address": 0.95, "phone": 0.9, "hours": 0.85, "manager": 0.6, "website": 0.2, "price": 0.1}
_DONE_TO = {"en": ("", "", "", " advice", " enquiries"), "zh": ("", "", "办理", "咨询", "申请", "查询")}
_STAFF = {"en": ("staff", "name", "job title", "department"), "zh": ("人员", "姓名", "职务", "部门")}
_OFFICE_FILES = {
    "en": ("offices", "services", "teams", "directory"),
    "zh": ("部门", "服务", "办事指南", "data"),
}
_FILES = {"en": ("guide", "places", "sights", "kb", "data"), "zh": ("景点", "kb", "地点", "data")}


@dataclass(frozen=True)
class Guide:
    graph: Graph
    language: Language
    headings: Mapping[str, str]  # by what they hold, as in [headings]
    areas: tuple[str, ...]
    of_offices: bool = False


@cache
def lists(language: Language) -> dict[str, dict[str, list[str]]]:
    tables = tomllib.loads((Path(__file__).parent / f"{language}.toml").read_text(encoding="utf-8"))
    return {
        name: {use: re.split(r"[|\n]", text) for use, text in table.items()} for name, table in tables.items()
    }


def pick(language: Language, table: str, use: str, random: Random) -> str:
    return expanded(random.choice(lists(language)[table][use]), random, str)


class Town:
    def __init__(self, material: Material, language: Language, random: Random) -> None:
        self._language, self._random, self._namer = language, random, Namer(material, language, random)
        self._of_offices, self._brief = random.random() < 0.27, random.random() < 0.4
        self._as_table = random.random() < (0.85 if self._of_offices else 0.5)
        shares = _OF_OFFICES if self._of_offices else _KEPT
        roles = [role for role, share in shares.items() if random.random() < share]
        roles += [random.choice(["about", "services"])] * self._of_offices
        roles += ["type"] * (random.random() < (0.75 if self._as_table else 0.15))
        roles += [] if self._as_table else ["attraction", "birthplace", "occupation"]
        random.shuffle(roles)
        self._headings = {role: pick(language, "headings", role, random) for role in roles}
        self._areas = tuple({self._made("area"): None for _ in range(4)})
        sorts = lists(language)["town"]["offices" if self._of_offices else "sorts"]
        self._sorts = random.sample(sorts, random.randint(4, min(10, len(sorts))))
        self._errands: dict[str, list[str]] = {}

    def guide(self) -> Guide:
        random, headings = self._random, self._headings
        sorts: dict[str, str] = {}
        for _ in range(random.choice([5, 7, 10, 14, 25, 45])):
            name = self._name(sort := random.choice(self._sorts))
            if "type" in headings and random.random() < 0.3:
                name = self._namer.word() + self._namer.word().lower()
            branches = [self._made("branch", n=name) for _ in range(2)] if random.random() < 0.14 else [name]
            sorts |= dict.fromkeys(branches, sort)
        places = {name: self._cells(name, sort, list(sorts)) for name, sort in sorts.items()}
        file = random.choice((_OFFICE_FILES if self._of_offices else _FILES)[self._language])
        if self._as_table:
            rows = [
                Row(file, [name, *(cells.get(role, "") for role in headings)])
                for name, cells in places.items()
            ]
            name = "name" if self._language == "en" else "名称"
            table = Table(file, Origin(Path(f"{file}.csv")), [name, *headings.values()], rows)
            staffed = self._of_offices and random.random() < 0.5
            graph = Graph.from_tables([table, *([self._staff(places)] if staffed else [])])
        else:
            facts = (*places.items(), *self._others(places, sorts).items())
            graph = Graph(
                Triple(name, headings.get(role, role), value, f"{file}.jsonl")
                for name, cells in facts
                for role, values in cells.items()
                for value in values
            )
        return Guide(graph, self._language, headings, self._areas, self._of_offices)

    def _name(self, sort: str) -> str:
        if not self._of_offices:
            return self._made("name", s=sort)
        errands = self._random.sample(lists(self._language)["town"]["errands"], self._random.randint(2, 4))
        name = self._made("office", s=sort, t=errands[0].title())
        self._errands[name] = errands
        return name

    def _staff(self, places: Mapping[str, Mapping[str, list[str]]]) -> Table:
        file, *headings = _STAFF[self._language]
        rows = [
            Row(file, [person, pick(self._language, "values", "occupation", self._random), office])
            for office, cells in places.items()
            for person in (*cells.get("manager", ()), self._namer.person())
        ]
        return Table(file, Origin(Path(f"{file}.csv")), headings, rows)

    def _about(self, name: str, errands: list[str]) -> str:
        random, language = self._random, self._language
        uses = random.choices(["topic", "topic", "pastime"], k=random.randint(1, 3))
        things = errands if self._of_offices else [pick(language, "town", f"{use}s", random) for use in uses]
        if self._of_offices or self._brief:
            listed = (
                "、".join(things) if language == "zh" else " and ".join(", ".join(things).rsplit(", ", 1))
            )
            prose = [self._made("of_errands" if self._of_offices else "brief", t=listed)]
        else:
            prose = [self._made("opening", n=name)]
            prose += [self._made(f"of_{use}", t=thing) for use, thing in zip(uses, things, strict=True)]
        if not self._of_offices and random.random() < 0.35:
            prose.append(self._made("of_quality", t=pick(language, "town", "qualities", random)))
        return (" " * (language == "en")).join(prose)

    def _made(self, use: str, **given: str) -> str:
        text = pick(self._language, "town", use, self._random)
        return self._namer.value(re.sub("%([a-z])", lambda at: given.get(at[1]) or self._namer.word(), text))

    def _cells(self, name: str, sort: str, names: list[str]) -> dict[str, list[str]]:
        random, language, area = self._random, self._language, self._random.choice(self._areas)
        errands = self._errands.get(name) or random.sample(lists(language)["town"]["errands"], 2)
        others = [other for other in names if other != name]
        cells = {
            "address": [self._made("address", a=area)],
            "hours": [self._namer.value(phrase("hours", language, random))],
            "about": [self._about(name, errands)],
            "services": [errand + random.choice(_DONE_TO[language]) for errand in errands],
            "nearby": random.sample(others, min(len(others), random.randint(1, 5))),
            "founder": [self._namer.person()],
            "manager": [self._namer.person()],
            "type": [sort.lower()],
            "area": [area],
            "features": random.sample(lists(language)["values"]["features"], random.randint(1, 4)),
        }
        for role in ("phone", "price", "duration", "opened", "rating", "website", "parking"):
            cells[role] = [self._namer.value(pick(language, "values", role, random))]
        return {role: cells[role] for role in self._headings if role in cells and random.random() < 0.93}

    def _others(
        self, places: Mapping[str, Mapping[str, list[str]]], sorts: Mapping[str, str]
    ) -> dict[str, dict[str, list[str]]]:
        """The people, and now and then the town, which may also list one sort of place under its own word."""
        random, others = self._random, {}
        for cells in places.values():
            for person in (*cells.get("founder", ()), *cells.get("manager", ())):
                job = pick(self._language, "values", "occupation", random)
                others[person] = {"birthplace": [self._namer.word("cities")], "occupation": [job]}
        if random.random() < 0.55:
            name = self._namer.word() + ("mouth" if self._language == "en" else "镇")
            others[name] = {"attraction": random.sample(list(places), min(len(places), random.randint(2, 5)))}
            others[name] |= {"about": [self._made("town", n=name)]} if "about" in self._headings else {}
            if (sort := random.choice(self._sorts)) in sorts.values():
                others[name][sort.lower()] = [place for place in places if sorts[place] == sort]
        return others
