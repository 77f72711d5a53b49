"""How sure the reading of a statement is, and so what may be found and done about it."""

import re
from collections.abc import Sequence
from dataclasses import replace

from krpds.store.schema import Relation
from krpds.text.keys import HAN, has_han
from krpds.text.passages import sentences
from krpds.text.tokens import units
from krpds.values.reading import read_figures
from krpds.verification.agreement import (
    agrees,
    fit,
    has_words,
)
from krpds.verification.cues import Words, cued, is_named, name_words, unexplained, words_of
from krpds.verification.scene import NAME, VALUE, Clause, Finding
from krpds.verification.sense import SPEAKER, WORKED_OUT, pattern
from krpds.verification.statement import CONTACTS, Statement
from krpds.verification.terms import Term

_ELSEWHERE = pattern(
    r"near|from|outside|than|like|unlike|between|beyond", "附近|[距离]|旁边|类似|比(?!较)|(?<!好)像"
)
_AFTER = pattern("too|enough|away|than|more|less|cheaper", "附近|旁边|太")
_DESCRIBES = re.compile(
    rf"(?:{NAME}|\b(?:it|he|she|they))\s*(?:is|are|was|['’]s|是)\s*(?:an?\b|一)", re.IGNORECASE
)
_OWNED = re.compile(rf"{NAME}\s*(?:['’]s\b|的)")
_COUNTS_RECORDS = re.compile(
    rf"(?i)\b(?:there (?:is|are)|first|top|next|those|these)\s+{VALUE}|{VALUE}\s*(?:{NAME}|of |records?\b)"
)
_ARTICLE = re.compile(r"\ban?\s+$", re.IGNORECASE)
_NUMBER = re.compile(r"-?[\d.,]+")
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


def unchecked(term: Term, clause: Clause, reason: str = "it could not be tied surely to the data") -> Finding:
    return Finding(term.span, clause, "unchecked", reason)


class Reading(Statement):
    def judge(self) -> Finding:
        finding = self._by_relation()
        if finding.status in ("supported", "contradicted"):
            return finding
        return self._by_passage() or (self._without_relation() if finding.status == "unchecked" else finding)

    def _by_relation(self) -> Finding:
        term, clause = self.term, self.clause
        meant, by = self.meant()
        truths = {relation: self.truth(relation) for relation in meant}
        for relation, (truth, facts) in truths.items():
            if (
                truth
                and (by or not self.sense.denied)
                and len(self._matter(relation)) <= (4 if by else 2 * self._may_be_reworded(relation))
            ):
                return Finding(term.span, clause, "supported", "the data says so", facts)
        if not meant:
            return unchecked(term, clause)
        relation = next((r for r in meant if self.held(r)), meant[0])
        facts = [fact for truth, found in truths.values() for fact in found]
        matter = self._matter(relation)
        if any(truth is not False for r, (truth, _) in truths.items() if self.held(r)):
            return unchecked(term, clause)
        if len(matter) > self._tolerance(relation, by, matter) or (
            not facts and (self.sense.denied or not (by == "clause" or (by and term.figures)))
        ):
            return unchecked(term, clause)
        firm = (
            not matter
            and (by == "clause" or (clause.is_explicit and bool(clause.names)))
            and not SPEAKER.search(self.near)
        )
        partly = (
            len(self.held(relation)) == 1
            and self.held(relation)[0].figures[1:]
            and units(self.near) & units(facts[0].tail)
        )
        firm = (not matter and bool((relation.many and by) or partly or term.figures[1:])) or (
            firm and not term.is_strange
        )
        if self._is_in_passage() and not (by and facts and not matter):
            return unchecked(term, clause, "a passage has this value, but passages are not read")
        if not facts:
            reason = f"the data has no {relation.name} for {self.label}"
            return Finding(term.span, clause, "unsupported", reason, subject=self.label, is_firm=firm)
        reason = f"the data gives {self.label}'s {relation.name} as {facts[0].tail[:200]}"
        sure = len(meant) == 1 and (
            relation in self.asked or self.fits[relation] == 2 or is_named(relation, words_of(self.near))
        )
        swap = self._swap(relation) if sure and not matter and self.sense[:2] == (False, "=") else None
        return Finding(term.span, clause, "contradicted", reason, facts[:10], swap, firm)

    def _matter(self, relation: Relation) -> list[str]:
        """The words by the term that are about something else than this relation of this record."""
        others = (
            self.sheets.of(self.label)
            if self.clause.lists[1 + bool(self.clause.names) :]
            or self.label not in self.scene.owners(self.clause, self.term)[0]
            else ()
        )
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
        if (
            (marker := _ELSEWHERE.search(self.before) or _AFTER.search(self.after))
            and self.sense.bound == "="
            and not words_of(marker[0]) & name_words(relation)
            and not (self.kind in ("time", "days", "money") and marker[0].lower() in ("from", "between"))
            and not {"#max", "#from"} & name_words(relation)
        ):
            return -1
        if self.kind in ("number", "count") and unexplained(
            self.after.lstrip().partition(" ")[0][: 4 if has_han(self.after) else 20],
            self.sheets.words | self.scene.focus.words,
        ):
            return -1  # it counts something else
        if (
            self.kind in ("number", "count")
            and _COUNTS_RECORDS.search(self.near)
            and not cued([relation], words_of(self.after.lstrip().partition(" ")[0]))
        ):
            return -1
        if self.term.is_strange or (
            self.term.figure and self.term.figure.spelt and self.kind in ("number", "count")
        ):
            return int(relation in self.asked) if by else -1
        if self.kind in ("days", "time") and by != "clause" and not self.term.figures[0].is_range:
            return 0 if by else -1
        if relation in self.asked or (self.term.values and self.term.figures and not self.term.figure):
            return 4 if self.term.figures else 2
        if not clause.is_explicit:
            labelled = re.search(r"[:：]\s*$", self.before)
            return (
                int(has_han(self.near) or not (loose or self.kind in CONTACTS))
                if by
                or (labelled and not matter)
                or (has_han(self.near) and not SPEAKER.search(self.near) and self.kind in CONTACTS)
                else -1
            )
        verb = len(matter) == 1 and re.search(
            rf"(?:{NAME}|\b(?:it|he|she|they))\s+(?:\w+ly )?{matter[0]}\b", self.before, re.IGNORECASE
        )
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
        if (
            not said
            or self.sense[:2] != (False, "=")
            or not (unexplained(self.near, names) or (has_han(self.near) and units(self.near)))
        ):
            return None
        rivals = []
        for fact in self.sheets.passages(self.label):
            for sentence in (fact.tail[start:end] for start, end in sentences(fact.tail)[:40]):
                alike = [f for f in read_figures(sentence) if fit(said, f) == 2]
                if alike and not unexplained(self.near, names | words_of(sentence)):
                    found = Finding(
                        self.term.span,
                        self.clause,
                        "supported",
                        "a passage says so",
                        [fact],
                        passage=sentence,
                    )
                    if any(agrees(said, figure, self.sense) for figure in alike):
                        return found
                    rivals.append(
                        replace(found, status="contradicted", reason="a passage gives another figure")
                    )
        return rivals[0] if rivals and not self._is_in_passage() else None

    def _is_in_passage(self) -> bool:
        passages = [fact.tail[:2000] for fact in self.sheets.passages(self.label)]
        if not self.term.figure:
            return not self.term.figures and any(has_words(text, self.typed) for text in passages)
        return any(
            fit(self.term.figure, f) and agrees(self.term.figure, f)
            for text in passages
            for f in read_figures(text)
        )

    def _without_relation(self) -> Finding:
        """A contact of a sort that no column holds, or a figure for something asked that none holds."""
        focus, figure = self.scene.focus, self.term.figure
        wanted = words_of(self.near) | focus.words
        contact = (
            self.kind in CONTACTS
            and not self.fits
            and wanted & _SPEAKS_OF[self.kind]
            and (self.clause.is_explicit or focus.words & _SPEAKS_OF[self.kind])
        )
        owned = _OWNED.search(self.before) and unexplained(self.before, self.sheets.words)
        missing = (
            figure
            and not figure.spelt
            and (owned or (focus.asked.is_missing and not self.fits and self.clause is self.scene.clauses[0]))
        )
        matter = unexplained(self.near, focus.words | _SPEAKS_OF.get(self.kind, frozenset()))
        if (
            not (contact or missing)
            or len(matter) > bool(contact)
            or self.sense.denied
            or self._is_in_passage()
            or WORKED_OUT.search(self.near)
        ):
            return unchecked(self.term, self.clause)
        return Finding(
            self.term.span,
            self.clause,
            "unsupported",
            f"the data has no such fact on {self.label}",
            subject=self.label,
        )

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
        if (
            [f.end - f.start for f in read_figures(stored)] != [len(stored)]
            or not figures
            or said.is_free
            or figures[0].is_free
        ):
            return None
        if (
            said.about
            or said.above
            or said.is_range != figures[0].is_range
            or list(map(bool, said.parts[:3])) != list(map(bool, figures[0].parts[:3]))
            and said.kind == "date"
        ):
            return None
        if not (_NUMBER.fullmatch(stored) and said.numeral):
            return stored if said.kind == figures[0].kind else None
        plain = _NUMBER.fullmatch(self.scene.text, *said.numeral) and held[0].number == figures[0].low
        if (
            not plain
            or (figures[0].unit and said.unit != figures[0].unit)
            or float(re.sub(r"[^\d]", "", self.scene.text[slice(*said.numeral)]) or 0) < said.low
        ):
            return None
        return (
            self.scene.draft[said.start : said.numeral[0]]
            + stored
            + self.scene.draft[said.numeral[1] : said.end]
        )
