"""How a turn moves the state of a conversation on."""

from dataclasses import replace

from krpds.query.frame import Clause, Frame, Records, naming
from krpds.query.result import Result
from krpds.query.state import ABSENT, MAX_CARRIED, State
from krpds.store.records import Record

_MOST_LISTED = 50
_MOST_SUGGESTED = 12


def answered(state: State, frame: Frame, result: Result, said: int) -> State:
    """After a query of which `said` rows were stated."""
    query = result.query
    frame = _by_keys(frame, state, result)
    few = result.total <= MAX_CARRIED
    labels = tuple(record.label for record in result.answers) if few else ()
    rows = result.first(min(said, _MOST_LISTED))
    listed = labels[:said] if len(labels) == result.total else labels[:_MOST_LISTED]
    listed = listed or tuple(row.record.label for row in rows if row.record)
    own = not few or set(labels) == {record.label for record in result.records}
    whole = own and not (query.limit or query.offset or query.group is not None or query.test)
    subject = subject_of(frame)
    if subject is None and len(labels) == 1:
        subject = Records(labels)
    state = state.about(subject) if subject else _present(state)
    return replace(
        state,
        frame=frame,
        answers=labels,
        listed=listed if listed[1:] else state.listed,
        suggested=(*state.suggested, *listed * (frame.act == "suggest"))[-_MOST_SUGGESTED:],
        value=_lone_value(result),
        query=query,
        said=said,
        left=max(result.total - query.offset - said, 0) if said else 0,
        whole=whole,
        told=False,
        readings=(),
    )


def unanswered(state: State, frame: Frame) -> State:
    """After a refusal, an overview or a remark. A thing that the data lacks becomes the subject."""
    subject = subject_of(frame)
    if frame.act not in ("query", "suggest", "describe"):
        state = replace(state, readings=())
        state = replace(state, frame=None, whole=False) if frame.act == "unsupported" else state
        return _turned_to(state, subject, replace(frame, act="describe")) if subject else state
    lacking = bool(frame.unplaced) and not (frame.missing and frame.clauses)
    narrowing = bool(frame.clauses) and subject is None
    if lacking and not (narrowing or frame.yes_no) and not any(clause.span for clause in frame.clauses):
        subject = ABSENT
    return _turned_to(state, subject, frame)


def found_by_another(state: State, record: Record) -> State:
    """A search that someone else answered with one record is over, and that record is the subject."""
    frame = state.frame
    subject = subject_of(frame) if frame and (frame.act == "describe" or frame.select) else None
    if subject and record.label not in subject.labels:
        return state
    found = Frame("describe", record.kind, clauses=(naming([record.label]),))
    return replace(state.about(Records((record.label,))), frame=found)


def subject_of(frame: Frame) -> Records | None:
    """The records that the question names first, with any named beside them."""
    named = [c for c in frame.clauses if isinstance(c.value, Records) and c.op == "=" and not c.tested]
    if not named:
        return None
    first = min(named, key=lambda clause: (clause.span is None, len(clause.path)))
    beside = [c.value for c in named if c.path == first.path and isinstance(c.value, Records)]
    return Records(tuple(dict.fromkeys(label for records in beside for label in records.labels)))


def _by_keys(frame: Frame, state: State, result: Result) -> Frame:
    """A row that its keys picked out stays picked by them, so that "and in 2022?" can change one."""
    last, same = state.frame, naming(state.answers)
    if not (last and last.kind == frame.kind and state.whole and frame.clauses == (same,)):
        return frame
    keyed = last.clauses[1:] and len(state.answers) == result.total == 1
    return replace(frame, clauses=tuple(replace(c, span=None) for c in last.clauses)) if keyed else frame


def _turned_to(state: State, subject: Records | None, frame: Frame) -> State:
    state = _present(state) if subject is None else state.about(subject)
    listed = () if subject == ABSENT else state.listed
    kept = State(leads=state.leads, covered=state.covered, choices=state.choices, guessed=state.guessed)
    return replace(kept, frame=frame, subjects=state.subjects, listed=listed, suggested=state.suggested)


def _present(state: State) -> State:
    return replace(state, subjects=tuple(subject for subject in state.subjects if subject != ABSENT))


def _lone_value(result: Result) -> Clause | None:
    """The one text that was asked for and given, so that "who else is there?" can go on from it."""
    columns = [(place, c) for place, c in enumerate(result.columns) if c.selected and c.path]
    if result.size != 1 or len(columns) != 1 or columns[0][1].aggregate:
        return None
    place, column = columns[0]
    values = result.row(0).entries[place].values
    if len(values) != 1 or values[0].record or column.trail[-1].type != "text":
        return None
    return Clause(column.path, "=", values[0].text)
