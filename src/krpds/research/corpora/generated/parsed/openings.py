"""Questions that stand alone, and small talk."""

import re
from dataclasses import replace
from random import Random
from typing import cast

from krpds.plan import Language
from krpds.query.frame import Act, Frame
from krpds.research.corpora.generated.markup import UNKNOWN, Line, Mark, Part, Slot, read_parts
from krpds.research.corpora.generated.material import Material
from krpds.research.corpora.generated.parsed.filling import Piece, Question, Spoil, fill
from krpds.research.corpora.generated.parsed.grammar import Grammar
from krpds.research.corpora.generated.parsed.memory import Memory
from krpds.research.corpora.generated.parsed.paraphrases import Paraphrases
from krpds.research.corpora.generated.parsed.phrases import phrase
from krpds.research.corpora.generated.parsed.sample import Sample, Unfit
from krpds.research.corpora.generated.parsed.words import column_word, trimmed

_RULES = {"lookup": 20, "list": 24, "count": 10, "sum": 9, "rank": 13, "group": 9, "check": 13, "suggest": 12}
_RULES |= {"keyed": 12, "related": 3, "term": 14, "hours_asked": 40}
_TALK: dict[Act, int] = {"greet": 3, "thanks": 3, "bye": 2, "chat": 6, "help": 2, "more": 1}


def weighted(weights: dict[str, float] | dict[str, int], random: Random) -> str:
    return random.choices(list(weights), list(weights.values()))[0]


class Openings:
    def __init__(self, sample: Sample, material: Material, random: Random) -> None:
        self.sample, self.material, self.random = sample, material, random
        self.grammar = Grammar(sample, random)
        self.paraphrases = Paraphrases(sample, material, random)
        self._scripts: list[list[Line]] = []

    def kind(self) -> str:
        """The first table is asked about most."""
        kinds = list(self.sample.sheets)
        return kinds[0] if self.random.random() < 0.5 else self.random.choice(kinds)

    def _table(self) -> str:
        tables = list(self.sample.kinds)
        return tables[0] if self.random.random() < 0.6 else self.random.choice(tables)

    def script(self) -> list[Line]:
        """A conversation of the scene's own, or a line in its domain's words. None comes twice too soon."""
        written = self.sample.scene.conversations
        if not written:
            return [self.paraphrases.fresh(self.sample.scene.sheets[self._table()])]
        self._scripts = self._scripts or self.random.sample(written, len(written))
        return self._scripts.pop()

    def composed(self, language: Language, rule: str = "") -> Line:
        kind, rule = self.kind(), rule or weighted(_RULES, self.random)
        if rule == "keyed" and self.sample.sheets[kind].names:
            raise Unfit
        return self.grammar.line(rule, kind, language)

    def about_a_name(self, use: str, memory: Memory, language: Language) -> Question:
        """An overview is asked for, or a statement brings the name up."""
        own = use == "statement"
        text = (
            phrase(use, language, self.random)
            if own
            else self.random.choice(self.material.talk[language][use])
        )
        line = Line(self.sample.sheets[self.kind()].id, frozenset(), read_parts(text.replace("{e}", "{.}")))
        question = fill(line, memory, language, self.random)
        frame = replace(question.frame, act="describe" if use == "describe" else "chat")
        return Question(question.pieces, frame, frame)

    def dangling(self, memory: Memory, language: Language) -> Question:
        """It says "its", and nothing has been named."""
        question = fill(self.composed(language, "dangling"), memory, language, self.random)
        frame = replace(question.frame, missing=True)
        return Question(question.pieces, frame, frame)

    def small_talk(self, language: Language) -> Question:
        [act] = self.random.choices(list(_TALK), list(_TALK.values()))
        if act == "more" or (act == "chat" and self.random.random() < 0.5):
            return Question(
                [Piece(phrase("chatter" if act == "chat" else act, language, self.random))], Frame(act)
            )
        return Question([Piece(self.random.choice(self.material.talk[language][act]))], Frame(act))

    def off_topic(self, language: Language) -> Question:
        before, meaning, after = trimmed(self.random.choice(self.material.talk[language]["off_topic"]))
        if not meaning:
            raise Unfit
        frame = Frame(missing=True, unplaced=((1, 2),))
        return Question([Piece(before), Piece(meaning, "meaning"), Piece(after)], frame, frame)

    def unanswerable(self, memory: Memory, language: Language) -> Question:
        way = weighted(
            {"name": 6, "value": 3, "attribute": 4.5, "condition": 3, "time": 1.5, "unsupported": 3},
            self.random,
        )
        spoil: Spoil = "name" if way == "name" else "value" if way == "value" else ""
        if way == "unsupported":
            line = self.composed(language, way)
        elif way == "attribute":
            line = self._with_absent_attribute(self.composed(language, "lookup"), language)
        elif language == self.sample.scene.language and self.random.random() < 0.6 and way != "condition":
            line = self.script()[0]
        else:
            line = self.composed(language, "lookup" if way in ("name", "time") else "")
        if way in ("condition", "time"):
            line = self._with_odd_words(line, way, language)
        question = fill(line, memory, language, self.random, spoil)
        if not question.frame.unplaced and way != "unsupported":
            raise Unfit
        return question

    def _with_absent_attribute(self, line: Line, language: Language) -> Line:
        sheet = self.sample.scene.sheets[line.table]
        unsaved = [c for c in sheet.columns.values() if not self.sample.heading(sheet.id, c) and not c.prose]
        qualified = False
        if unsaved and self.random.random() < 0.4:
            words = column_word(self.random.choice(unsaved), "", language, self.random)
        else:
            qualified = self.random.random() < 0.4  # "weekend price", where there is only a price
            words = phrase("odd_qualifier" if qualified else "odd_attribute", language, self.random)
            headings = " ".join(
                h for s in self.sample.scene.sheets.values() for c in s.columns.values() for h in c.headings
            )
            if any(word in headings.lower() for word in re.findall(r"[a-z]{3,}|\w\w", words.lower())):
                raise Unfit
        places = [n for n, part in enumerate(line.parts) if isinstance(part, Mark) and part.role == "get"]
        if not places:
            raise Unfit
        place = self.random.choice(places)
        if qualified:
            words += " " * (language == "en") + cast(Mark, line.parts[place]).words
        return replace(
            line, parts=(*line.parts[:place], Mark(words, "get", UNKNOWN), *line.parts[place + 1 :])
        )

    def _with_odd_words(self, line: Line, way: str, language: Language) -> Line:
        """A condition that no column holds: beside the table's noun, or a time beside a name."""
        english, parts = language == "en", list(line.parts)
        relations = [r for kind in self.sample.schema.kinds.values() for r in kind.relations]
        if way == "time":
            if any(r.type == "date" or r.is_year or re.search(r"\d", r.name) for r in relations):
                raise Unfit
            places = [n for n, part in enumerate(parts) if isinstance(part, Slot) and not part.path]
            places = places[-1:] * (not english or len(parts) - 2 <= max(places, default=0))
            use, ahead = "odd_time", False
        else:
            places = [
                n
                for n, part in enumerate(parts)
                if isinstance(part, Mark) and not part.role and not part.path
            ]
            use = "odd_before" if self.random.random() < 0.35 else "odd"
            ahead = use == "odd_before" or not english
        words = phrase(use, language, self.random)
        named = any(trimmed(words)[1].lower()[:5] in relation.name.lower() for relation in relations)
        if not places or line.flags - {"yes"} or named or self.sample.knows(trimmed(words)[1]):
            raise Unfit
        odd, joint = Mark(words, "", UNKNOWN), " " if english else "的" * (use == "odd")
        added: list[Part] = [odd, joint] if ahead else [joint, odd]
        place = places[0] + (not ahead)
        return replace(line, parts=(*parts[:place], *added, *parts[place:]))
