"""Question sets: is the last reply of each conversation right, with nothing else stated?"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from krpds.messages import RECENT_TURNS, Turn
from krpds.reply import Reply, Style
from krpds.research.corpora.questions import Case, QuestionSet
from krpds.research.evaluation.backing import Backing
from krpds.research.evaluation.intervals import Share, share
from krpds.research.evaluation.judging import Judgement, judge
from krpds.research.evaluation.running import (
    MakeBot,
    Record,
    Replier,
    Sink,
    as_messages,
    signature,
    with_progress,
)


@dataclass(frozen=True)
class QuestionResult:
    right: Share
    wrong_fact: Share  # replies with a wrong or unasked fact
    unbacked: Share
    by_category: dict[str, Share]
    by_language: dict[str, Share]
    by_set: dict[str, Share]
    warnings: tuple[str, ...]  # cases that no system can get right
    signature: str


class _Scored(NamedTuple):
    set_name: str
    case: Case
    judgement: Judgement
    unbacked: bool


def evaluate_questions(
    make_bot: MakeBot,
    sets: Sequence[QuestionSet],
    style: Style = "assistant",
    *,
    limit: int | None = None,
    sink: Sink | None = None,
) -> QuestionResult:
    """`limit` takes that many cases of each set, spread evenly so that every category may be met."""
    scored, warnings = [], []
    for questions in sets:
        graph = questions.graph
        bot, backing = make_bot(graph, style), Backing(graph)
        stored = {triple.bare for triple in graph}
        for case in with_progress(_spread(questions.cases, limit), questions.name):
            if absent := [fact for fact in case.facts if fact not in stored]:
                warnings.append(f"{case.place}: expects a fact that is not stored: {' / '.join(absent[0])}")
            turns, reply = _converse(bot, case)
            judgement, unbacked = judge(case, reply, graph), backing.faults(reply)
            scored.append(_Scored(questions.name, case, judgement, bool(unbacked)))
            if sink:
                wanted = "; ".join(filter(None, [case.kind, case.verdict, *case.values, case.quote]))
                right, faults = not judgement.faults, judgement.faults + unbacked
                context = as_messages(turns)
                sink(Record(case.place, context, wanted, case.facts, reply, right, faults, case.category))
    labels = {"data": "+".join(s.name for s in sets), "protocol": "text-only", "style": style, "limit": limit}
    return QuestionResult(
        right=_right(scored),
        wrong_fact=share(enumerate(one.judgement.unasked for one in scored)),
        unbacked=share(enumerate(one.unbacked for one in scored)),
        by_category=_broken_down(scored, lambda one: one.case.category),
        by_language=_broken_down(scored, lambda one: one.case.language),
        by_set=_broken_down(scored, lambda one: one.set_name),
        warnings=tuple(warnings),
        signature=signature(labels),
    )


def _spread(cases: Sequence[Case], limit: int | None) -> Sequence[Case]:
    if limit is None or limit >= len(cases):
        return cases
    return [cases[number * len(cases) // limit] for number in range(limit)]


def _converse(bot: Replier, case: Case) -> tuple[list[Turn], Reply]:
    """The system's own replies become its history."""
    turns = list(case.history)
    for text in case.turns[:-1]:
        turns.append(Turn(text, True))
        turns.append(Turn(bot.reply(as_messages(turns[-RECENT_TURNS:])).text, False))
    turns.append(Turn(case.turns[-1], True))
    return turns, bot.reply(as_messages(turns[-RECENT_TURNS:]))


def _right(scored: Sequence[_Scored]) -> Share:
    return share(enumerate(not one.judgement.faults for one in scored))


def _broken_down(scored: Sequence[_Scored], label: Callable[[_Scored], str]) -> dict[str, Share]:
    names = sorted(set(map(label, scored)))
    return {name: _right([one for one in scored if label(one) == name]) for name in names}
