"""Workbooks: every sheet is a grid."""

import io
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from xml.etree.ElementTree import ParseError
from xml.parsers.expat import ExpatError

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, PasswordError, SheetTypeEnum

from krpds.errors import KrpdsError
from krpds.readers.excel_cells import cell_text
from krpds.readers.excel_details import SheetDetails, read_details
from krpds.readers.excel_limits import check_ods_spans, check_unpacked_size
from krpds.readers.grid import Row, read_grid
from krpds.readers.reading import Origin, Reading, listed, quoted
from krpds.readers.text import read_bytes

Span = tuple[tuple[int, int], tuple[int, int]]  # the first and last (row, column) of merged cells

_DAMAGE = (
    *(CalamineError, zipfile.BadZipFile, zlib.error, ExpatError, ParseError),
    *(ValueError, LookupError, OverflowError, OSError, EOFError, RuntimeError),
)


def read_excel(path: Path, reading: Reading) -> None:
    for origin, rows in workbook_sheets(path):
        if rows or origin.remarks:
            read_grid(rows, origin, reading)


def workbook_sheets(path: Path) -> list[tuple[Origin, list[Row]]]:
    data = read_bytes(path)
    try:
        return list(_sheets(data, path))
    except KrpdsError:
        raise
    except PasswordError as error:
        raise KrpdsError(f"{path}: the workbook has a password; save a copy without one") from error
    except BaseException as error:  # a panic in calamine is no Exception, and its class cannot be imported
        if not isinstance(error, _DAMAGE) and type(error).__name__ != "PanicException":
            raise
        raise KrpdsError(f"{path}: not a workbook, or a damaged one ({quoted(str(error))})") from error


def _sheets(data: bytes, path: Path) -> Iterator[tuple[Origin, list[Row]]]:
    details = _details(data, path)
    with CalamineWorkbook.from_filelike(io.BytesIO(data)) as workbook:
        for about in workbook.sheets_metadata:
            if about.typ == SheetTypeEnum.WorkSheet:
                origin = Origin(path, about.name)
                sheet = workbook.get_sheet_by_name(about.name)
                yield origin, _rows(sheet, details.get(about.name), origin)


def _details(data: bytes, path: Path) -> dict[str, SheetDetails]:
    if not zipfile.is_zipfile(io.BytesIO(data)):
        return {}
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        check_unpacked_size(archive, path)
        check_ods_spans(archive, path)
        return read_details(archive, path)


def _rows(sheet: CalamineSheet, details: SheetDetails | None, origin: Origin) -> list[Row]:
    formats = details.formats if details else {}
    grid = [
        [cell_text(value, formats.get((row, column))) for column, value in enumerate(values)]
        for row, values in enumerate(sheet.to_python(skip_empty_area=False))
    ]
    if details is None and grid:
        origin.remarks.append("number formats such as % are read only from .xlsx")
    if details and details.errors:
        origin.remarks.append(f"skipped the errors in {listed(details.errors)}")
    if details and details.uncomputed:
        origin.remarks.append(
            f"skipped the formulas in {listed(details.uncomputed)} (no saved result: save the file in Excel)"
        )
    _fill_merged(grid, sheet.merged_cell_ranges or [])
    return [Row(n + 1, cells, n > 0 and not any(grid[n - 1])) for n, cells in enumerate(grid) if any(cells)]


def _fill_merged(grid: list[list[str]], spans: Sequence[Span]) -> None:
    """A merged cell holds for every row that it covers. Titles and group headings are not spread sideways."""
    wide = {top for (top, left), (_, right) in spans if right > left}
    plain = (n for n, cells in enumerate(grid) if n not in wide and sum(map(bool, cells)) > 1)
    header = next(plain, len(grid))
    for (top, left), (bottom, right) in spans:
        if top >= len(grid) or left >= len(grid[top]):
            continue
        sideways = top > header and any(grid[top][:left])
        for cells in grid[top : bottom + 1]:
            for column in range(left, min(right + 1, len(cells)) if sideways else left + 1):
                cells[column] = grid[top][left]
