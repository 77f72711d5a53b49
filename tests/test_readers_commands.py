"""`krpds graph`, its report, and properties that hold for any file."""

import contextlib
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from typer.testing import CliRunner

from krpds import Graph, KrpdsError
from krpds.cli.graph import app
from krpds.cli.terminal import json_line, printable
from krpds.store import report
from krpds.store.report import describe

SEEDED = settings(max_examples=100, derandomize=True, deadline=None, database=None)
TEXT = st.text(st.characters(codec="utf-8"), min_size=1, max_size=8).filter(str.strip)
KEYS = st.sampled_from(
    ["name", "title", "head", "relation", "tail", "items", "nodes", "edges", "id", "", "x"]
)
JSON = st.recursive(
    st.none() | st.booleans() | st.integers(0, 2) | KEYS,
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(KEYS, inner, max_size=4),
)
CELLS = st.lists(st.sampled_from([*',,,\n\n\t;"| 0a', "name", "Total", "head,relation,tail"])).map("".join)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("graphs")


def run(*arguments):
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0
    return result


def warnings(triples, kind):
    return [found.message for found in describe(Graph.from_triples(triples)).warnings if found.kind == kind]


def test_info_describes_the_graph_and_warns(tmp_path):
    path = tmp_path / "g.csv"
    story = "It was built from the timbers of a ship that sank in the bay."
    rows = [f"Old Mill,OM,1,{story}", "Old Mill,,2,", "Old Mull,,\x1b[2J,", "Quay,,4,"]
    path.write_text("\n".join(["name,alias,phone,about", *rows]))
    found = json.loads(run("info", "-g", path, "--json").stdout)
    assert (found["triples"], found["entities"]) == (6, 4)
    holds = {relation["name"]: relation["holds"] for relation in found["relations"]}
    assert holds == {"phone": "values", "alias": "aliases", "about": "passages"}
    assert [w["kind"] for w in found["warnings"]] == ["shared name", "similar names"]
    result = run("info", "-g", path)
    assert "g: 4 records; named by name" in result.stdout
    assert "2 records are called 'Old Mill'" in result.stdout and "\x1b" not in result.stdout
    assert result.stderr.startswith("g.csv: read as a table")


def test_the_default_is_the_sample_graph():
    result = run("export")
    assert result.stderr.startswith("sample.jsonl: ")
    assert list(json.loads(result.stdout.split("\n")[0])) == ["head", "relation", "tail"]


def test_similar_names():
    names = ["Harbour Inn", "harbour-inn", "Xorthgate", "Northgate", "Room 12", "Room 13", "Hall A", "Hall B"]
    found = warnings([(name, "r", "x") for name in names], "similar names")
    assert len(found) == 2
    assert "'harbour-inn'" in found[0]
    assert "'Xorthgate'" in found[1]


def test_two_values_where_most_have_one_conflict():
    triples = [("A", "phone", "1"), ("A", "phone", "2"), ("B", "phone", "3"), ("C", "phone", "4")]
    assert "'A' has 2 values of 'phone'" in warnings(triples, "conflicting values")[0]


def test_a_relation_that_often_has_several_values_has_no_conflicts():
    assert not warnings([(head, "near", tail) for head in "ABC" for tail in "xy"], "conflicting values")


def test_the_report_says_where_it_stops(monkeypatch):
    monkeypatch.setattr(report, "MOST_NAMES", 60)
    found = warnings([(f"{word} {n}", "r", "x") for n in range(50) for word in ("a", "A")], "similar names")
    assert found[20:] == ["and 10 more", "only the first 60 of 100 names were compared"]


def test_printable():
    assert printable("a\x1b[2J\r\x9b\u202eb\ud800") == r"a\x1b[2J\r\x9b\u202eb\ud800"
    assert printable("茶\t👩\u200d🎨\r\nx") == "茶\t👩\u200d🎨\nx"
    assert json_line("\x9b茶\u202e") == r'"\u009b茶\u202e"'


@SEEDED
@given(st.lists(st.tuples(TEXT, TEXT, TEXT), min_size=1, max_size=4))
def test_export_then_reload_gives_the_same_graph(folder, triples):
    lines = (json.dumps({"head": head, "relation": r, "tail": tail}) for head, r, tail in triples)
    (folder / "in.jsonl").write_text("\n".join(lines))
    (folder / "out.jsonl").write_bytes(run("export", "-g", folder / "in.jsonl").stdout_bytes)
    assert [t.bare for t in Graph.load(folder / "out.jsonl")] == [t.bare for t in Graph.from_triples(triples)]


@SEEDED
@given(
    st.tuples(st.just("g.csv"), CELLS)
    | st.tuples(st.sampled_from(["g.json", "g.jsonl"]), JSON.map(json.dumps))
)
def test_any_file_gives_whole_facts_or_a_clear_error(folder, file):
    (folder / file[0]).write_text(file[1])
    with contextlib.suppress(KrpdsError):
        graph = Graph.load(folder / file[0])
        assert len(graph.entities) > 0
        assert all(part and part == part.strip() for triple in graph for part in triple)
