"""Judge a ranking, a comparison and the members of a list, by running them as queries."""

from collections.abc import Iterator

from krpds.query.tree import (
    AnyOf,
    Condition,
    Order,
    Query,
    Record,
    conditions,
    names_in,
)
from krpds.store import Triple
from krpds.verification.agreement import agrees, fit
from krpds.verification.cues import cued, name_words, unexplained, words_of
from krpds.verification.focus import is_compared
from krpds.verification.scene import Clause, Finding, Scene
from krpds.verification.scopes import grade_of, run_once, scope_of, scopes_of
from krpds.verification.sense import is_denial, pattern
from krpds.verification.sheets import as_figure

_UTMOST = pattern(r"\w+est|most|least|worst|top", "最")
_NOT_FIRST = pattern(
    r"one of|among|second|third|next|followed|after|but|also|however|or|other\w*",
    "之一|第[二三]|其次|但|另外|也|或",
)
_WHICH = pattern("which|who|what|list|show|any\\w*", "[哪谁]|什么")


def judge_grade(scene: Scene, clause: Clause) -> None:
    """That one record has more than another, or the most of all."""
    rivals = [name for names in clause.names if is_compared(scene.text, names[0].start) for name in names]
    parties, said, sheets = scene.owners(clause), scene.said(clause), scene.sheets
    if (
        not (parties and (rivals or (clause.is_explicit and _UTMOST.search(said))))
        or not (owner := sheets.kind_of(parties[0][0]))
        or not (graded := grade_of(scene, said, owner.name))
    ):
        return
    relation, descending, rest = graded
    kind, labels = relation.kind, [party[0] for party in parties]
    order, span = Order(path=(relation.name,), descending=descending), scene.extent(clause)
    facts = [
        held.fact
        for label in (*labels, *(r.records[0] for r in rivals))
        for held in sheets.held(label, relation)[:1]
    ]
    figures = [
        term
        for term in clause.values
        if term.figure and any(fit(term.figure, f) for f in sheets.forms(relation))
    ]
    if rivals:
        pair = AnyOf(any=tuple(Condition(value=Record(record=fact.head)) for fact in facts))
        own, used, known = (pair,) if facts[1:] else (), figures, sheets.nouns(kind)
        sure, scopes = own, [own]
        if len(facts) != 2 or len(labels) > 1:
            return
    elif (
        (read := scope_of(scene, clause, kind, figures))
        and facts
        and not (_NOT_FIRST.search(said) or is_denial(said))
    ):
        own, used, known = read
        sure, scopes = scopes_of(scene, own, kind)
    else:
        return
    queries = [
        Query(kind=kind, where=scope, select=((relation.name,),), order=order, limit=len(labels))
        for scope in scopes
    ]
    firsts = [
        {record.label for record in result.records} if (result := run_once(scene, q)) else set()
        for q in queries
    ]
    holds = firsts[0] == set(labels) if rivals else any(first >= set(labels) for first in firsts)
    holds ^= bool(rivals) and is_denial(said)
    if rivals and figures and holds and figures[0].figure:
        one, other = (sheets.held(fact.head, relation)[0].number or 0 for fact in facts)
        holds = any(
            agrees(figures[0].figure, as_figure(number, relation))
            for number in (round(abs(one - other), 6), one, other)
        )
    if (
        unexplained(
            rest, known | name_words(relation) | words_of("option choice one overall lot far bit little")
        )
        or not firsts[0]
        or (sure is None and not holds)
    ):
        return (
            scene.add(Finding(span, clause, "unchecked", "it is not sure what is compared"), *used)
            if rivals
            else None
        )
    reason = "a query on the data gives it" if holds else f"the data ranks them otherwise by {relation.name}"
    query = None if rivals else queries[0]
    scene.add(
        Finding(
            span,
            clause,
            "supported" if holds else "contradicted",
            reason,
            facts,
            query=None if holds else query,
        ),
        *used,
    )


def judge_members(scene: Scene) -> None:
    """Names that answer a search, or stand in a list under its conditions, must be among its records."""
    query, listed = _searched(scene), False
    for clause in scene.clauses:
        if not clause.names and clause.piece.role == "sentence":
            heads = scene.text[clause.piece.end - 1] in ":：" and not clause.is_hedged
            query = (
                _heading(scene, clause) or (None if listed else query) if heads else None if listed else query
            )
        elif (
            clause.names
            and query
            and (query.where or query.order)
            and not (clause.is_hedged and clause.piece.role != "cell")
        ):
            is_item = clause.piece.role == "item" and clause.names[0][0].start - clause.piece.start < 6
            words = scene.said(clause)
            matter = unexplained(words, scene.sheets.nouns(query.kind) | scene.focus.words)
            if is_item or not (
                listed
                or matter
                or clause.values
                or clause.names[1:]
                or is_denial(words)
                or _NOT_FIRST.search(scene.frame, *clause.piece[:2])
            ):
                for finding in _members(scene, clause, query, is_item):
                    scene.add(finding)
            listed = True


def _searched(scene: Scene) -> Query | None:
    """The search that the user asked for. The parser's is taken only if the words bear out its columns."""
    question, query = scene.question, scene.focus.asked.query
    if (
        question
        and len(question.clauses) == 1
        and not question.clauses[0].names
        and _WHICH.search(question.text)
    ):
        if own := _heading(question, question.clauses[0]):
            return own
    if (
        not query
        or query.select
        or query.order
        or query.test is not None
        or query.group is not None
        or names_in(query)
    ):
        return None
    relations = {relation.name: relation for relation in scene.sheets.of_kind(query.kind)}
    used = [relations.get(c.path[0]) for c in conditions(query.where) if c.path]
    return query if all(r and (r.type == "text" or cued([r], scene.focus.words)) for r in used) else None


def _heading(scene: Scene, clause: Clause) -> Query | None:
    """The records that some words stand for, if every word is accounted for."""
    said, sheets = scene.said(clause), scene.sheets
    found = []
    for kind in [k for k in sheets.kinds if sheets.nouns(k) & words_of(said)] or sheets.kinds:
        read = scope_of(scene, clause, kind, [t for t in clause.values if t.figure and not scene.is_open(t)])
        graded = grade_of(scene, said, kind) if scene.asking and _UTMOST.search(said) else None
        known = words_of("option following one 哪些 谁") | (
            name_words(graded.relation) if graded else frozenset()
        )
        if (
            read
            and (read[0] or graded)
            and not unexplained(graded.words if graded else said, read[2] | known)
        ):
            order = graded and Order(path=(graded.relation.name,), descending=graded.descending)
            found.append(Query(kind=kind, where=read[0], order=order, limit=1 if order else None))
    return found[0] if len(found) == 1 else None


def _members(scene: Scene, clause: Clause, query: Query, is_item: bool) -> Iterator[Finding]:
    sheets, paths = scene.sheets, {condition.path[:1] for condition in conditions(query.where)}
    relations = [
        r
        for r in sheets.of_kind(query.kind)
        if (r.name,) in paths or (query.order and query.order.path == (r.name,))
    ]
    judged = {
        fact.bare[:2]
        for finding in scene.findings
        if finding.clause.piece == clause.piece
        for fact in finding.facts
    }
    for name in filter(scene.is_open, clause.names[0]):
        label = name.records[0]
        facts: list[Triple] = [
            held.fact for r in relations if r in sheets.of(label) for held in sheets.held(label, r)[:3]
        ]
        ranked = query.limit is not None and not is_item and len(clause.names[0]) == 1
        own = Query(kind=query.kind, where=(*query.where, Condition(value=Record(record=label))))
        if (
            not facts
            or name.records[1:]
            or scene.question_names(name.records)
            or any(fact.bare[:2] in judged for fact in facts)
            or not (ranked or query.where)
        ):
            continue
        if result := run_once(scene, query if ranked else own):
            if any(record.label == label for record in result.records):
                yield Finding(name.span, clause, "supported", "a query on the data gives it", facts)
            else:
                reason = f"{label} is not among the records that fit"
                yield Finding(
                    name.span, clause, "contradicted", reason, facts, query=query if ranked else None
                )
