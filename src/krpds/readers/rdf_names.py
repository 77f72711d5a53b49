"""Names for RDF's resources and predicates."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import unquote

from krpds.readers.limits import MAX_NESTING
from krpds.readers.reading import listed, quoted
from krpds.text.keys import relation_words

RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"

_LABELS = ("prefLabel", "label", "name", "名称", "姓名")  # by local name, best first
_TITLES = ("http://purl.org/dc/terms/title", "http://purl.org/dc/elements/1.1/title")
_ALIASES = ("altLabel", "hiddenLabel", "alternateName", "alternative", "nick")
_LINK_RELATION = re.compile(
    r"(?i)\b(?:url|uri|link|web ?site|home ?page|page|same as|see also|image|photo|logo|depiction)$"
)
_WEB_PAGE = re.compile(r"(?i)^\w+://(?:[^/]*/?$|.*\?|.*\.(?:html?|php|pdf|png|jpe?g|svg)$)")


class Text(NamedTuple):
    text: str
    language: str | None


class Statement(NamedTuple):
    subject: str  # an IRI, or "_:..." for a blank node
    predicate: str
    value: str | Text
    file: int
    line: int


def is_blank(resource: str) -> bool:
    return resource.startswith("_:")


def local_name(iri: str) -> str:
    last = re.split(r"[/#]" if "/" in iri or "#" in iri else ":", iri.rstrip("/#"))[-1]
    return unquote(last).strip() or iri


@lru_cache(maxsize=4096)
def _label_rank(predicate: str) -> int | None:
    name = local_name(predicate)
    return _LABELS.index(name) if name in _LABELS else len(_LABELS) if predicate in _TITLES else None


class Names:
    """A resource is named by its best label, else by its IRI's last part. No two get the same name."""

    def __init__(self, statements: Sequence[Statement]):
        self.clashes: list[tuple[Statement, str]] = []
        self._labels = _best_labels([s for s in statements if self.is_label(s)])
        self._relations = {
            predicate: "alias"
            if local_name(predicate) in _ALIASES
            else self._labels.get(predicate) or local_name(predicate)
            for predicate in dict.fromkeys(s.predicate for s in statements)
        }
        self._subjects = {s.subject for s in statements}
        # What has a fact, an alias or a mention, with the first statement that says so.
        self._used: dict[str, Statement] = {}
        for s in statements:
            if self.is_predicate(s.subject):
                continue
            if not (isinstance(s.value, Text) and self.is_label(s) and s.value.text == self.label(s.subject)):
                self._used.setdefault(s.subject, s)
            if isinstance(s.value, str) and not self._is_link(s.value, s.predicate):
                self._used.setdefault(s.value, s)
        self._owners = self._find_owners(statements)
        self._names = self._name_resources()
        self._find_shared_relations(statements)

    def is_label(self, statement: Statement) -> bool:
        return isinstance(statement.value, Text) and _label_rank(statement.predicate) is not None

    def is_predicate(self, resource: str) -> bool:
        return resource in self._relations

    def is_only_a_label(self, statement: Statement) -> bool:
        return statement.subject not in self._used

    def label(self, resource: str) -> str | None:
        return self._labels.get(resource)

    def head_and_relation(self, statement: Statement) -> tuple[str, str]:
        """A nameless node lends its facts to its owner, under joined relations such as "address street"."""
        subject = statement.subject
        relation = "alias" if self.is_label(statement) else self._relations[statement.predicate]
        while owner := self._owners.get(subject):
            subject, relation = owner.subject, f"{self._relations[owner.predicate]} {relation}"
        return self._names[subject], relation

    def tail(self, value: str | Text, predicate: str) -> str:
        if isinstance(value, Text):
            return value.text
        if self._is_link(value, predicate):
            return unquote(value.partition(":")[2]) if value.startswith(("mailto:", "tel:")) else value
        return "" if value in self._owners else self._names[value]

    def _is_link(self, iri: str, predicate: str) -> bool:
        """Whether the IRI is itself the value, as a home page is."""
        if iri in self._subjects or is_blank(iri):
            return False
        return (
            iri.startswith(("mailto:", "tel:"))
            or _is_link_relation(self._relations[predicate])
            or _WEB_PAGE.match(iri) is not None
        )

    def _find_owners(self, statements: Sequence[Statement]) -> dict[str, Statement]:
        """Nameless nodes that are the only such value of one subject. Several would mix their facts."""
        mentions = [s for s in statements if isinstance(s.value, str) and is_blank(s.value)]
        by_node = Counter(s.value for s in mentions)
        by_slot = Counter((s.subject, s.predicate) for s in mentions)
        owners = {
            str(s.value): s
            for s in mentions
            if s.value not in self._labels
            and by_node[s.value] == by_slot[s.subject, s.predicate] == 1
            and not self.is_predicate(s.subject)
            and not s.predicate.startswith(RDF)
        }
        return {node: owner for node, owner in owners.items() if _reaches_a_root(node, owners)}

    def _name_resources(self) -> dict[str, str]:
        groups: dict[str, list[str]] = {}
        for resource in self._used:
            if resource not in self._owners:
                groups.setdefault(self._labels.get(resource) or _short(resource), []).append(resource)
        names = {}
        for name, resources in groups.items():
            if len(resources) == 1:
                names[resources[0]] = name
                continue
            apart = [f"{name} ({_short(resource)})" for resource in resources]
            if len(set(apart)) < len(apart) or any(other in groups for other in apart):
                apart = [f"{name} ({resource})" for resource in resources]
            names.update(zip(resources, apart, strict=True))
            warning = f"{len(resources)} resources share the name {quoted(name)}, and are kept apart as "
            self.clashes.append((self._used[resources[1]], warning + listed([repr(n[:200]) for n in apart])))
        return names

    def _find_shared_relations(self, statements: Sequence[Statement]) -> None:
        first: dict[str, str] = {}
        for predicate, statement in {s.predicate: s for s in statements}.items():
            name = self._relations[predicate]
            if (
                name != "alias"
                and not self.is_label(statement)
                and first.setdefault(name, predicate) != predicate
            ):
                warning = f"<{first[name]}> and <{predicate}> share the name {quoted(name)}"
                self.clashes.append((statement, f"{warning}, and are one relation"))


@lru_cache(maxsize=4096)
def _is_link_relation(relation: str) -> bool:
    return _LINK_RELATION.search(relation_words(relation)) is not None


def _short(resource: str) -> str:
    if not is_blank(resource):
        return local_name(resource)
    return "unnamed " + resource.removeprefix("_:").removeprefix("0.")


def _reaches_a_root(node: str, owners: dict[str, Statement]) -> bool:
    """False in a cycle of nameless nodes, or at the bottom of a very long chain."""
    for _ in range(MAX_NESTING):
        if node not in owners:
            return True
        node = owners[node].subject
    return False


def _best_labels(statements: Sequence[Statement]) -> dict[str, str]:
    """Prefer a label with no language, then the language that the graph uses most, then English."""
    labels = [(s, s.value) for s in statements if isinstance(s.value, Text) and s.value.text]
    uses = Counter(text.language for _, text in labels)

    def rank(label: tuple[Statement, Text]) -> tuple[bool, int, bool, str, int]:
        language = label[1].language or ""
        order = _label_rank(label[0].predicate) or 0
        return bool(language), -uses[label[1].language], not language.startswith("en"), language, order

    best: dict[str, str] = {}
    for statement, text in sorted(labels, key=rank):
        best.setdefault(statement.subject, text.text)
    return best
