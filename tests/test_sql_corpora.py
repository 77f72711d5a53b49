"""WikiSQL, Spider and Chase: as frames for the parser, and as benchmarks scored by rows."""

import gzip
import json
import zipfile

import pytest
from scripted import Scripted, answer, invoke, write_crosswoz, write_lines

from krpds import KrpdsError, Reply
from krpds.query.frame import Amount, Period, Records
from krpds.research.commands import benchmarks
from krpds.research.commands.eval import evaluate
from krpds.research.corpora import wikisql
from krpds.research.corpora.chase import chase_parses
from krpds.research.corpora.spider import spider_parses
from krpds.research.evaluation.rows import gives_rows

SCRIPT = """
CREATE TABLE yard (yard_id INTEGER PRIMARY KEY, name TEXT, town TEXT);
CREATE TABLE boat (boat_id INTEGER PRIMARY KEY, name TEXT, length REAL, hull TEXT, launched TEXT,
                   yard_id INTEGER REFERENCES yard);
CREATE TABLE sailor (sailor_id INTEGER PRIMARY KEY, first_name TEXT, last_name TEXT);
CREATE TABLE boat_sailor (boat_id INTEGER REFERENCES boat, sailor_id INTEGER REFERENCES sailor);
INSERT INTO yard VALUES (1, 'Tarry', 'Hull'), (2, 'Keel Works', 'Deal'), (3, 'Idle Slip', 'Deal');
INSERT INTO boat VALUES (1, 'Gull', 9, 'oak', '2001-05-14', 1), (2, 'Tern', 12, 'steel', '2010-06-25', 1),
                        (3, 'Skua', 12, 'oak', '2015-07-30', 2);
INSERT INTO sailor VALUES (1, 'Ann', 'Lee'), (2, 'Ann', 'Roe'), (3, 'Bo', 'Lee');
INSERT INTO boat_sailor VALUES (1, 1), (1, 2), (2, 1), (3, 3);
"""
JOIN = "FROM boat AS b JOIN yard AS y ON b.yard_id = y.yard_id"
CREW = "FROM boat b JOIN boat_sailor c ON b.boat_id = c.boat_id JOIN sailor s ON s.sailor_id = c.sailor_id"


def pack(path, *lines):
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(gzip.compress("".join(json.dumps(line) + "\n" for line in lines).encode()))


def write_spider(data, *asked):
    pack(data / "spider/databases.jsonl.gz", {"database": "boats", "script": SCRIPT})
    pack(
        data / "spider/dev.jsonl.gz", *({"database": "boats", "question": q, "sql": sql} for q, sql in asked)
    )
    return data


def write_wikisql(data, *asked):
    rows = [["gull", "9", "oak", "hull"], ["tern", "12", "steel", "deal"], ["skua", "14", "oak", "deal"]]
    pack(
        data / "wikisql/tables.jsonl.gz",
        {"table": "1", "header": ["name", "crew", "wood", "port"], "rows": rows},
    )
    fields = "question", "select", "aggregate", "where", "cells"
    pack(
        data / "wikisql/dev.jsonl.gz",
        *({"table": "1", **dict(zip(fields, one, strict=True))} for one in asked),
    )
    return data


def parts(parse):
    """What is not at its default, with each clause as its path, op, value and words."""
    message, frame = parse
    found = {name: value for name, value in vars(frame).items() if value and value != "query"}
    found["clauses"] = [(c.path, c.op, c.value, c.span and message[slice(*c.span)]) for c in frame.clauses]
    found["unplaced"] = [message[start:end] for start, end in frame.unplaced]
    return {name: value for name, value in found.items() if value and name not in ("cues", "limit_span")}


def only(parsed):
    return [parts(parse) for one in parsed for talk in one.conversations for parse in talk]


@pytest.mark.parametrize(
    ("question", "sql", "frame"),
    [
        (
            "Names and lengths of OAK boats over ten metres",
            "SELECT name, length FROM boat WHERE hull = 'oak' AND length > 10",
            {
                "kind": "boat",
                "select": (("length",),),
                "clauses": [
                    (("hull",), "=", "oak", "OAK"),
                    (("length",), ">", Amount(10, "m"), "ten metres"),
                ],
            },
        ),
        (
            "Who built Gull?",
            f"SELECT y.name {JOIN} WHERE b.name = 'Gull'",
            {"kind": "yard", "clauses": [(("~boat.yard",), "=", Records(("Gull",)), "Gull")]},
        ),
        (
            "How many boats does Ann Lee sail?",
            f"SELECT count(*) {CREW} WHERE last_name = 'Lee' AND first_name = 'Ann'",
            {
                "kind": "boat",
                "aggregates": ("count",),
                "clauses": [(("sailor",), "=", Records(("Ann Lee",)), "Ann Lee")],
            },
        ),
        (
            "Boats launched after 25 June 2010",
            "SELECT * FROM boat WHERE launched > '2010-06-25'",
            {
                "kind": "boat",
                "clauses": [(("launched",), ">", Period("2010-06-25", "2010-06-25"), "25 June 2010")],
            },
        ),
        (
            "Yards with more than one boat",
            f"SELECT y.name {JOIN} GROUP BY y.yard_id HAVING count(*) >= 2",
            {
                "kind": "boat",
                "aggregates": ("count",),
                "group": ("yard",),
                "clauses": [((), ">", Amount(1), "one")],
            },
        ),
        (
            "The town of the busiest yard",
            f"SELECT y.town {JOIN} GROUP BY y.yard_id ORDER BY count(*) DESC LIMIT 1",
            {
                "kind": "yard",
                "select": (("town",),),
                "order": ("~boat.yard",),
                "descending": True,
                "limit": 1,
            },
        ),
        (
            "Yards without boats",
            "SELECT name FROM yard WHERE yard_id NOT IN (SELECT yard_id FROM boat)",
            {"kind": "yard", "clauses": [(("~boat.yard",), "empty", None, None)]},
        ),
        (
            "Yards that built no oak boat",
            f"SELECT name FROM yard EXCEPT SELECT y.name {JOIN} WHERE hull = 'oak'",
            {"kind": "yard", "clauses": [(("~boat.yard", "hull"), "!=", "oak", "oak")]},
        ),
        (
            "Longer than average",
            "SELECT name FROM boat WHERE length > (SELECT avg(length) FROM boat)",
            {"kind": "boat", "clauses": [(("length",), "high", None, None)]},
        ),
        ("Twice each length", "SELECT length * 2 FROM boat", {"act": "unsupported"}),
        ("Wooden boats", "SELECT name FROM boat WHERE hull = 'oak'", None),
        ("Boats", "SELECT FROM WHERE (", None),
    ],
)
def test_sql_becomes_a_frame(tmp_path, question, sql, frame):
    assert only(spider_parses(write_spider(tmp_path, (question, sql)), "dev")) == ([frame] if frame else [])


def test_wikisql_keeps_an_aggregate_only_if_the_words_ask_for_it(tmp_path, monkeypatch):
    monkeypatch.setattr(wikisql, "_LOSE_A_COLUMN", 0)
    write_wikisql(
        tmp_path,
        ("What is the crew of Gull?", 1, "sum", [[0, "=", "Gull"]], ["9"]),
        ("What is the largest crew in Deal?", 1, "max", [[3, "=", "deal"]], ["12", "14"]),
        ("What is the largest crew in Deal?", 1, "avg", [[3, "=", "deal"]], ["12", "14"]),
        ("Which wood had a crew of 12?", 2, None, [[1, ">", "12"]], ["oak"]),
    )
    assert [frame.get("aggregates") for frame in only(wikisql.wikisql_parses(tmp_path, "dev"))] == [
        None,
        ("most",),
    ]


def test_a_table_that_loses_a_column_cannot_answer(tmp_path, monkeypatch):
    monkeypatch.setattr(wikisql, "_LOSE_A_COLUMN", 1)
    monkeypatch.setattr(wikisql, "_column_to_lose", lambda *_: 2)
    write_wikisql(
        tmp_path,
        ("What wood is Gull?", 2, None, [[0, "=", "gull"]], ["oak"]),
        ("Which port has steel?", 3, None, [[2, "=", "steel"]], ["deal"]),
    )
    frames = only(wikisql.wikisql_parses(tmp_path, "dev"))
    assert [(frame.get("missing"), frame["unplaced"]) for frame in frames] == [
        (True, ["wood"]),
        (None, ["steel"]),
    ]


def test_a_chase_turn_carries_values_and_answers_over(tmp_path):
    best = '名称 from 船 where 港口 = "东港" order by 长度 desc limit 1'
    turns = {
        "东港有哪些船？": 'select 名称 from 船 where 港口 = "东港"',
        "最长的呢？": f"select {best}",
        "它多长？": f"select 长度 from 船 where 名称 = (select {best})",
        "别处的呢？": 'select 名称 from 船 where 港口 = "西港"',
        "一共几艘？": "select count(*) from 船",
    }
    schema = {
        "db_id": "船",
        "table_names_original": ["船"],
        "column_names_original": [[-1, "*"], [0, "编号"], [0, "名称"], [0, "港口"], [0, "长度"]],
        "column_types": ["text", "number", "text", "text", "number"],
        "primary_keys": [1],
        "foreign_keys": [],
    }
    pack(tmp_path / "chase/schemas.jsonl.gz", schema)
    talk = [{"question": question, "sql": sql} for question, sql in turns.items()]
    pack(tmp_path / "chase/dev.jsonl.gz", {"database": "船", "turns": talk})
    (parsed,) = chase_parses(tmp_path, "dev")
    first, second, third = only([parsed])
    assert first["clauses"] == [(("港口",), "=", "东港", "东港")]
    assert (second["clauses"], second["order"]) == ([(("港口",), "=", "东港", None)], ("长度",))
    ((path, _, records, words),) = third["clauses"]
    assert (path, words, "order" in third) == ((), None, False)
    assert [fact.tail for fact in parsed.graph.outgoing(*records.labels)["港口"]] == ["东港"]


def rows(*found, total=None):
    return Reply("", "answer", result={"columns": [], "rows": list(found), "total": total or len(found)})


@pytest.mark.parametrize(
    ("expected", "reply", "right"),
    [
        ([(12.0, "oak"), (9, "oak"), (9, "oak")], rows(["Gull", "Oak", "9"], ["Skua", "oak", 12]), True),
        ([(9, "oak"), (12, "steel")], rows(["oak", 12], ["steel", 9]), False),
        ([("Gull",)], rows(["Gull"], ["Tern"]), False),
        ([("Gull",), ("Tern",)], rows(["Gull"]), False),
        ([("Gull",), ("Tern",)], rows(["Gull"], total=2), True),
        ([("Gull",), ("Tern",)], rows(["Tarry", ["Gull", "Tern"]], ["Idle Slip", None]), True),
        ([("Lee", "Ann")], rows(["Ann Lee"]), True),
        ([(5,)], rows([-5]), False),
        ([(5,)], rows([1, 2, 3, 4, 5]), False),
        ([], rows(), True),
        ([], rows(["Gull"]), False),
        ([("oak",)], answer("oak, 9", ("Gull", "hull", "oak"), ("Gull", "length", "9")), True),
        ([("oak",)], answer("oak, steel", ("Gull", "hull", "oak"), ("Tern", "hull", "steel")), False),
    ],
)
def test_rows_are_compared_as_sets(expected, reply, right):
    assert gives_rows(expected, reply) == right


def outcomes(monkeypatch, replies, *arguments):
    monkeypatch.setattr(benchmarks.Run, "make_bot", staticmethod(Scripted(replies).make))
    result = json.loads(invoke(evaluate, *arguments, "--json").stdout)
    return [result[name]["count"] for name in ("right", "wrong", "declined")]


def test_spider_leaves_out_a_limit_that_cuts_a_tie(tmp_path, monkeypatch):
    write_spider(
        tmp_path,
        ("shortest", "SELECT name FROM boat ORDER BY length LIMIT 1"),
        ("longest", "SELECT name FROM boat ORDER BY length DESC LIMIT 1"),
        ("count", "SELECT count(*) FROM boat"),
        ("towns", "SELECT town FROM yard"),
    )
    replies = {"shortest": rows(["Gull", "9"]), "count": rows([2])}
    assert outcomes(monkeypatch, replies, "spider", "--data", tmp_path) == [1, 1, 1]
    samples = [outcomes(monkeypatch, replies, "spider", "--data", tmp_path, "--limit", 2) for _ in range(3)]
    assert sum(samples[0]) == 2 and samples[0] == samples[1] == samples[2]


def test_wikisql_is_scored_without_aggregates(tmp_path, monkeypatch):
    write_wikisql(tmp_path, ("wood", 2, None, [], ["oak", "steel"]), ("most", 1, "max", [], ["14"]))
    records = tmp_path / "records.jsonl"
    replies = {"wood": rows(["gull", "oak"], ["tern", "steel"], ["skua", "oak"])}
    assert outcomes(monkeypatch, replies, "wikisql", "--data", tmp_path, "--records", records) == [1, 0, 0]
    assert json.loads(records.read_text())["category"] == "right"


def test_all_that_a_search_offers_must_meet_its_conditions(tmp_path, monkeypatch):
    def opening(text, *conditions):
        acts = [["Request", "酒店", "名称", ""], *(["Inform", "酒店", *one] for one in conditions)]
        return {"messages": [{"content": text, "dialog_act": acts}]}

    hotels = [{"名称": "甲", "价格": 200, "酒店设施": ["泳池"]}, {"名称": "乙", "价格": 350, "酒店设施": []}]
    write_lines(write_crosswoz(tmp_path) / "crosswoz/hotels.json", hotels)
    talks = [
        opening("both", ("价格", "100-200元"), ("酒店设施-泳池", "是")),
        opening("too many", ("价格", "300元以上")),
        opening("none meets", ("价格", "100元以下")),
        opening("none offered", ("价格", "不免费")),
        opening("no conditions"),
    ]
    with zipfile.ZipFile(tmp_path / "crosswoz/val.json.zip", "w") as archive:
        archive.writestr("val.json", json.dumps(dict(enumerate(talks))))
    replies = {
        "both": rows(["甲"]),
        "too many": rows(["乙"], ["甲"]),
        "none meets": rows(),
        "none offered": rows(),
    }
    assert outcomes(monkeypatch, replies, "crosswoz-search", "--data", tmp_path) == [2, 2, 0]


@pytest.mark.parametrize(
    ("content", "cause"),
    [(None, "not found"), (b"plain", "not gzipped"), (gzip.compress(b"{}\n"), ":1: expected an object")],
)
def test_a_bad_corpus_file_is_named(tmp_path, content, cause):
    path = write_spider(tmp_path) / "spider/dev.jsonl.gz"
    path.write_bytes(content) if content else path.unlink()
    with pytest.raises(KrpdsError, match=f"dev.jsonl.gz.*{cause}"):
        next(spider_parses(tmp_path, "dev"))
