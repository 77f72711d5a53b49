"""Uploads, corrections and paged records, over HTTP."""

import shutil
import socket
from contextlib import contextmanager
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from test_server_support import PATIENCE, FirstFactBot, error_of, serving, source_in

from krpds import Graph, KrpdsError
from krpds.server.uploads import Uploads, file_name
from krpds.server.watch import Watcher

SAMPLES = Path(__file__).parent / "samples"
CREW = "name,pier,wage\nIda Moss,North,7781\nJon Pike,South,7782\n"
BOATS = "name,skipper\nTern,Ida Moss\nSkua,Jon Pike\nPetrel,Ida Moss\n"
HIDE = {"table": "crew", "column": "wage", "settings": {"hide": True}}


@contextmanager
def started(source, **settings):
    with serving(source.first_load(), source=source, **settings) as server:
        yield server


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "uploads"


@pytest.fixture
def server(folder):
    with started(source_in(folder)) as running:
        yield running


def put(server, name, text, **options):
    return server.http.put("/api/files", params={"name": name}, content=text, **options)


def remove(server, name):
    return server.http.delete("/api/files", params={"name": name})


def correct(server, table, column=None, **settings):
    return server.http.post("/api/corrections", json={"table": table, "column": column, "settings": settings})


def tails(server):
    return {triple.tail for triple in server.service.served.bot.graph}


def on_disk(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_uploads_and_corrections_replace_the_sample_survive_a_restart_and_can_be_removed(server, folder):
    assert server.http.get("/api/data/status").json()["sample"] and not folder.exists()
    assert correct(server, "sample", "phone", hide=True).status_code == 200
    assert put(server, "crew.csv", CREW.replace("North", "East")).json() == {"dropped": []}
    put(server, "CREW.csv", CREW)
    correct(server, "crew", "wage", hide=True)
    correct(server, "crew", "pier", synonyms=["berth"])
    with started(source_in(folder)) as again:
        assert tails(again) == tails(server) == {"North", "South"}
        assert "berth" in again.http.get("/api/schema").text
        assert again.http.get("/api/data").json()["uploads"] == [{"name": "crew.csv", "bytes": len(CREW)}]
        assert again.http.delete("/api/corrections").status_code == 200 and "7781" in tails(again)
        assert error_of(remove(again, "../uploads.json"), 404)["code"] == "unknown_file"
        remove(again, "crew.csv")
        assert "555-0112" in tails(again) and set(on_disk(folder)) == {"uploads.json", "schema.toml"}


def test_a_folder_of_version_1_opens_and_any_other_folder_is_refused(folder):
    shutil.copytree(SAMPLES / "uploads-1", folder)
    assert {triple.tail for triple in source_in(folder).first_load().graph} == {"North", "South"}
    for text in '{"version": 2}', '{"version": 1, "files": ["../x.csv"]}', "[", "[]":
        (folder / "uploads.json").write_text(text)
        with pytest.raises(KrpdsError, match=r"uploads\.json: "):
            Uploads(folder)
    (folder / "uploads.json").unlink()
    with pytest.raises(KrpdsError, match="a new or empty folder"):
        Uploads(folder)


def test_a_change_that_fails_leaves_the_data_and_the_folder_as_they_were(server, folder):
    put(server, "crew.csv", CREW)
    before = on_disk(folder), tails(server)
    failures = {
        "crew.csv: ": put(server, "crew.csv", ""),
        "book.xlsx: not a workbook": put(server, "book.xlsx", "no"),
        "cat.png: not a data file": put(server, "cat.png", "no"),
        "'../crew.csv' cannot be": put(server, "../crew.csv", BOATS),
        "'crew' has no column 'pay'": correct(server, "crew", "pay", hide=True),
        "the setting 'type'": correct(server, "crew", "wage", type="money"),
        "the setting 'colour'": correct(server, "crew", colour="red"),
    }
    for start, response in failures.items():
        assert error_of(response, 400)["message"].startswith(start)
    assert (on_disk(folder), tails(server)) == before


@settings(derandomize=True, max_examples=300)
@given(st.lists(st.sampled_from([*"/\\.: \0\n~é", "..", "C:", "nul", "a", ".csv", "x" * 150])).map("".join))
def test_a_name_is_refused_or_is_one_plain_file(text):
    try:
        name = file_name(text)
    except KrpdsError:
        return
    assert name.isprintable() and not {*name} & {*"/\\:"} and name[0] != "." and len(name) <= 200
    assert file_name(name) == name


def test_corrections_follow_the_files_but_nothing_hidden_is_uncovered(server):
    put(server, "crew.csv", CREW)
    put(server, "boats.csv", BOATS)
    correct(server, "crew", "wage", hide=True)
    correct(server, "crew", "pier", synonyms=["berth"])
    correct(server, "boats", "skipper", link="crew")
    renamed = put(server, "crew.csv", CREW.replace("wage", "pay"))
    assert "'wage' of 'crew' is hidden" in error_of(renamed, 400)["message"]
    assert put(server, "crew.csv", CREW.replace("pier", "quay")).json() == {"dropped": ["'pier' of 'crew'"]}
    assert "7781" not in tails(server)
    assert remove(server, "crew.csv").json() == {"dropped": ["'crew'", "'skipper' of 'boats'"]}


@pytest.mark.parametrize(
    "headers",
    [{"Origin": "http://other.example"}, {"Origin": "null"}, {"Sec-Fetch-Site": "same-site"}],
)
def test_another_site_cannot_change_the_data_even_with_cors(folder, headers):
    with started(source_in(folder), cors_origins=("*",)) as server:
        assert error_of(put(server, "crew.csv", CREW, headers=headers), 403)["code"] == "foreign_site"
        error_of(server.http.post("/api/corrections", json=HIDE, headers=headers), 403)
        error_of(server.http.post("/api/files?name=crew.csv", files={"file": CREW}), 415)
        assert not folder.exists()
        assert put(server, "crew.csv", CREW, headers={"Origin": server.url}).status_code == 200


def test_uploads_are_held_to_their_limits(folder, monkeypatch):
    for module in ("data_api", "source"):
        monkeypatch.setattr(f"krpds.server.{module}.MAX_UPLOAD_BYTES", len(CREW) + len(BOATS) - 1)
    with started(source_in(folder)) as server:
        for content in (CREW * 3, iter([CREW.encode()] * 3)):
            assert error_of(put(server, "crew.csv", content), 413)["code"] == "body_too_large"
        assert put(server, "crew.csv", CREW).status_code == put(server, "crew.csv", CREW).status_code == 200
        assert "remove some first" in error_of(put(server, "boats.csv", BOATS), 400)["message"]
    with (
        started(source_in(folder), body_seconds=0.05) as server,
        socket.create_connection(server.address, PATIENCE) as stalled,
    ):
        stalled.sendall(b"PUT /api/files?name=a.csv HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9\r\n\r\n")
        assert stalled.recv(12) == b"HTTP/1.1 408"
    assert set(on_disk(folder)) == {"uploads.json", "files/crew.csv"}


def test_a_read_only_server_takes_no_change_and_tells_nothing_hidden(folder):
    shutil.copytree(SAMPLES / "uploads-1", folder)
    source = source_in(folder, read_only=True)
    with started(source) as server:
        for refused in put(server, "b.csv", BOATS), remove(server, "crew.csv"), correct(server, "crew"):
            assert error_of(refused, 403)["code"] == "read_only"
        source.fail("crew.csv:3 repeats '7781'")
        for route in ("data", "data/status", "table?kind=crew", "record?name=Ida+Moss", "search?q=778"):
            text = server.http.get(f"/api/{route}").raise_for_status().text
            assert "wage" not in text and "7781" not in text and str(folder) not in text


def test_a_given_schema_file_takes_the_corrections_and_its_first_text_is_kept(tmp_path, folder):
    crew, schema = tmp_path / "crew.csv", tmp_path / "fix.toml"
    crew.write_text(CREW)
    schema.write_text(first := "version = 1\n# mine\n[tables.crew.columns]\nwage = { hide = true }\n")
    with started(source_in(folder, [crew], schema=schema)) as server:
        correct(server, "crew", synonyms=["hands"])
        correct(server, "crew", "pier", rename="berth")
        put(server, "boats.csv", BOATS)
        data = server.http.get("/api/data").json()
    assert (data["given"], data["kinds"]["crew"]["columns"]["berth"]) == (["crew.csv"], ["crew", "pier"])
    assert list(Graph.load(crew, schema=schema).relations) == ["berth"]
    assert (folder / "schema-before.toml").read_text() == first


def test_uploads_that_no_longer_load_can_be_mended_from_the_page(folder):
    shutil.copytree(SAMPLES / "uploads-1", folder)
    (folder / "files" / "crew.csv").write_text("")
    with started(source_in(folder)) as server:
        assert server.http.get("/api/data/status").json()["failure"].startswith("crew.csv: ")
        put(server, "crew.csv", CREW)
        assert server.http.get("/api/data/status").json()["failure"] is None
        assert tails(server) == {"North", "South"}


def test_a_reload_reports_its_failure_and_never_undoes_a_later_change(tmp_path, folder):
    (crew := tmp_path / "crew.csv").write_text(CREW)
    source = source_in(folder, [crew])
    watcher = Watcher(source.watched, source.load, source.fail)
    with started(source) as server:
        for now, text in enumerate(["", CREW.replace("North", "East")]):
            crew.write_text(text)
            for seconds in (10 * now, 10 * now + 9):
                watcher.poll(seconds, lambda loaded: source.adopt(loaded, server.service.swap))
            failure = server.http.get("/api/data/status").json()["failure"]
            assert (failure is None and "East" in tails(server)) if text else failure.startswith("crew.csv: ")
        stale = source.load()
        put(server, "boats.csv", BOATS)
        source.adopt(stale, server.service.swap)
        assert "Tern" in server.service.served.bot.graph.entities


@pytest.fixture(scope="module")
def inns(tmp_path_factory):
    folder = tmp_path_factory.mktemp("inns")
    (folder / "owners.csv").write_text("name,email\nAnn Reed,ann@example.org\nBo Finch,bo@example.org\n")
    (folder / "inns.csv").write_text(
        "name,city,price,rooms,opened,owner\nAire Lodge,Leeds,£70,8,25/03/2019,Ann Reed\n"
        "Mill House,Leeds,£105,5,20/04/2023,Bo Finch\nCrown Inn,York,£105,12,01/04/2024,Ann Reed\n"
        "Quay Rest,Hull,,3,14/09/2021,Bo Finch\n",
        "utf-8",
    )
    with serving(FirstFactBot(Graph.load(folder))) as running:
        yield lambda route, **parameters: running.http.get(f"/api/{route}", params=parameters)


@pytest.mark.parametrize(
    ("parameters", "names", "total"),
    [
        ({"sort": "rooms", "descending": True, "offset": 1, "limit": 2}, "Aire Mill", 4),
        ({"sort": "price"}, "Aire Mill Crown Quay", 4),
        ({"sort": "price", "descending": True}, "Mill Crown Aire Quay", 4),
        ({"sort": "opened"}, "Aire Quay Mill Crown", 4),
        ({"sort": ""}, "Aire Crown Mill Quay", 4),
        ({"q": "FINC leeds"}, "Mill", 1),
        ({"q": "£"}, "Aire Mill Crown", 3),
        ({"q": "%"}, "", 0),
    ],
)
def test_a_table_sorts_by_type_searches_and_pages(inns, parameters, names, total):
    page = inns("table", kind="inns", **parameters).json()
    assert ([row["record"].split()[0] for row in page["rows"]], page["total"]) == (names.split(), total)


def test_a_record_pages_each_relation_and_a_search_finds_part_of_a_value(inns):
    [owned] = inns("record", name="Ann Reed", step="~inns.owner", offset=1).json()["relations"]
    assert (owned["values"], owned["total"]) == (
        [{"text": "Crown Inn", "is_record": True, "source": "inns.csv:4"}],
        2,
    )
    found = inns("search", q="finch", limit=2).json()
    assert [(match["record"], match["relation"]) for match in found["matches"]] == [
        ("Bo Finch", None),
        ("Mill House", "owner"),
    ]
    assert found["more"] and not inns("search", q="finch", offset=2).json()["more"]
    assert inns("search", q="crwon inn").json()["matches"][0]["record"] == "Crown Inn"
    error_of(inns("record", name="Nowhere"), 404)
    for bad in {"kind": "x"}, {"kind": "inns", "sort": "x"}, {"kind": "owners", "sort": "~owner"}:
        error_of(inns("table", **bad), 400)
