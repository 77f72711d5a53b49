"""The headings that say what a node or edge is, as against its properties."""

from collections.abc import Mapping
from dataclasses import replace

from krpds.readers.table import Table

ID, LABEL, FROM, TO = "~id", "~label", "~from", "~to"
NAME, UNDIRECTED = "~name", "~undirected"
VALUE = "~value"  # in place of `~to`, where a triple ends in no node
ABOUT_ENDS = "~relationships"  # what an edge tells of both its nodes


def renamed(table: Table, names: Mapping[int | None, str]) -> Table:
    """A column that is given an empty heading is not read."""
    return replace(table, headings=[names.get(n, heading) for n, heading in enumerate(table.headings)])
