"""CrossWOZ (Zhu et al., TACL 2020): its three tables as one graph, and the turns that ask of them."""

import json
import re
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from krpds.errors import KrpdsError
from krpds.messages import RECENT_TURNS, Turn
from krpds.research.corpora.dialogue import Bare
from krpds.store import Graph

_TABLES = ("attractions.json", "hotels.json", "restaurants.json")
_KINDS = ("景点", "酒店", "餐馆")
_DIALOGUES = "val.json"
_DOMAINS = frozenset(("酒店", "餐馆"))
_NAME = "名称"
Message = dict[str, Any]


@dataclass(frozen=True)
class Request:
    """A user's turn that asks for attributes of a hotel or a restaurant already named."""

    dialogue: str
    turn: int
    context: Sequence[Turn]  # the real history, ending in the request
    reference: str  # what the person answered
    facts: Sequence[Bare]  # for scoring only
    members: frozenset[tuple[str, str]] = frozenset()  # each list and item of it that is asked about


@dataclass(frozen=True)
class Requests:
    graph: Graph
    requests: Sequence[Request]


@dataclass(frozen=True)
class Search:
    """An opening turn that asks for a hotel, a restaurant or a sight by conditions."""

    text: str
    conditions: Sequence[tuple[str, str]]  # a slot and its value, as the corpus labels them
    names: frozenset[str]  # of all that meet them; for scoring only


def table_files(data: Path) -> list[Path]:
    return [_file(data, name) for name in _TABLES]


def load_crosswoz(data: Path) -> Requests:
    graph = Graph.load(table_files(data))
    with _dialogues(data) as dialogues:
        found = [one for name, talk in dialogues.items() for one in _requests(name, talk["messages"], graph)]
    return Requests(graph, found)


def load_searches(data: Path) -> list[Search]:
    files = table_files(data)
    with _dialogues(data) as dialogues:
        tables = {domain: json.loads(file.read_bytes()) for domain, file in zip(_KINDS, files, strict=True)}
        return [one for talk in dialogues.values() if (one := _search(talk["messages"][0], tables))]


def _file(data: Path, name: str) -> Path:
    if not (file := data / "crosswoz" / name).is_file():
        raise KrpdsError(f"{file}: not found; run `krpds data crosswoz --from DIR`, or set KRPDS_DATA")
    return file


@contextmanager
def _dialogues(data: Path) -> Iterator[dict[str, Any]]:
    """A fault in their shape, met while they are in use, is told as the file's."""
    path = _file(data, f"{_DIALOGUES}.zip")
    try:
        with zipfile.ZipFile(path) as archive:
            yield json.loads(archive.read(_DIALOGUES))
    except (
        OSError,
        zipfile.BadZipFile,
        zlib.error,
        ValueError,
        LookupError,
        TypeError,
        AttributeError,
    ) as error:
        raise KrpdsError(f"{path}: not a CrossWOZ split ({error})") from error


def _search(message: Message, tables: dict[str, list[dict[str, Any]]]) -> Search | None:
    acts = message["dialog_act"]
    wanted = [domain for act, domain, slot, _ in acts if (act, slot) == ("Request", _NAME)]
    conditions = [
        (slot, value) for act, domain, slot, value in acts if act == "Inform" and [domain] == wanted
    ]
    if not conditions:
        return None
    meeting = (row for row in tables[wanted[0]] if all(_meets(row, *condition) for condition in conditions))
    return Search(message["content"], conditions, frozenset(row[_NAME].strip() for row in meeting))


def _meets(row: dict[str, Any], slot: str, value: str) -> bool:
    """A range holds both its ends. One facility is labelled as 酒店设施-健身房."""
    column, _, facility = slot.partition("-")
    cell = row.get(column)
    if isinstance(cell, list):
        return (facility or value) in cell
    if not isinstance(cell, (int, float)):
        return cell == value
    if value.endswith("免费"):
        return (cell == 0) == (value == "免费")
    ends = [float(number) for number in re.findall(r"\d+(?:\.\d+)?", value)]
    return (value.endswith("以下") or cell >= ends[0]) and (value.endswith("以上") or cell <= ends[-1])


def _requests(dialogue: str, messages: list[Message], graph: Graph) -> Iterator[Request]:
    turns = [Turn(message["content"], message["role"] == "usr") for message in messages]
    for place, message in enumerate(messages):
        context = turns[: place + 1]
        if context[-1].by_user and (facts := _asked_for(message, context, graph)):
            reference = turns[place + 1].text if turns[place + 1 :] else ""
            slots = (slot.partition("-") for act, _, slot, _ in message["dialog_act"] if act == "Request")
            members = frozenset((relation, item) for relation, _, item in slots if item)
            yield Request(dialogue, place, context[-RECENT_TURNS:], reference, facts, members)


def _asked_for(message: Message, context: Sequence[Turn], graph: Graph) -> list[Bare]:
    """Nothing for a turn that is left out. An attribute that is null or an empty list gives no fact."""
    facts: list[Bare] = []
    for act, domain, slot, _ in message["dialog_act"]:
        if act != "Request":
            continue
        if domain not in _DOMAINS or slot == _NAME:
            return []
        entity = _entity(message["user_state"], domain, slot)
        if entity not in graph.entities or not any(entity in turn.text for turn in context):
            return []
        relation = slot.partition("-")[0]  # one facility, as in 酒店设施-健身房, asks for the list
        facts += [triple.bare for triple in graph.outgoing(entity).get(relation, ())]
    return list(dict.fromkeys(facts))


def _entity(state: list[list[Any]], domain: str, slot: str) -> str:
    """The name in the one goal whose slot has been asked for and is not yet filled."""
    goals = {goal for goal, *place, value, said in state if place == [domain, slot] and said and not value}
    names = [value for goal, _, name, value, _ in state if goal in goals and name == _NAME]
    return names[0].strip() if len(names) == 1 and isinstance(names[0], str) else ""
