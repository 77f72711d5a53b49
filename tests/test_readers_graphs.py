"""One small graph, as each graph tool writes it."""

import io
import json

import pyarrow
import pytest
from pyarrow import parquet
from saved_graphs import kinds, said, saved

from krpds import Graph, KrpdsError

FACTS = {"Ann|age|31", "Ann|WORKS_AT|Mill"}
ANN = {"type": "node", "id": "0", "labels": ["Person"], "properties": {"name": "Ann", "age": 31}}
MILL = {"type": "node", "id": "1", "labels": ["Shop"], "properties": {"name": "Mill"}}
WORKS = {"id": "0", "type": "relationship", "label": "WORKS_AT", "start": {"id": "0"}, "end": {"id": "1"}}
PLAIN = [
    {"id": "a1", "type": "Person", "name": "Ann", "age": 31},
    {"id": "b2", "type": "Shop", "name": "Mill"},
]
EDGE = {"source": "a1", "target": "b2", "label": "WORKS_AT"}


def graphml(body, keys="", direction="directed"):
    start = (
        '<graphml xmlns="http://graphml.graphdrawing.org/xmlns" xmlns:y="http://www.yworks.com/xml/graphml">'
    )
    return f'<?xml version="1.0"?>\n{start}{keys}<graph edgedefault="{direction}">\n{body}</graph></graphml>'


def data(**values):
    return "".join(f'<data key="{key}">{value}</data>' for key, value in values.items())


def columns(*rows):
    saved_as = io.BytesIO()
    parquet.write_table(pyarrow.Table.from_pylist(rows), saved_as)
    return saved_as.getvalue()


EXPORTS = {
    "gremlin": {
        "v.csv": "~id,~label,name:String(single),age:Int\n0,Person,Ann,31\n1,Shop,Mill,",
        "e.csv": "~id,~from,~to,~label\n0,0,1,WORKS_AT",
    },
    "neo4j with id groups and a header file": {
        "people_header.csv": ":ID(Person),name,age:int,secret:IGNORE",
        "people-part1.csv": "1,Ann,31,x",
        "shops.csv": ":ID(Shop){id-type:long},name,:LABEL\n1,Mill,Shop",
        "WORKS_AT.csv": ":START_ID(Person),:END_ID(Shop)\n1,1",
    },
    "apoc csv": {
        "all.csv": '"_id","_labels","age","name","_start","_end","_type","name"\n'
        '"0",":Entity:Person","31","Ann",,,,\n"1",":Entity:Shop","","Mill",,,,\n,,,,"0","1","WORKS_AT",""'
    },
    "apoc lines": {"all.json": "\n".join(map(json.dumps, [ANN, MILL, WORKS]))},
    "apoc array": {"all.json": [ANN, MILL, WORKS]},
    "apoc object": {"all.json": {"nodes": [ANN, MILL], "rels": [WORKS]}},
    "apoc ids as keys": {"all.json": {"nodes": {"0": ANN, "1": MILL}, "rels": {"0": WORKS}}},
    "apoc edges alone": {"all.jsonl": json.dumps(WORKS | {"start": ANN, "end": MILL})},
    "gephi": {
        "g [Nodes].csv": "Id;Label;Type;age\n0;Ann;Person;31\n1;Mill;Shop;",
        "g [Edges].csv": "Source;Target;Type;Id;Label;Weight\n0;1;Directed;0;WORKS_AT;1",
    },
    "node-link": {"g.json": {"directed": True, "graph": {}, "nodes": PLAIN, "links": [EDGE]}},
    "d3 by place": {
        "g.json": {
            "nodes": [{key: value for key, value in node.items() if key != "id"} for node in PLAIN],
            "links": [EDGE | {"source": 0, "target": 1}],
        }
    },
    "vis": {"g.json": {"nodes": PLAIN, "edges": [{"from": "a1", "to": "b2", "label": "WORKS_AT"}]}},
    "cytoscape": {"g.json": {"elements": {"nodes": [{"data": n} for n in PLAIN], "edges": [{"data": EDGE}]}}},
    "cytoscape list": {
        "g.json": [*({"group": "nodes", "data": n} for n in PLAIN), {"group": "edges", "data": EDGE}]
    },
    "triples of ids": {
        "things.csv": "id,name,type\n1,Ann,Person\n2,Mill,Shop",
        "facts.csv": "head,relation,tail\n1,WORKS_AT,2\n1,age,31",
    },
    "two lists": {"edges.json": [EDGE], "nodes.json": PLAIN},
    "parquet": {"nodes.parquet": columns(*PLAIN), "edges.parquet": columns(EDGE)},
    "tinkerpop graphml": {
        "g.xml": graphml(
            f'<node id="1">{data(labelV="Person", name="Ann", age=31)}</node>'
            f'<node id="2">{data(labelV="Shop", name="Mill")}</node>'
            f'<edge id="3" source="1" target="2">{data(labelE="WORKS_AT")}</edge>'
        )
    },
    "apoc graphml": {
        "g.graphml": graphml(
            f'<node id="n1" labels=":Person">{data(labels=":Person", name="Ann", age=31)}</node>'
            f'<node id="n2" labels=":Shop">{data(name="Mill")}</node>'
            '<edge id="e0" source="n1" target="n2" label="WORKS_AT"/>'
        )
    },
    "networkx graphml": {
        "g.graphml": graphml(
            f'<node id="Ann">{data(age=31)}</node><node id="Mill">{data(d0="Shop")}</node>'
            f'<edge source="Ann" target="Mill">{data(relation="WORKS_AT")}</edge>',
            '<key id="d0" for="node" attr.name="type"><default>Person</default></key>',
        )
    },
}


@pytest.fixture
def load(tmp_path):
    return lambda files: Graph.load(saved(tmp_path, files))


@pytest.mark.parametrize("tool", EXPORTS)
def test_each_export_gives_the_same_records(load, tool):
    graph = load(EXPORTS[tool])
    assert {fact for fact in said(graph) if fact.split("|")[1] not in ("id", "Id", "type")} == FACTS
    assert kinds(graph) == {"Person": 1, "Shop": 1}


def test_an_edge_with_properties_is_a_link_and_a_record(load):
    nodes = "id:ID,name,tags:string[],:LABEL\na,Ann,x;y\\;z,Person;Cook\nb,Bo,,Person"
    graph = load({"n.csv": nodes, "e.csv": ":START_ID,since:int,:END_ID,:TYPE\na,2019,b,KNOWS"})
    assert said(graph) >= {"Ann|KNOWS|Bo", "Ann, Bo|since|2019", "Ann|tags|y;z", "Ann|type|Cook"}
    assert "Bo|KNOWS|Ann" not in said(graph)
    assert ("Ann", "KNOWS", "Bo", "e.csv:2") in graph


@pytest.mark.parametrize(
    "files",
    [
        {"g.csv": "Source,Target,Type\nAnn,Bo,Undirected"},
        {
            "g.json": {
                "directed": False,
                "nodes": [{"id": "Ann"}, {"id": "Bo"}],
                "edges": [{"source": "Ann", "target": "Bo"}],
            }
        },
        {"g.graphml": graphml('<node id="Ann"/><edge source="Ann" target="Bo"/>', direction="undirected")},
    ],
)
def test_an_undirected_edge_leads_both_ways(load, files):
    assert said(load(files)) == {"Ann|connected to|Bo", "Bo|connected to|Ann"}


def test_yed_draws_its_labels(load):
    shape = (
        '<data key="d"><y:Shape><y:Fill color="#FC0"/><y:{0}Label>{1}<y:Model/></y:{0}Label></y:Shape></data>'
    )
    nodes = "".join(
        f'<node id="n{n}">{shape.format("Node", name)}</node>' for n, name in enumerate(["Ann", "Bo"])
    )
    edge = f'\n<edge source="n0" target="n1">{shape.format("Edge", "pays")}</edge>'
    graph = load({"g.graphml": graphml(nodes + edge, '<key id="d" yfiles.type="nodegraphics"/>')})
    assert list(graph) == [("Ann", "pays", "Bo", "g.graphml:4")]


def test_two_graphs_may_use_the_same_ids(load):
    def pair(one, other):
        nodes = f'<node id="n0">{data(name=one)}</node><node id="n1">{data(name=other)}</node>'
        return graphml(f'{nodes}<edge source="n0" target="n1">{data(label="pays")}</edge>')

    assert said(load({"a.graphml": pair("Ann", "Bo"), "b.graphml": pair("Cy", "Di")})) == {
        "Ann|pays|Bo",
        "Cy|pays|Di",
    }


def test_a_table_with_a_source_and_a_target_need_not_be_edges(load):
    assert kinds(load({"calls.csv": "source,target,description,source_id\nA,B,x,1"})) == {"calls": 1}
    assert kinds(load({"glossary.csv": "source,target\ncat,chat\ndog,chien"})) == {"glossary": 2}
    assert kinds(load({"trips.csv": "from,to,fare\n1,2,5", "stops.csv": "id,name\n1,A\n2,B"})) == {
        "trips": 1,
        "stops": 2,
    }


STORY = "Fen Mill and Bo have quarrelled over the weir for years."


def test_a_graphrag_folder(tmp_path):
    own = {"id": "5f", "human_readable_id": 0, "text_unit_ids": ["ab"]}
    things = [("ANN", "PERSON"), ("BO", "PERSON"), ("FEN MILL", "ORGANIZATION")]
    edges = [("FEN MILL", "ANN", "Ann works at the Fen Mill."), ("FEN MILL", "BO", STORY)]
    files = {
        "entities.parquet": columns(
            *(own | {"title": t, "type": kind, "description": ""} for t, kind in things)
        ),
        "relationships.parquet": columns(
            *(own | {"source": a, "target": b, "description": d} for a, b, d in edges)
        ),
        "text_units.parquet": columns(own | {"text": "private"}),
        "community_reports.parquet": columns(own | {"title": "Report"}),
        "stats.json": {"name": "run", "seconds": 3},
    }
    saved(tmp_path, files)
    graph = Graph.load(tmp_path)
    assert kinds(graph) == {"person": 2, "organization": 1}
    assert said(graph) == {
        *("ANN|works at|FEN MILL", "FEN MILL|related to|BO", "BO|related to|FEN MILL"),
        *(f"FEN MILL|relationships|{STORY}", f"BO|relationships|{STORY}"),
    }


def test_a_lightrag_folder_and_its_keywords_which_have_no_direction(tmp_path):
    node = data(entity_type='"PERSON"', description='"A cook."&lt;SEP&gt;"A diver."', source_id="chunk-1")
    edge = data(weight=2.0, description=STORY, keywords="sues", source_id="chunk-1")
    body = f"""<node id='"Bo"'>{node}</node><edge source='"Bo"' target='"Fen Mill"'>{edge}</edge>"""
    files = {"graph_chunk_entity_relation.graphml": graphml(body, direction="undirected")}
    saved(tmp_path, files | {"kv_store_llm_response_cache.json": {"a1": {"return": "private"}}})
    assert said(Graph.load(tmp_path)) == {
        *(
            "Bo|description|A cook.",
            "Bo|description|A diver.",
            "Bo|related to|Fen Mill",
            "Fen Mill|related to|Bo",
        ),
        *(f"Fen Mill|relationships|{STORY}", f"Bo|relationships|{STORY}"),
    }


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"g.csv": "~id,name\n1,A\n,B"}, "line 3: a node has no id"),
        ({"g.csv": ":START_ID,:END_ID\n1,"}, "line 2: an edge lacks one of its ends"),
        ({"g.graphml": graphml("<node id='a'>")}, "line 3: not valid XML: mismatched tag"),
        ({"g.xml": "<shops/>"}, "only GraphML and RDF/XML"),
    ],
)
def test_a_broken_graph_names_the_place_and_the_cause(load, files, message):
    with pytest.raises(KrpdsError, match=message):
        load(files)
