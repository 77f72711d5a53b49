"""What a conversation has named and said, and how long ago. The last message has age 0."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from krpds.linking.context import LinkedTurn, Mention
from krpds.reasoning.neighbourhood import Walk
from krpds.store import Graph, Triple
from krpds.text.tokens import units

MAX_STARTS = 10
_MAX_FROM_ONE_TURN = 6
_MAX_OF_ONE_MENTION = 3


class Start(NamedTuple):
    """An entity or value from which a walk may begin, and its latest mention."""

    name: str
    mention: Mention
    age: int


class History:
    def __init__(self, turns: Sequence[LinkedTurn], graph: Graph) -> None:
        self.turns = turns
        self._graph = graph
        self.said: list[tuple[Triple, int]] = []  # in order, each with its age
        self.named: dict[str, list[int]] = {}  # the ages of each name's sure mentions, oldest first
        self.named_by_user: dict[str, int] = {}
        for place, turn in enumerate(turns):
            age = len(turns) - 1 - place
            self.said += [(triple, age) for triple in turn.said]
            for mention in turn.mentions:
                for name in mention.names[:_MAX_OF_ONE_MENTION] if not mention.weak else ():
                    self.named.setdefault(name, []).append(age)
                    if turn.by_user and mention.is_entity:
                        self.named_by_user[name] = age
        self.triple_age = dict(self.said)
        self.group_age = {triple[:2]: age for triple, age in self.said}
        self.head_age = {triple.head: age for triple, age in self.said}
        self.tail_age = {triple.tail: age for triple, age in self.said}
        self.relation_age = {triple.relation: age for triple, age in self.said}
        self.said_of_group = Counter(triple[:2] for triple in self.triple_age)
        self.said_of_head = Counter(head for head, _ in self.group_age)

    @cached_property
    def words(self) -> frozenset[str]:
        return frozenset().union(*(units(turn.text) for turn in self.turns))

    @cached_property
    def starts(self) -> list[Start]:
        """The linked names, latest first."""
        last = self.turns[-1].mentions
        stranger = any(m.how == "renumbered" for m in last) and not any(
            m.is_entity and not m.weak for m in last
        )
        latest: dict[str, Start] = {}
        order: list[str] = []
        for age, turn in enumerate(reversed(self.turns[-1:] if stranger else self.turns)):
            mentions = sorted((m for m in turn.mentions if _may_start(m, age, turn.text)), key=_priority)
            names = [triple.head for triple in turn.said] if age else []
            for mention in mentions:
                for name in mention.names[:_MAX_OF_ONE_MENTION]:
                    names.append(name)
                    if name not in latest or (
                        latest[name].mention.weak and not mention.weak and latest[name].age
                    ):
                        latest[name] = Start(name, mention, age)
            order += [name for name in dict.fromkeys(names) if name not in order][:_MAX_FROM_ONE_TURN]
            if age == 0:  # the subject so far comes before a long list's members
                order += [triple.head for triple, _ in self.said[-1:] if triple.head not in order]
        asked_of = sorted(self.named_by_user, key=self.named_by_user.__getitem__)[:2]
        kept = [name for place, name in enumerate(order) if place < MAX_STARTS or name in asked_of]
        return [latest[name] for name in kept if name in latest]

    def lead_in(self, start: Start, walk: Walk) -> Triple | None:
        """The fact of an earlier turn that brought `start` into the conversation, if one did."""
        age = self.named.get(start.name, [0])[0]
        if age == 0:
            return None
        turn = self.turns[-1 - age]
        for triple in turn.said:
            if start.name not in (triple.head, triple.tail) or any(step.triple == triple for step in walk):
                continue
            other = triple.head if triple.tail == start.name else triple.tail
            came_first = self.named.get(other, [age + 1 if other == triple.head else 0])[0] > age
            if other != start.name and (came_first or (other == triple.head and not turn.by_user)):
                return triple
        return None


def _may_start(mention: Mention, age: int, text: str) -> bool:
    if mention.how == "value":
        return age == 0 or (age == 1 and not mention.weak and len(mention.names) == 1)
    if not mention.is_entity:
        return False
    return (
        age == 0
        or not mention.weak
        or (len(mention.names) == 1 and (mention.end - mention.start > 2 or len(text) < 20))
    )


def _priority(mention: Mention) -> tuple[bool, bool, int]:
    return mention.weak, not mention.is_entity, mention.start - mention.end if mention.weak else 0
