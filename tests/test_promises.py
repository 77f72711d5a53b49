"""What holds of every reply, on generated graphs and on odd ones."""

import json
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from krpds import Bot, Graph
from krpds.research.corpora.generated.conversations import generate
from krpds.research.evaluation.backing import Backing

NAMES = ["a", "？", "Mill", "Old Mill", "Old Mill Lane", "Café 🙂", "Zoë", "北门", "北门桥", "Room 12", "12"]
RELATIONS = ["phone", "next_to", "电话", "partOf"]
VALUES = ["555-0100", "010091", "1.50", "NA", "=1+1", "<b>x</b>", "red\x1b[2J", "8:00-17:00", "40元"]
FRAMES = [
    "What is the {r} of {e}?",
    "{e}的{r}是什么？",
    "And its {r}?",
    "Whose {r} is {v}?",
    "Tell me about {e}",
    "{e}",
    "",
]

names, relations = st.sampled_from(NAMES), st.sampled_from(RELATIONS)
values = st.sampled_from(NAMES + VALUES)  # so there are cycles and self-loops
graphs = st.lists(st.tuples(names, relations, values), min_size=1, max_size=12).map(Graph.from_triples)
messages = st.builds(str.format, st.sampled_from(FRAMES), e=names, r=relations, v=values)


@pytest.fixture(scope="module", params=range(4))
def world(request):
    return list(generate(4, 6, seed=7, held_out=True))[request.param]


def replies(bot, texts):
    """Each reply of a conversation, with the messages that it answers."""
    history = []
    for text in texts:
        history = [*history, {"role": "user", "content": text}]
        reply = bot.reply(history)
        yield history, reply
        history = [*history, {"role": "assistant", "content": reply.text}]


def check(bot, texts):
    backing = Backing(bot.graph)
    for history, reply in replies(bot, texts):
        assert not backing.faults(reply), (history, reply.text)
        assert bot.verify(history, reply.text).ok, (history, reply.text)


@pytest.mark.parametrize("style", ["assistant", "companion"])
def test_replies_on_generated_graphs_are_backed_and_pass_the_verifier(world, style):
    bot = Bot(world.graph, style=style)
    for conversation in world.conversations:
        check(bot, [exchange.message for exchange in conversation])


@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(graphs, st.lists(messages, min_size=1, max_size=3))
def test_replies_on_odd_graphs_are_backed_and_pass_the_verifier(graph, texts):
    check(Bot(graph), texts)


def test_the_order_of_rows_changes_no_single_valued_answer_that_is_sure(world):
    """It is also the order of the columns, which the parser sees."""
    rows = [triple.bare for triple in world.graph]
    bot, shuffled = Bot(world.graph), Bot(Graph.from_triples(Random(0).sample(rows, len(rows))))
    same = []
    for conversation in world.conversations:
        for history, reply in replies(bot, [exchange.message for exchange in conversation]):
            sure = len(reply.facts) == 1 and reply.facts[0].score > 0.95
            if sure and reply.facts[0].relation not in bot.graph.passage_relations:
                same.append(shuffled.reply(history).text == reply.text)
    assert set(same) == {True}


def test_a_value_of_100000_characters_is_quoted_whole():
    value = "x7" * 50_000
    reply = Bot(Graph.from_triples([("Depot", "serial", value)])).reply("What is the serial of Depot?")
    assert [reply.text[slice(*fact.span)] for fact in reply.facts] == [value]
    assert json.loads(json.dumps(reply.to_dict()))["facts"][0]["tail"] == value
