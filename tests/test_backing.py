from dataclasses import replace

import pytest
from scripted import answer

from krpds import Graph, Reply
from krpds.plan import Choice, Plan, Step
from krpds.research.evaluation.backing import Backing
from krpds.wording.templates import word_plan

FEE, NEXT = ("Pier 7", "fee", "40 coins."), ("Old Mill", "next to", "Pier 7")
STORY = (
    "Old Mill",
    "story",
    "The mill was built in 1821 by the river. It ground the corn of the whole valley.",
)
BOATS = [("Pier 7", "boat", f"Gull {letter}") for letter in "ABCDEFGHIJKLMNO"]
CREWS = [(boat[2], "crew", f"{role} of {boat[2]}") for boat in BOATS for role in ("Cook", "Mate")]
GRAPH = Graph.from_triples([FEE, NEXT, STORY, *BOATS, *CREWS])
faults = Backing(GRAPH).faults


def changed(**changes):
    reply = answer("It is 40 coins.", FEE)
    return replace(reply, facts=(replace(reply.facts[0], **changes),))


@pytest.mark.parametrize(
    "reply",
    [
        answer("Pier 7 costs 40 coins!", ([NEXT, FEE], "40 coins")),
        answer("That is Old Mill.", ([FEE, NEXT], "Old Mill")),
        answer("It was built in 1821.", ([STORY], "built in 1821")),
        answer("Gull A, Gull B and 13 more.", *BOATS[:2]),
        Reply("I have no more on Pier 7.", "unknown"),
        Reply("Is it A, or one of 2 others?", "clarify", choices=("A", "B", "C")),
    ],
)
def test_sound_replies_pass(reply):
    assert faults(reply) == []


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (changed(span=(3, 8)), "not verbatim"),
        (changed(span=(6, 8)), "not quoted whole"),
        (changed(span=(6, 99)), "outside the text"),
        (changed(relation="price"), "fact is not stored"),
        (changed(path=()), "does not end in the fact"),
        (changed(path=(("Old Mill", "owns", "Pier 7"), FEE)), "hop that is not stored"),
        (changed(path=(STORY, FEE)), "not connected"),
        (changed(path=(BOATS[0], NEXT, FEE)), "not connected"),
        (replace(changed(), kind="chat"), "kind chat with 1 facts"),
        (Reply("Yes.", "answer"), "kind answer with 0 facts"),
        (answer("It is 40 coins. Or 4.", FEE), "number 4 "),
        (answer("In 1821 it ground the corn.", ([STORY], "ground the corn")), "number 1821"),
        (answer("Gull A, Gull B and 12 more.", *BOATS[:2]), "number 12"),
        (Reply("It is 40 coins.", "chat"), "number 40"),
        (Reply("Come at 7.", "chat"), "number 7"),
    ],
)
def test_each_kind_of_fault_is_found(reply, cause):
    assert cause in "; ".join(faults(reply))


def test_a_heading_may_be_said_with_its_year_first():
    check = Backing(Graph.from_triples([("Old Mill", "Sales 2022 (t)", "4")])).faults
    assert check(Reply("I have only the 2022 sales.", "unknown")) == []
    assert check(Reply("I have only the 2022 prices.", "unknown"))


def test_the_count_of_a_chain_that_fans_out_is_backed():
    boats = GRAPH.outgoing("Pier 7")["boat"]
    choices = [
        Choice((Step(boat), Step(crew))) for boat in boats for crew in GRAPH.outgoing(boat.tail)["crew"]
    ]
    draft = word_plan(Plan("answer", "en", tuple(choices)), GRAPH)
    facts = [([step.triple.bare for step in choice.steps], choice.quote) for choice, _ in draft.quoted]
    assert "20 more" in draft.text
    assert faults(answer(draft.text, *facts)) == []
    assert faults(answer(draft.text.replace("20 more", "21 more"), *facts))
