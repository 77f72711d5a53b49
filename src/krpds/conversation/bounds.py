"""Check the side of a bound against the words beside its number."""

import re

from krpds.query.frame import Amount, Clause, Frame
from krpds.text.keys import has_han
from krpds.text.polarity import negators

_UP = re.compile(r"\w?(?:及|或)?(?:以上|往上)| (?:or|and) (?:more|above|over|up|higher)\b")
_DOWN = re.compile(r"\w?(?:及|或)?(?:以下|以内)| (?:or|and) (?:less|below|under|lower|fewer)\b")
_COMPARES = re.compile(r"[上下内于过到至足满超最多少高低大小前后起来比够止破\-~—+<>≤≥]")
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
