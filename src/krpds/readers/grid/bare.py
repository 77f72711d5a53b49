"""Tell triples with no header from a table of three columns."""

import re
from collections import Counter
from collections.abc import Sequence

from krpds.readers import headers
from krpds.readers.grid.rows import SAMPLE_ROWS, Row, is_figure, words_over_figures
from krpds.readers.reading import Options

_RELATION = re.compile(r"[a-z/][^@]{0,60}|[A-Z]+(?:_[A-Z]+)+")


def are_bare_triples(rows: Sequence[Row], used: Sequence[int], options: Options, likely: bool) -> bool:
    """`likely` is for JSON's lists, which seldom have a header."""
    if len(used) != 3 or options.layout is not None:
        return len(used) == 3 and options.layout == "triples"
    first = rows[0]
    head, relation, tail = (first.cells[n] for n in used)
    if not head or not relation or headers.chosen_column(first.cells, options.entity_column) is not None:
        return False
    if not likely and headers.name_column([head, tail]) is not None:
        return False
    others = [row for row in rows if row.cells != first.cells]
    heads, relations, tails = ([row.cell(n) for row in others] for n in used)
    if head in heads or relation in relations:
        return set(used[:2]).isdisjoint(words_over_figures(first, others))
    if (
        any(map(headers.marks_names, first.cells))
        or headers.find(first.cells, headers.FAMILY_NAMES) is not None
    ):
        return False
    if likely:
        return True
    if (
        not others
        or headers.is_usual(head)
        or headers.is_usual(tail)
        or _heads_the_others(first, others, used)
    ):
        return False
    if head in tails or tail in heads:
        return True
    sample = [relation, *relations[:SAMPLE_ROWS]]
    if 2 * sum(map(headers.is_usual, sample[1:])) >= len(sample[1:]):
        return True
    # A header would not mix its cases, and one of categories would be the only such word not to recur.
    worded = head[0].isupper() and all(_RELATION.fullmatch(cell) for cell in sample)
    return worded and (len(set(heads)) < len(heads) or len(set(relations)) == len(relations))


def _heads_the_others(first: Row, others: Sequence[Row], used: Sequence[int]) -> bool:
    """Whether the first row is unlike the rest: words over figures, or single where they all repeat."""
    if any(n != used[2] or len(others) > 1 for n in words_over_figures(first, others)):
        return True
    if any(is_figure(first.cells[n]) for n in used):
        return False
    counts = [Counter(row.cell(n) for row in others) for n in used[:2]]
    return len(others) >= 4 and all(min(count.values()) > 1 for count in counts)
