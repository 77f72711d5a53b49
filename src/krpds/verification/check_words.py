"""Judge what is said in plain words: a yes-or-no fact, a lack, or a word where a stored one should stand."""

import re
from collections.abc import Iterator, Sequence

from krpds.store.schema import Relation
from krpds.text.keys import HAN, has_han, relation_words
from krpds.text.polarity import truth
from krpds.text.tokens import FUNCTION_WORDS
from krpds.values.cells import is_blank
from krpds.verification.cues import cued, is_named, marked, name_words, unexplained, words_of
from krpds.verification.findings import Clause, Finding, of_each, status_of
from krpds.verification.scene import VALUE, Scene
from krpds.verification.sense import is_denial, pattern
from krpds.verification.terms import Term

_STATES = pattern(
    r"is|are|ha(?:s|ve)|need\w*|requir\w+|allow\w*|offers?|comes?|includ\w+|available|not?|without|yes",
    r"[有是可能需不没无:：]|支持|提供|允许",
)
_PERMITS = words_of("need require allow welcome permit free")
_FREE_OF = re.compile(r"-free\b|\bnon-?(?=\w)|免(?!费)")
_UNDONE = re.compile(r"(?i)\bun([a-z]{4,})")
_STOCKED = pattern(r"(?:in|out of) stock|sold out", r"[有现缺没无]货|售罄|(?:没有?|有|无)库存")
_LACKS = pattern(
    r"(?:\w+n['’]t|not) (?:have|charge)|(?:ha(?:s|ve)|there(?:['’]s| is| are)|charges) no", r"没有"
)
_GIVEN = re.compile(
    r"(?:\b(?:is|was|are)\b(?: an?\b)?|[:：是为叫]|位于)\s*([^\W\d_][\w -]{1,30}?)[\s.。!！]*$"
    rf"|由\s*([{HAN}·]{{2,12}}?)\s*\x04"
)
_IS_A = re.compile(r"^\s*是|\bis an? \w+\W*$")
_NO_VALUE = pattern(
    r"not|none|unknown|unlisted|vari(?:es|ous)|\w+ly", "[个位很挺的了不没未什谁这那他她它我你您吧啊哦呢]|暂无"
)


def flags_in(scene: Scene, clause: Clause, relations: Sequence[Relation]) -> Iterator[tuple[Relation, bool]]:
    """The yes-or-no relations that a clause names, each with what it says of it."""
    said, own = scene.said(clause), scene.text[clause.start : clause.end].strip()
    undone = words_of(" ".join(_UNDONE.findall(said)))  # "unfurnished"
    flags = [r for r in relations if r.type == "yes-no" and is_named(r, scene.words(clause) | undone)]
    if _STOCKED.search(said) and not any(term.figures for term in clause.values):
        flags += [r for r in relations if r.type == "number" and "#stock" in name_words(r)][:1]
    for relation in flags:
        name = relation_words(relation.name)
        denied = is_denial(said if name.isascii() else said.replace(name, "")) or truth(own) is False
        turned = bool(_FREE_OF.search(said)) and not re.search("free|non|免", name)
        turned |= not is_named(relation, scene.words(clause)) and relation.type == "yes-no"
        if not clause.label or truth(own) is not None or words_of(own) & name_words(relation):
            yield relation, not (denied ^ turned ^ (name.isascii() and is_denial(name)))


def judge_flags(scene: Scene, clause: Clause) -> None:
    parties, sheets, said, span = scene.owners(clause), scene.sheets, scene.said(clause), scene.extent(clause)
    if clause.is_hedged or clause.stranger or not parties:
        return
    relations, words = sheets.of(parties[0][0]), scene.words(clause)
    for relation, value in flags_in(scene, clause, relations):
        asked, matter = (
            bool(cued([relation], scene.focus.words)),
            unexplained(_UNDONE.sub(r"\1", said), sheets.words, _PERMITS),
        )
        states: object = (
            clause.is_explicit or asked or _STATES.search(said.replace(relation_words(relation.name), ""))
        )
        held = [
            [h for label in party for h in sheets.held(label, relation) if h.number is not None]
            for party in parties
        ]
        states = states or any(finding.clause.piece == clause.piece for finding in scene.findings[-1:])
        if states and all(held) and not _lists_columns(scene, clause, relations) and len(matter) <= 1 + asked:
            best = [max(cells, key=lambda cell: bool(cell.number) == value) for cells in held]
            found = of_each(
                [Finding(span, clause, status_of(bool(h.number) == value), [h.fact]) for h in best]
            )
            found.is_firm = not matter
            scene.add(found)
    if _LACKS.search(said) and clause.is_explicit and not (clause.values or clause.names[1:] or parties[1:]):
        for relation in cued([r for r in relations if r.type != "yes-no" and is_named(r, words)], words):
            cells = sheets.held(parties[0][0], relation)[:1]
            if cells and not unexplained(_LACKS.sub(" ", said), name_words(relation)):
                is_none = cells[0].number == 0 or truth(cells[0].fact.tail) is False
                is_free = any(figure.is_free for figure in cells[0].figures)
                facts = sheets.facts(parties[0][0], relation)
                scene.add(Finding(span, clause, status_of(is_none or is_free), facts))


def _lists_columns(scene: Scene, clause: Clause, relations: Sequence[Relation]) -> bool:
    """Whether it is an item in a list of what can be looked up, among columns that are given no value."""
    valued = [r for r in relations if r.type != "yes-no"]
    bare = (scene.said(c) for c in scene.clauses if c.piece == clause.piece and not c.lists and c != clause)
    names = (said.rpartition(":")[2].strip(" .。").lower() for said in bare if not clause.names)
    return not {relation_words(r.name).lower() for r in valued}.isdisjoint(names)


def unknown_word(scene: Scene, clause: Clause) -> Term | None:
    """Words that stand where a stored text would, as in "the colour is purple" and 店长是张伟."""
    if clause.is_hedged or clause.values or clause.names[1:] or not (parties := scene.owners(clause)):
        return None
    sheets, own, words = scene.sheets, scene.frame[clause.start : clause.end], scene.words(clause)
    relations = [r for r in sheets.of(parties[0][0]) if r.type in ("text", "link") and not sheets.forms(r)]
    meant = [r for r in cued(relations, words) if is_named(r, words) or has_han(own)]
    meant = meant or (cued(relations, scene.focus.words) if _IS_A.search(own) else [])
    given = (_GIVEN.search(own) or _GIVEN.search(marked(own, meant[0], "\4"))) if meant else None
    typed = own.strip() if clause.label and not clause.names else given[given.lastindex or 0] if given else ""
    is_cued = cued(meant, words_of(scene.said(clause).replace(typed, VALUE)) | scene.focus.words)
    if not (typed and is_cued and typed in own) or is_blank(typed) or _NO_VALUE.search(typed):
        return None
    if words_of(typed) <= sheets.words:  # a list of what can be looked up
        return None
    samples, parts = meant[0].samples, typed.lower().split()
    if has_han(typed):
        is_like = min(map(len, samples), default=9) - 1 <= len(typed) <= max(map(len, samples), default=0) + 2
    else:
        is_placed = clause.label or ":" in own or _IS_A.search(own) or any(s[:1].islower() for s in samples)
        is_like = bool(is_placed) and len(parts) < 4 and FUNCTION_WORDS.isdisjoint(parts)
    start = clause.start + own.rindex(typed)
    return Term(start, start + len(typed)) if is_like else None
