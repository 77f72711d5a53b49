"""Checks on a reading that do not rest on the choices that made it."""

import re

import numpy as np

from krpds.query.frame import Frame
from krpds.query.parser.reading import Reader
from krpds.store.schema import Relation

_NUMBER = re.compile(r"\d+")
_UNUSED_CUE = 0.6  # how much it counts that some word surely stands for a column which the reading leaves out


def doubt_of(frame: Frame, reader: Reader) -> float:
    """From 0 to 1."""
    used = relations_in(frame, reader)
    if other_number(used, reader):
        return 1.0
    items = reader.page.items
    idle = np.array([item.relation is not None and item.relation not in used for item in items])
    idle &= [not (item.relation and (item.relation.targets or item.relation.role)) for item in items]
    stray = float((reader.cues * idle).sum(1).max())
    return _UNUSED_CUE * stray if stray > 0.5 else 0.0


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
