"""Hubs, large families of names and batches: the work is bounded, and no reply changes."""

import pytest

from krpds import Bot, Graph
from krpds.linking.linker import Linker
from krpds.reasoning.encoder import DEFAULT_ENCODER, shared_encoder
from krpds.reasoning.neighbourhood import follow

BOOKS = [(f"Volume {number}", "author", "Ida Quill") for number in range(1, 1001)]
MEMBERS = [("Harbour League", "member", f"Club {number}") for number in range(1, 1001)]


@pytest.fixture(scope="module")
def bot():
    return Bot(Graph.from_triples(BOOKS + MEMBERS))


@pytest.mark.parametrize(
    "question", ["What are the members of Harbour League?", "Whose author is Ida Quill?"]
)
def test_a_hubs_list_is_counted_in_full(bot, question):
    reply = bot.reply(question)
    assert len(reply.facts) == 10
    assert reply.text.endswith("990 more are not listed.")


def test_a_member_that_is_named_comes_first_wherever_it_is_stored(bot):
    assert bot.reply("Is Club 900 a member of Harbour League?").facts[0].tail == "Club 900"


def test_values_that_repeat_or_lie_out_of_order_are_listed_once_and_in_order():
    facts = [("Kite", "hull", "oak"), ("Tern", "port", "Hull"), ("Kite", "port", "Hull")]
    bot = Bot(Graph.from_triples([*facts, ("Kite", "hull", "Oak"), ("Kite", "hull", "ash")]))
    hulls = {"kind": "triples", "where": [{"value": "Kite"}], "select": [["hull"]], "distinct": True}
    assert bot.query(hulls).result["total"] == 2
    in_hull = {"kind": "triples", "where": [{"path": ["port"], "value": "Hull"}]}
    assert bot.query(in_hull).result["rows"] == [["Kite"], ["Tern"]]


def test_only_the_first_ends_of_a_hub_are_walked_to(bot):
    route = (("author", False), ("author", True))
    assert len(follow(bot.graph, "Volume 900", route)) == 999
    assert len(follow(bot.graph, "Volume 900", route, named=["Volume 900", "Volume 901"])) == 201


def test_a_short_form_of_very_many_entities_names_none():
    linker = Linker(Graph.from_triples([(f"Unit ({number})", "size", "small") for number in range(1001)]))
    assert not [mention for mention in linker.mentions("Where is the Unit?") if mention.is_entity]
    assert [mention.names for mention in linker.mentions("Where is Unit 77?")] == [("Unit (77)",)]


@pytest.mark.parametrize("place", range(1, len("northernkalomiclinic") - 1))
def test_a_slip_is_found_at_any_place_of_a_name_whose_ends_are_shared(place):
    names = [f"Northern {word} Clinic" for word in ("Kalomi", "Bedusa", "Tivore")]
    linker, name = (
        Linker(Graph.from_triples([(name, "phone", "1") for name in names])),
        "northernkalomiclinic",
    )
    before, this, after = name[:place], name[place], name[place + 1 :]
    for typed in {
        before + after,
        before + "z" + after,
        before + "z" + this + after,
        before + after[0] + this + after[1:],
    }:
        assert [mention.names for mention in linker.mentions(typed)] == [("Northern Kalomi Clinic",)]


def test_reading_ahead_encodes_the_messages_and_changes_no_reply(bot):
    questions = [f"{start} Volume {n}?" for n, start in enumerate(("Who wrote", "Author of", "Who owns"), 1)]
    encoder = shared_encoder(DEFAULT_ENCODER)
    alone = [bot.reply(question) for question in questions]
    encoder.states_by_text.clear()
    bot.read_ahead([questions[0], [{"role": "nobody"}], *questions[1:]])
    assert set(encoder.states_by_text) >= set(questions)
    assert [bot.reply(question) for question in questions] == alone


def test_a_wide_table_is_answered_without_encoding_every_heading():
    parts = "motor pump valve fan belt filter tank pipe drum blade door frame wheel cable lamp".split()
    aspects = "weight length width height price age speed power depth volume pressure torque".split()
    headings = [f"{part} {aspect}" for part in parts for aspect in aspects]
    facts = [
        (f"{name} Press", h, str(n + 7 * len(name)))
        for name in ("Kalo", "Tivore")
        for n, h in enumerate(headings)
    ]
    encoder = shared_encoder(DEFAULT_ENCODER)
    encoder.states_by_text.clear()
    reply = Bot(Graph.from_triples(facts)).reply("What is the lamp pressure of Tivore Press?")
    assert [fact.relation for fact in reply.facts] == ["lamp pressure"]
    assert len(encoder.states_by_text.keys() & headings) < 120


def test_a_name_of_100000_characters_is_quoted_whole():
    name = "x7" * 50_000
    reply = Bot(Graph.from_triples([(name, "phone", "555-0111")])).reply("Whose phone is 555-0111?")
    assert [fact.head for fact in reply.facts] == [name]


@pytest.mark.parametrize("frame", ["{} Community Centre", "Community Centre {}"])
@pytest.mark.parametrize(
    "typed", ["Xalomira", "Aklomira", "Kaolmira", "Klomira", "Kallomira", "Kalomria", "Kalomir"]
)
def test_a_slip_is_found_among_very_many_names_that_share_a_half(frame, typed):
    words = ["Kalomira", *(f"Bed{a}u{b}is" for a in "bcdfghjklmnpqrstv" for b in "bcdfghjklmnpqrstv")]
    linker = Linker(Graph.from_triples([(frame.format(word), "phone", "1") for word in words]))
    assert (frame.format("Kalomira"),) in [
        m.names for m in linker.mentions(frame.format(typed)) if m.how == "typo"
    ]
