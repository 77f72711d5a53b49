"""Entities that a message points at without naming them: a choice that was offered, or "the second one"."""

import re
from collections.abc import Sequence
from dataclasses import replace

from krpds.linking.context import LinkedTurn, Mention
from krpds.store import Graph
from krpds.store.names import without_qualifier
from krpds.text.tokens import unit_spans, units

_ORDINALS = {"first": 0, "1st": 0, "former": 0, "second": 1, "2nd": 1, "third": 2, "3rd": 2, "fourth": 3}
_ORDINALS |= {"latter": -1, "last": -1, "一": 0, "二": 1, "三": 2, "四": 3, "前": 0, "后": -1, "最后": -1}
_ORDINAL = re.compile(
    r"\b(?:the )?(first|1st|second|2nd|third|3rd|fourth|last)(?: one\b|(?= of (?:them|those)))"
    r"|\bthe (former|latter)\b|第([一二三四])[个家位本]|([前后])者|(最后)[一那]个"
    r"|^\W*(?:the )?(first|second|third)\W*$",
    re.IGNORECASE,
)
_PREVIOUS = re.compile(
    r"\bthe (?:previous|earlier|other) one\b|上一[个家]|前一[个家]|(?:前面|之前)那.", re.IGNORECASE
)
_YES = re.compile(r"\W*(?:yes|yeah|yep|right|correct|是的?|对的?|嗯+|没错)\W*(?:please)?\W*", re.IGNORECASE)
_NUMBER = re.compile(r"\d+")
_BARE_UNITS = 3  # a message with no more words than these besides the name asks nothing of its own


def _sure(turn: LinkedTurn) -> list[str]:
    return list(
        dict.fromkeys(m.names[0] for m in turn.mentions if m.is_entity and not m.weak and len(m.names) == 1)
    )


def _ordinal(text: str, names: Sequence[str]) -> Mention | None:
    found = _ORDINAL.search(text)
    if not found or len(names) < 2:
        return None
    place = _ORDINALS[found[found.lastindex or 0].lower()]
    return Mention(*found.span(), (names[place],), "short") if place < len(names) else None


def asked_again(
    text: str, mentions: Sequence[Mention], earlier: Sequence[LinkedTurn], relation_units: frozenset[str]
) -> LinkedTurn | None:
    """If the message only answers "which one?" or "did you mean?": the earlier question, of that entity."""
    if len(earlier) < 2 or earlier[-1].said:
        return None
    question = earlier[-2]
    for doubtful in question.mentions:
        offered = [name for name in _sure(earlier[-1]) if name in doubtful.names]
        if doubtful.how == "value" or len(offered) < 1 + doubtful.is_entity:
            continue
        chosen = _chosen(text, mentions, offered, doubtful.names)
        if chosen is None:
            continue
        rest = units(text) - units(chosen)
        if len(rest) <= 2 * _BARE_UNITS and not rest & relation_units and not _asks(text):
            others = [m for m in question.mentions if m.end <= doubtful.start or doubtful.end <= m.start]
            settled = Mention(doubtful.start, doubtful.end, (chosen,), "exact")
            return replace(question, mentions=tuple(sorted([*others, settled])))
    return None


def _asks(text: str) -> bool:
    return (
        re.search(r"\b(?:what|when|where|who|how)\b(?! about)|什么|多少|哪|几|谁", text, re.IGNORECASE)
        is not None
    )


def _chosen(text: str, mentions: Sequence[Mention], offered: list[str], names: Sequence[str]) -> str | None:
    named = [m.names for m in mentions if m.is_entity and not m.weak]
    if named:
        return named[0][0] if len(named) == 1 and len(named[0]) == 1 and named[0][0] in names else None
    for unit in unit_spans(text):
        holders = [name for name in names if unit.key in {own.key for own in unit_spans(name)}]
        if len(holders) == 1 and (units(unit.key) or len(unit.key) == 1):
            return holders[0]
    if ordinal := _ordinal(text, offered):
        return ordinal.names[0]
    if text.strip() in [str(place) for place in range(1, len(offered) + 1)]:
        return offered[int(text) - 1]
    return offered[0] if len(offered) == 1 and _YES.fullmatch(text) else None


def pointed_at(
    text: str, mentions: Sequence[Mention], earlier: Sequence[LinkedTurn], graph: Graph
) -> Mention | None:
    """A member of the last reply's list, an earlier subject, or a namesake of the subject."""
    if not earlier:
        return None
    subjects = [name for turn in earlier if turn.by_user for name in _sure(turn)]
    asked_of = _sure(earlier[-2]) if len(earlier) > 1 else []
    listed = [name for name in _sure(earlier[-1]) if name not in asked_of]
    if ordinal := _ordinal(text, listed if len(listed) > 1 else list(dict.fromkeys(subjects))):
        return ordinal
    before = [name for name in subjects if name != subjects[-1]]
    if before and (found := _PREVIOUS.search(text)):
        return Mention(*found.span(), (before[-1],), "short")
    for mention in mentions if subjects else ():  # "the revised one", after the first edition
        namesakes = [
            n
            for n in mention.names
            if n != subjects[-1] and without_qualifier(n) == without_qualifier(subjects[-1])
        ]
        if mention.how == "partial" and len(namesakes) == 1 and subjects[-1] not in mention.names:
            return Mention(mention.start, mention.end, (namesakes[0],), "short")
    numbers = list(_NUMBER.finditer(text))
    if (
        subjects
        and len(numbers) == 1
        and len(units(text)) <= _BARE_UNITS
        and len(_NUMBER.findall(subjects[-1])) == 1
    ):
        sibling = _NUMBER.sub(numbers[0][0], subjects[-1])
        if sibling in graph.entities:
            return Mention(*numbers[0].span(), (sibling,), "short")
    return None
