"""Statements, and the vocabularies that RDF itself is described in."""

import re
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import unquote

from krpds.readers.reading import Origin

RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
RDFS = "http://www.w3.org/2000/01/rdf-schema#"
OWL = "http://www.w3.org/2002/07/owl#"
TYPE = RDF + "type"


class Text(NamedTuple):
    text: str
    language: str = ""
    datatype: str = ""


class Statement(NamedTuple):
    subject: str  # an IRI, or "_:..." for a blank node
    predicate: str
    value: str | Text
    origin: Origin
    line: int


def is_blank(resource: str) -> bool:
    return resource.startswith("_:")


@lru_cache(maxsize=4096)
def local_name(iri: str) -> str:
    last = re.split(r"[/#]" if "/" in iri or "#" in iri else ":", iri.rstrip("/#"))[-1]
    return unquote(last).strip() or iri


def namespace(iri: str) -> str:
    return iri[: (max(iri.rfind("/"), iri.rfind("#")) + 1) or iri.rfind(":") + 1]
