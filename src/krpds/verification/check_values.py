"""Judge a value that is said of a record: a figure, a stored word or an unknown name."""

from collections.abc import Sequence
from dataclasses import replace

from krpds.text.keys import has_han
from krpds.verification.cues import cued, name_words, unexplained
from krpds.verification.focus import reached, unique
from krpds.verification.reading import Reading, unchecked
from krpds.verification.scene import NAME, Clause, Finding, Party, Scene
from krpds.verification.sense import WORKED_OUT, is_denial
from krpds.verification.statement import CONTACTS, asked_relations, fit_of
from krpds.verification.terms import Term

_ORDER = {"supported": 0, "contradicted": 1, "unsupported": 2, "unchecked": 3}


def judge_value(scene: Scene, clause: Clause, term: Term) -> Finding:
    if term.quoted:
        return Finding(
            term.span,
            clause,
            "supported",
            "the data says so",
            [term.quoted],
            passage=scene.draft[term.start : term.end],
        )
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


def _of_party(scene: Scene, clause: Clause, term: Term, party: Party) -> Finding:
    """Where a name or "it" may mean several records, a value of any of them passes."""
    is_contact = any(figure.kind in CONTACTS for figure in term.figures)
    if scene.focus.is_settled and party == scene.focus.subjects and not is_contact:
        party = party[:1]  # an earlier subject may well have the same price or hours by chance
    passed_to = reached(party, scene.words(clause), scene.sheets)
    if not clause.names:
        party = unique([*party, *reached(party, scene.focus.words, scene.sheets)])
    findings = [Reading(scene, clause, term, label).judge() for label in unique([*passed_to, *party])]
    best = min(findings, key=lambda finding: _ORDER[finding.status])
    rivals = [finding for finding in findings if finding.status == "contradicted"]
    if best.status != "contradicted" or not rivals[1:]:
        return best
    if scene.focus.is_settled and not clause.names and best.facts[0].head == scene.focus.subjects[0]:
        return best
    return replace(best, swap=None, facts=[*best.facts, *(() if clause.names else rivals[1].facts)])


def _of_nobody(scene: Scene, clause: Clause, term: Term) -> Finding:
    """A value of a known sort, given to a thing that the data lacks."""
    sheets, name, question = scene.sheets, clause.stranger, scene.question
    fitting = [r for r in sheets.relations if fit_of(scene, term, r) > (not term.figures)]
    meant, asked = cued(fitting, scene.words(clause)), asked_relations(scene, fitting)
    contact = term.figure is not None and term.figure.kind in CONTACTS
    known = frozenset().union(*map(name_words, fitting), scene.focus.words, *map(sheets.nouns, sheets.kinds))
    matter = unexplained(scene.said(clause), known)
    if name:
        beside = clause.piece.role != "sentence" and NAME in scene.frame and bool(meant or term.values)
        sure = (name in scene.focus.question and (meant or asked or contact)) or (contact and term.values)
        sure = sure or (
            not matter
            and (beside or (meant and clause.piece.role == "sentence" and ":" not in scene.said(clause)))
        )
    else:
        unknown = unexplained(question.frame, sheets.words) if question else []
        repeated = any(word in scene.text.lower() for word in unknown)
        strange = any(t.is_strange for t in question.terms) if question else False
        sure = (
            asked
            and term.figures
            and NAME not in scene.frame
            and (repeated or strange or (unknown and not scene.focus.asked.query))
        )
    if (
        not (sure and fitting)
        or len(matter) > 1
        or is_denial(scene.said(clause))
        or WORKED_OUT.search(f"{name} {scene.said(clause)}")
    ):
        return unchecked(term, clause, "it is said of no record in the data")
    return Finding(
        term.span,
        clause,
        "unsupported",
        f"the data has no record of {name or 'what this is said of'}",
        subject=name,
    )
