"""Odd graphs and messages, with the shipped model. `test_promises.py` mixes them at random."""

import json
import unicodedata

import pytest
from typer.testing import CliRunner

from krpds import Bot, Graph
from krpds.cli.app import app
from krpds.research.evaluation.backing import Backing

NAMES = [
    "a",
    "？",
    "Mill",
    "Old Mill",
    "Old Mill Lane",
    "北门",
    "北门桥",
    "Café 🙂",
    "Zoe\u0308",
    "👩‍🎨 Studio",
]
PHONES = {name: f"555-01{10 + number}" for number, name in enumerate(NAMES)}
RING = [("Ann", "manager", "Bo"), ("Bo", "manager", "Cyril"), ("Cyril", "manager", "Ann")]
LOOP = ("Dora", "manager", "Dora")


@pytest.fixture(scope="module")
def bot():
    return Bot(Graph.from_triples([*((name, "phone", phone) for name, phone in PHONES.items()), *RING, LOOP]))


def stated(bot, *texts):
    """The facts of the last reply. Every reply must be backed by the graph, and pass the verifier."""
    messages = []
    for text in texts:
        messages.append({"role": "user", "content": text})
        reply = bot.reply(messages)
        assert not Backing(bot.graph).faults(reply), reply.text
        assert bot.verify(messages, reply.text).ok, reply.text
        messages.append({"role": "assistant", "content": reply.text})
    return [(fact.head, fact.relation, fact.tail) for fact in reply.facts]


def test_a_conversation_can_go_round_a_cycle(bot):
    questions = [f"Who is the manager of {name}?" for name, _, _ in RING]
    for count, (name, _, _) in enumerate(RING, 1):
        (fact,) = stated(bot, *questions[:count])
        assert fact in RING
        assert name in fact


def test_a_self_loop_is_stated_once(bot):
    assert stated(bot, "Who is the manager of Dora?") == [LOOP]


@pytest.mark.parametrize("name", [name for name in NAMES if name not in ("？", "a")])
def test_an_odd_name_gets_its_own_value(bot, name):
    assert stated(bot, f"What is the phone number of {name}?") == [(name, "phone", PHONES[name])]


def test_a_name_that_is_a_question_mark_gets_no_others_value(bot):
    assert set(stated(bot, "？的电话是多少？")) <= {("？", "phone", PHONES["？"])}


@pytest.mark.parametrize("name", NAMES)
def test_an_odd_name_is_given_as_stored(bot, name):
    assert name in bot.reply(f"Whose phone number is {PHONES[name]}?").text


@pytest.mark.parametrize(
    ("question", "name"),
    [("Is there a phone number for Old Mill?", "Old Mill"), ("北门的电话是多少？", "北门")],
)
def test_an_article_or_a_question_mark_is_not_taken_for_a_name(bot, question, name):
    assert stated(bot, question) == [(name, "phone", PHONES[name])]


@pytest.mark.parametrize(("name", "form"), [("Zoe\u0308", "NFC"), ("Café 🙂", "NFD")])
def test_accents_match_however_they_are_encoded(bot, name, form):
    question = unicodedata.normalize(form, f"🙂 What is the phone number of {name}?")
    assert stated(bot, question) == [(name, "phone", PHONES[name])]


@pytest.mark.parametrize("text", ["", " \n", "\0\x1b[2J", "\u0301", "🙂"])
def test_a_message_with_no_words_states_nothing(bot, text):
    assert stated(bot, text) == []
    assert stated(bot, "What is the phone number of Old Mill?", text) == []


def test_a_passage_of_100000_characters_is_quoted_in_part():
    passage = "The yard is swept each day. " * 3600 + "Boats can be hired at the lake."
    reply = Bot(Graph.from_triples([("Depot", "about", passage)])).reply("Tell me about Depot")
    assert reply.facts
    assert len(reply.text) < 500


@pytest.mark.parametrize("command", ["ask", "chat", "graph info", "graph export"])
def test_control_characters_never_reach_the_terminal(tmp_path, command):
    path, odd = tmp_path / "g\x1b[2J.jsonl", "\x1b]0;x\x07\x9b\u202e"
    path.write_text(json.dumps({"head": f"Depot {odd}", "relation": f"phone {odd}", "tail": f"555{odd}"}))
    question = f"What is the phone of Depot {odd}?"
    arguments = [*command.split(), *[question] * (command == "ask"), "-g", str(path)]
    result = CliRunner().invoke(app, arguments, input=question, catch_exceptions=False)
    assert "555\\" in result.stdout
    assert not set("\x1b\x07\x9b\u202e") & set(result.stdout + result.stderr)
