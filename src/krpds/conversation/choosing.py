"""Ask which of several records or columns is meant, and read the answer to that."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from typing import NamedTuple

from krpds.conversation.referring import narrowed
from krpds.conversation.weighing import Outcome
from krpds.errors import KrpdsError
from krpds.linking.places import places
from krpds.plan import Language
from krpds.query.assembly import assemble
from krpds.query.frame import Clause, Frame, Path, Records
from krpds.query.running import run
from krpds.query.state import State
from krpds.reply import Reply
from krpds.store.records import Store
from krpds.text.assent import says_all, says_yes
from krpds.text.keys import key, relation_words
from krpds.text.tokens import unit_spans, units
from krpds.wording import refusals

_MOST_TRIED = 12  # namesakes, each of which takes a query
_SPARE_UNITS = 3
_RIVAL = 0.2  # the chance that makes a second column worth offering


class Question(NamedTuple):
    reply: Reply
    readings: tuple[Frame, ...]  # one for each choice, and then any for all of them


def by_records(frame: Frame, state: State, text: str, store: Store, today: date) -> Frame:
    """A look-up by a first name alone is one of the records that have it, so that namesakes are noticed."""
    if len(frame.clauses) != 1 or not frame.select or frame.aggregates or frame.order is not None:
        return frame
    clause, kind = frame.clauses[0], store.schema.kinds[frame.kind]
    if not (kind.has_names and clause.op == "=" and clause.path in [(name,) for name in kind.named_by]):
        return frame
    result = run(assemble(Frame("query", frame.kind, clauses=(clause,)), store, today), store, today)
    labels = tuple(record.label for record in result.records)
    named = replace(clause, path=(), value=Records(labels))
    return (
        replace(frame, clauses=(narrowed(named, state, text),)) if 1 < len(labels) <= _MOST_TRIED else frame
    )


def which_namesake(frame: Frame, text: str, store: Store, today: date, language: Language) -> Question | None:
    """If a name fits several records that meet the other conditions, and their answers differ."""
    if says_all(text):
        return None
    for clause in frame.clauses:
        labels = clause.value.labels if isinstance(clause.value, Records) and clause.span else ()
        listing = (
            not clause.path
            and frame.act != "describe"
            and (not frame.select or frame.aggregates or frame.order)
        )
        if len(labels) < 2 or clause.op not in ("=", "same") or (listing and not _tests(frame)):
            continue
        record = store.labelled(labels[0])
        if record and not store.schema.kinds[record.kind].has_names:
            continue
        if not clause.path and len(labels) > _MOST_TRIED and frame.act != "describe":
            continue  # a list names each of them
        readings = {label: _with(frame, clause, label) for label in labels[:_MOST_TRIED]}
        answers = {label: _answer(reading, store, today) for label, reading in readings.items()}
        alive = [label for label, answer in answers.items() if answer is not None]
        if len({answers[label] for label in alive}) > 1:
            rest = labels[_MOST_TRIED:]
            each = [*(readings[label] for label in alive), *(_with(frame, clause, label) for label in rest)]
            together = replace(frame, clauses=tuple(replace(c, span=None) for c in frame.clauses))
            return Question(refusals.which_record([*alive, *rest], language), (*each, together))
    return None


def which_column(ranked: Sequence[Outcome], store: Store, language: Language) -> Question | None:
    """If the two likeliest readings differ in one column alone."""
    if len(ranked) < 2 or not (ranked[0].result and ranked[1].result) or ranked[1].chance < _RIVAL:
        return None
    one, other = ranked[0].frame, ranked[1].frame
    if one.kind != other.kind or _outline(one) != _outline(other):
        return None
    differing = [pair for pair in zip(_paths(one), _paths(other), strict=True) if pair[0] != pair[1]]
    if len(differing) != 1 or not all(differing[0]):
        return None
    relations = [store.schema.follow(one.kind, path)[-1].relation for path in differing[0]]
    if relations[0] is relations[1]:
        return None
    both = [replace(one, select=(*one.select, differing[0][1]))] if differing[0][0] in one.select else []
    return Question(refusals.which_relation(relations, language), (one, other, *both))


def chosen(text: str, state: State, heading_units: frozenset[str], store: Store) -> Frame | None:
    """The frame that a message picks, if all that it does is answer the open question."""
    choices, readings = state.choices, state.readings
    if not readings:
        return None
    own = [units(relation_words(choice)) | units(choice) for choice in choices]
    if not is_spare(units(text).difference(*own), heading_units):
        return None
    if len(choices) == 1:
        return readings[0] if says_yes(text) or key(text) == key(choices[0]) else None
    keys = [
        {unit.key for unit in unit_spans(relation_words(choice))} | words
        for choice, words in zip(choices, own, strict=True)
    ]
    typed = {unit.key for unit in unit_spans(text)} | units(text)
    hits = [
        len(typed & (words - set.intersection(*keys))) + 9 * (key(text) == key(c))
        for c, words in zip(choices, keys, strict=True)
    ]
    if max(hits) and hits.count(max(hits)) == 1:
        return readings[hits.index(max(hits))]
    if says_all(text) and len(readings) > len(choices):
        return readings[-1]
    numbered = f"#{text.strip()}" if text.strip().isdecimal() else text
    placed = [label for _, _, (label,) in places(numbered, choices)] or _described(text, choices, store)
    return readings[choices.index(placed[0])] if placed else None


def _described(text: str, labels: Sequence[str], store: Store) -> list[str]:
    """The one record whose own cells have the message's words, as in "the night nurse"."""
    held = {}
    for record in filter(None, map(store.labelled, labels[:_MOST_TRIED])):
        relations = (r for r in store.schema.kinds[record.kind].relations if r.type in ("text", "link"))
        cells = (cell.text for relation in relations for cell in store.cells(record.id, relation)[:3])
        held[record.label] = units(" ".join(cells)) & units(text)
    words = units(text).difference(*map(units, ("one", "那个")))
    fitting = [label for label, own in held.items() if own and words <= own]
    return [] if fitting[1:] else fitting


def is_spare(words: frozenset[str], heading_units: frozenset[str]) -> bool:
    """Whether these words beside a choice are too few, and too plain, to make a question of their own."""
    return len(words) <= _SPARE_UNITS and not words & heading_units


def _tests(frame: Frame) -> bool:
    return any(clause.tested for clause in frame.clauses)


def _with(frame: Frame, clause: Clause, label: str) -> Frame:
    one = replace(clause, value=Records((label,)), span=None)
    return replace(frame, clauses=tuple(one if other is clause else other for other in frame.clauses))


def _answer(frame: Frame, store: Store, today: date) -> str | None:
    """What a frame finds, in a form that can be compared; None for nothing."""
    try:
        result = run(assemble(frame, store, today), store, today)
    except KrpdsError:
        return None
    if not result.matched or (frame.select and not result.has_values):
        return None
    if result.query.test:
        return str(result.verdict)
    places = [place for place, column in enumerate(result.columns) if column.selected] or [0]
    return repr([[row.entries[place].plain for place in places] for row in result.first(_MOST_TRIED)])


def _paths(frame: Frame) -> list[Path]:
    order = frame.order if isinstance(frame.order, tuple) else ()
    return [*frame.select, *(clause.path for clause in frame.clauses), order, frame.group or ()]


def _outline(frame: Frame) -> object:
    clauses = [(clause.span, clause.op, clause.tested) for clause in frame.clauses]
    return len(frame.select), clauses, frame.aggregates, frame.limit, frame.yes_no, frame.order is None
