"""The judge and the check of backing, on replies that ran a query."""

from dataclasses import replace
from datetime import date

import pytest

from krpds import Graph, Reply
from krpds.query.running import run
from krpds.query.tree import read_query
from krpds.research.corpora.questions import Case
from krpds.research.evaluation.backing import Backing
from krpds.research.evaluation.judging import judge
from krpds.wording.results import word_result

CHEAP = {"where": [{"path": ["fee"], "op": "<", "value": 20}]}
TOP = {"order": {"path": ["fee"], "descending": True}, "limit": 1}
COUNT = {"select": [{"aggregate": "count"}]}
ZOOT = {"where": [{"path": [], "value": "Zoot Suit"}]}
DEAR = {**ZOOT, "test": [{"path": ["fee"], "op": ">", "value": 30}]}


@pytest.fixture(scope="module")
def graph(tmp_path_factory):
    path = tmp_path_factory.mktemp("graph") / "costumes.csv"
    plain = "".join(f"Cloak {chr(65 + n)},{1000 + n},wool\n" for n in range(25))
    path.write_text(
        f"name,fee,fabric\nHabit,18,wool\nRags,12,cotton\nZoot Suit,34,linen\nSmock,,linen\n{plain}"
    )
    return Graph.load(path)


def asked(graph, query):
    query = read_query({"kind": "costumes", **query})
    result = run(query, graph.store, date(2025, 1, 1))
    said = word_result(query, result, graph, "en")
    return Reply(said.text, said.kind, said.facts, query=query.to_dict(), result=result.to_dict())


@pytest.mark.parametrize(
    ("query", "expected", "right"),
    [
        (CHEAP, {"values": ["Habit", "Rags"]}, True),
        (CHEAP, {"values": ["Habit"]}, False),
        (CHEAP, {"values": ["Habit", "Rags", "Smock"]}, False),
        (CHEAP, {"values": ["2"]}, True),
        ({**CHEAP, **COUNT}, {"values": ["2"]}, True),
        ({**CHEAP, **COUNT}, {"values": ["20"]}, False),
        ({**CHEAP, **COUNT}, {"kind": "unknown"}, False),
        ({"select": [{"aggregate": "average", "path": ["fee"]}]}, {"values": ["905.86"]}, True),
        ({"select": [{"aggregate": "sum", "path": ["fee"]}]}, {"values": ["25364"]}, True),
        (TOP, {"values": ["Cloak Y"]}, True),
        (TOP, {"values": ["Rags"]}, False),
        ({**ZOOT, "select": [["fee"]]}, {"facts": [("Zoot Suit", "fee", "34")]}, True),
        ({**ZOOT, "select": [["fee"]]}, {"values": ["34"]}, True),
        ({**ZOOT, "select": [["fee"], ["fabric"]]}, {"values": ["34"]}, False),
        ({**ZOOT, "select": [["fabric"]]}, {"values": ["34"]}, False),
        (
            {"where": [{"path": ["fabric"], "value": "cotton"}]},
            {"facts": [("Rags", "fabric", "cotton")]},
            True,
        ),
        (
            {"where": [{"path": ["fabric"], "value": "linen"}]},
            {"facts": [("Smock", "fabric", "linen")]},
            False,
        ),
        (DEAR, {"verdict": "yes"}, True),
        (DEAR, {"verdict": "no"}, False),
    ],
)
def test_an_answer_from_a_query_is_right_or_wrong(graph, query, expected, right):
    judgement = judge(Case("", [], ["?"], **{"kind": "answer", **expected}), asked(graph, query), graph)
    assert (not judgement.faults, judgement.unasked) == (right, not right)


@pytest.mark.parametrize(
    "query",
    [
        {},
        CHEAP,
        TOP,
        DEAR,
        COUNT,
        {"offset": 10},
        {"where": [{"path": ["fee"], "op": ">", "value": 1020}]},
        {"select": [{"aggregate": "average", "path": ["fee"]}]},
        {**COUNT, "group": ["fabric"]},
    ],
)
def test_a_number_must_come_from_the_query_or_its_result(graph, query):
    reply, faults = asked(graph, query), Backing(graph).faults
    assert faults(reply) == []
    assert faults(replace(reply, text=f"{reply.text} Or 77.")) == ["the number 77 is not from the graph"]
