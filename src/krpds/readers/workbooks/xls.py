"""Excel's workbooks from before 2007."""

import io
from collections.abc import Iterator
from pathlib import Path

import xlrd
from xlrd import compdoc

from krpds.readers.reading import Origin
from krpds.readers.workbooks.bounds import Budget
from krpds.readers.workbooks.cells import cell_text, shows_nothing
from krpds.readers.workbooks.sheet import Sheet, Span
from krpds.readers.workbooks.xlsx import BUILT_IN


def xls_sheets(data: bytes, path: Path, budget: Budget) -> Iterator[Sheet]:
    """xlrd does not tell what a filter hides, so every hidden row counts as hidden by hand."""
    try:
        _check_chains(data)
        book = xlrd.open_workbook(
            file_contents=data, formatting_info=True, ragged_rows=True, on_demand=True, logfile=io.StringIO()
        )
    except (AttributeError, TypeError, NameError) as error:
        raise ValueError(error) from error
    formats = {
        number: about.format_str or BUILT_IN.get(number, "") for number, about in book.format_map.items()
    }
    codes = [formats.get(style.format_key, "") for style in book.xf_list]
    for place in range(book.nsheets):
        try:
            read = book.sheet_by_index(place)
        except (AttributeError, TypeError, NameError) as error:
            raise ValueError(error) from error
        budget.next_sheet()
        sheet = Sheet(Origin(path, read.name), budget, read.visibility != 0)
        sheet.merged = [
            Span(top, left, bottom - 1, right - 1) for top, bottom, left, right in read.merged_cells
        ]
        sheet.hidden_rows = {number for number, about in read.rowinfo_map.items() if about.hidden}
        sheet.hidden_columns = [range(n, n + 1) for n, about in read.colinfo_map.items() if about.hidden]
        for number in range(read.nrows):
            if any(
                cells := [
                    _text(cell, codes, book.datemode, sheet, number, n)
                    for n, cell in enumerate(read.row(number))
                ]
            ):
                sheet.grid[number] = cells
        book.unload_sheet(place)
        yield sheet


def _check_chains(data: bytes) -> None:
    """xlrd would follow a loop among a small workbook's sectors for ever."""
    if data.startswith(compdoc.SIGNATURE):
        document = compdoc.CompDoc(data, logfile=io.StringIO())
        for entry in document.dirlist:
            if entry.name.lower() in ("workbook", "book") and entry.tot_size < document.min_size_std_stream:
                sector, seen = entry.first_SID, set()
                while sector >= 0:
                    if sector in seen:
                        raise ValueError("its sectors form a loop")
                    seen.add(sector)
                    sector = document.SSAT[sector]


def _text(
    cell: xlrd.sheet.Cell, codes: list[str], from_1904: bool, sheet: Sheet, row: int, column: int
) -> str:
    if cell.ctype == xlrd.XL_CELL_ERROR:
        sheet.errors.append((row, column))
        return ""
    code = codes[cell.xf_index] if cell.xf_index < len(codes) else ""
    if text := cell_text(
        bool(cell.value) if cell.ctype == xlrd.XL_CELL_BOOLEAN else cell.value, code, from_1904
    ):
        sheet.budget.spend(sheet.origin, row + 1, column + 1, 1, len(text))
        if shows_nothing(code):
            sheet.hidden_cells.append((row, column))
    return text
