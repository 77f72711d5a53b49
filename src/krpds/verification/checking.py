"""Find and judge every claim of a scene, the yes or no that opens it among them."""

import re
from dataclasses import replace

from krpds.text.clauses import is_open_question
from krpds.verification.agreement import AMOUNTS
from krpds.verification.check_links import judge_links
from krpds.verification.check_ranks import judge_grade, judge_members
from krpds.verification.check_sums import reconsidered
from krpds.verification.check_totals import judge_total
from krpds.verification.check_values import judge_value
from krpds.verification.check_words import judge_flags, unknown_word
from krpds.verification.cues import name_words, unexplained
from krpds.verification.scene import Clause, Finding, Scene
from krpds.verification.scopes import run_once
from krpds.verification.sense import NO, YES, is_denial

_TAG = re.compile(
    r",? (?:\w+n['’]t \w+|right|correct)\?\s*$|，?[对是]不[对是]|(.)[不没]\1|是否", re.IGNORECASE
)
_EITHER = re.compile(r"\bor\b|还是|或")


def judge(scene: Scene) -> list[Finding]:
    """The findings, in the order of the text."""
    for clause in scene.clauses:
        if word := unknown_word(scene, clause):
            scene.admit(clause, word)
        before = len(scene.findings)
        if not (clause.is_hedged or clause.stranger or clause.piece.role == "cell"):
            for term in (term for term in clause.values if term.figure and term.figure.kind in AMOUNTS):
                judge_total(scene, clause, term)
            judge_grade(scene, clause)
        if not any(finding.query for finding in scene.findings[before:]):
            judge_flags(scene, clause)
        for term in filter(scene.is_open, clause.values):
            finding = reconsidered(scene, term, judge_value(scene, clause, term))
            if term.figures or finding.status != "unchecked":
                scene.add(finding)
        judge_links(scene, clause)
    judge_members(scene)
    _excuse(scene, scene.findings)
    if scene.question and scene.clauses:
        _judge_yes(scene, scene.question, scene.clauses[0])
    judged = {id(finding.clause) for finding in scene.findings}
    for clause in scene.clauses:
        if (
            id(clause) not in judged
            and clause.piece.role != "cell"
            and unexplained(scene.said(clause), frozenset())
        ):
            scene.add(
                Finding(
                    scene.extent(clause),
                    clause,
                    "unchecked",
                    "nothing in it could be checked against the data",
                )
            )
    return sorted(scene.findings, key=lambda finding: finding.span)


def _excuse(scene: Scene, findings: list[Finding]) -> None:
    """Where a draft has the true value too, a loosely worded second one is about something else."""
    forms = {
        term.span: term.figure.kind in ("days", "time") and term.figure.kind or True
        for term in scene.terms
        if term.figure
    }
    forms |= {term.span: True for term in scene.terms if term.figures and not term.figure}
    true = {
        (fact.bare[:2], forms.get(f.span)) for f in findings if f.status == "supported" for fact in f.facts
    }
    for place, finding in enumerate(findings):
        if (
            finding.is_fault
            and not finding.is_firm
            and finding.facts
            and (finding.facts[0].bare[:2], forms.get(finding.span)) in true
        ):
            findings[place] = Finding(
                finding.span, finding.clause, "unchecked", "it may be about something else"
            )


def _judge_yes(scene: Scene, question: Scene, clause: Clause) -> None:
    """The user's question is read as a statement, and failing that, run as the bot would run it."""
    span = scene.extent(clause)
    word = scene.text[slice(*span)]
    says_yes = YES.fullmatch(word) is not None
    if not (says_yes or NO.fullmatch(word)):
        return
    asked = _TAG.sub(" ", question.frame)
    finding = Finding(
        span, clause, "unchecked", "it answers a question that could not be checked", is_reply=True
    )
    if not (is_denial(asked) or _EITHER.search(asked) or is_open_question(question.text)):
        finding = _answer(scene, question, says_yes, finding)
    scene.add(finding)


def _answer(scene: Scene, question: Scene, says_yes: bool, finding: Finding) -> Finding:
    read = [f for f in judge(question) if f.status != "unchecked" or f.span != question.extent(f.clause)]
    facts, query = [fact for f in read for fact in f.facts], scene.focus.asked.query
    named = {label for term in scene.terms for label in term.records}
    if named and facts and named.isdisjoint(fact.head for fact in facts):
        return finding  # the draft takes the question to be about something else
    relations = (r for r in scene.sheets.relations if any(r.name == fact.relation for fact in facts))
    known = frozenset().union(*map(name_words, relations), *map(scene.sheets.nouns, scene.sheets.kinds))
    whole = not unexplained(_TAG.sub(" ", question.frame), known) and all(
        f.status == "supported" for f in read
    )
    truth = False if any(f.status == "contradicted" for f in read) else True if read and whole else None
    if (
        truth is None
        and query
        and query.test is not None
        and not any(f.status == "supported" for f in scene.findings)
    ):
        result = run_once(scene, query)
        truth, finding = result.verdict if result else None, replace(finding, query=query)
    if truth is None:
        return replace(finding, query=None)
    query = next((f.query for f in read if f.query), None) or (
        None if scene.findings and any(f.facts for f in scene.findings) else finding.query
    )
    reason = f"the data answers the question with {'yes' if truth else 'no'}"
    return replace(
        finding,
        status="supported" if truth == says_yes else "contradicted",
        reason=reason,
        facts=facts,
        query=query,
    )
