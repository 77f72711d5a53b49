"""Queries and their results in words."""

import re
from pathlib import Path

import pytest
from query_world import TODAY, World, load

from krpds.plan import Draft
from krpds.query.running import run
from krpds.query.tree import read_query
from krpds.verification.results import first_fault
from krpds.wording import refusals
from krpds.wording.answering import answer
from krpds.wording.offers import is_it_this

FILES = {
    "inns": """name,city,price,rooms,built,wifi,hours,notes,owner,tags
Aire Lodge,Leeds,£70,8,1990,yes,Mon-Fri 9:00-17:00,Quiet rooms lie above the river. There is a sauna in the garden.,Ann Reed,quiet; river
Mill House,Leeds,£85.10,5,2001,no,Tue-Sun 10:00-20:00,An old mill with thick walls and a small library of maps.,Bo Finch,quiet; old
Crown Inn,York,£85.10,12,1890,yes,ask at the desk,Two saunas and a pool stand beside the old coaching yard.,Ann Reed,old; pool
Quay Rest,Hull,,3,2001,,Mon-Sun 8:00-22:00,Boats pass the windows of every room from dawn until dusk.,,river
""",  # noqa: E501
    "staff": "name,email,manager\nAnn Reed,ann@example.org,\nBo Finch,bo@example.org,Ann Reed\n",
    "rainfall": "town,year,county,depth\nRye,2020,Kent,610\nRye,2021,Kent,655\nRye,2022,Kent,590\n"
    "Ely,2020,Fens,480\nEly,2021,Fens,515\nEly,2022,Fens,470\n",
    "pegs": "name,length\n"
    + "".join(f"Peg {letter},{ord(letter)}\n" for letter in "ABCDEFGHIJKLMNOPQRSTUVWXY"),
    "酒店": "名称,类型,价格（元）,设施\n松风酒店,豪华型,880,温泉、泳池\n"
    "竹影酒店,经济型,220,停车场、泳池\n梅园酒店,豪华型,640,温泉、停车场\n",
}
COUNT = {"aggregate": "count"}


@pytest.fixture(scope="module")
def graph(tmp_path_factory):
    return load(tmp_path_factory.mktemp("tables"), **FILES)


def has(path, value, op="="):
    return {"path": path.split(), "op": op, "value": value}


def named(*names):
    return {"any": [{"value": name} for name in names]}


def find(kind, *where, select="", **more):
    return {"kind": kind, "where": list(where), "select": [select.split()] if select else [], **more}


def top(path, limit=1, **more):
    return {"order": {"path": path.split(), "descending": True, **more}, "limit": limit}


def reply_to(graph, query, language="en", few=False):
    reply = answer(read_query(query), graph, language, TODAY, few).reply
    assert all(reply.text[slice(*fact.span)] in fact.head + fact.tail for fact in reply.facts)
    return reply


ENGLISH = [
    (find("inns", named("Aire Lodge"), select="price"), "The price of Aire Lodge is £70."),
    (
        find("inns", named("Mill House"), select="owner manager email"),
        "Mill House's owner is Bo Finch, whose manager is Ann Reed. The email address of Ann Reed is "
        "ann@example.org.",
    ),
    (find("inns", named("Quay Rest"), select="price"), "I have no price for Quay Rest."),
    (find("inns", named("Quay Rest"), select="wifi"), "I have nothing on WiFi for Quay Rest."),
    (find("staff", has("email", "bo@example.org")), "The email address of Bo Finch is bo@example.org."),
    (
        find("inns", has("city", "Leeds"), has("price", 80, "<")),
        "Aire Lodge (£70) is the only inn in Leeds whose price is under £80.",
    ),
    (
        find("inns", has("city", "Leeds"), select="price"),
        "Price for each of the 2 inns in Leeds: Aire Lodge (£70) and Mill House (£85.10).",
    ),
    (
        find("inns", has("city", "Leeds", "!="), has("rooms", 5, ">")),
        "Crown Inn (city: York; rooms: 12) is the only inn not in Leeds with more than 5 rooms.",
    ),
    (
        find("inns", {"not": has("tags", "old")}, has("built", 2000, "<")),
        "Aire Lodge (1990) is the only inn built before 2000 whose tags do not include old.",
    ),
    (
        find("inns", has("notes", "sauna", "contains"), has("city", "Leeds")),
        "Aire Lodge (“There is a sauna in the garden.”) is the only inn in Leeds "
        "whose notes mention “sauna”.",
    ),
    (
        find("inns", has("hours", "Mon 18:00", "open")),
        "There is 1 inn open on Monday at 18:00: Quay Rest (Mon-Sun 8:00-22:00). 1 other has hours that "
        "are missing or that I can't read.",
    ),
    (
        find("inns", named("Aire Lodge", "Mill House"), has("wifi", True)),
        "Aire Lodge is the only inn that has WiFi (of the 2 in question).",
    ),
    (find("inns", has("city", "Bath")), "There are no inns in Bath."),
    (
        find("inns", **top("price")),
        "2 inns tie for the highest price: Mill House (£85.10) and Crown Inn (£85.10). 1 with no price is"
        " left out.",
    ),
    (
        find("inns", named("Aire Lodge", "Mill House"), **top("rooms")),
        "Of Aire Lodge and Mill House, the one with the most rooms is Aire Lodge (8), against 5 for Mill "
        "House.",
    ),
    (
        find("staff", **top("~inns.owner", aggregate="count")),
        "The staff member with the most inns is Ann Reed (2).",
    ),
    (
        find("inns", has("city", "Leeds")) | {"select": [{"aggregate": "sum", "path": ["price"]}]},
        "For the inns in Leeds, the total price is £155.10.",
    ),
    (
        find("inns", group=["city"]) | {"select": [COUNT]},
        "Number of inns by city: Leeds (2), York (1) and Hull (1).",
    ),
    (find("inns", named("Mill House"), test=[has("city", "York")]), "No, Mill House's city is Leeds."),
    (
        find("inns", named("Mill House"), test=[has("hours", "Mon", "open")]),
        "No, Mill House is closed on Monday. The hours for Mill House are Tue-Sun 10:00-20:00.",
    ),
    (
        find("inns", named("Crown Inn"), test=[has("hours", "Mon", "open")]),
        "I can't tell that from the hours as they are written. The hours for Crown Inn are: ask at the desk.",
    ),
    (find("inns", has("city", "York"), test=[]), "Yes, Crown Inn is the only inn in York."),
    (
        find("rainfall", has("town", "Rye"), has("year", 2021), select="depth"),
        "The depth of Rye (2021) is 655.",
    ),
    (
        find("rainfall", has("town", "Rye"), select="depth"),
        "The depth of Rye (2020) is 610. The depth of Rye (2021) is 655. The depth of Rye (2022) is 590.",
    ),
    (find("rainfall", has("town", "Rye"), select="county"), "For Rye, the county is Kent."),
    (
        find("rainfall", has("year", 2021), select="town", **top("depth")),
        "Of the towns in 2021, the one with the greatest depth is Rye (655).",
    ),
    (
        find("rainfall", has("town", "Rye"), has("year", 2019), select="depth"),
        "I have no 2019 figures. I have 2020 to 2022.",
    ),
    (
        find("rainfall", has("depth", 500, ">"), select="town", distinct=True),
        "There are 2 towns whose depth is over 500: Rye and Ely.",
    ),
    (find("inns", named("Crown Inn"), has("city", "York"), test=[]), "Yes, Crown Inn is in York."),
    (find("inns", has("rooms", 2006)), "There are no inns with 2006 rooms."),
    (
        find("inns") | {"select": [{"aggregate": "most", "path": ["rooms"]}]},
        "The highest number of rooms of all the inns is 12 (Crown Inn).",
    ),
]

CHINESE = [
    (find("酒店", named("松风酒店"), select="价格（元）"), "松风酒店的价格是880元。"),
    (
        find("酒店", has("设施", "温泉"), has("价格（元）", 700, "<")),
        "设施包括温泉、价格低于700元的酒店有1家：梅园酒店（640元）。",
    ),
    (find("酒店", has("类型", "豪华型")) | {"select": [COUNT]}, "类型为豪华型的酒店有2家。"),
    (find("酒店", **top("价格（元）", 2)), "价格最高的2家酒店是松风酒店（880元）、梅园酒店（640元）。"),
    (find("酒店", named("竹影酒店"), test=[has("设施", "泳池")]), "有，竹影酒店的设施有泳池。"),
    (find("酒店", named("竹影酒店"), test=[has("类型", "豪华型")]), "不是，竹影酒店的类型是经济型。"),
    (find("酒店", has("价格（元）", 100, "<"), test=[]), "没有找到价格低于100元的酒店。"),
    (find("inns", has("city", "York")), "“city”为 York 的旅馆有1家：Crown Inn。"),
]


PRICE_OF_MILL = find("inns", named("Mill House"), select="price")
BY_CITY = {"group": ["city"], "select": [COUNT]}
READINGS = [
    (find("inns", **top("price")), "the inn with the highest price"),
    (
        find("inns", has("city", "Leeds"), select="owner", **top("rooms")),
        "the owner of the inn with the most rooms among those in Leeds",
    ),
    (
        find("inns", named("Aire Lodge", "Quay Rest"), **top("rooms")),
        "whichever of Aire Lodge and Quay Rest has the most rooms",
    ),
    (find("inns", has("city", "Leeds")) | {"select": [COUNT]}, "the number of inns in Leeds"),
    (find("inns") | BY_CITY, "the number of inns by city"),
    (find("inns", **top("", aggregate="count")) | BY_CITY, "the city with the most inns"),
    (find("rainfall", has("town", "Rye"), has("year", 2021), select="depth"), "the depth of Rye in 2021"),
    (
        find("inns", named("Aire Lodge"), test=[has("price", PRICE_OF_MILL, ">")]),
        "whether the price of Aire Lodge is over that of Mill House",
    ),
    (find("inns", has("city", "York"), test=[]), "whether there are any inns in York"),
    (find("inns", named("Quay Rest"), test=[]), "whether Quay Rest is in the data"),
    (find("inns", named("Quay Rest"), has("city", "York"), test=[]), "whether Quay Rest is in York"),
    (find("酒店", **top("价格（元）")), "价格最高的酒店"),
    (find("酒店", named("竹影酒店"), test=[has("价格（元）", 700, "<")]), "竹影酒店的价格是否低于700元"),
]


@pytest.mark.parametrize(("query", "reading"), READINGS)
def test_a_confirmation_restates_the_question_and_gives_nothing_away(graph, query, reading):
    result = run(read_query(query), graph.store, TODAY)
    reply = is_it_this(result, graph.store.schema, "en" if reading.isascii() else "zh")
    assert (reply.kind, reply.choices, reply.facts) == ("clarify", (reading,), ())
    assert reading in reply.text and reply.text.endswith(("?", "？"))


@pytest.mark.parametrize(("query", "text"), ENGLISH)
def test_english(graph, query, text):
    assert reply_to(graph, query).text == text


@pytest.mark.parametrize(("query", "text"), CHINESE)
def test_chinese(graph, query, text):
    assert reply_to(graph, query, "zh").text == text


def test_each_hop_is_a_fact_with_its_own_span_and_source(graph):
    reply = reply_to(graph, find("inns", named("Mill House"), select="owner manager email"))
    assert [(reply.text[slice(*fact.span)], fact.source) for fact in reply.facts] == [
        ("Bo Finch", "inns.csv:3"),
        ("Ann Reed", "staff.csv:3"),
        ("ann@example.org", "staff.csv:2"),
    ]


@pytest.mark.parametrize(
    ("query", "kind"),
    [
        (find("inns", has("city", "Bath")), "answer"),
        (find("inns", named("Ritz"), select="price"), "unknown"),
        (find("inns", named("Quay Rest"), select="price"), "unknown"),
        (find("inns", named("Quay Rest"), test=[has("wifi", True)]), "unknown"),
        (find("inns", has("built", 1777), select="price"), "unknown"),
    ],
)
def test_a_search_may_find_nothing_but_what_is_asked_for_must_be_there(graph, query, kind):
    reply = reply_to(graph, query)
    assert (reply.kind, reply.facts) == (kind, ())


def test_an_unknown_name_among_several_is_not_passed_over(graph):
    reply = reply_to(graph, find("inns", named("Ritz", "Aire Lodge"), select="price"))
    assert reply.text == "The price of Aire Lodge is £70. I found nothing called Ritz in the data."


def test_pages_go_on_with_a_true_count_and_end(graph):
    texts, offset = [], 0
    for _ in range(4):
        page = answer(read_query(find("pegs", offset=offset)), graph, "en", TODAY)
        texts.append(page.reply.text)
        offset += page.said
    assert [text.rsplit(". ")[-1] for text in texts] == [
        "15 more are not listed.",
        "5 more are not listed.",
        "That is all of them.",
        "That was the whole list.",
    ]
    assert all("".join(texts).count(f"Peg {letter}") == 1 for letter in "AJKTUY")


def test_a_recommendation_gives_the_facts_that_make_each_fit(graph):
    query = find("inns", has("tags", "old"), has("notes", "sauna", "contains"))
    reply = reply_to(graph, query, few=True)
    assert reply.text.endswith(
        "Crown Inn (tags: old; “Two saunas and a pool stand beside the old coaching yard.”)."
    )
    assert [fact.relation for fact in reply.facts] == ["tags", "notes"]


def test_a_figure_that_the_result_lacks_fails_the_check(graph):
    result = run(
        read_query(find("inns") | {"select": [{"aggregate": "sum", "path": ["rooms"]}]}), graph.store, TODAY
    )
    assert first_fault(Draft("They have 28 rooms."), result, 1, graph.store) is None
    assert "(12)" in first_fault(Draft("They have 12 rooms."), result, 1, graph.store)


@pytest.mark.parametrize("value", ["{n} {kinds}", "'; DROP TABLE facts; --", "100%", "\\1", " ", "。"])
@pytest.mark.parametrize("language", ["en", "zh"])
def test_a_users_value_stays_text(graph, value, language):
    reply = reply_to(graph, find("inns", has("city", value)), language)
    assert value in reply.text and reply.result["rows"] == [] and not reply.repairs


@pytest.mark.parametrize(
    ("name", "text"), [("sales_2024_export", "There are 2 sales."), ("nodes", "There are 2 records.")]
)
def test_records_are_not_called_after_a_file(tmp_path, name, text):
    graph = load(tmp_path, staff=FILES["staff"], **{name: "size,depth\n4.5,7\n4.5,7.5\n"})
    assert reply_to(graph, {"kind": name, "select": [COUNT]}).text == text


def test_a_refusal_gives_its_reason(graph):
    schema = graph.store.schema
    city = next(relation for relation in schema.kinds["inns"].relations if relation.name == "city")
    assert refusals.no_value(schema, city, "Bath", "en").text == (
        "I have no inns whose city is “Bath”. The values I have are Leeds, York and Hull."
    )
    assert refusals.no_relation(schema, "staff", "salary", "en", "Bo Finch").text == (
        "I have nothing on “salary” for Bo Finch. What I do have: email address and manager."
    )
    assert (
        refusals.no_year("2019", ["2021", "2020", "2022"], "zh").text
        == "没有2019年的数据。现有的是2020到2022。"
    )


@pytest.mark.parametrize("language", ["en", "zh"])
def test_any_query_is_worded_and_passes_its_check(tmp_path, language):
    world = World(tmp_path, len(language) + (language == "zh"))
    for count in range(120):
        query = world.query()
        if count % 3 == 0:
            named = [{"value": name} for name in world.names(query["kind"], 1 + count % 5)]
            query = {"kind": query["kind"], "where": [{"any": named}], "test": [world.filter(query["kind"])]}
        reply, result, *_ = answer(read_query(query), world.graph, language, TODAY, few=count % 7 == 0)
        asked = is_it_this(result, world.graph.store.schema, language).text
        assert "  " not in asked and "whether For" not in asked, query
        assert not reply.repairs, query
        assert "  " not in reply.text and "{" not in reply.text, query
        if reply.kind == "answer" and "test" in query:
            assert reply.text.startswith(("Yes, ", "No, ", "是", "有", "不", "没")), query
        for fact in reply.facts:
            assert reply.text[slice(*fact.span)] in (fact.head, fact.tail) and fact.source, query


def test_the_manual_shows_what_is_said(tmp_path):
    page = (Path(__file__).parents[1] / "docs" / "queries.md").read_text(encoding="utf-8")
    graph = load(tmp_path, **dict(re.findall(r"`(\w+)\.csv`:\n\n```csv\n(.*?)```", page, re.DOTALL)))
    examples = re.findall(r"```json\n(.*?)```\n\n> (.*?)\n", page, re.DOTALL)
    assert len(examples) > 8
    assert [(query, reply_to(graph, query).text) for query, _ in examples] == examples
