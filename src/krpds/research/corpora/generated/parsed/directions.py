"""Scenes of one table whose rows link to each other, under headings that run either way."""

import re
import tomllib
from contextlib import suppress
from functools import cache
from pathlib import Path
from random import Random
from typing import NamedTuple

from krpds.plan import Language
from krpds.research.corpora.generated.markup import Line, read_line
from krpds.research.corpora.generated.parsed.phrases import expanded
from krpds.research.corpora.generated.parsed.sample import Unfit
from krpds.research.corpora.generated.parsed.sources import plural
from krpds.research.corpora.generated.scene import Column, Scene, Sheet

_PEOPLE = ("person", "人员")
_USES = {"asking": 20, "counting": 1.5, "checking": 2.5, "further": 3, "pointing": 4}
_CONVERSATIONS = 60
_WORD = re.compile(r"(?<![A-Za-z])([NMVU])(s|ed|2)?(?![a-z])")


class Side(NamedTuple):
    nouns: list[str]
    verbs: list[str]


@cache
def _material(language: Language) -> dict[str, str]:
    lists: dict[str, str] = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))[language]
    return lists


def direction_scene(language: Language, random: Random) -> Scene:
    return _Writer(language, random).scene()


class _Writer:
    def __init__(self, language: Language, random: Random) -> None:
        self._language, self._random, self._lists = language, random, _material(language)
        self._noun, _, words = random.choice(self._lists["pairs"].splitlines()).partition(": ")
        parts = [[word.strip() for word in part.split(",") if word.strip()] for part in words.split(";")]
        self._target, self._owner = random.sample([Side(*parts[:2]), Side(*parts[2:])], 2)
        self._person = self._noun in _PEOPLE
        self._others = [
            Column(f"c{place}", (*headings.split("|"), headings.split("|")[0]), (values,))
            for place, column in enumerate(self._lists["columns"].split(";"))
            for headings, values in [column.split(": ")]
            if random.random() < 0.4
        ]

    def scene(self) -> Scene:
        random = self._random
        heading = self._worded(self._one("headings"), self._target, self._owner, 0.8)
        if random.random() < 0.35:
            first, *rest = heading.split()
            heading = random.choice(["_".join([first, *rest]), first + "".join(map(str.title, rest))])
        nouns = {"nouns": self._target.nouns}
        link = Column("link", (heading, heading), target="t", many=random.random() < 0.3, words=nouns)
        names = (
            ("<person>",) if self._person else ("<word>", "<word> <word>" if heading.isascii() else "<word>")
        )
        table = (
            random.choice(["people", "staff", "members"]) if self._noun == "person" else plural(self._noun)
        )
        sheet = Sheet("t", (table, table), names, {column.id: column for column in (link, *self._others)})
        scene = Scene("directions", self._language, {"t": sheet})
        while len(scene.conversations) < _CONVERSATIONS:
            with suppress(Unfit):
                scene.conversations.append(self._conversation())
        return scene

    def _conversation(self) -> list[Line]:
        [use] = self._random.choices(list(_USES), list(_USES.values()))
        forwards = self._random.random() < 0.5
        if use == "pointing":
            return [self._line("first", True, "t"), self._line(use, forwards, "+ t")]
        lines = [self._line(use, forwards, "t yes" if use == "checking" else "t")]
        if use == "asking" and self._random.random() < 0.2:
            lines.append(self._line("swapping", forwards, "+ t same"))
        return lines

    def _line(self, use: str, forwards: bool, opening: str) -> Line:
        """Forwards, X's own cell holds the answer. Backwards, the answer's cell holds X."""
        text, given = self._one(use), "." if forwards else "link"
        role = "get link" if forwards and use in ("asking", "pointing") else "link"
        text = re.sub(r"\](?!\()", f"]({role})", text).replace(
            "(X)", "(subject)" if forwards else "(subject link)"
        )
        text = text.replace("(#)", "(count link)" if forwards else "(count .)")
        text = text.replace("X", f"{{{'?' * (use == 'checking' and not forwards)}{given}}}")
        text = text.replace("Y", "{?link}" if forwards else "{.}")
        if "A" in text:
            if not self._others:
                raise Unfit
            column = self._random.choice(self._others)
            path = f"link.{column.id}" if forwards and use == "further" else column.id
            text = text.replace("A", f"[{self._random.choice(column.headings)}](get {path})")
        sides = (self._target, self._owner) if forwards else (self._owner, self._target)
        text = re.sub(r"\[\]\([^)]*\)", "", self._worded(text, *sides, 0.7))
        return read_line(f"{opening}: {expanded(text, self._random, self._rule)}")

    def _rule(self, name: str) -> str:
        if name in ("k", "ks"):
            noun = "people" if (name, self._noun) == ("ks", "person") else self._noun
            return f"[{plural(noun) if name == 'ks' and noun != 'people' else noun}](.)"
        options = [one.split("=") for one in self._lists["person" if self._person else "thing"].split("|")]
        return expanded(self._random.choice([b for a, b in options if a == name]), self._random, self._rule)

    def _one(self, use: str) -> str:
        return self._random.choice(re.split(r"[|\n]", self._lists[use]))

    def _worded(self, text: str, asked: Side, given: Side, usual: float) -> str:
        """`usual` is the chance of a list's first word."""
        lists = {"N": asked.nouns, "V": asked.verbs, "M": given.nouns, "U": given.verbs}
        chosen = {
            letter: words[0] if self._random.random() < usual else self._random.choice(words)
            for letter, words in lists.items()
            if words
        }

        def word(found: re.Match[str]) -> str:
            if found[1] not in chosen:
                raise Unfit
            return _inflected(chosen[found[1]], found[2] or "", found[1] in "NM")

        return _WORD.sub(word, text)


def _inflected(word: str, ending: str, noun: bool) -> str:
    word, _, participle = word.partition("=")
    if not word.isascii():
        first, _, second = word.partition("+")
        if ending == "ed" and second:
            raise Unfit
        return second if ending == "2" else second or first if ending == "s" else first
    verb, space, particle = word.partition(" ")
    if ending == "s":
        return plural(word) if noun else plural(verb) + space + particle
    if ending == "ed" and particle:
        raise Unfit
    if ending == "ed":
        stem = re.sub(r"(?<=[^aeiou])y$", "i", re.sub(r"^(control|refer)$", lambda m: m[0] + m[0][-1], verb))
        return participle or f"{stem.removesuffix('e')}ed"
    return word
