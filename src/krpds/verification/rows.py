"""Rows with no name of their own, which a draft tells apart by their keys, as "Kenya" and "1982" do."""

from collections.abc import Sequence
from itertools import islice, product
from typing import NamedTuple

from krpds.store.schema import Relation
from krpds.verification.naming import MOST_NAMES
from krpds.verification.sheets import Sheets
from krpds.verification.terms import Term


class Rows(NamedTuple):
    labels: tuple[str, ...]  # whether or not the data has them
    keys: list[Term]  # those of the clause's own terms


def rows_meant(sheets: Sheets, own: Sequence[Term], around: Sequence[Sequence[Term]]) -> Rows | None:
    """Each key comes from a clause's own terms, or else from the first group `around` it that has one."""
    for kind in (kind for kind in sheets.kinds.values() if kind.named_by[1:] and not kind.has_names):
        columns = [r for name in kind.named_by for r in kind.relations if r.name == name]
        if all(column.type == "link" for column in columns):
            continue  # a row that only joins records is spoken of by their own names
        parts = [
            next(filter(None, (_keys(sheets, group, column) for group in (own, *around))), [])
            for column in columns
        ]
        if labels := tuple(map(", ".join, islice(product(*parts), MOST_NAMES))):
            return Rows(labels, [t for t in own if any(_keys(sheets, [t], column) for column in columns)])
    return None


def _keys(sheets: Sheets, terms: Sequence[Term], column: Relation) -> list[str]:
    """A year counts even if the data lacks it."""
    years = (term.figure for term in terms if column.is_year and term.figure and term.figure.is_year)
    texts = (text for term in terms for text in (term.values or term.records)[:1])
    stored = (text for text in texts if column in sheets.holders([text]))
    return list(dict.fromkeys([*stored, *(y.parts[0] if y.parts else f"{y.low:.0f}" for y in years)]))
