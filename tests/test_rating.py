"""A human evaluation, from records to the report. The scores are made up, except the published example's."""

import csv
import json
import sys

import numpy as np
import openpyxl
import pytest
from typer.testing import CliRunner

from krpds import KrpdsError, Reply
from krpds.cli.app import app
from krpds.research.commands.eval import _recorder
from krpds.research.evaluation.rating.results import _kappa
from krpds.research.evaluation.running import Record

ITEM, CONTEXT, KNOWLEDGE, REPLY, FLUENCY, COHERENCE, STAMP = range(7)


def rate(*arguments, given=""):
    result = CliRunner().invoke(app, ["rate", *map(str, arguments)], input=given, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def records(path, replies):
    write = _recorder(path)
    for number, text in enumerate(replies):
        context = [
            {"role": "assistant", "content": '你好，想去"故宫"吗；还是天坛, 或者别处;?'},
            {"role": "user", "content": f"第{number}个景点的门票，多少钱？"},
        ]
        gold = [("故宫", "门票", "60元")]
        write(Record(f"toy:{number}:2", context, "", gold, Reply(text=text, kind="chat"), None))
    return path


def rows_of(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


def save(path, rows, encoding="utf-8-sig", delimiter=","):
    with path.open("w", encoding=encoding, newline="") as file:
        csv.writer(file, delimiter=delimiter).writerows(rows)


def report(*arguments):
    return json.loads(rate("report", *arguments, "--json"))


@pytest.fixture
def systems(tmp_path):
    replies = {"alpha": "门票是60元。", "beta": "不知道啊"}
    return [records(tmp_path / f"{name}.jsonl", [text] * 120) for name, text in replies.items()]


@pytest.fixture
def study(tmp_path, systems):
    rate("new", *systems, "--out", tmp_path / "study", "--raters", 2, "--contexts", 6)
    return tmp_path / "study"


@pytest.fixture
def filled(study):
    for rater in (1, 2):
        header, *rows = rows_of(study / f"rater-{rater}.csv")
        for row in rows:
            row[FLUENCY], row[COHERENCE] = ("2", str(rater)) if "60" in row[REPLY] else ("1", "0")
        save(study / f"rater-{rater}.csv", [header, *rows])
    return study


def test_the_sample_is_seeded_blind_and_shuffled(tmp_path, systems):
    for name, files, seed in (("a", systems, 0), ("b", systems[::-1], 0), ("c", systems, 1)):
        rate("new", *files, "--out", tmp_path / name, "--seed", seed)
    first, again, other = (rows_of(tmp_path / name / "rater-1.csv")[1:] for name in "abc")
    colleague = rows_of(tmp_path / "a" / "rater-4.csv")[1:]
    assert first == again
    assert (len(first), len({row[CONTEXT] for row in first})) == (200, 100)
    assert {row[CONTEXT] for row in first} != {row[CONTEXT] for row in other}
    assert [row[ITEM] for row in first] != [row[ITEM] for row in colleague]
    assert sorted(row[:STAMP] for row in first) == sorted(row[:STAMP] for row in colleague)
    assert 30 < sum("60" in row[REPLY] for row in first[::2]) < 70
    assert 30 < sum("60" in row[REPLY] for row in first if int(row[ITEM]) % 2) < 70
    assert "alpha" not in str(first)


def test_each_system_gets_its_own_means(filled):
    assert report(filled)["means"] == {
        "alpha": {"fluency": 2, "coherence": 1.5},
        "beta": {"fluency": 1, "coherence": 0},
    }
    assert rate("report", filled).splitlines()[1].split() == ["alpha", "2.00", "1.50"]
    assert report(filled, filled / "rater-2.csv")["kappa"] == {"fluency": None, "coherence": None}


def test_kappa_matches_the_published_example():
    """The worked example of Wikipedia's "Fleiss' kappa", as statsmodels' `test_inter_rater.py` has it."""
    counts = [
        *([0, 0, 0, 0, 14], [0, 2, 6, 4, 2], [0, 0, 3, 5, 6], [0, 3, 9, 2, 0], [2, 2, 8, 1, 1]),
        *([7, 7, 0, 0, 0], [3, 2, 6, 3, 0], [2, 5, 3, 2, 2], [6, 5, 2, 1, 0], [0, 2, 2, 3, 7]),
    ]
    assert _kappa(np.array([np.repeat(range(5), row) for row in counts])) == pytest.approx(0.210, abs=0.0005)


def test_the_reports_kappa_matches_a_hand_calculation(tmp_path):
    """Of each reply's 10 pairs of raters, 10, 6, 4 and 2 agree. The scores are given 6, 6 and 8 times."""
    scores = ["22222", "01111", "00022", "00112"]
    agreement, chance = 22 / 40, (6**2 + 6**2 + 8**2) / 20**2
    rate("new", records(tmp_path / "one.jsonl", "abcd"), "-o", tmp_path, "--raters", 5, "--contexts", 4)
    for rater in range(5):
        header, *rows = rows_of(tmp_path / f"rater-{rater + 1}.csv")
        for row in rows:
            row[FLUENCY], row[COHERENCE] = scores[int(row[ITEM]) - 1][rater], 2
        save(tmp_path / f"rater-{rater + 1}.csv", [header, *rows])
    kappa = (agreement - chance) / (1 - chance)
    assert report(tmp_path)["kappa"] == {"fluency": pytest.approx(kappa), "coherence": None}


@pytest.mark.parametrize(
    ("name", "encoding", "delimiter", "number"),
    [
        ("a.csv", "utf-8", ",", "{}.0"),
        ("a.csv", "gbk", ",", "{:03}"),
        ("a.csv", "utf-8-sig", ";", "{},0"),
        ("a.txt", "utf-16", "\t", " {} "),
        ("a.xlsx", None, None, None),
    ],
)
def test_a_sheet_survives_a_spreadsheet(filled, name, encoding, delimiter, number):
    clean = report(filled)
    header, *rows = rows_of(filled / "rater-1.csv")
    save(filled / "rater-1.csv", [header, *([*row[:FLUENCY], "", "", row[STAMP]] for row in rows)])
    for row in rows:
        for column in (ITEM, FLUENCY, COHERENCE):
            row[column] = number.format(int(row[column])) if number else float(row[column])
    rows = [[*row, "a note"] for row in sorted([header, *rows], key=lambda row: row[CONTEXT])]
    rows = [["My ratings"], [], *rows]
    if encoding:
        save(filled / name, rows, encoding, delimiter)
    else:
        workbook = openpyxl.Workbook()
        for row in rows:
            workbook.active.append(row)
        workbook.save(filled / name)
    assert report(filled) == clean


def test_text_stays_text_in_the_sheet_and_the_form(tmp_path):
    texts = ["=1+1", "+86 10", "-x", "@SUM(A1)", "\t=2+2", "007", "'tis", "1-2"]
    rate("new", records(tmp_path / "one.jsonl", [*texts, "a\x1b[2J"]), "-o", tmp_path, "--contexts", 9)
    shown = rate("form", tmp_path / "rater-1.csv", given="2\n" * 18)
    assert "\x1b" not in shown
    assert all(f"Reply      {text.strip()}\n" in shown for text in texts)
    for rater in (1, 2):
        cells = {row[REPLY] for row in rows_of(tmp_path / f"rater-{rater}.csv")}
        assert cells >= {"'" + text.strip() for text in texts}


def test_the_form_saves_each_score_and_goes_on(study):
    sheet = study / "rater-1.csv"
    save(sheet, [[*row, "a note"] for row in rows_of(sheet)], "gbk", ";")
    assert "Saved" in rate("form", sheet, "--encoding", "gbk", given="2\n7\n\n1\n0\n")
    assert [row[FLUENCY:STAMP] for row in rows_of(sheet)[1:4]] == [["2", "1"], ["0", ""], ["", ""]]
    shown = rate("form", sheet, "--encoding", "gbk", given="2\n" * 21)
    assert "Reply 1 of" not in shown
    assert "Every reply is rated" in shown
    assert [row[FLUENCY:STAMP] for row in rows_of(sheet)[1:4]] == [["2", "1"], ["0", "2"], ["2", "2"]]
    assert {row[-1] for row in rows_of(sheet)} == {"a note"}


def test_missing_and_wrong_scores_are_all_named(filled):
    first, second = rows_of(filled / "rater-1.csv"), rows_of(filled / "rater-2.csv")
    first[3][FLUENCY], first[5][COHERENCE], second[8][FLUENCY] = "", "3", "1.5"
    save(filled / "rater-1.csv", first)
    save(filled / "rater-2.csv", second[:-1])
    named = (
        r"rater-1.csv: row 4 has no fluency, row 6 has coherence '3' .*"
        rf"rater-2.csv: row 9 has fluency '1.5' .* item {second[-1][ITEM]} has no row$"
    )
    with pytest.raises(KrpdsError, match=named):
        rate("report", filled)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda rows: [*rows, rows[1]], "row 14: item .* is also in row 2"),
        (lambda rows: rows[1:], "not a sheet"),
        (lambda rows: [[c.replace("krpds-v1", "krpds-v2") for c in row] for row in rows], "newer krpds"),
        (lambda rows: [rows[0], *([*row[:STAMP], row[STAMP] + "0"] for row in rows[1:])], "another study"),
        (lambda rows: [[c.replace("rater1", "rater2") for c in row] for row in rows], "both rater 2's"),
    ],
)
def test_a_sheet_that_does_not_fit_is_refused(filled, change, cause):
    save(filled / "rater-1.csv", change(rows_of(filled / "rater-1.csv")))
    with pytest.raises(KrpdsError, match=cause):
        rate("report", filled)


def test_a_rater_is_never_left_out_silently(study):
    with pytest.raises(KrpdsError, match=r"rater-2\.csv: nothing is rated"):
        rate("report", study)
    (study / "rater-2.csv").unlink()
    with pytest.raises(KrpdsError, match="no sheet of rater 2"):
        rate("report", study)


def test_a_key_with_an_absurd_number_of_raters_is_refused(filled):
    key = filled / "key.json"
    key.write_text(json.dumps(json.loads(key.read_text()) | {"raters": 2**32}))
    with pytest.raises(KrpdsError, match=r"key\.json: raters must be"):
        rate("report", filled)


def test_filled_sheets_are_never_written_over(filled, systems):
    (filled / "key.json").unlink()
    (filled / "rubric.md").unlink()
    before = {path: path.read_bytes() for path in filled.iterdir()}
    with pytest.raises(KrpdsError, match="never written over"):
        rate("new", *systems, "--out", filled)
    assert before == {path: path.read_bytes() for path in filled.iterdir()}


def test_bad_records_are_refused_before_anything_is_written(tmp_path, systems):
    short = records(tmp_path / "short.jsonl", "abc")
    with pytest.raises(KrpdsError, match="3 contexts in common"):
        rate("new", *systems, short, "--out", tmp_path / "study")
    short.write_bytes(short.read_bytes()[:-9])
    with pytest.raises(KrpdsError, match=r"short\.jsonl:3: not a whole record"):
        rate("new", short, "--out", tmp_path / "study")
    assert not (tmp_path / "study").exists()


def test_the_missing_extra_is_named(filled, monkeypatch):
    monkeypatch.setitem(sys.modules, "statsmodels.stats.inter_rater", None)
    with pytest.raises(KrpdsError, match=r"krpds\[rate\]"):
        rate("report", filled)
