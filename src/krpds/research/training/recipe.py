"""The recipe of the shipped model: its decoder, parser and selector."""

import shutil
from dataclasses import dataclass, field, replace
from pathlib import Path
from random import Random
from typing import Self

import torch
from rich.progress import track

from krpds.errors import KrpdsError
from krpds.reasoning.batch import texts_of
from krpds.reasoning.encoder import SentenceEncoder
from krpds.reasoning.settings import SelectorSettings
from krpds.research.corpora.dialogue import Corpus
from krpds.research.corpora.generated.conversations import generate
from krpds.research.corpora.kdconv import DOMAINS, load_kdconv
from krpds.research.networks.selector import SelectorNetwork
from krpds.research.training.decoder import DecoderTraining, train_decoder
from krpds.research.training.encodings import encode_all
from krpds.research.training.labels import DialogueLabeller, Example, generated_examples
from krpds.research.training.loop import FitSettings, on_main_process
from krpds.research.training.parser.recipe import SQL_CORPORA, ParserRecipe, build_parser
from krpds.research.training.processes import processes
from krpds.research.training.progress import main_console
from krpds.research.training.selector import train_selector
from krpds.storage import is_paper_model

WORK_FOLDER = "unfinished"  # checkpoints and encodings, inside the model folder until the model is whole
_CONVERSATIONS_PER_GRAPH = 28


@dataclass(frozen=True)
class Recipe:
    selector: SelectorSettings = field(default_factory=SelectorSettings)
    fit: FitSettings = field(
        default_factory=lambda: FitSettings(epochs=4, learning_rate=2e-3, warmup_steps=150, weight_decay=0.05)
    )
    decoder: DecoderTraining = field(default_factory=DecoderTraining)
    parser: ParserRecipe = field(default_factory=ParserRecipe)
    generated_graphs: int = 680
    other_companion_share: float = 0.2  # of film's and music's turns, those also learned as a companion's
    dialogues: int | None = None  # of each corpus

    def shortened(self, dialogues: int | None, epochs: int | None) -> Self:
        recipe = self
        if dialogues:
            graphs = min(self.generated_graphs, 2 + dialogues // 4)
            parser = self.parser.shortened(dialogues)
            recipe = replace(recipe, dialogues=dialogues, generated_graphs=graphs, parser=parser)
        if epochs:
            decoder = replace(self.decoder, fit=replace(self.decoder.fit, epochs=epochs))
            parser = replace(recipe.parser, fit=replace(self.parser.fit, epochs=epochs))
            recipe = replace(recipe, fit=replace(self.fit, epochs=epochs), decoder=decoder, parser=parser)
        return recipe


def build_model(data: Path, out: Path, recipe: Recipe) -> None:
    """Train each part in turn. A second call goes on from where a first was stopped."""
    corpora = [load_kdconv(data, domain, "train") for domain in DOMAINS]
    corpora = [replace(corpus, dialogues=corpus.dialogues[: recipe.dialogues]) for corpus in corpora]
    work = begin(out)
    encoder = SentenceEncoder(recipe.selector.encoder, cache_size=None)
    if not (out / "decoder.json").exists():
        train_decoder(corpora, out, recipe.decoder)
    if absent := [name for name in SQL_CORPORA if not (data / name).is_dir()]:
        main_console().out(f"{data} has no {' or '.join(absent)}, so the model will use the shipped parser")
    elif not (out / "parser.json").exists():
        parser = build_parser(data, recipe.parser, work)
        on_main_process(lambda: parser.save(out))
    examples = generated(recipe.generated_graphs, encoder) + _from_people(corpora, recipe, encoder)
    torch.manual_seed(recipe.fit.seed)
    finish(SelectorNetwork(recipe.selector), examples, encoder, recipe.fit, work)


def begin(out: Path) -> Path:
    """The folder for work in progress. A finished model is never trained over."""
    processes()  # a missing extra is named before anything is written
    work = out / WORK_FOLDER
    if is_paper_model(out) or ((out / "selector.json").exists() and not work.exists()):
        raise KrpdsError(f"{out}: holds a finished model; give another folder with --out, or delete this one")
    try:
        work.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise KrpdsError(f"{out}: cannot be written ({error.strerror})") from error
    return work


def finish(
    selector: SelectorNetwork, examples: list[Example], encoder: SentenceEncoder, fit: FitSettings, work: Path
) -> None:
    """Train the selector, save it beside the work folder, and clear that away."""
    texts = (text for example in examples for text in texts_of(example.inputs))
    encode_all(encoder, selector.settings.encoder, texts, work)
    names, curve = selector.name_vectors(encoder), work.parent / "curve-selector.json"
    train_selector(selector, examples, names, fit, work / "selector.checkpoint", curve=curve)
    on_main_process(lambda: selector.save(work.parent))
    on_main_process(lambda: shutil.rmtree(work))


def generated(graphs: int, encoder: SentenceEncoder) -> list[Example]:
    worlds = track(
        generate(graphs, _CONVERSATIONS_PER_GRAPH, 0), "generating", graphs, console=main_console()
    )
    return [
        example
        for number, world in enumerate(worlds)
        for example in generated_examples(world, encoder, Random(number))
    ]


def _from_people(corpora: list[Corpus], recipe: Recipe, encoder: SentenceEncoder) -> list[Example]:
    examples: list[Example] = []
    for number, corpus in enumerate(track(corpora, "linking", console=main_console())):
        labeller = DialogueLabeller(corpus, encoder, Random(f"{DOMAINS[number]}-train"))
        examples += labeller.examples(recipe.other_companion_share if number else 1.0)
    return examples
