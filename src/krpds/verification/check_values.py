"""Judge a value that is said of a record, if the reading is sure enough: a figure, a word or a name."""

import re
from collections.abc import Sequence
from dataclasses import replace

from krpds.store.schema import Relation
from krpds.text.keys import HAN, has_han, key
from krpds.text.passages import sentences
from krpds.text.tokens import units
from krpds.values.reading import read_figures
from krpds.verification.agreement import agrees, fit, has_words
from krpds.verification.cues import PERIODS, abbreviated, cued, is_named, name_words, unexplained, words_of
from krpds.verification.focus import reached, unique
from krpds.verification.scene import NAME, Clause, Finding, Party, Scene, of_each
from krpds.verification.sense import SPEAKER, WORKED_OUT, is_denial, pattern
from krpds.verification.sheets import is_category
from krpds.verification.statement import Statement
from krpds.verification.terms import Term

CONTACTS = ("phone", "email", "url", "address")
_COMMONPLACE = ("money", "duration", "time", "days", "percent", "length")  # a draft has these of many things
_DISTINCTIVE = ("area", "mass", "volume", "power", "energy", "data", "speed")
_SPEAKS_OF = {  # what a figure's own form says, whatever the column is called
    "phone": {"#phone"},
    "email": {"#email", "writ", "send"},
    "url": {"#web"},
    "address": {"#place"},
    "money": {"#price", "#rate"},
    "time": {"#open", "#close"},
    "days": {"#open", "#close", "except", "休息"},
    "duration": {"#span", "#runtime"},
    "mass": {"#weight"},
}
_BEFORE = pattern(
    "near|from|outside|than|like|unlike|between|beyond", "附近|[距离]|旁边|类似|比(?!较)|(?<!好)像"
)
_AFTER = pattern("too|enough|away|than|more|less|cheaper", "附近|旁边|太")
_CHANGE = pattern(
    "gain|(?:in|de)creas\\w+|drop(?:ped)?|rise|rose|fell|grew|difference|(?:up|down) from|"
    "(?:rais|mov|chang|reduc)(?:e|ing)|(?:lower|extend|cutt)ing",
    "调整|改[为成到]|增[加长]|减少|上涨|下降|[涨降][了价]|相差",
)
_CIRCUMSTANCE = pattern("in|for|with|if|when|after", "如|若")  # "in an emergency, call"
_SUBJECT = rf"(?i)(?:{NAME}|\b(?:it|he|she|they))"
_DESCRIBES = re.compile(rf"{_SUBJECT}\s*(?:is|are|was|['’]s|是)\s*(?:an?\b|一|\w{{1,2}}\0)")
_OWNED = re.compile(rf"{NAME}\s*(?:['’]s\b|的)")
_COUNTS = re.compile(
    r"(?i)\b(?:there (?:is|are)|first|top|next|th[eo]se|showing)\s+\0|\0\s*(?:\x01|of |records?\b)"
)
_PREPOSITION = re.compile(r"\b(?:on|at|in|with|for|to|via|through)\s*(?:the )?$")
_IS_FROM = re.compile(r"(?:\b(?:is|are|comes?)|['’]s) from\s*(?:the )?$")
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
        elif scene.question and asked and term.figures and NAME not in scene.frame:
            unknown = unexplained(scene.question.frame, self.sheets.words)
            sure = any(w in scene.text.lower() or not scene.focus.asked.query for w in unknown)
            sure = sure or any(other.is_strange for other in scene.question.terms)
        if sure and fitting and not (matter[1:] or is_denial(said) or WORKED_OUT.search(f"{name} {said}")):
            return Finding(term.span, clause, "unsupported", subject=name)
        return Finding(term.span, clause, reason="it is said of no record in the data")

    def _by_relation(self) -> Finding | None:
        term, clause, (meant, by) = self.term, self.clause, self.meant()
        truths = {relation: self.truth(relation) for relation in meant}
        for relation, (truth, facts) in truths.items():
            allowed = 4 if by else 2 * (_has_many_verbs(relation) and self.fits[relation] == 2)
            if (
                truth
                and (by or not (self.sense.denied or (self.sense.bound != "=" and not clause.names)))
                and len(self._matter(relation)) <= allowed
            ):
                return Finding(
                    term.span, clause, "supported", facts, is_denied=self.sense[:2] != (False, "=")
                )
        if not meant or any(truth is not False for r, (truth, _) in truths.items() if self.held(r)):
            return None
        relation = next((r for r in meant if self.held(r)), meant[0])
        facts, matter = [fact for _, found in truths.values() for fact in found], self._matter(relation)
        if self._is_about_more(relation, by) or len(matter) > self._tolerance(relation, by, matter):
            return None
        is_given = by == "clause" and any(terms[0] == term for terms in clause.lists)
        if not (self.sense.denied or is_given or (facts and by and term.figures)) and self.is_held():
            return None  # it is another column's, as the state is after the city
        if not (by and facts and not matter) and self._is_in_passage():
            return None
        is_direct = (by == "clause" or clause.names) and not (term.is_strange or SPEAKER.search(self.near))
        is_part = facts and self.held(relation)[0].figures[1:] and units(self.near) & units(facts[0].tail)
        firm = not matter and bool(is_direct or is_part or (relation.many and by) or term.figures[1:])
        firm |= relation.many and any(terms[1:] and term in terms for terms in clause.lists)
        if not facts:
            lacks = not self.sense.denied and (by == "clause" or (by and term.figures))
            return Finding(term.span, clause, "unsupported", subject=self.label) if lacks else None
        sure = relation in self.asked or self.fits[relation] == 2 or is_named(relation, self.words)
        sure = sure or (by == "clause" and not term.figures)
        plain = sure and not (meant[1:] or matter) and self.sense[:2] == (False, "=")
        swap = self._swap(relation) if plain else None
        return Finding(term.span, clause, "contradicted", facts, swap=swap, is_firm=firm)

    def _matter(self, relation: Relation) -> list[str]:
        """The words by the term that are about something else than this relation of this record."""
        scene, clause, focus = self.scene, self.clause, self.scene.focus
        is_alone = (
            not clause.lists[1 + bool(clause.names) :] and self.label in scene.owners(clause, self.term)[0]
        )
        known = [
            *map(name_words, [relation] if is_alone else self.sheets.of(self.label)),
            words_of(self.label),
        ]
        known += [words_of(item.fact.tail[:300]) for item in self.held(relation)[:3] if item.figures]
        known += [focus.words] if relation in self.asked and focus.asked.query else []
        known += [abbreviated(relation, self.near)]
        known += [PERIODS] if PERIODS & name_words(relation) else []
        known += [words_of(clause.label)] if len(clause.label.split()) == 1 else []
        near = self.near + (
            self.lead if _CIRCUMSTANCE.match(self.lead.strip()) and not clause.is_explicit else ""
        )
        return unexplained(near, *known, self.sheets.nouns(relation.kind), _SPEAKS_OF.get(self.kind, ()))

    def _is_about_more(self, relation: Relation, by: str) -> bool:
        """Whether a small word makes it a sum, a distance, a comparison or a count of other things."""
        own, worked_out, focus = name_words(relation), WORKED_OUT.search(self.near), self.scene.focus
        is_summed = self.kind == "money" or (self.term.figures and self.clause.values[1:])
        worked_out = WORKED_OUT.search(self.scene.said(self.clause)) if self.kind != "money" else worked_out
        if worked_out and is_summed and not words_of(worked_out[0]) & own:
            return True
        if self.term.figures and (change := _CHANGE.search(self.scene.said(self.clause))):
            return not words_of(change[0]) & own
        word = _BEFORE.search(self.before) or _AFTER.search(self.after)
        is_labelled = is_named(relation, words_of(self.next_word))
        is_labelled |= bool(word and word[0].lower() in relation.name.lower().split())  # "available from"
        is_labelled |= not self.term.figures and _IS_FROM.search(self.before) is not None
        if (
            word
            and self.sense.bound == "="
            and not (is_labelled or own & {"#max", "#from", *words_of(word[0])})
        ):
            return not (self.kind in ("time", "days", "money") and word[0].lower() in ("from", "between"))
        if self.kind not in ("number", "count"):
            return False
        is_cued, unit = bool(cued([relation], self.words)), self.term.figures[0].unit
        if is_denial(self.after) or (unit and not (is_cued or self.counts(relation) or self._is_bare())):
            return True
        noun = self.next_word[:4] if has_han(self.after) else self.next_word
        if _COUNTS.search(self.near) and not cued([relation], words_of(self.next_word)):
            return True
        is_tied = self.words & focus.words or self.clause.names or self.clause.keys
        is_sure = (by == "clause" or (by and is_tied)) and self.is_in_range(relation)
        return bool(unexplained(noun, self.sheets.words, focus.words)) and not is_sure

    def _is_bare(self) -> bool:
        """Whether it is the one value of the sentence that answers, or is said of a record by name."""
        is_first = not any(c.values for c in self.scene.clauses if c.start < self.clause.start)
        return not self.clause.values[1:] and (is_first or bool(self.clause.names))

    def _tolerance(self, relation: Relation, by: str, matter: Sequence[str]) -> int:
        """How many words of other matter leave the reading sure enough; -1 if it is not sure at all."""
        term, figure, loose = self.term, self.term.figure, self.kind in _COMMONPLACE
        is_spelt = figure and figure.spelt and self.kind in ("number", "count")
        if term.is_strange or (is_spelt and not cued([relation], words_of(self.next_word))):
            return int(relation in self.asked) if by else -1
        if not by and figure and self.before.strip() in ("(", "（") and self.clause.values[0] != term:
            return -1  # it glosses the value before
        is_moment = self.kind in ("days", "time") and (relation.is_hours or not self.clause.names)
        if figure and is_moment and by != "clause" and not figure.is_range:
            return 0 if by else -1
        is_led = not term.figures and not is_category(relation) and _PREPOSITION.search(self.before)
        if not by and (is_led or (relation.role == "key" and self.kind != "code")):
            return -1  # among so many values, almost any word is one
        if by != "clause" and self.fits[relation] == 1 and figure and figure.unit and matter:
            return -1  # an hour is no price, though the column has no unit to show it
        if by == "question" and cued([relation], words_of(self.lead)) and self.clause.piece.role != "item":
            return int(not has_han(self.near) or len(self.near.strip()) < 8)  # the clause before has answered
        if relation in self.asked or (term.values and term.figures and not figure):
            return 4 if term.figures else 2
        if not self.clause.is_explicit:
            chinese = has_han(self.near)  # it leaves its pronouns out
            labelled = not matter and self.before.rstrip()[-1:] in (":", "：")
            sure = by or labelled or (chinese and self.kind in CONTACTS and not SPEAKER.search(self.near))
            return int(chinese or not (loose or self.kind in CONTACTS)) if sure else -1
        if (not term.figures or (term.values and self.kind == "code")) and _DESCRIBES.search(
            self.scene.said(self.clause)
        ):
            return 3
        is_telling = self.kind in _DISTINCTIVE or (self.kind == "length" and self.before.endswith(" a "))
        if is_telling and self.fits[relation] == 2 and self.clause.names:
            return 2
        verb = len(matter) == 1 and re.search(
            rf"{_SUBJECT}\s+(?:\w+ly )?{re.escape(matter[0])}\b", self.before
        )
        return 1 if verb and (by or _has_many_verbs(relation)) else 2 if by and not loose else 0

    def _by_passage(self) -> Finding | None:
        """A figure is compared with a sentence of a passage that has all the words around it."""
        said, names = self.term.figure, words_of(self.label)
        telling = units(self.near) if has_han(self.near) and not self.asked else unexplained(self.near, names)
        rival = None
        for fact in self.sheets.passages(self.label) if telling and self.sense[:2] == (False, "=") else ():
            for sentence in (fact.tail[start:end] for start, end in sentences(fact.tail)[:40]):
                if said and not unexplained(self.near, names, words_of(sentence)):
                    alike = [agrees(said, f, self.sense) for f in read_figures(sentence) if fit(said, f) == 2]
                    found = Finding(self.term.span, self.clause, "supported", [fact], passage=sentence)
                    if any(alike):
                        return found
                    rival = rival or (replace(found, status="contradicted") if alike else None)
        return None if rival and self._is_in_passage() else rival

    def _is_in_passage(self) -> bool:
        said, passages = self.term.figure, [fact.tail[:2000] for fact in self.sheets.passages(self.label)]
        if said:
            return any(fit(said, f) and agrees(said, f) for text in passages for f in read_figures(text))
        return not self.term.figures and any(has_words(text, self.typed) for text in passages)

    def _is_lacking(self) -> bool:
        """A contact of a sort that no column holds, or a figure for something asked that none holds."""
        focus, figure, sort = self.scene.focus, self.term.figure, _SPEAKS_OF.get(self.kind, set())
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
        if more or runs_on or "\n" in stored or re.search(r"(?i)\ban?\s+$", self.before):
            return None
        if not said or said.kind == "address":
            is_plural = term.values and key(self.typed) == f"{key(term.values[0])}s"
            return stored if (said or term.values or not term.figures) and not is_plural else None
        if not held.figures or [f.end - f.start for f in read_figures(stored)] != [len(stored)]:
            return None
        own, (start, end) = held.figures[0], said.numeral or (0, 0)
        coarser = said.kind == "date" and list(map(bool, said.parts)) != list(map(bool, own.parts))
        if (
            said.is_free
            or own.is_free
            or said.about
            or said.above
            or said.is_range != own.is_range
            or coarser
        ):
            return None if not (own.is_year and said.is_year and not own.is_range) else stored
        if not (_NUMBER.fullmatch(stored) and said.numeral):
            is_bare = _NUMBER.fullmatch(stored) and own.unit  # the column's heading has the unit
            return stored if said.kind == own.kind and not is_bare else None
        is_plain = self.scene.text[start:end].replace(",", "") in (f"{said.low:.{n}f}" for n in range(4))
        if is_plain and held.number == own.low and own.unit in ("", said.unit):  # the draft's unit stays
            return self.scene.draft[said.start : start] + stored + self.scene.draft[end : said.end]
        return None


def _has_many_verbs(relation: Relation) -> bool:
    """Whether an unknown verb may stand for the relation. Not for a date, for much happens in a year."""
    return not (relation.is_year or relation.type == "date") or not unexplained(relation.name)
