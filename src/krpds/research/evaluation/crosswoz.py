"""CrossWOZ, a graph never trained on: does the reply state the attributes that a real user asked for?"""

from dataclasses import dataclass

from krpds.errors import KrpdsError
from krpds.reply import Reply, Style
from krpds.research.corpora.crosswoz import Request, Requests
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
        missing -= _settled(reply, request)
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


def _settled(reply: Reply, request: Request) -> set[str]:
    """The lists for which a yes or no, about the right record and every item asked, does as well."""
    query = reply.query if reply.kind == "answer" and reply.query else {}
    records = {str(part.get("value")) for part in query.get("where", ()) if "path" not in part}
    tested = {(*part.get("path", ()), str(part.get("value"))) for part in query.get("test", ())}
    right = records == {head for head, _, _ in request.facts} and request.members <= tested
    return {relation for relation, _ in request.members} if right else set()
