"""Excel's zipped workbooks. Calamine gives the values, and a scan of the XML gives what it leaves out."""

import io
import posixpath
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from xml.etree import ElementTree
from zipfile import ZipFile

from python_calamine import CalamineWorkbook

from krpds.readers.reading import Origin
from krpds.readers.workbooks.bounds import Budget
from krpds.readers.workbooks.cells import cell_text, shows_nothing
from krpds.readers.workbooks.filters import Filters
from krpds.readers.workbooks.sheet import Sheet, Span
from krpds.readers.xml_parser import local, xml_parser

_REFERENCE = re.compile(r"\$?([A-Za-z]{1,3})\$?(\d+)")
_YES = ("1", "true")
# Formats that a workbook may give by number alone (ECMA-376, 18.8.30). Excel spells out any currency but
# the dollar. Whole dates need no format here.
BUILT_IN = {
    **{1: "0", 2: "0.00", 3: "#,##0", 4: "#,##0.00", 9: "0%", 10: "0.00%", 12: "# ?/?", 13: "# ??/??"},
    **{16: "d-mmm", 17: "mmm-yy", 45: "mm:ss", 46: "[h]:mm:ss", 47: "mm:ss.0"},
    **dict.fromkeys((5, 6, 42), '"$"#,##0;("$"#,##0)'),
    **dict.fromkeys((7, 8, 44), '"$"#,##0.00;("$"#,##0.00)'),
    **dict.fromkeys((37, 38, 41), "#,##0;(#,##0)"),
    **dict.fromkeys((39, 40, 43), "#,##0.00;(#,##0.00)"),
    **dict.fromkeys((14, 15, 22, 30, 31), "yyyy-mm-dd"),
    **dict.fromkeys((18, 19, 20, 21, 32, 33, 34, 35, 55, 56), "h:mm:ss"),
    **dict.fromkeys((27, 36, 50, 52, 57), 'yyyy"年"m"月"'),
    **dict.fromkeys((28, 29, 51, 53, 54, 58), 'm"月"d"日"'),
}


class _Parts:
    """The archive's files, whose names may differ in case from the links to them."""

    def __init__(self, archive: ZipFile):
        self._archive = archive
        self.names = {name.lower().replace("\\", "/"): name for name in archive.namelist()}

    def tree(self, part: str) -> ElementTree.Element:
        if part not in self.names:
            return ElementTree.Element("missing")
        return ElementTree.fromstring(self._archive.read(self.names[part]))

    def links(self, part: str) -> dict[str, str]:
        folder, name = posixpath.split(part)
        targets = {
            k.get("Id", ""): k.get("Target", "").lower() for k in self.tree(f"{folder}/_rels/{name}.rels")
        }
        return {
            own: posixpath.normpath(to.lstrip("/") if to.startswith(("/", "xl/")) else f"{folder}/{to}")
            for own, to in targets.items()
        }

    def scan(self, part: str, scanner: "_Scanner | _Strings") -> None:
        parser = xml_parser()
        parser.StartElementHandler, parser.CharacterDataHandler = scanner.start, scanner.text
        with self._archive.open(self.names[part]) as stream:
            parser.ParseFile(stream)


def xlsx_sheets(archive: ZipFile, data: bytes, path: Path, budget: Budget) -> Iterator[Sheet]:
    parts = _Parts(archive)
    book, targets = parts.tree("xl/workbook.xml"), parts.links("xl/workbook.xml")
    if book.tag == "missing":
        raise LookupError("no workbook is in the archive")
    from_1904 = any(about.get("date1904") in _YES for about in book.iterfind("{*}workbookPr"))
    styles, strings, scanners = _styles(parts.tree("xl/styles.xml")), _Strings(), []
    for part in {
        "xl/sharedstrings.xml",
        *(to for to in targets.values() if "sharedstrings" in to),
    } & parts.names.keys():
        parts.scan(part, strings)
    for about in book.iterfind("{*}sheets/{*}sheet"):
        part = targets[next((value for name, value in about.items() if name.endswith("}id")), "")]
        if part.startswith(("xl/chartsheets", "xl/dialogsheets", "xl/macrosheets")):
            continue
        budget.next_sheet()
        sheet = Sheet(Origin(path, about.get("name", "")), budget, about.get("state", "visible") != "visible")
        scanners.append(scanner := _Scanner(sheet, styles, strings.lengths))
        parts.scan(part, scanner)
        for table in parts.links(part).values():
            if table.startswith("xl/tables/") and table in parts.names:
                parts.scan(table, scanner)
        scanner.end_cell()
    with CalamineWorkbook.from_filelike(io.BytesIO(data)) as workbook:
        for scanner in scanners:
            values = workbook.get_sheet_by_name(scanner.sheet.origin.sheet or "").to_python(
                skip_empty_area=False
            )
            yield scanner.filled(values, from_1904)


def _styles(root: ElementTree.Element) -> dict[str, str]:
    custom = {
        int(f.get("numFmtId", -1)): f.get("formatCode", "") for f in root.iterfind("{*}numFmts/{*}numFmt")
    }
    codes = BUILT_IN | custom
    numbers = (int(style.get("numFmtId", 0)) for style in root.iterfind("{*}cellXfs/{*}xf"))
    return {str(place): codes[number] for place, number in enumerate(numbers) if number in codes}


class _Strings:
    def __init__(self) -> None:
        self.lengths: list[int] = []

    def start(self, name: str, _: dict[str, str]) -> None:
        if local(name) == "si":
            self.lengths.append(0)

    def text(self, text: str) -> None:
        if self.lengths:
            self.lengths[-1] += len(text)


class _Scanner:
    """Follows the cells of a sheet's XML without keeping them."""

    def __init__(self, sheet: Sheet, styles: dict[str, str], string_lengths: list[int]):
        self.sheet, self._styles, self._string_lengths = sheet, styles, string_lengths
        self._codes: dict[int, dict[int, str]] = {}
        self._filters = Filters()
        self._row = self._column = -1
        self._cell: dict[str, str] = {}
        self._tag = self._value = ""
        self._has_formula = False

    def start(self, name: str, attributes: dict[str, str]) -> None:
        self._tag = tag = "" if name == "xm:f" else local(name)  # that formula is a rule's, not a cell's
        if tag == "c":
            self.end_cell()
            self._cell, self._column = attributes, self._column + 1
            if "r" in attributes:
                self._row, self._column = _position(attributes["r"])
        elif tag == "row":
            self.end_cell()
            self._row, self._column = int(attributes.get("r", self._row + 2)) - 1, -1
            if _is_hidden(attributes, "ht"):
                self.sheet.hidden_rows.add(self._row)
        elif tag == "f":
            self._has_formula = True
        elif tag == "col" and _is_hidden(attributes, "width"):
            self.sheet.hidden_columns.append(
                range(max(0, int(attributes["min"]) - 1), int(attributes["max"]))
            )
        elif tag == "mergeCell":
            self.sheet.merged.append(_span(attributes["ref"]))
        elif tag == "autoFilter" and _REFERENCE.match(attributes.get("ref", "")):
            self._filters.begin(_span(attributes["ref"]))
        elif tag == "customSheetViews":  # whose filters are not in force
            self._filters.paused = True
        elif tag == "table":
            self._filters.paused = False
        elif "ilter" in tag or tag in ("top10", "dateGroupItem"):
            self._filters.add(tag, attributes)

    def text(self, text: str) -> None:
        if self._tag in ("v", "t") and not text.isspace():
            self._value = text
        elif self._tag == "f":
            self.sheet.add_formula(self._row, text)

    def end_cell(self) -> None:
        kind, place = self._cell.get("t"), (self._row, self._column)
        if kind == "e":
            self.sheet.errors.append(place)
        elif (
            self._cell and self._has_formula and not self._value and kind != "str"
        ):  # "str" is a result of ""
            self.sheet.uncomputed.append(place)
        if self._value and (code := self._styles.get(self._cell.get("s", "0"))):
            self._codes.setdefault(self._row, {})[self._column] = code
        if self._value or kind in ("str", "inlineStr"):  # calamine keeps a blank text too
            length = self._string_lengths[int(self._value)] if kind == "s" else len(self._value)
            self.sheet.budget.spend(self.sheet.origin, self._row + 1, self._column + 1, 1, length)
        self._cell, self._has_formula, self._value = {}, False, ""

    def filled(self, values: Sequence[Sequence[object]], from_1904: bool) -> Sheet:
        sheet = self.sheet
        for number, row in enumerate(values):
            if row.count("") < len(row):
                codes = self._codes.pop(number, {})
                cells = [
                    "" if value == "" else cell_text(value, codes.get(n, ""), from_1904)
                    for n, value in enumerate(row)
                ]
                sheet.grid[number] = cells
                sheet.hidden_cells += (
                    (number, n) for n, code in codes.items() if shows_nothing(code) and cells[n]
                )
                if number in sheet.hidden_rows and self._filters.may_hide(number, row, cells):
                    sheet.hidden_rows.remove(number)
        return sheet


def _is_hidden(attributes: dict[str, str], size: str) -> bool:
    return attributes.get("hidden") in _YES or float(attributes.get(size, 1)) == 0


def _position(reference: str) -> tuple[int, int]:
    if not (parts := _REFERENCE.fullmatch(reference)):
        raise ValueError(f"no cell is called {reference}")
    column = 0
    for letter in parts[1].upper():
        column = 26 * column + ord(letter) - ord("A") + 1
    return int(parts[2]) - 1, column - 1


def _span(reference: str) -> Span:
    first, _, last = reference.partition(":")
    return Span(*_position(first), *_position(last or first))
