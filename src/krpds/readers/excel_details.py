"""What calamine does not tell of an .xlsx sheet: number formats, error cells and formulas with no result."""

import posixpath
import re
from dataclasses import dataclass, field
from pathlib import Path
from xml.etree import ElementTree
from xml.parsers import expat
from zipfile import ZipFile

from krpds.readers.excel_cells import NumberFormat, parse_format
from krpds.readers.excel_limits import SheetSpan
from krpds.readers.reading import Origin

_REFERENCE = re.compile(r"([A-Za-z]{1,3})(\d+)")
# Formats that a workbook gives by number alone (ECMA-376, 18.8.30). Those of currencies vary by locale.
_BUILT_IN = {
    **{"1": "0", "2": "0.00", "9": "0%", "10": "0.00%"},
    **dict.fromkeys(("3", "37", "38"), "#,##0"),
    **dict.fromkeys(("4", "39", "40"), "#,##0.00"),
}


@dataclass
class SheetDetails:
    formats: dict[tuple[int, int], NumberFormat] = field(default_factory=dict)  # by row and column, from 0
    errors: list[str] = field(default_factory=list)  # such as "B4"
    uncomputed: list[str] = field(default_factory=list)


def read_details(archive: ZipFile, path: Path) -> dict[str, SheetDetails]:
    """The details of each sheet, by name; none if the workbook is not .xlsx."""
    parts = {name.lower().replace("\\", "/"): name for name in archive.namelist()}
    if "xl/workbook.xml" not in parts:
        return {}

    def tree(part: str) -> ElementTree.Element:
        return ElementTree.fromstring(archive.read(parts[part]))

    styles = _styles(tree("xl/styles.xml")) if "xl/styles.xml" in parts else {}
    targets = {link.get("Id"): link.get("Target", "") for link in tree("xl/_rels/workbook.xml.rels")}
    details = {}
    for sheet in tree("xl/workbook.xml").iterfind("{*}sheets/{*}sheet"):
        link = next((value for name, value in sheet.items() if name.endswith("}id")), None)
        target = targets[link].lower().lstrip("/")
        part = posixpath.normpath(target if target.startswith("xl/") else f"xl/{target}")
        scanner = _Scanner(styles, Origin(path, sheet.get("name", "")))
        parser = expat.ParserCreate()
        parser.StartElementHandler = scanner.start
        parser.CharacterDataHandler = scanner.text
        with archive.open(parts[part]) as stream:
            parser.ParseFile(stream)
        scanner.end_cell()
        details[sheet.get("name", "")] = scanner.details
    return details


def _styles(root: ElementTree.Element) -> dict[str, NumberFormat]:
    custom = {f.get("numFmtId", ""): f.get("formatCode", "") for f in root.iterfind("{*}numFmts/{*}numFmt")}
    codes = _BUILT_IN | custom
    return {
        str(number): parsed
        for number, style in enumerate(root.iterfind("{*}cellXfs/{*}xf"))
        if (parsed := parse_format(codes.get(style.get("numFmtId", ""), "")))
    }


class _Scanner:
    """Follows the cells of a sheet's XML without keeping them."""

    def __init__(self, styles: dict[str, NumberFormat], origin: Origin):
        self.details = SheetDetails()
        self._styles, self._span = styles, SheetSpan(origin)
        self._row = self._column = -1
        self._cell: dict[str, str] = {}
        self._tag = ""
        self._has_formula = self._has_value = False

    def start(self, name: str, attributes: dict[str, str]) -> None:
        self._tag = name.rpartition(":")[2]
        if self._tag == "row":
            self.end_cell()
            self._row, self._column = int(attributes.get("r", self._row + 2)) - 1, -1
        elif self._tag == "c":
            self.end_cell()
            self._cell, self._column = attributes, self._column + 1
            if reference := _REFERENCE.fullmatch(attributes.get("r", "")):
                self._row, self._column = int(reference[2]) - 1, _column_number(reference[1])
        elif self._tag == "f":
            self._has_formula = True

    def text(self, text: str) -> None:
        if self._tag in ("v", "t") and not text.isspace():
            self._has_value = True

    def end_cell(self) -> None:
        cell, kind = self._cell, self._cell.get("t")
        if kind == "e":
            self.details.errors.append(cell.get("r", f"row {self._row + 1}"))
        elif self._has_formula and not self._has_value and kind != "str":  # "str" is a result of ""
            self.details.uncomputed.append(cell.get("r", f"row {self._row + 1}"))
        if self._has_value and (style := self._styles.get(cell.get("s", "0"))):
            self.details.formats[self._row, self._column] = style
        if self._has_value or kind in ("str", "inlineStr"):  # calamine keeps a blank text too
            self._span.reach(self._row + 1, self._column + 1)
        self._cell, self._has_formula, self._has_value = {}, False, False


def _column_number(letters: str) -> int:
    number = 0
    for letter in letters.upper():
        number = 26 * number + ord(letter) - ord("A") + 1
    return number - 1
