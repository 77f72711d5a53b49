import re
from datetime import date, datetime, time, timedelta
from pathlib import Path
from zipfile import ZipFile

import openpyxl
import pytest
from openpyxl.worksheet.filters import CustomFilter, CustomFilters, FilterColumn
from saved_graphs import said

from krpds import Graph, KrpdsError
from krpds.readers.workbooks import bounds


@pytest.fixture
def book():
    workbook = openpyxl.Workbook()
    workbook.active.title = "Shops"
    return workbook


@pytest.fixture
def load(book, tmp_path):
    def load(*rows, **options):
        for row in rows:
            book.active.append(row)
        book.save(tmp_path / "g.xlsx")
        return Graph.load(tmp_path / "g.xlsx", **options)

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
        (1632960001, "00000 000000", "01632 960001"),
        (5010023, "00000-0000", "00501-0023"),
        (2025550147, "[<=9999999]###-####;(###) ###-####", "(202) 555-0147"),
        (12.5, 'General"元"', "12.5元"),
        (13800138000123, 'General"号"', "13800138000123号"),
        (-8, '0.00" Dr";0.00" Cr"', "8.00 Cr"),
        (-8, "0;[Red]0", "-8"),
        (0, '"$"0.00;("$"0.00);"$""-"', "$0.00"),
        (0.5, "#.##", "0.5"),
        (0.00004, "0.00", "0.00004"),
        (1250, '"$"#,##0_);("$"#,##0)', "$1,250"),
        (1250.5, '"$"#,##0.00_);[Red]("$"#,##0.00)', "$1,250.50"),
        (2500000, '0.0,,"M"', "2.5M"),
        (1.5, "# ?/?", "1 1/2"),
        (1, '"Yes";;"No"', "Yes"),
        (date(2019, 3, 1), "mmm yyyy", "Mar 2019"),
        (date(2019, 3, 1), "mmm-yy", "Mar-2019"),
        (date(2019, 3, 1), 'yyyy"年"m"月"', "2019年3月"),
        (date(2019, 3, 5), "dd/mm/yy", "2019-03-05"),
        (time(0, 1, 23, 450_000), "mm:ss.00", "01:23.45"),
        (time(0, 4, 5), "mm:ss", "04:05"),
        (time(1, 4, 5), "mm:ss", "01:04:05"),
        (time(20, 30), "h:mm AM/PM", "20:30"),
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
    assert "g.xlsx:About: holds no facts: no row has more than one cell" in graph.notes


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
        *("A Hours Mon 9-5", "A Hours Tue 9-5", "B Hours Mon 8-4", "B Hours Tue shut"),
        *("C Hours Mon 8-1", "C Hours Tue shut"),
    ]


def test_a_group_heading_covers_only_its_merged_columns(book, load):
    for row in [None, 2023, None, None], ["name", "in", "out", "note"], ["A", 1, 2, "x"], ["B", 3, 4, "y"]:
        book.active.append(row)
    book.active.merge_cells("B1:C1")
    assert list(load().relations) == ["2023 in", "2023 out", "note"]


def test_what_is_hidden_is_left_out_unless_asked_for(book, load):
    sheet, other = book.active, book.create_sheet("Pay")
    for row in ["name", "pin", "age", "desk"], ["A", 11, 31, 1], ["B", 12, 32, 2], ["C", 13, 33, 3]:
        sheet.append(row)
    other.append(["name", "pay"])
    other.append(["A", 900])
    other.sheet_state, sheet.row_dimensions[3].hidden, sheet["D4"].number_format = "hidden", True, ";;;"
    sheet.column_dimensions.group("B", "C", hidden=True)
    graph = load()
    assert list(graph) == [("A", "desk", "1", "g.xlsx:Shops:2")]
    assert "left out columns B, C and row 3 and D4 (hidden; --include-hidden" in graph.notes[0]
    assert graph.notes[1].startswith("g.xlsx:Pay: left out the sheet")
    assert said(load(include_hidden=True)) >= {"A|pin|11", "B|desk|2", "C|desk|3", "A|pay|900"}


@pytest.mark.parametrize(("kind", "names"), [("values", "A B"), ("comparison", "A B"), ("unused", "A")])
def test_a_row_that_only_a_filter_hides_is_data(book, load, kind, names):
    sheet = book.active
    sheet.auto_filter.ref = "A1:B4"
    if kind == "values":
        sheet.auto_filter.add_filter_column(1, ["1"])
    elif kind == "comparison":
        test = CustomFilters(customFilter=[CustomFilter("lessThan", "2")])
        sheet.auto_filter.filterColumn.append(FilterColumn(1, customFilters=test))
    for row in ["name", "floor"], ["A", 1], ["B", 2], ["C", 1]:
        sheet.append(row)
    sheet.row_dimensions[3].hidden = sheet.row_dimensions[4].hidden = True
    assert " ".join(load().entities) == names


@pytest.mark.parametrize("name", ["club.ods", "club.xls"])
def test_the_other_workbooks_read_alike(name):
    """LibreOffice saved both from one .xlsx."""
    path = Path(__file__).parent / "workbooks" / name
    assert said(Graph.load(path)) == {
        *("Ann|zip|00501-0023", "Ann|fee|$1,250.50", "Ann|share|12.5%", "Ann|since|Mar 2019"),
        *("Ann|born|1990-04-03", "Ann|lap|01:23.45", "Ann|score|12.5", "Ann|team|Reds", "Bo|team|Reds"),
        *("Bo|opens|08:30", "Bo|note|two  spaces\nand a line"),
    }
    whole = Graph.load(path, include_hidden=True)
    assert said(whole) >= {"Ann|pin|11", "Cy|pin|13", "Ann|pay|900", "Bo|score|7"}


def test_a_total_that_includes_a_hidden_row_is_known_by_its_formula(book, load, tmp_path):
    book.active.row_dimensions[3].hidden = True
    load(["name", "fee"], ["A", 1], ["B", 20], ["C", 3], ["Total", "=SUM(B2:B4)"])
    with ZipFile(tmp_path / "g.xlsx") as unsaved, ZipFile(tmp_path / "computed.xlsx", "w") as computed:
        for name in unsaved.namelist():
            computed.writestr(name, re.sub(rb"</f><v ?/>|</f><v></v>", b"</f><v>24</v>", unsaved.read(name)))
    graph = Graph.load(tmp_path / "computed.xlsx")
    assert said(graph) == {"A|fee|1", "C|fee|3"}
    assert "skipped row 5 (totals)" in graph.notes[0]


def test_a_note_beside_a_table_stays_with_its_row(load):
    graph = load(["name", "fee"], ["A", 1], ["B", 2, None, "ask first"])
    assert said(graph) == {"A|fee|1", "B|fee|2", "B|column 4|ask first"}
    assert "made up 'column 4'" in graph.notes[0]


def test_errors_and_formulas_with_no_result_are_reported(load):
    graph = load(["name", "x", "y", "z"], ["A", 1, "#DIV/0!", "=B2*2"])
    assert [triple.bare for triple in graph] == [("A", "x", "1")]
    assert "errors in C2" in graph.notes[0]
    assert "formulas in D2" in graph.notes[0]


def test_an_error_names_the_sheet_and_the_row(load):
    with pytest.raises(KrpdsError, match=r"g\.xlsx: sheet 'Shops', row 3: the triple has no head"):
        load(["head", "relation", "tail"], ["A", "r", 1], [None, "r", 2])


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
    monkeypatch.setattr(bounds, "MAX_UNPACKED_BYTES", 1000)
    with pytest.raises(KrpdsError, match=r"unpacks to .* over the limit of 1,000"):
        load()
