import re
import socket

import pytest
from test_server_support import GRAPH, FirstFactBot, error_of, said, serving

from krpds import Graph
from krpds.store.lookup import EntityIndex, neighbourhood


@pytest.fixture(scope="module")
def server():
    with serving(FirstFactBot()) as running:
        yield running


def test_reply_and_verify_give_the_librarys_results(server):
    bot = FirstFactBot()
    assert server.ask("Lantern Museum").json() == bot.reply("Lantern Museum").to_dict()
    for body in (said("Hi"), {"messages": []}, {}):
        verdict = server.http.post("/api/verify", json={**body, "draft": "Free."}).json()
        assert verdict == bot.verify([], "Free.").to_dict()
    assert error_of(server.http.post("/api/verify", json=said("Hi")), 400)["param"] == "draft"
    assert "the draft" in error_of(server.http.post("/api/verify", json={"draft": 1}), 400)["message"]


def test_a_query_gives_its_rows_and_a_bad_one_its_cause(server):
    [kind] = [kind for kind in server.http.get("/api/schema").json()["kinds"] if "admission" in str(kind)]
    query = {"kind": kind["name"], "where": [{"value": "Lantern Museum"}], "select": [["admission"]]}
    reply = server.http.post("/api/query", json={"query": query}).json()
    assert (reply["query"], reply["result"]["rows"]) == (query, [["Lantern Museum", "6 pounds"]])
    assert reply["text"] == "The admission for Lantern Museum is 6 pounds."
    count = {"kind": kind["name"], "where": query["where"], "select": [{"aggregate": "count"}]}
    reply = server.http.post("/api/query", json={"query": count, "language": "zh"}).json()
    assert reply["result"]["rows"] == [[1]] and reply["text"].endswith("。")
    for bad, cause in ([], "a JSON object"), ({"kind": "x"}, "no kind 'x'"), (query | {"top": 1}, "'top'"):
        assert cause in error_of(server.http.post("/api/query", json={"query": bad}), 400)["message"]
    assert error_of(server.http.post("/api/query", json={}), 400)["param"] == "query"
    described = server.http.get("/openapi.json").json()["components"]["schemas"]
    assert {"query", "result"} <= described["Reply"]["properties"].keys()


def test_the_graph_is_described_in_either_language(server):
    summary = server.http.get("/api/graph").json()
    examples = summary.pop("examples")
    assert summary == {"facts": 4, "entities": 3, "relations": 4, "language": "en"}
    assert examples[0].endswith("?")
    chinese = server.http.get("/api/graph?language=zh").json()
    assert (chinese["language"], chinese["examples"][0][-1]) == ("en", "？")
    assert error_of(server.http.get("/api/graph?language=fr"), 400)["param"] == "language"


def test_a_swap_replaces_everything_derived_from_the_graph():
    with serving(FirstFactBot()) as server:
        assert server.http.get("/api/entities?q=park").json() == {"entities": ["Heron Park"]}
        server.service.swap(
            FirstFactBot(Graph.from_triples([(f"SKU-100{n}", "价格", "1") for n in range(5)]))
        )
        assert server.http.get("/api/entities?q=park").json() == {"entities": []}
        assert server.http.get("/api/graph").json()["language"] == "zh"
        assert server.ask("Heron Park").json()["kind"] == "unknown"


def test_browsing(server):
    found = server.http.get("/api/neighbourhood", params={"name": "Heron Park", "limit": 1}).json()
    assert found == neighbourhood(GRAPH, "Heron Park", 1).to_dict()
    assert (len(found["facts"]), found["total"]) == (1, 2)
    assert error_of(server.http.get("/api/neighbourhood?name=Nowhere"), 404)["code"] == "unknown_entity"
    assert error_of(server.http.get("/api/entities?limit=1001"), 400)["param"] == "limit"
    assert server.http.get("/api/entities?q=%ED%A0%80%00").json() == {"entities": []}


def test_unknown_routes_and_methods_have_the_same_shape(server):
    assert error_of(server.http.get("/api/nothing"), 404)["code"] == "not_found"
    assert error_of(server.http.get("/static/nothing.js"), 404)["code"] == "not_found"
    assert error_of(server.http.get("/api/reply"), 405)["code"] == "method_not_allowed"


def test_the_documentation_loads_only_from_the_server(server):
    page = server.http.get("/docs")
    assert "unsafe" not in page.headers["Content-Security-Policy"]
    assert not re.search(r"<script>|<style", page.text)
    links = re.findall(r'(?:src|href)="([^"]+)"', page.text)
    assert len(links) == 4
    assert all(":" not in link and server.http.get(link).status_code == 200 for link in links)
    described = server.http.get("/openapi.json").json()
    assert {"/api/reply", "/api/verify", "/v1/chat/completions", "/ready"} <= set(described["paths"])
    assert "span" in described["components"]["schemas"]["Fact"]["properties"]


def test_ipv6_loopback():
    try:
        socket.create_server(("::1", 0), family=socket.AF_INET6).close()
    except OSError:
        pytest.skip("this machine has no IPv6")
    with serving(FirstFactBot(), host="[::1]") as server:
        assert server.url.startswith("http://[::1]:")
        assert server.ask("Lantern Museum").json()["text"] == "6 pounds"


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("park", ["Park", "Parkway Inn", "Heron Park"]),
        (" CAFE ", ["Café Wren"]),
        ("meadows", ["Heron Park"]),
        ("Herno Park", ["Heron Park"]),
        ("館", ["灯笼博物馆"]),
        ("？", ["？"]),
        ("odile farthing", ["Odile Farthing"]),
        ("zebra", []),
        ("x" * 5000, []),
        ("", ["Heron Park", "Parkway Inn", "Park"]),
    ],
    ids=range(10),
)
def test_entity_search(query, expected):
    names = ("Heron Park", "Parkway Inn", "Park", "Café Wren", "灯笼博物馆", "？")
    facts = [(name, "owner", "Odile Farthing") for name in names] + [("Heron Park", "alias", "The Meadows")]
    assert EntityIndex(Graph.from_triples(facts)).search(query, 3) == expected


def test_a_long_list_does_not_crowd_other_relations_out_of_a_neighbourhood():
    members = [("club", "member", f"m{number}") for number in range(100)]
    graph = Graph.from_triples([("town", "has", "club"), *members, ("club", "rival", "club")])
    found = neighbourhood(graph, "club", 4)
    assert [fact.relation for fact in found.facts] == ["member", "member", "rival", "has"]
    assert found.total == len(neighbourhood(graph, "club", 1000).facts) == 102
    assert neighbourhood(graph, "nothing").total == 0
