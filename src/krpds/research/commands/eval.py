"""`krpds eval`: run a benchmark, or your own question set."""

from collections.abc import Sequence
from dataclasses import asdict
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, NamedTuple

import typer

from krpds.cli.options import (
    EncodingOption,
    EntityColumnOption,
    GraphOption,
    GraphOptions,
    IncludeHiddenOption,
    LayoutOption,
    SchemaOption,
)
from krpds.cli.terminal import json_line, printable
from krpds.errors import KrpdsError
from krpds.reply import Style
from krpds.research.commands.data import DataOption, data_folder
from krpds.research.commands.paper import Protocol
from krpds.storage import is_paper_model

if TYPE_CHECKING:
    from krpds.research.evaluation.running import Record, Sink

FORMAT_VERSION = 1


class Benchmark(StrEnum):
    TRAVEL = "travel"
    FILM = "film"
    MUSIC = "music"
    VERIFIER = "verifier"
    QUESTIONS = "questions"
    CROSSWOZ = "crosswoz"
    CROSSWOZ_SEARCH = "crosswoz-search"
    WIKISQL = "wikisql"
    SPIDER = "spider"
    OPENDIALKG = "opendialkg"
    TRANSD = "transd"


class LinkCorpus(StrEnum):
    UMLS = "umls"
    FB15K237 = "fb15k237"


class _Takes(NamedTuple):
    splits: tuple[str, ...]  # the default first
    options: tuple[str, ...]


_TALKING = ("--model", "--style", "--records", "--report")
_TAKES = {
    Benchmark.TRAVEL: _Takes(("test", "dev", "train"), _TALKING),
    Benchmark.FILM: _Takes(("dev", "test", "train"), _TALKING),
    Benchmark.MUSIC: _Takes(("dev", "test", "train"), _TALKING),
    Benchmark.VERIFIER: _Takes(("test", "dev", "train"), ("--model",)),
    Benchmark.QUESTIONS: _Takes(("test", "dev"), (*_TALKING, "--questions")),
    Benchmark.CROSSWOZ: _Takes(("val",), _TALKING),
    Benchmark.CROSSWOZ_SEARCH: _Takes(("val",), _TALKING),
    Benchmark.WIKISQL: _Takes(("dev", "train"), _TALKING),
    Benchmark.SPIDER: _Takes(("dev", "train"), _TALKING),
    Benchmark.OPENDIALKG: _Takes(("test", "valid"), _TALKING),
    Benchmark.TRANSD: _Takes(("test", "valid"), ("--corpus", "--epochs")),
}


def evaluate(
    benchmark: Annotated[
        Benchmark | None, typer.Argument(help="What to measure.", show_default="travel")
    ] = None,
    split: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Such as dev.", show_default="test, where there is one"),
    ] = None,
    style: Annotated[
        Style | None, typer.Option(help="How to talk.", show_default="companion for travel, else assistant")
    ] = None,
    limit: Annotated[
        int | None,
        typer.Option(min=1, metavar="N", help="Only N dialogues, questions (of each set) or triples."),
    ] = None,
    model: Annotated[
        Path | None,
        typer.Option(
            "--model", "-m", metavar="DIR", help="A model folder.", show_default="the shipped model"
        ),
    ] = None,
    protocol: Annotated[
        Protocol, typer.Option(help="For the paper's models: whether they are given the annotations.")
    ] = Protocol.TEXT_ONLY,
    no_verifier: Annotated[
        bool, typer.Option("--no-verifier", help="For the paper's models: score the decoder's own text.")
    ] = False,
    data: DataOption = None,
    questions: Annotated[
        Path | None,
        typer.Option(
            metavar="PATH", help='A file of {"question", "answer"} lines, or a folder of such .jsonl files.'
        ),
    ] = None,
    corpus: Annotated[LinkCorpus | None, typer.Option(help="For transd.", show_default="umls")] = None,
    epochs: Annotated[int | None, typer.Option(min=1, metavar="N", help="For transd.")] = None,
    records: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write each turn's context and reply as a JSON line.")
    ] = None,
    report: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write a web page of the scores, turns and errors.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Write one JSON object.")] = False,
    graph: GraphOption = None,
    layout: LayoutOption = None,
    entity_column: EntityColumnOption = None,
    encoding: EncodingOption = None,
    schema: SchemaOption = None,
    include_hidden: IncludeHiddenOption = False,
) -> None:
    """Measure a model on a benchmark or on your own questions."""
    benchmark = benchmark or (Benchmark.QUESTIONS if questions else Benchmark.TRAVEL)
    reading: dict[str, object] = {
        "--layout": layout,
        "--entity-column": entity_column,
        "--encoding": encoding,
    }
    reading |= {"--schema": schema, "--include-hidden": include_hidden}
    if graph and not questions:
        raise KrpdsError("a benchmark has its own graph; to measure yours, add --questions FILE")
    if any(reading.values()) and not graph:
        raise KrpdsError(f"{', '.join(reading)} say how to read the files of -g, and none was given")
    if split and questions:
        raise KrpdsError("give either --split or --questions")
    given = {"--model": model, "--style": style, "--records": records, "--questions": questions}
    _check(benchmark, split, given | {"--corpus": corpus, "--epochs": epochs, "--report": report})
    published = is_paper_model(model) and benchmark in (Benchmark.TRAVEL, Benchmark.OPENDIALKG)
    if not published and (protocol == Protocol.GOLD or no_verifier):
        raise KrpdsError(
            "--protocol gold and --no-verifier are only for the paper's models, on travel or opendialkg"
        )
    if published and style:
        raise KrpdsError("--style does not apply to the paper's models, which talk as their corpus does")
    inputs = [*map(Path, graph or ()), *([questions] if questions else ())]
    _protect_inputs(records, inputs, "records")
    _protect_inputs(report, inputs, "report")
    if report and (report.is_dir() or (records and report.resolve() == records.resolve())):
        raise KrpdsError(f"{report}: the report needs a file of its own")
    own_graph = (
        GraphOptions(graph, layout, entity_column, encoding, schema, include_hidden).load_graph()
        if graph
        else None
    )

    from krpds.research.commands.benchmarks import RUNNERS, Run, run_paper

    sink, page = _recorder(records) if records else None, None
    if report:
        from krpds.research.commands.report import Report

        page = Report(report, model, sink)
    run = Run(
        name=benchmark.value,
        split=split or _TAKES[benchmark].splits[0],
        style=style or ("companion" if benchmark == Benchmark.TRAVEL else "assistant"),
        data=data_folder(data),
        model=model,
        limit=limit,
        sink=page.add if page else sink,
        questions=questions,
        graph=own_graph,
        corpus=(corpus or LinkCorpus.UMLS).value,
        epochs=epochs,
    )
    figures, lines = run_paper(run, protocol.value, not no_verifier) if published else RUNNERS[benchmark](run)
    result = {"version": FORMAT_VERSION, "benchmark": benchmark, **figures}
    lines = list(lines)
    print(json_line(result) if as_json else "\n".join(map(printable, lines)))
    if page:
        page.write(f"krpds eval {benchmark}", lines)


def _check(benchmark: Benchmark, split: str | None, given: dict[str, object]) -> None:
    takes = _TAKES[benchmark]
    if split is not None and split not in takes.splits:
        raise KrpdsError(f"{benchmark} has no split {split!r}; it has {', '.join(takes.splits)}")
    for option, value in given.items():
        if value and option not in takes.options:
            raise KrpdsError(f"{option} does not apply to `krpds eval {benchmark}`")


def _protect_inputs(output: Path | None, inputs: Sequence[Path], name: str) -> None:
    """In a folder of sets, records would replace a set or be read as one."""
    if output and any(output.resolve().is_relative_to(path.resolve()) for path in inputs):
        raise KrpdsError(f"{output}: is among the files to read; write the {name} elsewhere")


def _recorder(path: Path) -> "Sink":
    """The file is emptied only by the first record, so a run that is refused leaves it as it was."""
    mode = "wb"

    def write(record: "Record") -> None:
        nonlocal mode
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open(mode) as file:
                file.write(f"{json_line({'version': FORMAT_VERSION, **asdict(record)})}\n".encode())
        except OSError as error:
            raise KrpdsError(f"{path}: cannot be written ({error.strerror})") from error
        mode = "ab"

    return write
