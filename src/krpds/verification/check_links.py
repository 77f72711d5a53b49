"""Judge what is said of two records, and which way round: "A manages B", "its founder is C"."""

import re
from collections.abc import Sequence

from krpds.store.schema import Relation
from krpds.text.keys import relation_words
from krpds.verification.check_values import of_each
from krpds.verification.cues import cued, marked, name_words, unexplained, words_of
from krpds.verification.focus import is_compared, unique
from krpds.verification.scene import NAME, VALUE, Clause, Finding, Party, Scene
from krpds.verification.sense import PRONOUN, is_denial
from krpds.verification.statement import asked_relations
from krpds.verification.terms import Term

_THIS, _OTHER, _CUE = "\2", "\3", "\4"
_OWNING = re.compile(r"\b(?:its|his|their|her(?= \w))\b", re.IGNORECASE)
_OWNS = re.compile(r"\s*(?:['’]s\b|的|周边|附近)")
_FROM_BELOW = re.compile(r"\breports\b(?! (?:\w+ly )?to)|下属")  # the noun, whose sense is the verb's reverse
_FILLER = re.compile(
    r"\b(?:the|an?|our|also|both|all|now|not|never|\w+ly)\b|n['’]t|[了都也不]|\s", re.IGNORECASE
)
# Where the words show that H has the relation and T is its value.
_BY_NOUN = (
    "H(?:['’]s|的)R|R(?:of|for)H|R(?:is|was|are|were|[:：是为有])T|T(?:is|was|are|were|是)R(?!by|to)|RtoT|向T"
)
_BY_VERB = "RbyT|由T|TR(?:H|$)"  # so for "founder" and "founded by", and the reverse for "supplies"
_DOER = re.compile(r"(?:[eo]rs?|boss| by| to)$|[人者长师级理管演]$")


def judge_links(scene: Scene, clause: Clause) -> None:
    named = [names for names in clause.names if not is_compared(scene.text, names[0].start)]
    if clause.is_hedged or clause.stranger or not named:
        return
    if named[1:] and clause.piece.role != "cell":
        others, named = [name.records for name in named[0]], named[1:]
    else:
        own = {label for names in named for name in names for label in name.records}
        earlier = [label for party in clause.carried for label in party]
        earlier += scene.focus.subjects if clause.piece.role != "cell" else ()
        others = [party for party in [unique(label for label in earlier if label not in own)] if party]
    for names in named:
        for name in filter(scene.is_open, names):
            findings = [_judge(scene, clause, names, name, other) for other in others]
            if findings and all(findings):
                scene.add(of_each([finding for finding in findings if finding]))


def _judge(scene: Scene, clause: Clause, names: Sequence[Term], name: Term, others: Party) -> Finding | None:
    sheets, this = scene.sheets, name.records
    kinds = {kind.name for kind in map(sheets.kind_of, (*this, *others)) if kind}
    links = [r for kind in sorted(kinds) for r in sheets.of_kind(kind) if kinds.intersection(r.targets)]
    words = scene.words(clause)
    meant = cued(links, words)
    is_paired = len(clause.names) > 1 or clause.piece.role == "cell"
    if not meant and (
        clause.piece.role == "cell" or (clause.values and not is_paired and clause.piece.role != "item")
    ):
        return None
    candidates = meant or asked_relations(scene, links) or (links if is_paired else [])
    before = scene.frame[clause.start : name.start].rpartition(VALUE)[2]
    denied, graph = is_denial(before + scene.frame[name.end : clause.end].partition(VALUE)[0]), sheets.graph
    faults = []
    for relation in candidates:
        role = _role(scene, clause, names, relation) if meant and "#near" not in name_words(relation) else ""
        owns = _OWNS.match(scene.frame, names[-1].end) and not PRONOUN.search(scene.said(clause))
        if not is_paired and (owns or (role == "head" and not PRONOUN.search(scene.said(clause)))):
            continue
        ways = [(a, b, "tail") for a in others for b in this] + [(b, a, "head") for a in others for b in this]
        stored = [(t, way) for a, b, way in ways for t in graph.between(a, b) if t.relation == relation.name]
        right = [fact for fact, way in stored if role in ("", way)]
        known = frozenset().union(
            *map(name_words, sheets.of_kind(relation.kind) if clause.values else [relation]),
            *map(sheets.nouns, kinds),
        )
        matter = unexplained(scene.said(clause), known | (scene.focus.words if not meant else frozenset()))
        if right and not denied:
            return Finding(name.span, clause, "supported", "the data says so", right[:1])
        heads = [(a, way) for a, _, way in ways if role in ("", way) and relation in sheets.of(a)]
        head, way = next(
            (pair for pair in heads if sheets.held(pair[0], relation)), heads[0] if heads else ("", "")
        )
        facts = [held.fact for held in sheets.held(head, relation)[:10]] if head else []
        if denied and not right and facts and meant:
            return Finding(name.span, clause, "supported", "the data says so", facts[:1])
        asked = relation in asked_relations(scene, links)
        if (
            not head
            or (denied and not right)
            or len(matter) > asked * 2 + (bool(meant) and not asked)
            or not (meant or asked)
        ):
            continue
        if not (meant or (facts and way == "tail" and not scene.question_names(this))) or (
            not facts and not role
        ):
            continue
        facts = right[:1] or [*(fact for fact, _ in stored), *facts]
        if not facts:
            reason = f"the data has no {relation.name} for {head}"
            faults.append(Finding(name.span, clause, "unsupported", reason, subject=head, is_firm=not matter))
            continue
        plain = way == "tail" and not (stored or names[1:] or (matter and meant)) and len(candidates) == 1
        swap = facts[0].tail if plain and (not facts[1:] or (asked and len(clause.names) == 1)) else None
        reason = f"the data gives {facts[0].head}'s {relation.name} as {facts[0].tail}"
        faults.append(
            Finding(
                name.span,
                clause,
                "contradicted",
                reason,
                facts,
                swap,
                not matter and (bool(meant) or relation.many),
            )
        )
    return min(faults, key=lambda fault: not fault.facts, default=None)


def _role(scene: Scene, clause: Clause, names: Sequence[Term], relation: Relation) -> str:
    """Whether the names are the relation's "head" or its "tail"; "" where the words do not show it."""
    if clause.piece.role == "cell":
        return "tail"
    if any(relation.kind != target for target in relation.targets):
        kind = scene.sheets.kind_of(names[0].records[0])
        return "head" if kind and kind.name == relation.kind else "tail"
    frame = scene.frame
    if _FROM_BELOW.search(frame, clause.start, clause.end):
        return ""
    text = frame[clause.start : names[0].start] + _THIS + frame[names[-1].end : clause.end]
    text = PRONOUN.sub(_OTHER, _OWNING.sub(f"{_OTHER}'s", re.sub(f"{NAME}+", _OTHER, text)))
    text = re.sub(r"(?i)\b(report\w*) to\b", r"\1 to to", text)
    text = _FILLER.sub("", marked(text, relation, _CUE)).lower().rstrip(".。!！?？")
    name = relation_words(relation.name)
    by_verb = "" if _DOER.search(name) else "reversed" if name.endswith("s") and words_of(name) else None
    for role, head, tail in (("head", _THIS, _OTHER), ("tail", _OTHER, _THIS)):
        shapes = [(_BY_NOUN, head, tail)]
        shapes += [] if by_verb is None else [(_BY_VERB, *((tail, head) if by_verb else (head, tail)))]
        if any(re.search(s.replace("H", h).replace("T", t).replace("R", _CUE), text) for s, h, t in shapes):
            return role
    return ""
