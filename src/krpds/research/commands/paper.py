"""The options of the paper's models, and `krpds table3`."""

from collections.abc import Sequence
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from krpds.cli.bots import ModelOption
from krpds.cli.terminal import printable
from krpds.research.commands.data import DataOption, data_folder
from krpds.research.paper.settings import CHINESE_BART


class Preset(StrEnum):
    DEFAULT = "default"
    PAPER = "paper"
    HRED = "hred"
    HRED_KNOW = "hred-know"
    BART = "bart"
    BART_KNOW = "bart-know"
    BART_PASSAGE = "bart-passage"


class PaperCorpus(StrEnum):
    TRAVEL = "travel"
    OPENDIALKG = "opendialkg"


class Protocol(StrEnum):
    GOLD = "gold"
    TEXT_ONLY = "text-only"


class Split(StrEnum):
    TEST = "test"
    DEV = "dev"


_PANEL = "The paper's models"
PresetOption = Annotated[
    Preset, typer.Option("--preset", help="KRP-DS as published, or a baseline.", rich_help_panel=_PANEL)
]
CorpusOption = Annotated[
    PaperCorpus | None,
    typer.Option("--corpus", help="What to train on.", show_default="travel", rich_help_panel=_PANEL),
]
BackboneOption = Annotated[
    str | None,
    typer.Option(
        "--backbone",
        metavar="NAME",
        help="A BART's hub name or folder, or scratch.",
        show_default=CHINESE_BART,
        rich_help_panel=_PANEL,
    ),
]
ReducedOption = Annotated[
    bool,
    typer.Option("--reduced", help="A small model from scratch, for one CPU core.", rich_help_panel=_PANEL),
]
MinutesOption = Annotated[
    float | None,
    typer.Option("--minutes", min=0, help="Budget by the clock, not by steps.", rich_help_panel=_PANEL),
]
SetOption = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="KEY=VALUE", help="Change a setting; repeatable.", rich_help_panel=_PANEL),
]


def changes_from(changes: Sequence[str] | None, **options: object) -> list[str]:
    """The settings that have options of their own, and those of --set."""
    return [*(f"{key}={value}" for key, value in options.items() if value is not None), *(changes or ())]


def table3(
    systems: Annotated[
        list[str] | None,
        typer.Argument(
            help="Any of hred, bart, hred-know, bart-know, bart-passage, paper, lookup and default; "
            "KRP-DS up to an addition: residual, flow, words or copying; or knowledge, for Hit@1 alone.",
            show_default="the first eight",
        ),
    ] = None,
    out: Annotated[
        Path, typer.Option("--out", "-o", metavar="DIR", help="For the models, records and tables.")
    ] = Path("runs/table3"),
    full: Annotated[bool, typer.Option("--full", help="Full size, which needs a GPU.")] = False,
    split: Annotated[Split, typer.Option(help="What to score.")] = Split.TEST,
    limit: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="A trial on N dialogues of each split.")
    ] = None,
    backbone: BackboneOption = None,
    minutes: MinutesOption = None,
    changes: SetOption = None,
    data: DataOption = None,
    model: ModelOption = None,
) -> None:
    """Train and score the systems of the paper's Table 3. Run again to resume."""
    from krpds.research.evaluation.table3 import SYSTEMS, Table3

    table = Table3(data_folder(data), out, split.value, limit, model)
    text = table.fill(systems or SYSTEMS, full, changes_from(changes, backbone=backbone, minutes=minutes))
    print("\n".join(map(printable, text.splitlines())))
