"""The selector's part in a turn: overviews, passages, and what a companion brings up."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import cast

from krpds.conversation.exchange import Exchange
from krpds.conversation.weighing import lacks_something
from krpds.linking.context import LinkedTurn
from krpds.plan import Act, Language, Plan
from krpds.query.following import subject_of
from krpds.query.state import ABSENT
from krpds.reasoning.decision import Decision
from krpds.reasoning.reasoner import Reasoner
from krpds.reply import Candidate, Style
from krpds.store import Graph
from krpds.text.clauses import has_question
from krpds.text.keys import key
from krpds.text.ranges import blanked
from krpds.text.tokens import units

_COURTESIES = ("help", "greet", "thanks", "bye")
_FAIR = 0.3
_LIKELY = 0.5
_SURE = 0.75
_CERTAIN = 0.95
_TELLING = 5  # characters of a value, from which it is not said by chance


class Selection:
    def __init__(self, graph: Graph, reasoner: Reasoner, decodes: Callable[[str], bool]) -> None:
        """`decodes` tells the relations that the decoder can word."""
        self._graph, self._reasoner, self._decodes = graph, reasoner, decodes

    def plan(
        self,
        exchange: Exchange,
        linked: Sequence[LinkedTurn],
        style: Style,
        language: Language,
        spoke_last: Callable[[], bool],
    ) -> tuple[Plan | None, tuple[Candidate, ...]]:
        """What to say, or None where the exchange's own reply stands; and the facts that were weighed.

        `spoke_last` works out whether the last reply was the bot's own, which takes a turn's time.
        """
        companion = style == "companion"
        if not companion and exchange.frame.act in _COURTESIES:
            return self._for_assistant(exchange, linked, language), ()
        decision = self._reasoner.reason(linked, companion)
        if exchange.leans_on_a_guess:  # the selector was trained on people's replies, and reads them all
            plan = _better_reading(exchange, decision, companion, language)
            if plan and not spoke_last():
                return replace(plan, to_a_peer=True), decision.candidates()
        if not companion:
            plan = self._for_assistant(exchange, linked, language)
        elif language == "zh" and (self._trades_facts(linked) or (linked[1:] and not spoke_last())):
            plan = self._for_peer(exchange, decision, linked)
            plan = plan and replace(plan, to_a_peer=True)
        else:
            plan = self._for_visitor(exchange, linked, language)
        return plan, decision.candidates()

    def _trades_facts(self, linked: Sequence[LinkedTurn]) -> bool:
        told = {triple.tail for turn in linked if turn.by_user for triple in turn.said}
        return sum(len(value) >= _TELLING and value not in self._graph.entities for value in told) > 1

    def _for_assistant(
        self, exchange: Exchange, linked: Sequence[LinkedTurn], language: Language
    ) -> Plan | None:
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
            act = "chat" if frame.act in ("query", "suggest", "more") else frame.act
            return Plan(act, language, subject=labels[0] if labels else None)
        if not labels:
            return Plan("no_entity", language)
        decision = self._about(labels, linked)
        plan = decision.plan(language)
        asked = _CERTAIN if plan.act == "no_fact" else _SURE
        text, names = linked[-1].text, [clause.span for clause in frame.clauses if clause.span]
        needed = asked if has_question(text) and units(blanked(text, names, " ")) else _FAIR
        if exchange.chance < needed and not decision.answer(language):  # an overview may not be wanted
            return Plan("no_fact", language, subject=labels[0])
        echoes = all(key(fact.triple.tail) in key(text) for fact in plan.facts)
        if plan.act == "answer" and _concerns(plan, labels) and not echoes:
            return plan
        return decision.overview(labels[0], language)

    def _for_visitor(
        self, exchange: Exchange, linked: Sequence[LinkedTurn], language: Language
    ) -> Plan | None:
        """One who has only asked gets the assistant's answers, and an overview of what a remark names."""
        subject = subject_of(exchange.frame)
        if exchange.frame.act == "chat" and subject:
            return self._about(subject.labels, linked).overview(subject.labels[0], language)
        return self._for_assistant(exchange, linked, language)

    def _for_peer(self, exchange: Exchange, decision: Decision, linked: Sequence[LinkedTurn]) -> Plan | None:
        """Where the user tells facts too, or people have talked so far, it speaks as KdConv's speakers do."""
        frame, plan = exchange.frame, decision.plan("zh")
        subject = subject_of(frame)
        if exchange.is_talk and exchange.state.subjects[:1] == (ABSENT,) and frame.act == "chat":
            return None
        if plan.facts:
            plan = replace(plan, subject=next(iter(exchange.state.recent), None))
        if exchange.is_talk:
            if frame.act in _COURTESIES and exchange.chance >= _LIKELY:
                return Plan(cast(Act, frame.act), "zh")
            named = subject and any(clause.span for clause in frame.clauses)
            astray = subject and named and plan.facts and not _touches(plan, subject.labels)
            lost = subject and not (plan.facts or plan.act == "chat")
            if frame.act == "describe" and (astray or lost):
                return self._for_assistant(exchange, linked, "zh")
            return plan
        if not _is_request(exchange, linked[-1]):
            return plan if plan.facts else Plan("chat", "zh")
        if self._may_reword(plan, exchange) or _knows_better(plan, exchange):
            return plan
        if exchange.answer is None:
            return self._for_assistant(exchange, linked, "zh")
        facts = exchange.answer.choices if exchange.is_look_up else ()
        return Plan("answer", "zh", facts) if facts else None

    def _may_reword(self, plan: Plan, exchange: Exchange) -> bool:
        """Whether the plan has the facts of a look-up, which the decoder words as a person would."""
        known = all(self._decodes(fact.triple.relation) for fact in plan.facts)
        return known and exchange.is_look_up and _is_due(plan, exchange)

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


def _better_reading(
    exchange: Exchange, decision: Decision, companion: bool, language: Language
) -> Plan | None:
    """The selector's answer, if it is sure of one that the query's own does not give already.

    Where both read some of the same columns, those are surely meant, and the selector's others are doubted.
    """
    plan = decision.plan(language) if companion else decision.answer(language)
    if not (plan and plan.facts):
        return None
    frame, said = exchange.frame, exchange.answer.reply.facts if exchange.answer else ()
    read = {path[-1] for path in (*frame.select, *(clause.path for clause in frame.clauses)) if path}
    if any(fact.triple.relation in read for fact in plan.facts):
        kept = (f for f in plan.facts if f.triple.relation in read or (not said and f.score >= _SURE))
        plan = replace(plan, facts=tuple(kept))
    ours, theirs = {fact.triple.bare[:2] for fact in plan.facts}, {(f.head, f.relation) for f in said}
    if ours <= theirs and {head for head, _ in ours} == {head for head, _ in theirs}:
        return None
    if companion:
        return plan if decision.chance_of_its_question(plan.facts[0]) >= _FAIR else None
    subject = subject_of(exchange.frame)
    unopposed = not exchange.answer and subject and _concerns(plan, subject.labels)
    return plan if plan.facts[0].score >= (_LIKELY if unopposed else _SURE) else None


def _is_due(plan: Plan, exchange: Exchange) -> bool:
    """Whether it has facts, and only those of the query's answer."""
    due = {(f.head, f.relation, f.tail) for f in exchange.answer.reply.facts} if exchange.answer else set()
    return bool(plan.facts) and {fact.triple.bare for fact in plan.facts} <= due


def _concerns(plan: Plan, labels: Sequence[str]) -> bool:
    return bool(plan.facts) and all(fact.steps[0].origin in labels for fact in plan.facts)


def _touches(plan: Plan, labels: Sequence[str]) -> bool:
    return any(step.origin in labels or step.target in labels for fact in plan.facts for step in fact.steps)


def _is_request(exchange: Exchange, turn: LinkedTurn) -> bool:
    """Whether a message asks something, or the parser is sure that it searches or chooses."""
    if has_question(turn.text) or any(len(triple.tail) >= _TELLING for triple in turn.said):
        return has_question(turn.text)
    lacking = lacks_something(exchange.frame) and not exchange.frame.yes_no
    return exchange.chance >= (_SURE if lacking or exchange.frame.act == "suggest" else _LIKELY)


def _knows_better(plan: Plan, exchange: Exchange) -> bool:
    """Whether the selector is sure of the same column, where the parser only guesses whose it is."""
    frame = exchange.frame
    if not plan.facts or plan.facts[0].score < _LIKELY or lacks_something(frame):
        return False
    plain = all(clause.op == "=" and not clause.tested for clause in frame.clauses)
    plain &= not frame.computes
    unsure = exchange.answer is None and exchange.chance < _LIKELY
    return plain and (unsure or not frame.clauses) and frame.select == ((plan.facts[0].triple.relation,),)
