"""Hold an LLM's draft to what the built-in wording says.

The verifier finds wrong values and names, but passes plain prose such as "it is closed for good". So a draft
is read as stored strings in a frame of other words, and both are compared with the built-in wording's.
"""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from krpds.llm.words import STORED, Vocabulary, Word, negations, read_words
from krpds.plan import Draft, Plan, Quoted
from krpds.reply import Repair
from krpds.text.keys import has_han, relation_words
from krpds.text.ranges import covering, within
from krpds.text.tokens import stem
from krpds.verification.own_drafts import counts
from krpds.verification.repair import Edit
from krpds.wording.phrases import Statement, Stored, outline, unstopped

_SENTENCE = re.compile(r".+?(?:[.!?][\"”’)]*(?:\s+|\Z)|[。！？\n]\s*|\Z)", re.DOTALL)
_ALIKE = {"-": "[-‐‑–—]", " ": r"\s", "'": "['’]"}
# In a sentence reduced to H(ead), T(ail), R(elation) and a few small words: who is or does the relation.
_ROLES = [
    (re.compile(pattern), role)
    for pattern, role in (
        ("RoH|HsR", "T"),  # the founder of H; H's founder
        ("RoT|TsR", "H"),
        ("RbT|yTR", "T"),  # founded by T; 由T创办
        ("RbH|yHR", "H"),
        ("Ti?R+H", "T"),  # T founded H
        ("Hi?R+T", "H"),
    )
]
_SMALL_WORDS = {"of": "o", "s": "s", "的": "s", "by": "b", "由": "y", "is": "i", "are": "i", "是": "i"}


class _Found(NamedTuple):
    stored: str
    start: int
    end: int


class _Reading(NamedTuple):
    found: list[_Found]
    frame: str  # the text, with each character of a stored string masked
    words: list[Word]


class Bounds:
    def __init__(self, plan: Plan, built_in: Draft, question: str) -> None:
        self._statements = outline(plan.facts).statements
        self._quoted = [(_bare(built_in.text[slice(*span)]), choice) for choice, span in built_in.quoted]
        self._names = {_bare(statement.origin) for statement in self._statements}
        stored = self._names | {_bare(t.text) for statement in self._statements for t in statement.targets}
        self._stored = sorted(stored | {text for text, _ in self._quoted}, key=lambda s: (-len(s), s))
        self._pattern = re.compile("|".join(f"({_loosely(text)})" for text in self._stored), re.IGNORECASE)
        self._read = cache(self._reading)  # a draft that needs no mending is read three times
        self._chinese = plan.language == "zh"
        self._own = self._read(built_in.text)
        self._vocabulary = Vocabulary(self._own.words, self._chinese, question)

    def mend(self, text: str) -> tuple[str, list[Repair]]:
        """Spell stored strings as stored, and drop emphasis marks and the sentences that state no fact."""
        found, frame, words = self._read(text)
        edits = [
            Edit(start, end, stored, "a name or value was not written as stored")
            for stored, start, end in found
            if text[start:end] != stored
        ]
        edits += [Edit(*mark.span(), "", "a reply is plain text") for mark in re.finditer(r"\*\*", frame)]
        dropped = []
        for sentence in _SENTENCE.finditer(frame):
            start, end = sentence.span()
            inside, held = within(words, start, end), [item.stored for item in within(found, start, end)]
            states = not self._names.issuperset(held)
            fits = len(held) > 1 or any(counts(sentence[0]))  # a hop of a chain, or the rest of a list
            fits = fits and all(self._vocabulary.allows(word) or word.text == "*" for word in inside)
            polite = not held and all(map(self._vocabulary.is_courtesy, inside))
            if not (states or fits or polite):
                dropped.append(
                    Edit(start, end, "", "the sentence says something that the chosen facts do not")
                )
        edits = dropped + [edit for edit in edits if not covering(dropped, edit.start, edit.start + 1)]
        repairs = [Repair(text[start:end].strip(), new, why) for start, end, new, why in sorted(edits)]
        for start, end, new, _ in sorted(edits, reverse=True):
            text = text[:start] + new + text[end:]
        return text.strip(), list(dict.fromkeys(repairs))

    def fault(self, text: str) -> str | None:
        """Why a text may not stand in for the built-in wording, if there is a reason."""
        return next(self._faults(text, self._read(text)), None)

    def located(self, text: str) -> Draft:
        """A text that has no fault, with the place of each fact."""
        found, taken, quoted = self._read(text).found, Counter[str](), []
        for value, choice in self._quoted:
            places = [(start, end) for stored, start, end in found if stored == value]
            quoted.append(Quoted(choice, places[min(taken[value], len(places) - 1)]))
            taken[value] += 1
        return Draft(text, tuple(quoted), tuple((start, end) for _, start, end in found))

    def _reading(self, text: str) -> _Reading:
        found = [
            _Found(m[0] if m[0] in self._stored else self._stored[(m.lastindex or 1) - 1], *m.span())
            for m in self._pattern.finditer(text)
        ]
        frame = self._pattern.sub(lambda m: STORED * len(m[0]), text.replace(STORED, "\ufffd"))
        return _Reading(found, frame, read_words(frame))

    def _faults(self, text: str, draft: _Reading) -> Iterator[str]:
        own, vocabulary = self._own, self._vocabulary
        said = {item.stored for item in draft.found if text[item.start : item.end] == item.stored}
        if any(value not in said for value, _ in self._quoted):
            yield "the draft does not quote a value as it is stored"
        if any(item.stored not in said for item in own.found):
            yield "the draft does not name whose fact it gives"
        if "?" in draft.frame or "？" in draft.frame:
            yield "the draft asks a question"
        if any(map(vocabulary.is_foreign, draft.words)) or (self._chinese and _only_latin(draft, own)):
            yield "the draft is not in the user's language"
        if negations(draft.words) != negations(own.words):
            yield "the draft adds or drops a negation"
        if _numbers(draft) != _numbers(own):
            yield "the draft adds a number, or does not count the rest of a list"
        if extra := [word.text for word in draft.words if not vocabulary.allows(word)]:
            shown = ("" if self._chinese else " ").join(extra)
            yield f"the draft has words that the chosen facts do not back ({shown[:60]})"
        if sorted(self._values(draft)) != sorted(self._values(own)):
            yield "the draft repeats a value, or leaves one out"
        if not all(any(need.meanings & word.meanings for word in draft.words) for need in vocabulary.needed):
            yield "the draft does not say in full what the value is of"
        if len(self._statements) > 1 and not self._keeps_order(draft):
            yield "the draft reorders the facts, so a value may have changed places"
        for statement in self._statements:
            roles = self._role(statement, draft), self._role(statement, own)
            if all(roles) and roles[0] != roles[1]:
                yield "the draft turns a fact round"

    def _values(self, reading: _Reading) -> list[str]:
        return [item.stored for item in reading.found if item.stored not in self._names]

    def _keeps_order(self, draft: _Reading) -> bool:
        def names(reading: _Reading) -> list[str]:
            return list(dict.fromkeys(item.stored for item in reading.found if item.stored in self._names))

        rest = iter(draft.words)
        return (
            self._values(draft) == self._values(self._own)
            and names(draft) == names(self._own)
            and all(any(need.meanings & w.meanings for w in rest) for need in self._vocabulary.needed)
        )

    def _role(self, statement: Statement, reading: _Reading) -> str:
        """Which end is, or does, what the relation says: "H", "T", or "" where the words do not show it."""
        ends = [[statement.origin], [target.text for target in statement.targets]]
        heads, tails = ({*map(_bare, end)} for end in (ends[::-1] if statement.inverse else ends))
        if not any(map(_is_name, tails)):
            return ""
        relation = {
            stem(w.text) for w in read_words(relation_words(statement.relation)) if "glue" not in w.kinds
        }
        marks = [
            (f.start, "H" if f.stored in heads else "T" if f.stored in tails else "-") for f in reading.found
        ]
        marks += [(w.start, _mark(w, relation)) for w in reading.words]
        marks += [(stop.start(), "-") for stop in re.finditer("[.;。；]", reading.frame)]
        reduced = "".join(mark for _, mark in sorted(marks))
        return next((role for pattern, role in _ROLES if pattern.search(reduced)), "")


def _bare(text: str) -> str:
    return unstopped(Stored(text)).text


def _loosely(text: str) -> str:
    """A pattern for a stored string as a model may retype it, but never inside a longer word or number."""
    before = "(?<![A-Za-z0-9])" if text[:1].isascii() and text[:1].isalnum() else ""
    after = (
        "(?![0-9])" if text[-1:].isdigit() else "(?![A-Za-z0-9])" if re.search(r"[A-Za-z]\Z", text) else ""
    )
    return before + "".join(_ALIKE.get(character) or re.escape(character) for character in text) + after


def _only_latin(draft: _Reading, own: _Reading) -> bool:
    return has_han(own.frame) and not has_han(draft.frame)


def _numbers(reading: _Reading) -> tuple[list[int], list[str]]:
    return [count for count, _ in counts(reading.frame)], sorted(re.findall(r"\d+", reading.frame))


def _is_name(value: str) -> bool:
    """Only a name could be taken for the subject."""
    return not value[:1].islower() and not any(map(str.isdigit, value))


def _mark(word: Word, relation: set[str]) -> str:
    return _SMALL_WORDS.get(word.text) or ("R" if stem(word.text) in relation else "")
