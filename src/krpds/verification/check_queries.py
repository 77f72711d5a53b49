"""Judge what only a query can settle: counts, totals, rankings, comparisons and the members of a list."""

import re
from collections.abc import Iterator, Sequence
from datetime import date
from typing import NamedTuple

from krpds.errors import KrpdsError
from krpds.query.result import Result
from krpds.query.running import run
from krpds.query.tree import (
    AnyOf,
    Condition,
    Figure,
    Filter,
    Function,
    Order,
    Query,
    Record,
    conditions,
    names_in,
)
from krpds.store import Triple
from krpds.store.schema import Relation
from krpds.text.ranges import within
from krpds.verification.agreement import AMOUNTS, agrees, fit, rounds_to
from krpds.verification.check_words import flags_in
from krpds.verification.cues import Words, cued, name_words, unexplained, words_of
from krpds.verification.focus import is_compared
from krpds.verification.scene import Clause, Finding, Scene
from krpds.verification.sense import is_denial, pattern, sense_of
from krpds.verification.sheets import as_figure
from krpds.verification.terms import Term

Scope = tuple[Filter, ...]
_SECONDS = 1.0  # for each query
_MOST_QUERIES = 60  # for one draft
_GRADES = [  # its words, whether more is meant, and what of
    (pattern(r"cheap(?:er|est)|(?:less|least) expensive|(?:more|most) affordable", "[最更]?(?:便宜|实惠)"), False, "price"),
    (pattern(r"(?:more|most) expensive|(?:prici|dear|costli)(?:er|est)", "[最更]?贵"), True, "price"),
    (pattern(r"long(?:er|est)", "最长|更长"), True, "length"),
    (pattern(r"short(?:er|est)", "[最更]?短"), False, "length"),
    (pattern(r"heavi(?:er|est)", "[最更]重"), True, "weight"),
    (pattern(r"light(?:er|est)", "[最更]轻"), False, "weight"),
    (pattern(r"(?:old|earli)(?:er|est)", "最老|[最更]?早"), False, "date"),
    (pattern(r"new(?:er|est)|lat(?:er|est)|(?:more|most) recent", "最新|[最更]?晚"), True, "date"),
    (pattern(r"(?:high|larg|bigg|tall|great)(?:er|est)|more|most|better|best|top", "[最更]?[高多大好]"), True, ""),
    (pattern(r"(?:low|small|few)(?:er|est)|less|least|worse|worst", "[最更]?[低少小差]"), False, ""),
]
_UTMOST = pattern(r"\w+est|most|least|worst|top", "最")
_NOT_FIRST = pattern(r"one of|among|second|third|next|followed|after|but|also|however|or|other\w*", "之一|第[二三]|其次|但|另外|也|或")
_FUNCTIONS: dict[Function, re.Pattern[str]] = {
    "average": pattern(r"average|mean", "平均|均价"),
    "sum": pattern(r"total|altogether|in all|combined|sum", "[一总]共|[共合总]计|总[和数量额]?"),
}
_EXISTS = pattern(r"there(?: is| are|['’]s)|ha(?:s|ve)|carry|of", "[有共]")
_WHICH = pattern("which|who|what|list|show|any\\w*", "[哪谁]|什么")
_SOME = pattern(r"here|some|other|more|another|these|top|few", "以下|推荐|另|其他|还有")
_COUNTING = words_of("count total list data records different available 数量")


class _Graded(NamedTuple):
    relation: Relation
    descending: bool
    words: str  # the clause's others


def judge_queries(scene: Scene, clause: Clause) -> None:
    if not (clause.is_hedged or clause.stranger or clause.piece.role == "cell"):
        for term in clause.values:
            if term.figure and term.figure.kind in AMOUNTS:
                _judge_figure(scene, clause, term)
        _judge_grade(scene, clause)


def run_once(scene: Scene, query: Query) -> Result | None:
    if query not in scene.results and len(scene.results) < _MOST_QUERIES:
        try:
            scene.results[query] = run(query, scene.sheets.store, date.today(), _SECONDS)
        except KrpdsError:
            scene.results[query] = None
    return scene.results.get(query)


def _scope(scene: Scene, clause: Clause, kind: str, skipped: Sequence[Term] = ()) -> tuple[Scope, list[Term], Words] | None:
    """The conditions that a clause puts on a kind, their terms, and the words that they explain."""
    sheets, relations = scene.sheets, scene.sheets.of_kind(kind)
    found: list[Filter] = [Condition(path=(r.name,), value=v) for r, v in flags_in(scene, clause, relations) if r.type == "yes-no"]
    if is_denial(scene.said(clause)) and not found:
        return None
    used = []
    for terms in (terms for terms in clause.lists if terms[0] not in skipped):
        options = [_condition(scene, clause, term, relations) for term in terms]
        if all(options):
            choice = tuple(option for option in options if option)
            found.append(AnyOf(any=choice) if choice[1:] else choice[0])
            used += terms
        elif not (terms[0].records and sheets.kind_of(terms[0].records[0]) == sheets.kinds[kind]):
            return None
    names = {condition.path[0] for condition in conditions(found)}
    known = sheets.nouns(kind).union(_COUNTING, *(name_words(r) for r in relations if r.name in names))
    return tuple(found), used, known


def _condition(scene: Scene, clause: Clause, term: Term, relations: Sequence[Relation]) -> Condition | None:
    sheets, around, said = scene.sheets, scene.around(clause, term), term.figure
    words = words_of(" ".join(around))
    if term.records:
        kind = sheets.kind_of(term.records[0])
        links = [r for r in relations if kind and kind.name in r.targets]
        links = cued(links, words) or [r for r in links if kind and kind.name != r.kind]
        return Condition(path=(links[0].name,), value=Record(record=term.records[0])) if len(links) == 1 else None
    if said and said.kind in (*AMOUNTS, "date") and not said.is_range:
        fits = [r for r in relations if r.type in ("number", "date") and any(fit(said, f) for f in sheets.forms(r))]
        fits = cued(fits, words) or [r for r in fits if any(fit(said, f) == 2 for f in sheets.forms(r))]
        year = int(said.parts[0] or 0) if said.parts else said.low
        if len(fits) != 1 or (said.kind == "date" and not said.is_year):
            return None
        value = f"{year:.0f}" if fits[0].type == "date" else year
        unit = said.unit if fits[0].unit and said.kind != "count" else ""
        return Condition(path=(fits[0].name,), op=sense_of(*around).bound, value=value, unit=unit)
    holders = [r for r in sheets.holders(term.values[:1]) if r in relations]
    holders = cued(holders, words) or holders
    return Condition(path=(holders[0].name,), value=term.values[0]) if len(holders) == 1 else None


def _scopes(scene: Scene, own: Scope, kind: str) -> tuple[Scope | None, list[Scope]]:
    """The likeliest records that a clause speaks of, if that is sure, and all that it might speak of."""
    question, query = scene.question, scene.focus.asked.query
    asked: list[Scope] = [query.where] if query and query.kind == kind and not query.test else []
    if question and len(question.clauses) == 1 and (read := _scope(question, question.clauses[0], kind)):
        rest = _without_grade(question.said(question.clauses[0]))
        asked += [read[0]] * (not unexplained(rest, read[2] | scene.sheets.words))
    named = [
        (AnyOf(any=tuple(Condition(value=Record(record=label)) for label in labels)), *own)
        for text in filter(None, (question, scene))
        for labels in [[x for t in text.terms[:200] for x in t.records[:1] if scene.sheets.kind_of(x) == scene.sheets.kinds[kind]]]
        if len(set(labels)) > 1
    ]
    sure = own or (asked[0] if asked else None if question else ())
    return sure, list(dict.fromkeys([*([] if sure is None else [sure]), *((*own, *a) for a in asked), own, *named]))


def _judge_figure(scene: Scene, clause: Clause, term: Term) -> None:
    """A count, a total or an average of many records."""
    said, (before, after), asked = term.figure, scene.around(clause, term), scene.focus.asked.query
    figure, kind = _computed(scene, clause, term) or (None, "")
    if not (said and figure and scene.is_open(term)):
        return
    others = [t for t in clause.values if t.figure and t != term and _computed(scene, clause, t)]
    read = _scope(scene, clause, kind, [term, *others])
    own, used, known = read or ((), [], frozenset())
    own = () if re.search(r"\bof (?:the |our |these )?$", before) and others else own
    sure, scopes = _scopes(scene, own, kind)
    relation = next((r for r in scene.sheets.of_kind(kind) if (r.name,) == figure.path), None)
    queries = [Query(kind=kind, where=scope, select=(figure,)) for scope in scopes]
    is_asked = bool(asked and figure in asked.figures)
    truths = []
    for query in [*queries, *([asked] if asked and is_asked else [])]:
        result = run_once(scene, query)
        numbers = [e.figure for row in (result.rows if result else ()) for e in row.entries if isinstance(e.figure, int | float)]
        truths.append(numbers[:1])
        for stored in (as_figure(number, relation if figure.aggregate != "count" else None) for number in numbers):
            rounded = figure.aggregate == "average" and said.unit in ("", stored.unit) and rounds_to(stored.low, said.low)
            if rounded or agrees(said, stored, sense_of(before, after)):
                return scene.add(Finding(term.span, clause, "supported", "a query on the data gives it", query=query), *used, *others[:0])
    known = known.union(name_words(relation) if relation else (), words_of("average mean altogether combined sum 平均 合计"), scene.focus.words if is_asked else ())
    stated = is_asked or figure.aggregate != "count" or _EXISTS.search(before + after[:4])
    if read and sure is not None and truths[0] and stated and not _SOME.search(before) and len(unexplained(scene.said(clause), known)) <= is_asked:
        reason = f"the data gives the {figure.aggregate} as {round(truths[0][0], 2):,}"
        scene.add(Finding(term.span, clause, "contradicted", reason, query=queries[0]), *used)
    elif figure.aggregate == "count" or not clause.names:
        scene.add(Finding(term.span, clause, "unchecked", "it is not sure which records it covers"), *(used if not clause.names else ()))


def _computed(scene: Scene, clause: Clause, term: Term) -> tuple[Figure, str] | None:
    """The figure that a number may give, and the kind that it is over."""
    sheets, said, asked = scene.sheets, term.figure, scene.focus.asked.query
    assert said
    before, after = scene.around(clause, term)
    near, named = f"{before} {after}", [sheets.kind_of(names[0].records[0]) for names in clause.names if names[0].start < term.start]
    numbers = [r for r in sheets.relations if r.type == "number" and any(fit(said, f) for f in sheets.forms(r))]
    meant = cued(numbers, words_of(near))
    following = next(iter(within(scene.terms, term.end, term.end + 3)), None)
    if sense_of(before, after).bound == "=" and said.kind in ("number", "count") and said.low % 1 == 0 and not said.is_year:
        noun = words_of(" ".join(after.split()[:2]) if after.isascii() and said.kind == "number" else near)
        noun = words_of(scene.frame[term.end : clause.end]) if after.startswith(" of ") else noun
        kinds = [kind for kind in sheets.kinds if sheets.nouns(kind) & noun]
        kinds += [r.kind for r in sheets.holders(following.values)] if following and not following.figures else []
        if kinds and not (meant and cued(meant, noun)):
            return Figure(aggregate="count"), kinds[0]
    function = next((name for name, words in _FUNCTIONS.items() if words.search(near)), None)
    meant = meant or cued(numbers, scene.focus.words)
    alone = not named and not (scene.focus.subjects and not (asked and asked.figures)) and (len(clause.carried) < 1 or not clause.is_explicit)
    if function and len(meant) == 1 and (alone or (named and all(k and k.name != meant[0].kind for k in named))):
        return Figure(aggregate=function, path=(meant[0].name,)), meant[0].kind
    if asked and len(asked.figures) == 1 and asked.group is None and not (clause.is_explicit and meant and asked.figures[0].aggregate != "count") and all(k and (k.name != asked.kind or not meant) for k in named):
        wanted = asked.figures[0]
        counted = wanted.aggregate == "count" and said.kind in ("number", "count") and not (said.is_year or cued(numbers, words_of(near))) and said.low % 1 == 0 and sense_of(before, after).bound == "="
        if counted or (wanted.aggregate in _FUNCTIONS and any((r.name,) == wanted.path for r in numbers) and not named):
            return wanted, asked.kind
    return None


def _without_grade(text: str) -> str:
    for words, _, _ in _GRADES:
        text = words.sub(" ", text)
    return text


def _graded(scene: Scene, said: str, kind: str) -> _Graded | None:
    ordered = [r for r in scene.sheets.of_kind(kind) if r.type in ("number", "date")]
    for words, descending, of in _GRADES:
        if words.search(said):
            rest = words.sub(" ", said, 1)
            pool = [r for r in ordered if r.type == "date" or r.is_year] if of == "date" else cued(ordered, words_of(of)) if of else ordered
            pool = pool or ([r for r in ordered if any(f.kind == "money" for f in scene.sheets.forms(r))] if of == "price" else [])
            meant = cued(pool, words_of(rest)) or (pool if of else [])
            meant = meant if len(meant) == 1 else cued(meant, scene.focus.words)
            if len(meant) == 1 and not ("#max" in name_words(meant[0]) and not of and "#max" not in words_of(rest)):
                return _Graded(meant[0], descending, rest)
    return None


def _judge_grade(scene: Scene, clause: Clause) -> None:
    """That one record has more than another, or the most of all."""
    rivals = [name for names in clause.names if is_compared(scene.text, names[0].start) for name in names]
    parties, said, sheets = scene.owners(clause), scene.said(clause), scene.sheets
    if not (parties and (rivals or (clause.is_explicit and _UTMOST.search(said)))) or not (owner := sheets.kind_of(parties[0][0])) or not (graded := _graded(scene, said, owner.name)):
        return
    relation, descending, rest = graded
    kind, labels = relation.kind, [party[0] for party in parties]
    order, span = Order(path=(relation.name,), descending=descending), scene.extent(clause)
    facts = [held.fact for label in (*labels, *(r.records[0] for r in rivals)) for held in sheets.held(label, relation)[:1]]
    figures = [term for term in clause.values if term.figure and any(fit(term.figure, f) for f in sheets.forms(relation))]
    if rivals:
        pair = AnyOf(any=tuple(Condition(value=Record(record=fact.head)) for fact in facts))
        own, used, known = (pair,) if facts[1:] else (), figures, sheets.nouns(kind)
        sure, scopes = own, [own]
        if len(facts) != 2 or len(labels) > 1:
            return
    elif (read := _scope(scene, clause, kind, figures)) and facts and not (_NOT_FIRST.search(said) or is_denial(said)):
        own, used, known = read
        sure, scopes = _scopes(scene, own, kind)
    else:
        return
    queries = [Query(kind=kind, where=scope, select=((relation.name,),), order=order, limit=len(labels)) for scope in scopes]
    firsts = [{record.label for record in result.records} if (result := run_once(scene, q)) else set() for q in queries]
    holds = firsts[0] == set(labels) if rivals else any(first >= set(labels) for first in firsts)
    holds ^= bool(rivals) and is_denial(said)
    if rivals and figures and holds and figures[0].figure:
        one, other = (sheets.held(fact.head, relation)[0].number or 0 for fact in facts)
        holds = any(agrees(figures[0].figure, as_figure(number, relation)) for number in (round(abs(one - other), 6), one, other))
    if unexplained(rest, known | name_words(relation) | words_of("option choice one overall lot far bit little")) or not firsts[0] or (sure is None and not holds):
        return scene.add(Finding(span, clause, "unchecked", "it is not sure what is compared"), *used) if rivals else None
    reason = "a query on the data gives it" if holds else f"the data ranks them otherwise by {relation.name}"
    query = None if rivals else queries[0]
    scene.add(Finding(span, clause, "supported" if holds else "contradicted", reason, facts, query=None if holds else query), *used)


def judge_members(scene: Scene) -> None:
    """Names that answer a search, or stand in a list under its conditions, must be among its records."""
    query, listed = _searched(scene), False
    for clause in scene.clauses:
        if not clause.names and clause.piece.role == "sentence":
            heads = scene.text[clause.piece.end - 1] in ":：" and not clause.is_hedged
            query = _heading(scene, clause) or (None if listed else query) if heads else None if listed else query
        elif clause.names and query and (query.where or query.order) and not (clause.is_hedged and clause.piece.role != "cell"):
            is_item = clause.piece.role == "item" and clause.names[0][0].start - clause.piece.start < 6
            words = scene.said(clause)
            matter = unexplained(words, scene.sheets.nouns(query.kind) | scene.focus.words)
            if is_item or not (listed or matter or clause.values or clause.names[1:] or is_denial(words) or _NOT_FIRST.search(scene.frame, *clause.piece[:2])):
                for finding in _members(scene, clause, query, is_item):
                    scene.add(finding)
            listed = True


def _searched(scene: Scene) -> Query | None:
    """The search that the user asked for. The parser's is taken only if the words bear out its columns."""
    question, query = scene.question, scene.focus.asked.query
    if question and len(question.clauses) == 1 and not question.clauses[0].names and _WHICH.search(question.text):
        if own := _heading(question, question.clauses[0]):
            return own
    if not query or query.select or query.order or query.test is not None or query.group is not None or names_in(query):
        return None
    relations = {relation.name: relation for relation in scene.sheets.of_kind(query.kind)}
    used = [relations.get(c.path[0]) for c in conditions(query.where) if c.path]
    return query if all(r and (r.type == "text" or cued([r], scene.focus.words)) for r in used) else None


def _heading(scene: Scene, clause: Clause) -> Query | None:
    """The records that some words stand for, if every word is accounted for."""
    said, sheets = scene.said(clause), scene.sheets
    found = []
    for kind in [k for k in sheets.kinds if sheets.nouns(k) & words_of(said)] or sheets.kinds:
        read = _scope(scene, clause, kind, [t for t in clause.values if t.figure and not scene.is_open(t)])
        graded = _graded(scene, said, kind) if scene.asking and _UTMOST.search(said) else None
        known = words_of("option following one 哪些 谁") | (name_words(graded.relation) if graded else frozenset())
        if read and (read[0] or graded) and not unexplained(graded.words if graded else said, read[2] | known):
            order = graded and Order(path=(graded.relation.name,), descending=graded.descending)
            found.append(Query(kind=kind, where=read[0], order=order, limit=1 if order else None))
    return found[0] if len(found) == 1 else None


def _members(scene: Scene, clause: Clause, query: Query, is_item: bool) -> Iterator[Finding]:
    sheets, paths = scene.sheets, {condition.path[:1] for condition in conditions(query.where)}
    relations = [r for r in sheets.of_kind(query.kind) if (r.name,) in paths or (query.order and query.order.path == (r.name,))]
    judged = {fact.bare[:2] for finding in scene.findings if finding.clause.piece == clause.piece for fact in finding.facts}
    for name in filter(scene.is_open, clause.names[0]):
        label = name.records[0]
        facts: list[Triple] = [held.fact for r in relations if r in sheets.of(label) for held in sheets.held(label, r)[:3]]
        ranked = query.limit is not None and not is_item and len(clause.names[0]) == 1
        own = Query(kind=query.kind, where=(*query.where, Condition(value=Record(record=label))))
        if not facts or name.records[1:] or scene.question_names(name.records) or any(fact.bare[:2] in judged for fact in facts) or not (ranked or query.where):
            continue
        if result := run_once(scene, query if ranked else own):
            if any(record.label == label for record in result.records):
                yield Finding(name.span, clause, "supported", "a query on the data gives it", facts)
            else:
                reason = f"{label} is not among the records that fit"
                yield Finding(name.span, clause, "contradicted", reason, facts, query=query if ranked else None)
