import json
from dataclasses import replace

import pytest
import torch
from scripted import invoke, write_kdconv, write_opendialkg
from test_decoder import PASSAGES, choose, corpus

from krpds import KrpdsError
from krpds.linking.linker import Linker
from krpds.reasoning import encoder as encoders
from krpds.reasoning.reasoner import Reasoner
from krpds.reasoning.selector import Selector
from krpds.reasoning.settings import SelectorSettings
from krpds.research.commands.ablate import ablate
from krpds.research.corpora.dialogue import Dialogue
from krpds.research.corpora.kdconv import load_kdconv
from krpds.research.evaluation.ablations import compare, standing
from krpds.research.evaluation.situations import decide, situations
from krpds.research.networks.selector import SelectorNetwork
from krpds.research.training import ablations
from krpds.research.training.decoder import DecoderTraining, train_decoder
from krpds.research.training.loop import FitSettings
from krpds.store import Triple
from krpds.wording.decoder.network import BartSettings
from krpds.wording.decoder.source import read_source

TINY = DecoderTraining(
    BartSettings(32, 2, 64, 1, 1, 0.0), FitSettings(epochs=60, learning_rate=0.01, warmup_steps=5)
)


@pytest.fixture(scope="module")
def encoder():
    return encoders.shared_encoder(encoders.DEFAULT_ENCODER)


@pytest.fixture
def travel(tmp_path):
    return load_kdconv(write_kdconv(tmp_path, "travel", "dev"), "travel", "dev")


def test_without_copying_digits_are_read_and_spelled(tmp_path):
    parks = corpus()
    decoder = train_decoder([parks], tmp_path, replace(TINY, copying=False))
    turns, facts = parks.dialogues[0].context(3), [choose(Triple(*parks.dialogues[0].gold[3][0]))]
    draft = decoder.word(turns, facts, "companion", PASSAGES)
    assert "0元" in draft.text
    assert draft.quoted == ()
    vocabulary = decoder.settings.vocabulary
    for copying in (True, False):
        rows = read_source(turns, facts, PASSAGES, vocabulary, copying=copying).triples
        assert (vocabulary.ids["1"] in rows[:, 0]) != copying


def test_batched_decisions_are_the_bots(travel, encoder, tmp_path):
    texts = [text for dialogue in travel.dialogues for text in dialogue.texts] * 5  # beyond the 32 turns read
    travel = replace(travel, dialogues=[Dialogue(texts, [[]] * len(texts))])
    torch.manual_seed(0)
    SelectorNetwork(SelectorSettings()).save(tmp_path)
    selector, linker = SelectorNetwork.load(tmp_path), Linker(travel.graph)
    reasoner, turns = (
        Reasoner(travel.graph, linker, Selector.load(tmp_path), encoder),
        list(situations(travel, encoder)),
    )
    decisions = decide(selector, [turn.scene for turn in turns], travel.graph, encoder)
    for turn, decision in zip(turns, decisions, strict=True):
        assert turn.linked == linker.link(turn.dialogue.context(turn.turn))
        alone = {c.tail: c.score for c in reasoner.reason(turn.linked, companion=True).candidates()}
        assert {c.tail: c.score for c in decision.candidates()} == pytest.approx(alone, abs=0.002)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("云杉园和白鹭塔", "last_named"),
        ("白鹭塔和云杉园", "named_earlier"),
        ("云杉园", "by_a_hop"),
        ("你好", "out_of_reach"),
    ],
)
def test_where_the_gold_entity_stands(travel, encoder, text, expected):
    dialogue = Dialogue([text, "30元。"], [[], [("白鹭塔", "门票", "30元")]])
    [situation] = situations(replace(travel, dialogues=[dialogue]), encoder)
    assert standing(situation) == expected


def test_differences_are_paired():
    """Dialogues differ widely, but the variant loses one turn in four of each."""
    full = [(number, turn <= number) for number in range(4) for turn in range(4)]
    worse = [(number, turn < number) for number in range(4) for turn in range(4)]
    compared = compare({"full": {"hit": full}, "worse": {"hit": worse}})
    assert compared["full"]["hit"].difference is None
    assert compared["worse"]["hit"].difference_interval == pytest.approx((-25, -25))


def test_the_study_writes_its_tables_and_trains_nothing_twice(tmp_path, encoder, monkeypatch):
    monkeypatch.setattr(encoders, "SentenceEncoder", lambda cache_size: encoder)
    monkeypatch.setattr(ablations, "DecoderTraining", lambda **options: replace(TINY, **options))
    for split in ("train", "dev"):
        write_kdconv(tmp_path, "travel", split)
    out = tmp_path / "study"
    arguments = "--data", tmp_path, "--out", out, "--split", "dev", "--decoder-minutes", 0.01, "--worded", 1
    printed = invoke(ablate, *arguments).stdout
    assert printed == (out / "dev.md").read_text()
    figures = json.loads((out / "dev.json").read_bytes())
    assert list(figures["selection"]) == ["full", "no path", "no TransD", "no history"]
    assert figures["selection"]["no path"]["hit_at_1"]["share"]["total"] == 4
    assert [row["text"]["replies"] for row in figures["wording"].values()] == [3] * 4
    assert "copying" not in json.loads((out / "copying/decoder.json").read_bytes())["settings"]
    for name in ("train_selector", "train_decoder", "train_transd"):
        monkeypatch.delattr(ablations, name)
    assert invoke(ablate, *arguments).stdout == printed
    with pytest.raises(KrpdsError, match="began with other options"):
        invoke(ablate, *arguments, "--seed", 1)


def test_the_path_alone_is_taken_away_on_generated_questions(tmp_path, encoder, monkeypatch):
    monkeypatch.setattr(encoders, "SentenceEncoder", lambda cache_size: encoder)
    monkeypatch.setattr("krpds.research.evaluation.ablations_path._CONVERSATIONS", 10)
    arguments = "--corpus", "multi-hop", "--out", tmp_path, "--limit", 2, "--selector-epochs", 1
    assert invoke(ablate, *arguments).stdout == (tmp_path / "test.md").read_text()
    selection = json.loads((tmp_path / "test.json").read_bytes())["selection"]
    totals = {hops: row["share"]["total"] for hops, row in selection["no path"].items()}
    assert totals["all"] == totals["1"] + totals["2"] + totals["3"] > totals["1"]
    assert [Selector.load(tmp_path / name).settings.reasoning_path for name in ("full", "no-path")] == [
        True,
        False,
    ]
    with pytest.raises(KrpdsError, match="began with other options"):
        invoke(ablate, *arguments, "--corpus", "opendialkg")


def test_an_opendialkg_turn_counts_by_the_length_of_its_path(tmp_path, encoder, monkeypatch):
    monkeypatch.setattr(encoders, "SentenceEncoder", lambda cache_size: encoder)
    folder = write_opendialkg(tmp_path, "valid") / "opendialkg"
    (folder / "test.csv").write_bytes((folder / "valid.csv").read_bytes())
    invoke(ablate, "--corpus", "opendialkg", "--data", tmp_path, "--out", tmp_path / "study")
    full = json.loads((tmp_path / "study" / "test.json").read_bytes())["selection"]["full"]
    assert {hops: row["share"]["total"] for hops, row in full.items()} == {"all": 1, "1": 0, "2": 1, "3": 0}
