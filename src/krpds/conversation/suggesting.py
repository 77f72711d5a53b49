"""Where a recommendation or a list is drawn from, beyond the conditions that the message gives."""

from dataclasses import replace
from datetime import date
from itertools import islice

from krpds.query.assembly import assemble
from krpds.query.frame import Clause, Frame, Records
from krpds.query.running import run
from krpds.query.state import State
from krpds.reasoning.encoder import SentenceEncoder
from krpds.store.records import Store
from krpds.store.schema import Hop
from krpds.text.assent import says_other
from krpds.text.keys import relation_words

_AHEAD = 12  # records, beyond which one is not about to be named


def among_the_listed(frame: Frame, text: str, store: Store, encoder: SentenceEncoder) -> Frame:
    """Where one record lists others, as a town does its sights, a vague wish is met from the fittest list."""
    if frame.act != "suggest" or _wishes(frame) or frame.select or frame.computes:
        return frame
    relations = store.schema.kinds[frame.kind].relations
    lists = [r for r in relations if r.many and r.filled == 1 and r.targets == (frame.kind,)]
    if not lists:
        return frame
    with encoder.lock:
        wish, *headings = encoder.vectors([text, *(relation_words(relation.name) for relation in lists)])
    _, chosen = max(zip(headings, lists, strict=True), key=lambda pair: float(wish @ pair[0]))
    owners = Records(tuple(label for label, _ in islice(store.column(chosen), 1)))
    return replace(frame, clauses=(Clause((Hop(chosen, inverse=True).step,), "=", owners), *frame.clauses))


def of_the_same_sort(frame: Frame, state: State, store: Store, today: date) -> Frame:
    """Something cheaper than a tent is a tent."""
    subject = _lone_subject(state)
    ranks = {clause.op in ("high", "low") for clause in _wishes(frame)} == {True}
    record = store.labelled(subject[0]) if frame.act == "suggest" and ranks and subject else None
    if not record or record.kind != frame.kind:
        return frame
    for relation in store.schema.kinds[frame.kind].relations:
        if relation.says_sort and len(cells := store.cells(record.id, relation)) == 1:
            alike = Clause((relation.name,), "=", cells[0].text)
            search = assemble(Frame("query", frame.kind, clauses=(alike,)), store, today)
            if run(search, store, today).total > 1:
                return replace(frame, clauses=(alike, *frame.clauses))
    return frame


def with_any_word(frame: Frame, store: Store, today: date) -> Frame:
    """Where no text has all the words of a wish, one will do. Each record is quoted with its own."""
    words = [clause for clause in frame.clauses if clause.op == "contains" and clause.span and clause.path]
    if frame.act != "suggest" or len({clause.path for clause in words}) != 1 or not words[1:]:
        return frame
    if run(assemble(frame, store, today), store, today).matched:
        return frame
    return replace(frame, clauses=tuple(replace(c, alternative=c in words[1:]) for c in frame.clauses))


def elsewhere(frame: Frame, text: str, state: State, store: Store, today: date) -> Frame:
    """If there are others, the subject is no recommendation; nor, to a vague wish, is an earlier one.

    Nor is the subject in a list of "what else".
    """
    wanted = frame.act == "suggest" or (frame.act == "query" and says_other(text) and not frame.select)
    if not wanted or frame.computes or any(c.tested or (c.op == "=" and not c.path) for c in frame.clauses):
        return frame
    subject = _lone_subject(state)
    vague = frame.act == "suggest"
    vague &= all("".join(clause.path).startswith("~") and not clause.span for clause in _wishes(frame))
    earlier = state.suggested if vague else ()
    if not (subject or earlier):
        return frame
    result = run(assemble(frame, store, today), store, today)
    found = [row.record.label for row in result.first(len(state.suggested) + _AHEAD) if row.record]
    for known in ({*subject, *earlier}, {*subject}):
        if 0 < len(old := tuple(label for label in found if label in known)) < result.total:
            return replace(frame, clauses=(*frame.clauses, Clause((), "!=", Records(old))))
    return frame


def _lone_subject(state: State) -> tuple[str, ...]:
    return next((records.labels for records in state.subjects[:1] if not records.labels[1:]), ())


def _wishes(frame: Frame) -> list[Clause]:
    return [clause for clause in frame.clauses if clause.path or clause.op != "!="]
