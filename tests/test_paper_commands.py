import json
from dataclasses import replace

import pytest
from test_paper_networks import write_chinese_bart
from typer.testing import CliRunner

from krpds import Bot, Graph, KrpdsError
from krpds.cli.app import app
from krpds.linking.linker import Linker
from krpds.research.corpora.dialogue import Dialogue
from krpds.research.corpora.protocols import load_split, targets
from krpds.research.evaluation import table3
from krpds.research.evaluation.backing import Backing
from krpds.research.evaluation.paper import evaluate_paper
from krpds.research.evaluation.table3_leads import leads
from krpds.research.evaluation.table3_text import ALONE
from krpds.research.paper.model import PaperModel, read_training
from krpds.research.paper.network import Network
from krpds.research.paper.settings import PRESETS
from krpds.research.training.paper import train_paper
from krpds.research.training.presets import paper_recipe

PASSAGE = "云杉园建在北山的南坡上，园里种着许多高大的云杉。每到秋天，都有很多人专程来这里散步看落叶。"
ABOUT = ("云杉园", "Information", PASSAGE)
NEARBY, PHONE = ("云杉园", "周边景点", "松风塔"), ("松风塔", "电话", "555-0102")
TRIPLES = [ABOUT, NEARBY, PHONE, ("云杉园", "电话", "555-0199")]
TALK = [
    ("你知道云杉园吗？", []),
    ("园里种着许多高大的云杉。", [ABOUT]),
    ("周边有什么？", []),
    ("有松风塔。", [NEARBY]),
    ("它的电话是多少？", []),
    ("电话是555-0102。", [PHONE]),
]
TINY = "width=16 layers=1 transd_width=8 gru_width=4 transd_epochs=1 reply_tokens=16 steps=2 span_steps=2"
SETTINGS = [word for change in TINY.split() for word in ("--set", change)]


def run(*words):
    return CliRunner().invoke(app, list(map(str, words)), catch_exceptions=False).stdout


def write_corpus(data, triples=TRIPLES):
    folder = data / "kdconv" / "travel"
    folder.mkdir(parents=True)
    graph = {head: [t for t in triples if t[0] == head] for head, _, _ in triples}
    (folder / "kb_travel.json").write_text(json.dumps(graph))
    keys = ("name", "attrname", "attrvalue")
    turns = [
        {"message": text, "attrs": [dict(zip(keys, t, strict=True)) for t in gold]} for text, gold in TALK
    ]
    for split in ("train", "dev", "test"):
        (folder / f"{split}.json").write_text(json.dumps([{"messages": turns}] * 2))
    return data


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    return write_corpus(tmp_path_factory.mktemp("data"))


@pytest.fixture(scope="module")
def out(data):
    """Filled in two goes, as two processes would."""
    for systems in (["paper", "hred"], ["bart", "bart-know", "hred-know", "bart-passage"]):
        run("table3", *systems, "--data", data, "-o", data / "table", *SETTINGS)
    return data / "table"


@pytest.fixture(scope="module")
def corpus(data):
    return load_split(data, "travel", "test")


def test_gold_has_the_annotations_and_text_only_what_the_linker_finds(corpus):
    gold, text = (targets(corpus, protocol) for protocol in ("gold", "text-only"))
    assert [turn.inputs.passages for turn in gold[:2]] == [[PASSAGE], []]
    assert [turn.inputs.passages for turn in text[:2]] == [[PASSAGE], [PASSAGE]]
    assert PHONE in [triple.bare for triple in gold[0].inputs.knowledge]
    assert PHONE not in [triple.bare for triple in text[0].inputs.knowledge]
    assert [triple.bare for triple in gold[4].inputs.said] == [ABOUT, NEARBY]
    assert next(iter(text[4].inputs.starts)) == "松风塔"


def test_a_corpus_is_linked_as_a_chat_is(corpus):
    long = Dialogue([text for text, _ in TALK] * 6, [[]] * 36)
    found, linker = targets(replace(corpus, dialogues=[long]), "text-only"), Linker(corpus.graph)
    assert [turn.linked for turn in found] == [linker.link(long.context(turn)) for turn in range(1, 36)]


@pytest.mark.parametrize("preset", ["paper", "hred-know", "bart-know"])
def test_only_gold_changes_when_the_annotations_are_removed(out, corpus, preset):
    model = PaperModel.load(out / preset, corpus.graph)
    bare = replace(corpus, dialogues=[Dialogue(d.texts, [[]] * len(d.texts)) for d in corpus.dialogues])

    def outcome(dialogues, protocol):
        records = []
        result = evaluate_paper(model, dialogues, protocol, verifier=False, sink=records.append)
        return result.perplexity, [record.reply for record in records]

    assert outcome(corpus, "text-only") == outcome(bare, "text-only")
    assert outcome(corpus, "gold") != outcome(bare, "gold")


def test_the_table_has_every_row_and_its_records(out):
    rows = json.loads((out / "table3.json").read_text())["rows"]
    assert [(row["protocol"], row["system"]) for row in rows] == [
        (protocol, system) for protocol in ("gold", "text-only") for system in PRESETS
    ]
    assert all(
        f"protocol:{row['protocol']}|verifier:off" in row["scores"]["text"]["signature"] for row in rows
    )
    text = (out / "table3.md").read_text()
    assert "| KRP-DS | as published | 2.08 | 45.00 |" in text  # the paper's Table 3
    assert "| KRP-DS, reduced | gold | 2 steps, 2.0 epochs |" in text
    assert len((out / "test" / "hred-gold.jsonl").read_text().splitlines()) == 10
    assert (out / "case-study.md").read_text().count("| BART + know, reduced |") == 4


def test_every_model_has_the_same_steps_and_a_lead_is_a_difference_of_rows(out):
    table = json.loads((out / "table3.json").read_text())
    assert {row["training"]["steps"] for row in table["rows"]} == {2}
    bleu = {
        row["system"]: row["as_published"]["bleu"][3] for row in table["rows"] if row["protocol"] == "gold"
    }
    assert {system: found["lead"] for system, found in table["leads"].items()} == {
        system: None if system == "paper" else pytest.approx(bleu["paper"] - bleu[system])
        for system in PRESETS
    }


def test_a_lead_is_told_apart_by_the_turns_with_a_passage(corpus):
    references = [text for dialogue in corpus.dialogues for text in dialogue.texts[1:]]
    copier = [text if text in PASSAGE else "嗯" for text in references]
    found = leads(corpus, {"paper": references, "bart-passage": copier})["bart-passage"]
    assert (found.with_passage, found.without_passage) == (100, 0)
    assert found.lead > 50 and found.interval == pytest.approx((found.lead, found.lead))


def test_the_additions_have_a_table_and_are_trained_once(data, tmp_path, monkeypatch):
    words = ["table3", "knowledge", "copying", "--data", data, "-o", tmp_path, *SETTINGS]
    text = run(*words)
    table = json.loads((tmp_path / "table3.json").read_text())
    assert {name: hit["total"] for name, hit in table["knowledge"].items()} == dict.fromkeys(ALONE, 6)
    (row,) = table["rows"]
    assert "|additions:residual+flow+words+copying|" in row["scores"]["text"]["signature"]
    assert f"| `copying` | copying |  | {row['scores']['hit_at_1']['percent']:.1f} (" in text
    monkeypatch.setattr(table3, "knowledge_alone", None)
    monkeypatch.setattr("krpds.research.training.paper.fit", None)
    assert run(*words) == text


def test_full_size_runs_from_end_to_end_on_a_tiny_backbone(data, tmp_path):
    backbone = write_chinese_bart(tmp_path / "backbone")
    brief = ["--set", "epochs=1", "--set", "transd_epochs=1", "--set", "reply_tokens=4"]
    run("table3", *PRESETS, "--full", "--backbone", backbone, "--data", data, "-o", tmp_path, *brief)
    rows = json.loads((tmp_path / "table3.json").read_text())["rows"]
    assert [row["training"]["reduced"] for row in rows] == [False] * 2 * len(PRESETS)
    stored = json.loads((tmp_path / "paper" / "paper.json").read_text())["settings"]
    assert (stored["model"]["gru_width"], stored["bart"]["vocab_size"]) == (300, 21128)
    assert (tmp_path / "case-study.md").read_text().count("| KRP-DS |") == 4


def test_passage_turns_are_repeated_to_their_share_of_dev(corpus, tmp_path):
    plain = Dialogue([text for text, _ in TALK], [[]] * len(TALK))
    train = replace(corpus, dialogues=[corpus.dialogues[0], plain, plain])  # 1 turn of 15, and in dev 1 of 5
    for weighed, steps in (("false", 15), ("true", 14 + 4)):
        changes = [*TINY.split(), "steps=0", "epochs=1", "batch_size=1", f"weigh_passages={weighed}"]
        train_paper(train, corpus, paper_recipe("hred", True, changes), tmp_path / weighed)
        assert read_training(tmp_path / weighed).steps == steps


def test_a_run_that_is_stopped_in_any_stage_ends_with_the_same_weights(data, out, tmp_path, monkeypatch):
    words = ["train", "--preset", "paper", "--reduced", "--data", data, "-o", tmp_path, *SETTINGS]
    for stage in ("paper_knowledge.train_transd", "paper_knowledge.fit", "paper.fit"):
        with monkeypatch.context() as patch, pytest.raises(TypeError):
            patch.setattr(f"krpds.research.training.{stage}", None)
            run(*words)
    run(*words)
    assert (tmp_path / "paper.safetensors").read_bytes() == (out / "paper" / "paper.safetensors").read_bytes()
    assert not list(tmp_path.glob("checkpoint*"))


def test_the_table_resumes_with_what_is_missing(data, out, monkeypatch):
    before, done = (out / "table3.md").read_text(), []
    (out / "test" / "hred-gold.json").unlink()
    monkeypatch.setattr("krpds.research.training.paper.fit", None)
    monkeypatch.setattr(
        table3, "evaluate_paper", lambda *a, **k: done.append(a[2]) or evaluate_paper(*a, **k)
    )
    assert run("table3", "paper", "hred", "--data", data, "-o", out, *SETTINGS) == before
    assert done == ["gold"]
    with pytest.raises(KrpdsError, match="holds a model with other settings"):
        run("table3", "hred", "--data", data, "-o", out)


def test_eval_names_its_protocol_and_agrees_with_the_table(data, out):
    words = ["eval", "--data", data, "-m", out / "paper"]
    result = json.loads(run(*words, "--protocol", "gold", "--no-verifier", "--json"))
    row = json.loads((out / "test" / "paper-gold.json").read_text())
    assert (result["perplexity"], result["text"]) == (row["perplexity"], row["scores"]["text"])
    assert "protocol:text-only|verifier:on" in run(*words)
    with pytest.raises(KrpdsError, match="only for the paper's models"):
        run("eval", "--data", data, "--protocol", "gold")


@pytest.mark.parametrize(
    ("draft", "turns", "quote", "path"),
    [
        ("电话是555-0102。", 5, "555-0102", (NEARBY, PHONE)),
        ("松风塔的电话是555-0777。", 5, "555-0102", (NEARBY, PHONE)),
        ("嗯，园里种着许多高大的云杉呢", 1, "园里种着许多高大的云杉", (ABOUT,)),
        ("不知道呢。", 5, None, None),
    ],
)
def test_a_bot_lists_only_what_its_checked_text_quotes(out, monkeypatch, draft, turns, quote, path):
    graph = Graph.load(out / "paper" / "graph.jsonl")
    monkeypatch.setattr(Network, "write", lambda *_: [draft])
    messages = [{"role": ("user", "assistant")[n % 2], "content": TALK[n][0]} for n in range(turns)]
    reply = Bot(graph, out / "paper").reply(messages)
    assert [(reply.text[slice(*f.span)], f.path) for f in reply.facts] == ([(quote, path)] if quote else [])
    assert bool(reply.repairs) == ("0777" in draft)
    assert not Backing(graph).faults(reply)
    assert len(reply.candidates) == len(TRIPLES)


def test_another_graph_is_refused_by_the_paper_model_alone(out):
    other = Graph.from_triples(TRIPLES[1:])
    with pytest.raises(KrpdsError, match="this is another graph"):
        Bot(other, out / "paper")
    assert Bot(other, out / "hred-know").reply("松风塔的电话？").candidates[0].tail == "555-0102"


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("--preset paper --set hop=2", "unknown setting 'hop'"),
        ("--preset paper --set hops", "expected key=value"),
        ("--preset paper --set hops=many", "hops must be of type int"),
        ("--preset paper --set hops=0", "hops must be at least 1"),
        ("--preset hred --backbone some/bart", "hred has no backbone"),
        ("--preset bart --reduced --backbone some/bart", "takes no backbone"),
        ("--preset bart --set flow=true", "flow is a setting of the preset paper"),
        ("--preset bart --set span_steps=5", "for a BART from scratch"),
        ("--preset bart --set steps=-1", "steps must be 0 or more"),
        ("--reduced", "need one of the paper's presets"),
        ("--preset paper", "dialogue 1 does not match the graph, which lacks 松风塔 / 电话"),
    ],
)
def test_bad_input_is_refused_before_any_work(tmp_path, words, cause):
    write_corpus(tmp_path, TRIPLES[:2])
    with pytest.raises(KrpdsError, match=cause):
        run("train", *words.split(), "--data", tmp_path, "-o", tmp_path / "model")
    assert not (tmp_path / "model").exists()
