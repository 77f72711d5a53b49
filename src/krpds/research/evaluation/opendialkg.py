"""OpenDialKG: is the best candidate a hop of the path that the speaker chose?"""

from dataclasses import dataclass

from krpds.errors import KrpdsError
from krpds.reply import Style
from krpds.research.corpora.dialogue import Corpus
from krpds.research.evaluation.backing import Backing
from krpds.research.evaluation.intervals import Share, share
from krpds.research.evaluation.running import MakeBot, Record, Sink, as_messages, hit, replies, signature


@dataclass(frozen=True)
class OpenDialKgResult:
    hit_at_1: Share
    baseline_hit_at_1: Share
    unbacked: Share
    signature: str


def evaluate_opendialkg(
    make_bot: MakeBot,
    corpus: Corpus,
    style: Style = "assistant",
    *,
    make_baseline: MakeBot,
    limit: int | None = None,
    sink: Sink | None = None,
) -> OpenDialKgResult:
    """Score the turns with a path, but for a dialogue's first, in the first `limit` dialogues."""
    targets = [
        (number, turn)
        for number, dialogue in enumerate(corpus.dialogues[:limit])
        for turn, gold in enumerate(dialogue.gold)
        if turn and gold
    ]
    if not targets:
        raise KrpdsError(f"{corpus.name}: there is no turn to score")
    bot, baseline = make_bot(corpus.graph, style), make_baseline(corpus.graph, style)
    backing = Backing(corpus.graph)
    hits, baseline_hits, unbacked = [], [], []
    contexts = [as_messages(corpus.dialogues[number].context(turn)) for number, turn in targets]
    for (number, turn), context, reply in zip(
        targets, contexts, replies(bot, contexts, corpus.name), strict=True
    ):
        dialogue = corpus.dialogues[number]
        gold = dialogue.gold[turn]
        right, faults = hit(reply, gold), backing.faults(reply)
        hits.append((number, right))
        baseline_hits.append((number, hit(baseline.reply(context), gold)))
        unbacked.append((number, bool(faults)))
        if sink:
            place = f"{corpus.name}:{number}:{turn}"
            sink(Record(place, context, dialogue.texts[turn], gold, reply, right, faults))
    labels = {"data": corpus.name, "protocol": "text-only", "style": style, "limit": limit}
    return OpenDialKgResult(share(hits), share(baseline_hits), share(unbacked), signature(labels))
