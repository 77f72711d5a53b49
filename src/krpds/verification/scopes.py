"""The records that a clause speaks of, as the conditions and the order of a query."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import date
from functools import reduce
from typing import NamedTuple

from krpds.errors import KrpdsError
from krpds.query.result import Result
from krpds.query.running import run
from krpds.query.tree import AnyOf, Condition, Filter, Order, Query, Record, conditions
from krpds.store.schema import Relation
from krpds.verification.agreement import AMOUNTS
from krpds.verification.check_words import flags_in
from krpds.verification.cues import Words, cued, is_spelt, name_words, unexplained, words_of
from krpds.verification.findings import Clause
from krpds.verification.scene import Scene, labels_of
from krpds.verification.sense import is_denial, pattern, sense_of
from krpds.verification.terms import Term

Where = tuple[Filter, ...]
_SECONDS = 1.0  # for each query
_MOST_QUERIES = 60  # for one draft
_GRADES = [  # its words, whether more is meant, and what of
    (pattern("cheap(?:er|est)|le(?:ss|ast) expensive|mo(?:re|st) affordable", "便宜|实惠"), False, "price"),
    (pattern("mo(?:re|st) expensive|(?:prici|dear|costli)(?:er|est)", "贵"), True, "price"),
    (pattern("long(?:er|est)", "[最更]长"), True, "length"),
    (pattern("short(?:er|est)", "短"), False, "length"),
    (pattern("heavi(?:er|est)", "[最更]重"), True, "weight"),
    (pattern("light(?:er|est)", "[最更]轻"), False, "weight"),
    (pattern("(?:old|earli)(?:er|est)", "最老|早"), False, "date"),
    (pattern("(?:new|lat)(?:er|est)|mo(?:re|st) recent", "最新|[最更]晚"), True, "date"),
    (pattern("(?:high|larg|bigg|tall|great)(?:er|est)|more|most|better|best|top", "[高多大好]"), True, ""),
    (pattern("(?:low|small|few)(?:er|est)|less|least|worse|worst", "[低少小差]"), False, ""),
]
_COUNTING = words_of(
    "count list records different option choice following one overall lot far bit 最更哪些谁"
)


class Scope(NamedTuple):
    where: Where
    terms: list[Term]
    known: Words  # the words that it explains


class Grade(NamedTuple):
    relation: Relation
    order: Order
    rest: str  # the other words


def run_once(scene: Scene, query: Query) -> Result | None:
    if query not in scene.results and len(scene.results) < _MOST_QUERIES:
        scene.results[query] = None
        with suppress(KrpdsError):
            scene.results[query] = run(query, scene.sheets.store, date.today(), _SECONDS)
    return scene.results.get(query)


def one_of(labels: Iterable[str]) -> Filter:
    return AnyOf(any=tuple(Condition(value=Record(record=label)) for label in dict.fromkeys(labels)))


def scope_of(scene: Scene, clause: Clause, kind: str, skipped: Sequence[Term] = ()) -> Scope | None:
    """The conditions that a clause puts on a kind, unless one of them cannot be read."""
    sheets, relations, used = scene.sheets, scene.sheets.of_kind(kind), list[Term]()
    flags = flags_in(scene, clause, relations)
    found: list[Filter] = [Condition(path=(r.name,), value=value) for r, value in flags if r.type == "yes-no"]
    if is_denial(scene.said(clause)) and not found:
        return None
    years = [[term] for term in clause.keys if term.figures]
    for terms in (terms for terms in (*clause.lists[:20], *years) if terms[0] not in skipped):
        options = tuple(filter(None, (_condition(scene, clause, term, relations) for term in terms[:20])))
        if len(options) == len(terms):
            found.append(AnyOf(any=options) if options[1:] else options[0])
            used += terms
        elif not (terms[0].records and sheets.kind_of(terms[0].records[0]) == kind):
            return None
    names = {condition.path[0] for condition in conditions(found)}
    known = sheets.nouns(kind).union(_COUNTING, *(name_words(r) for r in relations if r.name in names))
    return Scope(tuple(found), used, known)


def _condition(scene: Scene, clause: Clause, term: Term, relations: Sequence[Relation]) -> Condition | None:
    sheets, around, said = scene.sheets, scene.around(clause, term), term.figure
    words = words_of(" ".join(around))
    if term.records:
        links = [r for r in relations if sheets.kind_of(term.records[0]) in r.targets]
        links = cued(links, words) or [r for r in links if r.kind not in r.targets]
        return (
            Condition(path=(links[0].name,), value=Record(record=term.records[0]))
            if len(links) == 1
            else None
        )
    if said and (said.kind in AMOUNTS or said.is_year) and not said.is_range:
        fits = [r for r in relations if r.type in ("number", "date") and sheets.fit(said, r)]
        fits = cued(fits, words) or [r for r in fits if sheets.fit(said, r) == 2]
        if len(fits) != 1:
            return None
        number, op = int(said.parts[0] or 0) if said.parts else said.low, sense_of(*around).bound
        value = f"{number:.0f}" if fits[0].type == "date" else number
        unit = said.unit if fits[0].unit and said.kind != "count" else ""
        return Condition(path=(fits[0].name,), op=op, value=value, unit=unit)
    holders = [r for r in sheets.holders(term.values[:1]) if r in relations]
    holders = cued(holders, words) or holders
    return Condition(path=(holders[0].name,), value=term.values[0]) if len(holders) == 1 else None


def readings_of(scene: Scene, own: Where, kind: str) -> tuple[bool, list[Where]]:
    """Whether it is sure which records a clause speaks of, and all that it might, the likeliest first."""
    question, query = scene.question, scene.focus.asked.query
    asked: list[Where] = [query.where] if query and query.kind == kind and not query.test else []
    if question and len(question.clauses) == 1 and (read := scope_of(question, question.clauses[0], kind)):
        rest = reduce(
            lambda text, grade: grade[0].sub(" ", text), _GRADES, question.said(question.clauses[0])
        )
        asked = [read.where, *asked] if not unexplained(rest, read.known, scene.sheets.words) else asked
    groups = (labels_of([text.terms[:200]]) for text in (question, scene) if text)
    named = [[label for label in group if scene.sheets.kind_of(label) == kind] for group in groups]
    asked = [(one_of(named[0]),), *asked] if question and named[0][1:] else asked
    readings = [own or next(iter(asked), ()), *((*own, *where) for where in asked), own]
    readings += [(one_of(labels), *own) for labels in named if len(set(labels)) > 1]
    return bool(own or asked or not question), list(dict.fromkeys(readings))


def grade_of(scene: Scene, said: str, kind: str) -> Grade | None:
    """What a word such as "cheaper" or "highest" ranks by."""
    ordered = [r for r in scene.sheets.of_kind(kind) if r.type in ("number", "date")]
    pools = {"": ordered, "date": [r for r in ordered if r.type == "date" or r.is_year]}
    priced = [r for r in ordered if any(form.kind == "money" for form in scene.sheets.forms(r))]
    for words, descending, of in (grade for grade in _GRADES if grade[0].search(said)):
        rest = words.sub(" ", said, 1)
        pool = pools[of] if of in pools else cued(ordered, words_of(of)) or (priced if of == "price" else [])
        named = [r for r in ordered if of == "length" and is_spelt(r, words_of(rest))]  # "longest range"
        meant = cued(pool, words_of(rest)) or named or (pool if of else [])
        meant = meant if len(meant) == 1 else cued(meant, scene.focus.words)
        meant = meant or ([r for r in pool if r.type == "number"] if not of and not unexplained(rest) else [])
        if len(meant) == 1 and (of or "#max" not in name_words(meant[0]) - words_of(rest)):
            return Grade(meant[0], Order(path=(meant[0].name,), descending=descending), rest)
    return None
