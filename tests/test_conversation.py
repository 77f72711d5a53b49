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


@pytest.fixture(scope="module")
def town():
    return Bot(Graph.load(ASSETS / "sample.jsonl"))


@pytest.mark.parametrize(
    ("texts", "quote"),
    [
        (["What is the phone number of the museum?"], "555-0101"),
        (
            ["Which attractions does Wrenmouth have?", "the theatre sounds nice", "what's the number?"],
            "555-0157",
        ),
        (["Where is the library?", "the Hilltop one"], "2 Beacon Rise, Wrenmouth"),
    ],
)
def test_a_noun_stands_for_the_name_that_ends_in_it(town, texts, quote):
    assert quotes(talk(town, *texts)) == [quote]


def test_another_thing_of_the_same_sort_is_not_taken_for_it(town):
    assert talk(town, "What is the phone number of the railway museum?").kind == "unknown"


def test_a_question_about_nothing_yet_waits_for_a_name(town):
    asked, answered = replies(town, "What is its phone number?", "Heron Park")
    assert (asked.kind, quotes(answered)) == ("clarify", ["555-0135"])


def test_a_subject_that_the_data_lacks_is_named_again(town):
    assert "train station" in talk(town, "Where is the train station?", "What is its phone number?").text


def test_a_wish_gets_the_records_whose_passages_have_it(town):
    assert "Heron Park" in {fact.head for fact in talk(town, "I love boats, any ideas?").facts}


def test_a_wish_that_nothing_mentions_gets_an_offer_and_no_fact():
    graph = Graph.from_triples([("Mill Cafe", "phone", "555-0101"), ("Oak Park", "phone", "555-0102")])
    offer, taken = replies(Bot(graph), "Can you recommend somewhere for coffee?", "yes")
    assert (offer.kind, "Mill Cafe" in offer.text, quotes(taken)) == ("unknown", True, ["555-0101"])


def test_a_companion_states_no_fact_after_a_remark_but_offers_one(town):
    companion = Bot(town.graph, style="companion")
    _, offer, taken = replies(companion, "Tell me about Heron Park", "sounds good", "yes please")
    assert (offer.kind, offer.facts, taken.facts[0].head) == ("chat", (), "Heron Park")


def test_a_companion_asks_a_visitor_for_no_facts():
    companion = Bot(Graph.load(ASSETS / "sample-zh.jsonl"), style="companion")
    told, remark = replies(companion, "我昨天去了萤溪公园", "人好多啊")
    assert {fact.head for fact in told.facts} == {"萤溪公园"}
    assert (remark.facts, "萤溪公园" in remark.text) == ((), True)


def test_a_town_meets_a_vague_wish_from_its_own_list():
    bot = Bot(Graph.load(ASSETS / "sample-zh.jsonl"))
    first, _, others = replies(bot, "有啥好玩的", "第一个的门票多少", "还有别的推荐吗")
    sights = {triple.tail for triple in bot.graph.outgoing("栖澜镇")["景点"]}
    assert {*names(first)} <= sights
    assert names(others) and names(first)[0] not in names(others)


def test_it_is_no_person_and_a_price_with_exceptions_gets_no_verdict(town):
    reply = talk(town, "Who founded Lantern Museum?", "is it free?")
    assert quotes(reply) == ["£8 for adults, free for under-16s"]
    assert not reply.text.startswith(("Yes", "No"))


def test_a_second_question_may_ask_about_the_first_ones_answer(town):
    reply = talk(town, "who founded Heron Park and where was she born?")
    assert quotes(reply) == ["Edwina Tarrow", "Gullstone Island"]


def test_a_record_that_someone_else_recommends_becomes_the_subject(bot):
    texts = ["Which inns are in Leeds?", "I would go for Larch Court.", "What is the phone number?"]
    messages = [{"role": ("user", "assistant")[n % 2], "content": text} for n, text in enumerate(texts)]
    assert {fact.head for fact in bot.reply(messages).facts} == {"Larch Court"}


@pytest.mark.parametrize(
    ("link", "texts"),
    [
        ("wife", ["Who is the wife of Ola Brant?", "Where was she born?"]),
        ("spouse", ["Tell me about Ola Brant", "Who is his spouse?", "Where was she born?"]),
    ],
)
def test_a_pronoun_of_the_other_gender_goes_to_the_answer(link, texts):
    facts = [("Ola Brant", "birthplace", "Oxley"), ("Kit Sorrel", "birthplace", "Saltby")]
    bot = Bot(Graph.from_triples([*facts, ("Ola Brant", link, "Kit Sorrel")]))
    assert quotes(talk(bot, *texts)) == ["Saltby"]


def test_a_companion_does_not_tell_what_was_turned_down(bot):
    companion = Bot(bot.graph, style="companion")
    first = "What is the phone number of Crown Inn?"
    offered = talk(companion, first, "yes").facts[0].relation
    reply = talk(companion, first, "No thanks. Who owns it?")
    assert reply.facts
    assert offered not in {fact.relation for fact in reply.facts}


def test_a_yes_with_a_remark_after_it_takes_the_offer(bot):
    companion, first = Bot(bot.graph, style="companion"), "What is the phone number of Crown Inn?"
    assert (
        talk(companion, first, "Sure. We are in no hurry").facts == talk(companion, first, "yes").facts != ()
    )


def test_a_goodbye_outweighs_the_plan_before_it(town):
    reply = talk(town, "Tell me about Heron Park", "Right, we'll see the library. Cheers, goodbye!")
    assert (reply.kind, reply.facts) == ("chat", ())


@pytest.fixture(scope="module")
def menu(tmp_path_factory):
    path = tmp_path_factory.mktemp("menu") / "菜单.csv"
    rows = [
        "菜名,甜度,价格,介绍",
        "桂花糕,很甜,18,现蒸，口感软糯",
        "绿豆汤,不甜,9,夏天解暑",
        "杏仁露,微甜,12,热饮",
    ]
    path.write_text("\n".join([*rows, "芝麻糊,微甜,14,现磨"]), "utf-8")
    return Bot(Graph.load(path))


def test_any_that_is_a_search_and_no_test_of_the_subject(menu):
    reply = talk(menu, "桂花糕的甜度是什么？", "太甜了，有微甜的吗？")
    assert (names(reply), "2道" in reply.text) == (["杏仁露", "芝麻糊"], True)


def test_the_not_of_a_question_is_no_value(menu):
    assert talk(menu, "桂花糕甜不甜？").text == "桂花糕的甜度是很甜。"


def test_an_overview_has_the_description(menu):
    assert "口感软糯" in talk(menu, "介绍一下桂花糕").text


def test_a_bound_on_a_time_is_said_as_a_time():
    graph = Graph.from_triples([("Dawn Swim", "start time", "07:00"), ("Late Spin", "start time", "19:30")])
    assert "18:30" in talk(Bot(graph), "Which have a start time after 18:30?").text
