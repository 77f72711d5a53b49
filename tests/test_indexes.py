"""Large files are read once into an index, which gives what the same data gives in memory."""

import os
import signal
import sqlite3
import subprocess
import sys
import threading
from contextlib import closing, contextmanager

import pytest
from saved_graphs import saved
from typer.testing import CliRunner

from krpds import Bot, Graph, KrpdsError, progress
from krpds.cli.app import app
from krpds.linking.linker import Linker
from krpds.readers import text
from krpds.store import graph as graph_module
from krpds.store import indexes, view, writing
from krpds.store.index_file import IndexFile
from krpds.store.inference import draft
from krpds.store.lookup import EntityIndex
from krpds.store.report import describe

WORDS = [f"Bed{a}u{b}is" for a in "bcdfghjklmnpqrstv" for b in "bcdfghjklmnpqrstv"]
FILES = {
    "clinics.csv": "clinic_id,name,town,fee,opened,tags,alias,code\n"
    '1,The Harbour Clinic,Wrenmouth,£15.00,25/03/2019,"eyes; teeth",Old Quay,HBR\n'
    "2,Northgate,Wrenmouth,£20.00,04/06/2021,eyes,,NGW\n3,Northgate,Saltby,N/A,01/02/2018,feet,,NGS\n"
    "4,？,Saltby,£9.00,01/03/2018,feet,,QQQ\n",
    "visits.csv": "visit_no,clinic_id,mins\n" + "".join(f"{5531 + n},{n % 3 + 1},{n}\n" for n in range(400)),
    "places.csv": "head,relation,tail\n天坛公园,门票,15元\n天坛公园,周边,Room 7\nRoom 9,floor,9th\n"
    + "".join(f"{word} Community Centre,street,{n} Mill Road\n" for n, word in enumerate(WORDS))
    + "".join(f"Room {n},floor,{n % 60}th\n" for n in range(1, 300)),
    "fix.toml": 'version = 1\n[tables.visits.columns]\nmins = { synonyms = ["length"] }\n',
}
MESSAGES = [
    *("What is the fee of Harbour Clinic?", "Where is Northgate?", "How many clinics are in Saltby?"),
    *("What is the floor of Room 1000?", "What is the length of visit 5540?", "天坛公圆的门票是多少？"),
    *(
        "street of Bedcubis Comunity Centre",
        "Bxdcubis Community Centre",
        "Old Quay, NGS, ngw, #5533 and “？”",
    ),
    *("Which clinics are on Mill Road?", "Bedcubis", "teeth"),
]
SMALL = {"inns.csv": "name,phone\nThe Swan,555-0101\nThe Crown,555-0102\n"}


@pytest.fixture(autouse=True)
def reads(tmp_path_factory, monkeypatch):
    """Every file is large. Gives the list of times that files were read."""
    monkeypatch.setenv("KRPDS_CACHE", str(tmp_path_factory.mktemp("cache")))
    monkeypatch.setattr(indexes, "LARGE", 1)
    done, read = [], graph_module.read_files
    monkeypatch.setattr(graph_module, "read_files", lambda *given: done.append(given) or read(*given))
    return done


def kept():
    return [index.path for index in indexes.kept_indexes()]


def phone(graph):
    return graph.outgoing("The Swan")["phone"][0].tail


def all_of(graph):
    linker, names, store = Linker(graph), EntityIndex(graph), graph.store
    return (
        (graph.schema(), graph.settings, graph.notes, graph.warnings, list(graph), describe(graph)),
        [
            (vars(r), s, store.distinct(r), graph.sample_values(r.name, 5))
            for r, s in store.stretches.items()
            if s.stated
        ],
        [linker.finder.candidates(message) for message in MESSAGES],
        [names.search(words) for words in ("harb", "gate", "centre", "Nortgate", "坛", "visit 553")],
        [list(store.containing(words).values()) for words in ("road", "community centre", "eye")],
    )


def test_an_index_gives_the_schema_names_and_replies_that_memory_gives(tmp_path, monkeypatch, reads):
    *files, schema = saved(tmp_path, FILES)
    with monkeypatch.context() as scaled:  # so that every batch fills up, as a large file's do
        for module, size in (text, "_BLOCK"), (writing, "_AT_ONCE"), (draft, "_MANY"), (view, "_HUB"):
            scaled.setattr(module, size, 50)
        made, again = Graph.load(files, schema=schema), Graph.load(files, schema=schema)
    assert len(reads) == 1
    monkeypatch.setattr(indexes, "LARGE", 10**9)
    small = Graph.load(files, schema=schema)
    assert again.index and not small.index
    assert all_of(small) == all_of(made) == all_of(again)
    replies = [list(map(Bot(graph).reply, MESSAGES[:6])) for graph in (small, again)]
    assert replies[0] == replies[1] and "£15.00" in replies[1][0].text


def test_a_source_and_a_fault_far_down_a_file_have_their_lines(tmp_path, monkeypatch):
    monkeypatch.setattr(text, "_BLOCK", 101)
    lines = ["name,note", *(f'Café {n},"ü\r\n{n}"' for n in range(3000))]
    (file,) = saved(tmp_path, {"inns.csv": "\r\n".join(lines)})
    facts = [(fact.head, fact.source) for fact in Graph.load(file)]
    assert facts == [(f"Café {n}", f"inns.csv:{2 * n + 2}") for n in range(3000)]
    file.write_bytes(file.read_bytes().replace("Café 2900".encode(), b"Caf\xe9"))
    with pytest.raises(KrpdsError, match="line 5802: not valid utf-8"):
        Graph.load(file, encoding="utf-8")
    assert not kept()


def test_a_change_is_seen_though_the_size_and_time_are_the_same(tmp_path, reads):
    (file,) = saved(tmp_path, SMALL)
    Graph.load(file)
    os.utime(file, (1000, 1000))
    assert phone(Graph.load(file)) == "555-0101" and len(reads) == 1
    file.write_text(file.read_text().replace("0101", "0199"))
    os.utime(file, (1000, 1000))
    assert phone(Graph.load(file)) == "555-0199"
    assert len(kept()) == 1


def test_other_options_and_another_schema_have_their_own_index(tmp_path):
    file, schema = saved(tmp_path, {**SMALL, "fix.toml": "version = 1\n"})
    assert "The Swan" in Graph.load(file, schema=schema).entities
    assert "555-0101" in Graph.load(file, schema=schema, entity_column="phone").entities
    schema.write_text("version = 1\n[tables.inns.columns]\nphone = { hide = true }\n")
    assert not Graph.load(file, schema=schema).relations
    (path,) = kept()
    assert b"555-0101" not in path.read_bytes()


def test_a_folders_new_file_and_a_databases_log_are_seen(tmp_path):
    saved(tmp_path, SMALL)
    Graph.load(tmp_path)
    with closing(sqlite3.connect(tmp_path / "boats.db", isolation_level=None)) as writer:
        writer.executescript("PRAGMA journal_mode = WAL; CREATE TABLE boats (name, hull)")
        for name in ("Kite", "Tern"):
            writer.execute("INSERT INTO boats VALUES (?, 'oak')", [name])
            assert name in Graph.load(tmp_path).entities
    assert len(kept()) == 1


def test_a_file_that_changes_as_it_is_read_leaves_no_index(tmp_path, monkeypatch):
    (file,) = saved(tmp_path, SMALL)
    read = graph_module.read_files

    def change_and_read(*given):
        file.write_text(file.read_text().replace("0101", "0199"))
        return read(*given)

    monkeypatch.setattr(graph_module, "read_files", change_and_read)
    assert phone(Graph.load(file)) == "555-0199" and not kept()


def test_an_index_is_private_and_goes_with_its_file_or_when_long_unused(tmp_path):
    files = saved(tmp_path, {**SMALL, "b.csv": SMALL["inns.csv"], "c.csv": SMALL["inns.csv"]})
    open_one = Graph.load(files[0])
    Graph.load(files[1])
    for path in (*kept(), kept()[0].parent, kept()[0].parent.parent):
        assert not path.stat().st_mode & 0o077
    files[0].unlink()
    Graph.load(files[1])
    (unused,) = kept()
    assert phone(open_one) == "555-0101"
    os.utime(unused, (1000, 1000))
    Graph.load(files[2])
    assert not unused.exists()


@pytest.mark.parametrize("harm", ["cut", "emptied", "another version"])
def test_an_index_that_cannot_be_used_is_made_again(tmp_path, reads, harm):
    (file,) = saved(tmp_path, SMALL)
    Graph.load(file)
    (path,) = kept()
    if harm == "another version":
        with closing(sqlite3.connect(path)) as connection:
            connection.execute("PRAGMA user_version = 2")
    else:
        os.truncate(path, path.stat().st_size // 2 if harm == "cut" else 0)
    assert phone(Graph.load(file)) == "555-0101" and len(reads) == 2


def test_damage_inside_an_index_names_the_remedy(tmp_path):
    (file,) = saved(tmp_path, SMALL)
    Graph.load(file)
    with kept()[0].open("r+b") as stream:
        stream.seek(8192)
        stream.write(b"\xff" * 16384)
    with pytest.raises(KrpdsError, match="krpds cache --clear"):
        phone(Graph.load(file))


def test_a_kill_leaves_nothing_that_is_used_or_stays(tmp_path):
    (file,) = saved(tmp_path, SMALL)
    program = (
        "import os, sys; from krpds.store import Graph, graph, indexes; indexes.LARGE = 1\n"
        "graph.labels_by_word = lambda _: os.kill(os.getpid(), 9)\nGraph.load(sys.argv[1])"
    )
    assert subprocess.run([sys.executable, "-c", program, file]).returncode == -signal.SIGKILL
    assert [path.suffix for path in kept()] == [".partial"]
    assert phone(Graph.load(file)) == "555-0101"
    assert [path.suffix for path in kept()] == [".sqlite"]


def test_a_second_start_waits_for_the_first_and_uses_its_index(tmp_path, monkeypatch, reads):
    (file,) = saved(tmp_path, SMALL)
    waiting, graphs, read = threading.Event(), [], graph_module.read_files

    @contextmanager
    def display():
        yield lambda step, share: waiting.set()

    def start():
        with progress.shown_on(display):
            graphs.append(Graph.load(file))

    def read_once_the_other_waits(*given):
        other.start()
        assert waiting.wait(60)
        return read(*given)

    other = threading.Thread(target=start)
    monkeypatch.setattr(graph_module, "read_files", read_once_the_other_waits)
    graphs.append(Graph.load(file))
    other.join()
    assert list(map(phone, graphs)) == ["555-0101"] * 2 and len(reads) == len(kept()) == 1


@pytest.mark.parametrize("spared", ["", ":memory:"])
def test_a_full_disk_leaves_no_index_and_the_graph_still_loads(tmp_path, monkeypatch, spared):
    create = IndexFile.create

    def cramped(place):
        index = create(place)
        if place != spared:
            index.rows("PRAGMA max_page_count = 12")
        return index

    monkeypatch.setattr(IndexFile, "create", cramped)
    graph = Graph.load(saved(tmp_path, SMALL))
    assert phone(graph) == "555-0101" and "disk is full" in graph.notes[-1] and not kept()


def test_a_cache_that_cannot_be_written_is_done_without(tmp_path, monkeypatch):
    (file,) = saved(tmp_path, SMALL)
    monkeypatch.setenv("KRPDS_CACHE", str(file / "below"))
    graph = Graph.load(file)
    assert EntityIndex(graph).search("swan") == ["The Swan"] and "KRPDS_CACHE" in graph.notes[-1]


def test_one_command_lists_and_clears_the_cache(tmp_path):
    (file,) = saved(tmp_path, SMALL)
    run = CliRunner().invoke
    assert run(app, ["graph", "info", "-g", str(file)]).exit_code == 0
    folder = kept()[0].parent.parent
    saved(folder, {"encoder/graph.onnx": b"1", "../mine.txt": "not the cache's"})
    listed = run(app, ["cache"]).stdout
    assert f"index of {file}" in listed and "encoder" in listed
    assert run(app, ["cache", "--clear"]).exit_code == 0
    assert [path.name for path in folder.parent.rglob("*") if path.is_file()] == ["mine.txt"]
