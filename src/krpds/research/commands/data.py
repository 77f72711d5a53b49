"""`krpds data`: download KdConv, or repack another corpus."""

import os
import sys
from pathlib import Path
from typing import Annotated

import typer

from krpds.cli.terminal import printable
from krpds.errors import KrpdsError

_DEFAULT = "$KRPDS_DATA, or ./data"
DataOption = Annotated[
    Path | None, typer.Option("--data", metavar="DIR", help="The folder of corpora.", show_default=_DEFAULT)
]


def data_folder(option: Path | None = None) -> Path:
    """The folder of corpora: the one given, else KRPDS_DATA, else ./data."""
    return option or Path(os.environ.get("KRPDS_DATA") or "data")


def data(
    domains: Annotated[
        list[str] | None,
        typer.Argument(
            help="Any of travel, film and music; or one of wikisql, spider, chase and crosswoz.",
            show_default="the first three",
        ),
    ] = None,
    to: Annotated[
        Path | None, typer.Option("--to", metavar="DIR", help="Where to save.", show_default=_DEFAULT)
    ] = None,
    mirror: Annotated[
        str | None,
        typer.Option(
            "--from",
            metavar="URL|DIR",
            help="A mirror of KdConv, with files such as URL/travel/dev.json; or another's unpacked release.",
        ),
    ] = None,
    force: Annotated[
        bool, typer.Option("--force", help="Replace files that are not the official ones.")
    ] = False,
) -> None:
    """Download the KdConv dialogues and graphs, and check them; or repack another corpus."""
    from krpds.research.corpora.download import OFFICIAL_URL, download_kdconv
    from krpds.research.corpora.kdconv import DOMAINS
    from krpds.research.corpora.releases import RELEASES, repack

    if name := next((name for name in domains or () if name in RELEASES), None):
        if domains != [name] or mirror is None:
            raise KrpdsError(f"give {name} alone, with --from DIR, the folder of its unpacked release")
        repack(name, Path(mirror), data_folder(to), force)
        print(printable(f"{name} is in {data_folder(to) / name}"))
        return
    folder, source = data_folder(to), OFFICIAL_URL if mirror is None else mirror
    download_kdconv(
        folder, domains or DOMAINS, source, force, lambda line: print(printable(line), file=sys.stderr)
    )
    print(printable(f"KdConv is in {folder / 'kdconv'}"))
