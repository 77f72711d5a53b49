"""`krpds convert`: let a model folder of another shape than the shipped one run without torch."""

from pathlib import Path
from typing import Annotated

import typer

from krpds.cli.terminal import printable
from krpds.errors import KrpdsError
from krpds.storage import is_paper_model


def convert(folder: Annotated[Path, typer.Argument(help="A model folder.", show_default=False)]) -> None:
    """Write the graphs for a model of another shape, so that it runs without torch."""
    if is_paper_model(folder):
        raise KrpdsError(f"{folder}: the paper's models run only on torch")
    from krpds.research.networks.graphs import networks_in

    for network in networks_in(folder):
        network.write_graphs(folder)
    print(printable(f"The model in {folder} now runs without torch."))
