"""A message, folded for lookup, with the places at which a name may begin or end."""

import unicodedata

from krpds.text.keys import fold, has_han

_QUOTES = {"《": "》", "“": "”", '"': '"', "「": "」", "'": "'", "‘": "’", "【": "】"}
_CLAUSE_MARKS = frozenset("，。！？；,.!?;")


def _joins(left: str, right: str) -> bool:
    """Whether two neighbouring characters belong to one word or number."""
    if has_han(left) or has_han(right):
        return False
    return left.isalnum() and (right.isalnum() or unicodedata.combining(right) > 0)


class FoldedText:
    def __init__(self, text: str) -> None:
        self.text = text
        self.key, self._offsets = fold(text)
        # boundary[i]: a name may begin or end between key[i - 1] and key[i].
        self.boundary = [True] * (len(self.key) + 1)
        for place in range(1, len(self.key)):
            left, right = self._offsets[place - 1], self._offsets[place]
            inside = left == right or (right == left + 1 and _joins(text[left], text[right]))
            in_number = self.key[place] == "." or self.key[place - 1] == "." or self.key[place] in "+#"
            self.boundary[place] = not (inside or in_number)

    def span(self, start: int, end: int) -> tuple[int, int]:
        """The range of the text that a range of the key came from."""
        return self._offsets[start], self._offsets[end - 1] + 1

    def is_quoted(self, start: int, end: int) -> bool:
        """For a range of the text: whether it stands alone between quotation marks."""
        return start > 0 and _QUOTES.get(self.text[start - 1], "none") == self.text[end : end + 1]

    def crosses_clause(self, start: int, end: int, name: str) -> bool:
        """Whether a range of the text runs over punctuation that `name` does not have."""
        typed = self.text[start:end]
        return len(name) < 8 and not _CLAUSE_MARKS.isdisjoint(typed) and _CLAUSE_MARKS.isdisjoint(name)
