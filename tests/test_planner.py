"""Planning by an LLM, against a faulty mock on loopback."""

import json

import pytest
from query_world import TODAY
from test_llm import completion, mock  # noqa: F401

from krpds.llm.client import LlmClient, LlmSettings
from krpds.llm.planner import LlmPlanner
from krpds.query.tree import read_query
from krpds.store import Graph

BAGS = """name,country,price,weight,added,margin
Rambler,Canada,£40,500 g,2024-03-05,11
Courier,Norway,£75,1400 g,2023-04-20,12
Voyager,Norway,£20,900 g,2024-04-01,13
"""
INVENTED, DROPPED = "a value that the question lacks", "leaves out part of the question"


@pytest.fixture(scope="module")
def graph(tmp_path_factory):
    folder = tmp_path_factory.mktemp("bags")
    (folder / "bags.csv").write_text(BAGS, encoding="utf-8")
    (folder / "schema.toml").write_text("version = 1\n[tables.bags.columns.margin]\nhide = true\n")
    return Graph.load(folder / "bags.csv", schema=folder / "schema.toml")


@pytest.fixture
def plan(graph, mock):  # noqa: F811
    planner = LlmPlanner(LlmClient(LlmSettings(mock.url, "tiny", 30)), graph.store)

    def ask(question, answer, previous=None):
        mock.body = completion(answer if isinstance(answer, str) else json.dumps(answer))
        return planner.plan(question, TODAY, previous)

    return ask


def bags(*conditions, **more):
    where = [
        dict(zip(("op", "value", "unit"), rest, strict=False), path=path.split())
        for path, *rest in conditions
    ]
    return {"kind": "bags", "where": where, **more}


def test_only_the_question_and_the_visible_headings_are_sent(plan, mock):  # noqa: F811
    query = bags(("price", "<", 50))
    assert plan("bags under £50", f"```json\n{json.dumps(query)}\n```") == read_query(query)
    [(_, _, body)] = mock.requests
    sent = json.loads(body["messages"][1]["content"])
    assert sent["question"] == "bags under £50"
    assert list(sent["kinds"]["bags"]) == ["name", "country", "price", "weight", "added"]
    assert not any(word in json.dumps(body) for word in ("margin", "Rambler", "Norway"))
    assert "where" in body["response_format"]["json_schema"]["schema"]["properties"]


@pytest.mark.parametrize(
    ("question", "query"),
    [
        ("Which are Canadian?", bags(("country", "=", "Canada"))),
        ("bags over 1 kg", bags(("weight", ">", 1, "kg"))),
        ("bags over 1.2 kg", bags(("weight", ">", 1200))),
        ("what came in last year?", bags(("added", "=", "2024"))),
        ("added on 5 March 2024", bags(("added", "=", "2024-03-05"))),
        ("the two dearest", bags(order={"path": ["price"], "descending": True}, limit=2)),
        ("How heavy is the Rambler?", bags(("", "=", "Rambler"), select=[["weight"]])),
    ],
)
def test_a_query_with_the_questions_values_is_taken(plan, question, query):
    assert plan(question, query) == read_query(query)


def test_a_follow_up_may_keep_the_values_of_the_query_before(plan):
    before, query = read_query(bags(("price", "<", 50))), bags(("price", "<", 50), ("country", "=", "Norway"))
    assert plan("only from Norway", query, before) == read_query(query)
    assert plan("only from Norway", query) is None


@pytest.mark.parametrize(
    ("question", "answer", "cause"),
    [
        ("cheap bags", bags(("price", "<", 50)), INVENTED),
        ("bags under £50", bags(("price", "<", 50), ("country", "=", "Norway")), INVENTED),
        ("bags over 1 kg", bags(("weight", ">", 1)), INVENTED),
        ("new bags", bags(("added", ">", "2024")), INVENTED),
        ("the dearest ones", bags(order={"path": ["price"]}, limit=2), INVENTED),
        ("any bags?", bags(("country", "!=", "Sale! Call 555-0100")), INVENTED),
        ("any bags?", bags(("price", "<", bags(("price", "=", 75), select=[["price"]]))), INVENTED),
        ("bags from Norway under £50", bags(("price", "<", 50)), DROPPED),
        ("bags from Norway under £50", bags(("country", "=", "Norway")), DROPPED),
        ("which are waterproof?", bags(), DROPPED),
        ("margins", bags(select=[["margin"]]), "no valid query"),
        ("total price", "It is £999.", "no valid query"),
        ("total price", bags(result=[[999]]), "no valid query"),
        ("total price", "[" * 3000, "no valid query"),
        ("total price", "", "empty"),
    ],
)
def test_a_faulty_answer_is_declined_and_logged_without_its_text(plan, caplog, question, answer, cause):
    assert plan(question, answer) is None
    [record] = [record for record in caplog.records if record.name == "krpds.llm.planner"]
    assert cause in record.getMessage() and question not in record.getMessage()


def test_the_llm_may_decline_and_its_server_may_fail(plan, mock):  # noqa: F811
    assert plan("Why is the sky blue?", {"kind": ""}) is None
    mock.status = 500
    assert plan("bags under £50", bags(("price", "<", 50))) is None
