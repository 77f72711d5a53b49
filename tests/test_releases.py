"""`krpds data wikisql|spider|chase|crosswoz`, on small copies of the official layouts."""

import json
import sqlite3
from contextlib import closing
from random import Random

import pytest

from krpds import KrpdsError
from krpds.research.commands.data import data
from krpds.research.corpora.chase import chase_parses
from krpds.research.corpora.crosswoz import table_files
from krpds.research.corpora.spider import spider_parses
from krpds.research.corpora.wikisql import load_wikisql


def write(folder, **files):
    folder.mkdir(exist_ok=True)
    for name, content in files.items():
        (folder / name).write_text(json.dumps(content), encoding="utf-8")
    return str(folder)


def wikisql(folder):
    table = {"id": "1", "header": ["Boat", "Crew"], "rows": [["Gull", 9.0], ["Tern", "1,200"], ["Skua", "?"]]}
    asked = {
        "table_id": "1",
        "question": "Which has over 10?",
        "sql": {"sel": 0, "agg": 0, "conds": [[1, 1, 10]]},
    }
    files = {"train.tables.jsonl": table | {"id": "2"}, "train.jsonl": asked | {"table_id": "2"}}
    return write(folder, **files, **{"dev.tables.jsonl": table, "dev.jsonl": asked})


def test_wikisql_gets_the_cells_that_answer(tmp_path):
    data(["wikisql"], tmp_path, wikisql(tmp_path / "release"))
    (table,) = load_wikisql(tmp_path, "dev")
    assert table.rows[0] == ["Gull", "9"]
    assert [(one.aggregate, one.where, one.cells) for one in table.examples] == [
        (None, [[1, ">", "10"]], ["Tern"])
    ]


def test_spider_reads_double_quotes_as_text_and_drops_what_fails(tmp_path):
    asked = [
        {
            "db_id": "sea",
            "question": "Crew of Ann's Gull?",
            "query": 'SELECT crew FROM boat WHERE name = "Ann\'s Gull"',
        },
        {"db_id": "sea", "question": "Masts?", "query": "SELECT masts FROM boat"},
    ]
    release = write(tmp_path / "release", **{"train_spider.json": [], "dev.json": asked})
    (tmp_path / "release/database/sea").mkdir(parents=True)
    with closing(sqlite3.connect(tmp_path / "release/database/sea/sea.sqlite")) as database:
        database.executescript(
            "CREATE TABLE boat (name, crew); INSERT INTO boat VALUES ('Ann''s Gull', 9), ('Tern', 3)"
        )
    data(["spider"], tmp_path, release)
    ((parse,),) = next(spider_parses(tmp_path, "dev")).conversations
    assert (parse.frame.select, parse.frame.clauses[0].value.labels) == ((("crew",),), ("Ann's Gull",))


def test_chase_keeps_its_turns(tmp_path):
    schema = {
        "db_id": "船",
        "table_names_original": ["船"],
        "column_names_original": [[-1, "*"], [0, "名称"], [0, "长度"]],
        "column_types": ["text", "text", "number"],
        "primary_keys": [],
        "foreign_keys": [],
    }
    turn = {"utterance": "长度至少9的船", "query": "select 名称 from 船 where 长度 > 9"}
    talks = [{"database_id": "船", "interaction": [turn]}]
    files = {"chase_tables.json": [schema], "chase_train.json": talks, "chase_dev.json": []}
    data(["chase"], tmp_path, write(tmp_path / "release", **files))
    ((parse,),) = next(chase_parses(tmp_path, "train")).conversations
    assert [clause.op for clause in parse.frame.clauses] == [">="]


def test_crosswoz_keeps_the_records_of_its_pairs(tmp_path):
    release = write(tmp_path / "release", **{"val.json.zip": ""})
    tables = {f"{kind}_db.json": [["甲", {"名称": "甲"}]] for kind in ("attraction", "hotel", "restaurant")}
    write(tmp_path / "release/database", **tables)
    data(["crosswoz"], tmp_path, release)
    assert [json.loads(file.read_bytes()) for file in table_files(tmp_path)] == [[{"名称": "甲"}]] * 3


def test_a_corpus_is_replaced_only_by_force(tmp_path):
    release = wikisql(tmp_path / "release")
    data(["wikisql"], tmp_path, release)
    with pytest.raises(KrpdsError, match="--force"):
        data(["wikisql"], tmp_path, release)
    data(["wikisql"], tmp_path, release, force=True)


@pytest.mark.parametrize(
    ("names", "source", "cause"),
    [
        (["spider"], None, "--from DIR"),
        (["spider", "film"], ".", "alone"),
        (["chase"], "nowhere", "chase_tables"),
    ],
)
def test_a_wrong_call_is_explained(tmp_path, names, source, cause):
    with pytest.raises(KrpdsError, match=cause):
        data(names, tmp_path, source)


def test_a_damaged_release_is_read_or_refused_with_nothing_written(tmp_path):
    release, random = wikisql(tmp_path / "release"), Random(0)
    path = tmp_path / "release/dev.jsonl"
    whole = path.read_bytes()
    for trial in range(200):
        place, folder = random.randrange(len(whole)), tmp_path / str(trial)
        path.write_bytes(whole[:place] + bytes([random.choice(b'[]{}",9-x\xff')]) + whole[place + 1 :])
        try:
            data(["wikisql"], folder, release)
        except KrpdsError:
            assert not folder.exists()
        else:
            assert len(load_wikisql(folder, "dev")) == 1
