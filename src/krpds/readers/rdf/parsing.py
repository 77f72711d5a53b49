"""From a file's text to its statements."""

import io
import re
from collections import deque
from collections.abc import Iterable
from itertools import islice
from pathlib import Path
from sys import intern
from typing import IO, cast

from pyoxigraph import BlankNode, Literal, NamedNode, RdfFormat, parse

from krpds.readers.limits import MAX_ENTITY_CHARACTERS, MAX_LINE_CHARACTERS
from krpds.readers.rdf.terms import Statement, Text
from krpds.readers.reading import Origin, Reading
from krpds.readers.text import TextFile

RDF_FORMATS = {
    ".ttl": RdfFormat.TURTLE,
    ".n3": RdfFormat.TURTLE,
    ".nt": RdfFormat.N_TRIPLES,
    ".nq": RdfFormat.N_QUADS,
    ".trig": RdfFormat.TRIG,
    ".rdf": RdfFormat.RDF_XML,
    ".owl": RdfFormat.RDF_XML,
}
_POSITION = re.compile(r"^Parser error (?:at|between) [^:]*: ")
_SKIPPED = (  # literals, IRIs, comments and escapes
    *(rf"{quote * 3}(?:[^{quote}\\]++|\\.|{quote}(?!{quote * 2}))*+{quote * 3}" for quote in "\"'"),
    *(rf"{quote}(?:[^{quote}\\\n]++|\\.)*+{quote}" for quote in "\"'"),
    *(r"<[^<>\s]*+>", r"#[^\n]*+", r"\\."),
)
_TRIPLE_TERM = re.compile("|".join([r"(<<\()", *_SKIPPED]), re.DOTALL)
_STAR = "statements about statements (RDF-star) are not supported"
_XML = re.compile(r"\s*<(?:[?!]|[\w:]+\s)")
_XML_DECLARATION = re.compile(r"^\s*<\?xml[^>\n]*>")
_OWL_SYNTAX = re.compile(r"\s*(?:Prefix[(:]|Ontology[(:])|[^\0]{0,2000}?<Ontology\s+(?![^>]*rdf:about)")
_ENTITY = re.compile(r"""<\s*!ENTITY\s*%?\s*(\S+)\s+("[^"]*"|'[^']*')""")
_PATIENCE = 200  # lines with no statement


def read_rdf(path: Path, reading: Reading) -> None:
    origin = Origin(path)
    file = TextFile(origin, reading.options.encoding)
    text = file.read()
    lines: Iterable[str]
    syntax = RDF_FORMATS.get(path.suffix.lower(), RdfFormat.RDF_XML)
    if syntax == RdfFormat.RDF_XML and _OWL_SYNTAX.match(text):
        raise origin.error(1, "this syntax of OWL is not read; save the ontology as RDF/XML or Turtle")
    if syntax == RdfFormat.RDF_XML and _XML.match(text):
        _check_entities(text, origin)
        lines = _XML_DECLARATION.sub("", text).split("\n")  # it may name the encoding that is now undone
    else:
        # Deeply nested triple terms would overflow the parser's stack.
        if "<<(" in text and (term := next((t for t in _TRIPLE_TERM.finditer(text) if t[1]), None)):
            raise origin.error(text.count("\n", 0, term.start()) + 1, _STAR)
        syntax = RdfFormat.TURTLE if syntax == RdfFormat.RDF_XML else syntax
        if len(text) > MAX_LINE_CHARACTERS:  # an error inside the parser would lose its cause
            deque(file, 0)
        lines = file
    del text
    reading.statements += parse_statements(lines, syntax, origin, reading)


def _check_entities(text: str, origin: Origin) -> None:
    """Ontologies use entities for their prefixes, but nested ones can stand for gigabytes."""
    sizes: dict[str, int] = {}
    for entity in _ENTITY.finditer(text):
        size = len(entity[2]) + sum(sizes.get(name, 0) for name in re.findall(r"&([^;&]+);", entity[2]))
        sizes[entity[1]] = max(size, sizes.get(entity[1], 0))
        if size > MAX_ENTITY_CHARACTERS:
            cause = f"an XML entity is longer than the limit of {MAX_ENTITY_CHARACTERS:,} characters"
            raise origin.error(text.count("\n", 0, entity.start()) + 1, cause)


class _LineFeed(io.RawIOBase):
    """Gives the parser a line at a time, since it does not say where a statement was."""

    def __init__(self, lines: Iterable[str]):
        self._lines, self._rest = iter(lines), memoryview(b"")
        self.line = self.last_statement = 0

    def readinto(self, buffer: memoryview) -> int:  # type: ignore[override]
        if not self._rest:
            # The parser starts a long literal again at each read, so feed it faster as that grows.
            waited = self.line - self.last_statement
            lines = list(islice(self._lines, waited if waited > _PATIENCE else 1))
            self._rest = memoryview("".join(line + "\n" for line in lines).encode())
            self.line += len(lines)
        size = min(len(buffer), len(self._rest))
        buffer[:size], self._rest = self._rest[:size], self._rest[size:]
        return size


def parse_statements(
    lines: Iterable[str], syntax: RdfFormat, origin: Origin, reading: Reading, first_line: int = 1
) -> list[Statement]:
    feed = _LineFeed(lines)
    blanks: dict[str, str] = {}

    def resource(term: object) -> str:
        if isinstance(term, NamedNode):
            return intern(term.value)
        if isinstance(term, BlankNode):  # numbered, because the parser's own names are random
            return blanks.setdefault(term.value, f"_:{len(reading.statements)}.{len(blanks)}")
        raise origin.error(feed.line, _STAR)

    def value(term: object) -> str | Text:
        if isinstance(term, Literal):
            return Text(term.value.strip(), intern(term.language or ""), intern(term.datatype.value))
        return resource(term)

    statements = []
    try:
        for quad in (parser := parse(cast(IO[bytes], feed), syntax, base_iri="file:///")):
            feed.last_statement = feed.line
            parts = resource(quad.subject), resource(quad.predicate), value(quad.object)
            statements.append(Statement(*parts, origin, feed.line))
    except SyntaxError as error:
        cause = " ".join(_POSITION.sub("", error.msg).split())[:200]
        line = first_line if syntax == RdfFormat.JSON_LD else error.lineno or feed.line
        raise origin.error(
            line, f"not valid {'JSON-LD' if syntax == RdfFormat.JSON_LD else 'RDF'}: {cause}"
        ) from error
    except (MemoryError, OSError) as error:  # the parser's buffer for one term is bounded
        raise origin.error(feed.last_statement + 1, "a value is too long, or its quote is open") from error
    reading.namespaces.update(parser.prefixes.values())
    return statements
