"""A live database: what is read of it, that no reply is stale, and what an outage does."""

import json
import logging
import os
import signal
from pathlib import Path

import pytest
from fastapi.testclient import TestClient
from postgres import PASSWORD, postgres

from krpds import Bot, Graph, KrpdsError
from krpds.errors import Unavailable
from krpds.server.app import create_app
from krpds.store.database import TooSlow
from krpds.store.live import graph as live_graph
from krpds.store.live import layout, sampling, server

SHOP = (Path(__file__).parent / "samples" / "shop.sql").read_text(encoding="utf-8")
INNS = """
CREATE TABLE owners (id int PRIMARY KEY, name text, town text);
INSERT INTO owners VALUES (1, 'Greta Holm', 'Ripon'), (2, 'Idris Cole', 'Otley');
CREATE TABLE inns (id int PRIMARY KEY, name text, city text, phone text, price int, built int, owner_id int);
INSERT INTO inns VALUES (1, 'Aire Lodge', 'Leeds', '0113 496 0101', 70, 1990, 1),
    (2, 'Mill House', 'Leeds', '0113 496 0102', 85, 2001, 2),
    (3, 'Crown Inn', 'York', '01904 496 103', 95, 1890, 2)
"""
PEOPLE = """
CREATE TABLE members (id int PRIMARY KEY, name text, city text, phone text, nickname text);
INSERT INTO members SELECT n, 'Pat ' || initcap(translate(n::text, '0123456789', 'aeioubdklm')) || 'son',
    CASE WHEN n = 600 THEN 'Truro' WHEN n = 601 THEN 'LEEDS.' WHEN n % 2 = 0 THEN 'Leeds' ELSE 'York' END,
    '0113 496 ' || lpad(n::text, 4, '0'), CASE WHEN n = 700 THEN 'Patch' END FROM generate_series(1, 1200) n;
UPDATE members SET name = 'Nadia Okafor' WHERE id = 650;
UPDATE members SET name = 'Tunde Okafor' WHERE id = 2;
CREATE TABLE loans (id int PRIMARY KEY, member_id int REFERENCES members, fee numeric(6, 2));
INSERT INTO loans SELECT 10000 + n, 401 + n % 20, 0.10 FROM generate_series(1, 1200) n
"""


def opened(script, **options):
    database = postgres().create(script)
    return Graph.load(postgres().url(database), **options), lambda sql: postgres().execute(database, sql)


@pytest.fixture(scope="module")
def shop():
    return Bot(opened(SHOP)[0])


@pytest.fixture
def inns():
    graph, execute = opened(INNS)
    return Bot(graph), execute


def rows(bot, kind, **query):
    return bot.query({"kind": kind, **query}).result["rows"]


def has(path, value, op="="):
    return [{"path": path.split("/") if path else [], "op": op, "value": value}]


def figure(function, *path):
    return [{"aggregate": function, "path": path}]


def conversation(*texts):
    return [{"role": ("user", "assistant")[n % 2], "content": text} for n, text in enumerate(texts)]


@pytest.mark.parametrize(
    ("kind", "query", "expected"),
    [
        ("Products", {"select": figure("sum", "price")}, [[1187.6]]),
        ("Products", {"where": has("price", 1000, ">"), "select": [["price"]]}, [["Oak Stool", "$1,085.00"]]),
        ("Products", {"where": has("Weight (kg)", 2, "<")}, [["Copper Kettle"]]),
        ("Products", {"where": has("rating", 4.1)}, [["Copper Kettle"]]),
        ("Products", {"select": figure("average", "rating")}, [[3.9]]),
        ("Products", {"where": has("tags", "Gift Idea")}, [["Copper Kettle"], ["Wool Blanket"]]),
        ("Products", {"where": has("specs size litres", 1, ">")}, [["Copper Kettle"]]),
        ("Products", {"where": has("~customers.product", "zoe brandt")}, [["Oak Stool"]]),
        ("customers", {"where": has("is_member", False)}, [["Ann Lee"]]),
        ("customers", {"where": has("city", "GIESSEN", "contains")}, [["Zoë Brandt"]]),
        ("customers", {"group": ["city"], "select": figure("count"), "limit": 1}, [["Leeds", 2]]),
        ("customers", {"where": has("", {"record": "order 5001"})}, []),
        ("orders", {"where": has("placed_at", "2024-03")}, [["order 5001"]]),
        ("orders", {"where": has("status", "open"), "select": [["total"]]}, [["order 5002", "1145.10"]]),
        ("orders", {"group": ["customer"], "select": figure("count")}, [["Ann Lee", 1], ["Omar Haddad", 2]]),
        (
            "order_lines",
            {"where": has("order/customer/city", "leeds"), "select": figure("sum", "quantity")},
            [[5]],
        ),
        ("returns", {"select": figure("sum", "order line", "quantity")}, [[3]]),
        (
            "product_sales",
            {"where": has("product/rating", 4, ">"), "select": figure("sum", "units_sold")},
            [[3]],
        ),
        ("deliveries", {"where": has("driver", "Priya"), "select": figure("sum", "parcels")}, [[24]]),
        ("deliveries", {"select": figure("most", "day")}, [["2024-03-07"]]),
        ("depot_orders", {"where": has("100% cost", 500, "<")}, [["PO-2"]]),
    ],
)
def test_each_type_and_shape_of_table_is_asked(shop, kind, query, expected):
    assert rows(shop, kind, **query) == expected


def test_what_cannot_be_read_is_left_out_and_noted(shop):
    notes, everything = "\n".join(shop.graph.notes), json.dumps([*shop.graph, shop.graph.schema()])
    assert "left out 'photo'" in notes and "refunds: holds no rows" in notes and "may not read 1 of" in notes
    assert "Karl Weiss" in everything and "shop" not in everything
    assert not any(word in everything + notes for word in ("salar", "pin-"))


def test_the_page_browses_it(shop):
    with TestClient(create_app(shop), base_url="http://127.0.0.1") as client:
        table = client.get("/api/table?kind=orders&q=omar&sort=total&descending=true").json()
        assert [row["record"] for row in table["rows"]] == ["order 5002", "order 5003"]
        by_link = client.get("/api/table?kind=orders&sort=customer&limit=1").json()
        assert (by_link["rows"][0]["record"], by_link["total"]) == ("order 5001", 3)
        record = client.get("/api/record?name=Omar Haddad").json()
        assert {part["step"]: part["total"] for part in record["relations"]}["~orders.customer"] == 2
        assert client.get("/api/search?q=496 102").json()["matches"][0]["record"] == "Ann Lee (York)"
        assert client.get("/api/entities?q=kettle").json()["entities"][0] == "Copper Kettle"
        assert client.get("/api/neighbourhood?name=Oak Stool").json()["total"] == 9
        assert client.get("/api/graph").json()["examples"]
        assert "named by" in client.get("/api/data").json()["kinds"]["customers"]["notes"][0]
        assert client.get("/api/search?q=%00%25").json()["matches"] == []


def test_no_reply_of_any_kind_is_stale(inns):
    bot, execute = inns
    companion = Bot(bot.graph, style="companion")
    asked = [
        "What is the phone number of Mill House?",
        "Tell me about Mill House",
        "Tell me about Idris Cole",
        "What is the town of the owner of Mill House?",
        "Which inns were built in 1850?",
    ]
    draft = "The phone number of Mill House is 0113 496 0102."

    def everything():
        return json.dumps([talker.reply(text).to_dict() for text in asked for talker in (bot, companion)])

    old = ("0113 496 0102", "Otley")
    assert all(value in everything() for value in old) and bot.verify([], draft).ok
    first = bot.reply(asked[0]).text
    execute("UPDATE inns SET phone = '0113 496 0999' WHERE id = 2")
    execute("UPDATE owners SET town = 'Ilkley' WHERE id = 2")
    now = everything()
    assert "0113 496 0999" in now and "Ilkley" in now and not any(value in now for value in old)
    assert bot.verify([], draft).text == draft.replace("0102", "0999")
    assert bot.verify(conversation(asked[0]), first).text == first.replace("0102", "0999")
    execute("UPDATE inns SET price = 99 WHERE id = 2")
    execute("INSERT INTO inns VALUES (4, 'Quay Rest', 'Hull', NULL, 60, 2020)")
    assert "99" in bot.reply(conversation(asked[0], first, "What is its price?")).text
    assert "2020" in bot.query({"kind": "inns", "where": has("built", 1850), "select": [["price"]]}).text


def test_names_that_come_and_go(inns):
    bot, execute = inns
    execute("""INSERT INTO inns VALUES (4, 'Quay Rest', 'Hull', '01482 496 104');
        INSERT INTO inns VALUES (5, 'Crown Inn', 'Bath', '01225 496 105');
        UPDATE inns SET name = 'River Lodge' WHERE id = 1""")
    assert "01482 496 104" in bot.reply("What is the phone number of quay rest?").text
    assert bot.reply("How many inns are in Hull?").result["rows"] == [[1]]
    assert "0113 496 0101" in bot.reply("What is the phone number of River Lodge?").text
    assert not bot.reply("What is the phone number of Aire Lodge?").facts
    assert bot.reply("What is the phone number of Crown Inn?").choices == (
        "Crown Inn (York)",
        "Crown Inn (Bath)",
    )


def test_the_index_is_renewed_and_follows_the_tables(inns, monkeypatch):
    bot, execute = inns
    monkeypatch.setattr(live_graph, "_WAIT_SECONDS", 60)
    execute("ALTER TABLE inns DROP COLUMN built")
    with pytest.raises(KrpdsError, match="refused a query"):
        bot.reply("What is the price of Mill House?")
    assert "85" in bot.reply("What is the price of Mill House?").text
    execute("ALTER TABLE inns ADD COLUMN rooms int DEFAULT 14")
    monkeypatch.setattr(live_graph, "FRESH_SECONDS", 0)
    monkeypatch.setattr(live_graph, "_IDLE", 0)
    assert "14" in bot.reply("How many rooms does Mill House have?").text
    renewed = bot.graph
    assert renewed.newest(wait=True) is renewed


def test_a_table_too_large_to_index_is_asked_whole(monkeypatch):
    monkeypatch.setattr(sampling, "MOST_ROWS", 500)
    bot = Bot(opened(PEOPLE)[0])
    assert not bot.graph.indexed.store.named("Nadia Okafor") and "of 1,200" in bot.graph.notes[0]
    assert "0113 496 0650" in bot.reply("What is the phone number of nadia okafor?").text
    assert set(bot.reply("What is the phone number of Okafor?").choices) == {"Nadia Okafor", "Tunde Okafor"}
    assert "0113 496 0651" in bot.reply("What is the phone number of member 651?").text
    assert "0.10" in bot.reply("What is the fee of loan 10600?").text
    assert bot.reply("How many members are in Truro?").result["rows"] == [[1]]
    assert rows(bot, "members", where=has("city", "leeds"), select=figure("count")) == [[600]]
    assert rows(bot, "loans", where=has("member/city", "York"), select=figure("sum", "fee")) == [[60]]
    assert rows(bot, "members", where=has("nickname", "Patch"), select=figure("count")) == [[1]]
    monkeypatch.setattr(layout, "SCANNED", 1000)
    assert "0113 496 0650" in Bot(bot.graph).reply("What is the phone number of Nadia Okafor?").text


def test_a_hidden_column_or_key_shows_nowhere(tmp_path):
    schema = tmp_path / "schema.toml"
    schema.write_text("version = 1\n[tables.staff.columns]\nssn = { hide = true }\n")
    script = "CREATE TABLE staff (ssn text PRIMARY KEY, name text, role text); INSERT INTO staff VALUES "
    graph, _ = opened(f"{script}('QQ-123', 'Ann Lee', 'cook'), ('QQ-456', 'Ann Lee', 'cook')", schema=schema)
    assert len(list(graph)) == 2 and "QQ" not in json.dumps([*graph, graph.schema(), graph.warnings])


def test_it_only_reads_and_is_stopped_in_time():
    graph, execute = opened(f"""{INNS}; CREATE TABLE visits (n int); GRANT ALL ON visits TO reader;
        CREATE FUNCTION noted() RETURNS int AS 'INSERT INTO visits VALUES (1) RETURNING n' LANGUAGE sql;
        CREATE VIEW noting AS SELECT noted() AS n""")
    assert "read-only transaction" in "".join(graph.notes) and not execute("SELECT * FROM visits")
    database = graph.store.server.address.path
    store = Graph.load(f"{postgres().url(database)}?timeout=2").store
    with postgres().connect(database) as owner, owner.transaction():
        owner.execute("LOCK inns")
        with store.reading():
            with pytest.raises(TooSlow, match="after 1 seconds"):
                store.execute(store.records_of("inns").select(), 5)
            assert store.labelled("Greta Holm")


def test_an_outage_is_an_error_until_it_ends(inns, caplog, monkeypatch):
    bot, _ = inns
    body = {"messages": conversation("What is the price of Mill House?")}
    monkeypatch.setattr(logging.getLogger("krpds.server"), "propagate", True)
    with TestClient(create_app(bot), base_url="http://127.0.0.1") as client:
        assert "85" in client.post("/api/reply", json=body).json()["text"]
        postgres().stop()
        try:
            for ask in (lambda: bot.reply("Tell me about Mill House"), lambda: bot.verify([], "It is 85.")):
                with pytest.raises(Unavailable, match=r"127\.0\.0\.1.*not available \(Connection refused"):
                    ask()
            failed = [client.post("/api/reply", json=body), client.get("/api/record?name=Mill House")]
            assert [response.status_code for response in (*failed, client.get("/ready"))] == [503] * 3
            assert "not available" in caplog.text and PASSWORD not in caplog.text
        finally:
            postgres().start()
        assert "85" in client.post("/api/reply", json=body).json()["text"]


def test_an_outage_within_a_turn_is_not_swallowed(inns):
    bot, execute = inns
    with pytest.raises(Unavailable), bot.graph.store.reading():
        execute("SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE usename = 'reader'")
        with pytest.raises(KrpdsError):
            bot.graph.outgoing("Mill House")
    assert bot.graph.outgoing("Mill House")["price"][0].tail == "85"


def test_a_connection_that_has_stopped_answering_is_replaced(inns, monkeypatch):
    bot, execute = inns
    monkeypatch.setattr(server, "PATIENCE", 1)
    ((process,),) = execute(
        "SELECT pid FROM pg_stat_activity WHERE usename = 'reader' AND datname = current_database()"
    )
    os.kill(process, signal.SIGSTOP)
    try:
        assert rows(bot, "inns", select=figure("count")) == [[3]]
    finally:
        os.kill(process, signal.SIGCONT)
