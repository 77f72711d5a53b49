from datetime import date, datetime, time, timedelta

import openpyxl
import pytest

from krpds import Graph, KrpdsError
from krpds.readers import excel_limits


@pytest.fixture
def book():
    workbook = openpyxl.Workbook()
    workbook.active.title = "Shops"
    return workbook


@pytest.fixture
def load(book, tmp_path):
    def load(*rows):
        for row in rows:
            book.active.append(row)
        book.save(tmp_path / "g.xlsx")
        return Graph.load(tmp_path / "g.xlsx")

    return load


@pytest.mark.parametrize(
    ("value", "number_format", "text"),
    [
        (40.0, None, "40"),
        (0.1 + 0.2, None, "0.3"),
        (13800138000, None, "13800138000"),
        (0.00001, None, "0.00001"),
        ("010091", None, "010091"),
        (True, None, "true"),
        (10091, "000000", "010091"),
        (1.5, "0.00", "1.50"),
        (1 / 3, "0.00", "0.33"),
        (12.5, "0", "12.5"),
        (0.07, "0%", "7%"),
        (0.125, "0.0%", "12.5%"),
        (5, '0"%"', "5%"),
        (-1250.5, '"¥"#,##0.00;[Red]\\-"¥"#,##0.00', "-¥1,250.50"),
        (3, "#,##0.00\\ [$€-407]", "3.00 €"),
        (3, '_("$"* #,##0.00_);_("$"* \\(#,##0.00\\)', "$3.00"),
        (2, '0" kg"', "2 kg"),
        (1200, "0.00E+00", "1200"),
        (date(2019, 3, 5), None, "2019-03-05"),
        (datetime(2019, 3, 5), None, "2019-03-05"),
        (datetime(2019, 3, 5, 8, 30), None, "2019-03-05 08:30"),
        (time(8, 30), None, "08:30"),
        (time(17, 0, 5), None, "17:00:05"),
        (timedelta(hours=36), None, "36:00"),
    ],
)
def test_a_cell_reads_as_the_sheet_shows_it(book, load, value, number_format, text):
    sheet = book.active
    sheet["B3"], sheet["C3"], sheet["B4"], sheet["C4"] = "name", "x", "A", value
    if number_format:
        sheet["C4"].number_format = number_format
    assert list(load()) == [("A", "x", text, "g.xlsx:Shops:4")]


def test_every_sheet_is_read_in_its_own_layout(book, load):
    links = book.create_sheet("Links")
    links.append(["实体", "属性", "值"])
    links.append(["A", "near", "B"])
    book.create_sheet("About").append(["Invented shops"])
    book.create_sheet("Blank")
    graph = load(["name", "x"], ["A", 1])
    assert list(graph) == [("A", "x", "1", "g.xlsx:Shops:2"), ("A", "near", "B", "g.xlsx:Links:2")]
    assert graph.notes[2:] == ("g.xlsx:About: holds no facts: no row has more than one cell",)


def test_merged_titles_headings_and_values(book, load):
    rows = [
        ["Shops"],
        ["name", "Hours"],
        [None, "Mon", "Tue"],
        ["A", "9-5"],
        ["B", "8-4", "shut"],
        ["C", "8-1"],
    ]
    for row in rows:
        book.active.append(row)
    for cells in "A1:C1", "A2:A3", "B2:C2", "B4:C4", "C5:C6":
        book.active.merge_cells(cells)
    assert [" ".join(triple.bare) for triple in load()] == [
        *("A Mon 9-5", "A Tue 9-5", "B Mon 8-4", "B Tue shut", "C Mon 8-1", "C Tue shut")
    ]


def test_errors_and_formulas_with_no_result_are_reported(load):
    graph = load(["name", "x", "y", "z"], ["A", 1, "#DIV/0!", "=B2*2"])
    assert [triple.bare for triple in graph] == [("A", "x", "1")]
    assert "errors in C2" in graph.notes[0]
    assert "formulas in D2" in graph.notes[0]


def test_an_error_names_the_sheet_and_the_row(load):
    with pytest.raises(KrpdsError, match=r"g\.xlsx: sheet 'Shops', row 3: no name"):
        load(["name", "x"], ["A", 1], [None, 2])


def test_empty_and_damaged_workbooks(load, tmp_path):
    with pytest.raises(KrpdsError, match=r"g\.xlsx: holds no facts"):
        load()
    path = tmp_path / "g.xlsx"
    for content in path.read_bytes()[:900], b"name,x\nA,1":
        path.write_bytes(content)
        with pytest.raises(KrpdsError, match=r"g\.xlsx: not a workbook"):
            Graph.load(path)


def test_a_date_that_makes_calamine_panic_is_refused(book, load):
    book.active["A1"] = -1e300
    book.active["A1"].number_format = "yyyy-mm-dd"
    with pytest.raises(KrpdsError, match=r"g\.xlsx: not a workbook, or a damaged one"):
        load()


def test_limits(book, load, monkeypatch):
    book.active["A1"] = book.active["XFD1000000"] = "x"
    with pytest.raises(KrpdsError, match="row 1000000: the sheet spans more than the limit"):
        load()
    monkeypatch.setattr(excel_limits, "MAX_UNPACKED_BYTES", 1000)
    with pytest.raises(KrpdsError, match=r"unpacks to .* over the limit of 1,000"):
        load()
