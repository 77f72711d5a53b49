"""A message of several parts. The parser may miss one, so each is also read alone."""

from collections.abc import Callable
from dataclasses import replace
from itertools import pairwise

from krpds.conversation.weighing import Outcome
from krpds.query.following import answered, subject_of
from krpds.query.frame import Clause, Frame, Path, naming
from krpds.query.state import State
from krpds.text.clauses import asks, has_question, split_clauses
from krpds.text.tokens import units

_MOST_PARTS = 3
_SURE = 0.6
_CERTAIN = 0.9
_COURTESY = 2  # units


def part_by_part(
    whole: Outcome, text: str, state: State, enough: float, read: Callable[[str, State], list[Outcome]]
) -> Outcome | None:
    """One look-up for all, if each question surely asks of the record in `whole`, or of an earlier answer."""
    subject, parts = subject_of(whole.frame), _questions_in(text)
    if not subject or subject.labels[1:] or whole.frame.computes or not 1 < len(parts) <= _MOST_PARTS:
        return None
    if whole.result and whole.chance >= max(enough, _SURE) and len(whole.frame.select) >= len(parts):
        return None
    frames, chance = [], 1.0
    ways: dict[tuple[Clause, ...], Path] = {(naming(subject.labels),): ()}  # to each record that may be meant
    for part in parts:
        best = next(iter(read(part, state)), None)
        if not (best and best.result and best.chance >= _SURE and _selects_cells(frame := best.frame)):
            return None
        if (way := ways.get(tuple(replace(clause, span=None) for clause in frame.clauses))) is None:
            return None
        frames.append(replace(frame, select=tuple((*way, *path) for path in frame.select)))
        state, chance = answered(state, frame, best.result, best.result.size), min(chance, best.chance)
        if len(frame.select) == len(state.answers) == 1:
            ways.setdefault((naming(state.answers),), frames[-1].select[0])
    span = next((clause.span for clause in whole.frame.clauses if clause.value == subject), None)
    paths = dict.fromkeys(path for frame in frames for path in frame.select)
    joined = Frame("query", frames[0].kind, tuple(paths), (naming(subject.labels, span),))
    return None if joined == whole.frame and whole.chance >= chance else Outcome(joined, None, chance)


def closing(
    whole: Outcome, text: str, state: State, read: Callable[[str, State], list[Outcome]]
) -> Outcome | None:
    """A goodbye at the end outweighs a doubtful request before it, and thanks a remark."""
    clauses, act = split_clauses(text), whole.frame.act
    doubtful = act == "chat" or (act not in ("bye", "thanks") and whole.chance < _CERTAIN)
    if not (doubtful and clauses[1:] and len(units(last := text[clauses[-1].start :])) <= _COURTESY):
        return None
    best = None if has_question(text) else next(iter(read(last, state)), None)
    wanted = ("bye", "thanks") if act == "chat" else ("bye",)
    return best if best and best.frame.act in wanted and best.chance >= _CERTAIN else None


def _selects_cells(frame: Frame) -> bool:
    return frame.act == "query" and bool(frame.select) and not (frame.computes or frame.yes_no or frame.limit)


def _questions_in(text: str) -> list[str]:
    """Each with the remarks before it, and the last with those after it too."""
    clauses = split_clauses(text)
    asking = [place for place, clause in enumerate(clauses) if asks(text, clause)]
    cuts = [0, *(clauses[place + 1].start for place in asking[:-1]), len(text)]
    return [text[start:end].strip().removesuffix(" and") for start, end in pairwise(cuts)]
