"""Checks on a reading that do not rest on the choices that made it."""

import re
from collections.abc import Callable, Iterable
from typing import cast

import numpy as np

from krpds.conversation.bounds import runs_against_its_words, widens_a_part_of_a_year
from krpds.conversation.pronouns import mistakes_a_pronoun
from krpds.linking.marks import Mark
from krpds.query.frame import Amount, Clause, Frame, Records, Span
from krpds.query.parser.reading import Reader
from krpds.query.paths import is_dated
from krpds.query.result import Result
from krpds.query.state import ABSENT
from krpds.store.records import Store
from krpds.store.schema import Relation
from krpds.text.assent import says_all, says_other
from krpds.text.polarity import denies, negators
from krpds.text.tokens import units

_WHY = re.compile(r"why\b|.*为(?:什么|啥)", re.IGNORECASE)
_NUMBER = re.compile(r"\d+")
_UNUSED_CUE = 0.6  # how much it counts that some word surely stands for a column which the reading leaves out
REFUTING = 0.7  # a value or a negation that the reading does nothing with
_ODD_RESULT = 0.45  # a search that finds nothing, or a ranking in which a crowd ties
_CROWD = 30
_FAR = 100  # times a column's highest value
_NEGATION_REACH = 30  # characters
_NEGATIVE = ("!=", "lacks")
_POSITIVE = ("=", ">", "contains", "true", "filled", "same")
_APART = re.compile(r"[:：;；。！？!?()（）\[\]【】]|\. | - ")  # what sets a remark off from the question


def doubt_of(frame: Frame, result: Result, reader: Reader) -> float:
    """From 0 to 1."""
    used = relations_in(frame, reader)
    if other_number(used, reader):
        return 1.0
    if _has_stray_negation(frame, used, reader) or any(_is_far_out(c, frame, reader) for c in frame.clauses):
        return REFUTING
    if _swaps_a_heading(frame, used, reader):
        return REFUTING
    items = reader.page.items
    idle = np.array([item.relation is not None and item.relation not in used for item in items])
    idle &= [not (item.relation and (item.relation.targets or item.relation.role)) for item in items]
    stray = float((reader.cues * idle).sum(1).max())
    dropped = any(_is_dropped(mark, frame, used, reader) for mark in reader.page.marks)
    dropped |= frame.act == "suggest" and any(
        mark.sort and not _is_used((mark.start, mark.end), frame, used, reader, any)
        for mark in reader.page.marks
    )
    empty = not result.matched and len(frame.clauses) > 1
    crowded = frame.limit is not None and result.total > _CROWD * frame.limit
    crowded |= _lists_unasked(frame, result, reader)
    return max(_UNUSED_CUE * stray * (stray > 0.5), REFUTING * dropped, _ODD_RESULT * (empty or crowded))


def is_senseless(frame: Frame, reader: Reader, store: Store) -> bool:
    """Whether it finds no place for words that it uses, or asks for no more than the message gives."""
    if mistakes_a_pronoun(frame, reader.page, store):
        return True
    if frame.act not in ("query", "suggest"):
        return False
    if any(c.value == ABSENT for c in frame.clauses):
        sorts = [(mark.start, mark.end) for mark in reader.page.marks if mark.sort]
        names = (c.span for c in frame.clauses if not c.path and isinstance(c.value, Records))
        return any(names) or any(clause.span in sorts for clause in frame.clauses)
    text = reader.page.inputs.text
    if any(runs_against_its_words(c, frame, text) or widens_a_part_of_a_year(c, text) for c in frame.clauses):
        return True
    if any(_is_stray_year(c, frame, reader) for c in frame.clauses):
        return True
    if _WHY.match(text) and all(r.type not in ("text", "passage") for r in relations_in(frame, reader)[:1]):
        return True  # no figure, date or link is a reason
    given = [c.path for c in frame.clauses if c.op == "=" and not c.tested]
    if len(frame.select) == 1 == given.count(frame.select[0]) and not (frame.yes_no or frame.aggregates):
        relation = relations_in(frame, reader)[0]
        if relation.type in ("text", "link") and not relation.many:
            return True
    if frame.unplaced:
        used = relations_in(frame, reader)
        return all(_is_used(span, frame, used, reader) for span in frame.unplaced)
    named = [c for c in frame.clauses if not c.path and c.op == "=" and isinstance(c.value, Records)]
    if frame.missing or frame.select or frame.group or not named or len(named) < len(frame.clauses):
        return False
    labels = {label for clause in named for label in cast(Records, clause.value).labels}
    if frame.yes_no:  # "is X in the data?" is rare, and names the one record alone
        alone = len(named) == 1 and named[0].span and not says_other(text)
        return not alone or _has_other_words(frame, reader)
    return len(labels) == 1 or (len(named) > 1 and not frame.order)


def _swaps_a_heading(frame: Frame, used: list[Relation], reader: Reader) -> bool:
    """Whether words that are the very heading of one column are taken for another, which is not named."""
    page = reader.page
    pairs = page.inputs.pairs[: len(page.words.ids)]
    own = [(place, item.relation) for place, item in enumerate(page.items) if item.kind == frame.kind]
    idle = [place for place, relation in own if relation and not (relation.role or relation in used)]
    asked = [place for place, relation in own if relation and (relation.name,) in frame.select]
    headings = (pairs[:, idle, 3] == 1).any(1)
    return any(not pairs[:, p, :2].any() and (reader.cues[headings, p] > 0.5).any() for p in asked)


def _lists_unasked(frame: Frame, result: Result, reader: Reader) -> bool:
    """Whether it gives a column of every record, in talk about one, with no word for them all."""
    page = reader.page
    if not frame.select or frame.clauses or frame.computes or result.query.distinct or result.total < 2:
        return False
    kinds = [place for place, item in enumerate(page.items) if not item.relation]
    named = says_all(page.inputs.text) or page.inputs.pairs[: len(page.words.ids), kinds, :2].any()
    return not named and any(carry.source == "subject" for carry in page.carries)


def _has_stray_negation(frame: Frame, used: list[Relation], reader: Reader) -> bool:
    """Whether a "not" stands just before a condition and negates none, or one "not" negates two columns."""
    text, marks = reader.page.inputs.text, reader.page.marks
    said = [
        span
        for span in negators(text)
        if not any(m.start <= span[0] and span[1] <= m.end and not m.weak for m in marks)
    ]
    negated = {clause.path for clause in frame.clauses if clause.op in _NEGATIVE and clause.span}
    if len(negated) > 1:
        return len(said) == 1 and not re.search(r"\b(n?or|and)\b|[或和、]", text[said[0][1] :])
    if frame.yes_no or any(clause.op not in _POSITIVE for clause in frame.clauses):
        return False
    starts = [clause.span[0] for clause in frame.clauses if clause.span]
    if any(clause.op in ("true", "filled") for clause in frame.clauses):
        starts += [reader.page.words.spans[token][0] for token in np.flatnonzero(reader.cues.sum(1) > 0.5)]
    return any(
        denies(text[begin : max(start, end)])
        or text[begin:end].endswith("nt")
        or (text[begin] in "不没未" and start == end)
        for begin, end in said
        for start in starts
        if begin <= start < end + _NEGATION_REACH
        and not _APART.search(between := text[end:start])
        and not re.search("[,，]", between)
        and not _is_used((begin, end), frame, used, reader)
        and not re.search(r"(.)[不没]\1", text[max(begin - 1, 0) : end + 1])
    )


def _is_far_out(clause: Clause, frame: Frame, reader: Reader) -> bool:
    """A number of 10,000 is hardly meant for a column that goes up to 8."""
    if not (isinstance(clause.value, Amount) and clause.path and not clause.value.unit and clause.span):
        return False
    relation = reader.page.menu.schema.follow(frame.kind, clause.path)[-1].relation
    most = relation.most if relation.type == "number" else None
    return bool(most and most > 0 and clause.value.number > _FAR * most)


def _is_stray_year(clause: Clause, frame: Frame, reader: Reader) -> bool:
    """Where records have dates, 2006 is no row number or name, unless the message says so."""
    page = reader.page
    mark = next((m for m in page.marks if (m.start, m.end) == clause.span and m.period), None)
    if not (mark and mark.text.isdigit() and clause.op == "=" and clause.path):
        return False
    relation = page.menu.schema.follow(frame.kind, clause.path)[-1].relation
    if is_dated(relation) or not any(map(is_dated, page.menu.schema.kinds[relation.kind].relations)):
        return False
    column = next(place for place, item in enumerate(page.items) if item.relation is relation)
    return not relation.role and not page.inputs.pairs[: len(page.words.ids), column, :3].any()


def _has_other_words(frame: Frame, reader: Reader) -> bool:
    """Whether it has another mark, or a word that surely stands for a column."""
    columns = np.array([item.relation is not None for item in reader.page.items])
    marks = (mark for mark in reader.page.marks if not _overlaps((mark.start, mark.end), frame))
    others = any(_is_sure(mark) or len(units(mark.text)) > 1 for mark in marks)
    return others or float((reader.cues * columns).sum(1).max()) > 0.3


def _is_dropped(mark: Mark, frame: Frame, used: list[Relation], reader: Reader) -> bool:
    """A sure value beside the question's own, in the same clause, that the reading does nothing with."""
    if not _is_sure(mark) or _overlaps((mark.start, mark.end), frame):
        return False
    if any(
        c.value is None and c.path[-1] == getattr(h, "name", "") for c in frame.clauses for h in mark.fits
    ):
        return False  # "free" is a stored value, and also says that the price is zero
    text, spans = reader.page.inputs.text, [clause.span for clause in frame.clauses if clause.span]
    cued = np.flatnonzero(reader.cues.sum(1) > 0.5).tolist()
    spans += [reader.page.words.spans[token] for token in cued]
    between = (text[min(mark.end, end) : max(mark.start, start)] for start, end in spans)
    beside = any(not _APART.search(words) for words in between)
    return beside and not _is_used((mark.start, mark.end), frame, used, reader, any)


def _is_sure(mark: Mark) -> bool:
    if mark.period or mark.moment:
        return True
    if mark.amount:
        return mark.amount.number != 1 and any(character.isdigit() for character in mark.text)
    hows = {fit.how for holder, fit in mark.fits.items() if isinstance(holder, Relation) and fit.names}
    named = any(fit.how == "exact" for fit in mark.fits.values()) and not mark.text.islower()
    of_a_sort = any(isinstance(holder, Relation) and holder.says_sort for holder in mark.fits)
    return (
        "like" in hows
        or (of_a_sort and len(units(mark.text)) > 1)
        or (not mark.weak and ("exact" in hows or named))
    )


def _overlaps(span: Span, frame: Frame) -> bool:
    spans = filter(None, (frame.limit_span, *(clause.span for clause in frame.clauses)))
    return any(start < span[1] and span[0] < end for start, end in spans)


def _is_used(
    span: Span,
    frame: Frame,
    used: list[Relation],
    reader: Reader,
    enough: Callable[[Iterable[bool]], bool] = all,
) -> bool:
    """Whether its tokens are part of a condition's value, or words of a heading that the frame has."""
    page = reader.page
    columns = [place for place, item in enumerate(page.items) if item.holder in (frame.kind, *used)]
    return enough(
        _overlaps(page.words.spans[token], frame) or bool(page.inputs.pairs[token, columns, :2].any())
        for token in page.words.within(*span)
    )


def relations_in(frame: Frame, reader: Reader) -> list[Relation]:
    paths = [*frame.select, *(clause.path for clause in frame.clauses), frame.group or ()]
    paths += [frame.order] if isinstance(frame.order, tuple) else []
    return [hop.relation for path in paths for hop in reader.page.menu.schema.follow(frame.kind, path)]


def other_number(used: list[Relation], reader: Reader) -> tuple[str, list[str]] | None:
    """Where headings differ only by a year, and the message has one that none has: it, and theirs."""
    typed = _NUMBER.findall(reader.page.inputs.text)
    for relation in used:
        own = [number for number in _NUMBER.findall(relation.name) if len(number) == 4]
        if len(own) != 1 or own[0] in typed:
            continue
        form = relation.name.replace(own[0], "")
        siblings = reader.page.menu.schema.kinds[relation.kind].relations
        held = [
            n for other in siblings for n in _NUMBER.findall(other.name) if other.name.replace(n, "") == form
        ]
        for number in typed:
            if len(number) == 4 and abs(int(number) - int(own[0])) < 60 and not _is_named(number, reader):
                return number, held
    return None


def _is_named(number: str, reader: Reader) -> bool:
    return any(number in mark.text and mark.fits and not mark.weak for mark in reader.page.marks)
