"""The paper's Table 3 in one folder: a model, records and a row for each system, each kept once it is made.

Processes that are given different systems can fill one folder together.
"""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from krpds.bot import Bot
from krpds.errors import KrpdsError
from krpds.model import SHIPPED_MODEL
from krpds.reasoning.encoder import SentenceEncoder
from krpds.research.corpora.dialogue import Corpus
from krpds.research.corpora.protocols import PROTOCOLS, dialogue_numbers, load_split
from krpds.research.evaluation.case_study import CASE_SYSTEMS, case_study
from krpds.research.evaluation.dialogues import evaluate_dialogues
from krpds.research.evaluation.metrics import score_texts
from krpds.research.evaluation.paper import evaluate_paper
from krpds.research.evaluation.paper_knowledge import knowledge_alone
from krpds.research.evaluation.running import Record, Replier, Sink
from krpds.research.evaluation.table3_leads import leads
from krpds.research.evaluation.table3_text import ALONE, PUBLISHED, table3_markdown
from krpds.research.evaluation.tokens import Tokens, splitter
from krpds.research.networks.encoder import TorchEncoder
from krpds.research.paper.baselines.lookup import LastEntityLookup
from krpds.research.paper.model import PaperModel
from krpds.research.paper.settings import ADDITIONS, PRESETS
from krpds.research.training.paper import run_id, train_paper
from krpds.research.training.presets import PaperRecipe, paper_recipe
from krpds.storage import is_paper_model, write_atomically

FORMAT_VERSION = 1
SYSTEMS = (*PRESETS, "lookup", "default")
KNOWLEDGE = "knowledge"  # not a system, but the knowledge module alone, as published and with each addition
_MODELS = (*PRESETS, *ADDITIONS)
_ROWS = [*(("gold", system) for system in _MODELS), *(("text-only", system) for system in SYSTEMS)]
Row = dict[str, Any]


@dataclass(frozen=True)
class Table3:
    data: Path
    out: Path
    split: str = "test"
    limit: int | None = None
    default_model: Path | None = None

    def fill(self, systems: Sequence[str], full: bool, changes: Sequence[str]) -> str:
        """Do what these systems still lack, and return the Markdown of every row in the folder."""
        known = (*SYSTEMS, *ADDITIONS, KNOWLEDGE)
        if unknown := [system for system in systems if system not in known]:
            raise KrpdsError(f"unknown system {unknown[0]!r}; the systems are {', '.join(known)}")
        if is_paper_model(self.default_model):
            raise KrpdsError(f"{self.default_model}: -m is for the `default` row, and this is a paper model")
        recipes = {system: _recipe(system, full, changes) for system in _MODELS}
        train, dev = (load_split(self.data, "travel", split, self.limit) for split in ("train", "dev"))
        splitter(Tokens.WORDPIECE)  # a download that fails should do so before the training
        self._write_tables()
        for system in systems:
            if system == KNOWLEDGE:
                for name in ALONE:
                    self._score_alone(name, train, recipes[name])
            if system in recipes:
                train_paper(train, dev, recipes[system], self.out / system)
            for protocol in PROTOCOLS:
                if (protocol, system) in _ROWS and self._row(protocol, system) is None:
                    self._score(protocol, system)
                    self._write_tables()
        if all(is_paper_model(self.out / system) for system in CASE_SYSTEMS):
            models = [PaperModel.load(self.out / system, self._corpus.graph) for system in CASE_SYSTEMS]
            write_atomically(self.out / "case-study.md", case_study(models).encode())
        return self._write_tables()

    @cached_property
    def _corpus(self) -> Corpus:
        return load_split(self.data, "travel", self.split, self.limit)

    def _path(self, protocol: str, system: str) -> Path:
        return self.out / self.split / f"{system}-{protocol}.json"

    def _source(self, system: str) -> str:
        """A check sum of what a row is made from. A part's JSON holds the check sum of its weights."""
        folder = (self.default_model or SHIPPED_MODEL) if system == "default" else self.out / system
        parts = [path.read_bytes() for path in sorted(folder.glob("*.json"))]
        dialogues = json.dumps([asdict(dialogue) for dialogue in self._corpus.dialogues])
        return hashlib.sha256(b"".join([*parts, dialogues.encode()])).hexdigest()

    def _row(self, protocol: str, system: str) -> Row | None:
        """A row that is missing, damaged, or made from other weights or dialogues is to be made again."""
        try:
            row: Row = json.loads(self._path(protocol, system).read_bytes())
            return row if (row["version"], row["source"]) == (FORMAT_VERSION, self._source(system)) else None
        except (OSError, ValueError, KeyError, TypeError):
            return None

    def _replies(self, system: str) -> list[str]:
        """Under `gold`. Records that are missing or damaged give none."""
        try:
            lines = self._path("gold", system).with_suffix(".jsonl").read_bytes().splitlines()
            texts = [str(json.loads(line)["reply"]["text"]) for line in lines]
        except (OSError, ValueError, KeyError, TypeError):
            return []
        return texts if len(texts) == len(dialogue_numbers(self._corpus)) else []

    def _score_alone(self, name: str, train: Corpus, recipe: PaperRecipe) -> None:
        system, run = f"{KNOWLEDGE}-{name}", run_id(recipe, train)
        if (row := self._row("gold", system)) and row.get("run") == run:
            return
        hits = knowledge_alone(train, self._corpus, recipe, self.out / KNOWLEDGE)
        row = {
            "version": FORMAT_VERSION,
            "source": self._source(system),
            "run": run,
            "hit_at_1": asdict(hits),
        }
        write_atomically(self._path("gold", system), _json(row, indent=1))
        self._write_tables()

    def _score(self, protocol: str, system: str) -> None:
        records: list[Record] = []
        row = {
            "version": FORMAT_VERSION,
            "system": system,
            "protocol": protocol,
            "source": self._source(system),
        }
        figures = self._figures(protocol, system, records.append)
        as_published = score_texts(
            [record.reference for record in records],
            [record.reply.text for record in records],
            Tokens.WORDPIECE,
            published_distinct=True,
            dialogues=dialogue_numbers(self._corpus),
            labels={"data": self._corpus.name, "protocol": protocol},
        )
        path = self._path(protocol, system)
        lines = (_json({"version": FORMAT_VERSION, **asdict(record)}) for record in records)
        write_atomically(path.with_suffix(".jsonl"), b"".join(lines))
        write_atomically(path, _json({**row, **figures, "as_published": asdict(as_published)}, indent=1))

    def _figures(self, protocol: str, system: str, sink: Sink) -> Row:
        graph = self._corpus.graph
        if system in _MODELS:
            model = PaperModel.load(self.out / system, graph)
            result = evaluate_paper(model, self._corpus, protocol, verifier=False, sink=sink)
            return {"training": asdict(model.training), **asdict(result)}
        bot: Replier = (
            LastEntityLookup(graph, SentenceEncoder(network=TorchEncoder).vector)
            if system == "lookup"
            else Bot(graph, self.default_model, "companion")
        )
        scores = evaluate_dialogues(lambda *_: bot, self._corpus, sink=sink)
        return {"training": None, "perplexity": None, "scores": asdict(scores)}

    def _write_tables(self) -> str:
        rows = [row for protocol, system in _ROWS if (row := self._row(protocol, system))]
        alone = {name: row["hit_at_1"] for name in ALONE if (row := self._row("gold", f"{KNOWLEDGE}-{name}"))}
        gold = [row["system"] for row in rows if row["protocol"] == "gold"]
        found = leads(self._corpus, {system: texts for system in gold if (texts := self._replies(system))})
        text = table3_markdown(self._corpus, rows, found, alone)
        if rows or alone:
            published = {system: figures._asdict() for system, figures in PUBLISHED.items()}
            table = {"version": FORMAT_VERSION, "published": published, "rows": rows}
            table |= {"leads": {system: asdict(lead) for system, lead in found.items()}, KNOWLEDGE: alone}
            write_atomically(self.out / "table3.json", _json(table, indent=1))
            write_atomically(self.out / "table3.md", text.encode())
        return text


def _recipe(system: str, full: bool, changes: Sequence[str]) -> PaperRecipe:
    """An addition's system is KRP-DS with it and those before it."""
    if system in ADDITIONS:
        names = list(ADDITIONS)[: list(ADDITIONS).index(system) + 1]
        return paper_recipe("paper", not full, [*changes, *(f"{name}=true" for name in names)])
    if system.startswith("hred"):
        changes = [change for change in changes if not change.startswith("backbone=")]
    return paper_recipe(system, not full, changes)


def _json(value: object, indent: int | None = None) -> bytes:
    return f"{json.dumps(value, ensure_ascii=False, indent=indent)}\n".encode()
