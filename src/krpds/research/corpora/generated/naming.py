"""Invent names and values, and type them as people do."""

import re
from random import Random
from string import ascii_lowercase, ascii_uppercase

from krpds.plan import Language
from krpds.research.corpora.generated.material import Kind, Material
from krpds.store.names import without_qualifier
from krpds.text.keys import has_han, relation_words


class Namer:
    def __init__(self, material: Material, language: Language, random: Random) -> None:
        self._talk = material.talk[language]
        self._language = language
        self._random = random

    def word(self, use: str = "name_words") -> str:
        return self._random.choice(self._talk[use])

    def person(self) -> str:
        if self._language == "zh":
            return self.word("last_names") + self.word("first_names")
        title = "Dr " if self._random.random() < 0.1 else ""
        return f"{title}{self.word('first_names')} {self.word('last_names')}"

    def name(self, kind: Kind) -> str:
        if "names" not in kind.words[self._language]:
            return self.person()
        name = self._random.choice(kind.words[self._language]["names"])
        if self._random.random() < 0.4:
            return name
        if has_han(name[:2]):
            return (
                self.word() + name[2:]
                if len(name) > 3
                else self.word() + name[-1:] * self._random.randrange(2)
            )
        return re.sub(r"(?!The\b)\b[A-Za-z]{3,}", self.word(), name, count=1)

    def qualified(self, name: str) -> str:
        qualifier = self._random.choice(
            [self.word("cities"), self.word(), str(self._random.randint(1990, 2025))]
        )
        return f"{name}（{qualifier}）" if self._language == "zh" else f"{name} ({qualifier})"

    def alias(self, name: str) -> str:
        if self._language == "zh":
            return self._random.choice([self.word(), "老" + name[:2], name[0] + name[-2:]])
        initials = "".join(word[0] for word in name.upper().split())
        return initials if len(initials) > 2 else f"the {self.word()}"

    def renumbered(self, name: str) -> str:
        return re.sub(
            r"\d(?=\D*$)", lambda digit: str((int(digit[0]) + self._random.randint(1, 9)) % 10), name
        )

    def value(self, pattern: str) -> str:
        random = self._random
        text = re.sub(
            r"\[(\d+)-(\d+)\]", lambda m: str(random.randint(*sorted(map(int, m.groups())))), pattern
        )
        text = re.sub("[#@]", lambda m: random.choice("0123456789" if m[0] == "#" else ascii_uppercase), text)
        text = re.sub("<person>", lambda _: self.person(), text)
        text = re.sub("<word>", lambda _: self.word(), text)
        return text.replace("<city>", self.word("cities")).replace("<at>", "@")

    def label(self, label: str) -> str:
        """A column's name in one of the styles that files have."""
        words = relation_words(label)
        if has_han(label) or not words.replace(" ", "").isalpha():
            return label
        return self._random.choice([label, words, words.replace(" ", "_"), words.title()])

    def typed(self, name: str) -> str:
        """A name as a user might type it."""
        bare, chance = without_qualifier(name), self._random.random()
        if chance < 0.07 and bare.isascii() and len(bare) > 6:
            place = self._random.randrange(1, len(bare) - 1)
            slips = ["", bare[place] * 2, self._random.choice(ascii_lowercase)]
            return bare[:place] + self._random.choice(slips) + bare[place + 1 :]
        if chance < 0.04 and has_han(bare) and len(bare) > 4:
            return bare[0] + bare[2] + bare[1] + bare[3:]
        if chance < 0.17:
            return self.part_of(bare)
        return name.lower() if chance < 0.27 else bare if chance < 0.7 else name

    def part_of(self, name: str) -> str:
        if has_han(name):
            cut = self._random.choice([name[:2], name[:3], name[:-2], name[2:], name[:-1]])
            return cut if len(cut) > 1 and len(name) > 3 else name
        words = name.removeprefix("The ").split()
        return " ".join(self._random.choice([words[:1], words[:-1], words[-1:], words[:2]]) or words)
