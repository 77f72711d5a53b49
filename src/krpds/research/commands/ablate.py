"""`krpds ablate`: what does each part of the default model add?"""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from krpds.research.commands.data import DataOption, data_folder
from krpds.storage import write_atomically

if TYPE_CHECKING:
    from krpds.research.evaluation.ablations import Compared, Wording
    from krpds.research.training.ablations import PathStudy

FORMAT_VERSION = 1
_KEY = "Percent, with 95% intervals. After a slash: the paired difference from the first row."
_SELECTION = {"hit_at_1": "Hit@1", "value_questions": "Value questions", "path_accuracy": "Path accuracy"}
_STANDINGS = {
    "last_named": "Last named",
    "named_earlier": "Named earlier",
    "by_a_hop": "Not named, reached by a hop",
    "out_of_reach": "Out of reach",
}
_WORDING = {"wrong_values": "Values not the gold entity's", "unfounded_values": "Values of no entity named"}
Shares = Mapping[str, Mapping[str, "Compared"]]


def ablate(
    out: Annotated[
        Path | None,
        typer.Option(
            "--out",
            "-o",
            metavar="DIR",
            help="The folder for models and results.",
            show_default="runs/ablations, or runs/ablations-CORPUS",
        ),
    ] = None,
    corpus: Annotated[
        Literal["travel", "multi-hop", "opendialkg"],
        typer.Option(help="On the last two, only the reasoning path is taken away."),
    ] = "travel",
    split: Annotated[Literal["test", "dev"], typer.Option(help="The split to score.")] = "test",
    limit: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="A trial: train and score on N dialogues each.")
    ] = None,
    worded: Annotated[
        int, typer.Option(min=1, metavar="N", help="The dialogues on which wording is scored.")
    ] = 40,
    selector_epochs: Annotated[int, typer.Option(min=1, metavar="N", help="For each selector.")] = 3,
    transd_epochs: Annotated[int, typer.Option(min=1, metavar="N", help="Shared by the selectors.")] = 10,
    decoder_minutes: Annotated[float, typer.Option(min=0.01, metavar="N", help="For each of two.")] = 5,
    seed: Annotated[int, typer.Option(min=0, max=2**32 - 1, metavar="N", help="For training.")] = 0,
    data: DataOption = None,
) -> None:
    """Train and score models that each lack one part. Run again to resume."""
    out = out or Path("runs/ablations" if corpus == "travel" else f"runs/ablations-{corpus}")
    if corpus != "travel":
        from krpds.research.training.ablations import PathStudy

        _ablate_path(data_folder(data), split, out, PathStudy(corpus, limit, selector_epochs, seed))
        return
    from krpds.research.corpora.kdconv import load_kdconv

    corpora = (load_kdconv(data_folder(data), "travel", name) for name in ("train", split))
    train, scored = (replace(each, dialogues=each.dialogues[:limit]) for each in corpora)

    from krpds.reasoning.batch import texts_of
    from krpds.reasoning.encoder import SentenceEncoder
    from krpds.research.evaluation.ablations import compare, score_wordings, selection_measures
    from krpds.research.evaluation.running import signature
    from krpds.research.evaluation.situations import decide, situations
    from krpds.research.training.ablations import Study, claim_folder, train_decoders, train_selectors

    study = Study(limit, selector_epochs, transd_epochs, decoder_minutes, seed)
    claim_folder(out, study)
    encoder = SentenceEncoder(cache_size=None)
    selectors, decoders = train_selectors(train, encoder, out, study), train_decoders(train, out, study)

    turns = list(situations(scored, encoder))
    scenes = [turn.scene for turn in turns]
    encoder.encode(text for scene in scenes for text in texts_of(scene.inputs))
    decisions = {
        name: decide(selector, scenes, scored.graph, encoder) for name, selector in selectors.items()
    }
    selection = compare({name: selection_measures(turns, made) for name, made in decisions.items()})
    labels = {"data": scored.name, "protocol": "text-only", "style": "companion"}
    count, some = sum(turn.number < worded for turn in turns), {"limit": min(worded, len(scored.dialogues))}
    wording = score_wordings(turns[:count], decisions["full"][:count], decoders, scored.graph, labels | some)

    made = signature({**labels, **asdict(study)})
    figures = {"signature": made, "selection": selection, "wording": wording}
    _report(out, split, _markdown(selection, wording, made), figures)


def _ablate_path(data: Path, split: str, out: Path, study: "PathStudy") -> None:
    from krpds.reasoning.encoder import SentenceEncoder
    from krpds.research.evaluation.ablations_path import HOPS, study_path
    from krpds.research.evaluation.running import signature
    from krpds.research.training.ablations import claim_folder

    claim_folder(out, study)
    selection = study_path(data, split, SentenceEncoder(cache_size=None), out, study)
    made = signature({"split": split, "protocol": "text-only", **asdict(study)})
    lines = [_KEY, *_shares("Hit@1 of the last hop", HOPS, selection), "", f"`{made}`"]
    _report(out, split, lines, {"signature": made, "selection": selection})


def _report(out: Path, split: str, lines: Iterable[str], figures: Mapping[str, object]) -> None:
    text, figures = "\n".join(lines) + "\n", {"version": FORMAT_VERSION, **figures}
    print(text, end="")
    write_atomically(out / f"{split}.json", json.dumps(figures, default=asdict, indent=1).encode())
    write_atomically(out / f"{split}.md", text.encode())


def _markdown(selection: Shares, wording: Mapping[str, "Wording"], signature: str) -> Iterator[str]:
    yield _KEY
    yield from _shares("Selector", _SELECTION, selection)
    yield from _shares("Hit@1, by gold entity", _STANDINGS, selection)
    yield from ("", f"`{signature}`")
    headings = ["Wording", *_WORDING.values(), "Values", "BLEU-4", "Distinct-4", "Changed", "By the decoder"]
    yield from _table(headings, [[name, *_wording_cells(row)] for name, row in wording.items()])
    yield from ("", f"`{next(iter(wording.values())).text.signature}`")


def _shares(title: str, columns: Mapping[str, str], selection: Shares) -> Iterator[str]:
    rows = [[name, *(_cell(shares[measure]) for measure in columns)] for name, shares in selection.items()]
    counts = ["turns (full)", *(f"{selection['full'][measure].share.total:,}" for measure in columns)]
    yield from _table([title, *columns.values()], [*rows, counts])


def _wording_cells(row: "Wording") -> Iterator[str]:
    yield from (_cell(row.shares[measure]) for measure in _WORDING)
    yield f"{row.shares['wrong_values'].share.total:,}"
    yield f"{row.text.bleu[3]:.1f}{_between(row.text.bleu_4_interval)}"
    yield f"{row.text.distinct[3]:.1f}"
    yield from (f"{row.shares[measure].share.percent or 0:.1f}" for measure in ("changed", "by_decoder"))


def _cell(compared: "Compared") -> str:
    if compared.share.percent is None:
        return "-"
    text = f"{compared.share.percent:.1f}{_between(compared.share.interval)}"
    if compared.difference is not None:
        text += f" / {compared.difference:+.1f}{_between(compared.difference_interval)}"
    return text


def _between(interval: tuple[float, float] | None) -> str:
    return f" ({interval[0]:.1f} to {interval[1]:.1f})" if interval else ""


def _table(headings: Sequence[str], rows: Sequence[Sequence[str]]) -> Iterator[str]:
    yield ""
    yield from (f"| {' | '.join(cells)} |" for cells in (headings, ["---"] * len(headings), *rows))
