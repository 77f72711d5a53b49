"""Model-written drafts, as an LLM writes them, on small tables: each claim's status, and the mending."""
# ruff: noqa: E501

import random

import pytest

from krpds import Bot
from krpds.linking.linker import Linker
from krpds.messages import Turn
from krpds.store import Graph
from krpds.verification.repair import MOST_FAULTS, STOPPED
from krpds.wording.plainly import plain_verifier

TABLES = {
    "inns": """name,city,price,rooms,opened,wifi,hours,phone,turnover
Aire Lodge,Leeds,£70,8,03/04/2019,yes,Mon-Fri 9:00-17:00,555-0101,£1.2m
Mill House,Leeds,£80,5,12/25/2023,no,Tue-Sun 10:00-20:00,555-0102,£450k
Crown Inn,York,£95,12,04/01/2014,yes,Mon-Sat 7:00-23:00,555-0103,£2.5m
Quay Rest,Hull,£62,3,09/14/2021,no,Mon-Sun 8:00-22:00,,£300k""",
    "crew": """name,role,manager,max daily hours
Ann Reed,Skipper,,10 h
Bo Finch,Deckhand,Ann Reed,8 h
Cy Lark,Deckhand,Bo Finch,6 h""",
    "dishes": """dish,calories,weight_g,gluten free,allergens,pop,booking fee,furnished
Leek Soup,1210,350.456,yes,celery,17661452,£2,yes
Squid Rings,430,220.5,no,"molluscs, wheat",3561017,£0,no
Nut Torte,560,140.25,no,"almonds, eggs, wheat",4627926,£3,no""",
    "harvests": "farm,year,tonnes\nElm,1990,41\nElm,1991,47\nAsh,1990,23\nAsh,1991,29",
    "茶馆": """名称,区域,人均,可否停车,店长
听松阁,西湖区,120元,是,周明
半山堂,拱墅区,85元,否,李红梅
云水间,西湖区,210元,是,陈志强""",
}

# "table | question | draft | ok", or "... | =the result", or "... | text to gain ; -text to lose". ¦ is a bar.
CASES = r"""
inns | How much is Mill House? | It is £80. With the 5% discount, you pay £76. | ok
inns | How much is Mill House? | It is £90. With the 10% discount, you pay £81. | £80 ; -£90 ; -£81
inns | What do Aire Lodge and Mill House cost? | Aire Lodge is £70 and Mill House is £80, so the total is £150. | ok
inns | What do Aire Lodge and Mill House cost? | Aire Lodge is £70 and Mill House is £80, so the total is £160. | £70 ; -£160
inns | How much is Mill House? | It costs $80. | =It costs £80.
inns | How much is Mill House? | It costs £50, which is cheap. | £80 ; -cheap
inns | How much is Mill House? | It is £80. Parking is £3 and a taxi takes 10 minutes. | ok
inns | Is Mill House £75? | Yes, Mill House is £75. | £80 ; -Yes ; -£75
inns | Is Mill House in York? | Yes. Enjoy your stay! | Leeds ; Enjoy your stay! ; -Yes
inns | Is Mill House in Leeds? | Yes. | ok
inns | | Mill House and Crown Inn are both in Leeds. | York ; -both
inns | | Crown Inn is in Bristol. | =Crown Inn is in York.
inns | | Crown Inn is a short drive from Leeds. | ok
inns | | Crown Inn is not in Leeds. | ok
inns | | The phone of Crown Inn is not 555-0103. | 555-0103 ; -not
inns | | Crown Inn is closed on Tuesdays. | Mon-Sat ; -closed
inns | | Crown Inn is closed on Sundays. | ok
inns | | Mill House has wifi. | -has wifi.
inns | | Mill House doesn't have wifi. | ok
inns | | Aire Lodge has a turnover of £1.20. | £1.2m
inns | | Aire Lodge has a turnover of £1.2 million. | ok
inns | | Aire Lodge opened on April 3, 2019. | 03/04/2019
inns | | Aire Lodge opened on 4 March 2019. | ok
inns | | Crown Inn has fewer than 10 rooms. | 12 ; -fewer
inns | Book Aire Lodge. | See you at 2pm!\n\nBest,\nJo\nPhone: 555-0199 | ok
inns | What is the phone of Oak Lodge? | Oak Lodge can be reached on 555-0101. | =The graph doesn't have that for Oak Lodge.
inns | What is the phone of Quay Rest? | Call 555-0104. | =The graph doesn't have that for Quay Rest.
inns | Where is Mill House? | What I do have: city, price and rooms. | ok
inns | | There are two inns in Leeds. | ok
inns | | There are three inns in Leeds. | 2 inns ; -three
inns | | The total number of rooms is 28. | ok
inns | | The average price is £70. | 76.75
inns | | Quay Rest is the cheapest. | ok
inns | | Aire Lodge is the cheapest in Leeds. | ok
inns | | Mill House is the cheapest. | Quay Rest ; -Mill House
inns | | Crown Inn costs £15 more than Mill House. | ok
inns | | Crown Inn is cheaper than Mill House. | £95 ; £80 ; -cheaper
inns | Which inns are in Leeds? | 1. Aire Lodge\n2. Crown Inn | 1. Aire Lodge ; York
inns | | ## Crown Inn\n- **City:** York\n- **Rooms:** 21 | =## Crown Inn\n- **City:** York\n- **Rooms:** 12
inns | | ¦ Inn ¦ Rooms ¦\n¦-¦-¦\n¦ Crown Inn ¦ 21 ¦\n¦ Oak Lodge ¦ 4 ¦ | ¦ Crown Inn ¦ 12 ¦ ; ¦ Oak Lodge ¦ — ¦
inns | | ¦ ¦ Crown Inn ¦ Mill House ¦\n¦-¦-¦-¦\n¦ Price ¦ £80 ¦ £95 ¦ | ¦ Price ¦ £95 ¦ £80 ¦
inns | Is Mill House in York? | Yes! It is. Mill House is in Leeds. | =Mill House is in Leeds.
inns | Is Mill House in York? | Yes, it's in Leeds. | Leeds ; -Yes
inns | Does Crown Inn have wifi? | Unfortunately it doesn't. | -doesn't
inns | Is Mill House £90? | No. Mill House is £80. | ok
inns | Is Mill House in Leeds? I am staying 3 nights. | Yes. | ok
inns | | Mill House is in York, just like Crown Inn. | Leeds ; -just like
inns | | Aire Lodge and Mill House have 13 rooms in total. | ok
inns | | Mill House has 5 rooms, up from 3 in 2020. | ok
inns | How much is Mill House? | It is £80. A railcard takes a third off, so you'd pay £53. | ok
inns | How much is Mill House? | I'd suggest raising its price to £90. | ok
inns | | Mill House is £80, which works out at £20 each for 4. | ok
inns | | On Sundays, Crown Inn opens at 7am. | Mon-Sat
inns | | Mill House: 电话：555-0102 | ok
inns | Which inns are in Leeds? | There are two inns in Leeds: Aire Lodge and Crown Inn. | York
inns | Which inn has the most rooms? | Crown Inn has the most rooms (12). 2 with no rooms are left out. | ok
inns | Has Mill House a pool? | What I do have: city, price, wifi and rooms. | ok
dishes | | Leek Soup has 1,210 calories and weighs 350.5 g. | ok
dishes | | Leek Soup is gluten free. Squid Rings is free from almonds. | ok
dishes | | Nut Torte is eggs-free. | -free
dishes | | Nut Torte contains almonds, celery and wheat. | -celery
dishes | | The population of Leek Soup is 21 million. | 17661452
dishes | | There's no booking fee for Nut Torte. | £3
dishes | | There's no booking fee for Squid Rings. | ok
dishes | | Leek Soup is unfurnished. | -unfurnished
dishes | | Squid Rings isn't gluten free or furnished. None of the others are furnished. | ok
harvests | | Elm went from 41 tonnes in 1990 to 47 tonnes in 1991, a gain of 6 tonnes. | ok
harvests | And in 1991? | ¦ Farm ¦ Tonnes ¦\n¦-¦-¦\n¦ Elm ¦ 47 ¦\n¦ Ash ¦ 23 ¦ | ¦ Elm ¦ 47 ¦ ; ¦ Ash ¦ 29 ¦
harvests | | In 1991, Ash had the most tonnes. | Elm ; -Ash had
茶馆 | 半山堂支持停车吗？ | 支持的！半山堂可以停车。 | -支持的
茶馆 | | 听松阁人均120元，建议提前1小时排队。 | ok
crew | Who is Cy Lark's manager? | I have no deputy for Bo Finch. | ok
crew | | Bo Finch manages Cy Lark and reports to Ann Reed. | ok
crew | | Bo Finch manages Ann Reed. | Bo Finch's manager is Ann Reed
crew | | Bo Finch doesn't have a manager. | Ann Reed ; -doesn't
crew | How long may Bo Finch work? | Bo Finch must not exceed 12 hours a day. | 8 h ; -12
crew | | The maximum for Bo Finch is 8 hours per week. | -week
harvests | | In 1991, Elm had 47 tonnes. | ok
harvests | | In 1991, Elm had 41 tonnes. | 47 ; -41
茶馆 | 云水间打八折后人均多少？ | 云水间人均210元，打八折后是168元。 | ok
茶馆 | | 听松阁位于拱墅区。 | =听松阁位于西湖区。
茶馆 | | 听松阁的店长是张伟。 | =听松阁的店长是周明。
茶馆 | | 听松阁和半山堂的店长都是周明。 | 李红梅 ; -都是
茶馆 | 半山堂能停车吗？ | 可以，半山堂可以停车。 | 否 ; -可以，
茶馆 | | 西湖区共有3家茶馆。 | 2 ; -3
茶馆 | | 人均最高的是云水间。 | ok
茶馆 | 湘味居人均多少？ | 湘味居的人均是85元。 | 没有 ; -85
"""


@pytest.fixture(scope="module")
def check(tmp_path_factory):
    tools = {}
    for name, rows in TABLES.items():
        path = tmp_path_factory.mktemp("tables") / f"{name}.csv"
        path.write_text(rows, encoding="utf-8")
        linker = Linker(graph := Graph.load(path))
        tools[name] = linker, plain_verifier(graph, linker)

    def check(draft, question="", table="inns"):
        linker, verifier = tools[table]
        return verifier.check(linker.link([Turn(question, True)] if question else []), draft)

    return check


@pytest.mark.parametrize("line", CASES.strip().splitlines())
def test_draft(check, line):
    table, question, draft, wanted = (
        p.strip().replace("¦", "|").replace(r"\n", "\n") for p in line.split("|")
    )
    verdict = check(draft, question, table)
    assert verdict.ok == (wanted == "ok") == (verdict.text == draft), verdict
    assert verdict.ok == all(claim.status in ("supported", "unchecked") for claim in verdict.claims)
    assert check(verdict.text, question, table).ok, verdict
    if wanted.startswith("="):
        assert verdict.text == wanted[1:]
    elif wanted != "ok":
        for piece in wanted.split(" ; "):
            assert (piece.removeprefix("-") in verdict.text) != piece.startswith("-"), verdict


def test_each_claim_has_its_span_status_reason_and_facts(check):
    draft = "🙂 Crown Inn is in York. It has 21 rooms. Its email is desk@crown.example. The moon is made of cheese."
    verdict = check(draft)
    assert [(draft[slice(*claim.span)], claim.status) for claim in verdict.claims] == [
        ("York", "supported"),
        ("21", "contradicted"),
        ("desk@crown.example", "unsupported"),
        ("The moon is made of cheese", "unchecked"),
    ]
    wrong = verdict.to_dict()["claims"][1]
    assert wrong["facts"] == [
        {"head": "Crown Inn", "relation": "rooms", "tail": "12", "source": "inns.csv:4"}
    ]
    assert [repair.reason for repair in verdict.repairs] == [claim.reason for claim in verdict.claims[1:3]]


@pytest.mark.parametrize(
    ("texts", "draft", "mended"),
    [
        (["What is the phone of Mill House?", "555-0102.", "What is its price?"], "It is £70.", "It is £80."),
        (
            ["Where is Mill House?", "Leeds.", "Which inns are in York?"],
            "It has 12 rooms.",
            "It has 12 rooms.",
        ),
    ],
)
def test_the_bot_takes_the_subject_from_the_state_of_the_conversation(tmp_path, texts, draft, mended):
    (path := tmp_path / "inns.csv").write_text(TABLES["inns"], encoding="utf-8")
    messages = [{"role": ("user", "assistant")[n % 2], "content": text} for n, text in enumerate(texts)]
    assert Bot(Graph.load(path)).verify(messages, draft).text == mended


def test_each_of_many_faults_is_a_repair_until_checking_stops(check):
    assert len(check("Crown Inn is in Hull.\n" * 60).repairs) == 60
    draft = "Crown Inn is in Hull.\n" * (MOST_FAULTS + 5)
    verdict = check(draft)
    assert verdict.text == "Crown Inn is in York.\n" * MOST_FAULTS + STOPPED["en"]
    assert (verdict.claims[-1].status, verdict.claims[-1].span) == (
        "unchecked",
        (22 * MOST_FAULTS, len(draft)),
    )


STATEMENTS = [
    "{name} is in {city}.",
    "{name} costs {price} and has {rooms} rooms.",
    "The price of **{name}** is {price}.",
    "With {rooms} rooms, {name} is located in {city}.",
    "{name} opened on {opened}. It is open {hours}.",
    "\n- {name}: {price}, {city}\n",
    "{name}'s turnover is {turnover}.",
    "{name} is not in Bristol, and has fewer than 20 rooms.",
    "\n\n| Inn | Rooms | Price |\n|---|---|---|\n| {name} | {rooms} | {price} |\n\n",
    "\n\n| | {name} |\n|---|---|\n| City | {city} |\n\n",
]
UNRELATED = [
    "See you at 2pm on Friday!",
    "A taxi costs about £15.",
    "In an emergency, call 999.",
    "Apollo 11 landed in 1969.",
    "The walk takes 20 minutes.",
    "Hope that helps!",
    "Breakfast is £9 extra.",
    "Here are 3 tips.",
    "Trains from York run every 30 minutes.",
    "Would you like 2 rooms?",
]


def test_true_statements_among_unrelated_sentences_are_never_changed(check):
    header, *rows = (line.split(",") for line in TABLES["inns"].splitlines())
    chance = random.Random(0)
    for _ in range(200):
        told = [dict(zip(header, row, strict=True)) for row in chance.choices(rows, k=chance.randint(1, 3))]
        parts = [chance.choice(STATEMENTS).format(**row) for row in told] + chance.sample(UNRELATED, 3)
        chance.shuffle(parts)
        question = chance.choice(["", "Tell me about {name}.", "Where is {name}?"]).format(**told[0])
        verdict = check(" ".join(parts), question)
        assert verdict.ok, (question, parts, verdict.repairs)
        assert sum(claim.status == "supported" for claim in verdict.claims) >= len(told), verdict
