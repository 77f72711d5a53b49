"""Train the paper's model or one of its baselines. A run that was stopped goes on where it was."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import asdict
from itertools import cycle, islice
from pathlib import Path
from random import Random
from typing import Any

import torch
from torch import Tensor

from krpds.errors import KrpdsError
from krpds.linking.inputs import passages_of
from krpds.research.corpora.dialogue import Corpus
from krpds.research.corpora.protocols import Target, targets
from krpds.research.paper.backbone import pretrained_bart, scratch_bart
from krpds.research.paper.bart_network import BartNetwork
from krpds.research.paper.krp_ds import KrpDs
from krpds.research.paper.model import PaperModel, Training, build_network, graph_id, read_training
from krpds.research.paper.network import Network
from krpds.research.paper.settings import ADDITIONS, SCRATCH, PaperSettings
from krpds.research.paper.tokenising import character_tokeniser
from krpds.research.training.loop import FitSettings, fit, on_main_process
from krpds.research.training.paper_knowledge import teach_knowledge
from krpds.research.training.paper_spans import teach_spans
from krpds.research.training.presets import PaperRecipe
from krpds.storage import is_paper_model
from krpds.store import Graph

_POOL = 32  # batches whose turns are sorted by size together
_OPTIONAL = (  # part of a run's id only when set
    *ADDITIONS,
    *("passage_mark", "triple_sum", "steps", "span_steps", "weigh_passages"),
    *("transd_start", "knowledge_epochs", "knowledge_rate", "joint_rate", "output_share"),
)


def train_paper(train: Corpus, dev: Corpus, recipe: PaperRecipe, out: Path) -> None:
    """Write the model to `out`, unless this very run has done so already."""
    run = run_id(recipe, train, dev)
    if is_paper_model(out) and read_training(out).run == run:
        return
    if is_paper_model(out) or (out / "selector.json").exists():
        raise KrpdsError(f"{out}: holds a model with other settings or data; move it, or give another --out")
    network = untrained(train, recipe)
    turns, held_out = (targets(corpus, recipe.protocol) for corpus in (train, dev))
    if not turns or not held_out:
        raise KrpdsError(f"{(dev if turns else train).name}: there is no turn to reply to")
    label, checkpoint = recipe.model.preset, out / "checkpoint.safetensors"
    if isinstance(network, BartNetwork) and recipe.span_steps:
        lesson = _texts(train), recipe.span_steps, recipe.fit.seed, out / "checkpoint-spans.safetensors"
        teach_spans(network.bart, recipe.model, network.tokeniser, *lesson)
    if isinstance(network, KrpDs):
        teach_knowledge(network.knowledge, turns, recipe, out, run)
    extra = _extra_passage_turns(turns, held_out, train.graph) if recipe.weigh_passages else []

    def loss(batch: Sequence[Target]) -> Tensor:
        value: Tensor = network(
            [t.inputs for t in batch], [t.reference for t in batch], [t.gold for t in batch]
        )
        return value

    def batches(epoch: int) -> list[Sequence[Target]]:
        random = Random(f"{recipe.fit.seed}/{epoch}")
        return _shuffled_batches(network, [*turns, *extra], recipe.batch_size, random)

    def dev_loss() -> float:
        """Eq. 15 alone, so that every model's weights are chosen by one measure."""
        shuffled = _shuffled_batches(network, held_out[: recipe.dev_turns], recipe.batch_size, Random(0))
        each = [
            network.surprise(network.encode([t.inputs for t in batch]), [t.reference for t in batch])
            for batch in shuffled
        ]
        return sum(float(one.total) for one in each) / sum(one.tokens for one in each)

    curve = out / f"curve-{label}.json"
    joint = recipe.joint_rate / recipe.fit.learning_rate or 1.0
    shares = {"knowledge.": joint, "knowledge.triple_layer.": joint * recipe.output_share}
    fit(
        network,
        batches,
        loss,
        recipe.fit,
        checkpoint,
        label,
        data_id=run,
        dev_loss=dev_loss,
        curve=curve,
        shares=shares,
    )

    def save() -> None:
        done = json.loads(curve.read_bytes())
        how = recipe.protocol, recipe.reduced, recipe.fit.minutes, done["steps"], done["epochs"]
        PaperModel(network, Training(run, train.name, *how), train.graph).save(out)
        for path in out.glob("checkpoint*.safetensors"):
            path.unlink()

    on_main_process(save)


def run_id(recipe: PaperRecipe, *corpora: Corpus) -> str:
    dialogues = [asdict(dialogue) for corpus in corpora for dialogue in corpus.dialogues]
    named = _without_unused(asdict(recipe), asdict(PaperRecipe(PaperSettings(), FitSettings())))
    return hashlib.sha256(json.dumps([named, graph_id(corpora[0].graph), dialogues]).encode()).hexdigest()


def _without_unused(values: dict[str, Any], off: dict[str, Any]) -> dict[str, Any]:
    return {
        key: _without_unused(value, off[key]) if isinstance(value, dict) else value
        for key, value in values.items()
        if key not in _OPTIONAL or value != off[key]
    }


def untrained(corpus: Corpus, recipe: PaperRecipe) -> Network:
    torch.manual_seed(recipe.fit.seed)
    settings = recipe.model
    if settings.backbone != SCRATCH:
        pretrained, tokeniser = pretrained_bart(settings)
        return build_network(settings, tokeniser, pretrained, corpus.graph)
    tokeniser = character_tokeniser(_texts(corpus))
    bart = None if settings.is_hred else scratch_bart(settings, tokeniser)
    return build_network(settings, tokeniser, bart, corpus.graph)


def _texts(corpus: Corpus) -> list[str]:
    said = [text for dialogue in corpus.dialogues for text in dialogue.texts]
    return [*said, *(part for triple in corpus.graph for part in triple.bare)]


def _extra_passage_turns(turns: Sequence[Target], held_out: Sequence[Target], graph: Graph) -> list[Target]:
    """Repeats of the turns that draw on a passage, to make them as common as they are in dev."""
    ours, theirs = ([t for t in each if passages_of(t.gold, graph)] for each in (turns, held_out))
    odds = len(theirs) / max(1, len(held_out) - len(theirs))
    return list(islice(cycle(ours), max(0, round(odds * (len(turns) - len(ours))) - len(ours))))


def _shuffled_batches(
    network: Network, turns: Sequence[Target], size: int, random: Random
) -> list[Sequence[Target]]:
    shuffled = random.sample(turns, len(turns))
    batches: list[Sequence[Target]] = []
    for start in range(0, len(turns), _POOL * size):
        pool = sorted(
            shuffled[start : start + _POOL * size], key=lambda t: (network.size(t.inputs), len(t.reference))
        )
        batches += [pool[at : at + size] for at in range(0, len(pool), size)]
    return random.sample(batches, len(batches))
