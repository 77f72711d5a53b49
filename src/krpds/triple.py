"""One stored fact."""

from typing import NamedTuple


class Triple(NamedTuple):
    head: str
    relation: str
    tail: str
    source: str = ""  # where it was read, such as "beijing.csv:12"

    @property
    def bare(self) -> tuple[str, str, str]:
        """The fact without its source."""
        return self.head, self.relation, self.tail
