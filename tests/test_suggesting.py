"""Recommendations, and what is offered where a need cannot be read. The conversations are model-written."""

import pytest
from talking import names, quotes, replies, talk

from krpds import Bot, Graph

PLACES = """\
name,type,phone,opening hours
Anchor Museum,museum,555-0101,Tue-Sun 10:00-17:00
Bobbin Museum,museum,555-0102,Daily 10:00-16:00
Cinder Park,park,555-0103,Daily 7:00-21:00
Dunlin Park,park,555-0104,Daily 6:00-22:00
Ember Theatre,theatre,555-0105,Fri-Sat 18:00-23:00
Furrow Gallery,gallery,555-0106,Wed-Sun 11:00-18:00
Gorse Market,market,555-0107,Sat 8:00-14:00
"""


@pytest.fixture(scope="module")
def bot(tmp_path_factory):
    path = tmp_path_factory.mktemp("town") / "places.csv"
    path.write_text(PLACES)
    return Bot(Graph.load(path))


def test_a_second_vague_wish_gets_other_places(bot):
    first, second = replies(
        bot, "Can you recommend somewhere to go?", "Any other suggestions of where to go?"
    )
    said = [{name for name in bot.graph.entities if name in reply.text} for reply in (first, second)]
    assert all(said)
    assert not said[0] & said[1]


def test_a_type_that_names_end_in_is_the_noun_of_a_list(bot):
    assert "2 museums" in talk(bot, "Which places are museums?").text


def test_namesakes_are_chosen_between_by_a_cell(tmp_path):
    path = tmp_path / "staff.csv"
    path.write_text(
        "id,name,office,role,phone\n1,Ira Vane,Leeds,night porter,555-0111\n"
        "2,Ira Vane,York,pastry cook,555-0112\n3,Jo Wick,York,night porter,555-0113\n"
    )
    asked, answered = replies(Bot(Graph.load(path)), "What is Ira Vane's phone number?", "the pastry cook")
    assert (asked.kind, quotes(answered)) == ("clarify", ["555-0112"])


@pytest.mark.parametrize("ending", ["很美。", "，游人常常在山顶停留很久，等着看日落。"])
def test_a_name_inside_a_quoted_passage_is_not_the_new_subject(ending):
    passage = f"望湖山是城北最高的一座小山，山上种满了松树和柏树，登上山顶的亭子可以看见白鹭宫{ending}"
    facts = [("望湖山", "简介", passage), ("望湖山", "电话", "555-0121"), ("白鹭宫", "电话", "555-0122")]
    bot = Bot(Graph.from_triples(facts), style="companion")
    overview, answered = replies(bot, "介绍一下望湖山", "那里的电话是多少？")
    assert "白鹭宫" in overview.text
    assert quotes(answered)[0] == "555-0121"


def test_records_that_mention_an_unread_need_are_offered_and_not_stated(tmp_path):
    path = tmp_path / "desks.csv"
    path.write_text(
        "name,handles,phone\nNorth Desk,permits and fines,555-0131\n"
        "South Desk,passports and visas,555-0132\nEast Desk,births and marriages,555-0133\n"
    )
    reply = talk(Bot(Graph.load(path)), "passports")
    assert "South Desk" in reply.text
    assert "North Desk" not in reply.text


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    path = tmp_path_factory.mktemp("shop") / "kettles.csv"
    path.write_text(
        "name,maker,price,notes\n"
        "Pip 1,Holt,£20,Has a whistle on the spout\nPip 2,Holt,£25,Quiet when boiling\n"
        "Drum,Vance,£40,Made for camping trips\nSprig,Holt,£32,Includes a tea strainer\n"
    )
    return Bot(Graph.load(path))


def test_a_wish_with_two_words_is_met_by_either(shop):
    assert names(talk(shop, "I'd like something quiet for camping")) == ["Pip 2", "Drum"]


def test_the_subjects_note_answers_a_question_with_its_words(shop):
    assert "Includes a tea strainer" in talk(shop, "Does the Sprig come with a tea strainer?").text


def test_what_else_leaves_the_subject_out(shop):
    assert names(talk(shop, "Who makes the Sprig?", "What else is made by Holt?")) == ["Pip 1", "Pip 2"]


def test_a_part_of_a_day_is_on_that_day(tmp_path):
    path = tmp_path / "doctors.csv"
    path.write_text(
        "姓名,科室,出诊时间\n方一舟,眼科,周二、周六\n白若溪,眼科,周三、周六上午\n何远,眼科,周一、周四\n",
        "utf-8",
    )
    assert names(talk(Bot(Graph.load(path)), "哪些医生周六出诊？")) == ["方一舟", "白若溪"]


def test_two_records_are_described_by_what_differs(shop):
    reply = talk(shop, "Tell me about the Drum and the Sprig")
    assert {"£40", "£32", "Vance", "Holt"} <= set(quotes(reply))


def test_something_cheaper_is_of_the_same_sort(tmp_path):
    path = tmp_path / "gear.csv"
    path.write_text(
        "name,category,price\nGale,tent,£200\nBreeze,tent,£120\nSpark,stove,£15\nEmber,stove,£30\n"
    )
    assert names(talk(Bot(Graph.load(path)), "Tell me about the Gale", "Anything cheaper?")) == ["Breeze"]
