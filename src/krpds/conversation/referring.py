"""Where a reading's words fit several records, the one that the conversation singles out."""

from collections.abc import Sequence
from dataclasses import replace

from krpds.linking.marks import Mark
from krpds.query.following import subject_of
from krpds.query.frame import Clause, Frame, Records, naming
from krpds.query.parser.reading import Reader
from krpds.query.state import State
from krpds.store.records import Store
from krpds.store.words import holds_words
from krpds.text.assent import says_all, says_other
from krpds.text.clauses import has_question
from krpds.text.keys import has_han, key
from krpds.text.passages import sentences
from krpds.text.tokens import units

_COMPARED = 5  # columns


def singled_out(frame: Frame, reader: Reader, state: State, store: Store) -> Frame:
    text, marks = reader.page.inputs.text, reader.page.marks
    if frame.act == "describe" and any(c.path and isinstance(c.value, Records) for c in frame.clauses):
        frame = replace(frame, act="query")  # "the members of X" are not described by an overview of X
    frame = _side_by_side(_by_name_alone(frame), store)
    if frame.act == "describe" and has_question(text):
        frame = cell_with_the_words(frame, marks, store) or frame
    frame = _of_its_kind(_the_other(_of_its_sort(frame, marks), marks, state, text), text, state, store)
    return replace(frame, clauses=tuple(narrowed(clause, state, text) for clause in frame.clauses))


def cell_with_the_words(frame: Frame, marks: Sequence[Mark], store: Store) -> Frame | None:
    """Words for which no column was found may stand in a note on the subject, and that note then answers.

    Of a text with several sentences, the selector chooses one.
    """
    subject = subject_of(frame)
    record = store.labelled(subject.labels[0]) if subject and len(subject.labels) == 1 else None
    if not record or frame.select or frame.computes or frame.clauses[1:]:
        return None
    start, end = frame.clauses[0].span or (0, 0)
    for mark in (mark for mark in marks if mark.end <= start or end <= mark.start):
        if not all(mark.start <= first and last <= mark.end for first, last in frame.unplaced):
            continue
        for relation in store.schema.kinds[record.kind].relations:
            cells = store.cells(record.id, relation) if relation in mark.fits and not relation.role else ()
            if any(holds_words(cell.text, mark.text) and not sentences(cell.text)[1:] for cell in cells):
                return Frame("query", record.kind, ((relation.name,),), frame.clauses)
    return None


def _by_name_alone(frame: Frame) -> Frame:
    """Words of the name of a record that is already named are no further condition."""
    subject = subject_of(frame)
    name = key(subject.labels[0]) if subject and len(subject.labels) == 1 else ""
    repeats = [c for c in frame.clauses if (c.path, c.op) == ((), "contains") and key(str(c.value)) in name]
    return replace(frame, clauses=tuple(c for c in frame.clauses if c.tested or c not in repeats))


def _side_by_side(frame: Frame, store: Store) -> Frame:
    """Several records are described by the columns in which they differ."""
    if frame.act != "describe" or not frame.clauses[1:]:
        return frame
    named = [c.value.labels for c in frame.clauses if isinstance(c.value, Records) and not c.path]
    records = [record for labels in named if len(labels) == 1 and (record := store.labelled(labels[0]))]
    if len(records) != len(frame.clauses):
        return frame
    differing = [
        (relation.name,)
        for relation in store.schema.kinds[frame.kind].relations
        if not relation.role
        and len({tuple(cell.text for cell in store.cells(record.id, relation)) for record in records}) > 1
    ]
    return replace(frame, act="query", select=tuple(differing[:_COMPARED])) if differing else frame


def _of_its_sort(frame: Frame, marks: Sequence[Mark]) -> Frame:
    """A column of "the museum" is that of the one which just came up. A described sort is listed."""
    if len(frame.clauses) != 1 or isinstance((clause := frame.clauses[0]).value, Records) or frame.computes:
        return frame
    for mark in marks if frame.select or frame.act == "describe" else ():
        fit = mark.fits.get(frame.kind)
        singular = isinstance(clause.value, str) and key(clause.value) == key(mark.text)
        if mark.recent and singular and fit and len(fit.names) == 1 and clause.op == "=":
            return replace(frame, clauses=(naming(fit.names, clause.span),))
    return replace(frame, act="suggest") if frame.act == "describe" and clause.op == "=" else frame


def _the_other(frame: Frame, marks: Sequence[Mark], state: State, text: str) -> Frame:
    """Of two museums that have come up, "the other museum" is not the subject."""
    subject = subject_of(frame)
    fits = (mark.fits.get(frame.kind) for mark in marks if mark.recent and says_other(text[: mark.start]))
    pair = next((fit.names for fit in fits if fit and len(fit.names) == 2), ())
    others = Records(tuple(label for label in pair if label not in state.recent[:1]))
    if not subject or len(others.labels) != 1 or not {*subject.labels} <= {*pair}:
        return frame
    clauses = (replace(c, value=others) if c.value == subject and not c.path else c for c in frame.clauses)
    return replace(frame, clauses=tuple(clauses))


def _of_its_kind(frame: Frame, text: str, state: State, store: Store) -> Frame:
    """Chinese has no plural, so a column of 酒店 is that of the hotel which came up last, and not of all."""
    if frame.act != "query" or not frame.select or frame.clauses or frame.computes or frame.unplaced:
        return frame
    if says_all(text) or not any(
        has_han(word) and word in text for word in store.schema.kinds[frame.kind].names
    ):
        return frame
    for labels in (*(subject.labels for subject in state.subjects), state.answers):
        if labels and (record := store.labelled(labels[0])) and record.kind == frame.kind:
            return frame if labels[1:] else replace(frame, clauses=(naming(labels),))
    return frame


def narrowed(clause: Clause, state: State, text: str) -> Clause:
    """Of the records that a name fits, those that the rest of the message fits best, or the subject."""
    if not (isinstance(clause.value, Records) and clause.span and clause.value.labels[1:]) or says_all(text):
        return clause
    labels = clause.value.labels
    rest = units(f"{text[: clause.span[0]]} {text[clause.span[1] :]}")
    common = frozenset.intersection(*map(units, labels))
    hits = {label: len((units(label) - common) & rest) for label in labels}
    labels = tuple(label for label in labels if hits[label] == max(hits.values()))
    subject = state.subjects[0].labels if state.subjects else ()
    if len(subject) == 1 and subject[0] in labels and not says_other(text):
        labels = subject
    return replace(clause, value=Records(labels))
