"""Find and judge every claim of a scene, the yes or no that opens it among them."""

import re

from krpds.text.clauses import is_open_question
from krpds.text.ranges import blanked
from krpds.verification.check_links import judge_links
from krpds.verification.check_queries import judge_members, judge_queries
from krpds.verification.check_sums import reconsidered
from krpds.verification.check_values import judge_value
from krpds.verification.check_words import judge_flags, unknown_word
from krpds.verification.cues import name_words, unexplained
from krpds.verification.scene import VALUE, Finding, Scene, labels_of, status_of
from krpds.verification.scopes import run_once
from krpds.verification.sense import NO, YES, is_denial

_TAG = re.compile(r"(?i),? (?:\w+n['’]t \w+|right|correct)\?\s*$|，?[对是]不[对是]|(.)[不没]\1|是否")


def judge(scene: Scene) -> list[Finding]:
    """The findings, in the order of the text."""
    for clause in scene.clauses:
        if word := unknown_word(scene, clause):
            clause.lists, scene.frame = (
                sorted([*clause.lists, [word]]),
                blanked(scene.frame, [word.span], VALUE),
            )
        before = len(scene.findings)
        judge_queries(scene, clause)
        if not any(finding.query for finding in scene.findings[before:]):
            judge_flags(scene, clause)
        for term in filter(scene.is_open, clause.values):
            finding = reconsidered(scene, term, judge_value(scene, clause, term))
            if term.figures or finding.status != "unchecked":
                scene.add(finding)
        judge_links(scene, clause)
    judge_members(scene)
    _excuse(scene)
    if scene.question and scene.clauses:
        _judge_yes(scene, scene.question)
    judged = {finding.clause for finding in scene.findings}
    for clause in scene.clauses:
        if (
            clause not in judged
            and not (clause.label and clause.is_hedged)
            and unexplained(scene.said(clause))
        ):
            scene.add(
                Finding(scene.extent(clause), clause, reason="nothing in it is about the data for sure")
            )
    return sorted(scene.findings, key=lambda finding: finding.span)


def _excuse(scene: Scene) -> None:
    """Where a draft has the true value too, a loosely worded second one is about something else."""
    forms = {term.span: term.figures[0].kind == "days" for term in scene.terms if term.figures}
    true = {
        (t.bare[:2], forms.get(f.span)) for f in scene.findings if f.status == "supported" for t in f.facts
    }
    for place, found in enumerate(scene.findings):
        if found.facts and not found.is_firm and (found.facts[0].bare[:2], forms.get(found.span)) in true:
            scene.findings[place] = Finding(found.span, found.clause) if found.is_fault else found


def _judge_yes(scene: Scene, question: Scene) -> None:
    """The user's question is read as a statement, and failing that, run as the bot would run it."""
    found = Finding(scene.extent(scene.clauses[0]), scene.clauses[0], is_reply=True)
    word, asked, sheets = scene.text[slice(*found.span)], _TAG.sub(" ", question.frame), scene.sheets
    if not (YES.fullmatch(word) or NO.fullmatch(word)):
        return
    own = list(scene.findings)
    scene.add(found)
    if is_denial(asked) or re.search(r"\bor\b|还是|或", asked) or is_open_question(question.text):
        return
    read = [f for f in judge(question) if f.status != "unchecked" or f.span != question.extent(f.clause)]
    facts, named, query = (
        [t for f in read for t in f.facts],
        labels_of([scene.terms]),
        scene.focus.asked.query,
    )
    if named and facts and not any(fact.head in named for fact in facts):
        return  # the draft takes the question to be about something else
    known = (name_words(r) for r in sheets.relations if any(r.name == fact.relation for fact in facts))
    whole = read and not unexplained(asked, *known, *map(sheets.nouns, sheets.kinds))
    statuses = {finding.status for finding in read}
    truth = False if "contradicted" in statuses else True if whole and statuses == {"supported"} else None
    found.query = next((finding.query for finding in read if finding.query), None)
    if truth is None and query and query.test is not None and all(f.status != "supported" for f in own):
        result = run_once(scene, query)
        truth, found.query = result.verdict if result else None, None if any(f.facts for f in own) else query
    if truth is not None:
        found.status, found.facts = status_of(truth == bool(YES.fullmatch(word))), facts
        found.reason = f"the data answers the question with {'yes' if truth else 'no'}"
