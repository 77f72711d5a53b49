"""Questions with conditions, from the words to the reply. The tables and questions are model-written."""

from pathlib import Path

import pytest
from talking import names, talk

from krpds import Bot, Graph

INNS = Path(__file__).parent / "samples" / "inns"


@pytest.fixture(scope="module")
def bot():
    return Bot(Graph.load(INNS))


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("Which inns in Leeds cost less than £90?", {"Aire Lodge", "Mill House"}),
        ("inns with a price between 80 and 100", {"Mill House", "Crown Inn"}),
        ("Which inns opened in 2024?", {"Crown Inn"}),
        ("inns that are not in Leeds", {"Crown Inn", "Quay Rest", "Fox Hollow"}),
        ("Which inns have no phone?", {"Quay Rest"}),
        ("Which inns in Leeds have wifi?", {"Aire Lodge", "Larch Court"}),
        ("inns that mention a sauna", {"Aire Lodge", "Fox Hollow"}),
        ("list the owners", {"Ann Reed", "Bo Finch", "Cleo Marsh"}),
        ("Which inn is the cheapest?", {"Quay Rest"}),
        ("top 2 inns by rooms", {"Larch Court", "Crown Inn"}),
        ("Which owner has the most inns?", {"Ann Reed"}),
        ("York有哪些价格低于100的旅馆？", {"Crown Inn"}),
    ],
)
def test_every_condition_is_applied(bot, question, expected):
    reply = talk(bot, question)
    assert (reply.kind, set(names(reply))) == ("answer", expected)
    assert all(name in reply.text for name in expected)


@pytest.mark.parametrize(
    ("question", "rows"),
    [
        ("How many inns are in Leeds?", [[3]]),
        ("What is the total number of rooms in York?", [[18]]),
        ("average price", [[95]]),
        ("How many inns are there in each city?", [["Leeds", 3], ["York", 2], ["Hull", 1]]),
        ("How many rooms does Crown Inn have?", [["Crown Inn", "12"]]),
        ("What is the email of Mill House's owner?", [["Bo Finch", "bo@example.org"]]),
    ],
)
def test_a_figure_is_computed_and_a_cell_is_copied(bot, question, rows):
    assert talk(bot, question).result["rows"] == rows


@pytest.mark.parametrize(
    ("question", "opening"),
    [
        ("Is Crown Inn in York?", "Yes"),
        ("Does Mill House have wifi?", "No"),
        ("Is Fox Hollow more expensive than Aire Lodge?", "Yes"),
        ("Is Mill House open on Monday at 5pm?", "No"),
        ("Crown Inn在York吗？", "是"),
    ],
)
def test_a_verdict_comes_first(bot, question, opening):
    assert talk(bot, question).text.startswith(opening)


@pytest.mark.parametrize(
    "question",
    [
        "Which inns in Leeds allow dogs?",
        "What is the postcode of Crown Inn?",
        "How many inns are in Bristol?",
        "What is the phone number of the police station?",
        "Why is Larch Court so expensive?",
    ],
)
def test_a_question_is_not_answered_in_part(bot, question):
    reply = talk(bot, question)
    assert (reply.kind in ("unknown", "clarify"), reply.facts) == (True, ())


def test_a_replys_query_gives_the_same_reply(bot):
    reply = talk(bot, "Which inns in York have more than 10 rooms?")
    assert bot.query(reply.query).text == reply.text


@pytest.mark.parametrize(("total", "ok"), [(18, True), (19, False)])
def test_an_outside_total_is_verified_against_the_query(bot, total, ok):
    verdict = bot.verify("What is the total number of rooms in York?", f"York has {total} rooms in all.")
    assert (verdict.ok, "18" in verdict.text) == (ok, True)
