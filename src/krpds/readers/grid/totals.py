"""Rows that add up other rows. A label alone does not tell: a company may be called Total."""

import re
from collections.abc import Sequence
from itertools import accumulate

from krpds.readers.grid.rows import Row, is_figure
from krpds.readers.reading import Origin
from krpds.values.columns import type_column

_WORDS = r"(?:sub|grand)?[- ]?totals?|sum|summe|gesamt|average|mean|avg|overall|all"
_HAN_WORDS = "合 ?计|总 ?计|小 ?计|总和|总数|汇总|共计|平均值?|合計|總計|小計"
_LABEL = re.compile(
    rf"(?i)(?:{_WORDS})\b.{{0,40}}|.{{0,40}}\b(?:{_WORDS})\W*|.{{0,20}}(?:{_HAN_WORDS}).{{0,10}}"
)
_BARE_LABEL = re.compile(r"(?i)(?:total|sum|average|mean|平均值?)\W*")
_SURE_LABEL = re.compile(r"(?i)(?:(?:sub|grand)[- ]?totals?|totals|合 ?计|总 ?计|小 ?计|合計|總計|小計)\W*")
_HINT = re.compile("total|sum|gesamt|average|mean|avg|all|计|計|总|平均")
_MOST_STARTS = 200  # of runs tried for one row


def without_totals(header: Row, body: list[Row], origin: Origin) -> list[Row]:
    labels = {n: label for n, row in enumerate(body) if (label := _label(row))}
    if (
        len(body) > 2
        and all(map(is_figure, filter(None, body[-1].cells)))
        and not body[-1].cells[body[0].start]
    ):
        labels[len(body) - 1] = ""
    if not labels or len(labels) == len(body):
        return body
    sums = _Sums(header, body, set(labels))
    totals = set()
    for n, label in labels.items():
        lacks_words = n > 0 and _words(body[n]) == 1 < min(_words(body[0]), _words(body[n - 1]))
        sure = _SURE_LABEL.fullmatch(label) and _words(body[n]) == 1
        if sure or (lacks_words and _BARE_LABEL.fullmatch(label)) or sums.explain(n, label):
            totals.add(n)
    origin.skipped([body[n].place for n in sorted(totals)], "totals")
    return [row for n, row in enumerate(body) if n not in totals]


def _label(row: Row) -> str:
    if not _HINT.search("\t".join(row.cells[:6]).lower()) or not any(map(is_figure, row.cells)):
        return ""
    return next(filter(_LABEL.fullmatch, row.cells[:6]), "")


def _words(row: Row) -> int:
    return sum(bool(cell) and not is_figure(cell) for cell in row.cells)


class _Sums:
    """Running sums of the columns of numbers, over the rows that are surely records."""

    def __init__(self, header: Row, body: Sequence[Row], doubtful: set[int]):
        self._counts = [0, *accumulate(n not in doubtful for n in range(len(body)))]
        self._columns = []
        for column, heading in enumerate(header.cells):
            texts = [row.cells[column] for row in body]
            typed = type_column(heading, [text for text in texts if text])
            if typed.type == "number" and not typed.is_year:
                numbers = [next((value.number for value in typed.read(text)), None) for text in texts]
                counted = (0.0 if n in doubtful else number or 0.0 for n, number in enumerate(numbers))
                self._columns.append((numbers, [0.0, *accumulate(counted)], 10.0**-typed.decimals))

    def explain(self, at: int, label: str) -> bool:
        """Whether half of a row's numbers are the sums or means of a run of rows next to it."""
        size = len(self._counts) - 1
        runs = [(0, size), (0, at), *((start, at) for start in range(at - 1, max(at - _MOST_STARTS, -1), -1))]
        runs += ((at, end) for end in range(at + 2, min(at + _MOST_STARTS, size) + 1))
        own = [(number, sums, step) for numbers, sums, step in self._columns if (number := numbers[at])]
        mean = bool(re.search("(?i)average|mean|avg|平均", label))
        total = mean or bool(re.search("(?i)total|计|計", label))
        for start, end in (runs if total else runs[:1]) if own else ():
            if rows := self._counts[end] - self._counts[start]:
                met = sum(
                    abs((sums[end] - sums[start]) / (rows if mean else 1) - number)
                    <= min(step * rows / 2, abs(number) * (0.05 if mean else 0.002))
                    for number, sums, step in own
                )
                whole = rows == self._counts[-1] > 1
                if met == len(own) if rows == 1 else met and (whole or 2 * met >= len(own)):
                    return True
        return False
