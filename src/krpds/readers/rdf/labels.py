"""What resources and predicates are called, and which language is read."""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

from krpds.readers.rdf.terms import Statement, Text, local_name

_LABELS = (
    "prefLabel",
    "label",
    "name",
    "名称",
    "姓名",
    "fn",
    "legalName",
    "headline",
)  # by local name, best first
_TITLES = ("http://purl.org/dc/terms/title", "http://purl.org/dc/elements/1.1/title")
_ALIASES = ("altLabel", "hiddenLabel", "alternateName", "alternative", "nick", "hasExactSynonym")
_NAME_PARTS = {"givenName": 0, "firstName": 0, "familyName": 1, "lastName": 1, "surname": 1}
_MOST_LANGUAGES = 10  # beyond which only English and Chinese give further names


@lru_cache(maxsize=4096)
def label_rank(predicate: str) -> int | None:
    name = local_name(predicate)
    return _LABELS.index(name) if name in _LABELS else len(_LABELS) if predicate in _TITLES else None


def gives_name(statement: Statement) -> bool:
    named = label_rank(statement.predicate) is not None or local_name(statement.predicate) in _ALIASES
    return named and isinstance(statement.value, Text)


class Labels:
    """Text with no language comes first, then the language that the graph uses most, then English."""

    def __init__(self, statements: Sequence[Statement]):
        texts = [(s, s.value) for s in statements if isinstance(s.value, Text) and s.value.text]
        labels = [(s, text, rank) for s, text in texts if (rank := label_rank(s.predicate)) is not None]
        in_labels = Counter(text.language for _, text, _ in labels)
        in_all = Counter(text.language for _, text in texts)
        ordered = sorted(
            in_all, key=lambda tag: (bool(tag), -in_labels[tag], tag[:2] != "en", -in_all[tag], tag)
        )
        self._order = {tag: place for place, tag in enumerate(ordered)}
        self.best: dict[str, str] = {}
        for statement, text, _ in sorted(
            labels, key=lambda label: (self._order[label[1].language], label[2])
        ):
            self.best.setdefault(statement.subject, text.text)
        parts: dict[str, dict[int, str]] = {}
        self._spoken: dict[tuple[str, str], int] = {}
        for statement, text in texts:
            if text.language:
                slot, place = (statement.subject, statement.predicate), self._order[text.language]
                self._spoken[slot] = min(place, self._spoken.get(slot, place))
            if statement.subject not in self.best and local_name(statement.predicate) in _NAME_PARTS:
                own = parts.setdefault(statement.subject, {})
                own.setdefault(_NAME_PARTS[local_name(statement.predicate)], text.text)
        self.best |= {person: f"{own[0]} {own[1]}" for person, own in parts.items() if len(own) == 2}

    def of(self, resource: str) -> str:
        return self.best.get(resource) or local_name(resource)

    def is_read(self, statement: Statement, text: Text) -> bool:
        """Of a value's translations, one is read. Names are read in every language."""
        if (
            not text.language
            or self._order[text.language] == self._spoken[statement.subject, statement.predicate]
        ):
            return True
        return gives_name(statement) and (
            len(self._order) <= _MOST_LANGUAGES or text.language[:2] in ("en", "zh")
        )
