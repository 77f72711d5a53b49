"""JSON-LD, with nothing fetched: a context is in the file, or is schema.org's."""

import json
import re
from collections.abc import Mapping, Sequence

from pyoxigraph import RdfFormat

from krpds.readers.json_values import Json
from krpds.readers.rdf.parsing import parse_statements
from krpds.readers.rdf.terms import Text
from krpds.readers.reading import Origin, Place, Reading, quoted

_SCHEMA_ORG = re.compile(r"https?://(?:www\.)?schema\.org(?:/.*)?")
_SCHEMA_CONTEXT = {
    "@vocab": "http://schema.org/",
    "schema": "http://schema.org/",
    "id": "@id",
    "type": "@type",
}
_ANY_KEY = {"@vocab": "urn:krpds:key:"}  # or a key that no context defines would be dropped
_LINE = "urn:krpds:line"


def is_json_ld(value: Json) -> bool:
    if not isinstance(value, dict):
        return False
    expanded = "@id" in value and ("@type" in value or any("://" in name for name in value))
    return "@context" in value or "@graph" in value or expanded


def read_json_ld(
    items: Sequence[tuple[Place, Json]], lines: Mapping[int, int], origin: Origin, reading: Reading
) -> None:
    """The parser does not say where a node was, so each is given its line as a property."""

    def prepared(value: Json, line: int, is_node: bool = False) -> Json:
        if isinstance(value, list):
            return [prepared(item, line, is_node) for item in value]
        if not isinstance(value, dict):
            return value
        line = lines.get(id(value), line)
        found = {
            name: _context(inner, origin, line)
            if name == "@context"
            else prepared(inner, line, name == "@graph")
            for name, inner in value.items()
        }
        described = is_node or "@type" in value or ("@id" in value and len(value) > 1)
        if described and value.keys().isdisjoint(("@value", "@list", "@set", "@graph")):
            found[_LINE] = str(line)
        return found

    nodes = [prepared(item, place if isinstance(place, int) else 1, True) for place, item in items]
    text = json.dumps({"@context": _ANY_KEY, "@graph": nodes})
    statements = parse_statements([text], RdfFormat.JSON_LD, origin, reading)
    marks = (
        (s.subject, s.value.text)
        for s in reversed(statements)
        if s.predicate == _LINE and isinstance(s.value, Text)
    )
    starts = {subject: int(line) for subject, line in marks if line.isdecimal() and len(line) < 12}
    reading.statements += (
        s._replace(line=starts.get(s.subject, 1)) for s in statements if s.predicate != _LINE
    )


def _context(context: Json, origin: Origin, line: int) -> Json:
    if isinstance(context, list):
        return [_context(part, origin, line) for part in context]
    if isinstance(context, str):
        if _SCHEMA_ORG.fullmatch(context):
            return _SCHEMA_CONTEXT
        cause = f"the context {quoted(context)} is not in the file, and nothing is fetched"
        raise origin.error(line, f'{cause}; paste it in as the value of "@context"')
    if not isinstance(context, dict):
        return context
    own = {
        name: {**term, "@context": _context(term["@context"], origin, line)}
        if isinstance(term, dict) and "@context" in term
        else term
        for name, term in context.items()
        if name not in ("@version", "@import")
    }
    return (
        _context(context["@import"], origin, line) | own if isinstance(context.get("@import"), str) else own
    )
