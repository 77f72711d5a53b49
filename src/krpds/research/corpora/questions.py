"""Question sets: JSON Lines, each a conversation and what its last reply must be."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, get_args

from krpds.errors import KrpdsError
from krpds.messages import Turn, checked_text, read_turns
from krpds.reply import Kind
from krpds.research.corpora.dialogue import Bare
from krpds.research.corpora.lines import read_each_line
from krpds.store import Graph
from krpds.text.keys import has_han


@dataclass(frozen=True)
class Case:
    place: str
    history: Sequence[Turn]  # given to the system as it stands
    turns: Sequence[str]  # the user's messages, which the system answers one by one
    kind: Kind
    facts: Sequence[Bare] = ()
    values: Sequence[str] = ()  # in place of `facts`: what the reply must quote
    quote: str = ""  # a piece of the one sentence of a passage that answers
    category: str = "other"
    language: str = "en"
    verdict: str = ""  # "yes" or "no": how the reply must open


@dataclass(frozen=True)
class QuestionSet:
    name: str
    graph: Graph
    cases: Sequence[Case]


def load_question_sets(path: Path, graph: Graph | None = None) -> list[QuestionSet]:
    """One set, or a folder of them. Without `graph`, NAME.jsonl is asked of the files in the folder NAME."""
    files = sorted(path.glob("*.jsonl")) if path.is_dir() else [path]
    if not files:
        raise KrpdsError(f"{path}: holds no question set (a .jsonl file)")
    cases = [read_cases(file) for file in files]
    return [
        QuestionSet(file.stem, _graph_beside(file) if graph is None else graph, asked)
        for file, asked in zip(files, cases, strict=True)
    ]


def _graph_beside(file: Path) -> Graph:
    folder = file.with_suffix("")
    if not folder.is_dir():
        raise KrpdsError(f"{file}: name its graph with -g, or put the graph's files in the folder {folder}")
    files = sorted(path for path in folder.iterdir() if not path.name.startswith("."))
    if not files:
        raise KrpdsError(f"{folder}: holds no graph file")
    return Graph.load(files)


def read_cases(path: Path) -> list[Case]:
    # A number stays as typed, since it is compared with a graph's text.
    cases = read_each_line(path, lambda line, place: _case(line, f"{path.name}:{place}"), number=str)
    if not cases:
        raise KrpdsError(f"{path}: holds no questions")
    return cases


def _case(line: object, place: str) -> Case:
    if not isinstance(line, dict):
        raise KrpdsError('expected an object such as {"question": "...", "answer": "..."}')
    history, turns = _conversation(line)
    facts = _facts(line.get("facts", []))
    values = _texts(line["answer"], '"answer"') if "answer" in line else []
    kind = line.get("kind", "answer")
    if kind not in get_args(Kind):
        raise KrpdsError(f'"kind" must be one of {", ".join(get_args(Kind))}')
    if line.get("verdict", "yes") not in ("yes", "no"):
        raise KrpdsError('"verdict" must be "yes" or "no"')
    if kind == "answer" and ((facts and values) or not (facts or values or "verdict" in line)):
        raise KrpdsError(
            'give either "answer" or "facts", or a "verdict"; or, if the graph lacks it, "kind": "unknown"'
        )
    if kind != "answer" and (facts or values or line.keys() & {"quote", "verdict"}):
        raise KrpdsError(f'a case of kind {kind} takes no "answer", "facts", "verdict" or "quote"')
    labels = {
        name: checked_text(line[name], f'"{name}"')
        for name in ("quote", "category", "language", "verdict")
        if name in line
    }
    labels.setdefault("language", "zh" if has_han(turns[-1]) else "en")
    return Case(place, history, turns, kind, facts, values, **labels)


def _conversation(line: dict[str, Any]) -> tuple[list[Turn], list[str]]:
    given = [name for name in ("question", "turns", "messages") if name in line]
    if len(given) != 1:
        raise KrpdsError('give exactly one of "question", "turns" and "messages"')
    if given == ["messages"]:
        *history, last = read_turns(line["messages"])
        return history, [last.text]
    if given == ["question"] and not isinstance(line["question"], str):
        raise KrpdsError('"question" must be a string; use "turns" for several messages')
    return [], _texts(line[given[0]], f'"{given[0]}"')


def _texts(given: object, name: str) -> list[str]:
    texts = given if isinstance(given, list) else [given]
    if not texts or not all(isinstance(text, str) and text.strip() for text in texts):
        raise KrpdsError(f"{name} must be a string or a list of strings, and not empty")
    return [checked_text(text, name) for text in texts]


def _facts(given: object) -> list[Bare]:
    if not isinstance(given, list) or not all(
        isinstance(fact, list) and len(fact) == 3 and all(isinstance(part, str) for part in fact)
        for fact in given
    ):
        raise KrpdsError('"facts" must be a list of [head, relation, tail] strings')
    return [(head, relation, tail) for head, relation, tail in given]
