"""One value as said of one record: the relations that it may belong to, and whether it is theirs."""

import re
from collections.abc import Sequence

from krpds.query.tree import conditions
from krpds.store import Triple
from krpds.store.schema import Relation
from krpds.text.clauses import ITEM_END
from krpds.text.keys import key, relation_words
from krpds.text.ranges import blanked, within
from krpds.text.tokens import stem, units
from krpds.values.figure import Figure
from krpds.verification import agreement
from krpds.verification.agreement import AMOUNTS, agrees, has_words, same_words
from krpds.verification.cues import (
    PERIODS,
    Words,
    abbreviated,
    cued,
    is_named,
    name_words,
    notions_of,
    unexplained,
    words_of,
)
from krpds.verification.findings import Clause
from krpds.verification.scene import VALUE, Scene
from krpds.verification.sense import Sense, is_denial, range_end, sense_of
from krpds.verification.sheets import Held
from krpds.verification.terms import Term

_HINTS = {  # what the small word before a text says of it
    "#town": re.compile(r"(?:\b(?:is|are|['’]s|works?|lives?) (?:in|at)|在)\s*(?:the |our )?$"),
    "#from": re.compile(r"(?:\bfrom|从)\s*$"),
    "#to": re.compile(r"(?:\bto|[到往])\s*$"),
}
_NOUN = re.compile(r"^[ -][a-z]{4,}(?= \w)")
_UP_TO = re.compile(r"\bup to\s*$")
_LEAD_IN = re.compile(r"([^,，;；\0]*)[,，:： ]*$")


def asked_relations(scene: Scene, relations: Sequence[Relation]) -> list[Relation]:
    """Those of some relations that the user asked for, or about."""
    query, terms = scene.focus.asked.query, scene.question.terms if scene.question else ()
    paths = [*query.paths, *(c.path for c in conditions(query.test or ()))] if query else []
    paths += [query.order.path] if query and query.order and not paths else []
    parsed = [r for r in relations if any(path[-1:] == (r.name,) for path in paths)]
    holders = scene.sheets.holders(value for term in terms for value in term.values if not term.figures)
    return [*dict.fromkeys(cued(relations, scene.focus.words) + parsed)] or [
        r for r in relations if r in holders
    ]


class Statement:
    def __init__(self, scene: Scene, clause: Clause, term: Term, label: str) -> None:
        """With no `label`, it is said of a record that the data lacks."""
        self.scene, self.clause, self.term, self.label, self.sheets = scene, clause, term, label, scene.sheets
        self.typed, self.kind = scene.text[term.start : term.end], term.figure.kind if term.figure else ""
        self.before, self.after = scene.around(clause, term)
        counted = [t for t in clause.values if t.end <= term.start and t.figure and t.figure.kind == "number"]
        if counted and scene.frame[counted[-1].end : term.start] == self.before:  # its noun is its own
            self.before = _NOUN.sub("", self.before)
        is_free_of, self.after = self.after.startswith("-free"), self.after.removeprefix("-free")
        self.near = f"{clause.label} {self.before}{VALUE}{self.after}"
        self.words, self.next_word = words_of(self.near), self.after.lstrip().partition(" ")[0][:20]
        is_denied = is_denial(self.before) != is_free_of
        self.sense = sense_of(self.before, self.after) if term.figure else Sense(is_denied)
        relations = self.sheets.of(label) if label else self.sheets.relations
        keys = self.sheets.keys(label)
        unfit = {r for r in relations if r.type == "yes-no" or r.name in keys}
        self.fits = {r: degree for r in relations if r not in unfit and (degree := self._fit(r))}
        filled = {notions_of(relation.name) for relation in self.fits if self.held(relation)} - {frozenset()}
        others = self.words.difference(*(name_words(r) for r in self.fits if self.held(r)))
        twins = [r for r in self.fits if notions_of(r.name) in filled and not name_words(r) & others]
        self.fits = {r: n for r, n in self.fits.items() if self.held(r) or r not in twins}
        lead = _LEAD_IN.search(scene.frame[clause.piece.start : clause.start][-40:])
        self.lead = lead[1] if lead else ""  # the clause before, if it has no value
        self.asked = asked_relations(scene, list(self.fits))

    def held(self, relation: Relation) -> list[Held]:
        filled = relation.name in self.sheets.graph.outgoing(self.label)
        return self.sheets.held(self.label, relation) if filled else []

    def meant(self) -> tuple[list[Relation], str]:
        """The relations that the term may be a value of, and whether the clause or the question says so."""
        exact, figures = [r for r, degree in self.fits.items() if degree == 2], self.term.figures
        fitting = exact if exact and not figures else list(self.fits)
        hints = {notion for notion, words in _HINTS.items() if words.search(self.before) and not figures}
        if not figures and not cued(exact, self.words | hints):  # a stored word, but put in another column
            last = words_of(" ".join(self.before.split()[-2:])[-12:]) | (hints - {"#town"})
            fitting = [*fitting, *(r for r in self.fits if is_named(r, last))]
        for words in (
            words_of(self.next_word[:12] if self.kind in ("number", "count") else ""),
            self.words | hints,
            words_of(self.typed if self.kind not in ("", "days") else ""),
            self.scene.words(self.clause),
            words_of(self.lead if exact and not (self.asked or unexplained(self.near)) else ""),
        ):
            found = cued(fitting, words)
            found = [r for r in found if r in exact] or [r for r in found if not exact or is_named(r, words)]
            if found:
                return [r for r in found if r in self.asked] or found, "clause"
        short = stem(self.clause.label.strip().lower())  # "Beds"
        shortened = [r for r in fitting if self.is_in_range(r) and abbreviated(r, self.near)]
        if shortened := shortened or [r for r in fitting if short[2:] and r.name.lower().startswith(short)]:
            return shortened, "clause"
        counted = [r for r in self.fits if self.counts(r)]
        if len(counted) == 1:  # 12间, of 房间数
            return counted, "clause"
        is_aside = self.clause.names and self.before.rstrip().endswith(("(", "（"))
        if is_aside and (true := [r for r in exact if self.truth(r)[0]]):
            return true, ""
        if asked := [r for r in self.asked if r in exact or not exact]:
            return asked, "question"
        alike = [r for r in exact if figures and any(f.unit == figures[0].unit for f in self.sheets.forms(r))]
        return (alike if alike and self.kind == "length" else exact) or [
            r for r in self.fits if self.kind in ("number", "count") and self.truth(r)[0]
        ], ""

    def counts(self, relation: Relation) -> bool:
        """Whether a column is of what the term's measure word counts."""
        unit = self.term.figures[0].unit if self.kind == "count" else "个"
        return unit != "个" and (f"{unit}数" in relation.name or relation.name.endswith(unit))

    def is_in_range(self, relation: Relation) -> bool:
        """Whether a number is of the size that a column has."""
        figure, least, most = self.term.figure, relation.least, relation.most
        return bool(figure and least is not None and most is not None and least / 3 <= figure.low <= 3 * most)

    def is_held(self) -> bool:
        """Whether the record has these very words, in whichever column."""
        cells = (t.tail for facts in self.sheets.graph.outgoing(self.label).values() for t in facts[:50])
        return any(cell == self.typed or cell in self.term.values for cell in cells)

    def truth(self, relation: Relation) -> tuple[bool | None, list[Triple]]:
        """Whether the claim holds, if that can be told, and the facts that show it."""
        sense, held, own = self.sense, self.held(relation), name_words(relation)
        if own & {"#max", "#min"} & self.words:  # "never take more than" gives the limit itself
            sense = self.sense = Sense(sense[:2] == (True, "=") and "#max" not in words_of(self.before))
        if is_denial(name := relation_words(relation.name)):  # "phone no"
            sense = self.sense = sense._replace(denied=is_denial(self.before.replace(name, "")))
        if _UP_TO.search(self.before) and not has_words(self.scene.focus.question, self.typed):
            sense = sense._replace(bound="=")  # the limit itself
        if self.kind == "days":
            sense = sense._replace(denied=is_denial(self.near))
        truths = [(self._agrees(relation, item, sense), item.fact) for item in held]
        matching = [fact for truth, fact in truths if truth]
        if held[9:] and sense.bound == "=":  # it may be far down a long list
            between = (t for value in self.term.values for t in self.sheets.graph.between(self.label, value))
            matching += [fact for fact in between if fact.relation == relation.name]
        if PERIODS & own and PERIODS & self.words and not PERIODS & own & self.words:
            return (False if matching else None), matching  # a daily figure, said of a week
        if matching:
            return not sense.denied, matching[:1]
        unsure = not held or any(truth is None for truth, _ in truths)
        return None if unsure else sense.denied, [item.fact for item in held[:10]]

    def _fit(self, relation: Relation) -> int:
        """2 if the term has the very form of a relation's values, 1 if it might be one, and else 0."""
        term, held = self.term, self.held(relation)
        if (not term.figure or relation.type == "text") and relation in self.sheets.holders(term.values):
            return 2
        if not term.figures:
            is_text = relation.type in ("text", "link") and not self.sheets.forms(relation)
            return 2 if any(same_words(self.typed, item.fact.tail) for item in held) else int(is_text)
        if self.kind == "days" and relation.is_hours:
            return 2
        if self.kind == "money" and relation.type == "number" and not relation.unit:
            return 1 + ("#price" in name_words(relation))
        own = (f for item in held[:9] for f in item.figures if not relation.is_hours or f.kind != "number")
        forms = [*self.sheets.forms(relation), *own]
        return max((agreement.fit(said, form) for said in term.figures for form in forms), default=0)

    def _agrees(self, relation: Relation, item: Held, sense: Sense) -> bool | None:
        stored, figure, is_amount = item.fact.tail, self.term.figure, self.kind in (*AMOUNTS, "days")
        if (key(self.typed) == key(stored) and not is_amount) or (self.typed, "=") == (stored, sense.bound):
            return "=" in sense.bound
        if not self.term.figures and not same_words(self.typed, stored):
            return None if not self.term.values and agreement.may_be_reworded(self.typed, stored) else False
        if not self.term.figures and key(self.typed) in map(key, relation.samples) and not relation.many:
            return None  # a value in its own right, as "professor" is beside "associate professor"
        if not self.term.figures or (not is_amount and self.kind != "time" and has_words(stored, self.typed)):
            return True
        if figure and relation.is_hours and figure.kind in ("days", "time", "number"):
            figures = [f for term in self.clause.values for f in term.figures]
            lead = within(self.scene.terms, self.clause.piece.start, self.clause.start)  # "On Sundays,"
            days = [f.parts for f in figures if f.kind == "days"]
            days = days or [
                f.parts for term in lead for f in term.figures if not lead[1:] and f.kind == "days"
            ]
            if (
                figure.kind == "days"
                and any(f.kind == "time" for f in figures)
                and (sense.closed or sense.denied)
            ):
                return None  # the time is the claim
            if not (sense.end or figure.is_range or self.words & {"#open", "#close"}):
                sense = sense._replace(end=range_end(self.scene.focus.question))
            return agreement.fits_hours(
                figure, stored, item.figures, sense, days[0] if len(days) == 1 else ()
            )
        agreeing = [[f for f in item.figures if agrees(said, f, sense)] for said in self.term.figures]
        return all(agreeing) and not (figure and self._is_other_part(item, agreeing[0]))

    def _is_other_part(self, item: Held, agreeing: Sequence[Figure]) -> bool:
        """Whether the words ask for another part of the value: the winter price, and not the summer's."""
        rivals = [f for f in item.figures if f.kind == agreeing[0].kind and f not in agreeing]
        rest = blanked(item.fact.tail, ((f.start, f.end) for f in item.figures)) if rivals else ""

        def part(figure: Figure) -> Words:
            return units(
                ITEM_END.split(rest[: figure.start])[-1] + " " + ITEM_END.split(rest[figure.end :])[0]
            )

        own, said = frozenset().union(*map(part, agreeing)), units(self.near)
        if rivals and own and agreeing[0].is_free and rivals[0].start < agreeing[0].start:
            return not unexplained(self.near, words_of("price"))  # it is free only for some
        return not own & said and any((part(rival) - own) & said for rival in rivals)
