"""Conversations about one generated graph."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from random import Random

from krpds.plan import Language
from krpds.research.corpora.generated.markup import Line
from krpds.research.corpora.generated.parsed.filling import Question, fill
from krpds.research.corpora.generated.parsed.follow_ups import FollowUp
from krpds.research.corpora.generated.parsed.memory import Memory
from krpds.research.corpora.generated.parsed.mess import Typist
from krpds.research.corpora.generated.parsed.openings import Openings, weighted
from krpds.research.corpora.generated.parsed.sample import Unfit
from krpds.research.corpora.generated.parsed.sources import other_language
from krpds.research.corpora.parses import Parse

_OPENINGS = {"script": 60, "composed": 24, "unanswerable": 15, "talk": 5, "describe": 2, "statement": 2.5}
_OPENINGS |= {"off_topic": 1, "dangling": 3, "request": 9}
_IN_OTHER_LANGUAGE = 0.08
_FOLLOWED = 0.62
_OWN_WORDS = 0.35  # in a scene of directions or a domain, the extra share of turns in its own phrasings
_KEPT_OF_ABSENT = 0.6  # of the lines whose column was left out


class Talk:
    def __init__(self, openings: Openings, random: Random) -> None:
        self._openings, self._random = openings, random
        language = openings.sample.scene.language
        self._language: Language = (
            other_language(language) if random.random() < _IN_OTHER_LANGUAGE else language
        )
        self._typist = Typist(openings.sample, openings.material, self._language, random)
        self._memory = Memory(openings.sample)
        self._script: list[Line] = []
        self._turns: list[Parse] = []

    def turns(self) -> list[Parse]:
        random, length = self._random, self._random.choice([1, 2, 3, 4, 5, 6, 8])
        while len(self._turns) < length or self._script:
            if self._script:
                if not self._say(partial(self._line, self._script.pop(0)), tries=4, fresh=False):
                    self._script = []
            elif not self._openings.sample.layout.written and random.random() < _OWN_WORDS:
                self._say(partial(self._opening, "script"), tries=8, fresh=True)
            elif not self._turns or random.random() > _FOLLOWED or not self._say(self._follow_up, 10, False):
                self._say(partial(self._opening, weighted(_OPENINGS, random)), tries=12, fresh=True)
        return self._turns

    def _say(self, move: Callable[[], Question], tries: int, fresh: bool) -> bool:
        for _ in range(tries):
            with suppress(Unfit):
                question = move()
                if fresh and self._sounds_like_a_follow_up(question):
                    self._script = []
                    continue
                self._turns.append(self._typist.typed(question, fresh))
                if question.asked:
                    self._memory = self._memory.after(question.frame, question.asked, question.lost)
                elif question.frame.act in ("unsupported", "bye", "help"):
                    self._memory = Memory(self._openings.sample)
                return True
        return False

    def _sounds_like_a_follow_up(self, question: Question) -> bool:
        """After a list, "which is cheapest?" is about that list."""
        frame, last, answers = question.frame, self._memory.frame, self._memory.answers
        if not last or not last.clauses or len(answers) < 2 or answers[0].kind != frame.kind:
            return False
        names_kind = any(not cue.relation for cue in frame.cues)
        points_back = any("which one" in piece.text.lower() for piece in question.pieces)
        return points_back or not (names_kind or frame.clauses or frame.unplaced)

    def _line(self, line: Line) -> Question:
        return fill(line, self._memory, self._language, self._random)

    def _follow_up(self) -> Question:
        return FollowUp(self._openings, self._memory, self._language).question()

    def _opening(self, way: str) -> Question:
        openings, language = self._openings, self._language
        if way == "script" and language == openings.sample.scene.language:
            first, *rest = openings.script()
            question = self._line(first)
            if (
                question.frame.unplaced
                and "?)" not in first.source
                and self._random.random() > _KEPT_OF_ABSENT
            ):
                raise Unfit
            self._script = rest
            return question
        if way in ("script", "composed"):
            return self._line(openings.composed(language))
        if way == "request":
            return self._line(openings.composed(language, way))
        if way == "dangling":
            if self._turns:
                raise Unfit
            return openings.dangling(self._memory, language)
        if way == "unanswerable":
            return openings.unanswerable(self._memory, language)
        if way in ("describe", "statement"):
            use = "remark" if way == "statement" and self._random.random() < 0.4 else way
            return openings.about_a_name(use, self._memory, language)
        return openings.small_talk(language) if way == "talk" else openings.off_topic(language)
