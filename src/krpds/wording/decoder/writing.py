"""A reply in the making: which pointers are allowed next, and the text that they copy from the graph."""

from collections.abc import Sequence

from krpds.plan import Choice, Draft, Quoted
from krpds.text.keys import has_han
from krpds.wording.decoder.network import Fed
from krpds.wording.decoder.source import Cut, Opening, Source
from krpds.wording.decoder.vocabulary import END, HEAD, MARKS, MORE, RELATION, SPAN, VALUE, Vocabulary

_QUOTES = (VALUE, SPAN, MORE)


class Writing:
    """Training replays its targets through this too, so that the decoder is fed alike in both."""

    def __init__(self, facts: Sequence[Choice], source: Source, start: str):
        self.facts, self.source = facts, source
        self.last = start
        self.text = ""
        self.names: set[str] = set()  # the heads and relations pointed at
        self._quoted: list[Quoted] = []
        self._stated = 0
        self._open_span: Cut | None = None  # the end of a passage's first span
        self._quoted_row = -1

    @property
    def _current(self) -> int:
        return min(self._stated, len(self.facts) - 1)

    @property
    def draft(self) -> Draft:
        return Draft(self.text, tuple(self._quoted))

    def fed(self, vocabulary: Vocabulary) -> Fed:
        row = self.source.fact_rows[self._current] if self.facts else 0
        return Fed(vocabulary.ids[self.last], len(self.facts) - self._stated, row, self._quoted_row)

    def controls(self) -> list[str]:
        """The pointers that may come next, and the end once every fact is stated."""
        allowed = [END] if self.text and self._stated == len(self.facts) else []
        if not self.facts or self.last in _QUOTES:  # two quotations that touch would read as one
            return allowed
        triple, is_passage = self.facts[self._current].triple, self.source.openings[self._current] is not None
        if self._stated < len(self.facts):
            allowed.append(SPAN if is_passage else VALUE)
        if self.openings(MORE):
            allowed.append(MORE)
        if triple.head not in self.names:
            allowed.append(HEAD)
        if triple.relation not in self.names and has_han(triple.relation):
            allowed.append(RELATION)
        return allowed

    def openings(self, pointer: str) -> Sequence[Opening]:
        """The spans that `SPAN` or `MORE` may stand for. A second span comes after the first."""
        if pointer == SPAN:
            return self.source.openings[self._stated] or ()
        if self._open_span is None:
            return ()
        every = self.source.openings[self._stated - 1] or ()
        return [opening for opening in every if opening.start.row > self._open_span.row]

    def write(self, token: str, span: tuple[Cut, Cut] | None = None) -> None:
        self._quoted_row = span[1].row if span else -1
        if token in _QUOTES:
            self._stated += token != MORE
            self._open_span = span[1] if span and token == SPAN else None
            fact = self.facts[self._stated - 1]
            tail = fact.triple.tail
            quote = tail[span[0].offset : span[1].offset] if span else tail.removesuffix("。") or tail
            self._quoted.append(Quoted(fact, (len(self.text), len(self.text) + len(quote))))
            self.text += quote
        elif token in (HEAD, RELATION):
            triple = self.facts[self._current].triple
            name = triple.head if token == HEAD else triple.relation
            self.names.add(name)
            self.text += name
        elif token != END and not (token in MARKS and self.text[-1:] in MARKS):  # a value may bring its own
            self.text += token
        self.last = token


class Spelling(Writing):
    """Without copying there are no pointers, so nothing marks a fact as stated or makes a reply state it."""

    def controls(self) -> list[str]:
        return [END] if self.text else []

    def write(self, token: str, span: tuple[Cut, Cut] | None = None) -> None:
        self.text += "" if token == END else token
        self.names = {fact.triple.head for fact in self.facts if fact.triple.head in self.text}
        self.last = token
