"""Wikidata's dumps, which give each claim directly and again as a node with its unit and references."""

import re
from collections.abc import Iterator, Sequence

from krpds.readers.rdf.labels import Labels, gives_name
from krpds.readers.rdf.terms import TYPE, Statement, Text, local_name

_ONTOLOGY = "http://wikiba.se/ontology#"
_DIRECT = re.compile(r"(.*)/prop/direct/(P\d+)")
_ITEM = re.compile(r".*/entity/[QL]\d+")
_NO_UNIT = "Q199"  # the number one
_DATE_LENGTHS = {"9": 4, "10": 7}  # by precision; finer is a day


def is_wikibase(statements: Sequence[Statement]) -> bool:
    return any(map(_DIRECT.fullmatch, {statement.predicate for statement in statements}))


def classes_of(statements: Sequence[Statement], labels: Labels) -> dict[str, list[str]]:
    """By "instance of", where the class has a label."""
    found: dict[str, list[str]] = {}
    for subject, predicate, value, _, _ in statements:
        is_instance = (
            predicate.endswith("wikidata.org/entity/P31") or labels.best.get(predicate) == "instance of"
        )
        if is_instance and isinstance(value, str) and value in labels.best:
            found.setdefault(subject, []).append(labels.of(value))
    return found


def direct_claims(statements: Sequence[Statement], labels: Labels) -> Iterator[Statement]:
    """The items' names and direct claims, each under its property's own IRI."""
    details = _details(statements)
    for statement in statements:
        subject, predicate, value, _, _ = statement
        if not _ITEM.fullmatch(subject):
            if "/entity/P" in subject and gives_name(statement):
                yield statement
        elif direct := _DIRECT.fullmatch(predicate):
            if isinstance(value, Text):
                value = _exact(value, details.get((subject, direct[2], value.text), {}), labels)
            elif value.startswith("_:") or "/.well-known/genid/" in value:
                continue  # an unknown value
            yield statement._replace(predicate=f"{direct[1]}/entity/{direct[2]}", value=value)
        elif predicate != TYPE and "/prop/" not in predicate and not predicate.startswith(_ONTOLOGY):
            yield statement


def _details(statements: Sequence[Statement]) -> dict[tuple[str, str, str], dict[str, str]]:
    """The full value of each claim of a quantity or time, by its item, property and text."""
    values: dict[str, dict[str, str]] = {}
    items: dict[str, str] = {}
    for subject, predicate, value, _, _ in statements:
        if predicate.startswith((_ONTOLOGY + "quantity", _ONTOLOGY + "time")):
            values.setdefault(subject, {})[local_name(predicate)] = (
                value if isinstance(value, str) else value.text
            )
        elif "/prop/P" in predicate and isinstance(value, str):
            items[value] = subject
    details = {}
    for subject, predicate, value, _, _ in statements:
        if "/prop/statement/value/" in predicate and subject in items and isinstance(value, str):
            own = values.get(value, {})
            details[
                items[subject], local_name(predicate), own.get("quantityAmount") or own.get("timeValue", "")
            ] = own
    return details


def _exact(value: Text, details: dict[str, str], labels: Labels) -> Text:
    if value.datatype.endswith("#dateTime"):
        date = value.text.removesuffix("T00:00:00Z")
        length = _DATE_LENGTHS.get(details.get("timePrecision", ""))
        return Text(date[: length + date.startswith("-")] if length else date)
    if not value.datatype.endswith("#decimal"):
        return value
    unit = details.get("quantityUnit", _NO_UNIT)
    return Text(value.text.lstrip("+") + ("" if local_name(unit) == _NO_UNIT else f" {labels.of(unit)}"))
