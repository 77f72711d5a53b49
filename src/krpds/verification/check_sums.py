"""Judge a price that a draft works out from stored ones: a total, a multiple, a discount."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product

from krpds.store import Triple
from krpds.values.figure import Figure
from krpds.verification.agreement import rounds_to
from krpds.verification.cues import PERIODS, unexplained, words_of
from krpds.verification.scene import NAME, Finding, Scene
from krpds.verification.sense import WORKED_OUT
from krpds.verification.terms import Term

_MOST_PRICES, _MOST_FACTORS = 4, 2
_PER_PERIOD = (7, 12, 52, 365, 1 / 12, 1 / 52)
_ROUGHLY = 0.1


def reconsidered(scene: Scene, term: Term, finding: Finding) -> Finding:
    """The finding on a price that is no stored one, once it has been tried as a result of the others."""
    said, clause = term.figure, finding.clause
    if (
        not said
        or said.kind != "money"
        or said.is_free
        or finding.status == "supported"
        or clause.is_hedged
        or scene.asking
    ):
        return finding
    texts = [text for text in (scene.question, scene) if text]
    spare = [
        (t.figure, text)
        for text in texts
        for t in text.terms[:60]
        if t.figure
        and t != term
        and (text is not scene or t.start < clause.piece.end)
        and not _is_stored(scene, text, t)
    ]
    counts = list(dict.fromkeys(f.low for f, text in spare if _is_quantity(f, text)))[-_MOST_FACTORS:]
    shares = [share for f, _ in spare for share in _shares(f)][-2 * _MOST_FACTORS :]
    sentence = scene.frame[clause.piece.start : clause.end]
    marked = WORKED_OUT.search(sentence) or (scene.question and WORKED_OUT.search(scene.question.frame))
    periodic = bool(PERIODS & words_of(sentence))
    prices = _prices(scene, finding, said)
    if not (prices and (marked or counts or shares or periodic)):
        return finding
    extras = [f.low for f, _ in spare if f.kind == "money" and f.unit == said.unit][-2:]
    stored = [number for number, _ in prices]
    factors = [
        *shares,
        *(_PER_PERIOD if periodic else ()),
        *((0.5, 2) if re.search("half|twice|double|半价", sentence) else ()),
    ]
    facts = [fact for _, fact in prices]
    several = bool(marked and stored[1:])
    if any(_is_near(said, total) for total in _totals(stored, [], counts, factors, several)):
        return Finding(term.span, clause, "supported", "it follows from the stored prices", facts)
    wrong = any(f.is_fault and f.facts and f.facts[0] in facts for f in scene.findings)
    if (
        marked
        and not wrong
        and extras
        and any(_is_near(said, total) for total in _totals(stored[-2:], extras, counts, factors, True))
    ):
        return Finding(term.span, clause, "unchecked", "it is worked out from figures that the data lacks")
    known = (
        scene.sheets.words
        | scene.focus.words
        | words_of("price discount off together combined altogether bill 折后 合计")
    )
    inputs = (
        shares
        or (counts and (marked or NAME in sentence))
        or (several and re.search("total|together|combined|共|合计|总", sentence))
    )
    if inputs and (wrong or not extras) and not unexplained(scene.said(clause), known):
        if finding.status != "contradicted" or WORKED_OUT.search(scene.said(clause)) or counts:
            return Finding(
                term.span, clause, "contradicted", "it does not follow from the stored prices", facts
            )
    return replace(finding, swap=None)


def _is_stored(scene: Scene, text: Scene, term: Term) -> bool:
    return text is scene and any(
        f.span == term.span and f.status == "supported" for f in scene.findings[-60:]
    )


def _is_quantity(figure: Figure, text: Scene) -> bool:
    whole = figure.low % 1 == 0 and 1 < figure.low < 1000 and not figure.is_range
    return whole and figure.kind in ("number", "count", "duration") and figure.unit not in ("折", "minute")


def _shares(figure: Figure) -> Sequence[float]:
    if figure.unit == "折":
        return [figure.low / (10 if figure.low < 10 else 100)]
    return [1 - figure.low / 100, 1 + figure.low / 100, figure.low / 100] if figure.kind == "percent" else []


def _prices(scene: Scene, finding: Finding, said: Figure) -> list[tuple[float, Triple]]:
    """Those of the records that have been named, the latest last."""
    named = (
        label for term in scene.terms if term.start < finding.clause.piece.end for label in term.records[:1]
    )
    labels = [*dict.fromkeys([*scene.focus.subjects[:_MOST_PRICES], *named])][-_MOST_PRICES:]
    held = (h for label in labels for r in scene.sheets.of(label) for h in scene.sheets.held(label, r)[:1])
    prices = [
        (f.low, h.fact) for h in held for f in h.figures[:2] if f.kind == "money" and f.unit == said.unit
    ]
    return prices[-_MOST_PRICES:]


def _totals(
    stored: Sequence[float],
    extras: Sequence[float],
    counts: Sequence[float],
    factors: Sequence[float],
    mixed: bool,
) -> Iterator[float]:
    prices, times = [*stored, *extras], [0, 1, *counts, *([counts[0] * counts[1]] if counts[1:] else [])]
    for weights in product([*times, -1] if mixed else times, repeat=len(prices)):
        used = [weight for weight in weights if weight]
        if used and (mixed or counts or not used[1:]):
            total = abs(sum(weight * price for weight, price in zip(weights, prices, strict=True)))
            yield from (
                total * factor for factor in (*factors, *([1] if used != [1] and used != [-1] else []))
            )


def _is_near(said: Figure, total: float) -> bool:
    close = abs(total - said.low) < 0.011 or (said.about and abs(total - said.low) <= _ROUGHLY * total)
    return close or (total % 1 != 0 and rounds_to(total, said.low) and abs(total - said.low) <= 0.5)
