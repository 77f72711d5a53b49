"""How well each column of a table would name its rows, by its heading, its place and its cells."""

from collections.abc import Sequence

from krpds.readers import headers
from krpds.store.inference.draft import Column, Draft
from krpds.store.inference.headings import Words, id_stem, is_attribute, means, stem_of, subject_of, words
from krpds.store.inference.keys import counts_rows, is_event, is_plain_count
from krpds.store.inference.vocabulary import (
    AGENTS,
    CAPTIONS,
    DETAILS,
    JOBS,
    MAKERS,
    PARTIES,
    PEOPLE,
    PLACES,
    WORKS,
)
from krpds.text.keys import has_han

NAME, OF_KIND, TITLE, BY_HEADING = 10, 9, 7, 6  # a column that is judged by its cells scores less
_LONGEST_NAME = 120  # on average
_GIVEN = ("firstname", "givenname", "forename", "fname", "first", "名")
_FAMILY = ("lastname", "familyname", "surname", "lname", "last", "姓")


def name_scores(draft: Draft, columns: Sequence[Column]) -> dict[Column, float]:
    """Positive for a column of names. An earlier column wins a tie."""
    texts = [column for column in columns if _may_name(column, draft, columns)]
    scoring = _Scoring(draft, columns, texts)
    return {column: scoring.score(column) for column in texts}


def person_columns(columns: Sequence[Column], prefixed: bool) -> list[Column]:
    """The columns of a given and a family name. With `prefixed`, `pupil_first_name` will do."""
    headed = {"".join(words(column.heading)): column for column in reversed(columns)}
    pairs = [
        [column, headed[heading.removesuffix(given) + family]]
        for heading, column in headed.items()
        for given in _GIVEN
        if heading == given or (prefixed and given.endswith("name") and heading.endswith(given))
        for family in _FAMILY
        if heading.removesuffix(given) + family in headed
    ]
    return min(pairs, key=lambda pair: (len(words(pair[0].heading)), columns.index(pair[0])), default=[])


def _may_name(column: Column, draft: Draft, columns: Sequence[Column]) -> bool:
    if column.settings.link or column.type == "link" or 2 * column.filled < len(draft.nodes):
        return False
    if headers.name_column([column.heading]) is not None or headers.is_title(column.heading):
        return not (column.many and column.whole)
    if column.role or column.type not in ("text", "passage"):
        return False
    return not column.many or (not column.whole and column is columns[0])


class _Scoring:
    def __init__(self, draft: Draft, columns: Sequence[Column], texts: Sequence[Column]) -> None:
        self._draft, self._columns, self._texts = draft, columns, texts
        self._event = is_event(draft)
        self._key_stem: Words = stem_of(draft.key[0].heading) if draft.key else ()
        self._first = next((c for c in columns if c.type in ("text", "passage", "link") and not c.role), None)
        self._first_unique = next((c for c in texts if c.unique and _is_wordy(c.sample())), None)
        self._places = {column: place for place, column in enumerate(columns)}

    def score(self, column: Column) -> float:
        variety = len({entry.text for entry in column.written}) / len(column.written)
        if self._event and self._draft.key and variety < 0.8:
            return 0
        by_heading = self._by_heading(column, variety)
        return self._by_cells(column, variety) if by_heading is None else by_heading

    def _by_heading(self, column: Column, variety: float) -> float | None:
        if headers.name_column([column.heading]) is not None:
            return NAME
        heading, nouns = words(column.heading), (self._draft.noun, self._key_stem)
        subject = tuple(word for word in heading if word not in ("name", "title"))
        qualified = headers.is_qualified_name(" ".join(heading)) or headers.is_qualified_name(column.heading)
        of_kind = any(subject and ("".join(subject) == "".join(n) or n[-1:] == subject) for n in nouns)
        if of_kind or (qualified and any(means(subject, noun) or _begins(column, noun) for noun in nouns)):
            return OF_KIND if qualified or not is_attribute(column.heading) or variety > 0.5 else 0
        later = self._first_unique is not None and self._places[self._first_unique] < self._places[column]
        if headers.is_title(column.heading):
            if variety <= 0.5 or self._is_job_title(column):
                return 0
            return TITLE if not later or variety > 0.9 else 1
        if (
            self._event
            and self._draft.key
            and (not CAPTIONS.ends(heading) or heading[-1] in ("item", "product"))
        ):
            return 0
        return (
            BY_HEADING
            if qualified and variety > 0.5 and not later and not self._names_another(column)
            else None
        )

    def _by_cells(self, column: Column, variety: float) -> float:
        heading, texts = words(column.heading), column.sample()
        caption, first = CAPTIONS.ends(heading), column is self._first
        if (
            sum(map(len, texts)) > _LONGEST_NAME * len(texts)
            or not _is_wordy(texts)
            or id_stem(column.heading)
        ):
            return 0
        if DETAILS.ends(heading) or self._names_another(column) or self._follows_a_time(column, variety):
            return 0
        if (is_attribute(column.heading) or column.type == "passage") and not caption:
            keys = [key for key in self._draft.key if not is_plain_count(key) or self._draft.declared_key]
            if PLACES.ends(heading) and column.unique and not self._event:  # as in `code, country`
                keys = [key for key in keys if id_stem(key.heading)]
            if not first or any(self._places.get(key, -1) < self._places[column] for key in keys):
                return 0
        if self._event and not caption and (not first or self._follows_figures(column)):
            return 0
        if variety < (1 if self._event else 0.55 if first else 0.8):
            return 0
        liked = 0.3 * first + 0.2 * caption * (column.type == "text")
        made = MAKERS.ends(heading) and any(WORKS.ends(words(c.heading)) for c in self._texts)
        describes = (is_attribute(column.heading) or AGENTS.ends(heading)) and not PLACES.ends(heading)
        return 1 + 2 * variety + liked - made - 0.5 * describes

    def _names_another(self, column: Column) -> bool:
        """A room's contact is not the room."""
        subject = subject_of(column.heading)
        if not PARTIES.ends(subject) or any(means(subject, n) for n in (self._draft.noun, self._key_stem)):
            return False
        return bool(self._key_stem) or self._event

    def _follows_a_time(self, column: Column, variety: float) -> bool:
        """Where each row is a day or a year, a name stands right after the time and does not repeat."""
        lead = self._columns[0]
        if not lead.is_time or not lead.unique or CAPTIONS.ends(words(column.heading)):
            return False
        return variety < 0.9 or self._follows_figures(column) or column is not self._first

    def _follows_figures(self, column: Column) -> bool:
        before = [c for c in self._columns[: self._places[column]] if c.type == "number" and not c.is_time]
        return any(c.typed and c.typed.unit != "clock" and not counts_rows(c) for c in before)

    def _is_job_title(self, column: Column) -> bool:
        others = [c for c in self._texts if c is not column and c.distinct >= 0.8 * c.filled]
        others = [c for c in others if not is_attribute(c.heading) and _is_wordy(c.sample())]
        people = [c for c in others if PEOPLE.ends(subject_of(c.heading))]
        earlier = [c for c in others if self._places[c] < self._places[column]]
        texts = column.sample()[:50]
        if 2 * sum(JOBS.ends(words(text)) for text in texts) > len(texts):
            return bool(people or earlier or (others and not column.unique and self._is_of_people()))
        return any(c in earlier or not column.unique for c in people)

    def _is_of_people(self) -> bool:
        return PEOPLE.ends(self._draft.noun) or PEOPLE.ends(self._key_stem)


def _begins(column: Column, noun: Sequence[str]) -> bool:
    """As 酒店名称 begins with 酒店."""
    return bool(noun) and has_han(noun[-1]) and column.heading.startswith(noun[-1])


def _is_wordy(texts: Sequence[str]) -> bool:
    """Words, as against figures and addresses on the web."""

    def wordy(text: str) -> bool:
        letters = sum(map(str.isalpha, text[:100]))
        return letters > sum(map(str.isdigit, text[:100])) and "@" not in text and "://" not in text

    return 2 * sum(map(wordy, texts[:50])) > len(texts[:50])
