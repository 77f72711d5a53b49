import json

import pytest
from saved_graphs import kinds, said

from krpds import Graph, KrpdsError

RECORDS = [{"kind": "cup", "name": "A", "price": 3}, {"kind": "cup", "name": "B", "price": 4}]
FACTS = {("A", "kind", "cup"), ("A", "price", "3"), ("B", "kind", "cup"), ("B", "price", "4")}
KEYED = {"A": {"kind": "cup", "price": 3}, "B": {"kind": "cup", "price": 4}}


@pytest.fixture
def load(tmp_path):
    def load(content, name="g.json", **options):
        (tmp_path / name).write_text(content if isinstance(content, str) else json.dumps(content), "utf-8")
        return Graph.load(tmp_path / name, **options)

    return load


def facts(graph):
    return {triple.bare for triple in graph}


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize(
    "value",
    [
        RECORDS,
        KEYED,
        {"count": 2, "items": RECORDS},
        {"name": "Catalogue", "items": RECORDS},
        {"meta": {"page": 1}, "data": {"shops": RECORDS}},
        {"market": {"stalls": RECORDS}},
        {"shops": KEYED},
        sorted(FACTS),
        [{"Object": t, "subject": h, "predicate": r} for h, r, t in FACTS],
        {name: [fact for fact in FACTS if fact[0] == name] for name in "AB"},
        [["name", "kind", "price"], ["A", "cup", 3], ["B", "cup", 4]],
    ],
)
def test_shapes(load, value, indent):
    assert facts(load(json.dumps(value, indent=indent))) == FACTS


def test_json_lines_hold_records_or_triples(load):
    assert facts(load("\n\n".join(map(json.dumps, RECORDS)), "g.jsonl")) == FACTS
    assert facts(load("\n".join(map(json.dumps, sorted(FACTS))), "g.jsonl")) == FACTS
    assert facts(load(RECORDS, "g.jsonl")) == FACTS
    graph = load('\n{"head": " A ", "relation": "r", "tail": ["x\u2028y", 2]}', "g.jsonl")
    assert list(graph) == [("A", "r", "x\u2028y", "g.jsonl:2"), ("A", "r", "2", "g.jsonl:2")]


@pytest.mark.parametrize(("indent", "second"), [(None, 2), (1, 6)])
def test_values_that_follow_one_another_may_be_named_json(load, indent, second):
    graph = load("\n".join(json.dumps(record, indent=indent) for record in RECORDS))
    assert facts(graph) == FACTS
    assert list(graph)[-1].source == f"g.json:{second}"


def test_a_junction_list_links_the_lists_beside_it(load):
    lists = {
        "bands": [{"id": 1, "name": "Low Tide"}, {"id": 2, "name": "Fen Choir"}],
        "players": [{"id": 1, "name": "Ann"}, {"id": 2, "name": "Bo"}, {"id": 3, "name": "Cy"}],
        "band_players": [{"band_id": b, "player_id": p} for b, p in ((1, 2), (2, 1), (2, 3))],
    }
    for value in {"festival": lists}, lists:
        assert said(load(value)) >= {"Low Tide|player|Bo", "Fen Choir|player|Ann", "Fen Choir|player|Cy"}


def test_a_nested_list_of_lines_keeps_each_line_with_its_owner(load):
    lines = [[{"part_id": 7, "qty": 5}, {"part_id": 8, "qty": 1}], [{"part_id": 7, "qty": 2}]]
    graph = load(
        {
            "parts": [{"id": 7, "name": "Bolt"}, {"id": 8, "name": "Nut"}],
            "kits": [
                {"name": name, "lines": own} for name, own in zip(("Shelf", "Gate"), lines, strict=True)
            ],
        }
    )
    assert said(graph) >= {"Shelf, Bolt|qty|5", "Shelf, Nut|qty|1", "Gate, Bolt|qty|2"}


def test_an_object_that_is_listed_twice_is_one_record_unless_it_differs(load):
    ann, salt = {"name": "Ann", "room": 4}, {"name": "salt"}
    graph = load(
        [
            {"name": "Soup", "cooks": [ann], "uses": [salt | {"grams": 5}]},
            {"name": "Stew", "cooks": [ann], "uses": [salt | {"grams": 9}, {"name": "leek", "grams": 80}]},
        ]
    )
    assert kinds(graph) == {"g": 2, "cooks": 1, "uses": 3}
    assert said(graph) >= {"Stew|cooks|Ann", "Stew|uses|salt", "Soup, salt|grams|5", "Stew, salt|grams|9"}


def test_a_tree_is_one_kind(load):
    graph = load({"name": "Ann", "reports": [{"name": "Bo", "reports": [{"name": "Cy", "desk": 3}]}]})
    assert kinds(graph) == {"g": 3}
    assert said(graph) == {"Ann|reports|Bo", "Bo|reports|Cy", "Cy|desk|3"}


def test_vectors_are_left_out(load):
    graph = load([{"name": "A", "x": 1, "embedding": [-0.25] * 64}])
    assert facts(graph) == {("A", "x", "1")}
    assert "left out 'embedding' (vectors)" in graph.notes[0]


def test_values(load):
    graph = load(
        '{"name": "A", "price": 1.50, "big": 1e400, "open": true, "shut": false, "none": null, "nan": NaN,'
        '"empty": "", "tags": ["x", null, ["y"]], "at": {"city": "Wren", "gps": {"n": -0.10}},'
        '"hours": [{"day": "Mon", "from": 9}], "staff": [{"name": "Ann", "room": 4}]}'
    )
    assert [f"{t.head}|{t.relation}|{t.tail}" for t in graph] == [
        *("A|price|1.50", "A|big|1e400", "A|open|true", "A|shut|false", "A|tags|x", "A|tags|y"),
        *("A|at city|Wren", "A|at gps n|-0.10", "A|hours|day: Mon; from: 9", "A|staff|Ann", "Ann|room|4"),
    ]


def test_keys_are_ids_when_the_records_have_names(load):
    assert facts(load({"p1": {"name": "A", "x": 1}})) == {("A", "x", "1"), ("A", "id", "p1")}
    assert facts(load({"Ann": {"title": "Dr"}})) == {("Ann", "title", "Dr")}
    nested = {"A": {"hours": {"mon": {"from": 9}, "tue": {"from": 8}}}}
    assert facts(load(nested)) == {("A", "hours mon from", "9"), ("A", "hours tue from", "8")}


def test_edges_join_the_names_of_nodes(load):
    nodes = [{"id": 1, "name": "A"}, {"id": 2, "name": "B"}]
    graph = load({"nodes": nodes, "edges": [{"source": 1, "target": 2, "label": "near"}]})
    assert facts(graph) == {("A", "id", "1"), ("B", "id", "2"), ("A", "near", "B")}


def test_a_source_is_a_line_or_else_a_number(load):
    tricky = [{"name": "A", "x": ['{["\\', {"y": 1}]}, {"name": "B", "x": 2}]
    assert [t.source for t in load(json.dumps(tricky, indent=1))] == ["g.json:2", "g.json:2", "g.json:11"]
    assert [t.source for t in load(tricky)] == ["g.json:#1", "g.json:#1", "g.json:#2"]


def test_what_a_wrapper_holds_besides_is_reported(load):
    assert "did not read 'count'" in load({"count": 2, "items": RECORDS}).notes[0]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("g.json", '[\n{"name": "A", "x": 1},\n]', "line 3: .*a comma follows the last item"),
        ("g.json", '[{"name": "A",\n"x": 1,\n"x": 2}]', "line 3: the key 'x' appears twice"),
        ("g.json", '[\n{"name": "A", "x": "\\ud83d"}]', "line 2: .*lone surrogate"),
        ("g.json", '[{"name": "A", "x": 1}, 5]', "record #2: expected an object"),
        ("g.json", '[{"name": "A", "": 1}]', "record #1: a value has an empty key"),
        ("g.json", '{"A": [["A", "r", "x"],\n["A", "r"]]}', "line 2: expected .head, relation, tail."),
        ("g.json", '{"name": "A"}\n{"name": B}', "line 2: not valid JSON"),
        ("g.json", "[" * 5000, "line 1: nested deeper than the limit of 100"),
        ("g.json", "[]", "holds no facts"),
        ("g.json", "{}", "holds no facts"),
        ("g.json", "7", "line 1: expected a list"),
        ("g.jsonl", '{"head": "A", "relation": "r", "tail": "x"}\n{"head": "A", "relation": "r"}', "line 2"),
        ("g.jsonl", '{"name": "A", "x": 1}\n{"name": ', "line 2: not valid JSON"),
    ],
)
def test_broken_json_names_the_place_and_the_cause(load, name, content, message):
    with pytest.raises(KrpdsError, match=f"{name}: {message}"):
        load(content, name)
