"""The sentence encoder on torch, and in int8 on ONNX Runtime: its time and its quality."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from statistics import mean

import numpy as np
from measures import cpu_seconds, ms, table

from krpds.model import SHIPPED_MODEL
from krpds.reasoning.batch import texts_of
from krpds.reasoning.encoder import Network, SentenceEncoder
from krpds.reasoning.onnx_bert import OnnxBert
from krpds.research.corpora.kdconv import load_kdconv
from krpds.research.evaluation.running import bare
from krpds.research.evaluation.situations import decide, situations
from krpds.research.networks.encoder import TorchEncoder
from krpds.research.networks.selector import SelectorNetwork
from krpds.text.passages import sentences

DIALOGUES, MESSAGES, SENTENCES = 40, 100, 64


RUNTIMES: dict[str, Callable[[Path], Network]] = {"torch": TorchEncoder, "ONNX Runtime, int8": OnnxBert}


def compared(data: Path) -> Iterator[str]:
    corpus, selector = load_kdconv(data, "travel", "dev"), SelectorNetwork.load(SHIPPED_MODEL)
    graph = corpus.graph
    encoders = {name: SentenceEncoder(cache_size=None, network=network) for name, network in RUNTIMES.items()}
    some = replace(corpus, dialogues=corpus.dialogues[:DIALOGUES])
    turns = [turn for turn in situations(some, encoders["torch"]) if turn.gold]
    messages = list(dict.fromkeys(turn.scene.inputs.text for turn in turns))[:MESSAGES]
    passages = (triple.tail for triple in graph if triple.relation in graph.passage_relations)
    long = list(dict.fromkeys(text[slice(*sentences(text)[0])] for text in passages))[:SENTENCES]

    rows, first = [], None
    for name, encoder in encoders.items():
        alone = mean(cpu_seconds(encoder.states, text) for text in messages)
        together = cpu_seconds(encoder.encode, long) / len(long)
        encoder.encode(text for turn in turns for text in texts_of(turn.scene.inputs))
        decisions = decide(selector, [turn.scene for turn in turns], graph, encoder)
        best = [[bare(candidate) for candidate in decision.candidates()[:1]] for decision in decisions]
        first = first or best
        hits = mean(any(fact in turn.gold for fact in facts) for facts, turn in zip(best, turns, strict=True))
        cosine = np.mean([encoder.vector((text,)) @ encoders["torch"].vector((text,)) for text in messages])
        changed = sum(ours != theirs for ours, theirs in zip(best, first, strict=True))
        rows.append([name, ms(alone), ms(together), f"{cosine:.4f}", f"{100 * hits:.1f}", str(changed)])
    headings = ["Encoder on", "A message alone", "A sentence, batched", "Cosine to torch", "Hit@1"]
    yield table([*headings, f"Best triple changed, of {len(turns)}"], rows)
