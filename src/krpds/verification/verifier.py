"""Check a draft against the graph, and mend it."""

import re
from collections.abc import Sequence

from krpds.linking.context import LinkedTurn
from krpds.linking.linker import Linker
from krpds.plan import Draft, Language
from krpds.reply import Claim, Repair, Verdict
from krpds.store import Graph, Triple
from krpds.text.keys import HAN
from krpds.text.tokens import share, units
from krpds.values.reading import read_figures
from krpds.verification.agreement import agrees, has_words
from krpds.verification.checking import judge
from krpds.verification.findings import Finding
from krpds.verification.focus import Asked, Focus, read_focus
from krpds.verification.own_drafts import first_fault, is_stored
from krpds.verification.repair import Mended, Mender, StateFacts, StateResult, appended, lacking
from krpds.verification.scene import Scene
from krpds.verification.sheets import Sheets

_HAN = re.compile(f"[{HAN}]")
_LATIN_WORD = re.compile("[A-Za-z]{2,}")


class Verifier:
    """`state_facts` and `state_result` word stored facts and a query's result, for a sentence said anew."""

    def __init__(
        self, graph: Graph, linker: Linker, state_facts: StateFacts, state_result: StateResult
    ) -> None:
        self._graph, self._linker, self._sheets = graph, linker, Sheets(graph)
        self._state_facts, self._state_result = state_facts, state_result

    def check(
        self, turns: Sequence[LinkedTurn], draft: str, asked: Asked | None = None, required: bool = False
    ) -> Verdict:
        """Check anyone's draft. With `required`, it must also state the facts that were asked for."""
        focus = read_focus(turns, asked, self._sheets)
        scene, findings = self._read(draft, focus, turns)
        language = _language(scene.frame, turns, draft)
        text, repairs, stopped = Mended(draft, [])
        if any(finding.is_fault for finding in findings):
            text, repairs, stopped = self._mend(scene, findings, turns, language)
        claims = [finding.claim for finding in findings if not stopped or finding.span[0] < stopped[0]]
        claims += [Claim(stopped, "unchecked", repairs[-1].reason)] if stopped else []
        if required and (
            omitted := [fact for fact in focus.asked.facts if not self._states(text, fact, focus)]
        ):
            added = self._state_facts(omitted, language)
            text = appended(text, added, language)
            repairs.append(Repair("", added, "the draft left out a fact that was asked for"))
        return Verdict(not repairs, text, tuple(repairs), tuple(claims))

    def check_draft(self, turns: Sequence[LinkedTurn], draft: Draft) -> Verdict:
        """Check one of the bot's own drafts by its spans. One that fails gives way to its plain facts."""
        said = frozenset(triple for turn in turns for triple in turn.said)
        if not (fault := first_fault(draft, self._graph, self._linker, said)):
            return Verdict(True, draft.text)
        facts = [t for t in dict.fromkeys(q.choice.triple for q in draft.quoted) if is_stored(t, self._graph)]
        language = _language(draft.text, turns, "")
        text = self._state_facts(facts, language) if facts else lacking("", language)
        return Verdict(False, text, (Repair(draft.text, text, fault),))

    def _read(self, text: str, focus: Focus, turns: Sequence[LinkedTurn]) -> tuple[Scene, list[Finding]]:
        before = Focus(self._sheets, focus.subjects)
        question = Scene(focus.question, turns[-1].mentions, before, None, True) if focus.question else None
        scene = Scene(text, self._linker.mentions(text), focus, question, False)
        return scene, judge(scene)

    def _mend(
        self, scene: Scene, findings: Sequence[Finding], turns: Sequence[LinkedTurn], language: Language
    ) -> Mended:
        """The lightest mending that passes a second check: values, then sentences, then the whole draft."""
        mender = Mender(scene, self._state_facts, self._state_result, language)
        for in_place in (True, False):
            mended = mender.mend(in_place)
            if not any(finding.is_fault for finding in self._read(mended.text, scene.focus, turns)[1]):
                return mended
        text = (" " if language == "en" else "").join(mender.restated(findings))
        return Mended(text, [Repair(scene.draft, text, f.claim.reason) for f in findings if f.is_fault])

    def _states(self, text: str, triple: Triple, focus: Focus) -> bool:
        """Whether a draft that has passed gives this fact: all its figures, or most of its words."""
        if has_words(focus.question, triple.tail) and not has_words(
            focus.question, triple.head
        ):  # in reverse
            named = any(triple.head in mention.names for mention in self._linker.mentions(text))
            return named or has_words(text, triple.head)
        if has_words(text, triple.tail):
            return True
        if triple.relation in self._graph.passage_relations:
            return len(units(text) & units(triple.tail) - units(triple.head)) >= 3
        if stored := read_figures(triple.tail):
            return all(any(agrees(said, figure) for said in read_figures(text)) for figure in stored)
        return share(units(triple.tail), units(text)) > 0.75


def _language(own_words: str, turns: Sequence[LinkedTurn], draft: str) -> Language:
    """The language of the draft's own words, or failing those, of the conversation or the values."""
    for text in (own_words, *(turn.text for turn in reversed(turns)), draft):
        characters, words = len(_HAN.findall(text)), len(_LATIN_WORD.findall(text))
        if characters or words:
            return "zh" if characters >= words else "en"
    return "en"
