"""The part of a graph that defines its classes and properties."""

from collections.abc import Iterator, Sequence

from krpds.readers.rdf.labels import gives_name
from krpds.readers.rdf.terms import OWL, RDF, RDFS, TYPE, Statement, is_blank

SUBCLASS = RDFS + "subClassOf"
_CLASSES = (OWL + "Class", RDFS + "Class")
_SAY_NOTHING = (OWL + "Thing", OWL + "NamedIndividual", RDFS + "Resource")
_DEFINING_TYPES = (RDF, RDFS, OWL, "http://www.w3.org/ns/shacl#", "http://rdfs.org/ns/void#")
_FOR_NOTES = ("http://www.w3.org/", "http://purl.org/", "http://xmlns.com/")
_OF_PROPERTIES = frozenset((RDFS + "domain", RDFS + "range", RDFS + "subPropertyOf", OWL + "inverseOf"))
_RESTRICTED_TO = (OWL + "someValuesFrom", OWL + "hasValue")


class Ontology:
    """Classes are records only in a file that has more of them than of things."""

    def __init__(self, statements: Sequence[Statement]):
        self.types: dict[str, list[str]] = {}
        self._parents: dict[str, list[str]] = {}
        terms = {s.predicate for s in statements} | {
            s.subject for s in statements if s.predicate in _OF_PROPERTIES
        }
        classes = set()
        for subject, predicate, value, _, _ in statements:
            if not isinstance(value, str) or value in _SAY_NOTHING:
                continue
            if predicate == SUBCLASS:
                classes |= {subject, value}
                self._parents.setdefault(subject, []).append(value)
            elif predicate == TYPE and value.startswith(_DEFINING_TYPES):
                (classes if value in _CLASSES else terms).add(subject)
            elif (
                predicate == TYPE and not is_blank(value) and value not in self.types.setdefault(subject, [])
            ):
                self.types[subject].append(value)
        self._used = {own for types in self.types.values() for own in types}
        terms |= set(filter(is_blank, classes))
        classes -= terms
        things = {s.subject for s in statements if not is_blank(s.subject)} - terms - classes - self._used
        is_subject = len(classes) > len(things) and (bool(self._parents) or not things)
        self.classes = classes | self._used if is_subject else set()
        described = {
            s.subject for s in statements if not s.predicate.startswith(_FOR_NOTES) and not gives_name(s)
        }
        self.left_out = (terms | classes | (self._used - described)) - self.classes
        self.left_out |= _only_mentioned_by(self.left_out, self.classes, statements)
        self._kinds: dict[str, str] = {}

    def kind(self, own: str) -> str:
        """The highest class above that has members of its own, so that managers count as employees."""
        if own not in self._kinds:
            above, seen = [own], {own}
            for lower in above:
                above += (new for new in self._parents.get(lower, ()) if new not in seen)
                seen.update(self._parents.get(lower, ()))
            self._kinds[own] = next(found for found in reversed(above) if found in self._used)
        return self._kinds[own]

    def facts(self, statements: Sequence[Statement]) -> Iterator[Statement]:
        """Without the ontology's own. A class's "has some" restriction is a fact about the class."""
        parts = {(s.subject, s.predicate): s.value for s in statements if s.predicate.startswith(OWL)}
        for statement in statements:
            subject, predicate, value, _, _ = statement
            if subject in self.left_out or (predicate == TYPE and value not in self.classes):
                continue
            if isinstance(value, str) and is_blank(value) and value in self.left_out:
                relation = parts.get((value, OWL + "onProperty"))
                target = next(filter(None, (parts.get((value, how)) for how in _RESTRICTED_TO)), None)
                if (
                    isinstance(relation, str)
                    and target
                    and not (isinstance(target, str) and is_blank(target))
                ):
                    yield statement._replace(predicate=relation, value=target)
            elif predicate != RDFS + "isDefinedBy" and value not in _SAY_NOTHING:
                yield statement


def _only_mentioned_by(terms: set[str], classes: set[str], statements: Sequence[Statement]) -> set[str]:
    """Such as the ontology's authors, who have a name and nothing else, and the blank nodes of its axioms."""
    mentions: dict[str, list[str]] = {}
    wanted = set(classes)
    for statement in statements:
        subject, predicate, value, _, _ = statement
        if isinstance(value, str):
            mentions.setdefault(subject, []).append(value)
            if subject not in terms and not is_blank(subject):
                wanted.add(value)
        if not is_blank(subject) and predicate != TYPE and not gives_name(statement):
            wanted.add(subject)
    found, waiting = set(), list(terms)
    while waiting:
        for value in mentions.get(waiting.pop(), ()):
            if value not in wanted and value not in found:
                found.add(value)
                waiting.append(value)
    return found
