"""The folder of the paper's model or of one of its baselines, and a Reply from what it writes."""

import hashlib
import json
import os
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from itertools import chain, islice
from pathlib import Path
from typing import Any, Self

import torch
from tokenizers import Tokenizer
from torch import Tensor

from krpds.errors import KrpdsError
from krpds.linking.context import LinkedTurn
from krpds.linking.inputs import Inputs
from krpds.linking.linker import Linker
from krpds.messages import Turn
from krpds.reply import Candidate, Reply, Verdict
from krpds.research.networks.saving import as_arrays, as_tensors
from krpds.research.paper.backbone import Bart, bart_from
from krpds.research.paper.bart_network import BartNetwork
from krpds.research.paper.bart_passage import BartPassage
from krpds.research.paper.baselines.bart_know import BartKnow
from krpds.research.paper.baselines.hred import Hred, HredKnow
from krpds.research.paper.copying import CopyingKrpDs
from krpds.research.paper.krp_ds import KrpDs
from krpds.research.paper.network import Network, Thought
from krpds.research.paper.settings import GRAPH_FILE, PART, PaperSettings
from krpds.research.paper.stated_facts import quotations
from krpds.research.paper.tokenising import Specials, Tokeniser
from krpds.storage import load_part, save_part, settings_from, write_atomically
from krpds.store import Graph
from krpds.verification.verifier import Verifier
from krpds.wording.drafts import as_fact

_CANDIDATES = 5


@dataclass(frozen=True)
class Training:
    """How a model came to be, to label its figures."""

    run: str  # a check sum of the settings and the data
    corpus: str
    protocol: str
    reduced: bool
    minutes: float  # the budget; 0 is none
    steps: int
    epochs: float


@dataclass(frozen=True)
class _Stored:
    model: PaperSettings
    training: Training
    graph: str  # a check sum of the triples
    specials: Specials
    bart: dict[str, Any] | None


def build_network(settings: PaperSettings, tokeniser: Tokeniser, bart: Bart | None, graph: Graph) -> Network:
    if bart is None:
        return (HredKnow if settings.preset == "hred-know" else Hred)(settings, tokeniser)
    if settings.preset == "paper":
        return (CopyingKrpDs if settings.copying else KrpDs)(settings, tokeniser, bart, graph)
    kinds = {"bart-know": BartKnow, "bart-passage": BartPassage}
    return kinds.get(settings.preset, BartNetwork)(settings, tokeniser, bart)


def graph_id(graph: Graph) -> str:
    return hashlib.sha256(json.dumps(sorted(triple.bare for triple in graph)).encode()).hexdigest()


def read_training(folder: Path) -> Training:
    return settings_from(_Stored, load_part(folder, PART).settings, str(folder / f"{PART}.json")).training


@dataclass(frozen=True)
class PaperModel:
    network: Network
    training: Training
    graph: Graph

    def save(self, folder: Path) -> None:
        network = self.network
        bart = network.bart.config.to_dict() if isinstance(network, BartNetwork) else None
        specials = network.tokeniser.specials
        stored = _Stored(network.settings, self.training, graph_id(self.graph), specials, bart)
        tokenizer = torch.frombuffer(
            bytearray(network.tokeniser.tokenizer.to_str().encode()), dtype=torch.uint8
        )
        rows = (dict(zip(("head", "relation", "tail"), triple.bare, strict=True)) for triple in self.graph)
        lines = "".join(f"{json.dumps(row, ensure_ascii=False)}\n" for row in rows)
        write_atomically(folder / GRAPH_FILE, lines.encode())
        save_part(folder, PART, asdict(stored), as_arrays({**_weights(network), "tokenizer": tokenizer}))

    @classmethod
    def load(cls, folder: str | os.PathLike[str], graph: Graph) -> Self:
        settings, arrays = load_part(Path(folder), PART)
        tensors = as_tensors(arrays)
        place = Path(folder, f"{PART}.json")
        stored = settings_from(_Stored, settings, str(place))
        if stored.model.preset == "paper" and stored.graph != graph_id(graph):
            raise KrpdsError(
                f"{folder}: has one output for each triple of the graph of {stored.training.corpus}, and "
                f"this is another graph; its own is {Path(folder, GRAPH_FILE)}"
            )
        try:
            tokenizer = Tokenizer.from_buffer(tensors.pop("tokenizer").numpy().tobytes())
            bart = None if stored.bart is None else bart_from(stored.bart)
            network = build_network(stored.model, Tokeniser(tokenizer, stored.specials), bart, graph)
            if tensors.keys() != _weights(network).keys():
                raise ValueError("they have other parts")
            network.load_state_dict(tensors, strict=False)
        except Exception as error:  # the checks of a transformers configuration share no base class
            raise KrpdsError(f"{place}: the settings do not fit the weights ({error})") from error
        return cls(network.eval(), stored.training, graph)

    @torch.inference_mode()
    def reply(
        self, inputs: Inputs, linked: Sequence[LinkedTurn], linker: Linker, verifier: Verifier | None
    ) -> Reply:
        encoded = self.network.encode([inputs])
        (text,), (thought,) = self.network.write(encoded), self.network.thoughts(encoded, [inputs])
        return self.as_reply(text, thought, inputs, linked, linker, verifier)

    def as_reply(
        self,
        text: str,
        thought: Thought,
        inputs: Inputs,
        linked: Sequence[LinkedTurn],
        linker: Linker,
        verifier: Verifier | None,
    ) -> Reply:
        """The decoder copies nothing, so the facts are found afterwards, in the text as mended."""
        verdict = verifier.check(linked, text) if verifier else Verdict(True, text)
        said = linker.link_next(Turn(verdict.text, False), linked).said
        facts = tuple(map(as_fact, quotations(verdict.text, said, inputs, thought, self.graph)))
        best = islice(thought.ranked.items(), _CANDIDATES)
        candidates = tuple(Candidate(*triple.bare, score) for triple, score in best)
        return Reply(verdict.text, "answer" if facts else "chat", facts, candidates, verdict.repairs)


def _weights(network: Network) -> dict[str, Tensor]:
    """The state, with BART's tied embeddings once and not three times."""
    state = network.state_dict()
    return {
        name: t for name, t in chain(network.named_parameters(), network.named_buffers()) if name in state
    }
