"""The selector's part in a turn: overviews, passages, and what a companion brings up."""

from collections.abc import Sequence
from dataclasses import replace

from krpds.conversation.exchange import Exchange
from krpds.conversation.weighing import lacks_something
from krpds.linking.context import LinkedTurn
from krpds.plan import Language, Plan
from krpds.query.following import subject_of
from krpds.reasoning.decision import Decision
from krpds.reasoning.reasoner import Reasoner
from krpds.reply import Candidate, Style
from krpds.store import Graph
from krpds.text.clauses import asks, split_clauses

_FAIR = 0.3
_LIKELY = 0.5
_SURE = 0.75


class Selection:
    def __init__(self, graph: Graph, reasoner: Reasoner) -> None:
        self._graph, self._reasoner = graph, reasoner

    def plan(
        self, exchange: Exchange, linked: Sequence[LinkedTurn], style: Style, language: Language
    ) -> tuple[Plan | None, tuple[Candidate, ...]]:
        """What to say, or None where the exchange's own reply stands; and the facts that were weighed."""
        decision = self._reasoner.reason(linked, companion=style == "companion")
        if exchange.leans_on_a_guess:  # the selector was trained on people's replies, and reads them all
            plan = decision.plan(language) if style == "companion" else decision.answer(language)
            if plan and plan.facts and plan.facts[0].score >= (_FAIR if style == "companion" else _SURE):
                return plan, decision.candidates()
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
        if exchange.chance < _SURE and not decision.answer(language):  # an overview may not be wanted
            return Plan("no_fact", language, subject=labels[0])
        plan = decision.plan(language)
        if plan.act == "answer" and _concerns(plan, labels):
            return plan
        return decision.overview(labels[0], language)

    def _for_companion(
        self, exchange: Exchange, decision: Decision, linked: Sequence[LinkedTurn], language: Language
    ) -> Plan | None:
        """A direct question is answered as the assistant would answer it."""
        frame, reply, plan = exchange.frame, exchange.reply, decision.plan(language)
        subject = subject_of(frame)
        if reply is None:
            if frame.act in ("help", "greet", "thanks", "bye") and exchange.chance >= _LIKELY:
                return Plan(frame.act, language)
            named = subject and any(clause.span for clause in frame.clauses)
            astray = subject and named and plan.facts and not _touches(plan, subject.labels)
            lost = subject and (language == "en" or not (plan.facts or plan.act == "chat"))
            if frame.act == "describe" and (astray or lost):
                return self._for_assistant(exchange, linked, language)
            return plan
        if not _is_request(exchange, linked[-1].text):
            return plan if plan.facts else Plan("chat", language)
        if exchange.answer and language == "zh" and exchange.is_look_up and plan.facts:
            due = {(fact.head, fact.relation, fact.tail) for fact in exchange.answer.reply.facts}
            if {fact.triple.bare for fact in plan.facts} <= due or plan.facts[0].score > exchange.chance:
                return plan  # the decoder words it as a person would
        if _knows_better(plan, exchange):
            return plan
        return None if exchange.answer else self._for_assistant(exchange, linked, language)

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
        named = LinkedTurn.naming(labels[0])
        last = replace(linked[-1], mentions=tuple(m for m in linked[-1].mentions if not m.is_entity))
        return self._reasoner.reason([named, last], companion=False)


def _concerns(plan: Plan, labels: Sequence[str]) -> bool:
    return bool(plan.facts) and all(fact.steps[0].origin in labels for fact in plan.facts)


def _touches(plan: Plan, labels: Sequence[str]) -> bool:
    return any(step.origin in labels or step.target in labels for fact in plan.facts for step in fact.steps)


def _is_request(exchange: Exchange, text: str) -> bool:
    """Whether a message asks something, or the parser is sure that it searches or chooses."""
    if any(asks(text, clause) for clause in split_clauses(text)):
        return True
    lacking = lacks_something(exchange.frame) and not exchange.frame.yes_no
    return exchange.chance >= (_SURE if lacking else _LIKELY)


def _knows_better(plan: Plan, exchange: Exchange) -> bool:
    """Whether the selector is sure of the same column, where the parser only guesses whose it is."""
    frame = exchange.frame
    if not plan.facts or plan.facts[0].score < _LIKELY or lacks_something(frame):
        return False
    plain = all(clause.op == "=" and not clause.tested for clause in frame.clauses)
    plain &= not frame.computes
    unsure = exchange.answer is None and exchange.chance < _LIKELY
    return plain and (unsure or not frame.clauses) and frame.select == ((plan.facts[0].triple.relation,),)
