"""The selector's opinion of a look-up that the parser is unsure of. The two err in different ways."""

from dataclasses import replace
from datetime import date

from krpds.conversation.turning import Turner
from krpds.conversation.weighing import Outcome, lacks_something
from krpds.errors import KrpdsError
from krpds.linking.context import LinkedTurn
from krpds.linking.linker import Linker
from krpds.messages import Turn
from krpds.plan import Choice
from krpds.query.assembly import assemble
from krpds.query.following import subject_of
from krpds.query.frame import Frame, Records, naming
from krpds.query.running import run
from krpds.reasoning.reasoner import Reasoner
from krpds.store import Graph
from krpds.text.keys import relation_words
from krpds.text.tokens import units

_SURE = 0.8  # a reading as likely as this needs no second opinion
_CONSIDERED = 4  # readings
_WEIGHT = 0.45  # what the selector adds to a reading's chance, when it is sure
_ALONE = 0.55  # the chance of its own reading, where the parser has none like it
_DISSENT = 0.4  # and the share that the parser's then lose
_UNSEEN = 0.7  # of the chance that nothing is lacking, the share of the same reading with no lack
_SURELY_A_PASSAGE = 0.7


class SecondOpinion:
    def __init__(self, graph: Graph, linker: Linker, reasoner: Reasoner, turner: Turner) -> None:
        self._turner = turner
        self._graph, self._store, self._linker, self._reasoner = graph, graph.store, linker, reasoner

    def weighed(self, ranked: list[Outcome], message: str, today: date) -> list[Outcome]:
        """The readings again, with more weight on the one that gives the selector's facts."""
        if not ranked or not _is_about_a_record(ranked[0].frame):
            return ranked
        best, empty = ranked[0], _finds_no_value(ranked[0])
        if (best.chance >= _SURE and not empty) or not (facts := self._facts(best.frame, message)):
            return ranked
        sureness, record = facts[0].score, self._store.labelled(facts[0].steps[0].origin)
        if record is None:
            return ranked
        named = naming([record.label], best.frame.clauses[0].span)
        passages = self._graph.passage_relations
        if all(fact.triple.relation in passages for fact in facts):
            asked = best.result and any(path[-1] in passages for path in best.frame.select)
            sure = sureness >= max(_SURELY_A_PASSAGE, best.chance) or asked
            return (
                [Outcome(Frame("describe", record.kind, clauses=(named,)), None, sureness)]
                if sure
                else ranked
            )
        for outcome in ranked[:_CONSIDERED]:
            frame = outcome.frame
            if _is_about_a_record(frame) and not frame.yes_no and self._agrees(frame, facts):
                return self._favouring(outcome, ranked, _WEIGHT * sureness, today)
        if best.frame.yes_no or any(step.inverse for fact in facts for step in fact.steps):
            return ranked
        paths = dict.fromkeys(tuple(step.triple.relation for step in fact.steps) for fact in facts)
        own = Frame("query", record.kind, tuple(paths), (named,))
        if empty and any(units(relation_words(p[-1])) & units(message) for p in best.frame.select):
            if not self._is_synonym(best, facts):
                return ranked
            return self._favouring(Outcome(own, None, best.chance), ranked[1:], 0, today) or ranked
        first = (self._store.schema.follow(record.kind, path)[0].relation for path in paths)
        if any(map(self._turner.runs_both_ways, first)):  # it cannot tell which way is meant
            return ranked
        doubted = [replace(o, chance=o.chance * (1 - _DISSENT * sureness)) if o.result else o for o in ranked]
        return self._favouring(Outcome(own, None, 0), doubted, _ALONE * sureness**2, today)

    def _facts(self, frame: Frame, message: str) -> tuple[Choice, ...]:
        """What the selector answers, if that is about the frame's subject."""
        subject = subject_of(frame)
        assert subject
        name = subject.labels[0]
        carried = not any(clause.span for clause in frame.clauses)
        before = [LinkedTurn.naming(name)] * carried
        turn = self._linker.link_next(Turn(message, True), before)
        plan = self._reasoner.reason([*before, turn], companion=False).answer("en")
        facts = plan.facts if plan else ()
        return facts if all(fact.steps[0].origin in subject.labels for fact in facts) else ()

    def _agrees(self, frame: Frame, facts: tuple[Choice, ...]) -> bool:
        """Whether both walk from the subject along the same relations, in the same direction."""
        schema = self._store.schema
        there = schema.follow(frame.kind, frame.clauses[0].path)
        back = tuple((hop.relation.name, not hop.inverse) for hop in reversed(there))
        routes = {
            (*back, *((hop.relation.name, hop.inverse) for hop in schema.follow(frame.kind, path)))
            for path in frame.select or [()]
        }
        return routes == {tuple((step.triple.relation, step.inverse) for step in f.steps) for f in facts}

    def _is_synonym(self, outcome: Outcome, facts: tuple[Choice, ...]) -> bool:
        """Files that are joined may have "phone" for some records, and "telephone" for the others."""
        asked, held = outcome.frame.select[0][-1], facts[0].triple.relation
        return len(outcome.frame.select) == 1 and self._reasoner.are_synonyms(asked, held)

    def _favouring(self, chosen: Outcome, ranked: list[Outcome], more: float, today: date) -> list[Outcome]:
        if chosen.result:
            favoured = replace(chosen, chance=chosen.chance + more)
            others = [outcome for outcome in ranked if outcome is not chosen]
        else:
            frame = replace(chosen.frame, missing=False, unplaced=())
            same = [outcome.chance for outcome in ranked if outcome.frame == frame]
            chance = _UNSEEN * (1 - chosen.chance) if lacks_something(chosen.frame) else chosen.chance
            try:
                result = run(assemble(frame, self._store, today), self._store, today)
            except KrpdsError:
                return ranked
            favoured = Outcome(frame, result, max([*same, chance]) + more)
            others = [outcome for outcome in ranked if outcome.frame != frame]
        favoured.chance = min(favoured.chance, max(_SURE, chosen.chance))
        return sorted([favoured, *others], key=lambda outcome: -outcome.chance)


def _is_about_a_record(frame: Frame) -> bool:
    """Whether its one condition names a record, and it computes nothing."""
    if frame.act != "query" or frame.computes:
        return False
    given = [clause for clause in frame.clauses if not clause.tested]
    return len(given) == 1 and all(
        c.op == "=" and isinstance(c.value, Records) and len(c.value.labels) == 1 for c in given
    )


def _finds_no_value(outcome: Outcome) -> bool:
    return bool(outcome.frame.select and outcome.result and not outcome.result.has_values)
