"""The page on data of its own: bringing it, correcting it, querying it and browsing it."""

import csv
import json
from datetime import date

import openpyxl
import pytest
from page_steps import PHONE_SCREEN, ask, go, press, reload, replied
from playwright.sync_api import expect
from test_server_support import FirstFactBot, source_in

import krpds
from krpds import Graph
from krpds.query.tree import read_query

pytest_plugins = ["page_fixtures"]

PEGS = 1030  # more than one result holds
NOTES = ["=1+1", "@x", "-5", 'Top shelf,\n"left": https://example.org/a?b=1. javascript:alert(1)']
TOWNS = ["Leeds", "York", "York"]


class QueryBot(FirstFactBot):
    """A message that is JSON is run as a query."""

    def reply(self, messages):
        text = messages[-1]["content"]
        return self.query(read_query(text), "en") if text[0] == "{" else super().reply(messages)


@pytest.fixture(scope="module")
def graph(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pegs")
    tables = {
        "pegs": [
            ["name", "town", "mass", "made", "maker", "note"],
            *(
                [f"Peg {n}", TOWNS[n % 3], n, date(2020 + n % 4, 1, 2), "Dana Whitlock", NOTES[n % 4]]
                for n in range(PEGS)
            ),
        ],
        "makers": [["name", "phone"], ["Dana Whitlock", "555-0142"], ["Omar Reyes", "555-0177"]],
        "tides": [
            ["port", "year", "height"],
            *([port, 2000 + n, f"{900 + 100 * n:,} m"] for port in ("Hull", "Goole") for n in (0, 1, 4)),
        ],
    }
    for name, rows in tables.items():
        with (folder / f"{name}.csv").open("w", newline="") as file:
            csv.writer(file).writerows(rows)
    return Graph.load(folder)


@pytest.fixture
def bot(graph):
    return QueryBot(graph)


def run(page, kind="pegs", **query):
    return ask(page, json.dumps({"kind": kind, **query}))


def give(page, name, text):
    page.set_input_files("#picker", {"name": name, "mimeType": "text/csv", "buffer": text.encode()})


def test_from_a_workbook_to_a_sourced_answer_with_the_real_bot(visit, tmp_path):
    book = openpyxl.Workbook()
    book.active.title = "Hotels"
    rows = [("Aire Lodge", "Leeds", 70), ("Mill House", "Leeds", 95), ("Crown Inn", "York", 60)]
    for row in [("name", "city", "price"), *rows, ("Quay Rest", "Hull", 110)]:
        book.active.append(row)
    book.save(tmp_path / "stays.xlsx")
    source = source_in(tmp_path / "uploads", bot=krpds.Bot)
    page = visit(source.first_load(), source=source)
    with page.expect_file_chooser() as chooser:
        press(page, "Use your own files")
    chooser.value.set_files(tmp_path / "stays.xlsx")
    expect(page.locator("#file-news")).to_have_text("stays.xlsx is ready.")
    example = replied(page, page.locator("#data-examples button").first.click)
    expect(example.locator(".sources")).to_contain_text("stays.xlsx:Hotels:")
    reply = ask(page, "Which hotels have a price under 80?")
    assert reply.locator("tbody th").all_text_contents() == ["Aire Lodge", "Crown Inn"]
    assert reply.locator(".sources").text_content() == "stays.xlsx:Hotels:2, 4"


def test_files_are_dropped_corrected_and_removed(visit, tmp_path):
    source = source_in(tmp_path / "uploads")
    page = visit(source.first_load(), source=source)
    text = "name,pier,wage\nIda Moss,North,7781\nIda Moss,South,7782\nJon Pike,South,7783\nAl Roe,East,7784\n"
    drop = "text => { const x = new DataTransfer(); x.items.add(new File([text], 'crew.csv')); return x; }"
    page.dispatch_event("body", "drop", {"dataTransfer": page.evaluate_handle(drop, text)})
    expect(page.locator("#kind-warnings")).to_contain_text("2 records are called 'Ida Moss'")
    give(page, "crew.csv", "")
    expect(page.locator("#file-error")).to_contain_text("the data is as it was. crew.csv: ")
    press(page, "Correct this table")
    page.locator("#correct-key").get_by_label("pier").check()
    press(page, "Save")
    expect(page.locator("#correction-error")).to_contain_text("cannot be the key")
    press(page, "Cancel")
    press(page, "Correct the column “pier”")
    page.fill("#correct-synonyms", "berth，jetty")
    page.fill("#correct-values", "top = North")
    press(page, "Save")
    expect(page.locator("#table thead")).to_contain_text("also called berth, jetty")
    assert source.schema.read_text().endswith(
        'pier = { synonyms = ["berth", "jetty"], values = { top = "North" } }\n'
    )
    press(page, "Correct the column “wage”")
    page.check("#correct-hide")
    press(page, "Save")
    expect(page.locator("#table")).not_to_contain_text("7781")
    press(page, "Show again: crew › wage")
    expect(page.locator("#table")).to_contain_text("7781")
    press(page, "Correct this table")
    page.check("#correct-hide")
    press(page, "Save")
    expect(page.locator("#hidden bdi")).to_have_text(["crew"])
    press(page, "Remove: crew.csv")
    press(page, "Remove")
    expect(page.locator("#size")).to_contain_text("Sample data")


def test_a_read_only_table_pages_sorts_and_searches_and_a_failed_reload_shows(visit, bot):
    source = source_in(None)
    page = visit(bot, source=source)
    page.clock.install()
    reload(page)
    go(page, "Data")
    expect(page.locator("#links :is(a, .arrow)")).to_have_text(["pegs", "maker", "makers"])
    page.locator("#kinds").get_by_role("link", name="pegs").click()
    press(page, "Next")
    expect(page.locator("#table-count")).to_have_text("26–50 of 1,030")
    for first in ("Peg 0", f"Peg {PEGS - 1}"):
        press(page, "mass")
        expect(page.locator("#table tbody th").first).to_have_text(first)
    page.fill("#table-search", "1029")
    expect(page.locator("#table-count")).to_have_text("1–1 of 1")
    assert page.locator(":is(#drop, #edit-table, button.type, #undo):visible").count() == 0
    source.fail("pegs.csv: is empty")
    page.clock.fast_forward(6000)
    expect(page.locator("#reload-failure")).to_contain_text("pegs.csv: is empty")


def test_conditions_are_changed_added_and_removed(visit, bot):
    page = visit(bot)
    where = [{"path": ["town"], "value": "Leeds"}, {"path": ["mass"], "op": "<", "value": 4}]
    reply = run(page, where=where)
    assert reply.locator(".chip .words").all_text_contents() == ["pegs", "town is Leeds", "mass is under 4"]
    assert reply.locator("tbody code").all_text_contents() == ["pegs.csv:2", "pegs.csv:5"]
    press(reply, "Change: mass is under 4")
    page.select_option("#condition-op", "<=")
    page.fill("#condition-value", "6")
    reply = replied(page, lambda: press(page, "Ask again"))
    assert reply.locator("tbody th").all_text_contents() == ["Peg 0", "Peg 3", "Peg 6"]
    reply = replied(page, lambda: press(reply, "Remove: town is Leeds"))
    assert reply.locator("tbody tr").count() == 7
    press(reply, "+ Add a condition")
    page.select_option("#condition-column", label="made")
    page.select_option("#condition-op", label="is after")
    page.fill("#condition-value", "2021-06")
    reply = replied(page, lambda: press(page, "Ask again"))
    assert reply.locator("tbody th").all_text_contents() == ["Peg 2", "Peg 3", "Peg 6"]
    ask(page, "And those?")  # the first question's conditions must not be carried on
    assert [turn.text for turn in bot.heard[-1]] == [
        reply.locator(".text").first.text_content(),
        "And those?",
    ]


def test_a_cut_list_grows_and_downloads_whole_with_no_formula(visit, bot):
    page = visit(bot)
    run(page, select=[["note"]])
    reload(page)
    for shown in (62, 112):
        press(page, "Show more")
        expect(page.locator(".result [role=status]")).to_have_text(f"{shown} of 1,030 rows")
    with page.expect_download() as download:
        press(page, "Download CSV")
    with download.value.path().open(encoding="utf-8-sig", newline="") as file:
        head, *rows = csv.reader(file)
    assert (head, [row[0] for row in rows]) == (["pegs", "note"], [f"Peg {n}" for n in range(PEGS)])
    assert [row[1] for row in rows[:4]] == ["'=1+1", "'@x", "-5", NOTES[3]]
    reload(page)
    page.route("**/api/query", lambda route: route.fulfill(json={"result": {"rows": [], "total": 5}}))
    press(page, "Download CSV")
    expect(page.locator(".result .error")).to_contain_text("The data has changed")


def test_a_group_has_bars_and_a_series_a_line(visit, bot):
    def places(reply, shape, name):
        return reply.locator(shape).evaluate_all(f"all => all.map(x => parseInt(x.getAttribute('{name}')))")

    page, count = visit(bot), [{"aggregate": "count"}]
    assert places(run(page, group=["town"], select=count), "rect", "width") == [50, 100]
    assert places(run(page, group=["made"], per="year", select=count), "circle", "cx") == [0, 33, 66, 100]
    series = run(page, "tides", where=[{"path": ["port"], "value": "Hull"}], select=[["height"]])
    assert (places(series, "circle", "cx"), places(series, "circle", "cy")) == ([0, 25, 100], [30, 23, 0])
    assert run(page, "tides", select=[["height"]]).locator("figure").count() == 0  # two ports are no one line
    total = run(page, "tides", select=[{"aggregate": "sum", "path": ["height"]}])
    assert replied(page, lambda: press(total, "Show the records")).locator("tbody tr").count() == 6


def test_records_have_addresses_and_long_lists_grow(visit, bot):
    page = visit(bot)
    go(page, "Browse")
    page.fill("#search", "whitlock")
    page.press("#search", "Enter")
    expect(page.locator("#found a").first).to_have_text("Dana Whitlock")
    press(page, "Show more")
    expect(page.locator("#found a")).to_have_count(40)
    page.locator("#found a").first.click()
    expect(page.locator("#entity-name")).to_have_text("Dana Whitlock")
    press(page, "Show more")
    expect(page.locator("#entity-facts a")).to_have_count(120)
    page.get_by_role("link", name="Peg 3", exact=True).click()
    reload(page)
    note = page.locator("#entity-facts .text", has_text="Top shelf")
    assert note.inner_text() == NOTES[3]
    assert note.locator("a").get_attribute("href") == "https://example.org/a?b=1"
    page.go_back()
    expect(page.locator("#entity-name")).to_have_text("Dana Whitlock")


def test_on_a_phone_every_view_fits_and_its_controls_are_large_enough_to_tap(visit, bot, tmp_path):
    page = visit(bot, source=source_in(tmp_path / "uploads"), **PHONE_SCREEN)
    run(page, where=[{"path": ["town"], "value": "Leeds"}], select=[["note"], ["maker"]])
    small = "all => all.filter(x => Math.min(x.offsetWidth, x.offsetHeight) < 44).map(x => x.outerHTML)"
    for view, ready in {
        "Chat": ".result",
        "Data": "#table td",
        "Browse": "#found a",
        "Verify": "#draft",
    }.items():
        go(page, view)
        expect(page.locator(ready).first).to_be_visible()
        assert page.locator(":is(button, input, nav a, .kind, #found a):visible").evaluate_all(small) == []
        assert page.locator("html, .scroller").evaluate_all(
            "all => all.every(x => x.scrollWidth <= x.clientWidth)"
        )
