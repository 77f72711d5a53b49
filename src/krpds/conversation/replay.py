"""Derive a conversation's state from its messages, one exchange after another."""

import zlib
from collections.abc import Callable, Hashable, Sequence
from copy import copy
from dataclasses import replace
from datetime import datetime
from itertools import islice

from krpds.conversation.exchange import Exchange, Exchanger
from krpds.conversation.memory import Memory
from krpds.linking.context import Mention
from krpds.linking.linker import Linker
from krpds.messages import RECENT_TURNS, Turn
from krpds.plan import Language
from krpds.query.following import found_by_another
from krpds.query.frame import Records
from krpds.query.state import State
from krpds.reply import Reply
from krpds.store import Graph
from krpds.store.database import TooSlow
from krpds.wording.language import language_of

_KEPT = 512  # earlier exchanges, which would else be worked out again at every turn
_MOST_LEADS = 40
_AROUND = 4  # characters beside a name, which show that it is quoted


class Replayer:
    def __init__(self, graph: Graph, linker: Linker, exchanger: Exchanger) -> None:
        self._graph, self._linker, self._exchanger = graph, linker, exchanger
        self._known = Memory[tuple[State, Reply | None]](_KEPT)

    def renewed(self, linker: Linker, exchanger: Exchanger) -> "Replayer":
        """One for a new turn on a live database, which shares the memory of what was said."""
        replayer = copy(self)
        replayer._linker, replayer._exchanger = linker, exchanger
        return replayer

    def _key(self, state: State, text: str, language: Language, now: datetime, said: str) -> Hashable:
        """Where the data changes, an exchange is remembered only for the reply that it gave."""
        return state, text, language, now.date(), said * self._graph.store.is_live

    def language(self, turns: Sequence[Turn]) -> Language:
        found = ((turn, m) for turn in turns[-5:] for m in self._linker.mentions(turn.text) if not m.weak)
        return language_of(turns, [turn.text[m.start : m.end] for turn, m in found])

    def last(self, turns: Sequence[Turn], now: datetime) -> tuple[State, Exchange]:
        """The state before the last message, which is the user's, and the exchange that it makes."""
        state, language = self.state(turns[:-1], now), self.language(turns)
        made = self._exchanger.exchange(turns[-1].text, state, language, now)
        made = replace(made, reply=made.reply and _led_in(made.reply, state, self._graph))
        if made.reply or not self._graph.store.is_live:
            said = made.reply.text if made.reply else ""
            self._remembered(self._key(state, turns[-1].text, language, now, said), lambda: made)
        return state, made

    def state(self, turns: Sequence[Turn], now: datetime) -> State:
        only = tuple(self._graph.entities) if len(self._graph.entities) == 1 else ()
        state = State(subjects=(Records(only),) if only else ())
        own = None
        for count, turn in islice(enumerate(turns, 1), _first_replayed(turns), None):
            if not turn.by_user:
                state = self._heard(turn.text, own, state)
                continue
            before, asked = state, (turn.text, state, self.language(turns[:count]))
            try:
                state, own = self._remembered(
                    self._key(state, turn.text, asked[2], now, "".join(t.text for t in turns[count:][:1])),
                    lambda: self._exchanger.exchange(*asked, now),  # noqa: B023
                )
            except TooSlow:
                state, own = State(), None
            if (own is None or own.kind == "chat") and state.subjects:
                state = self._brought_up(state.subjects[0].labels[:1], before, state)
        return state

    def _remembered(self, key: Hashable, make: Callable[[], Exchange]) -> tuple[State, Reply | None]:
        if (known := self._known.get(key)) is None:
            made = make()
            self._known.put(key, known := (made.state, made.reply and replace(made.reply, result=None)))
        return known

    def _heard(self, text: str, own: Reply | None, state: State) -> State:
        """A reply in other words than the query's may have brought up other records."""
        if own and text.strip().startswith(own.text.strip()):
            return _with_leads(state, own)
        said = own is None or all(own.text[slice(*fact.span)] in text for fact in own.facts)
        state = replace(
            state, guessed=state.guessed or not said or bool(own and own.kind not in ("answer", "chat"))
        )
        subject = {s.labels[0] for s in state.subjects[:1] if len(s.labels) == 1}
        passages = " ".join(passage for label in subject for passage in self._passages(label))
        mentions = (
            m
            for m in self._linker.mentions(text)
            if m.is_entity and not m.weak and len(m.names) == 1 and not _is_quoted(m, text, passages)
        )
        named = [name for name in dict.fromkeys(m.names[0] for m in mentions) if name not in subject]
        stated = set((state.answers or (state.listed if state.left else ()))[: state.said])
        if own and stated - subject <= set(named) <= _labels(own):
            return _with_leads(state if own.kind == "clarify" else replace(state, readings=()), own)
        if not named:
            return replace(state, readings=())
        state = replace(state, guessed=state.guessed or own is None)
        after = replace(state.hearing(named), readings=())
        if not named[1:] and (record := self._graph.store.labelled(named[0])):
            after = found_by_another(after, record)
        return self._brought_up(named, state, after)

    def _passages(self, label: str) -> list[str]:
        own = self._graph.outgoing(label)
        return [
            triple.tail for name in self._graph.passage_relations.intersection(own) for triple in own[name]
        ]

    def _brought_up(self, labels: Sequence[str], before: State, after: State) -> State:
        """Keep the fact, if any, that links the subject to each record that a remark names."""
        heads = before.subjects[0].labels[:1] if before.subjects else before.answers[:1]
        links = (t.bare for head in heads for label in labels for t in self._graph.between(head, label)[:1])
        leads = {link[2]: link for link in links if link[0] != link[2]} | dict(after.leads)
        return replace(after, leads=tuple(leads.items())[-_MOST_LEADS:])


def _first_replayed(turns: Sequence[Turn]) -> int:
    """A full window slides at each turn. A start chosen by its text stays put, and the cache holds."""
    starts = [place for place, turn in enumerate(turns[: RECENT_TURNS // 2]) if turn.by_user]
    if len(turns) < RECENT_TURNS - 1 or not starts:
        return 0
    return min(starts, key=lambda place: zlib.crc32(turns[place].text.encode(errors="replace")))


def _is_quoted(mention: Mention, text: str, passages: str) -> bool:
    """A name inside a quote from the subject's own passage does not turn the talk to that record."""
    start, end = mention.start, mention.end
    sides = text[max(start - _AROUND, 0) : end], text[start : end + _AROUND]
    return any(len(side) == end - start + _AROUND and side in passages for side in sides)


def _labels(reply: Reply) -> set[str]:
    return {*reply.choices, *(end for fact in reply.facts for hop in fact.path for end in hop[::2])}


def _with_leads(state: State, reply: Reply) -> State:
    """Keep the fact that brought up each of the answers."""
    leads = dict(state.leads)
    asked = {label for subject in state.subjects[:1] for label in subject.labels} if state.frame else set()
    for fact in reply.facts:
        for label, other in ((fact.tail, fact.head), (fact.head, fact.tail)):
            stated = state.frame and (label == fact.tail or not state.frame.select)
            if stated and label in state.answers and (other in asked or label not in asked):
                leads.setdefault(label, (fact.head, fact.relation, fact.tail))
    return replace(state, leads=tuple(leads.items())[-_MOST_LEADS:])


def _led_in(reply: Reply, state: State, graph: Graph) -> Reply:
    leads = dict(state.leads)
    facts = []
    for fact in reply.facts:
        lead = leads.get(fact.path[0][0]) if fact.path else None
        onward = len(fact.path) < 2 or fact.path[0][2] in fact.path[1][::2]  # it starts at its first head
        led = lead and onward and lead not in fact.path
        if lead and led and graph.store.is_live:
            led = any(triple.relation == lead[1] for triple in graph.between(lead[0], lead[2]))
        facts.append(replace(fact, path=(lead, *fact.path)) if lead and led else fact)
    return replace(reply, facts=tuple(facts))
