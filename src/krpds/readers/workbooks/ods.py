"""OpenDocument workbooks, which save each cell as it is shown, and a run of equal cells or rows once."""

import re
from collections.abc import Iterator
from datetime import datetime, timedelta
from pathlib import Path
from zipfile import ZipFile

from krpds.readers.reading import Origin
from krpds.readers.text import number_text, time_text
from krpds.readers.workbooks.bounds import Budget
from krpds.readers.workbooks.sheet import Sheet, Span
from krpds.readers.xml_parser import local, xml_parser

_CELLS = ("table-cell", "covered-table-cell")
_NOT_THE_VALUE = ("annotation", "frame", "shapes", "custom-shape")
_DURATION = re.compile(r"(-?)P(?:(\d+)D)?T?(?:(\d+)H)?(?:(\d+)M)?(?:([\d.]+)S)?")
_BARE_NUMBER = re.compile(r"-?(?:[1-9][\d.,]*|0[.,]\d+)(?:E[-+]\d+)?")
_DATE_PART = re.compile(r"\d+|[A-Za-z]{3,}")
_TYPED_DECIMALS = 6


def ods_sheets(archive: ZipFile, path: Path, budget: Budget) -> Iterator[Sheet]:
    if "META-INF/manifest.xml" in archive.namelist() and b"encryption-data" in archive.read(
        "META-INF/manifest.xml"
    ):
        raise ValueError("encrypted")
    scanner, parser = _Scanner(path, budget), xml_parser()
    parser.StartElementHandler, parser.EndElementHandler = scanner.start, scanner.end
    parser.CharacterDataHandler = scanner.text
    with archive.open("content.xml") as stream:
        parser.ParseFile(stream)
    yield from scanner.sheets


class _Scanner:
    def __init__(self, path: Path, budget: Budget):
        self.sheets: list[Sheet] = []
        self._path, self._budget = path, budget
        self._hidden_styles: set[str] = set()
        self._style = ""
        self._row = self._column = self._described_columns = self._ignoring = 0
        self._repeats, self._row_hidden = 1, False
        self._cells: list[str] = []
        self._cell: dict[str, str] = {}
        self._shown: list[str] = []
        self._in_paragraph = self._has_paragraph = False

    def start(self, name: str, prefixed: dict[str, str]) -> None:
        tag = local(name)
        if self._ignoring or tag in _NOT_THE_VALUE:
            self._ignoring += 1
            return
        attributes = {local(own): value for own, value in prefixed.items() if not own.startswith("calcext:")}
        if tag in _CELLS:
            self._cell, self._shown = attributes | {"error": prefixed.get("calcext:value-type", "")}, []
            self._has_paragraph = False
        elif tag == "p":
            self._shown += ["\n"] * bool(self._shown)
            self._in_paragraph = self._has_paragraph = True
        elif tag in ("s", "tab", "line-break"):
            self.text(
                {"tab": "\t", "line-break": "\n"}.get(tag) or " " * min(int(attributes.get("c", 1)), 100)
            )
        elif tag == "table-row":
            self._cells, self._column, self._repeats = [], 0, _count(attributes, "number-rows-repeated")
            self._row_hidden = attributes.get("visibility") == "collapse"  # and not "filter"
        elif tag == "table-column":
            first = self._described_columns
            self._described_columns += _count(attributes, "number-columns-repeated")
            if attributes.get("visibility") == "collapse":
                self.sheets[-1].hidden_columns.append(range(first, self._described_columns))
        elif tag == "table":
            self._budget.next_sheet()
            hidden = attributes.get("style-name") in self._hidden_styles
            self.sheets.append(Sheet(Origin(self._path, attributes.get("name", "")), self._budget, hidden))
            self._row = self._described_columns = 0
        elif tag == "style":
            self._style = attributes.get("name", "")
        elif tag == "table-properties" and attributes.get("display") == "false":
            self._hidden_styles.add(self._style)

    def text(self, text: str) -> None:
        if self._in_paragraph and not self._ignoring:
            self._shown.append(text)

    def end(self, name: str) -> None:
        tag = local(name)
        if self._ignoring:
            self._ignoring -= 1
        elif tag == "p":
            self._in_paragraph = False
        elif tag in _CELLS:
            self._end_cell(self.sheets[-1], covered=tag != "table-cell")
        elif tag == "table-row":
            numbers = range(self._row, self._row + self._repeats)
            if self._cells:
                self.sheets[-1].grid.update((number, self._cells.copy()) for number in numbers)
            if self._row_hidden and (self._cells or self._repeats == 1):
                self.sheets[-1].hidden_rows.update(numbers)
            self._row, self._cells = numbers.stop, []

    def _end_cell(self, sheet: Sheet, covered: bool) -> None:
        cell, place, shown = self._cell, (self._row, self._column), "".join(self._shown).strip()
        count = _count(cell, "number-columns-repeated")
        self._column += count
        sheet.add_formula(self._row, cell.get("formula", ""))
        if cell["error"] == "error":
            sheet.errors.append(place)
        elif not covered and (text := _text(cell, shown)):
            values = count * self._repeats
            self._budget.spend(
                sheet.origin, self._row + self._repeats, self._column, values, values * len(text)
            )
            self._cells += [""] * (place[1] - len(self._cells)) + [text] * count
            if self._has_paragraph and not shown and cell.get("value", "0") != "0":
                sheet.hidden_cells.append(place)
            rows, columns = _count(cell, "number-rows-spanned"), _count(cell, "number-columns-spanned")
            if rows > 1 or columns > 1:
                sheet.merged.append(Span(*place, self._row + rows - 1, place[1] + columns - 1))


def _count(attributes: dict[str, str], name: str) -> int:
    return max(1, int(attributes.get(name, 1)))


def _text(cell: dict[str, str], shown: str) -> str:
    if "value" in cell:
        return _number(float(cell["value"]), shown, cell)
    if "date-value" in cell:
        whole = not shown or len(_DATE_PART.findall(shown)) >= 3
        return time_text(datetime.fromisoformat(cell["date-value"])) if whole else shown
    if (parts := _DURATION.fullmatch(cell.get("time-value", ""))) and not re.search(r"[.,]\d", shown):
        days, hours, minutes, seconds = (float(part or 0) for part in parts.groups()[1:])
        span = timedelta(days, seconds, minutes=minutes, hours=hours)
        if shown != f"{minutes:02.0f}:{seconds:02.0f}" or hours:
            return time_text(-span if parts[1] else span)
    return cell.get("boolean-value") or cell.get("string-value", "").strip() or shown


def _number(value: float, shown: str, cell: dict[str, str]) -> str:
    """As shown, unless that rounds a typed number, or leaves it to the reader what a comma means."""
    percent = cell.get("value-type") == "percentage"
    plain = number_text(value * 100 if percent else value)
    exact = plain + ("%" if percent else f" {cell.get('currency', '')}".rstrip())
    if not any(map(str.isalnum, shown)):
        return exact
    if _BARE_NUMBER.fullmatch(shown):
        return shown if re.fullmatch(r"-?\d+(?:\.\d+)?", shown) and _agrees(shown, plain) else plain
    if "." in plain and not _agrees(shown, plain) and "/" not in shown:
        return exact
    unsigned = value < 0 and not re.search(r"[-−(]|[^\W\d]{2}$", shown)
    return "-" * unsigned + shown


def _agrees(shown: str, plain: str) -> bool:
    computed = len(plain.partition(".")[2]) > _TYPED_DECIMALS
    return computed or re.sub(r"\D", "", plain).lstrip("0") in re.sub(r"\D", "", shown)
