"""CrossWOZ, a graph never trained on: does the reply state the attributes that a real user asked for?"""

from dataclasses import dataclass

from krpds.errors import KrpdsError
from krpds.reply import Style
from krpds.research.corpora.crosswoz import Requests
from krpds.research.evaluation.backing import Backing
from krpds.research.evaluation.intervals import Share, share
from krpds.research.evaluation.judging import left_out, unasked
from krpds.research.evaluation.running import MakeBot, Record, Sink, as_messages, replies, signature


@dataclass(frozen=True)
class CrossWozResult:
    right: Share  # every attribute asked for is stated; a list that is cut and counted is too
    wrong_fact: Share  # replies with a wrong or unasked fact, whether or not they are right
    unbacked: Share
    by_relation: dict[str, Share]
    signature: str


def evaluate_crosswoz(
    make_bot: MakeBot,
    corpus: Requests,
    style: Style = "assistant",
    *,
    limit: int | None = None,
    sink: Sink | None = None,
) -> CrossWozResult:
    """Score the requests of the first `limit` dialogues that have any."""
    dialogues = set(list(dict.fromkeys(request.dialogue for request in corpus.requests))[:limit])
    if not dialogues:
        raise KrpdsError("crosswoz/val: there is no turn to score")
    bot, backing = make_bot(corpus.graph, style), Backing(corpus.graph)
    right, wrong_fact, unbacked = [], [], []
    by_relation: dict[str, list[tuple[str, bool]]] = {}
    requests = [request for request in corpus.requests if request.dialogue in dialogues]
    contexts = [as_messages(request.context) for request in requests]
    for request, context, reply in zip(
        requests, contexts, replies(bot, contexts, "crosswoz/val"), strict=True
    ):
        dialogue = request.dialogue
        missing = {relation for _, relation, _ in left_out(reply, request.facts)}
        others, faults = unasked(reply, request.facts), backing.faults(reply)
        right.append((dialogue, not missing))
        wrong_fact.append((dialogue, bool(others)))
        unbacked.append((dialogue, bool(faults)))
        for relation in {relation for _, relation, _ in request.facts}:
            by_relation.setdefault(relation, []).append((dialogue, relation not in missing))
        if sink:
            faults += [f"not stated: {relation}" for relation in sorted(missing)]
            faults += [f"not asked for: {' / '.join(fact)}" for fact in others]
            place = f"crosswoz/val:{dialogue}:{request.turn}"
            sink(Record(place, context, request.reference, request.facts, reply, not missing, faults))
    return CrossWozResult(
        right=share(right),
        wrong_fact=share(wrong_fact),
        unbacked=share(unbacked),
        by_relation={relation: share(by_relation[relation]) for relation in sorted(by_relation)},
        signature=signature(
            {"data": "crosswoz/val", "protocol": "text-only", "style": style, "limit": limit}
        ),
    )
