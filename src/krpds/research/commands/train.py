"""`krpds train`: rebuild the shipped model, fit it to one graph, or train one of the paper's models."""

from pathlib import Path
from typing import Annotated

import typer

from krpds.cli.bots import ModelOption
from krpds.cli.options import (
    EncodingOption,
    EntityColumnOption,
    GraphOption,
    GraphOptions,
    IncludeHiddenOption,
    LayoutOption,
    SchemaOption,
)
from krpds.cli.terminal import printable
from krpds.errors import KrpdsError
from krpds.research.commands.data import DataOption, data_folder
from krpds.research.commands.paper import (
    BackboneOption,
    CorpusOption,
    MinutesOption,
    Preset,
    PresetOption,
    ReducedOption,
    SetOption,
    changes_from,
)
from krpds.research.paper.settings import GRAPH_FILE


def train(
    out: Annotated[
        Path | None,
        typer.Option(
            "--out",
            "-o",
            metavar="DIR",
            help="The model folder to write.",
            show_default="runs/model or runs/PRESET",
        ),
    ] = None,
    dialogues: Annotated[
        Path | None,
        typer.Option(
            "--dialogues", metavar="FILE", help='Conversations on the graph, as {"messages"} lines.'
        ),
    ] = None,
    epochs: Annotated[int | None, typer.Option("--epochs", min=1, help="Passes over the examples.")] = None,
    limit: Annotated[
        int | None, typer.Option("--limit", min=1, metavar="N", help="A trial on N dialogues of each corpus.")
    ] = None,
    preset: PresetOption = Preset.DEFAULT,
    corpus: CorpusOption = None,
    backbone: BackboneOption = None,
    reduced: ReducedOption = False,
    minutes: MinutesOption = None,
    changes: SetOption = None,
    data: DataOption = None,
    model: ModelOption = None,
    graph: GraphOption = None,
    layout: LayoutOption = None,
    entity_column: EntityColumnOption = None,
    encoding: EncodingOption = None,
    schema: SchemaOption = None,
    include_hidden: IncludeHiddenOption = False,
) -> None:
    """Rebuild the shipped model or, with -g and --dialogues, fine-tune it. Run again to resume."""
    published = preset != Preset.DEFAULT
    out = out or Path("runs", preset if published else "model")
    if published and (dialogues or graph or model):
        raise KrpdsError(f"--preset {preset} trains on --corpus and its graph, not on -g, -m or --dialogues")
    if not published and (corpus or backbone or reduced or minutes is not None or changes):
        raise KrpdsError(
            "--corpus, --backbone, --reduced, --minutes and --set need one of the paper's presets"
        )
    if dialogues is None and (graph or model):
        raise KrpdsError(
            "-g and -m are for fine-tuning, which needs --dialogues; a new graph needs no training"
        )
    if published:
        from krpds.research.corpora.protocols import load_split
        from krpds.research.training.paper import train_paper
        from krpds.research.training.presets import paper_recipe

        given = changes_from(changes, backbone=backbone, minutes=minutes, epochs=epochs)
        recipe = paper_recipe(preset.value, reduced, given)
        learn, dev = (load_split(data_folder(data), corpus or "travel", s, limit) for s in ("train", "dev"))
        train_paper(learn, dev, recipe, out)
    elif dialogues is None:
        from krpds.research.training.recipe import Recipe, build_model

        build_model(data_folder(data), out, Recipe().shortened(limit, epochs))
    else:
        from krpds.research.corpora.own import read_conversations

        loaded = GraphOptions(graph, layout, entity_column, encoding, schema, include_hidden).load_graph()
        conversations = read_conversations(dialogues)[:limit]
        from krpds.research.training.finetune import FineTuning, fine_tune

        fine_tune(loaded, conversations, model, out, FineTuning() if epochs is None else FineTuning(epochs))
    from krpds.research.training.processes import is_main_process

    if is_main_process():
        own_graph = f" -g {out / GRAPH_FILE}" if published else ""
        print(printable(f"The model is in {out}. Use it with: -m {out}{own_graph}"))
