"""Score the paper's model or a baseline under a protocol, in batches, with any other system's measures."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import torch

from krpds.errors import KrpdsError
from krpds.linking.linker import Linker
from krpds.messages import Conversation
from krpds.reply import Reply
from krpds.research.corpora.dialogue import Corpus
from krpds.research.corpora.protocols import Target, dialogue_numbers, targets
from krpds.research.evaluation.dialogues import DialogueResult, evaluate_dialogues
from krpds.research.evaluation.intervals import share
from krpds.research.evaluation.metrics import score_texts
from krpds.research.evaluation.running import Sink, with_progress
from krpds.research.evaluation.tokens import Tokens
from krpds.research.paper.model import PaperModel
from krpds.wording.plainly import plain_verifier

_BATCH_WIDTH = 64 * 128  # turns in a batch times the model's width


@dataclass(frozen=True)
class PaperResult:
    perplexity: float  # per token of the model's own tokenizer, so comparable only between like tokenizers
    scores: DialogueResult


class _Replay:
    """Gives the replies that were made in batches, in the corpus's order."""

    def __init__(self, replies: Iterable[Reply]) -> None:
        self._replies = iter(replies)

    def reply(self, _messages: Conversation, /) -> Reply:
        return next(self._replies)


def evaluate_paper(
    model: PaperModel,
    corpus: Corpus,
    protocol: str,
    *,
    verifier: bool,
    tokens: Tokens = Tokens.CHAR,
    sink: Sink | None = None,
) -> PaperResult:
    turns = targets(corpus, protocol)
    if not turns:
        raise KrpdsError(f"{corpus.name}: there is no turn to score")
    replies, perplexity = _replies(model, turns, verifier, f"{model.network.settings.preset}, {protocol}")
    scores = evaluate_dialogues(lambda *_: _Replay(replies), corpus, sink=sink)
    labels = {
        "data": corpus.name,
        "dialogues": len(corpus.dialogues),
        "protocol": protocol,
        "verifier": "on" if verifier else "off",
        "model": model.network.settings.preset,
        "additions": "+".join(model.network.settings.additions) or None,
        "backbone": "reduced" if model.training.reduced else model.network.settings.backbone,
        "steps": model.training.steps,
    }
    dialogues = dialogue_numbers(corpus)
    references, texts = [turn.reference for turn in turns], [reply.text for reply in replies]
    scores = replace(scores, text=score_texts(references, texts, tokens, dialogues=dialogues, labels=labels))
    if not any(reply.candidates for reply in replies):  # it ranks no triples, which is not a score of 0
        none = share(())
        scores = replace(
            scores, hit_at_1=none, hit_at_3=none, hit_at_5=none, value_questions=none, after_question=none
        )
    return PaperResult(perplexity, scores)


@torch.no_grad()
def _replies(
    model: PaperModel, turns: Sequence[Target], verify: bool, label: str
) -> tuple[list[Reply], float]:
    network = model.network.to("cuda" if torch.cuda.is_available() else "cpu")
    linker = Linker(model.graph)
    verifier = plain_verifier(model.graph, linker) if verify else None
    order = sorted(range(len(turns)), key=lambda place: network.size(turns[place].inputs))
    size = max(1, _BATCH_WIDTH // network.embeddings.shape[1])
    replies, surprise, tokens = {}, 0.0, 0
    for places in with_progress([order[at : at + size] for at in range(0, len(order), size)], label):
        batch = [turns[place].inputs for place in places]
        encoded = network.encode(batch)
        total, count = network.surprise(encoded, [turns[place].reference for place in places])
        surprise, tokens = surprise + float(total), tokens + count
        written = zip(places, network.write(encoded), network.thoughts(encoded, batch), strict=True)
        for place, text, thought in written:
            turn = turns[place]
            replies[place] = model.as_reply(text, thought, turn.inputs, turn.linked, linker, verifier)
    return [replies[place] for place in range(len(turns))], math.exp(surprise / tokens)
