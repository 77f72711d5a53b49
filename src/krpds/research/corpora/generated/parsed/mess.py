"""Type a question as people do, and turn its frame's spans from pieces into characters."""

import re
from dataclasses import replace
from itertools import accumulate
from random import Random

from krpds.plan import Language
from krpds.query.frame import Frame, Span
from krpds.research.corpora.generated.material import Material
from krpds.research.corpora.generated.parsed.filling import Piece, Question
from krpds.research.corpora.generated.parsed.phrases import phrase, phrases
from krpds.research.corpora.generated.parsed.sample import Sample
from krpds.research.corpora.generated.parsed.typed import misspelt
from krpds.research.corpora.parses import Parse

_ENDING = "?？。. "
_SMALL_TALK = ("greet", "thanks", "bye", "chat", "help", "more")


class Typist:
    def __init__(self, sample: Sample, material: Material, language: Language, random: Random) -> None:
        self._sample, self._talk, self._language, self._random = (
            sample,
            material.talk[language],
            language,
            random,
        )
        self._lower = random.random() < 0.3  # a habit, so it lasts the conversation
        self._terse = random.random() < 0.12

    def typed(self, question: Question, fresh: bool) -> Parse:
        """`fresh`: the question leans on no earlier one, so a remark may lead into it."""
        random, pieces = self._random, list(question.pieces)
        bare = question.frame.act in _SMALL_TALK
        if self._terse and not bare and not question.frame.yes_no and question.frame.clauses:
            pieces = [self._shortened(piece) for piece in pieces]
        if random.random() < 0.07:
            self._slip(pieces)
        if random.random() < 0.15:
            pieces = [p._replace(text=p.text.lower()) if p.use == "value" else p for p in pieces]
        lead, tail = ("", "") if bare else self._padding(fresh, question.frame)
        texts = _spaced([piece.text for piece in pieces])
        last = max(place for place, text in enumerate(texts) if text)
        if pieces[last].use != "value" and (tail or random.random() < 0.3):
            texts[last] = texts[last].rstrip(_ENDING)
        elif not tail and not bare and texts[last][-1].isalnum() and random.random() < 0.35:
            tail = "?" if self._language == "en" else "？"
        starts = list(accumulate(map(len, texts), initial=len(lead)))
        message = (lead + "".join(texts) + tail).rstrip()
        cased = (
            message.lower()
            if self._lower
            else message[0].upper() + message[1:]
            if random.random() < 0.6
            else message
        )
        return Parse(
            cased if len(cased) == len(message) else message, _placed(question.frame, starts, len(message))
        )

    def _shortened(self, piece: Piece) -> Piece:
        if piece.use != "filler":
            return piece
        droppable, english = phrases(self._language)["droppable"], self._language == "en"

        def kept(word: re.Match[str]) -> str:
            return "" if word[0].lower() in droppable and self._random.random() < 0.7 else word[0]

        return Piece(
            re.sub(r"[\w']+" if english else r"请问|一下|帮我|(?<!不)是(?![不否])|的", kept, piece.text)
        )

    def _slip(self, pieces: list[Piece]) -> None:
        words = [
            (place, word)
            for place, piece in enumerate(pieces)
            for word in re.findall(r"[a-z]{5,}", piece.text if piece.use != "value" else "")
        ]
        if words:
            place, word = self._random.choice(words)
            pieces[place] = pieces[place]._replace(
                text=pieces[place].text.replace(word, misspelt(word, self._random), 1)
            )

    def _padding(self, fresh: bool, frame: Frame) -> tuple[str, str]:
        random, lead, tail = self._random, "", ""
        if (chance := random.random()) < 0.1:
            lead = random.choice(self._talk["prefix"])
        elif chance < 0.18 and fresh:
            lead = self._remark("lead", frame)
        if (chance := random.random()) < 0.06:
            tail = random.choice(self._talk[random.choice(["suffix", "suffix", "reason"])])
            tail = random.choice([".", "?", ","]) * (self._language == "en") + tail
        elif chance < 0.1:
            tail = self._remark("tail", frame)
            tail = random.choice(".?") + tail if tail[1:2].isupper() else tail
        return lead, tail

    def _remark(self, use: str, frame: Frame) -> str:
        """It may hold a number, a name or a value, none of which is a condition."""
        random = self._random
        record = random.choice(list(self._sample.records.values()))
        texts = [r for r in self._sample.schema.kinds[record.kind].relations if r.type == "text"]
        value = random.choice(random.choice(texts).samples)[:30] if texts else record.name
        text = phrase(use, self._language, random)
        if re.search("%[ev]", text) and any(word in str(frame.clauses) for word in (record.name, value)):
            return ""
        parts = {
            "d": str(random.randint(100, 99999)),
            "s": str(random.randint(2, 9)),
            "e": record.name,
            "v": value,
        }
        return re.sub("%([dsev])", lambda found: parts[found[1]], text)


def _spaced(texts: list[str]) -> list[str]:
    """With no space at the start, and none doubled."""
    spaced, after_space = [], True
    for text in texts:
        text = re.sub(" +", " ", text.lstrip(" ") if after_space else text)
        spaced.append(text)
        after_space = text.endswith(" ") if text else after_space
    return spaced


def _placed(frame: Frame, starts: list[int], length: int) -> Frame:
    def placed(span: Span) -> Span:
        return starts[span[0]], min(starts[span[1]], length)

    return replace(
        frame,
        clauses=tuple(replace(c, span=placed(c.span)) if c.span else c for c in frame.clauses),
        limit_span=placed(frame.limit_span) if frame.limit_span else None,
        unplaced=tuple(map(placed, frame.unplaced)),
        cues=tuple(cue._replace(span=placed(cue.span)) for cue in frame.cues),
    )
