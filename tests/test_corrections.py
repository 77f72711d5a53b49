"""What keeps a misreading from being stated. The tables and questions are model-written."""

import pytest

from krpds import Bot, Graph
from krpds.conversation.bounds import runs_against_its_words
from krpds.query.frame import Amount, Clause, Frame
from krpds.text.polarity import negators

RIDERS = """name,sex,trek,joined,hometown
Ada Fenn,F,12 days,2023-02-01,Oxley
Ben Hale,M,3 days,2023-10-05,Oxley
Cora Dunn,F,3 days,2024-04-09,Cora Dunn
Dov Marsh,M,5 days,2022-06-30,Saltby
"""


@pytest.fixture(scope="module")
def bot(tmp_path_factory):
    file = tmp_path_factory.mktemp("riders") / "riders.csv"
    file.write_text(RIDERS)
    return Bot(Graph.load(file))


@pytest.mark.parametrize(
    ("text", "op", "against"),
    [
        ("priced 90 or more", "<=", True),
        ("priced 90 or more", ">=", False),
        ("not priced 90 or more", "<", False),
        ("最低价格90以上", "<=", True),
        ("评分是90的", "<=", True),
        ("评分不超过90的", "<=", False),
    ],
)
def test_a_bound_must_lie_on_the_side_that_its_words_give(text, op, against):
    clause = Clause(("price",), op, Amount(90), (text.index("90"), text.index("90") + 2))
    assert runs_against_its_words(clause, Frame(clauses=(clause,)), text) is against


def test_negations_are_found_however_they_are_spelt():
    text = "unpaid units under repair that arent 不住校"
    assert [text[start:end] for start, end in negators(text)] == ["unpaid", "arent", "不"]


def test_a_season_is_not_taken_for_its_whole_year(bot):
    assert bot.reply("Which riders joined in spring 2023?").kind != "answer"


def test_a_word_for_a_sex_finds_its_code(bot):
    assert [row[0] for row in bot.reply("list the female riders").result["rows"]] == ["Ada Fenn", "Cora Dunn"]


def test_a_value_that_equals_its_records_name_is_stated(bot):
    assert [fact.relation for fact in bot.reply("What is the hometown of Cora Dunn?").facts] == ["hometown"]
