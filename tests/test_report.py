import json
import re

import pytest
from scripted import (
    NEARBY,
    PHONE,
    TICKET,
    TOWER_TICKET,
    Scripted,
    answer,
    invoke,
    write_crosswoz,
    write_kdconv,
    write_lines,
)

from krpds import KrpdsError, Reply
from krpds.research.commands import benchmarks
from krpds.research.commands.curves import Curve, read_curves
from krpds.research.commands.eval import evaluate
from krpds.research.commands.report import report_page
from krpds.research.evaluation.causes import cause_of
from krpds.research.evaluation.running import Record

CURVE = {"version": 1, "label": "selector", "train": [[0, 3.0], [50, 2.0], [100, 1.0]], "dev": [[100, 1.5]]}


@pytest.fixture
def bot(monkeypatch):
    scripted = Scripted({"那里贵吗?": answer("30元。", ([NEARBY, TOWER_TICKET], "30元"))})
    monkeypatch.setattr(benchmarks.Run, "make_bot", staticmethod(scripted.make))
    return scripted


@pytest.mark.parametrize(
    ("reply", "gold", "right", "cause"),
    [
        (answer("12元", TICKET), [TICKET], True, None),
        (answer("30元", TOWER_TICKET), [TICKET], False, "wrong entity"),
        (answer("555-0101", PHONE), [TICKET], False, "wrong relation"),
        (answer("白鹭塔", NEARBY), [("云杉园", "周边景点", "石桥")], False, "wrong value"),
        (answer("12元", TICKET), [TICKET, PHONE], False, "missed knowledge"),
        (Reply("好啊。", "chat"), [TICKET], True, "missed knowledge"),
        (Reply("电话是555-0110。", "chat"), [PHONE], False, "wrong value"),
        (Reply("电话是555-0101。", "chat"), [PHONE], False, None),
        (answer("12元", TICKET), [], None, None),
        (answer("12元", TICKET), [], False, "other"),
    ],
)
def test_each_error_has_one_cause(reply, gold, right, cause):
    assert cause_of(Record("a:1", [], "", gold, reply, right)) == cause


def test_the_report_has_scores_curves_paths_and_counts(tmp_path, bot):
    write_lines(tmp_path / "curve-selector.json", CURVE)
    data = "--data", write_kdconv(tmp_path, "travel", "test"), "-m", tmp_path
    printed = invoke(evaluate, *data, "--report", tmp_path / "r.html", "--records", tmp_path / "r.jsonl")
    page = (tmp_path / "r.html").read_text("utf-8")
    assert all("data:kdconv/travel/test|protocol:text-only" in text for text in (page, printed.stdout))
    assert 'points="48.0,10.0 200.0,80.0 352.0,150.0"' in page
    assert "(云杉园, 周边景点, 白鹭塔) → (白鹭塔, 门票, 30元)" in page
    assert all(count in page for count in ("Missed knowledge: 3", "Wrong entity: 0", "No error: 3"))
    assert page.count("<article>") == len((tmp_path / "r.jsonl").read_bytes().splitlines()) == 6


def test_another_benchmark_without_curves_says_so(tmp_path, bot):
    report = tmp_path / "r.html"
    printed = invoke(
        evaluate, "crosswoz", "--data", write_crosswoz(tmp_path), "-m", tmp_path, "--report", report, "--json"
    )
    assert json.loads(printed.stdout)["signature"] in report.read_text("utf-8")
    assert "no training curves" in report.read_text("utf-8")


def test_text_stays_text():
    text = '<img src="x">\u202e\ud800'
    triple = (text, text, text)
    record = Record(
        text, [{"role": text, "content": text}] * 3, text, [triple], answer(text, triple), True, [text], text
    )
    page = report_page(text, [text], [Curve(text, [(0, 1)], [])], [record])
    assert not re.search("<img|\u202e|\ud800|<script", page)
    assert "&lt;img src=&quot;x&quot;&gt;" in page
    assert "default-src 'none'" in page


@pytest.mark.parametrize("content", ["", "[]", '{"version": 2}', json.dumps(CURVE | {"train": [["a", 1]]})])
def test_a_bad_curve_is_named(tmp_path, content):
    (tmp_path / "curve-a.json").write_text(content)
    with pytest.raises(KrpdsError, match=r"curve-a\.json: "):
        read_curves(tmp_path)


def test_a_report_that_cannot_be_made_is_refused_before_any_work(tmp_path, bot):
    file = tmp_path / "a"
    for arguments, cause in (
        (["transd", "--report", file], "does not apply"),
        (["--report", tmp_path], "a file of its own"),
        (["--report", file, "--records", file], "a file of its own"),
        (["--report", file, "--questions", file], "write the report elsewhere"),
    ):
        with pytest.raises(KrpdsError, match=cause):
            invoke(evaluate, *arguments)
    assert bot.styles == []
