"""Judge a value that is said of a record, if the reading is sure enough: a figure, a word or a name."""

import re
from dataclasses import replace

from krpds.store.schema import Relation
from krpds.text.keys import HAN, has_han, key
from krpds.text.passages import sentences
from krpds.text.tokens import units
from krpds.values.reading import read_figures
from krpds.verification.agreement import agrees, fit, has_words
from krpds.verification.cues import cued, is_named, name_words, unexplained, words_of
from krpds.verification.findings import Clause, Finding, Party, of_each
from krpds.verification.focus import reached, unique
from krpds.verification.scene import NAME, Scene
from krpds.verification.sense import SPEAKER, WORKED_OUT, is_denial
from krpds.verification.statement import Statement
from krpds.verification.sureness import CONTACTS, SPEAKS_OF, has_many_verbs, is_sure, matter_of
from krpds.verification.terms import Term

_OWNED = re.compile(rf"{NAME}\s*(?:['’]s\b|的)")
_NUMBER = re.compile(r"-?[\d.,]+")
_ORDER = ("supported", "contradicted", "unsupported", "unchecked")


def judge_value(scene: Scene, clause: Clause, term: Term) -> Finding:
    if term.quoted:
        return Finding(term.span, clause, "supported", [term.quoted], passage=scene.draft[slice(*term.span)])
    if clause.is_hedged:
        return Finding(term.span, clause, reason="it is asked, supposed or part of a signature")
    parties = scene.owners(clause, term)
    if parties and not clause.stranger:
        return of_each([_of_party(scene, clause, term, party) for party in parties])
    known = _of_party(scene, clause, term, parties[0]) if parties and has_han(clause.stranger) else None
    return known if known and known.status == "supported" else _Reading(scene, clause, term, "").of_nobody()


def _of_party(scene: Scene, clause: Clause, term: Term, party: Party) -> Finding:
    """Where a name or "it" may mean several records, a value of any of them passes."""
    focus, sheets = scene.focus, scene.sheets
    if focus.is_settled and party == focus.subjects and not any(f.kind in CONTACTS for f in term.figures):
        party = party[:1]  # an earlier subject may well have the same price or hours by chance
    asked_of = () if clause.names else reached(party, focus.words, sheets)
    labels = unique([*reached(party, scene.words(clause), sheets), *party, *asked_of])
    findings = [_Reading(scene, clause, term, label).judge() for label in labels]
    best, *rivals = sorted(findings, key=lambda finding: _ORDER.index(finding.status))
    if best.status != "contradicted" or not rivals or rivals[0].status != "contradicted":
        return best
    if focus.is_settled and not clause.names and best.facts[0].head == focus.subjects[0]:
        return best
    return replace(best, swap=None, facts=[*best.facts, *(() if clause.names else rivals[0].facts)])


class _Reading(Statement):
    def judge(self) -> Finding:
        finding = self._by_relation() or Finding(self.term.span, self.clause)
        if finding.status in ("supported", "contradicted"):
            return finding
        if finding.status == "unchecked" and self._is_lacking():
            finding = replace(finding, status="unsupported", subject=self.label)
        return self._by_passage() or finding

    def of_nobody(self) -> Finding:
        """A value of a known sort, given to a thing that the data lacks."""
        scene, clause, term, name = self.scene, self.clause, self.term, self.clause.stranger
        fitting, said = [r for r in self.fits if self.fits[r] > (not term.figures)], scene.said(clause)
        meant, asked = cued(fitting, scene.words(clause)), [r for r in self.asked if r in fitting]
        nouns = map(self.sheets.nouns, self.sheets.kinds)
        matter, contact = (
            unexplained(said, *map(name_words, fitting), scene.focus.words, *nouns),
            self.kind in CONTACTS,
        )
        sure: object = False
        if name:
            beside = NAME in scene.frame and (meant or term.values)  # in a list or table of known ones
            plain = beside if clause.piece.role != "sentence" else meant and ":" not in said
            is_typed = not matter and any(self.fits[r] == 2 for r in fitting)
            sure = name.lower() in scene.focus.question.lower() and (meant or asked or contact or is_typed)
            sure = sure or (contact and term.values) or (plain and not matter)
        elif (
            scene.question
            and (asked or (contact and term.values))
            and term.figures
            and NAME not in scene.frame
        ):
            unknown = unexplained(scene.question.frame, self.sheets.words)
            sure = any(w in scene.text.lower() or not scene.focus.asked.query for w in unknown)
            sure = sure or any(other.is_strange for other in scene.question.terms)
        if sure and fitting and not (matter[1:] or is_denial(said) or WORKED_OUT.search(f"{name} {said}")):
            return Finding(term.span, clause, "unsupported", subject=name)
        return Finding(term.span, clause, reason="it is said of no record in the data")

    def _by_relation(self) -> Finding | None:
        term, clause, (meant, by) = self.term, self.clause, self.meant()
        truths = {relation: self.truth(relation) for relation in meant}
        is_indirect = self.sense[:2] != (False, "=")
        is_loose = not by and (self.sense.denied or (is_indirect and not clause.names))
        for relation, (truth, facts) in truths.items():
            allowed = 4 if by else 2 * (has_many_verbs(relation) and self.fits[relation] == 2)
            if truth and not is_loose and len(matter_of(self, relation)) <= allowed:
                return Finding(term.span, clause, "supported", facts, is_indirect=is_indirect)
        if not meant or any(truth is not False for r, (truth, _) in truths.items() if self.held(r)):
            return None
        relation = next((r for r in meant if self.held(r)), meant[0])
        facts, matter = [fact for _, found in truths.values() for fact in found], matter_of(self, relation)
        if not is_sure(self, relation, by, matter):
            return None
        is_given = facts and by == "clause" and any(terms[0] == term for terms in clause.lists)
        if not (self.sense.denied or is_given or (facts and by and term.figures)) and self.is_held():
            return None  # it is another column's, as the state is after the city
        if not (by and facts and not matter) and self._is_in_passage():
            return None
        is_direct = (by == "clause" or clause.names) and not (term.is_strange or SPEAKER.search(self.near))
        is_part = facts and self.held(relation)[0].figures[1:] and units(self.near) & units(facts[0].tail)
        firm = not matter and bool(is_direct or is_part or (relation.many and by) or term.figures[1:])
        firm |= relation.many and any(terms[1:] and term in terms for terms in clause.lists)
        if not facts:
            is_alike = self.fits[relation] == 2 or not (matter and term.figures)
            lacks = is_alike and not self.sense.denied and (by == "clause" or (by and term.figures))
            return Finding(term.span, clause, "unsupported", subject=self.label) if lacks else None
        sure = relation in self.asked or self.fits[relation] == 2 or is_named(relation, self.words)
        sure = sure or (by == "clause" and not term.figures)
        plain = sure and not (meant[1:] or matter) and not is_indirect
        swap = self._swap(relation) if plain else None
        return Finding(term.span, clause, "contradicted", facts, swap=swap, is_firm=firm)

    def _by_passage(self) -> Finding | None:
        """A figure is compared with a sentence of a passage that has all the words around it."""
        said, names = self.term.figure, words_of(self.label)
        telling = units(self.near) if has_han(self.near) else unexplained(self.near, names)
        rival = None
        for fact in self.sheets.passages(self.label) if telling and self.sense[:2] == (False, "=") else ():
            for sentence in (fact.tail[start:end] for start, end in sentences(fact.tail)[:40]):
                if said and not unexplained(self.near, names, words_of(sentence)):
                    alike = [agrees(said, f, self.sense) for f in read_figures(sentence) if fit(said, f) == 2]
                    found = Finding(self.term.span, self.clause, "supported", [fact], passage=sentence)
                    is_told = units(self.near) & units(sentence)
                    if any(alike):
                        return found
                    rival = rival or (replace(found, status="contradicted") if alike and is_told else None)
        return None if rival and self._is_in_passage() else rival

    def _is_in_passage(self) -> bool:
        said, passages = self.term.figure, [fact.tail[:2000] for fact in self.sheets.passages(self.label)]
        if said:
            return any(fit(said, f) and agrees(said, f) for text in passages for f in read_figures(text))
        return not self.term.figures and any(has_words(text, self.typed) for text in passages)

    def _is_lacking(self) -> bool:
        """A contact of a sort that no column holds, or a figure for something asked that none holds."""
        focus, figure, sort = self.scene.focus, self.term.figure, SPEAKS_OF.get(self.kind, set())
        wanted = sort & focus.words or (self.clause.is_explicit and sort & self.words)
        contact = bool(self.kind in CONTACTS and not self.fits and wanted)
        owned = _OWNED.search(self.before) and unexplained(self.before, self.sheets.words)
        missing = focus.asked.frame.missing and not self.fits and self.clause is self.scene.clauses[0]
        if not (contact or (figure and not figure.spelt and (owned or missing))) or self.sense.denied:
            return False
        is_plain = len(unexplained(self.near, focus.words, sort)) <= contact
        return is_plain and not WORKED_OUT.search(self.near) and not self._is_in_passage()

    def _swap(self, relation: Relation) -> str | None:
        """The stored value, if it reads rightly in the term's very place."""
        (held, *more), term, said = self.held(relation), self.term, self.term.figure
        stored, runs_on = (
            held.fact.tail.rstrip("。"),
            term.is_strange and re.match(f"[{HAN}]{{4}}", self.after),
        )
        stored = stored.removesuffix(".") if self.after[:1] == "." else stored
        is_glued = self.scene.text[: term.start][-1:].isdigit() and stored[:1].isdigit()
        if more or runs_on or is_glued or "\n" in stored or re.search(r"(?i)\ban?\s+$", self.before):
            return None
        if not said or said.kind == "address":
            is_plural = term.values and key(self.typed) == f"{key(term.values[0])}s"
            return stored if (said or term.values or not term.figures) and not is_plural else None
        if not held.figures or [f.end - f.start for f in read_figures(stored)] != [len(stored)]:
            return None
        own, (start, end) = held.figures[0], said.numeral or (0, 0)
        if own.is_year and said.is_year and stored.isdigit() and not (said.is_range or said.about):
            return re.sub(r"\d{4}", stored, self.typed) if re.search(r"\d{4}", self.typed) else stored
        coarser = said.kind == "date" and list(map(bool, said.parts)) != list(map(bool, own.parts))
        if (
            said.is_free
            or own.is_free
            or said.about
            or said.above
            or said.is_range != own.is_range
            or coarser
        ):
            is_year = own.is_year and said.is_year and not own.is_range
            return stored if is_year else None
        if not (_NUMBER.fullmatch(stored) and said.numeral):
            is_bare = _NUMBER.fullmatch(stored) and own.unit  # the column's heading has the unit
            return stored if said.kind == own.kind and not is_bare else None
        is_plain = self.scene.text[start:end].replace(",", "") in (f"{said.low:.{n}f}" for n in range(4))
        if is_plain and held.number == own.low and own.unit in ("", said.unit):  # the draft's unit stays
            return self.scene.draft[said.start : start] + stored + self.scene.draft[end : said.end]
        return None
