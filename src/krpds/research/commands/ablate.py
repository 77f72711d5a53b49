"""`krpds ablate`: what does each part of a travel-only model add?"""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from krpds.research.commands.data import DataOption, data_folder
from krpds.research.corpora.kdconv import load_kdconv

if TYPE_CHECKING:
    from krpds.research.evaluation.ablations import Compared, Wording

FORMAT_VERSION = 1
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
        Path, typer.Option("--out", "-o", metavar="DIR", help="The folder for models and results.")
    ] = Path("runs/ablations"),
    split: Annotated[Literal["test", "dev"], typer.Option(help="The split to score.")] = "test",
    limit: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="A trial: train and score on N dialogues each.")
    ] = None,
    worded: Annotated[
        int, typer.Option(min=1, metavar="N", help="The dialogues on which wording is scored.")
    ] = 40,
    selector_epochs: Annotated[int, typer.Option(min=1, metavar="N", help="For each of four.")] = 3,
    transd_epochs: Annotated[int, typer.Option(min=1, metavar="N", help="Shared by the selectors.")] = 10,
    decoder_minutes: Annotated[float, typer.Option(min=0.01, metavar="N", help="For each of two.")] = 5,
    seed: Annotated[int, typer.Option(min=0, max=2**32 - 1, metavar="N", help="For training.")] = 0,
    data: DataOption = None,
) -> None:
    """Train and score travel-only models that each lack one part. Run again to resume."""
    corpora = (load_kdconv(data_folder(data), "travel", name) for name in ("train", split))
    train, scored = (replace(corpus, dialogues=corpus.dialogues[:limit]) for corpus in corpora)

    from krpds.reasoning.batch import texts_of
    from krpds.reasoning.encoder import SentenceEncoder
    from krpds.research.evaluation.ablations import compare, score_wordings, selection_measures
    from krpds.research.evaluation.running import signature
    from krpds.research.evaluation.situations import decide, situations
    from krpds.research.training.ablations import Study, claim_folder, train_decoders, train_selectors
    from krpds.storage import write_atomically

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
    text = "\n".join(_markdown(selection, wording, made)) + "\n"
    figures = {"version": FORMAT_VERSION, "signature": made, "selection": selection, "wording": wording}
    print(text, end="")
    write_atomically(out / f"{split}.json", json.dumps(figures, default=asdict, indent=1).encode())
    write_atomically(out / f"{split}.md", text.encode())


def _markdown(selection: Shares, wording: Mapping[str, "Wording"], signature: str) -> Iterator[str]:
    yield "Percent, with 95% intervals by dialogue. After a slash: the paired difference from the first row."
    for title, columns in (("Selector", _SELECTION), ("Hit@1, by gold entity", _STANDINGS)):
        rows = [
            [name, *(_cell(shares[measure]) for measure in columns)] for name, shares in selection.items()
        ]
        counts = ["turns (full)", *(f"{selection['full'][measure].share.total:,}" for measure in columns)]
        yield from _table([title, *columns.values()], [*rows, counts])
    yield from ("", f"`{signature}`")
    headings = ["Wording", *_WORDING.values(), "Values", "BLEU-4", "Distinct-4", "Changed", "By the decoder"]
    yield from _table(headings, [[name, *_wording_cells(row)] for name, row in wording.items()])
    yield from ("", f"`{next(iter(wording.values())).text.signature}`")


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
