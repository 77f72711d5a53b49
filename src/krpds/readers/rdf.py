"""Turtle, N-Triples and their forms with named graphs."""

import io
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from sys import intern
from typing import IO, cast

from pyoxigraph import BlankNode, Literal, NamedNode, RdfFormat, parse

from krpds.errors import KrpdsError
from krpds.readers.rdf_names import RDF, Names, Statement, Text, is_blank
from krpds.readers.reading import Origin, Place, Reading, counted
from krpds.readers.text import read_text, split_lines

RDF_FORMATS = {
    ".ttl": RdfFormat.TURTLE,
    ".nt": RdfFormat.N_TRIPLES,
    ".nq": RdfFormat.N_QUADS,
    ".trig": RdfFormat.TRIG,
}
_POSITION = re.compile(r"^Parser error (?:at|between) [^:]*: ")
_SKIPPED = (  # literals, IRIs, comments and escapes
    *(rf"{quote * 3}(?:[^{quote}\\]++|\\.|{quote}(?!{quote * 2}))*+{quote * 3}" for quote in "\"'"),
    *(rf"{quote}(?:[^{quote}\\\n]++|\\.)*+{quote}" for quote in "\"'"),
    *(r"<[^<>\s]*+>", r"#[^\n]*+", r"\\."),
)
_TRIPLE_TERM = re.compile("|".join([r"(<<\()", *_SKIPPED]), re.DOTALL)
_STAR = "statements about statements (RDF-star) are not supported"
_PATIENCE = 200  # lines with no statement


def read_rdf(paths: Sequence[Path], reading: Reading) -> None:
    origins = [Origin(path) for path in paths]
    statements = [
        statement
        for number, origin in enumerate(origins)
        for statement in _statements(origin, number, reading.options.encoding)
    ]
    names = Names(statements)
    lists = _lists(statements)
    before = len(reading.triples)
    unread: list[list[Place]] = [[] for _ in origins]
    for statement in statements:
        subject, predicate, value, file, line = statement
        if subject in lists and predicate in (RDF + "first", RDF + "rest"):
            continue
        if names.is_predicate(subject) or names.is_only_a_label(statement):
            if not names.is_label(statement) or not names.is_predicate(subject):
                unread[file].append(line)
            continue
        head, relation = names.head_and_relation(statement)
        for member in _members(value, lists):
            tail = names.tail(member, predicate)
            if tail and not (tail == names.label(subject) and names.is_label(statement)):
                reading.add(head, relation, tail, origins[file].source(line))
            elif isinstance(member, Text) and not tail:
                unread[file].append(line)
    if len(reading.triples) == before:
        raise KrpdsError(f"{paths[0]}: holds no facts{', only labels' * bool(statements)}")
    for origin, lines in zip(origins, unread, strict=True):
        origin.skipped(list(dict.fromkeys(lines)), "about a predicate, empty, or a label of nothing else")
    for statement, warning in names.clashes:
        reading.warnings.append(f"{origins[statement.file].source(statement.line)}: {warning}")
    if names.clashes:
        shared = counted(len(names.clashes), "shared name")
        origins[0].remarks.append(f"found {shared} (see `krpds graph info`)")
    for origin in origins:
        reading.note(origin, "read as RDF, with labels as names")


class _LineFeed(io.RawIOBase):
    """Gives the parser a line at a time, since it does not say where a statement was."""

    def __init__(self, lines: Sequence[str]):
        self._lines, self._rest = lines, memoryview(b"")
        self.line = self.last_statement = 0

    def readinto(self, buffer: memoryview) -> int:  # type: ignore[override]
        if not self._rest:
            # The parser starts a long literal again at each read, so feed it faster as that grows.
            waited = self.line - self.last_statement
            lines = self._lines[self.line : self.line + (waited if waited > _PATIENCE else 1)]
            self._rest = memoryview("".join(line + "\n" for line in lines).encode())
            self.line += len(lines)
        size = min(len(buffer), len(self._rest))
        buffer[:size], self._rest = self._rest[:size], self._rest[size:]
        return size


def _lines(origin: Origin, encoding: str | None) -> list[str]:
    """Triple terms are refused before parsing, because deeply nested ones overflow the parser's stack."""
    text = read_text(origin, encoding)
    if "<<(" in text and (term := next((t for t in _TRIPLE_TERM.finditer(text) if t[1]), None)):
        raise origin.error(text.count("\n", 0, term.start()) + 1, _STAR)
    return split_lines(text, origin)


def _statements(origin: Origin, file: int, encoding: str | None) -> Iterator[Statement]:
    feed = _LineFeed(_lines(origin, encoding))
    blanks: dict[str, str] = {}

    def resource(term: object) -> str:
        if isinstance(term, NamedNode):
            return intern(term.value)
        if isinstance(term, BlankNode):  # numbered, because the parser's own names are random
            return blanks.setdefault(term.value, f"_:{file}.{len(blanks) + 1}")
        raise origin.error(feed.line, _STAR)

    try:
        for quad in parse(
            cast(IO[bytes], feed), RDF_FORMATS[origin.path.suffix.lower()], base_iri="file:///"
        ):
            feed.last_statement, term = feed.line, quad.object
            value = Text(term.value.strip(), term.language) if isinstance(term, Literal) else resource(term)
            yield Statement(resource(quad.subject), resource(quad.predicate), value, file, feed.line)
    except SyntaxError as error:
        cause = " ".join(_POSITION.sub("", error.msg).split())[:200]
        raise origin.error(error.lineno or feed.line, f"not valid RDF: {cause}") from error
    except (MemoryError, OSError) as error:  # the parser's buffer for one term is bounded
        raise origin.error(feed.last_statement + 1, "a value is too long, or its quote is open") from error


def _lists(statements: Sequence[Statement]) -> dict[str, dict[str, str | Text]]:
    """The cells of the collections, such as `( "a" "b" )`, each with its first and its rest."""
    cells: dict[str, dict[str, str | Text]] = {}
    for subject, predicate, value, _, _ in statements:
        if is_blank(subject) and predicate in (RDF + "first", RDF + "rest"):
            cells.setdefault(subject, {})[predicate] = value
    return cells


def _members(value: str | Text, lists: dict[str, dict[str, str | Text]]) -> Iterator[str | Text]:
    waiting, seen = [value], set()
    while waiting:
        value = waiting.pop()
        if isinstance(value, Text) or (value not in lists and value != RDF + "nil"):
            yield value
        elif value in lists and value not in seen:
            seen.add(value)
            waiting += [lists[value][part] for part in (RDF + "rest", RDF + "first") if part in lists[value]]
