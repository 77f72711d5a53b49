import pytest

from krpds.store import Graph
from krpds.wording.examples import example_questions


@pytest.mark.parametrize(
    ("relation", "value", "language", "question"),
    [
        ("tel", "555", "en", "What is the phone number of Elm?"),
        ("author", "Ann", "en", "Who is the author of Elm?"),
        ("founded", "1990", "en", "When was Elm founded?"),
        ("died", "1990", "en", "When did Elm die?"),
        ("stocked_at", "Depot", "en", "Where is Elm stocked?"),
        ("has_pool", "no", "en", "Does Elm have a pool?"),
        ("位于", "东街", "zh", "Elm 位于哪里？"),
        ("价格（元）", "4", "zh", "Elm 的价格是多少？"),
        ("含酒精", "否", "zh", "Elm 含酒精吗？"),
    ],
)
def test_a_question_follows_the_grammar_of_its_relation(relation, value, language, question):
    assert example_questions(Graph.from_triples([("Elm", relation, value)]), language) == [question]


def test_questions_vary_and_pass_over_what_is_dull_or_bare():
    rows = [("7", "price", "1")]
    rows += [
        (name, column, "4") for name in ("Elm", "Oak", "Ash") for column in ("id", "price", "tel", "size")
    ]
    assert example_questions(Graph.from_triples(rows), "en") == [
        "What is the price of Elm?",
        "What is the phone number of Oak?",
        "What is the size of Ash?",
    ]


def test_questions_prefer_the_users_script():
    graph = Graph.from_triples([("Elm", "price", "4"), ("甲", "价格", "4")])
    assert example_questions(graph, "zh", 1) == ["甲的价格是多少？"]
    assert example_questions(graph, "en", 1) == ["What is the price of Elm?"]


def test_an_empty_graph_has_no_questions():
    assert example_questions(Graph([]), "en") == []
