"""Judge what is said of two records, and which way round: "A manages B", "its founder is C"."""

import re
from collections.abc import Sequence
from itertools import chain

from krpds.store.schema import Relation
from krpds.text.keys import relation_words
from krpds.verification.cues import cued, marked, name_words, unexplained
from krpds.verification.findings import Clause, Finding, Party, of_each
from krpds.verification.focus import is_compared, unique
from krpds.verification.scene import NAME, Scene, labels_of
from krpds.verification.sense import PRONOUN, is_denial
from krpds.verification.statement import asked_relations
from krpds.verification.terms import Term

_THIS, _OTHER, _CUE = "\2", "\3", "\4"
_OWNING = re.compile(r"(?i)\b(?:its|his|their|her(?= \w))\b")
_OWNS = re.compile(r"\s*(?:['’]s\b|的|周边|附近)")
_OWNED = re.compile(r"\b(?:of|for)\s*(?:the\s+)?$")
_JOINS = re.compile(r"\b(?:by|in|on|from)\s*(?:the\s+)?$")
_FROM_BELOW = re.compile(r"\breports\b(?! (?:\w+ly )?to)|下属")  # the noun, whose sense is the verb's reverse
_FILLER = re.compile(r"(?i)\b(?:the|an?|our|also|both|all|now|not|never|\w+ly)\b|n['’]t|[了都也不]|\s")
# Where the words show that H has the relation and T is its value.
_BY_NOUN = (
    "H(?:['’]s|的)R|R(?:of|for)H|R(?:is|was|are|were|to|[:：是为有])T|T(?:is|was|are|were|是)R(?!by|to)|向T"
)
_BY_VERB = "RbyT|由T|TR(?:H|$)"  # so for "founder" and "founded by", and the reverse for "supplies"
_LEADS_ON = re.compile(r" (?:of|by|to|in|at|on|for|from|with|under)$")
_DOER = re.compile(r"(?:[eo]rs?|boss| by| to)$|[人者长师级理管演]$")


def judge_links(scene: Scene, clause: Clause) -> None:
    if (
        clause.lists[1:]
        and (first := clause.lists[0][0]).is_strange
        and clause.names
        and not clause.is_hedged
    ):
        owner, said = scene.text[first.start : first.end], scene.said(clause)
        links = cued([r for r in scene.sheets.relations if r.type == "link"], scene.words(clause))
        is_owner = _OWNS.match(scene.frame, first.end) and owner in scene.focus.question
        if is_owner and links and not (is_denial(said) or unexplained(said, *map(name_words, links))):
            scene.add(Finding(clause.names[0][0].span, clause, "unsupported", subject=owner))
    named = [names for names in clause.names if not is_compared(scene.text, names[0].start)]
    if named[1:] and clause.piece.role != "cell":
        others, named = [name.records for name in named[0]], named[1:]
    else:
        own, asked = labels_of(named), scene.focus.subjects if clause.piece.role != "cell" else ()
        others = [unique(label for label in chain(*clause.carried, asked) if label not in own)]
    for names in named if all(others) and not (clause.is_hedged or clause.stranger) else ():
        for name in filter(scene.is_open, names):
            findings = [found for other in others if (found := _judge(scene, clause, names, name, other))]
            if len(findings) == len(others):
                scene.add(of_each(findings))


def _judge(scene: Scene, clause: Clause, names: Sequence[Term], name: Term, others: Party) -> Finding | None:
    sheets, focus, this, said = scene.sheets, scene.focus, name.records, scene.said(clause)
    kinds = set(map(sheets.kind_of, (*this, *others)))
    links = [r for kind in sorted(kinds) for r in sheets.of_kind(kind) if kinds.intersection(r.targets)]
    every = [r for kind in sorted(kinds) for r in sheets.of_kind(kind)] if clause.values else links
    meant, asked = [r for r in cued(every, scene.words(clause)) if r in links], asked_relations(scene, links)
    paired = bool(clause.names[1:]) or clause.piece.role == "cell"
    if len(links) == 1 and paired and len(kinds) > 1 and _JOINS.search(scene.around(clause, name)[0]):
        meant = meant or [r for r in links if not r.many]  # "an album by X"
    is_subject = not scene.frame[clause.start : name.start].strip() and not PRONOUN.search(said)
    if is_subject and clause.values and not paired and clause.piece.role == "sentence":
        return None  # the clause is about it, and not about the record before
    if not meant and (clause.label or (clause.values and not paired and clause.piece.role != "item")):
        return None
    candidates, denied = (
        meant or asked or (links if paired else []),
        is_denial("".join(scene.around(clause, name))),
    )
    ways = [way for a in others for b in this for way in ((a, b, "tail"), (b, a, "head"))]
    faults = []
    for relation in candidates:
        role = _role(scene, clause, names, relation) if meant and "#near" not in name_words(relation) else ""
        owns = _OWNS.match(scene.frame, names[-1].end) or _OWNED.search(scene.around(clause, name)[0])
        if not (paired or PRONOUN.search(said)) and (role == "head" or owns):
            continue
        stored = [
            (t, way) for a, b, way in ways for t in sheets.graph.between(a, b) if t.relation == relation.name
        ]
        right = [fact for fact, way in stored if role in ("", way)][:1]
        heads = [(a, way) for a, _, way in ways if role in ("", way) and relation in sheets.of(a)]
        head, way = max(heads, key=lambda pair: bool(sheets.facts(pair[0], relation)), default=("", ""))
        facts = sheets.facts(head, relation)
        if (right and not denied) or (denied and not right and facts and meant):
            return Finding(name.span, clause, "supported", right or facts[:1])
        known = map(name_words, sheets.of_kind(relation.kind) if clause.values else [relation])
        matter = unexplained(said, *known, *map(sheets.nouns, kinds), () if meant else scene.focus.words)
        is_new = scene.asked_names.isdisjoint(this) and {*this}.isdisjoint(focus.asked.after.answers)
        answers = (
            relation in asked and way == "tail" and facts and is_new and (paired or head in focus.subjects)
        )
        if denied and not (right and (paired or PRONOUN.search(said))):
            continue
        if not (head and (meant or answers) and (facts or role)):
            continue
        if len(matter) <= (0 if denied else 1 + (relation in asked)):
            facts = right or [*(fact for fact, _ in stored), *facts]
            plain = way == "tail" and not (stored or names[1:] or (matter and meant) or candidates[1:])
            swap = facts[0].tail if facts and plain and (not facts[1:] or (answers and not paired)) else None
            found = Finding(name.span, clause, "contradicted" if facts else "unsupported", facts, "", swap)
            found.subject, found.is_firm = head, not matter and (bool(meant) or relation.many)
            faults.append(found)
    return min(faults, key=lambda fault: not fault.facts, default=None)


def _role(scene: Scene, clause: Clause, names: Sequence[Term], relation: Relation) -> str:
    """Whether the names are the relation's "head" or its "tail"; "" where the words do not show it."""
    if clause.piece.role == "cell" or relation.kind not in relation.targets:
        is_head = scene.sheets.kind_of(names[0].records[0]) == relation.kind and not clause.label
        return "head" if is_head else "tail"
    text = scene.frame[clause.start : names[0].start] + _THIS + scene.frame[names[-1].end : clause.end]
    if _FROM_BELOW.search(text):
        return ""
    text = PRONOUN.sub(_OTHER, _OWNING.sub(f"{_OTHER}'s", re.sub(f"{NAME}+", _OTHER, text)))
    spelt = relation_words(relation.name).lower()
    if _LEADS_ON.search(spelt) and (found := re.search(rf"(?i)\b{re.escape(spelt)}\b", text)):
        return "tail" if _THIS in text[found.end() :] else "head"  # "is a subsidiary of"
    text = marked(re.sub(r"(?i)\b(report\w*) to\b", r"\1 to to", text), relation, _CUE)
    text, name = _FILLER.sub("", text).lower().rstrip(".。!！?？"), relation_words(relation.name)
    reverse = _BY_VERB.translate(str.maketrans("HT", "TH")) if name.endswith("s") else "(?!)"
    shapes = f"{_BY_NOUN}|{_BY_VERB if _DOER.search(name) else reverse}"
    for role, ends in (("head", _THIS + _OTHER), ("tail", _OTHER + _THIS)):
        if re.search(shapes.translate(str.maketrans("HTR", ends + _CUE)), text):
            return role
    return ""
