"""Judge an amount that a draft works out from stored ones: a total, a multiple, a discount."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import product

from krpds.values.figure import Figure
from krpds.verification.agreement import agrees
from krpds.verification.cues import PERIODS, name_words, unexplained, words_of
from krpds.verification.findings import Finding
from krpds.verification.scene import NAME, Scene, labels_of
from krpds.verification.sense import WORKED_OUT
from krpds.verification.sheets import as_figure
from krpds.verification.terms import Term

_MOST_PRICES = 4
_PER_PERIOD = (7, 12, 52, 365, 1 / 12, 1 / 52)
_TOTAL = re.compile("total|together|combined|in all|共|合计|总|加起来")
_SHARED = re.compile("per (?:person|head)|each|每人|人均")
_SUMMING = words_of("price discount off together combined altogether bill 折后 合计")


def reconsidered(scene: Scene, term: Term, finding: Finding) -> Finding:
    """The finding on an amount that is no stored one, once it has been tried as a result of the others."""
    said, clause, sheets, question = term.figure, finding.clause, scene.sheets, scene.question
    if not said or said.is_free or finding.status == "supported" or clause.is_hedged:
        return finding
    if said.kind != "money":
        return _as_total(scene, said, finding)
    true = {f.span for f in scene.findings if f.status == "supported"}
    before = [t for t in scene.terms if t.start < clause.piece.end and t != term and t.span not in true][-40:]
    spare = [t.figure for t in (*(question.terms if question else ()), *before) if t.figure]
    counts = list(dict.fromkeys(figure.low for figure in spare if _is_quantity(figure)))[-2:]
    shares = [share for figure in spare for share in _shares(figure)][-4:]
    sentence = scene.frame[clause.piece.start : clause.end]
    marked = WORKED_OUT.search(sentence + (question.frame if question else ""))
    factors = [*shares, *(_PER_PERIOD if PERIODS & words_of(sentence) else ())]
    factors += [1 / count for count in counts] if _SHARED.search(sentence) else []
    factors += [0.5, 2] if re.search("half|twice|double|半价", sentence) else []
    labels = [*dict.fromkeys([*scene.focus.subjects[:_MOST_PRICES], *labels_of([before])])][-_MOST_PRICES:]
    held = ((r, cell) for label in labels for r in sheets.of(label) for cell in sheets.held(label, r)[:1])
    prices = [
        (f.low, h.fact)
        for r, h in held
        for f in h.figures[:2]
        if (f.kind, f.unit) == ("money", said.unit) or (f.kind == "number" and "#price" in name_words(r))
    ]
    stored, facts = [n for n, _ in prices[-_MOST_PRICES:]], [fact for _, fact in prices[-_MOST_PRICES:]]
    if scene.asking or not (prices and (marked or counts or factors)):
        return finding
    if finding.status == "unchecked" and said.low in stored and not marked:
        return finding
    if _follows(said, stored, counts, factors, bool(marked)):
        return Finding(term.span, clause, "supported", facts, "it follows from the stored prices")
    extras = [f.low for f in spare if (f.kind, f.unit) == ("money", said.unit)][-2:]
    wrong = any(f.is_fault and f.facts and f.facts[0] in facts for f in scene.findings)
    if marked and extras and not wrong and _follows(said, stored[-2:] + extras, counts, factors, True):
        return Finding(term.span, clause, reason="it is worked out from figures that the data lacks")
    near = (t for t in before if t.start >= clause.piece.start and t.figure and _is_quantity(t.figure))
    has_inputs = (
        shares
        or (counts and (marked or (NAME in sentence and any(near))))
        or (stored[1:] and _TOTAL.search(sentence))
    )
    is_result = finding.status != "contradicted" or counts or WORKED_OUT.search(scene.said(clause))
    matter = unexplained(scene.said(clause), sheets.words, scene.focus.words, _SUMMING)
    if has_inputs and is_result and (wrong or not extras) and not matter:
        return Finding(term.span, clause, "contradicted", facts, "it does not follow from the stored prices")
    return replace(finding, swap=None) if marked or counts or shares else finding


def _as_total(scene: Scene, said: Figure, finding: Finding) -> Finding:
    """Of several records together, a figure is their sum and not each one's own."""
    facts, sheets = list(dict.fromkeys(finding.facts)), scene.sheets
    if not (facts[1:] and _TOTAL.search(scene.said(finding.clause))) or len({t.head for t in facts}) < 2:
        return finding
    cells = [(r, h) for t in facts for r in sheets.of(t.head) for h in sheets.held(t.head, r) if h.fact == t]
    total = as_figure(sum(cell.number or 0 for _, cell in cells), cells[0][0])
    return replace(finding, status="supported") if agrees(said, total) else finding


def _is_quantity(figure: Figure) -> bool:
    whole = figure.low % 1 == 0 and 1 < figure.low < 1000 and not figure.is_range
    return whole and figure.kind in ("number", "count", "duration") and figure.unit not in ("折", "minute")


def _shares(figure: Figure) -> Sequence[float]:
    if figure.unit == "折":
        return [figure.low / (10 if figure.low < 10 else 100)]
    return [1 - figure.low / 100, 1 + figure.low / 100, figure.low / 100] if figure.kind == "percent" else []


def _follows(
    said: Figure, prices: list[float], counts: list[float], factors: list[float], mixed: bool
) -> bool:
    """Whether some multiples of the prices, added or with `mixed` subtracted, and then scaled, give it."""
    times = [0, 1, *counts, *([counts[0] * counts[1]] if counts[1:] else []), *([-1] if mixed else [])]
    for weights in product(times, repeat=len(prices)):
        used = [abs(weight) for weight in weights if weight]
        whole = abs(sum(weight * price for weight, price in zip(weights, prices, strict=True)))
        for total in (whole * factor for factor in (*factors, *([1] if used != [1] else []))):
            slack = (
                0.1 * total if said.about else 0.5 if total % 1 and total > 12 and not said.low % 1 else 0.011
            )
            if used and (mixed or counts or not used[1:]) and abs(total - said.low) <= slack:
                return True
    return False
