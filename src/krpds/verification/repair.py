"""Mend a draft: swap in a stored value where nothing leans on it, and else say the sentence anew."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

from krpds.messages import MAX_MESSAGE_LENGTH
from krpds.plan import Language
from krpds.query.tree import Query
from krpds.reply import Repair
from krpds.store import Triple
from krpds.text.ranges import Span
from krpds.verification.cues import unexplained
from krpds.verification.layout import Piece
from krpds.verification.scene import Finding, Scene
from krpds.verification.sense import pattern

StateFacts = Callable[[Sequence[Triple], Language], str]
StateResult = Callable[[Query, Language], str]

MOST_FAULTS = 100
STOPPED = {"en": "Checking stopped here, and the rest was left out.", "zh": "核对到此为止，其余内容已略去。"}
_LEANS = pattern(
    r"so|making|makes|therefore|thus|hence|because|since|too|also|both|same|other way|\w+est",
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
    def __init__(
        self,
        scene: Scene,
        findings: Sequence[Finding],
        facts: StateFacts,
        result: StateResult,
        language: Language,
    ) -> None:
        self._scene, self._facts, self._result, self._language = scene, facts, result, language
        ordered = sorted(findings, key=lambda finding: finding.clause.piece)
        self._pieces = {piece: list(found) for piece, found in groupby(ordered, lambda f: f.clause.piece)}
        self._join_bare_reply()

    def mend(self, in_place: bool) -> Mended:
        """Without `in_place`, each sentence with a fault is said anew."""
        draft, told = self._scene.draft, set[str]()
        text, place, repairs = "", 0, list[Repair]()
        for piece, findings in self._pieces.items():
            if not (faults := [finding for finding in findings if finding.is_fault]):
                continue
            if len(repairs) >= MOST_FAULTS or len(text) - place > MAX_MESSAGE_LENGTH:
                start = draft.rfind("\n", place, piece.start) + 1 if piece.role != "sentence" else piece.start
                start, note = max(start, place), STOPPED[self._language]
                repairs.append(
                    Repair(draft[start:], note, "the draft has too many faults, so checking stopped here")
                )
                return Mended(text + draft[place:start] + note, repairs, (start, len(draft)))
            if swaps := list(self._swaps(piece, findings, faults, in_place)):
                edits = swaps
                repairs += [Repair(draft[start:end], new, reason) for start, end, new, reason in swaps]
            else:
                start, end = self._extent(piece)
                new = _SPACE[self._language].join(
                    s for s in self.restated(findings) if s not in told or piece.role == "item"
                )
                told.update(self.restated(findings))
                edits = [Edit(len(draft[:start].rstrip(" ")) if not new else start, end, new, "")]
                repairs += [Repair(draft[start:end], new, fault.reason) for fault in faults[:MOST_FAULTS]]
            for edit in edits:
                text, place = text + draft[place : edit.start] + edit.text, edit.end
        return Mended(text + draft[place:], repairs)

    def restated(self, findings: Sequence[Finding]) -> list[str]:
        """What the data says of some claims, and what it lacks."""
        language = self._language
        facts = [fact for f in findings if not (f.passage or (f.query and f.is_fault)) for fact in f.facts]
        sentences = [
            *(self._result(f.query, language) for f in findings if f.query and f.is_fault),
            self._facts(list(dict.fromkeys(facts)), language) if facts else "",
            *(f.passage.rstrip("。.") + _STOP[language] for f in findings if f.passage),
            *(lacking(f.subject, language) for f in findings if f.status == "unsupported"),
        ]
        return list(filter(None, dict.fromkeys(sentences)))

    def _join_bare_reply(self) -> None:
        """A yes or no that stands as a sentence goes with the next, if that has a fault."""
        for (first, own), (second, rest) in list(pairwise(self._pieces.items()))[:1]:
            doubted = own[0].is_reply and own[0].status != "supported" and not own[1:]
            if (
                doubted
                and second.role == "sentence"
                and any(f.is_fault for f in rest)
                and not self._scene.text[first.end : second.start].strip()
            ):
                later = list(self._pieces.items())[2:]
                self._pieces = {Piece(first.start, second.end): [*own, *rest], **dict(later)}

    def _extent(self, piece: Piece) -> Span:
        """A sentence with the marks of emphasis that it opens or closes."""
        draft = self._scene.draft
        start = len(
            re.sub(r"(?:(?<=\s)|^)[*_`]+$|[《“「\"]+$|(?<=[。！？])[*_`]+$", "", draft[: piece.start])
        )
        closing = re.match(r"[*_`》”」\"]*", draft[piece.end :])
        return start, piece.end + (
            closing.end() if closing and draft[start : piece.end].count("**") % 2 else 0
        )

    def _swaps(
        self, piece: Piece, findings: Sequence[Finding], faults: Sequence[Finding], in_place: bool
    ) -> Iterator[Edit]:
        first = faults[0]
        if piece.role == "cell":
            stored = ", ".join(dict.fromkeys(fact.tail for fault in faults for fact in fault.facts))
            text = first.swap if first.swap and not faults[1:] and first.span == piece[:2] else stored
            yield Edit(piece.start, piece.end, re.sub(r"[|\n]", " ", text) or "—", first.reason)
        elif in_place and all(fault.swap for fault in faults) and not self._leans(piece, findings):
            if all(
                one.span[1] <= other.span[0] and one.facts != other.facts for one, other in pairwise(faults)
            ):
                yield from (Edit(*fault.span, fault.swap or "", fault.reason) for fault in faults)

    def _leans(self, piece: Piece, findings: Sequence[Finding]) -> bool:
        """Whether anything else in a sentence may rest on a wrong value, as "cheap" does on a price."""
        scene = self._scene
        terms = {term.span: term for term in scene.terms if piece.start <= term.start < piece.end}
        graded = any(
            f.is_fault
            and f.span in terms
            and any(g.kind not in ("phone", "email", "url", "address", "code") for g in terms[f.span].figures)
            for f in findings
        )
        for finding in findings:
            doubted = finding.status == "unchecked" and not finding.clause.is_hedged
            if (
                finding.query
                or (finding.is_reply and doubted)
                or (
                    doubted
                    and graded
                    and (finding.span in terms or unexplained(scene.said(finding.clause), scene.sheets.words))
                )
            ):
                return True
        return _LEANS.search(scene.frame, piece.start, piece.end) is not None
