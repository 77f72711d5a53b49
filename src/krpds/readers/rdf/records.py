"""Statements as records: a resource is one, and its class is its kind."""

from collections import Counter
from collections.abc import Sequence

from krpds.readers.limits import MAX_NESTING
from krpds.readers.nodes import Node, choose_kinds, node_tables
from krpds.readers.rdf import wikibase
from krpds.readers.rdf.labels import Labels, gives_name
from krpds.readers.rdf.links import Links
from krpds.readers.rdf.ontology import SUBCLASS, Ontology
from krpds.readers.rdf.terms import TYPE, Statement, Text, is_blank, local_name
from krpds.readers.rdf.values import literal_text, with_quantities, without_collections
from krpds.readers.reading import Reading, counted, quoted
from krpds.readers.table import Ref

_CLASS = "class"
_OWN_WORDS = {SUBCLASS: "subclass of", TYPE: "type"}


def add_rdf_records(reading: Reading) -> None:
    """Of all the files together, because one may label the resources of another."""
    statements, reading.statements = reading.statements, []
    origins = list({id(s.origin): s.origin for s in statements}.values())
    labels = Labels(statements)
    classes: dict[str, list[str]] = {}
    if wikibase.is_wikibase(statements):
        statements = list(wikibase.direct_claims(statements, labels))
        classes = wikibase.classes_of(statements, labels)
        origins[0].remarks.append("read Wikibase's direct claims, without qualifiers or references")
    statements = list(with_quantities(list(without_collections(statements)), labels))
    ontology = Ontology(statements)
    own = Counter(id(s.origin) for s in statements if s.subject in ontology.left_out and not gives_name(s))
    for origin in origins:
        if own[id(origin)]:
            origin.remarks.append(f"left out {counted(own[id(origin)], 'statement')} of the ontology")
    classes |= {
        thing: list(dict.fromkeys(labels.of(ontology.kind(t)) for t in ts))
        for thing, ts in ontology.types.items()
    }
    nodes = _Records(statements, labels, ontology, reading).nodes(classes)
    reading.tables += node_tables(nodes)
    with_nodes = {id(node.origin) for node in nodes}
    for origin in origins:
        if id(origin) not in with_nodes:
            reading.note(
                origin, "adds to the records of other files" if nodes else "holds no facts, only labels"
            )


class _Records:
    def __init__(self, statements: Sequence[Statement], labels: Labels, ontology: Ontology, reading: Reading):
        self._labels, self._ontology, self._warnings = labels, ontology, reading.warnings
        self._facts = list(ontology.facts(statements))
        self._links = Links({part for s in statements for part in s[:2]}, reading.namespaces)
        self._owners = _owners(self._facts, labels)
        self._mentions = {s.value: s for s in reversed(self._facts) if isinstance(s.value, str)}
        told = (
            {s.subject for s in self._facts if not gives_name(s)} | ontology.types.keys() | ontology.classes
        )
        self._firsts: dict[str, Statement] = {}
        for statement in statements:
            subject = statement.subject
            wanted = subject in told or subject in self._mentions
            if wanted and subject not in ontology.left_out and subject not in self._owners:
                self._firsts.setdefault(subject, statement)
        self._relations: dict[str, str] = {}
        self._predicates: dict[str, str] = {}

    def nodes(self, classes: dict[str, list[str]]) -> list[Node]:
        kinds = choose_kinds({thing: classes[thing] for thing in self._firsts if thing in classes})
        nodes = {}
        for number, (thing, first) in enumerate(self._firsts.items(), 1):
            kind = (
                _CLASS
                if thing in self._ontology.classes
                else kinds.get(thing) or self._untyped_kind(thing, first)
            )
            name = self._labels.best.get(thing, "") if is_blank(thing) else self._labels.of(thing)
            name = f"{kind} {name}" if name.isdigit() and thing not in self._labels.best else name
            own_id = f"unnamed {number}" if is_blank(thing) else thing
            nodes[thing] = Node(own_id, kind, first.origin, first.origin.source(first.line), name)
        for statement in self._facts:
            self._add(statement, nodes)
        typed_apart = {n.kind for thing, n in nodes.items() if any(t != n.kind for t in self._types(thing))}
        for thing, node in nodes.items() if not self._ontology.classes else ():
            if node.kind in typed_apart and self._types(thing):
                node.facts.append(("type", self._types(thing), node.source))
        return list(nodes.values())

    def _types(self, thing: str) -> list[str]:
        return [self._labels.of(own) for own in self._ontology.types.get(thing, ())]

    def _untyped_kind(self, thing: str, first: Statement) -> str:
        mention = self._mentions.get(thing) if is_blank(thing) else None
        return self._relation(mention) if mention else first.origin.path.stem

    def _relation(self, statement: Statement) -> str:
        predicate = statement.predicate
        if predicate not in self._relations:
            name = self._relations[predicate] = _OWN_WORDS.get(predicate) or self._labels.of(predicate)
            if (other := self._predicates.setdefault(name, predicate)) != predicate:
                shared = f"<{other}> and <{predicate}> share the name {quoted(name)}, and are one relation"
                self._warnings.append(f"{statement.origin.source(statement.line)}: {shared}")
        return self._relations[predicate]

    def _add(self, statement: Statement, nodes: dict[str, Node]) -> None:
        """A nameless node lends its facts to its owner, under joined relations such as "address street"."""
        subject, _, value, origin, line = statement
        if isinstance(value, Text) and not (value.text and self._labels.is_read(statement, value)):
            return
        if isinstance(value, Text) and gives_name(statement) and subject not in self._owners:
            if (node := nodes.get(subject)) and value.text != node.name:
                node.aliases.append(value.text)
            return
        relation = self._relation(statement)
        cell: str | Ref
        if isinstance(value, Text):
            cell = literal_text(value, self._labels)
        elif value in nodes:
            cell = Ref(nodes[value].id, nodes[value].name or local_name(value))
        else:
            cell = (
                "" if is_blank(value) else self._labels.best.get(value) or self._links.text(value, relation)
            )
        while owner := self._owners.get(subject):
            subject, relation = owner.subject, f"{self._relation(owner)} {relation}"
        if cell and subject in nodes:
            nodes[subject].facts.append((relation, [cell], origin.source(line)))


def _owners(statements: Sequence[Statement], labels: Labels) -> dict[str, Statement]:
    """Nameless nodes under a predicate of which no subject has two. Several would mix their facts."""
    mentions = [s for s in statements if isinstance(s.value, str) and is_blank(s.value)]
    by_node = Counter(s.value for s in mentions)
    by_slot = Counter((s.subject, s.predicate) for s in mentions)
    repeated = {predicate for (_, predicate), count in by_slot.items() if count > 1}
    owners = {
        str(s.value): s
        for s in mentions
        if s.value not in labels.best and by_node[s.value] == 1 and s.predicate not in repeated
    }
    return {node: owner for node, owner in owners.items() if _reaches_a_root(node, owners)}


def _reaches_a_root(node: str, owners: dict[str, Statement]) -> bool:
    """False in a cycle of nameless nodes, or at the bottom of a very long chain."""
    for _ in range(MAX_NESTING):
        if node not in owners:
            return True
        node = owners[node].subject
    return False
