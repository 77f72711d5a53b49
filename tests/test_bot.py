"""The shipped model, end to end."""

import json
import os
from pathlib import Path

import pytest
from talking import quotes, talk

import krpds
from krpds import Bot, Graph, KrpdsError

ASSETS = Path(krpds.__file__).parent / "assets"
TRAVEL = Path(os.environ.get("KRPDS_DATA", "missing")) / "kdconv" / "travel"
needs_data = pytest.mark.skipif(not TRAVEL.is_dir(), reason="needs KRPDS_DATA")


@pytest.fixture(scope="module")
def bot():
    return Bot(Graph.load(ASSETS / "sample.jsonl", ASSETS / "sample-zh.jsonl"))


@pytest.fixture(scope="module")
def travel():
    return Bot(Graph.load(TRAVEL / "kb_travel.json"))


def as_messages(texts):
    roles = ["user", "assistant"]
    return [
        {"role": roles[(len(texts) - 1 - place) % 2], "content": text} for place, text in enumerate(texts)
    ]


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        (["Who do I ring at Saltmarsh Clinic?"], ["555-0112"]),
        (["phone of the saltmarsh clinc", "And its address?"], ["27 Samphire Road, Wrenmouth"]),
        (["Phone of Heron Park?", "thanks", "What about the Museum of Lamps?"], ["555-0101"]),
        (["Where was the founder of the Lantern Museum born?"], ["Edwina Tarrow", "Gullstone Island"]),
        (["Whose number is 555-0146?"], ["Copper Kettle Cafe"]),
        (
            ["What are the phone number and address of Ropewalk Theatre?"],
            ["30 Hemp Street, Wrenmouth", "555-0157"],
        ),
        (["What's the phone number of Wrenmouth Library?", "the Hilltop one"], ["555-0124"]),
        (
            ["Can I hire a boat at Heron Park?"],
            ["Rowing boats can be hired at the lake from May to September"],
        ),
    ],
)
def test_it_answers_with_the_graphs_own_text(bot, texts, expected):
    assert sorted(quote.rstrip(".") for quote in quotes(talk(bot, *texts))) == expected


@pytest.mark.parametrize(
    ("texts", "kind"),
    [
        (["Hello"], "chat"),
        (["谢谢"], "chat"),
        ([""], "chat"),
        (["What can I ask?"], "chat"),
        (["What is the email address of Heron Park?"], "unknown"),
        (["Phone of Heron Park?", "What is the phone number of Riverside Dental?"], "unknown"),
        (["Why is Heron Park so popular with tourists from Spain?"], "unknown"),
        (["When is Wrenmouth Library open?"], "clarify"),
    ],
)
def test_it_states_no_fact_where_none_is_due(bot, texts, kind):
    reply = talk(bot, *texts)
    assert (reply.kind, reply.facts) == (kind, ())


def test_the_hop_that_brought_up_the_entity_comes_first(bot):
    (fact,) = talk(bot, "Who founded Ropewalk Theatre?", "Where was he born?").facts
    assert fact.path == (
        ("Ropewalk Theatre", "founder", "Lucan Ashgrove"),
        ("Lucan Ashgrove", "birthplace", "Fennick Cross"),
    )
    assert fact.source.startswith("sample.jsonl:")


def test_a_long_list_is_cut_and_counted(bot):
    reply = talk(bot, "Which tree species does Heron Park have?")
    assert len(reply.facts) == 10
    assert "12 more" in reply.text


def test_it_answers_in_the_users_language(bot):
    assert "是" in talk(bot, "Heron Park的电话是多少？").text
    assert talk(bot, "What is the phone number of 竹纸博物馆?").text.startswith("For 竹纸博物馆")


def test_on_a_graph_of_one_entity_it_needs_no_name():
    graph = Graph.from_triples([("Museum", "opening hours", "9:00-17:00"), ("Museum", "phone", "555-0100")])
    assert quotes(Bot(graph).reply("When does it open?")) == ["9:00-17:00"]


def test_a_reply_depends_on_the_messages_alone(bot):
    first = Bot(bot.graph, style="companion").reply("你去过竹纸博物馆吗？")
    talk(bot, "Phone of Heron Park?")
    assert Bot(bot.graph, style="companion").reply("你去过竹纸博物馆吗？") == first
    assert len(first.candidates) == 5


def test_verify_mends_another_entitys_value(bot):
    verdict = bot.verify("What is the phone number of Heron Park?", "You can call them on 555-0101.")
    assert (verdict.ok, verdict.text) == (False, "You can call them on 555-0135.")


@pytest.mark.parametrize(
    "messages", [[], None, [{"role": "user"}], [{"role": "cat", "content": "x"}], "x" * 5000]
)
def test_bad_messages_are_refused(bot, messages):
    with pytest.raises(KrpdsError):
        bot.reply(messages)


@needs_data
def test_the_papers_table_5(travel):
    dialogue = json.loads((TRAVEL / "test.json").read_bytes())[1]["messages"]
    reply = travel.reply(as_messages([dialogue[place]["message"] for place in (7, 8, 10, 11, 12, 13)]))
    assert quotes(reply) == ["40元"]  # from Table 5 of the KRP-DS paper
    assert [hop[:2] for hop in reply.facts[0].path] == [("南锣鼓巷", "周边景点"), ("恭王府", "门票")]


@needs_data
@pytest.mark.parametrize(
    ("name", "question", "relation"),
    [
        ("保利艺术博物馆", "你知道它的电话吗？", "电话"),
        ("恭王府", "具体什么时间开放？", "开放时间"),
        ("月坛公园", "它周边还有什么景点？", "周边景点"),
    ],
)
def test_the_errors_of_the_papers_table_6_are_gone(travel, name, question, relation):
    reply = talk(travel, f"你去过{name}吗？", question)
    assert {fact.tail for fact in reply.facts} == {t.tail for t in travel.graph.outgoing(name)[relation]}
