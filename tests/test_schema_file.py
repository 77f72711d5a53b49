"""A user's corrections to what is inferred."""

import json
import random
from pathlib import Path

import pytest
from small_files import facts, links, load, write
from typer.testing import CliRunner

from krpds import Bot, Graph, KrpdsError
from krpds.cli.app import app
from krpds.store.lookup import EntityIndex
from krpds.store.report import describe

SAMPLE = Path(__file__).parent / "samples" / "schema-1.toml"
FILES = (
    "@parts.csv ref,label,qty_oh,cost,made,src,grade / 11,Cog,4,8131,03/04/2024,2,P1 / "
    "12,Pin,9,9242,05/06/2024,1,P2 / 13,Cog,1,7353,07/08/2024,2,P2 "
    "@works.csv no,name,boss,pin / 1,Tarn Forge,Ida Moss,XQ77 / 2,Wold Mill,Jon Pike,ZK88"
)


def relation(graph, kind, name):
    return graph.store.schema.follow(kind, (name,))[0].relation


def test_a_version_1_file_is_applied(tmp_path):
    graph = Graph.load(write(tmp_path, FILES), schema=SAMPLE)
    assert links(graph) == {"parts.maker>factories"}
    assert facts(graph, "Pin") == {
        "ref": ["12"],
        "stock": ["9"],
        "made": ["05/06/2024"],
        "maker": ["Tarn Forge"],
        "grade": ["P2"],
    }
    pin = graph.store.labelled("Pin").id
    assert graph.store.cells(pin, relation(graph, "parts", "made"))[0].date == "2024-05-06"
    assert relation(graph, "parts", "stock").synonyms == ("on hand",)
    assert relation(graph, "parts", "grade").value_synonyms == {"urgent": "P1"}
    assert graph.store.schema.kinds["factories"].synonyms == ("plant",)


@pytest.mark.parametrize(("order", "date"), [("dmy", "2024-06-05"), ("mdy", "2024-05-06")])
def test_the_date_order_is_obeyed(tmp_path, order, date):
    graph = load(tmp_path, FILES, f'[tables.parts.columns]\nmade = {{ date_order = "{order}" }}')
    assert graph.store.cells(graph.store.labelled("Pin").id, relation(graph, "parts", "made"))[0].date == date


def test_a_name_a_key_and_a_type_are_obeyed(tmp_path):
    schema = (
        '[tables.works]\nname = ["boss"]\nkey = ["pin"]\n[tables.parts.columns]\ncost = { type = "text" }'
    )
    graph = load(tmp_path, FILES, schema)
    assert [record.label for record in graph.store.records("works")] == ["Ida Moss", "Jon Pike"]
    assert graph.store.schema.kinds["works"].key == ("pin",)
    assert relation(graph, "parts", "cost").type == "text"


def test_a_type_undoes_a_link(tmp_path):
    files = "@crew.csv name,manager / Ida Moss, / Jon Pike,Ida Moss"
    assert links(load(tmp_path, files))
    assert not links(load(tmp_path, files, '[tables.crew.columns]\nmanager = { type = "text" }'))


def everything(graph):
    """All that a reply, a page or a prompt can be made from."""
    rows = [graph.store.database.rows(f"SELECT * FROM {table}") for table in ("records", "facts")]
    return repr([rows, graph.schema(), graph.notes, graph.warnings, describe(graph)])


@pytest.mark.parametrize(
    ("files", "table", "column", "secret"),
    [
        (FILES, "parts", "cost", "9242"),
        (FILES, "works", "name", "Tarn Forge"),
        (FILES, "works", "pin", "XQ77"),
        ("@crew.csv name,illness / Ida,gout / Ida,flu / Jon,flu / Kay,flu", "crew", "illness", "gout"),
        ("@crew.csv first,last,age / Ida,Moss,3 / Jon,Pike,4", "crew", "last", "Moss"),
        ("@orders.csv order_id,sum / 7781,3 / 7782,4", "orders", "order_id", "7781"),
        (
            "@crew.csv id,name,email / 1,Ida,ida@x.org / 2,Jon,jon@x.org "
            "@shifts.csv id,crew_id,crew_email / 1,1,ida@x.org / 2,1,ida@x.org",
            "crew",
            "email",
            "ida@x.org",
        ),
        (
            "@crew.csv name,wage / Ida Moss,7781 / Jon Pike,7782 @pay.csv name,wage,band / Ida Moss,7781,A",
            "crew",
            "wage",
            "7781",
        ),
    ],
)
def test_a_hidden_column_is_nowhere(tmp_path, files, table, column, secret):
    assert secret in everything(load(tmp_path, files))
    graph = load(tmp_path, files, f"[tables.{table}.columns]\n{column} = {{ hide = true }}")
    assert secret not in everything(graph)
    assert not EntityIndex(graph).search(secret)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("crew.jsonl", '["Ida", "wage", "7781"]\n["Ida", "ward", "East"]'),
        ("crew.json", '[{"name": "Ida", "wage": 7781, "ward": "East"}]'),
        ("crew.ttl", '@prefix : <http://example.org/> . :Ida :wage 7781 ; :ward "East" .'),
    ],
)
def test_a_relation_is_hidden_in_any_format(tmp_path, name, text):
    (tmp_path / name).write_text(text)
    (tmp_path / "s.toml").write_text("version = 1\n[tables.crew.columns]\nwage = { hide = true }")
    graph = Graph.load(tmp_path / name, schema=tmp_path / "s.toml")
    assert "7781" not in everything(graph) and facts(graph, "Ida") == {"ward": ["East"]}


def test_a_hidden_table_is_nowhere(tmp_path):
    graph = load(
        tmp_path, FILES, '[tables.works]\nhide = true\n[tables.parts.columns]\nsrc = { link = "works" }'
    )
    assert list(graph.store.schema.kinds) == ["parts"] and "Tarn" not in everything(graph)


def test_a_reply_uses_the_new_name_and_never_the_hidden_column(tmp_path):
    bot = Bot(Graph.load(write(tmp_path, FILES), schema=SAMPLE))
    assert [(fact.relation, fact.tail) for fact in bot.reply("What is the stock of Pin?").facts] == [
        ("stock", "9")
    ]
    assert "9242" not in repr(bot.reply("What is the cost of Pin?"))


@pytest.mark.parametrize(
    ("schema", "message"),
    [
        ("[tables.part]", "there is no table 'part' .*'parts'"),
        ("[tables.parts.columns]\nqty = {}", "'parts' has no column 'qty'"),
        ('[tables.parts]\nkey = ["sku"]', "'parts' has no column 'sku'"),
        ("[tables.parts.columns]\ncost = { hidden = true }", "unknown key 'hidden'"),
        ("[table.parts]", "unknown key 'table'"),
        ('[tables.parts.columns]\ncost = { type = "money" }', "cost.type"),
        ('[tables.parts.columns]\nsrc = { link = "work" }', "there is no table 'work'"),
        ('[tables.parts.columns]\nsrc = { link = "works.id" }', "'works' has no column 'id'"),
        ('[tables.parts.columns]\ngrade = { link = "works" }', "no value of 'grade'"),
        ('[tables.parts.columns]\ngrade = { link = "works.no" }', "no value of 'grade'"),
        ('[tables.parts.columns]\ncost = { rename = "made" }', "would be called 'made'"),
        ('[tables.parts.columns]\ngrade = { values = { low = "P9" } }', "has no value 'P9'"),
        ('[tables.parts]\nkey = ["grade"]', "'grade' cannot be the key of 'parts'.*'P2'"),
        ("[tables", "not valid TOML"),
    ],
)
def test_what_does_not_fit_is_refused_by_name(tmp_path, schema, message):
    with pytest.raises(KrpdsError, match=f"schema.toml: .*{message}"):
        load(tmp_path, FILES, schema)


@pytest.mark.parametrize("text", ["version = 2", "", "version = true"])
def test_another_version_is_refused(tmp_path, text):
    (tmp_path / "s.toml").write_text(text)
    with pytest.raises(KrpdsError, match="version = 1"):
        Graph.load(write(tmp_path, FILES), schema=tmp_path / "s.toml")


def test_any_settings_load_or_are_refused(tmp_path):
    columns = {"parts": "ref label qty_oh cost made src grade".split(), "works": "no name boss pin".split()}
    said = [
        *(f'type = "{name}"' for name in ("text", "number", "date", "yes-no", "passage", "link")),
        *(f'link = "{name}"' for name in ("works", "parts", "works.no", "parts.label")),
        *("hide = true", 'rename = "name"', 'rename = " "', 'unit = "kg"', 'date_order = "ymd"'),
    ]
    loaded = 0
    for seed in range(150):
        chance, lines = random.Random(seed), []
        for table, own in columns.items():
            lines += [f"[tables.{table}]", *["hide = true"] * (chance.random() < 0.1)]
            for setting in chance.sample(["key", "name"], chance.randint(0, 1)):
                lines.append(f"{setting} = {json.dumps(chance.sample(own, chance.randint(1, 2)))}")
            lines += (f"columns.{c} = {{ {chance.choice(said)} }}" for c in chance.sample(own, 2))
        try:
            graph = load(tmp_path, FILES, "\n".join(lines))
        except KrpdsError:
            continue
        loaded += 1
        assert all(fact.head in graph.entities and fact.relation.strip() for fact in graph), lines
        EntityIndex(graph)
    assert loaded > 20


def test_the_commands_write_a_schema_and_read_it(tmp_path):
    given = [word for path in write(tmp_path, FILES) for word in ("-g", str(path))]
    written = CliRunner().invoke(app, ["graph", "schema", *given, "--schema", str(SAMPLE)]).stdout
    (tmp_path / "again.toml").write_text(written)
    shown = (
        CliRunner().invoke(app, ["graph", "info", *given, "--schema", str(tmp_path / "again.toml")]).stdout
    )
    assert "parts: 3 records; key ref; named by label" in shown
    assert "link to factories" in shown and "cost" not in shown
