import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from krpds.plan import Choice, Plan, Step
from krpds.store import Graph, Triple
from krpds.wording.templates import state_plainly, word_plan

EMPTY = Graph([])


def fact(*hops, inverse=False, piece=None):
    *earlier, last = (Triple(*hop) for hop in hops)
    return Choice((*map(Step, earlier), Step(last, inverse)), piece=piece)


def draft_of(*facts, language="en"):
    draft = word_plan(Plan("answer", language, facts), EMPTY)
    for choice, (start, end) in draft.quoted:
        assert draft.text[start:end] in (choice.quote, re.sub(r"[.。]$", "", choice.quote))
    return draft


def said(*facts, language="en"):
    draft = draft_of(*facts, language=language)
    hops = {fact.steps[:size] for fact in facts for size in range(1, len(fact.steps) + 1)}
    assert {quoted.choice.steps for quoted in draft.quoted} == hops
    return draft.text


def test_a_span_is_the_value_and_not_an_earlier_copy_of_it():
    draft = draft_of(fact(("Room 12", "capacity", "12")))
    assert draft.text == "The capacity of Room 12 is 12."
    assert draft.quoted[0].span == (27, 29)


def test_names_and_values_keep_their_case():
    assert said(fact(("iPad mini", "made_by", "eBay"))) == "iPad mini is made by eBay."


def test_a_final_full_stop_is_never_doubled():
    assert said(fact(("Elm", "belongs_to", "Acme Ltd."))) == "Elm belongs to Acme Ltd."
    listed = said(fact(("Elm", "sells", "green tea.")), fact(("Elm", "sells", "jam.")))
    assert listed == "Elm sells green tea and jam."
    assert said(fact(("甲", "地址", "东街。")), language="zh") == "甲的地址是东街。"


@pytest.mark.parametrize(
    ("count", "stated", "english", "chinese"),
    [
        (12, 12, "v10 and v11.", "v11。"),
        (13, 10, "v9 and 3 more.", "等，另有3个。"),
        (5000, 10, "4990 more.", "4990个。"),
    ],
)
def test_a_long_list_is_cut_and_counted(count, stated, english, chinese):
    facts = [fact(("Elm", "sells", f"v{number}")) for number in range(count)]
    for language, ending in (("en", english), ("zh", chinese)):
        draft = draft_of(*facts, language=language)
        assert [quoted.choice for quoted in draft.quoted] == facts[:stated]
        assert draft.text.endswith(ending)


def test_a_long_list_does_not_crowd_out_the_next():
    draft = draft_of(*(fact((shop, "sells", f"v{n}")) for shop in ("Elm", "Oak") for n in range(30)))
    assert len(draft.quoted) == 20
    assert draft.text.count("and 20 more.") == 2


def test_a_chain_that_fans_out_is_cut_and_counted():
    draft = draft_of(*(fact(("Club", "member", f"P{n}"), (f"P{n}", "born_in", f"T{n}")) for n in range(40)))
    assert len(draft.quoted) == 20  # each hop is a fact
    assert draft.text.endswith("P9 was born in T9. There are 30 more.")
    assert "P10" not in draft.text


def test_a_chain_names_every_entity_on_the_way():
    hops = [("Emma", "written_by", "Ann Lee"), ("Ann Lee", "born_in", "Rye"), ("Rye", "population", "900")]
    assert said(fact(*hops[:2])) == "Emma was written by Ann Lee, who was born in Rye."
    assert said(fact(*hops)).endswith("who was born in Rye. The population of Rye is 900.")
    assert said(fact(*hops[1:])) == "Ann Lee was born in Rye, whose population is 900."
    chain = fact(("春山", "作者", "林安"), ("林安", "出生于", "苏州"))
    assert said(chain, language="zh") == "春山的作者是林安，林安出生于苏州。"


def test_a_hop_that_is_also_asked_for_is_said_once():
    first, second = ("Emma", "author", "Ann Lee"), ("Ann Lee", "born", "1950")
    assert said(fact(first), fact(first, second)) == "The author of Emma is Ann Lee, who was born in 1950."


def test_an_inverse_step_quotes_the_heads_and_repeats_the_value():
    courses = [fact((course, "taught_in", "Room 12"), inverse=True) for course in ("Algebra", "Logic")]
    assert said(*courses) == "Algebra and Logic are taught in Room 12."
    assert said(fact(("Elm", "tel", "555-0101"), inverse=True)) == "555-0101 is the phone number of Elm."
    assert said(fact(("Elm", "price_usd", "4"), inverse=True)) == "The price of Elm is 4 USD."
    people = [fact((name, "lives_in", "Rye"), inverse=True) for name in ("Ann", "Bo")]
    assert said(*people) == "Ann and Bo live in Rye."
    shops = [fact((name, "位于", "东街"), inverse=True) for name in ("甲店", "乙店")]
    assert said(*shops, language="zh") == "位于东街的有甲店、乙店。"


def test_one_value_of_several_is_not_called_the_only_one():
    hops = [("Emma", "author", "Ann"), ("Ann", "born", "1950")]
    graph = Graph.from_triples(
        [*hops, ("Emma", "author", "Bo"), ("甲", "作者", "林安"), ("甲", "作者", "周青")]
    )

    def text(choice, language="en"):
        return word_plan(Plan("answer", language, (choice,)), graph).text

    assert text(fact(*hops)) == "The authors of Emma include Ann, who was born in 1950."
    assert text(fact(hops[0], inverse=True)) == "The authors of Emma include Ann."
    assert text(fact(("甲", "作者", "林安"), inverse=True), "zh") == "林安是甲的作者之一。"


def test_a_chain_may_start_from_a_value():
    steps = Step(Triple("Elm", "tel", "555-0101"), True), Step(Triple("Elm", "address", "Quay St"))
    assert said(Choice(steps)) == "555-0101 is the phone number of Elm, whose address is Quay St."


def test_two_attributes_make_one_sentence():
    assert said(fact(("Elm", "opens", "9:00")), fact(("Elm", "closes", "5pm"))) == (
        "Elm opens at 9:00 and closes at 5pm."
    )
    both = fact(("甲", "电话", "123")), fact(("甲", "地址", "东街"))
    assert said(*both, language="zh") == "甲的电话是123，地址是东街。"


def test_a_chinese_verb_is_not_left_to_attach_to_the_value_before_it():
    both = fact(("甲", "店长", "林安")), fact(("甲", "位于", "东街"))
    assert said(*both, language="zh") == "甲的店长是林安。甲位于东街。"


def test_a_passage_sentence_is_introduced_only_if_it_lacks_the_name():
    hop = ("Elm", "description", "Elm is a shop. It sells Elmwood tea.")
    assert said(fact(hop, piece=(0, 14))) == "Elm is a shop."
    assert said(fact(hop, piece=(15, 36))) == "About Elm: It sells Elmwood tea."
    assert said(fact(hop, piece=(0, 14)), fact(hop, piece=(15, 36))) == hop[2]
    assert said(fact(("甲", "简介", "很小。在河边。"), piece=(3, 7)), language="zh") == "关于甲：在河边。"


def test_no_fact_lists_relations_and_no_values():
    graph = Graph.from_triples([("Elm", "openingHours", "9-5"), ("Elm", "tel", "555")])
    draft = word_plan(Plan("no_fact", "en", subject="Elm"), graph)
    assert draft.text == ("I couldn't find that for Elm. What I do have: opening hours, phone number.")
    assert not draft.quoted


@pytest.mark.parametrize("language", ["en", "zh"])
def test_no_fact_lists_at_most_eight_relations(language):
    graph = Graph.from_triples([("甲", f"属性{letter}", "值") for letter in "ABCDEFGHIJK"])
    assert word_plan(Plan("no_fact", language, subject="甲"), graph).text.count("属性") == 8


def test_near_names_and_choices_are_offered():
    def text(act, language, *choices):
        return word_plan(Plan(act, language, choices=choices), EMPTY).text

    assert text("no_entity", "en") == "I found nothing on that in the data."
    assert text("no_entity", "en", "Elm", "Oak").endswith(" Did you mean Elm or Oak?")
    assert text("clarify", "zh", "东店", "西店") == "你指的是东店，还是西店？"
    assert text("clarify", "en", *"ABCDEFGHI") == "Which do you mean: A, B, C, D, E, F or one of 3 others?"
    assert "另有3个" in text("clarify", "zh", *"ABCDEFGHI")


@pytest.mark.parametrize("language", ["en", "zh"])
@pytest.mark.parametrize("act", ["greet", "thanks", "bye", "chat", "unsupported"])
def test_small_talk_asks_nothing_and_states_nothing(act, language):
    draft = word_plan(Plan(act, language), EMPTY)
    assert draft.text and not draft.quoted
    assert not re.search(r"[?？\d]", draft.text)


def test_stored_facts_are_stated_plainly():
    triples = [Triple("Elm", "sells", "tea"), Triple("Oak", "founded", "1990"), Triple("Elm", "sells", "jam")]
    assert state_plainly(triples, "en") == "Elm sells tea and jam. Oak was founded in 1990."


WORDS = (
    "is has a an the of in at by no not number count per since it I can does there what born opens uses pets "
    "allowed kg min sq last year date 2020 # ( ) ? _ - . 是否 有 无 吗 于 的 已 不 元 （ ） 位 情况 “ ”"
)
VALUES = [
    "yes",
    "no",
    "1",
    "0",
    "12",
    "1990",
    "9:00",
    "daily",
    "Rye",
    "是",
    "无",
    "有",
    "It is. So.",
    "好。",
    ".",
    " ",
]
relations = st.builds(
    str.join,
    st.sampled_from(["", " ", "_"]),
    st.lists(st.sampled_from(WORDS.split(" ")), min_size=1, max_size=4),
) | st.text(min_size=1, max_size=6)
values = st.lists(
    st.sampled_from(VALUES) | st.text(min_size=1, max_size=6), min_size=1, max_size=2, unique=True
)


@settings(derandomize=True, deadline=None, max_examples=400, database=None)
@given(relations, values, st.booleans(), st.sampled_from(["en", "zh"]))
def test_any_name_and_value_can_be_stated(relation, tails, inverse, language):
    facts = [fact(("Elm", relation, tail), inverse=inverse) for tail in tails]
    assert "Elm" in said(*facts, language=language)
    graph = Graph(choice.triple for choice in facts)
    for act in ("help", "no_fact"):
        assert "Elm" in word_plan(Plan(act, language, subject="Elm"), graph).text
