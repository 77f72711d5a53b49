"""Check a draft against the graph, and mend it."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

from krpds.linking.context import LinkedTurn
from krpds.linking.linker import Linker
from krpds.messages import MAX_MESSAGE_LENGTH
from krpds.plan import Draft, Language
from krpds.reply import Claim as Judged
from krpds.reply import Evidence, Repair, Verdict
from krpds.store import Graph, Triple
from krpds.text.keys import HAN
from krpds.text.ranges import Span
from krpds.text.tokens import share, units
from krpds.values.reading import read_figures
from krpds.verification import check_lists, own_drafts
from krpds.verification.agreement import agrees, has_words
from krpds.verification.checking import find_claims
from krpds.verification.claim import Claim
from krpds.verification.focus import Focus, read_focus
from krpds.verification.repair import StatePlainly, appended, lacking, mend, plain_sentences
from krpds.verification.scene import Scene
from krpds.verification.sheets import Sheets

_HAN = re.compile(f"[{HAN}]")
_LATIN_WORD = re.compile("[A-Za-z]{2,}")


class Verifier:
    """`state_plainly(triples, language)` words stored facts, for a draft that cannot be mended in place."""

    def __init__(self, graph: Graph, linker: Linker, state_plainly: StatePlainly) -> None:
        self._graph, self._linker, self._state = graph, linker, state_plainly
        self._sheets = Sheets(graph)

    def check(
        self,
        turns: Sequence[LinkedTurn],
        draft: str,
        expected: Sequence[Triple] = (),
        required: bool = False,
        trusted: Sequence[Span] = (),
    ) -> Verdict:
        """Check anyone's draft. `expected` hints at the facts asked for; `required` insists on them."""
        focus = read_focus(turns, expected, self._sheets, insist=required)
        scene, claims = self._read(draft, focus, trusted)
        language = _language(scene, turns)
        text, repairs = draft, list[Repair]()
        if _faults(claims):
            text, repairs = self._mend(scene, claims, language)
        if required:
            stated = self._read(text, focus)[1] if repairs else claims
            if omitted := [triple for triple in expected if not self._states(text, stated, triple, focus)]:
                added = self._state(omitted, language)
                text = appended(text, added, language)
                repairs.append(Repair("", added, "the draft left out a fact that was asked for"))
        return Verdict(not repairs, text, tuple(repairs), tuple(map(_judged, claims)))

    def check_draft(self, turns: Sequence[LinkedTurn], draft: Draft) -> Verdict:
        """Check one of the bot's own drafts. One that fails is replaced by a plain statement of its facts."""
        facts = list(dict.fromkeys(quoted.choice.triple for quoted in draft.quoted))
        focus = read_focus(turns, facts, self._sheets, insist=True)
        counts = list(check_lists.counts(draft.text))
        trusted = [*own_drafts.trusted_spans(draft), *(span for _, span in counts)]
        if not facts:  # it answers nothing, so the names in it are offered or asked about
            focus = replace(focus, question=frozenset(), asks=False)
            trusted += [mention[:2] for mention in self._linker.mentions(draft.text) if mention.is_entity]
        misquoted = [q.span for q in draft.quoted if not own_drafts.is_verbatim(q, draft.text, self._graph)]
        scene, claims = self._read(draft.text, focus, () if misquoted else trusted)
        language = _language(scene, turns)
        faults = [(span, "the quotation is not what the graph stores") for span in misquoted]
        if not facts:  # a list of what the graph holds, such as "dogs allowed", claims none of it
            claims = [c for c in claims if not any(a < c.end and c.start < b for a, b in draft.copied)]
        faults += [(claim[:2], claim.reason) for claim in _faults(claims)]
        spans = [quoted.span for quoted in draft.quoted]
        counts = [count for count in counts if not any(start <= count[1][0] < end for start, end in spans)]
        if facts and counts:
            sizes = own_drafts.unstated_counts(draft, self._graph, focus.said)
            faults += [(span, "the list has another length") for count, span in counts if count not in sizes]
        if not faults:
            return Verdict(True, draft.text)
        if not facts:
            text, repairs = self._mend(scene, claims, language)
            return Verdict(False, text, tuple(repairs))
        stored = [triple for triple in facts if own_drafts.is_stored(triple, self._graph)]
        text = self._state(stored, language) if stored else lacking("", language)
        (start, end), reason = faults[0]
        return Verdict(False, text, (Repair(draft.text, text, f"{reason} ({draft.text[start:end]})"),))

    def _read(self, text: str, focus: Focus, trusted: Iterable[Span] = ()) -> tuple[Scene, list[Claim]]:
        scene = Scene(text, self._linker.mentions(text), focus, self._sheets, trusted)
        return scene, find_claims(scene)

    def _mend(self, scene: Scene, claims: Sequence[Claim], language: Language) -> tuple[str, list[Repair]]:
        """The lightest mending that passes a second check: values, then clauses, then the whole draft."""
        for in_place in () if scene.is_past_mending else (True, False):
            text, repairs = mend(scene, claims, self._state, language, in_place)
            swollen = len(text) > len(scene.text) + MAX_MESSAGE_LENGTH  # by a long value, put in many places
            if not swollen and not _faults(self._read(text, scene.focus)[1]):
                return text, repairs
        text = plain_sentences(scene, claims, self._state, language)
        return text, [Repair(scene.text, text, _faults(claims)[0].reason)]

    def _states(self, text: str, claims: Sequence[Claim], triple: Triple, focus: Focus) -> bool:
        """Whether a draft that has passed gives this fact: all its figures, or most of its words."""
        if triple.tail in focus.named and triple.head not in focus.named:  # a reverse question
            named = any(triple.head in mention.names for mention in self._linker.mentions(text))
            return named or has_words(text, triple.head)
        if has_words(text, triple.tail):
            return True
        if triple.relation in self._graph.passage_relations:
            return len(units(text) & units(triple.tail) - units(triple.head)) >= 3
        if stored := read_figures(triple.tail):
            said = [claim.figure for claim in claims if claim.figure]
            ends = [(figure, end) for figure in stored for end in ("low", "high")]
            return all(any(agrees(own, figure, end) for own in said) for figure, end in ends)
        backed = any(claim.facts[:1] and claim.facts[0].bare == triple.bare for claim in claims)
        return backed or share(units(triple.tail), units(text)) > 0.75


def _judged(claim: Claim) -> Judged:
    span, facts = (claim.start, claim.end), tuple(Evidence(*fact) for fact in claim.facts[:1])
    if claim.finding == "backed":
        return Judged(span, "supported", "the graph says so", facts)
    return Judged(span, "contradicted" if facts else "unsupported", claim.reason, facts)


def _faults(claims: Sequence[Claim]) -> list[Claim]:
    return [claim for claim in claims if claim.finding != "backed"]


def _language(scene: Scene, turns: Sequence[LinkedTurn]) -> Language:
    """The language of the draft's own words, or failing those, of the conversation or the values."""
    for text in (scene.frame, *(turn.text for turn in reversed(turns)), scene.text):
        characters, words = len(_HAN.findall(text)), len(_LATIN_WORD.findall(text))
        if characters or words:
            return "zh" if characters >= words else "en"
    return "en"
