"""`krpds rate`: a blind human evaluation of several systems' replies."""

import sys
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer
from rich.cells import cell_len, set_cell_size

from krpds.cli.terminal import json_line, printable
from krpds.errors import KrpdsError
from krpds.research.evaluation.rating.rubric import ASPECTS, MAX_RATERS, RUBRIC

FORMAT_VERSION = 1
app = typer.Typer(no_args_is_help=True, help="Have people rate replies for fluency and coherence.")
Encoding = Annotated[str | None, typer.Option(metavar="NAME", help="A sheet's encoding, such as big5.")]


@app.command()
def new(
    records: Annotated[list[Path], typer.Argument(help="A file of `krpds eval --records` for each system.")],
    out: Annotated[Path, typer.Option("--out", "-o", metavar="DIR", help="The study's folder.")],
    raters: Annotated[int, typer.Option(min=1, max=MAX_RATERS, metavar="N", help="Sheets to write.")] = 4,
    contexts: Annotated[int, typer.Option(min=1, metavar="N", help="Contexts to sample.")] = 100,
    seed: Annotated[int, typer.Option(metavar="N", help="For the sample and the order.")] = 0,
) -> None:
    """Sample contexts, hide and shuffle the systems, and write a sheet for each rater."""
    from krpds.research.evaluation.rating.study import KEY_FILE, begin_study

    key = begin_study(records, out, raters, contexts, seed)
    print(f"Sampled {contexts:,} of {key.sampled_from:,} contexts: {len(key.items):,} replies on each sheet.")
    print(printable(f"Give each rater a sheet and rubric.md from {out}, and keep {KEY_FILE} to yourself."))


@app.command()
def form(
    path: Annotated[Path, typer.Argument(metavar="SHEET", help="A rater's .csv file.")],
    encoding: Encoding = None,
) -> None:
    """Fill a sheet in the terminal. Each score is saved at once; run again to go on."""
    from krpds.research.evaluation.rating.sheets import SHOWN, read_sheet, save_score

    if path.suffix.lower() != ".csv":
        raise KrpdsError(f"{path}: the form fills only a .csv sheet; save it as one")
    sheet = read_sheet(path, encoding)
    print(f"{RUBRIC}\nType q to stop.")
    for number, item in enumerate(sheet.entries, 1):
        if unrated := [aspect for aspect in ASPECTS if sheet.score(item, aspect) is None]:
            print(f"\nReply {number} of {len(sheet.entries)}")
            for column in SHOWN:
                if text := printable(sheet.text(item, column)) or ("(empty)" if column == "reply" else ""):
                    print(f"{column.capitalize():<11}" + text.replace("\n", "\n" + " " * 11))
        for aspect in unrated:
            if (score := _ask(aspect)) is None:
                print("\nSaved. Run the same command to go on.")
                return
            save_score(path, encoding, item, aspect, score)
    print("\nEvery reply is rated.")


def _ask(aspect: str) -> int | None:
    from krpds.research.evaluation.rating.sheets import parse_score

    while True:
        print(f"{aspect.capitalize()} (0, 1 or 2): ", end="", flush=True)
        line = sys.stdin.readline()
        if not line or line.strip().lower() == "q":
            return None
        if (score := parse_score(line)) is not None:
            return score


@app.command()
def report(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="The study's folder.")],
    sheets: Annotated[
        list[Path] | None, typer.Argument(help="The filled sheets.", show_default="those in DIR")
    ] = None,
    encoding: Encoding = None,
    as_json: Annotated[bool, typer.Option("--json", help="Write one JSON object.")] = False,
) -> None:
    """Report each system's mean fluency and coherence, and Fleiss' kappa."""
    from krpds.research.evaluation.rating.results import rating_result

    result = rating_result(folder, sheets or (), encoding)
    if as_json:
        print(json_line({"version": FORMAT_VERSION, **asdict(result)}))
        return
    rows = [("System", [aspect.capitalize() for aspect in result.kappa])]
    rows += [(printable(name), [f"{m:.2f}" for m in means.values()]) for name, means in result.means.items()]
    rows += [("Fleiss' kappa", ["undefined" if k is None else f"{k:.2f}" for k in result.kappa.values()])]
    width = max(cell_len(label) for label, _ in rows)
    for label, cells in rows:
        print(set_cell_size(label, width) + "".join(f"{cell:>11}" for cell in cells))
    print(printable(result.signature))
