"""Values that RDF spreads over several statements, or whose unit is in their datatype."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from krpds.readers.rdf.labels import Labels, gives_name
from krpds.readers.rdf.terms import RDF, TYPE, Statement, Text, is_blank, local_name
from krpds.readers.text import number_text
from krpds.text.keys import relation_words

_NUMBER = re.compile(r"[-+]?\d+(?:\.\d+)?([eE][-+]?\d{1,3})?")
_PLAIN_TYPES = ("http://www.w3.org/", "http://schema.org/", "https://schema.org/")
_AMOUNTS = ("value", "amount", "price", "numericValue", "hasValue", "hasNumericalValue", "numericalValue")
_UNITS = ("unit", "unitText", "unitCode", "hasUnit", "currency", "priceCurrency")
# QUDT's and UN/CEFACT's codes for everyday units, and DBpedia's name for the dollar.
_CODES = {
    code: unit
    for unit, codes in {
        "m": "M MTR", "km": "KiloM KMT", "cm": "CentiM CMT", "mm": "MilliM MMT", "ft": "FT FOT",
        "kg": "KiloGM KGM", "g": "GM GRM", "lb": "LB LBR", "L": "L LTR", "m²": "M2 MTK", "°C": "DEG_C CEL",
        "s": "SEC", "min": "MIN", "h": "HR HUR", "W": "W WTT", "kW": "KiloW KWT", "%": "PERCENT P1",
        "in": "IN INH", "USD": "usDollar",
    }.items()
    for code in codes.split()
}  # fmt: skip


def literal_text(value: Text, labels: Labels) -> str:
    if value.datatype.endswith(("#string", "#langString")) or not (number := _NUMBER.fullmatch(value.text)):
        return value.text
    text = (number[1] and number_text(float(value.text))) or value.text
    if not value.datatype or value.datatype.startswith(_PLAIN_TYPES):
        return text
    return f"{text} {labels.best.get(value.datatype) or _unit(local_name(value.datatype))}"


@lru_cache(maxsize=1024)
def _unit(name: str) -> str:
    return _CODES.get(name) or (relation_words(name) if len(name) > 4 else name)


def without_collections(statements: Sequence[Statement]) -> Iterator[Statement]:
    """A statement for each member of a list, such as `( "a" "b" )`, or of a bag."""
    cells: dict[str, list[str | Text]] = {RDF + "nil": []}
    for subject, predicate, value, _, _ in statements:
        if is_blank(subject) and predicate.startswith((RDF + "first", RDF + "rest", RDF + "_")):
            cells.setdefault(subject, []).insert(0 if predicate == RDF + "first" else len(statements), value)
    for statement in statements:
        if statement.subject in cells:
            continue
        if statement.value not in cells:
            yield statement
            continue
        waiting: list[str | Text] = [statement.value]
        seen = set()
        while waiting:
            if (value := waiting.pop()) not in cells:
                yield statement._replace(value=value)
            elif isinstance(value, str) and value not in seen:
                seen.add(value)
                waiting += reversed(cells[value])


def with_quantities(statements: Sequence[Statement], labels: Labels) -> Iterator[Statement]:
    """A node that holds only an amount and its unit is a value of whatever refers to it."""
    amounts = {s.subject for s in statements if local_name(s.predicate) in _AMOUNTS}
    referred = amounts.intersection(s.value for s in statements if isinstance(s.value, str))
    parts: dict[str, list[Statement]] = {}
    for statement in statements:
        if statement.subject in referred and statement.predicate != TYPE:
            parts.setdefault(statement.subject, []).append(statement)
    quantities = {node: text for node, own in parts.items() if (text := _quantity(own, labels))}
    for statement in statements:
        if statement.subject not in quantities:
            text = quantities.get(statement.value, "") if isinstance(statement.value, str) else ""
            yield statement._replace(value=Text(text)) if text else statement


def _quantity(statements: Sequence[Statement], labels: Labels) -> str:
    """A label that is no figure names a thing with a price, and not a price."""
    label = labels.best.get(statements[0].subject, "0")
    own = sorted(
        (s for s in statements if not gives_name(s)), key=lambda s: local_name(s.predicate) in _UNITS
    )
    if len(own) != 2 or not label.lstrip("$£€¥ ")[:1].isdigit():
        return ""
    amount, unit = own[0].value, own[1].value
    if local_name(own[0].predicate) not in _AMOUNTS or local_name(own[1].predicate) not in _UNITS:
        return ""
    if not isinstance(amount, Text) or not _NUMBER.fullmatch(amount.text):
        return ""
    if isinstance(unit, str):
        said = labels.best.get(unit) or _unit(local_name(unit))
    else:
        said = _CODES.get(unit.text, unit.text) if local_name(own[1].predicate) == "unitCode" else unit.text
    return f"{literal_text(amount, labels)} {said}"
