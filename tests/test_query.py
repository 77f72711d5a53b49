"""Running queries: written ones, and seeded random ones against plain Python."""

from datetime import date

import pytest
import query_world
from postgres import load_live
from query_world import World

from krpds.errors import KrpdsError
from krpds.query.running import run
from krpds.query.tree import read_query

TODAY = date(2025, 6, 2)
INNS = """name,city,price,weight,opened,built,wifi,hours,notes
Aire Lodge,Leeds,£70,500 g,2024-03-05,1990,yes,Mon-Fri 9:00-17:00,Quiet rooms above the river. There is a sauna in the garden.
Mill House,Leeds,£85.10,1.4 kg,2023-04-20,2001,no,Tue-Sun 10:00-20:00,An old mill with thick walls and a small library of maps.
Crown Inn,York,£85.10,2 kg,2024-04-01,1890,yes,ask at the desk,Two saunas and a pool stand beside the old coaching yard.
Quay Rest,Hull,,900 g,,2001,,Mon-Sun 8:00-22:00,Boats pass the windows of every room from dawn until dusk.
"""  # noqa: E501


@pytest.fixture(scope="module", params=[query_world.load, load_live], ids=["files", "postgresql"])
def load(request):
    return request.param


@pytest.fixture(scope="module")
def inns(tmp_path_factory, load):
    return load(tmp_path_factory.mktemp("inns"), inns=INNS)


def result_of(graph, kind="inns", **query):
    return run(read_query({"kind": kind, **query}), graph.store, TODAY)


def has(path, op, value=None, **more):
    return {"path": path.split(), "op": op, "value": value, **more}


def of(name, *select):
    return {"kind": "inns", "where": [{"value": name}], "select": list(select)}


@pytest.mark.parametrize("seed", range(3))
def test_random_queries_agree_with_plain_python(tmp_path, seed, load):
    world = World(tmp_path, seed, load)
    found, tried = 0, 25 if world.graph.store.is_live else 120
    for _ in range(tried):
        query = world.query()
        rows, total = world.rows(query)
        with world.graph.store.reading():
            got = run(read_query(query), world.graph.store, TODAY).to_dict()
        width = len(rows[0]) if rows else 0
        rounded = [[round(c, 9) if isinstance(c, float) else c for c in row[:width]] for row in got["rows"]]
        assert (rounded, got["total"]) == (rows, total), query
        found += bool(rows)
    assert found > 0.4 * tried


@pytest.mark.parametrize(
    ("condition", "initials"),
    [
        (has("city", "=", " LEEDS"), "AM"),
        (has("city", "=", "Leeds' OR 1=1 --"), ""),
        (has("", "!=", {"record": "Mill House"}), "ACQ"),
        (has("", "contains", "house"), "M"),
        ({"any": [has("", "=", "quay rest"), has("", "=", "Mill House"), has("", "=", "Ritz")]}, "MQ"),
        ({"any": [has("", "=", {"record": "Crown Inn"}), has("", "=", {"record": "Aire Lodge"})]}, "AC"),
        ({"not": {"any": [has("city", "=", "York"), has("city", "=", "Hull")]}}, "AM"),
        (has("weight", ">", 1, unit="kg"), "MC"),
        (has("weight", "=", 1400, unit="g"), "M"),
        (has("price", "!=", 70), "MC"),
        ({"not": has("price", "=", 70)}, "MCQ"),
        (has("opened", "=", 2024), "AC"),
        (has("opened", "=", "--04"), "MC"),
        (has("opened", "<", "2024-03"), "M"),
        (has("opened", ">", "2024-03"), "C"),
        (has("built", "=", "2001"), "MQ"),
        (has("built", "<", "1990-06-01"), "C"),
        (has("wifi", "=", False), "M"),
        (has("notes", "contains", "sauna"), "AC"),
        (has("hours", "open", "Mon 16:00"), "AQ"),
        ({"not": has("hours", "open", "Mon 16:00")}, "M"),
        (has("weight", ">", of("Quay Rest", ["weight"])), "MC"),
        (has("price", "<", {"kind": "inns", "select": [{"aggregate": "average", "path": ["price"]}]}), "A"),
        (has("city", "!=", {"kind": "inns", "where": [has("wifi", "=", True)], "select": [["city"]]}), "Q"),
        (has("price", ">", of("Quay Rest", ["price"])), ""),
    ],
)
def test_a_condition(inns, condition, initials):
    assert "".join(record.name[0] for record in result_of(inns, where=[condition]).records) == initials


@pytest.mark.parametrize(
    ("name", "test", "verdict"),
    [
        ("Aire Lodge", has("wifi", "=", True), True),
        ("Mill House", has("wifi", "=", True), False),
        ("Quay Rest", has("wifi", "=", True), None),
        ("Quay Rest", {"not": has("wifi", "=", True)}, None),
        ("Quay Rest", has("price", "empty"), True),
        ("Quay Rest", {"all": [has("wifi", "=", True), has("city", "=", "York")]}, False),
        ("Crown Inn", has("hours", "open", "Mon"), None),
        ("Mill House", has("hours", "open", "Mon"), False),
        ("Aire Lodge", has("price", "<", of("Mill House", ["price"])), True),
        ("Aire Lodge", has("price", "<", of("Quay Rest", ["price"])), None),
        ("Nowhere", has("wifi", "=", True), None),
    ],
)
def test_what_the_data_does_not_settle_has_no_verdict(inns, name, test, verdict):
    assert result_of(inns, where=[{"value": name}], test=[test]).verdict is verdict


def test_a_ranking_keeps_ties_and_counts_what_it_leaves_out(inns):
    result = result_of(inns, order={"path": ["price"], "descending": True}, limit=1)
    assert result.to_dict() == {
        "columns": ["inns", "price"],
        "rows": [["Mill House", "£85.10"], ["Crown Inn", "£85.10"]],
        "total": 2,
    }
    assert (result.matched, result.lacking) == (4, 1)
    assert result.rows[0].entries[1].values[0].steps[0].triple.source.endswith(("inns.csv:3", ":inns:0.2"))


def test_figures_are_tidy_and_may_be_of_the_top_few(inns):
    total = [{"aggregate": "sum", "path": ["price"]}]
    assert result_of(inns, select=total).to_dict()["rows"] == [[240.2]]
    assert result_of(inns, select=total, order={"path": ["built"]}, limit=2).to_dict()["rows"] == [[155.1]]


def test_dates_are_grouped_per_year_or_month(inns):
    count = {"group": ["opened"], "select": [{"aggregate": "count"}]}
    years = result_of(inns, per="year", **count)
    assert (years.to_dict()["rows"], years.lacking) == ([["2023", 1], ["2024", 2]], 1)
    busiest = result_of(inns, per="year", order={"aggregate": "count", "descending": True}, limit=1, **count)
    assert busiest.to_dict()["rows"] == [["2024", 2]]
    latest = result_of(inns, per="month", order={"descending": True}, limit=2, **count)
    assert latest.to_dict()["rows"] == [["2024-04", 1], ["2024-03", 1]]


def test_distinct_values(inns):
    assert result_of(inns, select=[["city"]], distinct=True).to_dict()["rows"] == [
        ["Leeds"],
        ["York"],
        ["Hull"],
    ]
    pairs = result_of(inns, select=[["price"], ["built"]], distinct=True, where=[has("built", "=", 2001)])
    assert pairs.to_dict()["rows"] == [["£85.10", "2001"], [None, "2001"]]


def test_a_result_says_whom_it_is_about(tmp_path, load):
    world = World(tmp_path, 0, load)
    items = result_of(world.graph, "items", select=[["maker"]])
    assert {record.kind for record in items.records} == {"items"}
    assert {record.kind for record in items.answers} == {"makers"}
    groups = result_of(world.graph, "items", group=["maker"], select=[["maker", "staff"]])
    assert groups.answers == items.answers
    staff = {maker["name"][0]: str(maker["staff"][0]) for maker in world.kinds["makers"]}
    assert all(staff[name] == number for name, number in groups.to_dict()["rows"])


def test_links_nested_past_what_sqlite_parses_give_no_traceback(tmp_path, load):
    world, part = World(tmp_path, 0, load), has("price", ">", 1)
    for _ in range(6):
        part = {"path": ["maker", "~items.maker"], "some": [part]}
    try:
        assert result_of(world.graph, "items", test=[part]).total == 24  # from version 3.46 on
    except KrpdsError as error:
        assert "too many links" in str(error)


def test_an_empty_cell_has_no_values(inns):
    assert not run(read_query(of("Quay Rest", ["price"])), inns.store, TODAY).has_values
    assert run(read_query(of("Quay Rest", ["price"], ["city"])), inns.store, TODAY).has_values


def test_many_by_many_is_refused_before_it_is_paired(tmp_path, load):
    pegs = "name,box\n" + "".join(f"peg {n},{'Oak' if n else 'Ash'} Box\n" for n in range(1200))
    graph = load(tmp_path, pegs=pegs, boxes="name,shelf\nOak Box,top\nAsh Box,low\n")
    order = {"aggregate": "count", "path": ["box", "~box"]}
    with pytest.raises(KrpdsError, match="1,437,602 pairs"):
        result_of(graph, "pegs", order=order)
    with pytest.raises(KrpdsError, match="1,437,602 pairs"):
        result_of(graph, "pegs", group=order["path"])
    assert result_of(graph, "pegs", where=[has("box", "=", "Ash Box")], order=order).total == 1
    assert result_of(graph, "pegs", group=["box"], order=order).total == 2


def test_rows_are_cut_and_counted_and_an_inner_query_is_not(tmp_path, load):
    graph = load(tmp_path, pegs="name,size\n" + "".join(f"peg {n},{n + 2}\n" for n in range(1200)))
    result = result_of(graph, "pegs", where=[has("", "=", {"kind": "pegs", "where": [has("size", ">", 51)]})])
    with graph.store.reading():
        assert (len(result.rows), result.total) == (1000, 1150)
    with pytest.raises(KrpdsError, match="seconds"):
        run(read_query({"kind": "pegs"}), graph.store, TODAY, seconds=0)


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ({"kind": "pubs"}, "no kind 'pubs'"),
        ({"select": [["stars"]]}, "'stars'"),
        ({"select": [["city", "mayor"]]}, "no link"),
        ({"where": [has("weight", ">", 1, unit="km")]}, "'km' does not convert"),
        ({"where": [has("city", "<", 3)]}, "holds text"),
        ({"where": [has("opened", "<", "soon")]}, "holds dates"),
        ({"where": [has("built", "=", "2001-03")]}, "only years"),
        ({"where": [has("city", "=")]}, "needs a value"),
        ({"where": [has("hours", "open", "teatime")]}, "needs a moment"),
        ({"where": [has("", "=", {"record": "Ritz"})]}, "no record 'Ritz'"),
        ({"where": [has("price", "<", {"kind": "inns", "select": [["price"]]})]}, "one value"),
        ({"select": [{"aggregate": "sum", "path": ["city"]}]}, "of type text"),
        ({"select": [["city"], {"aggregate": "count"}]}, "needs a `group`"),
        ({"group": ["city"], "per": "year"}, "holds no dates"),
        ({"where": [{"any": []}]}, "a filter or more"),
        ({"per": "year"}, "needs a `group`"),
        ({"group": ["city"], "select": [["price"]]}, "through the group"),
        ({"where": [has("city", "like", "L")]}, "'where.0.op'"),
        ({"where": [{"any": [{"not": {"paths": []}}]}]}, "'where.0.any.0.not.paths': there is no such field"),
        ({"where": [has("price", "<", {"kind": "inns", "limit": 0})]}, "'where.0.value.limit'"),
        ({"where": [has("city", "=", "\ud800")]}, "Unicode"),
        ({"where": [has("price", "=", 10**400)]}, "too large"),
        ({"where": [has("city", "empty")] * 400}, "1,000 parts"),
    ],
)
def test_an_invalid_query_gets_one_line_with_its_cause(inns, query, cause):
    with pytest.raises(KrpdsError) as error:
        result_of(inns, **query)
    assert cause in str(error.value) and "\n" not in str(error.value)


@pytest.mark.parametrize(
    "text",
    ["", "[1]", "{}", "[" * 5000, '{"kind": "a", "where": [' + '{"not":' * 30 + "{}" + "}" * 30 + "]}"],
)
def test_text_that_is_no_query_is_refused(text):
    with pytest.raises(KrpdsError):
        read_query(text)


def test_a_query_comes_back_from_its_json(tmp_path):
    world = World(tmp_path, 1)
    for query in (read_query(world.query()) for _ in range(100)):
        assert read_query(query.to_dict()) == query
