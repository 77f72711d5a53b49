"""Check a bound or a year against the words beside it."""

import re

from krpds.query.frame import Amount, Clause, Frame, Period
from krpds.text.keys import has_han
from krpds.text.polarity import negators

_UP = re.compile(r"\w?(?:及|或)?(?:以上|往上)| (?:or|and) (?:more|above|over|up|higher)\b")
_DOWN = re.compile(r"\w?(?:及|或)?(?:以下|以内)| (?:or|and) (?:less|below|under|lower|fewer)\b")
_COMPARES = re.compile(r"[上下内于过到至足满超最多少高低大小前后起来比够止破\-~—+<>≤≥]")
_PART = "spring|summer|autumn|fall|winter|early|late|mid|end|start|beginning|half"
_PART_BEFORE = re.compile(rf"\b(?:{_PART})(?: of)?[ -]$", re.IGNORECASE)
_PART_AFTER = re.compile(r"的?(?:[春夏秋冬][天季]|[上下]半年|年?[初底末])")
_BREAK = re.compile(r"[，。；,;、]")
_NEAR = 5  # characters


def runs_against_its_words(clause: Clause, frame: Frame, text: str) -> bool:
    """Whether "or more" was read as an upper bound, or in Chinese a bare number as any bound."""
    if not (isinstance(clause.value, Amount) and clause.span) or clause.op[0] not in "<>":
        return False
    before, after = _BREAK.split(text[: clause.span[0]])[-1], _BREAK.split(text[clause.span[1] :])[0]
    if (_UP if clause.op[0] == "<" else _DOWN).match(after):
        return not negators(before) and not negators(after)
    follows = any(other.span is None for other in frame.clauses)  # it may inherit its side
    return has_han(text) and not follows and not _COMPARES.search(before[-_NEAR:] + after[:_NEAR])


def widens_a_part_of_a_year(clause: Clause, text: str) -> bool:
    """Whether "spring 2023" was read as all of 2023."""
    if not (isinstance(clause.value, Period) and clause.span and clause.op == "="):
        return False
    return bool(_PART_BEFORE.search(text[: clause.span[0]]) or _PART_AFTER.match(text[clause.span[1] :]))
