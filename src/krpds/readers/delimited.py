"""CSV, TSV and .txt files."""

import csv
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice, pairwise
from pathlib import Path

from krpds.readers.grid import read_grid
from krpds.readers.grid.rows import Row
from krpds.readers.limits import MAX_LINE_CHARACTERS
from krpds.readers.packed import Repeats
from krpds.readers.reading import Origin, Reading
from krpds.readers.text import TextFile

_SEPARATORS = "\t;,|，"
_DECLARED = re.compile(r'"?sep=(.)"?', re.IGNORECASE)  # a first line that Excel obeys
_RULE = re.compile(r"[\s|:+]*(?:---|===)[-=\s|:+]*")  # as Markdown and database shells draw one
_KEPT_AS_TEXT = re.compile(r'="([^"]*)"')  # how exports keep Excel from dropping leading zeros
_SAMPLE_ROWS = 200


def read_delimited(path: Path, reading: Reading, header_file: Path | None = None) -> None:
    origins = [Origin(file) for file in (header_file, path) if file]
    rows = [row for o in origins for row in delimited_rows(TextFile(o, reading.options.encoding), o)]
    read_grid(rows, origins[-1], reading)


def delimited_rows(text: Iterable[str], origin: Origin, separator: str | None = None) -> Iterator[Row]:
    """`text` gives its lines as often as it is iterated."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_CHARACTERS))
    first = next(iter(text))
    passed = _code_fence(text) if first.startswith("```") else set()
    if (declared := _DECLARED.fullmatch(first)) and declared[1] != '"':
        separator, passed = declared[1], {0}

    def lines() -> Iterable[str]:
        return ("" if number in passed else line for number, line in enumerate(text)) if passed else text

    separator = separator or _choose_separator(lines(), origin.path)
    quoting = not (separator == "\t" and _has_plain_quotes(lines))
    if not quoting:
        origin.remarks.append("kept quotation marks as text")
    return _rows(map(str.strip, lines()) if separator == " " else lines(), separator, quoting, origin)


def _code_fence(lines: Iterable[str]) -> set[int]:
    """Its two lines, as around a table copied from a chat or a README."""
    last, line = max((number, line) for number, line in enumerate(lines) if line.strip())
    return {0, last} if line.strip() == "```" else set()


def _choose_separator(lines: Iterable[str], path: Path) -> str:
    """The one that splits the most rows, and splits them most evenly. `csv.Sniffer` fails under a title."""
    sample = list(islice((line[:10_000] for line in lines if line.strip()), _SAMPLE_ROWS))

    def widths(separator: str) -> Counter[int]:
        rows = csv.reader((line.strip(" ") for line in sample), delimiter=separator, skipinitialspace=True)
        return Counter(len(row) for row in rows)

    def fit(separator: str) -> tuple[float, float, bool, int]:
        found = widths(separator)
        split = Counter({width: count for width, count in found.items() if width > 1})
        if not split:
            return 0, 0, False, 0
        width, count = split.most_common(1)[0]
        return split.total() / found.total(), count / found.total(), separator == "\t", width

    best = max(_SEPARATORS, key=fit)
    if path.suffix.lower() == ".txt" and fit(best)[0] < 0.5:
        spaced = widths(" ")
        if 2 * spaced[3] > spaced.total():
            return " "
    return best if fit(best)[0] else ","


def _has_plain_quotes(lines: Callable[[], Iterable[str]]) -> bool:
    """Excel quotes the cells of a TSV file. Most programs do not, and then `"Heroes" tour` is just text."""
    plain = re.compile(r'(?:^|\t) *"(?:[^"\t]|"")++"[^"\t]')
    left_open = re.compile(r'(?:^|\t) *"(?:[^"]|"")*+$')
    widths = Counter(line.count("\t") for line in lines() if "\t" in line)
    whole = max(widths, key=widths.__getitem__, default=0)
    for line, following in pairwise(chain(lines(), [""])):
        if '"' in line and plain.search(line):
            return True
        opened = left_open.search(line) if '"' in line and line.count("\t") == whole else None
        # A cell of several lines would leave its first or its second line short of cells.
        if opened and ("\t" in opened[0][1:] or following.count("\t") == whole):
            return True
    return False


def _rows(lines: Iterable[str], separator: str, quoting: bool, origin: Origin) -> Iterator[Row]:
    reader = csv.reader(
        (line + "\n" for line in lines),
        delimiter=separator,
        quoting=csv.QUOTE_MINIMAL if quoting else csv.QUOTE_NONE,
        skipinitialspace=True,
        strict=True,
    )
    start, after_gap, same = 1, False, Repeats()
    try:
        for row in reader:
            cells = [same[cell.strip()] for cell in row]
            line = "".join(cells)
            if ("---" in line or "===" in line) and _RULE.fullmatch(line):
                cells = []
            elif '="' in line:
                cells = [kept[1].strip() if (kept := _KEPT_AS_TEXT.fullmatch(c)) else c for c in cells]
            if any(cells):
                yield Row(start, cells, after_gap)
            start, after_gap = reader.line_num + 1, not any(cells)
    except csv.Error as error:
        if "field limit" in str(error):
            cause = f"a quote is not closed within the limit of {MAX_LINE_CHARACTERS:,} characters"
        elif "end of data" in str(error) or reader.line_num > start:
            cause = "a quote opens in this row and is not closed"
        else:
            cause = 'text follows a closing quote; inside quotes, write a quote as ""'
        raise origin.error(start, cause) from error
