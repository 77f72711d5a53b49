"""Find and judge every claim of a scene, the yes or no that opens it among them."""

from krpds.store import Triple
from krpds.text.ranges import blanked
from krpds.verification.check_links import judge_links
from krpds.verification.check_queries import judge_members, judge_queries
from krpds.verification.check_replies import judge_reply, replies_in
from krpds.verification.check_sums import reconsidered
from krpds.verification.check_values import judge_value
from krpds.verification.check_words import judge_flags, unknown_word
from krpds.verification.cues import unexplained
from krpds.verification.findings import Finding
from krpds.verification.scene import VALUE, Scene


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
    if scene.question and (replies := replies_in(scene, scene.question)):
        judge_reply(scene, replies, scene.question, judge(scene.question))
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
    """Where a draft has the true value too, a second one is about something else.

    That is so if it is loosely worded. Where the cell has room for one value, it is so unless a sentence or
    an item of its own gives the second to the record by name.
    """
    forms = {term.span: [figure.kind == "days" for figure in term.figures[:1]] for term in scene.terms}
    true = [(t, f) for f in scene.findings if f.is_stated for t in f.facts]
    for place, found in enumerate(scene.findings):
        if (
            found.is_fault
            and found.query
            and any(f.query == found.query for f in scene.findings if f.is_stated)
        ):
            scene.findings[place] = Finding(found.span, found.clause)
        if not (found.is_fault and found.facts) or (found.reason and found.is_firm):
            continue
        cell = found.facts[0]
        form = forms.get(found.span)
        same = [f for t, f in true if t.bare[:2] == cell.bare[:2] and forms.get(f.span, form) == form]
        is_beside = any(f.clause.piece == found.clause.piece for f in same)
        is_unnamed = not found.clause.names and found.clause.piece.role == "sentence"
        is_apart = any(f.clause == found.clause and not _are_listed(f, found) for f in same)
        is_second = (is_beside or is_unnamed) and _is_single(scene, cell, is_apart)
        if same and (not found.is_firm or is_second):
            scene.findings[place] = Finding(found.span, found.clause)


def _are_listed(one: Finding, other: Finding) -> bool:
    return any({one.span, other.span} <= {term.span for term in terms} for terms in one.clause.lists)


def _is_single(scene: Scene, fact: Triple, or_words: bool) -> bool:
    """Whether a fact is one amount or one date, and its record has no other of its relation."""
    sheets = scene.sheets
    held = [h for r in sheets.of(fact.head) if r.name == fact.relation for h in sheets.held(fact.head, r)]
    figures = [figure for cell in held for figure in cell.figures]
    is_whole = any(f.end - f.start >= len(fact.tail) - 1 and not f.is_range for f in figures)
    return len(held) == 1 and (
        is_whole or (or_words and not figures and fact.tail not in sheets.graph.entities)
    )
