"""An invented graph of one domain, which remembers what each entity and column is."""

from random import Random

from krpds.plan import Language
from krpds.research.corpora.generated.columns import widen
from krpds.research.corpora.generated.material import Attribute, Kind, Material, Words
from krpds.research.corpora.generated.naming import Namer
from krpds.store import Graph
from krpds.text.keys import key

_MISSING_CELLS = 0.1


class World:
    def __init__(self, material: Material, domain: str, language: Language, random: Random) -> None:
        self.language = language
        self.namer = Namer(material, language, random)
        main, *others = material.domains[domain]
        main, self.added = widen(main, material, random)
        self.kinds = [main, *others]
        self.kind_of: dict[str, Kind] = {}
        self.members: dict[str, list[str]] = {}  # by the kind's name
        self.labels: dict[Attribute, str] = {}  # the attributes that this graph has a column for
        self.inverted: set[Attribute] = set()  # links that are stored from the value to the entity
        self.aliases: dict[str, str] = {}
        self.twins: list[list[str]] = []  # entities that a shorter name fits equally
        self.notes: dict[str, list[Words]] = {}
        self._random = random
        self._triples: list[tuple[str, str, str]] = []
        self._label_language: Language = "en" if random.random() < 0.06 else language
        talk = material.talk[self._label_language]
        self.passage_label = random.choice(talk["passage_labels"])
        self.alias_label = random.choice(talk["alias_labels"])
        for kind in self.kinds:
            self._name_members(kind)
        flat = random.random() < 0.22  # one table, whose other kinds are mere values
        for kind in self.kinds[:1] if flat else self.kinds:
            self._fill(kind, kept=random.choice([0.3, 0.6, 0.8, 0.9, 1.0]))
        if random.random() < 0.3:
            self._classify(random.choice(talk["kind_labels"]))
        self.graph = Graph.from_triples(self._triples)

    def hop(self, attribute: Attribute, backwards: bool = False) -> tuple[str, bool]:
        """The relation and direction that lead from an entity to this attribute's value, or back."""
        return self.labels.get(attribute, ""), (attribute in self.inverted) != backwards

    def _name_members(self, kind: Kind) -> None:
        random, namer = self._random, self.namer
        count = random.randint(4, 12) if kind is self.kinds[0] else random.randint(3, 6)
        names = [namer.name(kind) for _ in range(count)]
        if random.random() < 0.3:
            names[0] = namer.qualified(names[0])
        twins = []
        if kind is self.kinds[0]:
            base = namer.name(kind)
            twins = [namer.qualified(base) for _ in range(random.randint(2, 3))]
            if random.random() < 0.5:
                twins = [f"{base}{' ' * (self.language == 'en')}{namer.word()}" for _ in twins]
            self.twins.append([base, *dict.fromkeys(twins)])
        taken = set(map(key, self.kind_of))
        self.members[kind.name] = [name for name in dict.fromkeys(names + twins) if key(name) not in taken]
        self.members[kind.name] = self.members[kind.name] or [namer.qualified(names[0])]
        self.kind_of |= dict.fromkeys(self.members[kind.name], kind)

    def _fill(self, kind: Kind, kept: float) -> None:
        random = self._random
        for place, attribute in enumerate(kind.attributes):
            label = self.namer.label(random.choice(attribute.words[self._label_language]["labels"]))
            chance = self.added.get(attribute, 0.92 if attribute.to else kept)
            wanted = place == 0 or random.random() < chance
            if attribute in self.labels or (wanted and key(label) not in map(key, self.labels.values())):
                if attribute.to not in (None, kind.name) and random.random() < 0.12:
                    self.inverted.add(attribute)
                    label += " of" * (
                        self._label_language == "en" and label.isalpha() and label.endswith("r")
                    )
                self._fill_column(kind, attribute, self.labels.setdefault(attribute, label))
        described = bool(kind.notes) and random.random() < 0.7
        aliased = random.random() < 0.3
        for name in self.members[kind.name]:
            if described and random.random() < 0.85:
                self._describe(name, kind)
            if aliased and random.random() < 0.5:
                self.aliases[name] = self.namer.alias(name)
                self._triples.append((name, self.alias_label, self.aliases[name]))

    def _fill_column(self, kind: Kind, attribute: Attribute, label: str) -> None:
        random = self._random
        patterns = attribute.words[self.language].get("values", [])
        if patterns and all(any(sign in pattern for sign in "[#") for pattern in patterns):
            patterns = [random.choice(patterns)]  # a column keeps to one format
        to = attribute.to or (kind.name if attribute.name == "nearby" and random.random() < 0.6 else None)
        for name in self.members[kind.name]:
            if random.random() < _MISSING_CELLS:
                continue
            for _ in range(random.choice([1, 2, 3, 4, 6, 12]) if attribute.many else 1):
                tail = random.choice(self.members[to]) if to else self.namer.value(random.choice(patterns))
                if tail != name and tail.strip():
                    self._triples.append(
                        (tail, label, name) if attribute in self.inverted else (name, label, tail)
                    )

    def _classify(self, label: str) -> None:
        """A column that says what kind of thing each row is, so that "this shop" names a stored value."""
        if key(label) not in map(key, self.labels.values()):
            for name in dict.fromkeys(head for head, _, _ in self._triples):
                if kind := self.kind_of.get(name):
                    noun = kind.words[self.language]["nouns"][0]
                    self._triples.append((name, label, noun if self.language == "en" else noun[1:]))

    def _describe(self, name: str, kind: Kind) -> None:
        self.notes[name] = self._random.sample(kind.notes, self._random.randint(2, len(kind.notes)))
        sentences = [note[self.language]["text"][0].replace("{e}", name) for note in self.notes[name]]
        noun, city = self._random.choice(kind.words[self.language]["nouns"]), self.namer.word("cities")
        if self._random.random() < 0.5:
            english = self.language == "en"
            sentences.insert(
                0, f"{name} is a well-known {noun} from {city}." if english else f"{name}是{city}的一{noun}。"
            )
        self._triples.append(
            (name, self.passage_label, (" " if self.language == "en" else "").join(sentences))
        )
