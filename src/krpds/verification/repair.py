"""Mend a draft: swap in a stored value where nothing leans on it, and else say the sentence anew."""

import re
from collections.abc import Callable, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

from krpds.messages import MAX_MESSAGE_LENGTH
from krpds.plan import Language
from krpds.query.tree import Query
from krpds.reply import Repair
from krpds.store import Triple
from krpds.text.ranges import Span
from krpds.verification.findings import Finding
from krpds.verification.layout import Piece
from krpds.verification.scene import Scene
from krpds.verification.sense import pattern
from krpds.verification.sureness import CONTACTS

StateFacts = Callable[[Sequence[Triple], Language], str]
StateResult = Callable[[Query, Language], str]

MOST_FAULTS = 100
STOPPED = {"en": "Checking stopped here, and the rest was left out.", "zh": "核对到此为止，其余内容已略去。"}
_LEANS = pattern(
    r"so|making|makes|therefore|thus|hence|because|since|too|also|both|same|"
    r"(?:just |un)like|as well|other way|\w+est",
    "所以|因此|因为|[也都最]|同样|反过来",
)
_STOP = {"en": ".", "zh": "。"}
_SPACE = {"en": " ", "zh": ""}


class Edit(NamedTuple):
    start: int
    end: int
    text: str
    reason: str


class Mended(NamedTuple):
    text: str
    repairs: list[Repair]
    stopped: Span | None = None  # what was left out unchecked


def lacking(subject: str, language: Language) -> str:
    if language == "zh":
        return f"图谱里没有{subject}的这项信息。" if subject else "图谱里没有这项信息。"
    return f"The graph doesn't have that for {subject}." if subject else "The graph doesn't have that."


def appended(text: str, sentence: str, language: Language) -> str:
    text = text.rstrip()
    return text + _STOP[language] * text[-1:].isalnum() + _SPACE[language] * bool(text) + sentence


class Mender:
    def __init__(self, scene: Scene, facts: StateFacts, result: StateResult, language: Language) -> None:
        self._scene, self._facts, self._result, self._language = scene, facts, result, language
        ordered = sorted(scene.findings, key=lambda finding: (finding.clause.piece, finding.span))
        self._pieces = [(piece, list(found)) for piece, found in groupby(ordered, lambda f: f.clause.piece)]
        for (first, own), (second, rest) in list(pairwise(self._pieces[:2])):
            is_bare = own[0].is_reply and own[0].status != "supported" and not own[1:]
            follows = second.role == "sentence" and not scene.text[first.end : second.start].strip()
            if is_bare and follows and any(finding.is_fault for finding in rest):  # the yes goes with it
                self._pieces[:2] = [(Piece(first.start, second.end), own + rest)]
        intact = (found for _, found in self._pieces if not any(finding.is_fault for finding in found))
        self._standing = {t for found in intact for f in found if f.is_stated for t in f.facts}

    def mend(self, in_place: bool) -> Mended:
        """Without `in_place`, each sentence with a fault is said anew."""
        draft, language, told = self._scene.draft, self._language, set[str]()
        text, place, repairs = "", 0, list[Repair]()
        for piece, findings in self._pieces:
            if not (faults := [finding for finding in findings if finding.is_fault]):
                continue
            if len(repairs) >= MOST_FAULTS or len(text) - place > MAX_MESSAGE_LENGTH:
                start = (
                    max(draft.rfind("\n", 0, piece.start) + 1, place)
                    if piece.role != "sentence"
                    else piece.start
                )
                repairs.append(
                    Repair(draft[start:], STOPPED[language], "it has too many faults to check further")
                )
                return Mended(text + draft[place:start] + STOPPED[language], repairs, (start, len(draft)))
            if edits := self._swaps(piece, findings, faults, in_place):
                repairs += [Repair(draft[start:end], new, reason) for start, end, new, reason in edits]
            else:
                is_told = all(f.is_reply and f.facts and self._standing >= {*f.facts} for f in faults)
                rest = [f for f in findings if not (is_told and f.is_reply)]
                sentences, (start, end) = self.restated(rest), self._extent(piece)
                new = _SPACE[language].join(s for s in sentences if s not in told or piece.role == "item")
                start = start if new else max(place, len(draft[:start].rstrip(" ")))
                edits = [
                    Edit(start, end if new or start else len(draft) - len(draft[end:].lstrip()), new, "")
                ]
                repairs += [
                    Repair(draft[start:end], new, fault.claim.reason) for fault in faults[:MOST_FAULTS]
                ]
                told.update(sentences)
            for edit in edits:
                text, place = text + draft[place : edit.start] + edit.text, edit.end
        return Mended(text + draft[place:], repairs)

    def restated(self, findings: Sequence[Finding]) -> list[str]:
        """What the data says of some claims, and what it lacks."""
        language = self._language
        if any(finding.facts and finding.is_fault and not finding.is_reply for finding in findings):
            findings = [finding for finding in findings if not (finding.is_reply and finding.query)]
        facts = [fact for f in findings if not (f.passage or (f.query and f.is_fault)) for fact in f.facts]
        sentences = [
            *(self._result(f.query, language) for f in findings if f.query and f.is_fault),
            self._facts(list(dict.fromkeys(facts)), language) if facts else "",
            *(f.passage.rstrip("。.") + _STOP[language] for f in findings if f.passage),
            *(lacking(f.subject, language) for f in findings if f.status == "unsupported"),
        ]
        return list(filter(None, dict.fromkeys(sentences)))

    def _extent(self, piece: Piece) -> Span:
        """A sentence with the marks of emphasis that it opens or closes."""
        draft = self._scene.draft
        start = len(re.sub(r"(?<![^\s。！？])[*_`]+$|[《“「\"]+$", "", draft[: piece.start]))
        is_open = draft[start : piece.end].count("**") % 2
        return start, len(draft) - len(draft[piece.end :].lstrip('*_`》”」"')) if is_open else piece.end

    def _swaps(
        self, piece: Piece, findings: list[Finding], faults: list[Finding], in_place: bool
    ) -> list[Edit]:
        if piece.role == "cell":
            stored = ", ".join(dict.fromkeys(fact.tail for fault in faults for fact in fault.facts))
            text = faults[0].swap if not faults[1:] and faults[0].span == piece[:2] else None
            return [Edit(*piece[:2], re.sub(r"[|\n]", " ", text or stored) or "—", faults[0].claim.reason)]
        apart = all(
            one.span[1] <= other.span[0] and one.facts != other.facts for one, other in pairwise(faults)
        )
        if in_place and apart and all(fault.swap for fault in faults) and not self._leans(piece, findings):
            return [Edit(*fault.span, fault.swap or "", fault.claim.reason) for fault in faults]
        return []

    def _leans(self, piece: Piece, findings: Sequence[Finding]) -> bool:
        """Whether anything else in a sentence may rest on a wrong value, as "cheap" does on a price."""
        scene = self._scene
        contacts = {t.span for t in scene.terms if any(f.kind in (*CONTACTS, "code") for f in t.figures)}
        doubted = [f for f in findings if f.status == "unchecked" and not f.clause.is_hedged]
        telling = any(f.is_fault and f.span not in contacts for f in findings)
        leaning = (telling and doubted) or any(f.query for f in findings) or any(f.is_reply for f in doubted)
        return bool(leaning or _LEANS.search(scene.frame, piece.start, piece.end))
