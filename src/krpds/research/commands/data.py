"""`krpds data`: download KdConv."""

import os
import sys
from pathlib import Path
from typing import Annotated

import typer

from krpds.cli.terminal import printable

_DEFAULT = "$KRPDS_DATA, or ./data"
DataOption = Annotated[
    Path | None, typer.Option("--data", metavar="DIR", help="The folder of corpora.", show_default=_DEFAULT)
]


def data_folder(option: Path | None = None) -> Path:
    """The folder of corpora: the one given, else KRPDS_DATA, else ./data."""
    return option or Path(os.environ.get("KRPDS_DATA") or "data")


def data(
    domains: Annotated[
        list[str] | None, typer.Argument(help="Any of travel, film and music.", show_default="all three")
    ] = None,
    to: Annotated[
        Path | None, typer.Option("--to", metavar="DIR", help="Where to save.", show_default=_DEFAULT)
    ] = None,
    mirror: Annotated[
        str | None,
        typer.Option("--from", metavar="URL", help="A mirror, with files such as URL/travel/dev.json."),
    ] = None,
    force: Annotated[
        bool, typer.Option("--force", help="Replace files that are not the official ones.")
    ] = False,
) -> None:
    """Download the KdConv dialogues and graphs, and check them."""
    from krpds.research.corpora.download import OFFICIAL_URL, download_kdconv
    from krpds.research.corpora.kdconv import DOMAINS

    folder, source = data_folder(to), OFFICIAL_URL if mirror is None else mirror
    download_kdconv(
        folder, domains or DOMAINS, source, force, lambda line: print(printable(line), file=sys.stderr)
    )
    print(printable(f"KdConv is in {folder / 'kdconv'}"))
