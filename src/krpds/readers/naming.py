"""Which column of a table names its rows."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from krpds.readers import headers

Fields = Mapping[str, str | list[str]]


class _Column(NamedTuple):
    heading: str
    values: list[str]  # those that are filled
    distinct: int
    rows: int

    @property
    def unique(self) -> bool:
        """A few gaps do not disqualify a column: they are reported, rather than another column taken."""
        return self.distinct == len(self.values) and 2 * self.distinct >= self.rows

    @property
    def varied(self) -> bool:
        return 2 * self.distinct > self.rows

    @property
    def wordy(self) -> bool:
        """Words, as against codes and numbers."""
        return 2 * sum(not any(map(str.isdigit, value)) for value in self.values[:200]) > len(
            self.values[:200]
        )

    @property
    def numeric(self) -> bool:
        return not any(character.isalpha() for value in self.values[:200] for character in value)

    @property
    def counts_rows(self) -> bool:
        return headers.heading_key(self.heading) in headers.ROW_NUMBERS and is_row_count(self.values)


def is_row_count(values: Sequence[str]) -> bool:
    return any(all(value == str(n) for n, value in enumerate(values, start)) for start in (0, 1))


def naming_columns(headings: Sequence[str], rows: Sequence[Fields]) -> list[str]:
    """The column of names, two columns for a given and a family name, or none if nothing will do."""
    if (named := headers.name_column(headings)) is not None:
        return [headings[named]]
    given, family = headers.find(headings, headers.GIVEN_NAMES), headers.find(headings, headers.FAMILY_NAMES)
    if given is not None and family is not None:
        return [headings[given], headings[family]]
    columns = _columns(headings, rows)
    column = _marked(columns) or _first_unique(columns)
    return [] if column is None else [column.heading]


def _columns(headings: Sequence[str], rows: Sequence[Fields]) -> list[_Column]:
    values: dict[str, list[str]] = {heading: [] for heading in headings}
    for row in rows:
        for heading, value in row.items():
            if value and isinstance(value, str):
                values[heading].append(value)
    return [_Column(heading, found, len(set(found)), len(rows)) for heading, found in values.items()]


def _marked(columns: Iterable[_Column]) -> _Column | None:
    """A title or a qualified name; but "Manager name" does not displace the shops to its left."""
    marked, displaced = [], False
    for column in columns:
        qualified = not displaced and column.varied and headers.is_qualified_name(column.heading)
        if qualified or (column.values and headers.is_title(column.heading)):
            marked.append(column)
        displaced = displaced or (column.unique and column.wordy)
    return min(marked, key=lambda column: not column.unique, default=None)


def _first_unique(columns: Sequence[_Column]) -> _Column | None:
    unique = [column for column in columns if column.unique]
    if not unique:
        return None
    first = unique[0]
    if first.counts_rows:
        return next((column for column in unique if not column.numeric), first)
    if first.numeric:  # one repeated name should not leave a table named by its prices
        earlier = columns[: columns.index(first)]
        return next((column for column in earlier if column.varied and column.wordy), first)
    return first
