"""The selector's part in a turn: overviews, passages, and what a companion brings up."""

from collections.abc import Sequence
from dataclasses import replace

from krpds.conversation.exchange import Exchange
from krpds.conversation.weighing import lacks_something
from krpds.linking.context import LinkedTurn, Mention
from krpds.plan import SMALL_TALK, Language, Plan
from krpds.query.following import subject_of
from krpds.reasoning.decision import Decision
from krpds.reasoning.reasoner import Reasoner
from krpds.reply import Candidate, Style
from krpds.store import Graph

_SURE = 0.8  # of the parser, before its refusal or its small talk outweighs a companion's fact


class Selection:
    def __init__(self, graph: Graph, reasoner: Reasoner) -> None:
        self._graph, self._reasoner = graph, reasoner

    def plan(
        self, exchange: Exchange, linked: Sequence[LinkedTurn], style: Style, language: Language
    ) -> tuple[Plan | None, tuple[Candidate, ...]]:
        """What to say, or None where the exchange's own reply stands; and the facts that were weighed."""
        decision = self._reasoner.reason(linked, companion=style == "companion")
        if style == "companion":
            return self._for_companion(exchange, decision, linked, language), decision.candidates()
        return self._for_assistant(exchange, linked, language), decision.candidates()

    def _for_assistant(
        self, exchange: Exchange, linked: Sequence[LinkedTurn], language: Language
    ) -> Plan | None:
        """None where the exchange's own reply stands."""
        frame, reply = exchange.frame, exchange.reply
        if frame.act == "more" and reply is None:  # after an overview
            earlier = exchange.state.frame
            frame = earlier if earlier and earlier.act == "describe" else replace(frame, act="chat")
        subject = subject_of(frame)
        labels = subject.labels if subject else ()
        if reply is not None:
            doubtful = lacks_something(frame) or (reply.kind == "clarify" and exchange.chance < 1)
            return self._from_passage(labels, linked, language) if doubtful and labels else None
        if frame.act != "describe":
            return Plan("chat" if frame.act in ("query", "suggest", "more") else frame.act, language)
        if not labels:
            return Plan("no_entity", language)
        decision = self._about(labels, linked)
        plan = decision.plan(language)
        if plan.act == "answer" and _concerns(plan, labels):
            return plan
        return decision.overview(labels[0], language)

    def _for_companion(
        self, exchange: Exchange, decision: Decision, linked: Sequence[LinkedTurn], language: Language
    ) -> Plan | None:
        """A question that the parser is sure of is answered as the assistant would answer it."""
        frame, reply, plan = exchange.frame, exchange.reply, decision.plan(language)
        if reply is None:
            if frame.act == "help" or (frame.act in SMALL_TALK[:3] and exchange.chance >= _SURE):
                return Plan(frame.act, language)
            subject = subject_of(frame)
            if frame.act == "describe" and subject and not _concerns(plan, subject.labels):
                return self._for_assistant(exchange, linked, language)
            return plan
        if reply.kind == "answer":
            own = {fact.triple.bare for fact in plan.facts}
            facts = exchange.answer.reply.facts if exchange.answer else ()
            asked = {(fact.head, fact.relation, fact.tail) for fact in facts}
            plain = exchange.is_look_up and language == "zh"
            return plan if plain and own and own <= asked else None
        if (
            plan.act == "answer"
            and exchange.chance < _SURE
            and exchange.answer is None
            and reply.kind != "clarify"
        ):
            return plan
        return self._for_assistant(exchange, linked, language)

    def _from_passage(
        self, labels: Sequence[str], linked: Sequence[LinkedTurn], language: Language
    ) -> Plan | None:
        passages = self._graph.passage_relations
        if not any(passages.intersection(self._graph.outgoing(label)) for label in labels[:3]):
            return None
        plan = self._about(labels, linked).answer(language)
        quotes = plan is not None and all(fact.triple.relation in passages for fact in plan.facts)
        return plan if plan and quotes and _concerns(plan, labels) else None

    def _about(self, labels: Sequence[str], linked: Sequence[LinkedTurn]) -> Decision:
        """The selector's view of the last message, with the conversation's subject brought to the front."""
        decision = self._reasoner.reason(linked, companion=False)
        if decision.subject in labels:
            return decision
        named = LinkedTurn(labels[0], False, (Mention(0, len(labels[0]), (labels[0],), "exact"),), ())
        last = replace(linked[-1], mentions=tuple(m for m in linked[-1].mentions if not m.is_entity))
        return self._reasoner.reason([named, last], companion=False)


def _concerns(plan: Plan, labels: Sequence[str]) -> bool:
    return bool(plan.facts) and all(fact.steps[0].origin in labels for fact in plan.facts)
