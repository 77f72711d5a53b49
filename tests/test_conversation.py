"""The subject, lists, choices and company, over several turns. The conversations are model-written."""

from pathlib import Path

import pytest
from talking import names, quotes, replies, talk

import krpds
from krpds import Bot, Graph

INNS = Path(__file__).parent / "samples" / "inns"
ASSETS = Path(krpds.__file__).parent / "assets"


@pytest.fixture(scope="module")
def bot():
    return Bot(Graph.load(INNS))


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        (["Which inns are in Leeds?", "only the ones with wifi"], ["Aire Lodge", "Larch Court"]),
        (["Which inns are in York?", "and the cheapest of those?"], ["Crown Inn"]),
        (["Which inns are in Leeds?", "What about York?"], ["Crown Inn", "Fox Hollow"]),
        (["How many inns are in York?", "which ones?"], ["Crown Inn", "Fox Hollow"]),
        (["Which inns are in York?", "phone of the second one?"], ["Fox Hollow"]),
        (["Which inns are in York?", "What are their phone numbers?"], ["Crown Inn", "Fox Hollow"]),
        (["Who owns Mill House?", "What is his email?"], ["Bo Finch"]),
        (["Phone of Mill House?", "I'm thinking of Crown Inn", "What is its price?"], ["Crown Inn"]),
        (["Phone of Mill House?", "Ticket #5520: what is the price of Fox Hollow?"], ["Fox Hollow"]),
    ],
)
def test_a_follow_up_is_about_the_right_records(bot, texts, expected):
    assert names(talk(bot, *texts)) == expected


def test_a_thing_that_the_data_lacks_becomes_the_subject(bot):
    texts = ["Phone of Mill House?", "What is the phone number of the train station?", "And its price?"]
    assert [reply.kind for reply in replies(bot, *texts)] == ["answer", "unknown", "unknown"]


def test_a_list_goes_on_to_its_end():
    crates = [f"Crate {number}" for number in range(101, 126)]
    facts = [(crate, "depot", "Saltby") for crate in crates] + [("Crate 200", "depot", "Oxley")]
    *pages, end = replies(Bot(Graph.from_triples(facts)), "Which have the depot Saltby?", *["more"] * 3)
    assert [fact.head for page in pages for fact in page.facts] == crates
    assert "15 more" in pages[0].text
    assert not end.facts


@pytest.mark.parametrize("choice", ["Mercury (element)", "the element", "the second one", "2"])
def test_a_choice_answers_the_first_question(choice):
    graph = Graph.from_triples([("Mercury (planet)", "symbol", "☿"), ("Mercury (element)", "symbol", "Hg")])
    asked, answered = replies(Bot(graph), "What is the symbol of Mercury?", choice)
    assert (asked.kind, quotes(answered)) == ("clarify", ["Hg"])


def test_a_bare_number_points_at_the_subjects_sibling():
    graph = Graph.from_triples((f"Room {number}", "phone", f"555-01{number}") for number in (12, 14, 16))
    assert quotes(talk(Bot(graph), "phone of Room 12", "and 14?")) == ["555-0114"]


def test_a_companion_answers_adds_a_fact_and_asks_back(bot):
    reply = talk(Bot(bot.graph, style="companion"), "What is the phone number of Crown Inn?")
    assert quotes(reply)[0] == "555-0103"
    assert {fact.head for fact in reply.facts} == {"Crown Inn"}
    assert len({fact.relation for fact in reply.facts}) == 2
    assert reply.text.endswith("?")


@pytest.mark.parametrize(
    ("text", "word"), [("你好呀", "你好"), ("谢谢你", "不客气"), ("再见", "再见"), ("Hi there", "Hello")]
)
def test_a_companion_greets_thanks_and_takes_leave(text, word):
    reply = Bot(Graph.load(ASSETS / "sample-zh.jsonl"), style="companion").reply(text)
    assert (reply.kind, word in reply.text) == ("chat", True)
