"""Judge what is said in plain words: a yes-or-no fact, a lack, or a word where a stored one should stand."""

import re
from collections.abc import Iterator, Sequence

from krpds.store.schema import Relation
from krpds.text.keys import HAN, has_han, relation_words
from krpds.text.polarity import truth
from krpds.text.tokens import FUNCTION_WORDS
from krpds.values.cells import is_blank
from krpds.verification.check_values import of_each
from krpds.verification.cues import cued, is_named, marked, name_words, unexplained, words_of
from krpds.verification.scene import VALUE, Clause, Finding, Party, Scene
from krpds.verification.sense import is_denial, pattern
from krpds.verification.terms import Term

_STATES = pattern(
    r"is|are|ha(?:s|ve)|need\w*|requir\w+|allow\w*|offers?|comes?|includ\w+|available|no|not|without|yes",
    r"[有是可能需不没无:：]|支持|提供|允许",
)
_FREE_OF = re.compile(r"-free\b|\bnon-?(?=\w)|免(?!费)")
_STOCKED = pattern(r"(?:in|out of) stock|sold out", r"[有现缺没无]货|售罄|(?:没有?|有|无)库存")
_LACKS = pattern(r"(?:\w+n['’]t|not) have|ha(?:s|ve) no", r"没有")
_GIVEN = re.compile(
    rf"(?:\b(?:is|was|are)\b(?: an?\b)?|[:：是为叫]|位于)\s*(?P<last>[^\W\d_][\w -]{{1,30}}?)[\s.。!！]*$|由\s*(?P<doer>[{HAN}·]{{2,12}}?)\s*\4".replace(
        "\\4", "\4"
    )
)
_IS_A = re.compile(r"^\s*是|\bis an? \w+\W*$")
_NO_NAME = re.compile("[个位很挺的了不没什谁这那他她它我你您吧啊哦呢]")
_UNKNOWN = pattern(r"not|none|unknown|unlisted|varies|various|\w+ly", "未|暂无|不详")


def flags_in(scene: Scene, clause: Clause, relations: Sequence[Relation]) -> Iterator[tuple[Relation, bool]]:
    """The yes-or-no relations that a clause names, each with what it says of it."""
    said, words = scene.said(clause), scene.words(clause)
    flags = [r for r in relations if r.type == "yes-no" and is_named(r, words)]
    if _STOCKED.search(said) and not any(term.figures for term in clause.values):
        flags += [r for r in relations if r.type == "number" and "#stock" in name_words(r)][:1]
    own = scene.text[clause.start : clause.end].strip()
    for relation in flags:
        name = re.sub("是否|可否|能否|有无", "", relation.name)
        denied = (
            is_denial(said.replace(relation.name, "") if not name.isascii() else said) or truth(own) is False
        )
        turned = bool(_FREE_OF.search(said)) and not re.search("free|non|免", name.lower())
        if not clause.label or truth(own) is not None or words_of(own) & name_words(relation):
            yield relation, not (denied ^ turned ^ (name.isascii() and is_denial(name.replace("_", " "))))


def judge_flags(scene: Scene, clause: Clause) -> None:
    parties = scene.owners(clause)
    if clause.is_hedged or clause.stranger or not parties:
        return
    relations, said = scene.sheets.of(parties[0][0]), scene.said(clause)
    for relation, value in flags_in(scene, clause, relations):
        asked = bool(cued([relation], scene.focus.words))
        matter = unexplained(said, scene.sheets.words | words_of("need require allow welcome permit free"))
        if len(matter) <= 1 + asked and (
            clause.is_explicit or asked or _STATES.search(said.replace(relation_words(relation.name), ""))
        ):
            findings = [_flag(scene, clause, party, relation, value, not matter) for party in parties]
            if all(findings):
                scene.add(of_each([finding for finding in findings if finding]))
    if _LACKS.search(said) and not (clause.values or clause.names[1:] or parties[1:]) and clause.is_explicit:
        words = scene.words(clause)
        for relation in cued(
            [r for r in relations if r.type in ("text", "link") and is_named(r, words)], words
        )[:1]:
            facts = [held.fact for held in scene.sheets.held(parties[0][0], relation)[:10]]
            if facts and truth(facts[0].tail) is not False and not unexplained(said, name_words(relation)):
                reason = f"the data gives {facts[0].head}'s {relation.name} as {facts[0].tail[:200]}"
                scene.add(Finding(scene.extent(clause), clause, "contradicted", reason, facts))


def _flag(
    scene: Scene, clause: Clause, party: Party, relation: Relation, value: bool, firm: bool
) -> Finding | None:
    held = [h for label in party for h in scene.sheets.held(label, relation)[:1] if h.number is not None]
    span, right = scene.extent(clause), [h.fact for h in held if bool(h.number) == value]
    if right:
        return Finding(span, clause, "supported", "the data says so", right[:1])
    if not held:
        return None
    fact = held[0].fact
    reason = f"the data gives {fact.head}'s {relation.name} as {fact.tail}"
    return Finding(span, clause, "contradicted", reason, [fact], is_firm=firm)


def unknown_word(scene: Scene, clause: Clause) -> Term | None:
    """Words that stand where a stored text would, as in "the colour is purple" and 店长是张伟."""
    parties = scene.owners(clause)
    if clause.is_hedged or clause.values or not parties or clause.names[1:]:
        return None
    sheets, own = scene.sheets, scene.frame[clause.start : clause.end]
    relations = [r for r in sheets.of(parties[0][0]) if r.type in ("text", "link") and not sheets.forms(r)]
    meant = [
        r for r in cued(relations, scene.words(clause)) if is_named(r, scene.words(clause)) or has_han(own)
    ]
    if clause.label:
        found = re.search(r"\S.*\S", own) if meant and not clause.names else None
    else:
        meant = meant or (cued(relations, scene.focus.words) if _IS_A.search(own) else [])
        given = _GIVEN.search(own) or (meant and _GIVEN.search(marked(own, meant[0], "\4")))
        group = given and given[given.lastgroup or 0]
        found = re.compile(re.escape(group)).search(own) if meant and group else None
        if found and not cued(meant, words_of(own.replace(found[0], VALUE)) | scene.focus.words):
            return None
    if not found or is_blank(found[0]) or _UNKNOWN.search(found[0]) or _NO_NAME.search(found[0]):
        return None
    words, sizes = found[0].lower().split(), [len(text) for text in meant[0].samples]
    if has_han(found[0]):
        is_like = min(sizes, default=9) - 1 <= len(found[0]) <= max(sizes, default=0) + 2
    else:
        labelled = clause.label or ":" in own or _IS_A.search(own)
        is_like = (
            len(words) < 4
            and FUNCTION_WORDS.isdisjoint(words)
            and bool(labelled or any(s[:1].islower() for s in meant[0].samples))
        )
    return Term(clause.start + found.start(), clause.start + found.end()) if is_like else None
