"""The places and their facts are invented."""

import json
import re
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
import torch

from krpds.errors import KrpdsError
from krpds.linking.linker import Linker
from krpds.messages import Turn
from krpds.plan import Choice, Plan, Step
from krpds.research.corpora.dialogue import Corpus, Dialogue
from krpds.research.networks.bart import PointerBart, load_bart, save_bart
from krpds.research.training.alignment import align
from krpds.research.training.decoder import DecoderTraining, train_decoder
from krpds.research.training.loop import FitSettings
from krpds.research.training.targets import make_targets
from krpds.store import Graph, Triple
from krpds.text.passages import sentences
from krpds.wording.decoder.model import Decoder
from krpds.wording.decoder.network import BartSettings
from krpds.wording.decoder.sampling import Sampler, Sampling
from krpds.wording.decoder.spans import clauses
from krpds.wording.decoder.vocabulary import HEAD, RELATION, is_speakable
from krpds.wording.drafts import settled_relations

PASSAGES = frozenset({"简介"})
PARKS = ["青岚园", "白鹭园", "听雨园", "望星园"]
TICKET = Triple("云杉馆", "门票", "成人Ａ票1,234元。")
ABOUT = Triple("云杉馆", "简介", "云杉馆是一座木结构的老房子，屋后种着云杉。馆里收藏旧地图，也办小型展览。")


def choose(triple, **options):
    return Choice((Step(triple),), **options)


def corpus():
    triples, dialogues = [], []
    for number, park in enumerate(PARKS):
        about = (park, "简介", f"{park}是一座临水的小花园，园中种满了桂树。湖边另有长廊，游人可以歇脚。")
        ticket = (park, "门票", f"{number + 1}0元")
        turns = [
            (f"你知道{park}吗？", []),
            ("知道，它是一座临水的小花园，园中种满了桂树。", [about]),
            ("门票多少钱？", []),
            (f"嗯，我记得门票是{ticket[2]}吧，已经开了30年，你去过吗？", [ticket]),
            ("还没去过呢。", []),
        ]
        triples += [about, ticket]
        dialogues.append(Dialogue(*zip(*turns, strict=True)))
    return Corpus("parks", Graph.from_triples(triples), dialogues)


def shown(aligned):
    text = aligned.text.replace(HEAD, "<head>").replace(RELATION, "<relation>")
    for placeholder, (triple, span) in aligned.quotes.items():
        text = text.replace(placeholder, f"[{triple.tail[slice(*span)]}]" if span else "<value>")
    return text


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("decoder")
    settings = DecoderTraining(
        bart=BartSettings(32, 2, 64, 1, 1, 0.0),
        fit=FitSettings(epochs=50, learning_rate=0.01, warmup_steps=5),
        assistant_share=1.0,
        min_relation_count=4,
    )
    train_decoder([corpus()], folder, settings)
    return folder


@pytest.fixture(scope="module")
def decoder(folder):
    return Decoder.load(folder)


@pytest.mark.parametrize(
    ("reply", "triple", "expected"),
    [
        ("云杉馆的门票是成人Ａ票1,234元。", TICKET, "<head>的<relation>是<value>。"),
        ("能玩1小时到2小时吧。", Triple("云杉馆", "用时", "1小时 - 2小时"), "能玩<value>吧。"),
        ("我不清楚。", TICKET, "我不清楚。"),
        ("嗯，它是一座木结构的老房子呢。", ABOUT, "嗯，它[是一座木结构的老房子]呢。"),
        ("屋后种着云杉，而且也办小型展览。", ABOUT, "[屋后种着云杉]，而且[也办小型展览]。"),
    ],
)
def test_alignment(reply, triple, expected):
    assert shown(align(reply, [triple], PASSAGES)) == expected


def test_only_the_entity_is_cut_off_as_a_subject():
    passage = "云杉馆是一座老房子，后院是新盖的平房（东侧，西侧），它不是寺庙。"
    found = [passage[at : clause.end] for clause in clauses(passage, "云杉馆") for at, _ in clause.starts]
    assert found == [
        "云杉馆是一座老房子",
        "是一座老房子",
        "一座老房子",
        "后院是新盖的平房（东侧，西侧）",
        "它不是寺庙",
    ]


def test_targets_lose_unbacked_clauses_and_the_assistant_keeps_only_facts():
    targets = {(target.turn, target.style): shown(target.reply) for target in make_targets([corpus()])}
    assert targets[3, "companion"] == "嗯，我记得<relation>是<value>吧，你去过吗？"
    assert targets[3, "assistant"] == "<head>的<relation>是<value>。"
    assert targets[1, "assistant"] == "<head>[是一座临水的小花园，园中种满了桂树]。"
    assert (4, "assistant") not in targets


def test_a_tiny_decoder_learns_both_styles_and_copies_unseen_facts(decoder):
    turns = [Turn("你知道云杉馆吗？", True), Turn("知道。", False), Turn("门票多少钱？", True)]
    assert (
        decoder.word(turns, [choose(TICKET)], "assistant", PASSAGES).text == "云杉馆的门票是成人Ａ票1,234元。"
    )
    chatty = decoder.word(turns, [choose(TICKET)], "companion", PASSAGES)
    assert chatty.text == "嗯，我记得门票是成人Ａ票1,234元吧，你去过吗？"
    assert decoder.word(turns, [], "companion", PASSAGES).quoted == ()
    assert decoder.word(turns, [], "assistant", PASSAGES) is None
    assert decoder.knows("门票")
    assert not decoder.knows("电话")


def test_the_assistant_quotes_a_chosen_sentence_to_its_end(decoder):
    fact = choose(ABOUT, piece=sentences(ABOUT.tail)[1])
    draft = decoder.word([Turn("你知道云杉馆吗？", True)], [fact], "assistant", PASSAGES)
    assert [draft.text[slice(*quoted.span)] for quoted in draft.quoted] == ["馆里收藏旧地图，也办小型展览"]


@pytest.mark.parametrize("style", ["assistant", "companion"])
def test_even_random_weights_state_each_fact_once_and_spell_none(decoder, style, tmp_path):
    torch.manual_seed(0)
    wild = Sampling(samples=2, top_p=1.0)
    model = PointerBart(decoder.settings.bart, decoder.settings.vocabulary)
    save_bart(model, replace(decoder.settings, companion=wild, assistant=wild), tmp_path)
    untrained = Decoder.load(tmp_path)
    facts = [choose(ABOUT), choose(TICKET)]
    drafts = [untrained.word([Turn(f"第{n}问\ue00a", True)], facts, style, PASSAGES) for n in range(12)]
    assert any(drafts)
    for draft in filter(None, drafts):
        *spans, value = [draft.text[slice(*quoted.span)] for quoted in draft.quoted]
        assert [quoted.choice for quoted in draft.quoted] == [facts[0]] * len(spans) + [facts[1]]
        assert value == TICKET.tail[:-1]
        assert len(spans) in (1, 2)
        assert re.search(".*".join(spans), ABOUT.tail)
        assert all(map(is_speakable, draft.text.replace(value, "")))
        assert style == "companion" or "？" not in draft.text


def test_draws_keep_to_the_nucleus_in_proportion():
    sampler = Sampler(None, None, Sampling(top_p=0.6), np.random.default_rng(0))
    picked = sampler._pick(np.log(np.float32([[0.15, 0.25, 0.1, 0.5]] * 3000)), 1.0)
    assert set(picked) == {1, 3}
    assert picked.count(3) / 3000 == pytest.approx(2 / 3, abs=0.03)


def test_a_reply_depends_on_the_text_alone(decoder):
    hot = Decoder(decoder.bart, replace(decoder.settings, companion=Sampling(1, 1.0, 3.0)))

    def say(text):
        return hot.word([Turn(text, True)], [], "companion", PASSAGES)

    texts = ["你好", "在吗", "再见"] * 2
    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(say, texts)) == list(map(say, texts))
    assert len(set(map(say, texts))) > 1


def test_settings_that_do_not_fit_the_weights_are_refused(folder, tmp_path):
    save_bart(*load_bart(folder), tmp_path)
    path = tmp_path / "decoder.json"
    record = json.loads(path.read_bytes())
    record["settings"]["bart"]["width"] = 16
    path.write_text(json.dumps(record))
    with pytest.raises(KrpdsError, match=r"decoder\.json: the settings do not fit"):
        Decoder.load(tmp_path)


def test_a_companion_knows_what_is_settled_of_the_entity_under_discussion():
    graph = Graph.from_triples([("青岚园", "门票", "10元"), ("白鹭园", "门票", "20元")])
    texts = ["青岚园的门票多少钱？", "门票是10元。", "白鹭园呢？"]
    linked = Linker(graph).link([Turn(text, place != 1) for place, text in enumerate(texts)])
    assert settled_relations(Plan("chat", "zh"), linked[:2]) == {"门票"}
    assert settled_relations(Plan("chat", "zh"), linked) == set()
