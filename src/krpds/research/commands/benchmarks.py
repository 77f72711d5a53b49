"""How `krpds eval` runs each benchmark. The data is read first, so that a fault in it is told at once."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any, NamedTuple

from krpds.errors import KrpdsError, extra_needed
from krpds.reply import Style
from krpds.research.commands import tables
from krpds.research.corpora.benchmarks import load_link_benchmark
from krpds.research.corpora.crosswoz import load_crosswoz
from krpds.research.corpora.dialogue import Corpus
from krpds.research.corpora.kdconv import load_kdconv
from krpds.research.corpora.opendialkg import load_opendialkg
from krpds.research.corpora.protocols import load_split
from krpds.research.corpora.questions import load_question_sets
from krpds.research.evaluation.crosswoz import evaluate_crosswoz
from krpds.research.evaluation.crosswoz_search import search_source
from krpds.research.evaluation.opendialkg import evaluate_opendialkg
from krpds.research.evaluation.questions import evaluate_questions
from krpds.research.evaluation.rows import Source, evaluate_rows
from krpds.research.evaluation.running import Replier, Sink, as_messages
from krpds.research.evaluation.tokens import Tokens
from krpds.research.evaluation.verifier import VerifierScores, evaluate_verifier
from krpds.store import Graph

if TYPE_CHECKING:
    from krpds.bot import Bot

_QUESTION_SETS = Path("benchmarks/questions")
_CHECKPOINTS = Path("runs")
_TRANSD_EPOCHS = {"umls": 30, "fb15k237": 15}


@dataclass(frozen=True)
class Run:
    name: str
    split: str
    style: Style
    data: Path
    model: Path | None
    limit: int | None
    sink: Sink | None
    questions: Path | None
    graph: Graph | None
    corpus: str
    epochs: int | None

    def make_bot(self, graph: Graph, style: Style) -> "Bot":
        from krpds.bot import Bot

        return Bot(graph, self.model, style)


class Outcome(NamedTuple):
    figures: dict[str, Any]
    lines: Iterable[str]


def _kdconv(run: Run) -> Outcome:
    """Travel is scored on every turn, and with the verifier; film and music only after a question mark."""
    corpus, travel = load_kdconv(run.data, run.name, run.split), run.name == "travel"

    from krpds.research.evaluation.dialogues import evaluate_dialogues

    bot = run.make_bot(corpus.graph, run.style)
    result = evaluate_dialogues(
        lambda *_: bot, corpus, run.style, questions_only=not travel, limit=run.limit, sink=run.sink
    )
    if not travel:
        return Outcome(asdict(result), tables.dialogue_lines(result))
    scores = _verifier_scores(bot, corpus, run.limit)
    lines = [*tables.dialogue_lines(result), "", *tables.verifier_lines(scores)]
    return Outcome({**asdict(result), "verifier": asdict(scores)}, lines)


def run_paper(run: Run, protocol: str, verifier: bool) -> Outcome:
    """The paper's model or a baseline. Of OpenDialKG's valid file, only the dev part was not trained on."""
    corpus = load_split(run.data, run.name, "dev" if run.split == "valid" else run.split, run.limit)

    from krpds.research.evaluation.paper import evaluate_paper
    from krpds.research.paper.model import PaperModel

    assert run.model is not None
    model, tokens = (
        PaperModel.load(run.model, corpus.graph),
        Tokens.CHAR if run.name == "travel" else Tokens.WORD,
    )
    result = evaluate_paper(model, corpus, protocol, verifier=verifier, tokens=tokens, sink=run.sink)
    lines = [f"{'Perplexity':36} {result.perplexity:7.2f}", *tables.dialogue_lines(result.scores)]
    return Outcome({"perplexity": result.perplexity, **asdict(result.scores)}, lines)


def _verifier(run: Run) -> Outcome:
    corpus = load_kdconv(run.data, "travel", run.split)
    scores = _verifier_scores(run.make_bot(corpus.graph, run.style), corpus, run.limit)
    return Outcome(asdict(scores), tables.verifier_lines(scores))


def _verifier_scores(bot: "Bot", corpus: Corpus, limit: int | None) -> VerifierScores:
    first = replace(corpus, dialogues=corpus.dialogues[:limit])
    return evaluate_verifier(lambda turns, draft: bot.verify(as_messages(turns), draft), first)


def _questions(run: Run) -> Outcome:
    path = run.questions or _QUESTION_SETS / run.split
    if not run.questions and not path.is_dir():
        raise KrpdsError(f"{path}: not found; run this in a clone of krpds, or give --questions PATH")
    sets = load_question_sets(path, run.graph)
    result = evaluate_questions(run.make_bot, sets, run.style, limit=run.limit, sink=run.sink)
    return Outcome(asdict(result), tables.question_lines(result))


def _crosswoz(run: Run) -> Outcome:
    result = evaluate_crosswoz(
        run.make_bot, load_crosswoz(run.data), run.style, limit=run.limit, sink=run.sink
    )
    return Outcome(asdict(result), tables.crosswoz_lines(result))


def _crosswoz_search(run: Run) -> Outcome:
    return _by_rows(run, [search_source(run.data)])


def _sql_corpus(run: Run) -> Outcome:
    """Each table or database is written as a file, and loaded as a user's would be."""
    with extra_needed(run.name):
        from krpds.research.evaluation.sql_corpora import spider_sources, wikisql_sources

    sources = wikisql_sources if run.name == "wikisql" else spider_sources
    with TemporaryDirectory() as folder:
        return _by_rows(run, sources(run.data, run.split, Path(folder)))


def _by_rows(run: Run, sources: Sequence[Source]) -> Outcome:
    data = f"{run.name}/{run.split}"
    result = evaluate_rows(run.make_bot, data, sources, run.style, limit=run.limit, sink=run.sink)
    return Outcome(asdict(result), tables.rows_lines(result))


def _opendialkg(run: Run) -> Outcome:
    corpus = load_opendialkg(run.data, run.split)
    result = evaluate_opendialkg(
        run.make_bot, corpus, run.style, make_baseline=_lookup, limit=run.limit, sink=run.sink
    )
    return Outcome(asdict(result), tables.opendialkg_lines(result))


def _lookup(graph: Graph, _style: Style) -> Replier:
    from krpds.reasoning.encoder import SentenceEncoder
    from krpds.research.paper.baselines.lookup import LastEntityLookup

    return LastEntityLookup(graph, SentenceEncoder().vector, inverse=True)


def _transd(run: Run) -> Outcome:
    benchmark = load_link_benchmark(run.data, run.corpus)

    from krpds.research.evaluation.link_prediction import evaluate_transd
    from krpds.research.training.transd import TransDSettings

    settings = TransDSettings(epochs=run.epochs or _TRANSD_EPOCHS[run.corpus])
    checkpoint = _CHECKPOINTS / f"transd-{run.corpus}.safetensors"
    result = evaluate_transd(benchmark, run.split, settings, checkpoint, run.limit)
    checkpoint.unlink()
    return Outcome(asdict(result), tables.link_lines(result))


RUNNERS: dict[str, Callable[[Run], Outcome]] = {
    "travel": _kdconv,
    "film": _kdconv,
    "music": _kdconv,
    "verifier": _verifier,
    "questions": _questions,
    "crosswoz": _crosswoz,
    "crosswoz-search": _crosswoz_search,
    "wikisql": _sql_corpus,
    "spider": _sql_corpus,
    "opendialkg": _opendialkg,
    "transd": _transd,
}
