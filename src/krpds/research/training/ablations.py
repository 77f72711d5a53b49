"""Train the models of the ablation study. Each is saved in its own folder, and never trained twice."""

import json
import shutil
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import torch

from krpds.errors import KrpdsError
from krpds.reasoning.batch import texts_of
from krpds.reasoning.encoder import SentenceEncoder
from krpds.reasoning.settings import SelectorSettings
from krpds.research.corpora.dialogue import Corpus
from krpds.research.evaluation.situations import situations
from krpds.research.networks.selector import SelectorNetwork
from krpds.research.training.decoder import DecoderTraining, train_decoder
from krpds.research.training.encodings import encode_all
from krpds.research.training.labels import GOLD, Example, make_example, mark_options
from krpds.research.training.recipe import WORK_FOLDER, Recipe
from krpds.research.training.selector import BATCH_SIZE, train_selector
from krpds.research.training.transd import TransDSettings, TransDVectors, train_transd
from krpds.storage import write_atomically
from krpds.wording.decoder.model import Decoder

_VERSION = 1
_FULL = SelectorSettings(transd_width=TransDSettings().width)
SELECTORS = {
    "full": _FULL,
    "no path": replace(_FULL, reasoning_path=False),
    "no TransD": replace(_FULL, transd_width=0),
    "no history": replace(_FULL, history=False),
}
PATH_SELECTORS = {"full": SelectorSettings(), "no path": SelectorSettings(reasoning_path=False)}
DECODERS = {"copying": True, "no copying": False}
_UNTIL_TIME_IS_UP = 10_000  # epochs


@dataclass(frozen=True)
class Study:
    dialogues: int | None  # of the train split
    selector_epochs: int
    transd_epochs: int
    decoder_minutes: float
    seed: int


@dataclass(frozen=True)
class PathStudy:
    corpus: str
    limit: int | None  # dialogues, or generated graphs
    selector_epochs: int
    seed: int


def claim_folder(out: Path, study: Study | PathStudy) -> None:
    """Models that had different budgets must not meet in one table."""
    path, wanted = out / "study.json", json.dumps({"version": _VERSION, **asdict(study)})
    if not path.is_file():
        write_atomically(path, wanted.encode())
    elif path.read_bytes().strip() != wanted.encode():
        raise KrpdsError(f"{path}: this study began with other options; give those, or another --out")


def _folder(out: Path, name: str) -> Path:
    return out / name.lower().replace(" ", "-")


def train_selectors(
    corpus: Corpus, encoder: SentenceEncoder, out: Path, study: Study
) -> dict[str, SelectorNetwork]:
    def vectors() -> TransDVectors:
        transd = TransDSettings(epochs=study.transd_epochs, seed=study.seed)
        return train_transd((t.bare for t in corpus.graph), transd, out / WORK_FOLDER / "transd.checkpoint")

    return _train(SELECTORS, companion_examples(corpus, encoder), vectors, encoder, out, study)


def train_path_selectors(
    examples: Iterable[Example], encoder: SentenceEncoder, out: Path, study: PathStudy
) -> dict[str, SelectorNetwork]:
    return _train(PATH_SELECTORS, examples, None, encoder, out, study)


def _train(
    variants: Mapping[str, SelectorSettings],
    to_learn: Iterable[Example],
    vectors: Callable[[], TransDVectors] | None,
    encoder: SentenceEncoder,
    out: Path,
    study: Study | PathStudy,
) -> dict[str, SelectorNetwork]:
    """All see the same examples in the same batches, for the same number of steps."""
    work = out / WORK_FOLDER
    if missing := [name for name in variants if not (_folder(out, name) / "selector.json").exists()]:
        examples = list(to_learn)
        encode_all(encoder, _FULL.encoder, (text for e in examples for text in texts_of(e.inputs)), work)
        transd = vectors() if vectors else None
        fit = Recipe().fit
        warmup = min(fit.warmup_steps, study.selector_epochs * len(examples) // BATCH_SIZE // 10)
        fit = replace(fit, epochs=study.selector_epochs, warmup_steps=warmup, seed=study.seed)
        for name in missing:
            folder = _folder(out, name)
            torch.manual_seed(study.seed)
            selector = _untrained(variants[name], transd)
            names, checkpoint = selector.name_vectors(encoder), work / f"{folder.name}.checkpoint"
            train_selector(selector, examples, names, fit, checkpoint, curve=folder / "curve-selector.json")
            selector.save(folder)
    shutil.rmtree(work, ignore_errors=True)
    return {name: SelectorNetwork.load(_folder(out, name)) for name in variants}


def companion_examples(corpus: Corpus, encoder: SentenceEncoder) -> Iterator[Example]:
    """Only a companion's, as that is the style scored."""
    for situation in situations(corpus, encoder):
        scene, gold = situation.scene, situation.gold
        marks = mark_options(scene, gold, situation.dialogue.texts[situation.turn], whole_groups=False)
        yield make_example(scene, ["answer" if gold else "chat"], marks, complete=GOLD in marks or not gold)


def _untrained(settings: SelectorSettings, vectors: TransDVectors | None) -> SelectorNetwork:
    if vectors is None or not settings.transd_width:
        return SelectorNetwork(settings)
    selector = SelectorNetwork(settings, vectors.entities, vectors.relations)
    selector.entity_vectors.copy_(vectors.entity_vectors)
    selector.relation_vectors.copy_(vectors.relation_vectors)
    return selector


def train_decoders(corpus: Corpus, out: Path, study: Study) -> dict[str, Decoder]:
    """Both get the same time. Every relation of the corpus is theirs to word, and not the templates'."""
    base = DecoderTraining(assistant_share=0.0, min_relation_count=1)
    fit = replace(
        base.fit,
        epochs=_UNTIL_TIME_IS_UP,
        minutes=study.decoder_minutes,
        warmup_steps=50,
        seed=study.seed,
        precision="auto",
    )
    for name, copying in DECODERS.items():
        if not (_folder(out, name) / "decoder.json").exists():
            train_decoder([corpus], _folder(out, name), replace(base, fit=fit, copying=copying))
    return {name: Decoder.load(_folder(out, name)) for name in DECODERS}
