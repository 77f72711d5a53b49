"""Rows that add up other rows. A label alone does not tell: a company may be called Total."""

import re
from collections.abc import Sequence
from itertools import accumulate

from krpds.readers.grid.rows import Row, is_figure, is_year
from krpds.readers.reading import Origin
from krpds.values.columns import type_column

_MEANS = "average|mean|avg|平均值?"
_SURE = "(?:sub|grand)[- ]?totals?|totals|合 ?计|总 ?计|小 ?计|合計|總計|小計"
_WORD = re.compile(
    rf"(?i)(?<![a-z])(?:{_SURE}|{_MEANS}|total|sum|summe|gesamt|overall|总和|汇总|共计)(?![a-z])"
)
_HINT = re.compile("total|sum|gesamt|average|mean|avg|overall|计|計|总|平均")
_LABEL_COLUMNS, _LONGEST_LABEL = 6, 60
_MOST_TRIED = 100_000  # runs of rows, over all the labels of a table

Run = tuple[int, int]


def without_totals(header: Row, body: list[Row], origin: Origin) -> list[Row]:
    labels = {n: label for n, row in enumerate(body) if (label := _label(row))}
    if len(body) > 2 and not _words(body[-1]) and not body[-1].cells[body[0].start]:
        labels[len(body) - 1] = ""
    if not labels or len(labels) == len(body):
        return body
    sums, places = _Sums(header, body, set(labels)), [-1, *labels, len(body)]
    record = next(row for n, row in enumerate(body) if n not in labels)
    groups = {
        cell.lower() for n, row in enumerate(body) if n not in labels for cell in row.cells[:_LABEL_COLUMNS]
    }
    headings = " ".join(header.cells).lower()
    last_record = max(n for n in range(len(body)) if n not in labels)
    reach, totals, by_chance = _MOST_TRIED // len(labels) // 2, {}, set()
    for before, n, after in zip(places, places[1:], places[2:], strict=False):
        row, label = body[n], labels[n]
        rest = _WORD.sub("", label).lower().strip(" :：-–()（）").removeprefix("for ")
        lacks_words = _words(row) <= 1 < min(_words(record), _words(body[n - 1]) + (n - 1 == before))
        sure_word = re.search(_SURE, label.lower())
        sure = (lacks_words and not any(map(is_year, row.cells))) or (sure_word and _words(row) == 1)
        runs = [(0, len(body)), (0, n), (before + 1, n)]
        if marked := lacks_words or (bool(rest) and rest in groups):  # else a short run may add up by chance
            runs += [(n + 1, after), *((start, n) for start in range(max(before + 1, n - reach), n))]
        is_mean = bool(re.search(_MEANS, label.lower()))
        like_a_name = bool(rest) and rest not in groups and rest not in headings and not sure_word
        among_records = like_a_name and n < last_record
        if (sure and label and not rest) or row.adds_up:
            totals[n] = label
        elif among_records and is_mean and not lacks_words:
            continue  # any record may be about average
        elif sums.explain(n, runs, is_mean, 1 if marked and not like_a_name else 2):
            totals[n] = label
            if among_records and sums.count_numbers(n) == 1:
                by_chance.add(n)
    if len(totals) == 1 and by_chance:
        return body
    _fill_groups(body, totals)
    totals |= dict.fromkeys(_closing_sums(body, totals, labels), "")
    origin.skipped([body[n].place for n in sorted(totals)], "totals")
    return [row for n, row in enumerate(body) if n not in totals]


def _closing_sums(body: Sequence[Row], totals: dict[int, str], labels: dict[int, str]) -> range:
    """An invoice's tax and carriage stand between its subtotal and its total, outside the first column."""
    first, start = body[0].start, len(body)
    while start and not body[start - 1].cells[first] and body[start - 1].filled == 2:
        start -= 1
    return range(start, len(body)) if start in totals and labels.get(len(body) - 1) else range(0)


def _label(row: Row) -> str:
    cells = row.cells[:_LABEL_COLUMNS]
    if not _HINT.search("\t".join(cells).lower()) or not any(map(is_figure, row.cells)):
        return ""
    return next((cell for cell in cells if len(cell) <= _LONGEST_LABEL and _WORD.search(cell)), "")


def _words(row: Row) -> int:
    return len({cell for cell in row.cells if any(map(str.isalpha, cell)) and not is_figure(cell)})


def _fill_groups(body: Sequence[Row], totals: dict[int, str]) -> None:
    """A pivot table names a group only in its first row, and then in its total."""
    column, start = body[0].start, 0
    for end, label in totals.items():
        group = body[start].cells[column]
        if group and start < end and label.startswith(group):
            for row in body[start:end]:
                row.cells[column] = row.cells[column] or group
        start = end + 1


class _Sums:
    """Running sums of the columns of numbers, over the rows that are surely records."""

    def __init__(self, header: Row, body: Sequence[Row], doubtful: set[int]):
        self._counts = [0, *accumulate(n not in doubtful for n in range(len(body)))]
        self._columns = []
        for column, heading in enumerate(header.cells):
            texts = [row.cells[column] for row in body]
            if not any(is_figure(texts[n]) for n in doubtful):
                continue
            typed = type_column(heading, [text for text in texts if text])
            if typed.type == "number" and not typed.is_year:
                numbers = [next((value.number for value in typed.read(text)), None) for text in texts]
                counted = (0.0 if n in doubtful else number or 0.0 for n, number in enumerate(numbers))
                self._columns.append((numbers, [0.0, *accumulate(counted)], 10.0**-typed.decimals))

    def count_numbers(self, at: int) -> int:
        return sum(bool(numbers[at]) for numbers, _, _ in self._columns)

    def explain(self, at: int, runs: Sequence[Run], is_mean: bool, shortest: int) -> bool:
        """Whether half of a row's numbers are the sums or means of one run of rows, but for rounding."""
        own = [(number, sums, step) for numbers, sums, step in self._columns if (number := numbers[at])]
        for start, end in runs if own else ():
            if (rows := self._counts[end] - self._counts[start]) >= shortest:
                met = sum(
                    abs((sums[end] - sums[start]) / (rows if is_mean else 1) - number)
                    <= min(step * (1 if is_mean else rows) / 2, abs(number) * (0.05 if is_mean else 0.002))
                    for number, sums, step in own
                )
                needed = len(own) if rows == 1 else 1 if rows == self._counts[-1] else len(own) / 2
                if met >= needed:
                    return True
        return False
