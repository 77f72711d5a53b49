"""Judge a value that is said of a record: a figure, a stored word or an unknown name."""

import re
from collections.abc import Sequence
from dataclasses import replace

from krpds.query.tree import conditions
from krpds.store import Triple
from krpds.store.schema import Relation
from krpds.text.clauses import ITEM_END
from krpds.text.keys import HAN, has_han, key
from krpds.text.passages import sentences
from krpds.text.tokens import units
from krpds.values.figure import Figure
from krpds.values.reading import read_figures
from krpds.verification.agreement import (
    AMOUNTS,
    agrees,
    fit,
    fits_hours,
    has_words,
    may_be_reworded,
    same_words,
)
from krpds.verification.cues import PERIODS, Words, cued, is_named, name_words, unexplained, words_of
from krpds.verification.focus import reached, unique
from krpds.verification.scene import NAME, VALUE, Clause, Finding, Party, Scene
from krpds.verification.sense import SPEAKER, WORKED_OUT, Sense, is_denial, pattern, range_end, sense_of
from krpds.verification.sheets import Held
from krpds.verification.terms import Term

CONTACTS = ("phone", "email", "url", "address")
_ELSEWHERE = pattern(r"near|from|outside|than|like|unlike|between|beyond", "附近|[距离]|旁边|类似|比(?!较)|(?<!好)像")
_AFTER = pattern("too|enough|away|than|more|less|cheaper", "附近|旁边|太")
_DESCRIBES = re.compile(rf"(?:{NAME}|\b(?:it|he|she|they))\s*(?:is|are|was|['’]s|是)\s*(?:an?\b|一)", re.IGNORECASE)
_HINTS = {  # what the small word before a text says of it
    "#town": re.compile(r"(?:\b(?:is|are|['’]s|works?|lives?) (?:in|at)|在)\s*(?:the |our )?$"),
    "#from": re.compile(r"(?:\bfrom|从)\s*$"),
    "#to": re.compile(r"(?:\bto|[到往])\s*$"),
}
_OWNED = re.compile(rf"{NAME}\s*(?:['’]s\b|的)")
_ARTICLE = re.compile(r"\ban?\s+$", re.IGNORECASE)
_NUMBER = re.compile(r"-?[\d.,]+")
_ORDER = {"supported": 0, "contradicted": 1, "unsupported": 2, "unchecked": 3}


def judge_value(scene: Scene, clause: Clause, term: Term) -> Finding:
    if term.quoted:
        return Finding(term.span, clause, "supported", "the data says so", [term.quoted], passage=scene.draft[term.start : term.end])
    if clause.is_hedged:
        return unchecked(term, clause, "it is asked, supposed or part of a signature")
    parties = scene.owners(clause, term)
    if clause.stranger or not parties:
        known = parties and has_han(clause.stranger) and _of_party(scene, clause, term, parties[0])
        return known if known and known.status == "supported" else _of_nobody(scene, clause, term)
    return of_each([_of_party(scene, clause, term, party) for party in parties])


def of_each(findings: Sequence[Finding]) -> Finding:
    """One claim that is made of several records."""
    if len(findings) == 1:
        return findings[0]
    worst = max(findings, key=lambda f: (f.is_fault, f.status == "unchecked", f.status == "contradicted"))
    facts = [fact for finding in findings for fact in finding.facts]
    return replace(worst, facts=facts if worst.status != "unchecked" else (), swap=None)


def unchecked(term: Term, clause: Clause, reason: str = "it could not be tied surely to the data") -> Finding:
    return Finding(term.span, clause, "unchecked", reason)


def asked_relations(scene: Scene, relations: Sequence[Relation]) -> list[Relation]:
    """Those of some relations that the user asked for, or about."""
    query = scene.focus.asked.query
    paths = [*query.paths, *(c.path for c in conditions(query.test or ()))] if query else []
    parsed = [r for r in relations if any(path[-1:] == (r.name,) for path in paths)]
    worded = cued(relations, scene.focus.words)
    given = (v for term in (scene.question.terms if scene.question else ()) for v in term.values if not term.figures)
    holders = scene.sheets.holders(given)
    return list(dict.fromkeys([*worded, *parsed])) or [r for r in relations if r in holders]


def _of_party(scene: Scene, clause: Clause, term: Term, party: Party) -> Finding:
    """Where a name or "it" may mean several records, a value of any of them passes."""
    is_contact = any(figure.kind in CONTACTS for figure in term.figures)
    if scene.focus.is_settled and party == scene.focus.subjects and not is_contact:
        party = party[:1]  # an earlier subject may well have the same price or hours by chance
    passed_to = reached(party, scene.words(clause), scene.sheets)
    if not clause.names:
        party = unique([*party, *reached(party, scene.focus.words, scene.sheets)])
    findings = [_Reading(scene, clause, term, label).judge() for label in unique([*passed_to, *party])]
    best = min(findings, key=lambda finding: _ORDER[finding.status])
    rivals = [finding for finding in findings if finding.status == "contradicted"]
    if best.status != "contradicted" or not rivals[1:]:
        return best
    if scene.focus.is_settled and not clause.names and best.facts[0].head == scene.focus.subjects[0]:
        return best
    return replace(best, swap=None, facts=[*best.facts, *(() if clause.names else rivals[1].facts)])


def _fit(scene: Scene, term: Term, relation: Relation, held: Sequence[Held] = ()) -> int:
    """2 if a term has the very form of a relation's values, 1 if it might be one, and else 0."""
    if relation.type == "yes-no":
        return 0
    if not term.figure and relation in scene.sheets.holders(term.values):
        return 2
    forms = scene.sheets.forms(relation)
    if term.figures:
        forms = [*forms, *(f for item in held[:9] for f in item.figures if not relation.is_hours or f.kind != "number")]
        whole = relation.type == "text" and relation in scene.sheets.holders(term.values)
        return max([2 * whole, *(fit(said, form) for said in term.figures for form in forms)])
    if any(same_words(scene.typed(term), item.fact.tail) for item in held):
        return 2
    return int(relation.type in ("text", "link") and not forms)


def _of_nobody(scene: Scene, clause: Clause, term: Term) -> Finding:
    """A value of a known sort, given to a thing that the data lacks."""
    sheets, name, question = scene.sheets, clause.stranger, scene.question
    fitting = [r for r in sheets.relations if _fit(scene, term, r) > (not term.figures)]
    meant, asked = cued(fitting, scene.words(clause)), asked_relations(scene, fitting)
    contact = term.figure is not None and term.figure.kind in CONTACTS
    known = frozenset().union(*map(name_words, fitting), scene.focus.words, *map(sheets.nouns, sheets.kinds))
    matter = unexplained(scene.said(clause), known)
    if name:
        beside = clause.piece.role != "sentence" and NAME in scene.frame and bool(meant or term.values)
        sure = (name in scene.focus.question and (meant or asked or contact)) or (contact and term.values)
        sure = sure or (not matter and (beside or (meant and clause.piece.role == "sentence" and ":" not in scene.said(clause))))
    else:
        unknown = unexplained(question.frame, sheets.words) if question else []
        repeated = any(word in scene.text.lower() for word in unknown)
        strange = any(t.is_strange for t in question.terms) if question else False
        sure = asked and term.figures and NAME not in scene.frame and (repeated or strange or (unknown and not scene.focus.asked.query))
    if not (sure and fitting) or len(matter) > 1 or is_denial(scene.said(clause)) or WORKED_OUT.search(f"{name} {scene.said(clause)}"):
        return unchecked(term, clause, "it is said of no record in the data")
    return Finding(term.span, clause, "unsupported", f"the data has no record of {name or 'what this is said of'}", subject=name)


class _Reading:
    """One term, as said of one record."""

    def __init__(self, scene: Scene, clause: Clause, term: Term, label: str) -> None:
        self.scene, self.clause, self.term, self.label = scene, clause, term, label
        self.sheets, self.typed = scene.sheets, scene.typed(term)
        self.before, self.after = scene.around(clause, term)
        self.near = f"{clause.label} {self.before}{VALUE}{self.after}"
        self.sense = sense_of(self.before, self.after) if term.figure else Sense(is_denial(self.before))
        self.kind = term.figure.kind if term.figure else ""
        filled = self.sheets.graph.outgoing(label)
        fits = ((r, _fit(scene, term, r, self.held(r) if r.name in filled else ())) for r in self.sheets.of(label))
        self.fits = {relation: degree for relation, degree in fits if degree}
        self.asked = asked_relations(scene, list(self.fits))

    def held(self, relation: Relation) -> list[Held]:
        return self.sheets.held(self.label, relation)

    def judge(self) -> Finding:
        finding = self._by_relation()
        if finding.status in ("supported", "contradicted"):
            return finding
        return self._by_passage() or (self._without_relation() if finding.status == "unchecked" else finding)

    def _by_relation(self) -> Finding:
        term, clause = self.term, self.clause
        meant, by = self._meant()
        truths = {relation: self._truth(relation) for relation in meant}
        for relation, (truth, facts) in truths.items():
            if truth and (by or not self.sense.denied) and len(self._matter(relation)) <= (4 if by else 2 * self._may_be_reworded(relation)):
                return Finding(term.span, clause, "supported", "the data says so", facts)
        if not meant:
            return unchecked(term, clause)
        relation = next((r for r in meant if self.held(r)), meant[0])
        facts = [fact for truth, found in truths.values() for fact in found]
        matter = self._matter(relation)
        if any(truth is not False for r, (truth, _) in truths.items() if self.held(r)):
            return unchecked(term, clause)
        if len(matter) > self._tolerance(relation, by, matter) or (not facts and (self.sense.denied or not by)):
            return unchecked(term, clause)
        firm = not matter and (by == "clause" or (clause.is_explicit and bool(clause.names))) and not SPEAKER.search(self.near)
        partly = len(self.held(relation)) == 1 and self.held(relation)[0].figures[1:] and units(self.near) & units(facts[0].tail)
        firm = (not matter and bool((relation.many and by) or partly or term.figures[1:])) or (firm and not term.is_strange)
        if self._is_in_passage() and not (by and facts and not matter):
            return unchecked(term, clause, "a passage has this value, but passages are not read")
        if not facts:
            reason = f"the data has no {relation.name} for {self.label}"
            return Finding(term.span, clause, "unsupported", reason, subject=self.label, is_firm=firm)
        reason = f"the data gives {self.label}'s {relation.name} as {facts[0].tail[:200]}"
        sure = len(meant) == 1 and (relation in self.asked or self.fits[relation] == 2 or is_named(relation, words_of(self.near)))
        swap = self._swap(relation) if sure and not matter and self.sense[:2] == (False, "=") else None
        return Finding(term.span, clause, "contradicted", reason, facts[:10], swap, firm)

    def _meant(self) -> tuple[list[Relation], str]:
        """The relations that the term may be a value of, and whether the clause or the question says so."""
        exact = [r for r, degree in self.fits.items() if degree == 2]
        fitting = exact if exact and not self.term.figures else list(self.fits)
        hints = {notion for notion, words in _HINTS.items() if words.search(self.before) and not self.term.figures}
        near, last = words_of(self.near) | hints, words_of(" ".join(self.before.split()[-2:])[-12:]) | (hints - {"#town"})
        if not self.term.figures and not cued(exact, near):  # a stored word, but put in another column
            fitting = [*fitting, *(r for r in self.fits if is_named(r, last))]
        next_word = words_of(self.after.lstrip().partition(" ")[0][:12]) if self.kind in ("number", "count") else frozenset()
        unit = words_of(self.typed) if self.kind not in ("", "days") else frozenset()
        for words in (next_word, near, unit, self.scene.words(self.clause)):
            found = cued(fitting, words)
            if found := [r for r in found if r in exact] or [r for r in found if not exact or is_named(r, words)]:
                return [r for r in found if r in self.asked] or found, "clause"
        if (lead := self.scene.lead_in(self.clause)) and not self.asked and (found := cued(exact, words_of(lead))) and not unexplained(self.near, frozenset()):
            return found, "clause"  # "as for the price, £8"
        if asked := [r for r in self.asked if r in exact] or ([] if exact else self.asked):
            return asked, "question"
        bare = [r for r in self.fits if any(agrees(f, g) for f in self.term.figures for h in self.held(r) for g in h.figures)]
        return exact or bare, ""

    def _truth(self, relation: Relation) -> tuple[bool | None, list[Triple]]:
        """Whether the claim holds, if that can be told, and the facts that show it."""
        sense, held = self.sense, self.held(relation)
        if name_words(relation) & {"#max", "#min"} & words_of(self.near):  # "never take more than"
            sense = self.sense = Sense(sense.denied and sense.bound == "=" and "#max" not in words_of(self.before))
        if self.kind == "days":
            sense = sense._replace(denied=is_denial(self.near))
        truths = [(self._agrees(relation, item, sense), item.fact) for item in held]
        late = (t for value in self.term.values for t in self.sheets.graph.between(self.label, value))
        matching = [fact for truth, fact in truths if truth] or [t for t in late if t.relation == relation.name and sense.bound == "=" and len(held) > 9]
        periods = PERIODS & name_words(relation), PERIODS & words_of(self.near)
        if all(periods) and periods[0].isdisjoint(periods[1]):  # a daily figure, said of a week
            return (False if matching else None), matching
        if matching:
            return not sense.denied, matching[:1]
        unsure = not held or any(truth is None for truth, _ in truths)
        return None if unsure else sense.denied, [item.fact for item in held]

    def _agrees(self, relation: Relation, item: Held, sense: Sense) -> bool | None:
        stored, figure = item.fact.tail, self.term.figure
        if key(self.typed) == key(stored) and not (figure and figure.kind in (*AMOUNTS, "days")):
            return sense.bound in ("=", "<=", ">=")
        if not self.term.figures:
            if same_words(self.typed, stored):
                return True
            return None if not self.term.values and may_be_reworded(self.typed, stored) else False
        if (not figure or figure.kind not in (*AMOUNTS, "days", "time")) and has_words(stored, self.typed):
            return True
        if figure and relation.is_hours and figure.kind in ("days", "time", "number"):
            return self._agrees_with_hours(figure, item, sense)
        agreeing = [[f for f in item.figures if agrees(said, f, sense)] for said in self.term.figures]
        return all(agreeing) and not (figure and self._is_other_part(stored, agreeing[0], item.figures))

    def _agrees_with_hours(self, figure: Figure, item: Held, sense: Sense) -> bool | None:
        figures = [f for term in self.clause.values for f in term.figures]
        days = [f.parts for f in figures if f.kind == "days"]
        if figure.kind == "days":
            timed = any(f.kind == "time" for f in figures)
            if timed and (sense.closed or sense.denied):
                return None  # the time is the claim
        elif not (sense.end or figure.is_range or words_of(self.near) & {"#open", "#close"}):
            sense = sense._replace(end=range_end(self.scene.focus.question))
        return fits_hours(figure, item.fact.tail, item.figures, sense, days[0] if len(days) == 1 else ())

    def _is_other_part(self, stored: str, agreeing: Sequence[Figure], figures: Sequence[Figure]) -> bool:
        """Whether the words ask for another part of the value: the winter price, and not the summer's."""
        rivals = [f for f in figures if f.kind == agreeing[0].kind and f not in agreeing]
        stops = [0, *(mark.end() for mark in ITEM_END.finditer(stored) if not any(f.start < mark.end() <= f.end for f in figures)), len(stored)]

        def part(figure: Figure) -> Words:
            start, end = max(s for s in stops if s <= figure.start), min(s for s in stops if s >= figure.end)
            return units(f"{stored[start : figure.start]} {stored[figure.end : end]}")

        own, said = frozenset().union(*map(part, agreeing)), units(self.near)
        if rivals and agreeing[0].is_free and rivals[0].start < agreeing[0].start and own:
            return not unexplained(self.near, words_of("price"))
        return not own & said and any((part(rival) - own) & said for rival in rivals)

    def _matter(self, relation: Relation) -> list[str]:
        """The words by the term that are about something else than this relation of this record."""
        others = self.sheets.of(self.label) if self.clause.lists[1 + bool(self.clause.names) :] or self.label not in self.scene.owners(self.clause, self.term)[0] else ()
        known = frozenset().union(
            *map(name_words, (relation, *others)),
            *(words_of(item.fact.tail[:300]) for item in self.held(relation)[:3] if item.figures),
            self.sheets.nouns(relation.kind),
            words_of(self.label),
            _SPEAKS_OF.get(self.kind, ()),
            self.scene.focus.words if relation in self.asked and self.scene.focus.asked.query else (),
        )
        return unexplained(self.near, known)

    def _tolerance(self, relation: Relation, by: str, matter: Sequence[str]) -> int:
        """How many words of other matter leave the reading sure enough; -1 if it is not sure at all."""
        clause, loose = self.clause, self.kind in ("money", "duration", "time", "days", "percent", "length")
        marker = WORKED_OUT.search(self.near)
        if marker and self.kind == "money" and not words_of(marker[0]) & name_words(relation):
            return -1
        if (marker := _ELSEWHERE.search(self.before) or _AFTER.search(self.after)) and self.sense.bound == "=" and not words_of(marker[0]) & name_words(relation) and not (self.kind in ("time", "days", "money") and marker[0].lower() in ("from", "between")) and not {"#max", "#from"} & name_words(relation):
            return -1
        if self.kind in ("number", "count") and unexplained(self.after.lstrip().partition(" ")[0][:4 if has_han(self.after) else 20], self.sheets.words | self.scene.focus.words):
            return -1  # it counts something else
        if self.kind in ("number", "count") and self.after.lstrip()[:1] == NAME:
            return -1
        if self.term.is_strange or (self.term.figure and self.term.figure.spelt and self.kind in ("number", "count")):
            return int(relation in self.asked) if by else -1
        if self.kind in ("days", "time") and by != "clause" and not self.term.figures[0].is_range:
            return 0 if by else -1
        if relation in self.asked or (self.term.values and self.term.figures and not self.term.figure):
            return 4 if self.term.figures else 2
        if not clause.is_explicit:
            labelled = re.search(r"[:：]\s*$", self.before)
            return int(has_han(self.near) or not (loose or self.kind in CONTACTS)) if by or (labelled and not matter) or (has_han(self.near) and not SPEAKER.search(self.near) and self.kind in CONTACTS) else -1
        verb = len(matter) == 1 and re.search(rf"(?:{NAME}|\b(?:it|he|she|they))\s+(?:\w+ly )?{matter[0]}\b", self.before, re.IGNORECASE)
        if not self.term.figures and _DESCRIBES.search(self.scene.said(clause)):
            return 3
        return 1 if verb and (by or self._may_be_reworded(relation)) else 2 if by and not loose else 0

    def _may_be_reworded(self, relation: Relation) -> bool:
        """Whether an unknown verb may stand for the relation. Many things happen in a year."""
        dated = relation.is_year or relation.type == "date"
        return not dated or not unexplained(relation.name, frozenset())

    def _by_passage(self) -> Finding | None:
        """A figure is compared with a sentence of a passage that has all the words around it."""
        said, names = self.term.figure, words_of(self.label)
        if not said or self.sense[:2] != (False, "=") or not (unexplained(self.near, names) or (has_han(self.near) and units(self.near))):
            return None
        rivals = []
        for fact in self.sheets.passages(self.label):
            for sentence in (fact.tail[start:end] for start, end in sentences(fact.tail)[:40]):
                alike = [f for f in read_figures(sentence) if fit(said, f) == 2]
                if alike and not unexplained(self.near, names | words_of(sentence)):
                    found = Finding(self.term.span, self.clause, "supported", "a passage says so", [fact], passage=sentence)
                    if any(agrees(said, figure, self.sense) for figure in alike):
                        return found
                    rivals.append(replace(found, status="contradicted", reason="a passage gives another figure"))
        return rivals[0] if rivals and not self._is_in_passage() else None

    def _is_in_passage(self) -> bool:
        passages = [fact.tail[:2000] for fact in self.sheets.passages(self.label)]
        if not self.term.figure:
            return not self.term.figures and any(has_words(text, self.typed) for text in passages)
        return any(fit(self.term.figure, f) and agrees(self.term.figure, f) for text in passages for f in read_figures(text))

    def _without_relation(self) -> Finding:
        """A contact of a sort that no column holds, or a figure for something asked that none holds."""
        focus, figure = self.scene.focus, self.term.figure
        wanted = words_of(self.near) | focus.words
        contact = self.kind in CONTACTS and not self.fits and wanted & _SPEAKS_OF[self.kind] and (self.clause.is_explicit or focus.words & _SPEAKS_OF[self.kind])
        owned = _OWNED.search(self.before) and unexplained(self.before, self.sheets.words)
        missing = figure and not figure.spelt and (owned or (focus.asked.is_missing and not self.fits and self.clause is self.scene.clauses[0]))
        matter = unexplained(self.near, focus.words | _SPEAKS_OF.get(self.kind, frozenset()))
        if not (contact or missing) or len(matter) > bool(contact) or self.sense.denied or self._is_in_passage() or WORKED_OUT.search(self.near):
            return unchecked(self.term, self.clause)
        return Finding(self.term.span, self.clause, "unsupported", f"the data has no such fact on {self.label}", subject=self.label)

    def _swap(self, relation: Relation) -> str | None:
        """The stored value, if it reads rightly in the term's very place."""
        held, said = self.held(relation), self.term.figure
        stored, figures = held[0].fact.tail.rstrip("。"), held[0].figures
        if self.term.is_strange and re.match(f"[{HAN}]{{4}}", self.after):  # the name may run on
            return None
        if held[1:] or _ARTICLE.search(self.before) or "\n" in stored:
            return None
        if not said or said.kind == "address":
            return stored if not self.term.figures or self.term.values or said else None
        if [f.end - f.start for f in read_figures(stored)] != [len(stored)] or not figures or said.is_free or figures[0].is_free:
            return None
        if said.about or said.above or said.is_range != figures[0].is_range or list(map(bool, said.parts[:3])) != list(map(bool, figures[0].parts[:3])) and said.kind == "date":
            return None
        if not (_NUMBER.fullmatch(stored) and said.numeral):
            return stored if said.kind == figures[0].kind else None
        plain = _NUMBER.fullmatch(self.scene.text, *said.numeral) and held[0].number == figures[0].low
        if not plain or (figures[0].unit and said.unit != figures[0].unit) or float(re.sub(r"[^\d]", "", self.scene.text[slice(*said.numeral)]) or 0) < said.low:
            return None
        return self.scene.draft[said.start : said.numeral[0]] + stored + self.scene.draft[said.numeral[1] : said.end]


# What a figure's own form says, whatever the column is called.
_SPEAKS_OF: dict[str, Words] = {
    "phone": frozenset({"#phone"}),
    "email": frozenset({"#email", "writ", "send"}),
    "url": frozenset({"#web"}),
    "address": frozenset({"#place"}),
    "money": frozenset({"#price", "#rate"}),
    "time": frozenset({"#open", "#close"}),
    "days": frozenset({"#open", "#close", "except", "休息"}),
    "duration": frozenset({"#span", "#runtime"}),
    "mass": frozenset({"#weight"}),
}
