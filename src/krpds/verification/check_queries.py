"""Judge what only a query can settle: counts, totals, rankings, comparisons and the members of a list."""

import re

from krpds.query.tree import Figure, Function, Query, conditions, names_in
from krpds.text.ranges import within
from krpds.verification.agreement import AMOUNTS, agrees, rounds_to
from krpds.verification.cues import cued, name_words, unexplained, words_of
from krpds.verification.findings import Clause, Finding, status_of
from krpds.verification.focus import is_compared
from krpds.verification.scene import Scene
from krpds.verification.scopes import Scope, Where, grade_of, one_of, readings_of, run_once, scope_of
from krpds.verification.sense import PLURAL, is_denial, pattern, sense_of
from krpds.verification.sheets import as_figure, is_category
from krpds.verification.terms import Term

_FUNCTIONS: dict[Function, re.Pattern[str]] = {
    "average": pattern("average|mean", "平均|均价"),
    "sum": pattern("total|altogether|in all|combined|sum", "[一总]共|[共合总]计|总[和数量额]?"),
}
_TOTALLING = words_of("average mean altogether combined sum add 平均 合计")
_EXISTS = pattern("there(?: is| are|['’]s)|ha(?:s|ve)|carry|of", "[有共]")
_SOME = pattern("here|some|other|more|another|these|top|few", "以下|推荐|另|其他|还有")
_UTMOST = pattern(r"\w+est|most|least|worst|top", "最")
_NOT_FIRST = pattern(
    r"one of|among|second|third|next|followed|after|but|also|however|or|other\w*",
    "之一|第[二三]|其次|[但也或]|另外",
)
_OURS = re.compile(r"\b(?:in|of|on) (?:our|the (?:whole|entire)) \w+")
_ALL = pattern("(?:of|across|for) all", "所有|全部")
_OF_THE = re.compile(r"\bof (?:the |our |these )?$")
_WHICH = pattern(r"which|who|what|list|show|any\w*", "[哪谁]|什么")


def judge_queries(scene: Scene, clause: Clause) -> None:
    if not (clause.is_hedged or clause.stranger or clause.piece.role == "cell"):
        computed = {term: found for term in clause.values[:20] if (found := _computed(scene, clause, term))}
        for term in filter(scene.is_open, computed):
            _judge_total(scene, clause, term, computed)
        _judge_grade(scene, clause)


def _computed(scene: Scene, clause: Clause, term: Term) -> tuple[Figure, str] | None:
    """The count, total or average that a number may give, and the kind that it is over."""
    sheets, said, asked, (before, after) = (
        scene.sheets,
        term.figure,
        scene.focus.asked.query,
        scene.around(clause, term),
    )
    if not said or said.kind not in AMOUNTS:
        return None
    near = words_of(f"{before} {after}")
    named = {sheets.kind_of(names[0].records[0]) for names in clause.names if names[0].start < term.start}
    numbers = [r for r in sheets.relations if r.type == "number" and sheets.fit(said, r)]
    is_whole = said.kind in ("number", "count") and said.low % 1 == 0 and not said.is_year
    counts, worded = is_whole and sense_of(before, after).bound == "=", cued(numbers, near)
    noun = words_of(" ".join(after.split()[:2])) if after.isascii() and said.kind == "number" else near
    noun = words_of(scene.frame[term.end : clause.end]) if after.startswith(" of ") else noun
    following = (v for t in within(scene.terms, term.end, term.end + 3) if not t.figures for v in t.values)
    kinds = [k for k in sheets.kinds if sheets.nouns(k) & noun] + [r.kind for r in sheets.holders(following)]
    if counts and kinds and not cued(worded, noun):
        return Figure(aggregate="count"), kinds[0]
    function = next((name for name, words in _FUNCTIONS.items() if words.search(before + after)), None)
    meant, wanted = worded or cued(numbers, scene.focus.words), asked.figures if asked else []
    has_subject = (scene.focus.subjects and not wanted) or (clause.carried and clause.is_explicit)
    has_subject = has_subject and not _ALL.search(before)
    if function and len(meant) == 1 and (meant[0].kind not in named if named else not has_subject):
        return Figure(aggregate=function, path=(meant[0].name,)), meant[0].kind
    if PLURAL.search(before + after) and not function:  # "both are", "each"
        return None
    if not asked or len(wanted) != 1 or asked.group is not None or (meant and asked.kind in named):
        return None
    if wanted[0].aggregate == "count":
        return (wanted[0], asked.kind) if counts and not worded else None
    is_summed = wanted[0].aggregate in _FUNCTIONS and any((r.name,) == wanted[0].path for r in numbers)
    return (wanted[0], asked.kind) if is_summed and not (named or (clause.is_explicit and meant)) else None


def _judge_total(scene: Scene, clause: Clause, term: Term, computed: dict[Term, tuple[Figure, str]]) -> None:
    (figure, kind), said, asked = computed[term], term.figures[0], scene.focus.asked.query
    (before, after), read = scene.around(clause, term), scope_of(scene, clause, kind, list(computed))
    own, used, known = read or Scope((), [], frozenset())
    is_whole = len(computed) > 1 and _OF_THE.search(before)  # "4 of the 10"
    sure, readings = readings_of(scene, () if is_whole else own, kind)
    column = [
        r for r in scene.sheets.of_kind(kind) if (r.name,) == figure.path and figure.aggregate != "count"
    ]
    queries = [Query(kind=kind, where=where, select=(figure,)) for where in readings]
    is_asked, truths = bool(asked and figure in asked.figures), []
    found = run_once(scene, asked) if asked and figure.aggregate == "count" and not asked.figures else None
    if asked and found and not (own or asked.test) and found.total == said.low:  # of what the question finds
        scene.add(Finding(term.span, clause, "supported", query=asked))
        return
    for query in [*queries, asked] if asked and is_asked else queries:
        result = run_once(scene, query)
        entries = (entry.figure for row in (result.rows if result else ()) for entry in row.entries)
        truths.append([as_figure(n, next(iter(column), None)) for n in entries if isinstance(n, int | float)])
        for stored in truths[-1]:
            rounds = figure.aggregate == "average" and said.unit in ("", stored.unit)
            if agrees(said, stored, sense_of(before, after)) or (rounds and rounds_to(stored.low, said.low)):
                scene.add(Finding(term.span, clause, "supported", query=query), *used)
                return
    asking = scene.focus.words if is_asked else ()
    matter = unexplained(scene.said(clause), known, *map(name_words, column), _TOTALLING, asking)
    states = (
        is_asked or column or "#count" in scene.focus.words or _EXISTS.search(before + after[:4])
    ) and not _SOME.search(before)
    if read and sure and truths[0] and states and len(matter) <= is_asked:
        reason = f"the data gives the {figure.aggregate} as {round(truths[0][0].low, 2):,.15g}"
        scene.add(Finding(term.span, clause, "contradicted", reason=reason, query=queries[0]), *used)
    elif not (column and clause.names):
        scene.add(Finding(term.span, clause), *(() if clause.names else used))


def _judge_grade(scene: Scene, clause: Clause) -> None:
    """That one record has more than another, or the most of all."""
    rivals = [
        n.records[0] for names in clause.names if is_compared(scene.text, names[0].start) for n in names
    ]
    labels, said, sheets = [party[0] for party in scene.owners(clause)], scene.said(clause), scene.sheets
    is_graded = labels and (rivals or (clause.is_explicit and _UTMOST.search(said)))
    if not (is_graded and (grade := grade_of(scene, said, sheets.kind_of(labels[0])))):
        return
    relation, kind = grade.relation, grade.relation.kind
    held = [cell for label in (*labels, *rivals) for cell in sheets.held(label, relation)[:1]]
    figures = [term for term in clause.values if term.figure and sheets.fit(term.figure, relation)]
    figures += [t for t in clause.values if t.figure and _OF_THE.search(scene.around(clause, t)[0])]
    if rivals and len(held) == 2 and not labels[1:]:
        scope, sure = Scope((), figures, sheets.nouns(kind) | words_of("lot far bit little 比更")), True
        readings: list[Where] = [(one_of([*labels, *rivals]),)]
    elif not rivals and held and (read := scope_of(scene, clause, kind, figures)) and not is_denial(said):
        scope, (sure, readings) = read, readings_of(scene, read.where, kind)
    else:
        return
    select = ((relation.name,),)
    queries = [
        Query(kind=kind, where=w, select=select, order=grade.order, limit=len(labels)) for w in readings
    ]
    firsts = [{r.label for r in result.records} if (result := run_once(scene, q)) else set() for q in queries]
    holds = (firsts[0] == set(labels)) != is_denial(said) if rivals else any(f >= set(labels) for f in firsts)
    if rivals and figures and holds:
        one, other = (cell.number or 0 for cell in held)
        numbers = round(abs(one - other), 6), one, other
        holds = any(agrees(figures[0].figures[0], as_figure(number, relation)) for number in numbers)
    asked = scene.focus.asked.query
    matter = unexplained(_OURS.sub(" ", grade.rest), scope.known, name_words(relation), scene.focus.words)
    is_plain = len(matter) <= bool(asked and asked.order and not rivals) and not _NOT_FIRST.search(said)
    if is_plain and firsts[0] and (sure or holds):
        found = Finding(scene.extent(clause), clause, status_of(holds), [cell.fact for cell in held])
        found.reason = "" if holds else f"the data ranks them otherwise by {relation.name}"
        found.query = None if rivals or holds else queries[0]
        scene.add(found, *scope.terms)
    elif rivals:
        scene.add(Finding(scene.extent(clause), clause), *figures)


def judge_members(scene: Scene) -> None:
    """Names that answer a search, or stand in a list under its conditions, must be among its records."""
    query, listed = _searched(scene), False
    for clause in scene.clauses:
        piece, said = clause.piece, scene.said(clause)
        if not clause.names and piece.role == "sentence":
            heads = {scene.text[piece.end - 1], scene.text[clause.end : clause.end + 1]} & {":", "："}
            own = _described(scene, clause) if heads and not clause.is_hedged else None
            query, listed = own or (None if listed else query), listed and not own
        elif clause.names and query and (piece.role == "cell" or not clause.is_hedged):
            is_item = piece.role == "item" and clause.names[0][0].start - piece.start < 6
            says_more = clause.lists[1:] or is_denial(said) or _NOT_FIRST.search(scene.frame, *piece[:2])
            matter = unexplained(said, scene.sheets.nouns(query.kind), scene.focus.words)
            if is_item or not (listed or says_more or matter):
                for name in filter(scene.is_open, clause.names[0]):
                    _judge_member(scene, clause, name, query, not is_item and not clause.names[0][1:])
            listed = True


def _searched(scene: Scene) -> Query | None:
    """The search that the user asked for. The parser's is taken only if the words bear out its columns."""
    question, query = scene.question, scene.focus.asked.query
    is_plain = (
        question and len(question.clauses) == 1 and not scene.asked_names and _WHICH.search(question.text)
    )
    if question and is_plain and (own := _described(question, question.clauses[0])):
        return own
    if not query or query != Query(kind=query.kind, where=query.where) or names_in(query):
        return None
    relations, words = scene.sheets.of_kind(query.kind), scene.focus.words
    borne = {r.name for r in relations if (r.type == "text" and is_category(r)) or cued([r], words)}
    return query if all(c.path[0] in borne for c in conditions(query.where) if c.path) else None


def _described(scene: Scene, clause: Clause) -> Query | None:
    """The records that some words stand for, if every word is accounted for."""
    said, sheets, found = scene.said(clause), scene.sheets, []
    for kind in [k for k in sheets.kinds if sheets.nouns(k) & words_of(said)] or sheets.kinds:
        read = scope_of(scene, clause, kind, [t for t in clause.values if t.figure and not scene.is_open(t)])
        grade = grade_of(scene, said, kind) if scene.asking and _UTMOST.search(said) else None
        rest, order, known = (
            (grade.rest, grade.order, name_words(grade.relation)) if grade else (said, None, ())
        )
        if read and (read.where or grade) and not unexplained(rest, read.known, known):
            found.append(Query(kind=kind, where=read.where, order=order, limit=1 if order else None))
    return found[0] if len(found) == 1 else None


def _judge_member(scene: Scene, clause: Clause, name: Term, query: Query, is_alone: bool) -> None:
    sheets, label, ranked = scene.sheets, name.records[0], is_alone and query.order is not None
    paths = [c.path[:1] for c in conditions(query.where)] + ([query.order.path] if query.order else [])
    facts = [
        t
        for r in sheets.of(label)
        if (r.name,) in paths and r.kind == query.kind
        for t in sheets.facts(label, r)
    ]
    judged = {t.bare[:2] for f in scene.findings if f.clause.piece == clause.piece for t in f.facts}
    if name.records[1:] or label in scene.asked_names or any(fact.bare[:2] in judged for fact in facts):
        return
    own = query if ranked else Query(kind=query.kind, where=(*query.where, one_of([label])))
    if facts and (ranked or query.where) and (result := run_once(scene, own)):
        holds = any(record.label == label for record in result.records)
        reason = "" if holds else f"{label} is not among the records that fit"
        scene.add(
            Finding(name.span, clause, status_of(holds), facts, reason, query=query if ranked else None)
        )
