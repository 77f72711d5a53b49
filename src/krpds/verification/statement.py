"""One value as said of one record: the relations that it may belong to, and whether it is theirs."""

import re
from collections.abc import Sequence

from krpds.query.tree import conditions
from krpds.store import Triple
from krpds.store.schema import Relation
from krpds.text.clauses import ITEM_END
from krpds.text.keys import key
from krpds.text.tokens import units
from krpds.values.figure import Figure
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
from krpds.verification.scene import VALUE, Clause, Scene
from krpds.verification.sense import Sense, is_denial, range_end, sense_of
from krpds.verification.sheets import Held
from krpds.verification.terms import Term

CONTACTS = ("phone", "email", "url", "address")
_HINTS = {  # what the small word before a text says of it
    "#town": re.compile(r"(?:\b(?:is|are|['’]s|works?|lives?) (?:in|at)|在)\s*(?:the |our )?$"),
    "#from": re.compile(r"(?:\bfrom|从)\s*$"),
    "#to": re.compile(r"(?:\bto|[到往])\s*$"),
}


def asked_relations(scene: Scene, relations: Sequence[Relation]) -> list[Relation]:
    """Those of some relations that the user asked for, or about."""
    query = scene.focus.asked.query
    paths = [*query.paths, *(c.path for c in conditions(query.test or ()))] if query else []
    parsed = [r for r in relations if any(path[-1:] == (r.name,) for path in paths)]
    worded = cued(relations, scene.focus.words)
    given = (
        v
        for term in (scene.question.terms if scene.question else ())
        for v in term.values
        if not term.figures
    )
    holders = scene.sheets.holders(given)
    return list(dict.fromkeys([*worded, *parsed])) or [r for r in relations if r in holders]


def fit_of(scene: Scene, term: Term, relation: Relation, held: Sequence[Held] = ()) -> int:
    """2 if a term has the very form of a relation's values, 1 if it might be one, and else 0."""
    if relation.type == "yes-no":
        return 0
    if not term.figure and relation in scene.sheets.holders(term.values):
        return 2
    forms = scene.sheets.forms(relation)
    if term.figures:
        forms = [
            *forms,
            *(f for item in held[:9] for f in item.figures if not relation.is_hours or f.kind != "number"),
        ]
        whole = relation.type == "text" and relation in scene.sheets.holders(term.values)
        return max([2 * whole, *(fit(said, form) for said in term.figures for form in forms)])
    if any(same_words(scene.typed(term), item.fact.tail) for item in held):
        return 2
    return int(relation.type in ("text", "link") and not forms)


class Statement:
    def __init__(self, scene: Scene, clause: Clause, term: Term, label: str) -> None:
        self.scene, self.clause, self.term, self.label = scene, clause, term, label
        self.sheets, self.typed = scene.sheets, scene.typed(term)
        self.before, self.after = scene.around(clause, term)
        self.near = f"{clause.label} {self.before}{VALUE}{self.after}"
        self.sense = sense_of(self.before, self.after) if term.figure else Sense(is_denial(self.before))
        self.kind = term.figure.kind if term.figure else ""
        filled = self.sheets.graph.outgoing(label)
        fits = (
            (r, fit_of(scene, term, r, self.held(r) if r.name in filled else ()))
            for r in self.sheets.of(label)
        )
        self.fits = {relation: degree for relation, degree in fits if degree}
        self.asked = asked_relations(scene, list(self.fits))

    def held(self, relation: Relation) -> list[Held]:
        return self.sheets.held(self.label, relation)

    def meant(self) -> tuple[list[Relation], str]:
        """The relations that the term may be a value of, and whether the clause or the question says so."""
        exact = [r for r, degree in self.fits.items() if degree == 2]
        fitting = exact if exact and not self.term.figures else list(self.fits)
        hints = {
            notion for notion, words in _HINTS.items() if words.search(self.before) and not self.term.figures
        }
        near, last = (
            words_of(self.near) | hints,
            words_of(" ".join(self.before.split()[-2:])[-12:]) | (hints - {"#town"}),
        )
        if not self.term.figures and not cued(exact, near):  # a stored word, but put in another column
            fitting = [*fitting, *(r for r in self.fits if is_named(r, last))]
        next_word = (
            words_of(self.after.lstrip().partition(" ")[0][:12])
            if self.kind in ("number", "count")
            else frozenset()
        )
        unit = words_of(self.typed) if self.kind not in ("", "days") else frozenset()
        for words in (next_word, near, unit, self.scene.words(self.clause)):
            found = cued(fitting, words)
            if found := [r for r in found if r in exact] or [
                r for r in found if not exact or is_named(r, words)
            ]:
                return [r for r in found if r in self.asked] or found, "clause"
        if (
            (lead := self.scene.lead_in(self.clause))
            and not self.asked
            and (found := cued(exact, words_of(lead)))
            and not unexplained(self.near, frozenset())
        ):
            return found, "clause"  # "as for the price, £8"
        if asked := [r for r in self.asked if r in exact] or ([] if exact else self.asked):
            return asked, "question"
        bare = [
            r
            for r in self.fits
            if any(agrees(f, g) for f in self.term.figures for h in self.held(r) for g in h.figures)
        ]
        return exact or bare, ""

    def truth(self, relation: Relation) -> tuple[bool | None, list[Triple]]:
        """Whether the claim holds, if that can be told, and the facts that show it."""
        sense, held = self.sense, self.held(relation)
        if name_words(relation) & {"#max", "#min"} & words_of(self.near):  # "never take more than"
            sense = self.sense = Sense(
                sense.denied and sense.bound == "=" and "#max" not in words_of(self.before)
            )
        if self.kind == "days":
            sense = sense._replace(denied=is_denial(self.near))
        truths = [(self._agrees(relation, item, sense), item.fact) for item in held]
        late = (t for value in self.term.values for t in self.sheets.graph.between(self.label, value))
        matching = [fact for truth, fact in truths if truth] or [
            t for t in late if t.relation == relation.name and sense.bound == "=" and len(held) > 9
        ]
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
        stops = [
            0,
            *(
                mark.end()
                for mark in ITEM_END.finditer(stored)
                if not any(f.start < mark.end() <= f.end for f in figures)
            ),
            len(stored),
        ]

        def part(figure: Figure) -> Words:
            start, end = max(s for s in stops if s <= figure.start), min(s for s in stops if s >= figure.end)
            return units(f"{stored[start : figure.start]} {stored[figure.end : end]}")

        own, said = frozenset().union(*map(part, agreeing)), units(self.near)
        if rivals and agreeing[0].is_free and rivals[0].start < agreeing[0].start and own:
            return not unexplained(self.near, words_of("price"))
        return not own & said and any((part(rival) - own) & said for rival in rivals)
