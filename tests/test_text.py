"""Clauses, and the words for yes, no and not."""

import pytest

from krpds.text.clauses import CLAUSE_END, SENTENCE_END, asks, is_open_question, last_start, split_clauses
from krpds.text.polarity import denies, truth


def test_clauses_end_at_marks_and_conjunctions_but_not_inside_a_name():
    text = "Salt and Pepper is shut, but the pier is open. 你去过吗？"
    clauses = split_clauses(text, [(0, 15)])
    assert [text[c.start : c.end] for c in clauses] == [
        "Salt and Pepper is shut",
        "the pier is open",
        "你去过吗",
    ]
    assert [asks(text, clause) for clause in clauses] == [False, False, True]


def test_the_last_clause_and_sentence():
    text = "Thanks. It is far, where is it?"
    assert text[last_start(CLAUSE_END, text) :] == " where is it?"
    assert text[last_start(SENTENCE_END, text) :] == "It is far, where is it?"


def test_an_open_question_has_no_part_that_yes_would_answer():
    assert is_open_question("Can you tell me when it opens?") and is_open_question("门票多少钱")
    assert not is_open_question("Where is it, and is it free?") and not is_open_question("在哪？远不远")


@pytest.mark.parametrize(
    ("expected", "texts"),
    [
        (True, ["Yes", "TRUE", "✓", "Yes (on a lead)", "是的，可以", "oui"]),
        (False, ["No.", "n", "No - not yet", "不允许", "没有；待定"]),
        (None, ["", "Norway", "No. 5", "yes please", "有限公司"]),
    ],
)
def test_truth(expected, texts):
    assert [truth(text) for text in texts] == [expected] * len(texts)


def test_negation():
    assert denies("it isn't at ") and denies("门票不是") and not denies("the notes say ")
