"""Train the paper's model or one of its baselines. A run that was stopped goes on where it was."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from random import Random

import torch
from torch import Tensor

from krpds.errors import KrpdsError
from krpds.research.corpora.dialogue import Corpus
from krpds.research.corpora.protocols import Target, targets
from krpds.research.paper.backbone import pretrained_bart, scratch_bart
from krpds.research.paper.krp_ds import KrpDs
from krpds.research.paper.model import PaperModel, Training, build_network, graph_id, read_training
from krpds.research.paper.network import Network
from krpds.research.paper.settings import SCRATCH
from krpds.research.paper.tokenising import character_tokeniser
from krpds.research.training.loop import fit, on_main_process
from krpds.research.training.presets import PaperRecipe
from krpds.research.training.transd import TransDSettings, train_transd
from krpds.storage import is_paper_model

_POOL = 32  # batches whose turns are sorted by size together


def train_paper(train: Corpus, dev: Corpus, recipe: PaperRecipe, out: Path) -> None:
    """Write the model to `out`, unless this very run has done so already."""
    dialogues = [asdict(dialogue) for corpus in (train, dev) for dialogue in corpus.dialogues]
    run = hashlib.sha256(json.dumps([asdict(recipe), graph_id(train.graph), dialogues]).encode()).hexdigest()
    if is_paper_model(out) and read_training(out).run == run:
        return
    if is_paper_model(out) or (out / "selector.json").exists():
        raise KrpdsError(f"{out}: holds a model with other settings or data; move it, or give another --out")
    torch.manual_seed(recipe.fit.seed)
    network = _untrained(train, recipe)
    turns, held_out = (targets(corpus, recipe.protocol) for corpus in (train, dev))
    if not turns or not held_out:
        raise KrpdsError(f"{(dev if turns else train).name}: there is no turn to reply to")
    label = recipe.model.preset
    checkpoint, transd_checkpoint = out / "checkpoint.safetensors", out / "checkpoint-transd.safetensors"
    if isinstance(network, KrpDs):
        settings = TransDSettings(
            recipe.model.transd_width, epochs=recipe.transd_epochs, seed=recipe.fit.seed
        )
        transd = train_transd([triple.bare for triple in train.graph], settings, transd_checkpoint)
        network.knowledge.set_vectors(
            dict(zip(transd.entities, transd.entity_vectors, strict=True)),
            dict(zip(transd.relations, transd.relation_vectors, strict=True)),
        )

    def loss(batch: Sequence[Target]) -> Tensor:
        value: Tensor = network(
            [t.inputs for t in batch], [t.reference for t in batch], [t.gold for t in batch]
        )
        return value

    def batches(epoch: int) -> list[Sequence[Target]]:
        return _shuffled_batches(network, turns, recipe.batch_size, Random(f"{recipe.fit.seed}/{epoch}"))

    def dev_loss() -> float:
        shuffled = _shuffled_batches(network, held_out[: recipe.dev_turns], recipe.batch_size, Random(0))
        return sum(float(loss(batch)) for batch in shuffled) / len(shuffled)

    curve = out / f"curve-{label}.json"
    fit(network, batches, loss, recipe.fit, checkpoint, label, data_id=run, dev_loss=dev_loss, curve=curve)

    def save() -> None:
        done = json.loads(curve.read_bytes())
        how = recipe.protocol, recipe.reduced, recipe.fit.minutes, done["steps"], done["epochs"]
        PaperModel(network, Training(run, train.name, *how), train.graph).save(out)
        checkpoint.unlink()
        transd_checkpoint.unlink(missing_ok=True)

    on_main_process(save)


def _untrained(corpus: Corpus, recipe: PaperRecipe) -> Network:
    settings = recipe.model
    if settings.backbone != SCRATCH:
        pretrained, tokeniser = pretrained_bart(settings)
        return build_network(settings, tokeniser, pretrained, corpus.graph)
    texts = [text for dialogue in corpus.dialogues for text in dialogue.texts]
    tokeniser = character_tokeniser([*texts, *(part for triple in corpus.graph for part in triple.bare)])
    bart = None if settings.is_hred else scratch_bart(settings, tokeniser)
    return build_network(settings, tokeniser, bart, corpus.graph)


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
