"""Text tables and triples, and what all the readers share."""

import os
from pathlib import Path

import pytest
from saved_graphs import saved

from krpds import Graph, KrpdsError
from krpds.readers import text as text_module

CLEAN = "名称,电话,门票\n青溪书院,010091,1.50\n栖澜茶馆,NA,免费\n"
FACTS = {
    ("青溪书院", "电话", "010091"),
    ("青溪书院", "门票", "1.50"),
    ("栖澜茶馆", "电话", "NA"),
    ("栖澜茶馆", "门票", "免费"),
}


@pytest.fixture
def load(tmp_path):
    return lambda content, name="g.csv", **options: Graph.load(saved(tmp_path, {name: content}), **options)


def facts(graph):
    return {triple.bare for triple in graph}


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("gbk"),
        CLEAN.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", ";"),
        CLEAN.replace(",", "，"),
        CLEAN.replace(",", " , "),
        CLEAN.replace("\n", ",\n"),
        CLEAN.replace("\n", "\n\n,,\n  \n"),
        "sep=;\n" + CLEAN.replace(",", ";"),
        "Places, 2024\n\n" + CLEAN.replace(",", ";"),
        "Places,,\n" + CLEAN,
        "Title,Places\nExported,2024-01-05\n" + CLEAN,
        ",Contact,Cost\n" + CLEAN,
        CLEAN.replace("\n栖", "\n名称,电话,门票\n栖"),
        CLEAN + "\n注：周一闭馆\n",
        f"```csv\n{CLEAN}```\n",
        CLEAN + "合计,,1.50\n",
        "电话,名称,门票\n010091,青溪书院,1.50\nNA,栖澜茶馆,免费",
        ",名称,电话,门票\n0,青溪书院,010091,1.50\n1,栖澜茶馆,NA,免费",
        "|名称|电话|门票|\n|---|---|---|\n|青溪书院|010091|1.50|\n|栖澜茶馆|NA|免费|",
        "+---+---+\n|名称|电话|门票|\n+---+---+\n|青溪书院|010091|1.50|\n|栖澜茶馆|NA|免费|\n+---+---+",
        "名称|电话|门票\n---+---+---\n青溪书院|010091|1.50\n栖澜茶馆|NA|免费\n(2 rows)",
        CLEAN.replace("\n", "\n----,----,----\n", 1),
        CLEAN.replace("010091", '="010091"'),
        CLEAN + "审核：周岚,,批准：许舟\n",
        CLEAN + "\nGenerated on,2024-03-01\nPage 1 of 1\n",
        CLEAN + "End of report\n",
    ],
)
def test_a_file_as_people_save_it_gives_the_same_facts(load, content):
    assert facts(load(content)) == FACTS


@pytest.mark.parametrize("name", ["½ day", "Fië Vülî-Reçlîfä", "决邓廉盎", "\x1b[31mé\x1b[0m", "★☆→"])
def test_utf_8_is_never_taken_for_another_encoding(load, name):
    assert facts(load(f"name,price\n{name},3")) == {(name, "price", "3")}


@pytest.mark.parametrize(
    ("encoding", "name", "value"),
    [
        ("big5", "故宮博物院", "台北市士林區"),
        ("shift_jis", "山田商店", "東京都みなと区"),
        ("cp1251", "Иван Петров", "Москва"),
        ("euc_kr", "김철수", "서울특별시"),
        *(("cp1252", "Kiln", value) for value in ("250°C", "£30", "9–5", "10 €", "Größe", "it’s")),
    ],
)
def test_other_encodings_read_rightly(load, encoding, name, value):
    assert facts(load(f"name,x\n{name},{value}\n".encode(encoding))) == {(name, "x", value)}


def test_one_late_line_settles_the_encoding(load):
    graph = load(("name,x\n" + "A" * 300_000 + ",1\n青溪书院,免费参观").encode("gbk"))
    assert ("青溪书院", "x", "免费参观") in facts(graph)


def test_sources_count_lines_and_the_note_says_what_was_assumed(load):
    graph = load('Shops\n\nname,note\nA,"one\r\ntwo"\nB,x\nC\n')
    assert list(graph) == [("A", "note", "one\ntwo", "g.csv:4"), ("B", "note", "x", "g.csv:6")]
    assert graph.notes == (
        "g.csv: read as a table of 3 rows, named by 'name'; skipped line 1 (above the table); "
        "took the missing last cells of line 7 as empty",
    )


@pytest.mark.parametrize(
    "content",
    [
        "head,relation,tail\nA,r,x",
        "Object,SUBJECT,Predicate\nx,A,r",
        "实体,属性,值\nA,r,x",
        "name,attribute,value\nA,r,x",
        "source,target,type\nA,x,r",
        "head,relation,tail,source\nA,r,x,a book",
    ],
)
def test_triple_headers(load, content):
    assert facts(load(content)) == {("A", "r", "x")}


@pytest.mark.parametrize(
    "content",
    ["A,r,x\nA,s,y", "A,r,x\nB,r,y", "A,r,x\nB,s,y\nB,t,z", "a1,name,Ann\nb2,name,Bo", "A,英文名,x\nA,s,y"],
)
@pytest.mark.parametrize(("separator", "name"), [(",", "g.csv"), ("\t", "g.tsv"), (" ", "g.txt")])
def test_triples_with_no_header(load, content, separator, name):
    expected = {tuple(line.split(",")) for line in content.split("\n")}
    assert facts(load(content.replace(",", separator), name)) == expected


@pytest.mark.parametrize(
    ("content", "entities"),
    [
        ("product,price,colour\nCup,3,red\nJug,4,red", "Cup Jug"),
        ("kind,product,price,colour\nware,Cup,3,red\nware,Jug,4,red", "Cup Jug"),
        ("kind,price,Title\nbook,3,Cup\nbook,4,Jug", "Cup Jug"),
        ("title,name\nDr,Ann\nMs,Bo", "Ann Bo"),
        ("name,relation,phone\nAnn,aunt,1\nBo,son,2", "Ann Bo"),
        ("sku,Product Name,price\nX1,Cup,3\nX2,Jug,4", "Cup Jug"),
        ("编号,产品名称,价格\nX1,杯,3\nX2,壶,4", "杯 壶"),
        ("shop,manager name,phone\nNorth,Ann,1\nSouth,Bo,2", "North South"),
        ("Employee Name,Title\nAnn,Clerk\nBo,Cook", "Ann Bo"),
        ("id,product,price\n1,Cup,3\n2,Jug,4", "Cup Jug"),
        (",price,colour\nCup,3,red\nJug,4,red", "Cup Jug"),
        ("first_name,last_name,room\nAnn,Lee,1\nAnn,Wu,2", "Ann Lee Ann Wu"),
        ("Exported,today\n\nproduct,price,colour\nCup,3,red\nJug,4,red", "Cup Jug"),
    ],
)
def test_the_entity_column(load, content, entities):
    assert " ".join(load(content).entities) == entities


def test_options_override_what_is_assumed(load):
    assert facts(load("A,r,x\nB,s,y", layout="triples")) == {("A", "r", "x"), ("B", "s", "y")}
    assert "relation" in load("head,relation,tail\nA,r,x\nB,r,y", layout="table").relations
    assert facts(load("name,SKU\nCup,X1", entity_column="sku")) == {("X1", "name", "Cup")}
    assert facts(load("名稱,價格\n茶壺,3".encode("big5"), encoding="big5")) == {("茶壺", "價格", "3")}


def test_values_stay_as_typed(load):
    long = "word " * 20_000 + "end"
    graph = load(f'name,note\nA,{long}\nB,12" pipe\u2028x')
    assert [triple.tail for triple in graph] == [long, '12" pipe\u2028x']
    assert facts(load('name\ttour\nA\t"Heroes" live', "g.tsv")) == {("A", "tour", '"Heroes" live')}
    assert facts(load("name;price\nA;1,5\nB;2,5")) == {("A", "price", "1,5"), ("B", "price", "2,5")}


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("name,a,b\nA,1,2\nB,1,2,3\nC,1,2", {}, "line 3: 4 cells, but line 1 has 3"),
        ("product,price\nA,red,big\nB,blue,big", {}, "line 2: 3 cells"),
        ('name,a\nA,"open\nB,2', {}, "line 2: a quote opens"),
        ('name,a\nA,"open\nB,"x"', {}, "line 2: a quote opens"),
        ('name,a\nA,"x"y', {}, "line 2: text follows a closing quote"),
        ("head,relation,tail\nA,,x", {}, "line 2: the triple has no relation"),
        ("name,,b\nA,x,y\nB,z,w", {}, "line 1: column 2 has no heading, but line 2 has 'x'"),
        ("name,x\n茶壺,3".encode("big5"), {}, "may be .* or .*--encoding"),
        ("name,a\n", {}, "line 1 is a header with no rows"),
        ("Only some words.\nAnd more.", {}, "no row has more than one cell"),
        ("", {}, "empty"),
        (" \n", {}, "empty"),
        ("name,a\nA,1", {"entity_column": "b"}, "no column is headed 'b' .*'name', 'a'"),
        ("name,a\nA,1", {"layout": "triples"}, "line 1: triples need three columns"),
        (b"name,a\nA,\xff", {"encoding": "utf-8"}, "line 2: not valid utf-8"),
        ("name,a\nA,1", {"encoding": "nonsense"}, "nonsense"),
        ("name,a\nA,1".encode("utf-16-le"), {}, "--encoding"),
    ],
)
def test_a_broken_file_names_the_place_and_the_cause(load, content, options, message):
    with pytest.raises(KrpdsError, match=rf"g\.csv: .*{message}") as caught:
        load(content, **options)
    assert "\n" not in str(caught.value)


def test_several_files_form_one_graph(tmp_path):
    one, two = tmp_path / "a.csv", tmp_path / "b.TSV"
    one.write_text("shop,city\nAsh,Wren")
    two.write_text("name\tsize\nWren\t9")
    for graph in Graph.load(one, str(two)), Graph.load([one, two, one], entity_column="shop"):
        assert list(graph) == [("Ash", "city", "Wren", "a.csv:2"), ("Wren", "size", "9", "b.TSV:2")]
        assert len(graph.notes) == 2


def test_a_folder_gives_its_graph_files_and_names_the_rest(tmp_path):
    files = {
        "shops.csv": "name,x\nA,1",
        "more/inns.jsonl": '{"name": "B", "y": 2}',
        "stats.json": '{"took": 3}',
    }
    files |= {"README.txt": "a, b\nc, d", "logo.png": "", ".old/c.csv": "name,x\nC,3", "~$shops.xlsx": "lock"}
    saved(tmp_path, files)
    graph = Graph.load(tmp_path, tmp_path / "shops.csv")
    assert sorted(graph) == [("A", "x", "1", "shops.csv:2"), ("B", "y", "2", "inns.jsonl:1")]
    assert f"{tmp_path.name}: did not read 'README.txt', 'logo.png'" in graph.notes
    assert any(note.startswith("stats.json: passed over") for note in graph.notes)
    saved(tmp_path, {"torn.csv": 'name,x\nD,"4'})
    with pytest.raises(KrpdsError, match=r"torn\.csv: line 2"):
        Graph.load(tmp_path)


def test_bad_paths_and_options(tmp_path):
    (tmp_path / "g.pdf").write_text("x")
    for name, message in (
        ("no.csv", "no such file"),
        ("g.pdf", "unknown file type"),
        ("", "holds no graph file"),
    ):
        with pytest.raises(KrpdsError, match=message):
            Graph.load(tmp_path / name)
    with pytest.raises(KrpdsError, match="no graph file"):
        Graph.load([])
    with pytest.raises(KrpdsError, match="'triples' or 'table'"):
        Graph.load("g.csv", layout="wide")


def test_limits(load, monkeypatch):
    monkeypatch.setattr(text_module, "MAX_LINE_CHARACTERS", 20)
    with pytest.raises(KrpdsError, match="line 2: longer than the limit of 20"):
        load("name,a\nA," + "x" * 30)
    monkeypatch.setattr(text_module, "MAX_FILE_BYTES", 5)
    with pytest.raises(KrpdsError, match="over the limit of 5"):
        load("name,a\nA,1")


def test_from_triples():
    graph = Graph.from_triples([(" A ", "r", "1.50\n"), ["A", "s", ""]])
    assert list(graph) == [("A", "r", "1.50", "triples:1")]
    assert list(Graph.from_triples(graph)) == list(graph)
    for bad in "abc", ("a", "b"), ("a", "b", 1), None, ("", "r", "x"), ("a", "r", "\ud800"):
        with pytest.raises(KrpdsError, match="triple 2"):
            Graph.from_triples([("A", "r", "x"), bad])


@pytest.mark.skipif("KRPDS_DATA" not in os.environ, reason="needs the corpora")
def test_the_published_graphs_load():
    data = Path(os.environ["KRPDS_DATA"])
    assert len(Graph.load(data / "kdconv/travel/kb_travel.json")) == 10_968
    tables = Graph.load(
        data / "crosswoz" / f"{name}.json" for name in ("attractions", "hotels", "restaurants")
    )
    assert [note.split(" of ")[1].split()[0] for note in tables.notes] == ["465", "1,133", "951"]
    assert "名称" not in tables.relations
