"""KdConv from text only: the system sees the earlier turns' words, and the annotations only score it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from krpds.errors import KrpdsError
from krpds.reply import Style
from krpds.research.corpora.dialogue import Corpus
from krpds.research.evaluation.backing import Backing
from krpds.research.evaluation.intervals import Share, share
from krpds.research.evaluation.metrics import TextScores, score_texts
from krpds.research.evaluation.running import MakeBot, Record, Sink, as_messages, hit, replies
from krpds.research.evaluation.stated import path_accuracy, wrong_values

# These define a measure of KdConv travel: phone, address, ticket, opening time and visit length.
VALUE_RELATIONS = frozenset(("电话", "地址", "门票", "开放时间", "建议游玩时间"))


@dataclass(frozen=True)
class DialogueResult:
    """Hits, paths and values are over turns with knowledge; `unbacked` and `text` over every turn."""

    hit_at_1: Share
    hit_at_3: Share
    hit_at_5: Share
    value_questions: Share
    after_question: Share
    path_accuracy: Share
    wrong_values: Share
    unfounded_values: Share
    unbacked: Share
    text: TextScores


class _Scored(NamedTuple):
    dialogue: int
    record: Record


def has_question_mark(text: str) -> bool:
    return "?" in text or "？" in text


def evaluate_dialogues(
    make_bot: MakeBot,
    corpus: Corpus,
    style: Style = "companion",
    *,
    questions_only: bool = False,
    limit: int | None = None,
    sink: Sink | None = None,
) -> DialogueResult:
    """Reply to every turn but the first, or only after a question mark, in the first `limit` dialogues."""
    targets = [
        (number, turn)
        for number, dialogue in enumerate(corpus.dialogues[:limit])
        for turn in range(1, len(dialogue.texts))
        if not questions_only or has_question_mark(dialogue.texts[turn - 1])
    ]
    if not targets:
        raise KrpdsError(f"{corpus.name}: there is no turn to score")
    bot, backing = make_bot(corpus.graph, style), Backing(corpus.graph)
    scored = []
    contexts = [as_messages(corpus.dialogues[number].context(turn)) for number, turn in targets]
    for (number, turn), context, reply in zip(
        targets, contexts, replies(bot, contexts, corpus.name), strict=True
    ):
        dialogue = corpus.dialogues[number]
        gold = dialogue.gold[turn]
        right = hit(reply, gold) if gold else None
        place = f"{corpus.name}:{number}:{turn}"
        record = Record(place, context, dialogue.texts[turn], gold, reply, right, backing.faults(reply))
        scored.append(_Scored(number, record))
        if sink:
            sink(record)
    labels = {
        "data": corpus.name,
        "protocol": "text-only",
        "style": style,
        "turns": "after-question" if questions_only else "all",
        "limit": limit,
    }
    return _result(scored, corpus, labels)


def _result(scored: list[_Scored], corpus: Corpus, labels: Mapping[str, object]) -> DialogueResult:
    knowledge = [turn for turn in scored if turn.record.gold]
    asked = [turn for turn in knowledge if has_question_mark(turn.record.context[-1]["content"])]
    records = [record for _, record in knowledge]
    values = wrong_values(records, corpus.graph)
    return DialogueResult(
        hit_at_1=_hits(knowledge),
        hit_at_3=_hits(knowledge, 3),
        hit_at_5=_hits(knowledge, 5),
        value_questions=_hits(turn for turn in asked if turn.record.gold[0][1] in VALUE_RELATIONS),
        after_question=_hits(asked),
        path_accuracy=path_accuracy(records, corpus),
        wrong_values=values.wrong,
        unfounded_values=values.unfounded,
        unbacked=share((number, bool(record.faults)) for number, record in scored),
        text=score_texts(
            [record.reference for _, record in scored],
            [record.reply.text for _, record in scored],
            dialogues=[number for number, _ in scored],
            labels=labels,
        ),
    )


def _hits(scored: Iterable[_Scored], rank: int = 1) -> Share:
    return share((number, hit(record.reply, record.gold, rank)) for number, record in scored)
