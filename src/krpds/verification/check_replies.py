"""Judge the yes or no that opens a draft, by the user's question."""

import re
from collections.abc import Sequence
from itertools import takewhile

from krpds.query.tree import Query, conditions
from krpds.text.clauses import is_open_question
from krpds.verification.cues import name_words, unexplained
from krpds.verification.findings import Clause, Finding, status_of
from krpds.verification.scene import Scene, labels_of
from krpds.verification.scopes import run_once
from krpds.verification.sense import NO, YES, is_denial

_TAG = re.compile(r"(?i),? (?:\w+n['’]t \w+|right|correct)\?\s*$|，?[对是]不[对是]|(.)[不没]\1|是否")
_ECHO = re.compile(r"(?P<no>[不没])(?P<denied>\w{1,2}?)的?|(?P<affirmed>\w{1,2})的")  # 支持的, to 支持吗
_ASKS = re.compile("[?？吗]")
_EITHER = re.compile(r"\bor\b|还是|或")


def replies_in(scene: Scene, question: Scene) -> list[Clause]:
    """The clauses at the start that say no more than yes or no, as both of "Yes. It does." do."""
    return list(takewhile(lambda clause: _says(scene, clause, question) is not None, scene.clauses[:3]))


def _says(scene: Scene, clause: Clause, question: Scene) -> bool | None:
    words = scene.text[slice(*scene.extent(clause))]
    if NO.fullmatch(words) or YES.fullmatch(words):
        return not NO.fullmatch(words)
    echo = None if clause.lists else _ECHO.fullmatch(words)
    return not echo["no"] if echo and (echo["denied"] or echo["affirmed"]) in question.frame else None


def judge_reply(scene: Scene, replies: Sequence[Clause], question: Scene, read: Sequence[Finding]) -> None:
    """`read` are the findings on the question as a statement. A reply falls with the reasons given for it."""
    if is_open_question(question.text):
        return
    own, verdict = list(scene.findings), Finding((0, 0), replies[0])
    truth = _truth(scene, question, read, verdict)
    fault = next((f for f in own if f.is_fault and _bears_on(scene, question, f)), None)
    for clause in replies:
        found = Finding(scene.extent(clause), clause, is_reply=True)
        if truth is not None:
            found.status = status_of(truth == _says(scene, clause, question))
            found.facts, found.query = verdict.facts, verdict.query
            found.reason = f"the data answers the question with {'yes' if truth else 'no'}"
        elif fault and fault.clause.piece != clause.piece:
            found.status, found.facts, found.subject = fault.status, fault.facts, fault.subject
            found.query, found.reason = fault.query, "it rests on a claim that fails"
        scene.add(found)


def _bears_on(scene: Scene, question: Scene, finding: Finding) -> bool:
    asked = (r for r in scene.sheets.relations if name_words(r) & scene.focus.words)
    is_repeated = scene.text[slice(*finding.span)] in question.text
    return is_repeated or not {fact.relation for fact in finding.facts}.isdisjoint(r.name for r in asked)


def _truth(scene: Scene, question: Scene, read: Sequence[Finding], verdict: Finding) -> bool | None:
    """By the question as a statement, or failing that as the bot would run it. `verdict` gains its facts."""
    asked, sheets, query = _TAG.sub(" ", question.frame), scene.sheets, scene.focus.asked.query
    read = [f for f in read if f.status != "unchecked" or f.span != question.extent(f.clause)]
    asking = [f for f in read if _ASKS.search(question.text, *f.clause.piece[:2])]
    read = asking if asking or (query and query.test) else read  # else as in "It is £5. Right?"
    facts, named = [fact for f in read for fact in f.facts], labels_of([scene.terms])
    if is_denial(asked) or _EITHER.search(asked):
        return None
    if named and facts and not any(fact.head in named or fact.tail in named for fact in facts):
        return None  # the draft takes the question to be about something else
    verdict.facts, verdict.query = facts, next((f.query for f in read if f.query), None)
    statuses = {finding.status for finding in read}
    if "contradicted" in statuses:
        return False
    known = (name_words(r) for r in sheets.relations if any(r.name == fact.relation for fact in facts))
    if statuses == {"supported"} and not unexplained(asked, *known, *map(sheets.nouns, sheets.kinds)):
        return True
    if not query or query.test is None:
        return None
    stated = [fact for f in scene.findings if f.status == "supported" for fact in f.facts]
    tested = {step for c in conditions(query.test) if not isinstance(c.value, Query) for step in c.path}
    grounds = [fact for fact in stated if fact.relation in tested]
    if stated and not grounds:
        return None  # the draft answers by another column than the parser chose
    verdict.facts, verdict.query = facts or grounds, None if facts or grounds else query
    result = run_once(scene, query)
    return result.verdict if result else None
