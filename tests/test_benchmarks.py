import json
import os
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from scripted import (
    PHONE,
    TICKET,
    Scripted,
    answer,
    invoke,
    write_crosswoz,
    write_kdconv,
    write_lines,
    write_opendialkg,
)

from krpds import Graph, KrpdsError, Reply
from krpds.reply import Candidate
from krpds.research.commands import benchmarks
from krpds.research.commands.eval import evaluate
from krpds.research.corpora.crosswoz import load_crosswoz
from krpds.research.corpora.kdconv import load_kdconv
from krpds.research.corpora.opendialkg import load_opendialkg
from krpds.research.evaluation.backing import Backing
from krpds.research.evaluation.dialogues import evaluate_dialogues
from krpds.research.paper.baselines.lookup import LastEntityLookup

needs_data = pytest.mark.skipif(not os.environ.get("KRPDS_DATA"), reason="needs KRPDS_DATA")
SECOND_BEST = (Candidate(*TICKET, 0.6), Candidate(*PHONE, 0.4))
REPLIES = {
    "云杉园门票多少？": answer("12元。", TICKET),
    "电话呢？": replace(answer("12元。", TICKET), candidates=SECOND_BEST),
    "那里贵吗?": Reply("99元。", "chat"),
    "松风旅馆的电话和评分？": answer("555-0102", ("松风旅馆", "电话", "555-0102")),
    "有健身房吗？": answer("泳池", ("松风旅馆", "酒店设施", "泳池")),
}


def by_words(texts):
    return np.array([word in texts[0] for word in ("门票", "电话", "writ", "genre")], np.float32)


@pytest.fixture
def bot(monkeypatch):
    scripted = Scripted(REPLIES)
    monkeypatch.setattr(benchmarks.Run, "make_bot", staticmethod(scripted.make))
    monkeypatch.setattr(benchmarks, "_lookup", lambda graph, _: LastEntityLookup(graph, by_words, True))
    return scripted


def figures(*arguments):
    return json.loads(invoke(evaluate, *arguments, "--json").stdout)


def counts(result, *names):
    return [(result[name]["count"], result[name]["total"]) for name in names]


def test_travel_is_the_default_and_writes_records(tmp_path, bot, monkeypatch):
    monkeypatch.setenv("KRPDS_DATA", str(write_kdconv(tmp_path, "travel", "test")))
    result = figures("--records", tmp_path / "turns.jsonl")
    names = "hit_at_1", "hit_at_3", "value_questions", "after_question", "unbacked"
    assert counts(result, *names) == [(1, 4), (2, 4), (1, 3), (1, 3), (1, 6)]
    assert (result["verifier"]["replies"], result["verifier"]["caught"]) == (2, 0)
    assert "data:kdconv/travel/test|protocol:text-only|style:companion" in result["text"]["signature"]
    assert bot.styles == ["companion"]
    records = [json.loads(line) for line in (tmp_path / "turns.jsonl").read_bytes().splitlines()]
    assert [record["right"] for record in records] == [True, None, False, False, None, False]
    assert [message["role"] for message in records[1]["context"]] == ["assistant", "user"]
    assert (records[2]["reference"], records[2]["reply"]["text"]) == ("555-0101。", "12元。")
    table = invoke(evaluate, "--limit", 1).stdout
    assert all(label in table for label in ("value questions", "1 of 2", "BLEU", "Distinct", "false alarms"))


def test_film_is_scored_after_question_marks_only(tmp_path, bot):
    result = figures("film", "--data", write_kdconv(tmp_path, "film", "dev"))
    assert counts(result, "hit_at_1") == [(1, 3)]
    assert (len(bot.seen), bot.styles) == (3, ["assistant"])


def test_the_verifier_runs_alone(tmp_path, bot):
    result = figures("verifier", "--data", write_kdconv(tmp_path, "travel", "dev"), "--split", "dev")
    assert (result["replies"], result["false_alarms"]) == (2, 0)
    assert bot.seen[0] == [{"role": "user", "content": "云杉园门票多少？"}]


def test_removing_the_annotations_changes_no_reply(tmp_path):
    runs = []
    for annotated in (True, False):
        corpus = load_kdconv(
            write_kdconv(tmp_path / str(annotated), "travel", "dev", annotated), "travel", "dev"
        )
        records, spy = [], Scripted({})
        evaluate_dialogues(lambda graph, _: LastEntityLookup(graph, by_words), corpus, sink=records.append)
        evaluate_dialogues(spy.make, corpus)
        assert any(record.gold for record in records) == annotated
        runs.append(([record.reply for record in records], spy.seen, list(corpus.graph)))
    assert runs[0] == runs[1]
    assert "12元" in runs[0][0][0].text


def test_crosswoz_scores_requests_about_a_named_hotel(tmp_path, bot):
    requests = load_crosswoz(write_crosswoz(tmp_path)).requests
    assert [(r.turn, [fact[2] for fact in r.facts]) for r in requests] == [
        (4, ["555-0102"]),
        (6, ["泳池", "健身房"]),
    ]
    result = figures("crosswoz", "--data", tmp_path)
    assert counts(result, "right", "wrong_fact") == [(1, 2), (0, 2)]
    assert counts(result["by_relation"], "电话", "酒店设施") == [(1, 1), (0, 1)]
    assert [len(messages) for messages in bot.seen] == [5, 7]
    assert "酒店设施" in invoke(evaluate, "crosswoz", "--data", tmp_path).stdout
    (tmp_path / "crosswoz/val.json.zip").write_text("not an archive")
    with pytest.raises(KrpdsError, match="not a CrossWOZ split"):
        load_crosswoz(tmp_path)


def test_opendialkg_stores_inverse_hops_forward_and_runs_the_baseline(tmp_path, bot):
    corpus = load_opendialkg(write_opendialkg(tmp_path, "test"), "test")
    hops = [("Salt Hours", "written_by", "Orla Venn"), ("Salt Hours", "genre", "Mystery")]
    assert corpus.dialogues[0].gold == [[], hops, []]
    assert [triple.bare for triple in corpus.graph] == sorted(hops)
    result = figures("opendialkg", "--data", tmp_path)
    assert counts(result, "hit_at_1", "baseline_hit_at_1") == [(0, 1), (1, 1)]
    assert "last-entity lookup" in invoke(evaluate, "opendialkg", "--data", tmp_path).stdout
    (tmp_path / "opendialkg/test.csv").write_text("Messages\n[]\n[{}]\n")
    with pytest.raises(KrpdsError, match=r"test\.csv:3: not an OpenDialKG"):
        load_opendialkg(tmp_path, "test")


def test_the_lookup_takes_the_last_entity_and_the_nearest_relation():
    graph = Graph.from_triples([TICKET, PHONE, ("白鹭塔", "电话", "555-0199")])
    lookup = LastEntityLookup(graph, by_words)
    reply = lookup.reply([{"role": "user", "content": text} for text in ("白鹭塔和云杉园", "电话是多少？")])
    assert [candidate.tail for candidate in reply.candidates] == ["555-0101", "12元"]
    assert Backing(graph).faults(reply) == []
    assert lookup.reply("电话是多少？").kind == "unknown"


def test_a_users_questions_run_on_their_graph_and_are_never_overwritten(tmp_path, bot):
    graph = write_lines(
        tmp_path / "graph.jsonl", dict(zip(("head", "relation", "tail"), TICKET, strict=True))
    )
    questions = write_lines(tmp_path / "mine.jsonl", {"question": "云杉园门票多少？", "answer": "12元"})
    arguments = "--questions", questions, "-g", graph
    assert "100.0%" in invoke(evaluate, *arguments).stdout
    for records in (questions, graph):
        with pytest.raises(KrpdsError, match="write the records elsewhere"):
            invoke(evaluate, *arguments, "--records", records)
    with pytest.raises(KrpdsError, match="cannot be written"):
        invoke(evaluate, *arguments, "--records", tmp_path)
    assert counts(figures(*arguments), "right") == [(1, 1)]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "run `krpds data`"),
        (["crosswoz"], "attractions.json: not found"),
        (["opendialkg"], "test.csv: not found"),
        (["transd"], "train.txt: not found"),
        (["questions"], "give --questions"),
        (["--split", "valid"], "travel has no split 'valid'"),
        (["-g", "graph.csv"], "add --questions"),
        (["film", "--corpus", "umls"], "--corpus does not apply"),
        (["--questions", "missing.jsonl"], "missing.jsonl: cannot be read"),
    ],
)
def test_a_mistake_is_refused_before_any_work(tmp_path, bot, monkeypatch, arguments, cause):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(KrpdsError, match=cause):
        invoke(evaluate, *arguments, "--data", tmp_path)
    assert bot.styles == []


@needs_data
def test_travel_test_has_the_stated_counts():
    corpus = load_kdconv(Path(os.environ["KRPDS_DATA"]), "travel", "test")
    result = evaluate_dialogues(Scripted({}).make, corpus)
    assert (result.text.replies, result.hit_at_1.total, result.value_questions.total) == (2663, 1782, 780)


@needs_data
def test_crosswoz_has_the_stated_count():
    assert len(load_crosswoz(Path(os.environ["KRPDS_DATA"])).requests) == 1266
