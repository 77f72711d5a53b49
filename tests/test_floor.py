"""The shipped model keeps its score on the project's development questions."""

from pathlib import Path

from krpds import Bot
from krpds.research.corpora.questions import load_question_sets
from krpds.research.evaluation.questions import evaluate_questions

LEAST_RIGHT = 87
MOST_WRONG = 6


def test_the_development_questions_stay_above_the_floor():
    sets = load_question_sets(Path(__file__).parent.parent / "benchmarks/questions/dev")
    result = evaluate_questions(lambda graph, style: Bot(graph, style=style), sets)
    assert result.right.percent >= LEAST_RIGHT
    assert result.wrong_fact.percent <= MOST_WRONG
    assert result.unbacked.count == 0
    assert not result.warnings
