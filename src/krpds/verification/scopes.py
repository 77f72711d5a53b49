"""The records that a clause speaks of, as the conditions and the order of a query."""

from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

from krpds.errors import KrpdsError
from krpds.query.result import Result
from krpds.query.running import run
from krpds.query.tree import (
    AnyOf,
    Condition,
    Filter,
    Query,
    Record,
    conditions,
)
from krpds.store.schema import Relation
from krpds.verification.agreement import AMOUNTS, fit
from krpds.verification.check_words import flags_in
from krpds.verification.cues import Words, cued, name_words, unexplained, words_of
from krpds.verification.scene import Clause, Scene
from krpds.verification.sense import is_denial, pattern, sense_of
from krpds.verification.terms import Term

Scope = tuple[Filter, ...]
_SECONDS = 1.0  # for each query
_MOST_QUERIES = 60  # for one draft
_GRADES = [  # its words, whether more is meant, and what of
    (
        pattern(r"cheap(?:er|est)|(?:less|least) expensive|(?:more|most) affordable", "[最更]?(?:便宜|实惠)"),
        False,
        "price",
    ),
    (pattern(r"(?:more|most) expensive|(?:prici|dear|costli)(?:er|est)", "[最更]?贵"), True, "price"),
    (pattern(r"long(?:er|est)", "最长|更长"), True, "length"),
    (pattern(r"short(?:er|est)", "[最更]?短"), False, "length"),
    (pattern(r"heavi(?:er|est)", "[最更]重"), True, "weight"),
    (pattern(r"light(?:er|est)", "[最更]轻"), False, "weight"),
    (pattern(r"(?:old|earli)(?:er|est)", "最老|[最更]?早"), False, "date"),
    (pattern(r"new(?:er|est)|lat(?:er|est)|(?:more|most) recent", "最新|[最更]?晚"), True, "date"),
    (
        pattern(r"(?:high|larg|bigg|tall|great)(?:er|est)|more|most|better|best|top", "[最更]?[高多大好]"),
        True,
        "",
    ),
    (pattern(r"(?:low|small|few)(?:er|est)|less|least|worse|worst", "[最更]?[低少小差]"), False, ""),
]
_COUNTING = words_of("count total list data records different available 数量")


class Grade(NamedTuple):
    relation: Relation
    descending: bool
    words: str  # the clause's others


def run_once(scene: Scene, query: Query) -> Result | None:
    if query not in scene.results and len(scene.results) < _MOST_QUERIES:
        try:
            scene.results[query] = run(query, scene.sheets.store, date.today(), _SECONDS)
        except KrpdsError:
            scene.results[query] = None
    return scene.results.get(query)


def scope_of(
    scene: Scene, clause: Clause, kind: str, skipped: Sequence[Term] = ()
) -> tuple[Scope, list[Term], Words] | None:
    """The conditions that a clause puts on a kind, their terms, and the words that they explain."""
    sheets, relations = scene.sheets, scene.sheets.of_kind(kind)
    found: list[Filter] = [
        Condition(path=(r.name,), value=v)
        for r, v in flags_in(scene, clause, relations)
        if r.type == "yes-no"
    ]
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
        return (
            Condition(path=(links[0].name,), value=Record(record=term.records[0]))
            if len(links) == 1
            else None
        )
    if said and said.kind in (*AMOUNTS, "date") and not said.is_range:
        fits = [
            r
            for r in relations
            if r.type in ("number", "date") and any(fit(said, f) for f in sheets.forms(r))
        ]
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


def scopes_of(scene: Scene, own: Scope, kind: str) -> tuple[Scope | None, list[Scope]]:
    """The likeliest records that a clause speaks of, if that is sure, and all that it might speak of."""
    question, query = scene.question, scene.focus.asked.query
    asked: list[Scope] = [query.where] if query and query.kind == kind and not query.test else []
    if question and len(question.clauses) == 1 and (read := scope_of(question, question.clauses[0], kind)):
        rest = _without_grade(question.said(question.clauses[0]))
        asked += [read[0]] * (not unexplained(rest, read[2] | scene.sheets.words))
    named = [
        (AnyOf(any=tuple(Condition(value=Record(record=label)) for label in labels)), *own)
        for text in filter(None, (question, scene))
        for labels in [
            [
                x
                for t in text.terms[:200]
                for x in t.records[:1]
                if scene.sheets.kind_of(x) == scene.sheets.kinds[kind]
            ]
        ]
        if len(set(labels)) > 1
    ]
    sure = own or (asked[0] if asked else None if question else ())
    return sure, list(
        dict.fromkeys([*([] if sure is None else [sure]), *((*own, *a) for a in asked), own, *named])
    )


def _without_grade(text: str) -> str:
    for words, _, _ in _GRADES:
        text = words.sub(" ", text)
    return text


def grade_of(scene: Scene, said: str, kind: str) -> Grade | None:
    ordered = [r for r in scene.sheets.of_kind(kind) if r.type in ("number", "date")]
    for words, descending, of in _GRADES:
        if words.search(said):
            rest = words.sub(" ", said, 1)
            pool = (
                [r for r in ordered if r.type == "date" or r.is_year]
                if of == "date"
                else cued(ordered, words_of(of))
                if of
                else ordered
            )
            pool = pool or (
                [r for r in ordered if any(f.kind == "money" for f in scene.sheets.forms(r))]
                if of == "price"
                else []
            )
            meant = cued(pool, words_of(rest)) or (pool if of else [])
            meant = meant if len(meant) == 1 else cued(meant, scene.focus.words)
            if len(meant) == 1 and not (
                "#max" in name_words(meant[0]) and not of and "#max" not in words_of(rest)
            ):
                return Grade(meant[0], descending, rest)
    return None
