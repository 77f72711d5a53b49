"""What a companion adds to an answer: a related fact that has not been said, and a question back."""

from dataclasses import replace
from datetime import date
from itertools import product

from krpds.plan import Language
from krpds.query.assembly import assemble
from krpds.query.following import subject_of
from krpds.query.frame import Frame, naming
from krpds.query.state import State
from krpds.reply import Reply
from krpds.store import Graph
from krpds.store.schema import Relation
from krpds.text.assent import after_yes, says_yes
from krpds.wording.answering import answer
from krpds.wording.offers import ACKNOWLEDGED, COMPANY, asking_back
from krpds.wording.speech import Speech

_MOST_COVERED = 60
_LONGEST = 80  # characters of a value that is brought up unasked


def passed_over(before: State, after: State, message: str) -> State:
    """A fact that was offered and not taken is not then told unasked."""
    offer = subject_of(before.readings[0]) if len(before.readings) == 1 else None
    if not offer or says_yes(message) or after_yes(message):
        return after
    return replace(after, covered=(*after.covered, *product(offer.labels, before.choices)))


def kept_company(
    reply: Reply | None, state: State, graph: Graph, language: Language, today: date
) -> tuple[Reply, State]:
    """A remark has no `reply`; it is acknowledged, and gets only the question."""
    if reply is None and state.frame is None:
        return Reply(COMPANY["chat"][language], "chat"), state
    reply = reply or Reply(ACKNOWLEDGED[language], "chat")
    remark = reply.kind == "chat"
    covered = (*state.covered, *((fact.head, fact.relation) for fact in reply.facts))
    subject = state.subjects[0].labels if state.subjects and len(state.answers) <= 1 else ()
    record = graph.store.labelled(subject[0]) if len(subject) == 1 else None
    unsaid = []
    for relation in (
        graph.store.schema.kinds[record.kind].relations if record and (reply.facts or remark) else ()
    ):
        assert record
        cells = graph.store.cells(record.id, relation)
        short = 0 < len(cells) <= 3 and all(len(cell.text) <= _LONGEST for cell in cells)
        telling = relation.type != "passage" and (relation.distinct > 1 or relation.filled < 3)
        known = relation.role or relation.says_sort or (record.label, relation.name) in covered
        if short and telling and not known:
            unsaid.append(relation)

    def look_up(relation: Relation) -> Frame:
        return Frame("query", relation.kind, ((relation.name,),), (naming(subject),))

    if unsaid and not remark:
        reply = _with_more(reply, state, look_up(unsaid.pop(0)), graph, language, today)
        covered = (*state.covered, *((fact.head, fact.relation) for fact in reply.facts))
    offered = next((relation for relation in unsaid if Speech(language).is_noun(relation)), None)
    if remark and state.choices and not state.answers[1:]:  # it may have been a no
        offered = None
    several = len(state.answers) > 1 and (bool(reply.facts) or remark)
    question = asking_back(offered, several, language, subject[0] if remark and offered else "")
    state = replace(state, covered=covered[-_MOST_COVERED:])
    if remark:
        state = replace(state, choices=())
    if offered:
        state = replace(state, choices=(offered.name,), readings=(look_up(offered),))
    return _followed(reply, Reply(question, "chat"), language), state


def _with_more(
    reply: Reply, state: State, more: Frame, graph: Graph, language: Language, today: date
) -> Reply:
    """After one of the same record's own cells, the other is told in the same sentence."""
    asked = state.frame or more
    same = tuple(replace(clause, span=None) for clause in asked.clauses) == more.clauses
    one_cell = [*map(len, asked.select)] == [1] and len(reply.facts) == 1
    if joint := same and one_cell and not (asked.yes_no or asked.computes):
        more = replace(more, select=(*asked.select, *more.select))
    added = answer(assemble(more, graph.store, today), graph, language, today).reply
    if added.kind != "answer":
        return reply
    return replace(reply, text=added.text, facts=added.facts) if joint else _followed(reply, added, language)


def _followed(reply: Reply, more: Reply, language: Language) -> Reply:
    text = reply.text + ("\n" if "\n" in reply.text else " " * (language == "en"))
    facts = (replace(fact, span=(fact.span[0] + len(text), fact.span[1] + len(text))) for fact in more.facts)
    return replace(reply, text=text + more.text, facts=(*reply.facts, *facts))
