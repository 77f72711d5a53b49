"""Judge a count, a total or an average, by running it as a query."""

import re

from krpds.query.tree import (
    Figure,
    Function,
    Query,
)
from krpds.text.ranges import within
from krpds.verification.agreement import agrees, fit, rounds_to
from krpds.verification.cues import cued, name_words, unexplained, words_of
from krpds.verification.scene import Clause, Finding, Scene
from krpds.verification.scopes import run_once, scope_of, scopes_of
from krpds.verification.sense import pattern, sense_of
from krpds.verification.sheets import as_figure
from krpds.verification.terms import Term

_FUNCTIONS: dict[Function, re.Pattern[str]] = {
    "average": pattern(r"average|mean", "平均|均价"),
    "sum": pattern(r"total|altogether|in all|combined|sum", "[一总]共|[共合总]计|总[和数量额]?"),
}
_EXISTS = pattern(r"there(?: is| are|['’]s)|ha(?:s|ve)|carry|of", "[有共]")
_SOME = pattern(r"here|some|other|more|another|these|top|few", "以下|推荐|另|其他|还有")


def judge_total(scene: Scene, clause: Clause, term: Term) -> None:
    said, (before, after), asked = term.figure, scene.around(clause, term), scene.focus.asked.query
    figure, kind = _computed(scene, clause, term) or (None, "")
    if not (said and figure and scene.is_open(term)):
        return
    others = [t for t in clause.values if t.figure and t != term and _computed(scene, clause, t)]
    read = scope_of(scene, clause, kind, [term, *others])
    own, used, known = read or ((), [], frozenset())
    own = () if re.search(r"\bof (?:the |our |these )?$", before) and others else own
    sure, scopes = scopes_of(scene, own, kind)
    relation = next((r for r in scene.sheets.of_kind(kind) if (r.name,) == figure.path), None)
    queries = [Query(kind=kind, where=scope, select=(figure,)) for scope in scopes]
    is_asked = bool(asked and figure in asked.figures)
    truths = []
    for query in [*queries, *([asked] if asked and is_asked else [])]:
        result = run_once(scene, query)
        numbers = [
            e.figure
            for row in (result.rows if result else ())
            for e in row.entries
            if isinstance(e.figure, int | float)
        ]
        truths.append(numbers[:1])
        for stored in (
            as_figure(number, relation if figure.aggregate != "count" else None) for number in numbers
        ):
            rounded = (
                figure.aggregate == "average"
                and said.unit in ("", stored.unit)
                and rounds_to(stored.low, said.low)
            )
            if rounded or agrees(said, stored, sense_of(before, after)):
                return scene.add(
                    Finding(term.span, clause, "supported", "a query on the data gives it", query=query),
                    *used,
                    *others[:0],
                )
    known = known.union(
        name_words(relation) if relation else (),
        words_of("average mean altogether combined sum 平均 合计"),
        scene.focus.words if is_asked else (),
    )
    stated = is_asked or figure.aggregate != "count" or _EXISTS.search(before + after[:4])
    if (
        read
        and sure is not None
        and truths[0]
        and stated
        and not _SOME.search(before)
        and len(unexplained(scene.said(clause), known)) <= is_asked
    ):
        reason = f"the data gives the {figure.aggregate} as {round(truths[0][0], 2):,}"
        scene.add(Finding(term.span, clause, "contradicted", reason, query=queries[0]), *used)
    elif figure.aggregate == "count" or not clause.names:
        scene.add(
            Finding(term.span, clause, "unchecked", "it is not sure which records it covers"),
            *(used if not clause.names else ()),
        )


def _computed(scene: Scene, clause: Clause, term: Term) -> tuple[Figure, str] | None:
    """The figure that a number may give, and the kind that it is over."""
    sheets, said, asked = scene.sheets, term.figure, scene.focus.asked.query
    assert said
    before, after = scene.around(clause, term)
    near, named = (
        f"{before} {after}",
        [sheets.kind_of(names[0].records[0]) for names in clause.names if names[0].start < term.start],
    )
    numbers = [
        r for r in sheets.relations if r.type == "number" and any(fit(said, f) for f in sheets.forms(r))
    ]
    meant = cued(numbers, words_of(near))
    following = next(iter(within(scene.terms, term.end, term.end + 3)), None)
    if (
        sense_of(before, after).bound == "="
        and said.kind in ("number", "count")
        and said.low % 1 == 0
        and not said.is_year
    ):
        noun = words_of(" ".join(after.split()[:2]) if after.isascii() and said.kind == "number" else near)
        noun = words_of(scene.frame[term.end : clause.end]) if after.startswith(" of ") else noun
        kinds = [kind for kind in sheets.kinds if sheets.nouns(kind) & noun]
        kinds += (
            [r.kind for r in sheets.holders(following.values)] if following and not following.figures else []
        )
        if kinds and not (meant and cued(meant, noun)):
            return Figure(aggregate="count"), kinds[0]
    function = next((name for name, words in _FUNCTIONS.items() if words.search(near)), None)
    meant = meant or cued(numbers, scene.focus.words)
    alone = (
        not named
        and not (scene.focus.subjects and not (asked and asked.figures))
        and (len(clause.carried) < 1 or not clause.is_explicit)
    )
    if (
        function
        and len(meant) == 1
        and (alone or (named and all(k and k.name != meant[0].kind for k in named)))
    ):
        return Figure(aggregate=function, path=(meant[0].name,)), meant[0].kind
    if (
        asked
        and len(asked.figures) == 1
        and asked.group is None
        and not (clause.is_explicit and meant and asked.figures[0].aggregate != "count")
        and all(k and (k.name != asked.kind or not meant) for k in named)
    ):
        wanted = asked.figures[0]
        counted = (
            wanted.aggregate == "count"
            and said.kind in ("number", "count")
            and not (said.is_year or cued(numbers, words_of(near)))
            and said.low % 1 == 0
            and sense_of(before, after).bound == "="
        )
        if counted or (
            wanted.aggregate in _FUNCTIONS and any((r.name,) == wanted.path for r in numbers) and not named
        ):
            return wanted, asked.kind
    return None
