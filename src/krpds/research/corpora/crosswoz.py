"""CrossWOZ (Zhu et al., TACL 2020): its three tables as one graph, and the turns that ask of them."""

import json
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from krpds.errors import KrpdsError
from krpds.messages import RECENT_TURNS, Turn
from krpds.research.corpora.dialogue import Bare
from krpds.store import Graph

_TABLES = ("attractions.json", "hotels.json", "restaurants.json")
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


@dataclass(frozen=True)
class Requests:
    graph: Graph
    requests: Sequence[Request]


def load_crosswoz(data: Path) -> Requests:
    folder = data / "crosswoz"
    tables, path = [folder / name for name in _TABLES], folder / f"{_DIALOGUES}.zip"
    for file in (*tables, path):
        if not file.is_file():
            raise KrpdsError(
                f"{file}: not found; copy it from github.com/thu-coai/CrossWOZ, or set KRPDS_DATA"
            )
    graph = Graph.load(tables)
    try:
        with zipfile.ZipFile(path) as archive:
            dialogues = json.loads(archive.read(_DIALOGUES))
        found = [one for name, talk in dialogues.items() for one in _requests(name, talk["messages"], graph)]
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
    return Requests(graph, found)


def _requests(dialogue: str, messages: list[Message], graph: Graph) -> Iterator[Request]:
    turns = [Turn(message["content"], message["role"] == "usr") for message in messages]
    for place, message in enumerate(messages):
        context = turns[: place + 1]
        if context[-1].by_user and (facts := _asked_for(message, context, graph)):
            reference = turns[place + 1].text if turns[place + 1 :] else ""
            yield Request(dialogue, place, context[-RECENT_TURNS:], reference, facts)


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
