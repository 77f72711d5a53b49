"""Whether an IRI that the graph does not describe is a thing's name or an address to give whole."""

import re
from collections.abc import Iterable
from functools import lru_cache
from urllib.parse import unquote

from krpds.readers.rdf.terms import local_name, namespace
from krpds.text.keys import relation_words

_LINK_RELATION = re.compile(
    r"(?i)\b(?:url|uri|link|web ?site|home ?page|page|same as|see also|image|photo|logo|depiction|match)$"
)
_WEB_PAGE = re.compile(r"(?i)^\w+://(?:[^/]*/?$|.*\?|.*\.(?:html?|php|pdf|png|jpe?g|svg)$)")
_VOCABULARIES = ("http://schema.org/", "https://schema.org/", "http://dbpedia.org/resource/")


class Links:
    def __init__(self, described: Iterable[str], declared: Iterable[str]):
        self._namespaces = {*map(namespace, described), *declared, *_VOCABULARIES}
        self._hosts = set(map(_host, self._namespaces))

    def text(self, iri: str, relation: str) -> str:
        if iri.startswith(("mailto:", "tel:")):
            return unquote(iri.partition(":")[2]).strip()
        if _is_link_relation(relation) or _WEB_PAGE.match(iri):
            return iri.removeprefix("file:///")
        name = local_name(iri)
        own = namespace(iri) in self._namespaces or (_host(iri) in self._hosts and not name.islower())
        return name if own else iri


def _host(iri: str) -> str:
    return "/".join(iri.split("/", 3)[:3])


@lru_cache(maxsize=4096)
def _is_link_relation(relation: str) -> bool:
    return _LINK_RELATION.search(relation_words(relation)) is not None
