"""Questions along a relation that leads from like to like. The names and questions are model-written."""

from collections import Counter
from itertools import pairwise

import pytest
from talking import talk

from krpds import Bot, Graph

FORWARDS = {
    "manager": "Who is the manager of X|Who is X's manager|Who manages X|Who does X report to"
    "|X reports to whom|Who is X managed by|Can you tell me who supervises X|Whose manager is X's manager",
    "prerequisite": "What does X require|What is the prerequisite for X|Does X have a prerequisite",
    "depends_on": "What does X depend on",
    "influenced by": "Who influenced X|Who was X influenced by",
    "parentOf": "Who is X the parent of|Whose parent is X",
    "part of": "What is X part of",
    "next stop": "What comes after X",
    "上级": "X的上级是谁|谁是X的上级|X上级是谁|X向谁汇报",
    "依赖": "X依赖什么",
}
BACKWARDS = {
    "manager": "Whose manager is X|Who does X manage|Who reports to X|Who is managed by X"
    "|Who has X as manager|X is the manager of whom|Who is X the manager of|X manages whom",
    "prerequisite": "Which courses require X|What is X a prerequisite for|courses with prerequisite X",
    "depends_on": "What depends on X",
    "influenced by": "Who did X influence|Who was influenced by X",
    "parentOf": "Who is the parent of X|Who is X's parent",
    "part of": "What is part of X",
    "上级": "X是谁的上级|谁的上级是X|上级是X的有哪些人|谁向X汇报",
    "依赖": "哪些服务依赖X",
}
MANAGERS = {"Ann Lee": "Bo Marsh", "Bo Marsh": "Cyril Oak", "Dina Roy": "Cyril Oak", "Fay Wu": "Dina Roy"}


def test_a_question_is_seldom_answered_the_other_way_round():
    outcomes = Counter()
    for table in (FORWARDS, BACKWARDS):
        for relation, questions in table.items():
            chain = ["Alder", "Birchwood", "Cedarholm", "Dunmore", "Elmstead"]
            bot = Bot(Graph.from_triples((head, relation, tail) for head, tail in pairwise(chain)))
            due, opposite = ("Dunmore", "Birchwood") if table is FORWARDS else ("Birchwood", "Dunmore")
            for question in questions.split("|"):
                reply = bot.reply(question.replace("X", "Cedarholm"))
                stated = reply.text if reply.kind == "answer" else ""
                outcomes["wrong" if opposite in stated else "right" if due in stated else "declined"] += 1
    assert outcomes["right"] >= 0.8 * outcomes.total()
    assert outcomes["wrong"] <= 0.03 * outcomes.total()


@pytest.fixture(scope="module")
def bot():
    phones = [(name, "phone", f"555-01{n}0") for n, name in enumerate([*MANAGERS, "Cyril Oak"])]
    managers = [(name, "manager", manager) for name, manager in MANAGERS.items()]
    return Bot(Graph.from_triples([*managers, *phones, ("Bo Marsh", "spouse", "Fay Wu")]))


@pytest.mark.parametrize(
    ("messages", "head"),
    [
        (["Who is Bo Marsh's manager?"], "Bo Marsh"),
        (["Who does Bo Marsh manage?"], "Ann Lee"),
        (["Who is the manager of Bo Marsh?", "What about Dina Roy?"], "Dina Roy"),
        (["What is the phone of Bo Marsh?", "Who is his manager?"], "Bo Marsh"),
        (["Who is the manager of Cyril Oak?"], None),
        (["Who reports to Bo Marsh?", "What about Dina Roy?"], "Fay Wu"),
        (["What is the phone of Bo Marsh?", "Who does he manage?"], "Ann Lee"),
        (["Who is the spouse of Fay Wu?"], "Bo Marsh"),
    ],
)
def test_a_reply_runs_the_way_that_was_asked(bot, messages, head):
    assert [fact.head for fact in talk(bot, *messages).facts] == [head] * bool(head)
