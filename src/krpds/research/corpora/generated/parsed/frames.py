"""Complete a line's frame: with what it carries over, and from the kind that owns what it asks for."""

from dataclasses import replace

from krpds.query.frame import Amount, Clause, Frame, Path, Period, Records, naming
from krpds.query.paths import back, joined, spelt
from krpds.research.corpora.generated.parsed.memory import Memory
from krpds.research.corpora.generated.parsed.sample import Unfit
from krpds.store.schema import Schema

_SIDES = {">": "lower", ">=": "lower", "<": "upper", "<=": "upper"}


def owned(frame: Frame, schema: Schema) -> Frame:
    """ "X's manager's email" is about managers, and "X's orders" about orders."""
    if not frame.select:
        return frame
    first = schema.follow(frame.kind, frame.select[0])
    lead = first if first[-1].inverse else first[:-1]
    if not lead:
        return frame

    def moved(path: Path) -> Path:
        route = joined(back(lead), schema.follow(frame.kind, path))
        if route is None:
            raise Unfit
        return spelt(route)

    select = tuple(filter(None, map(moved, frame.select)))
    if (first[-1].inverse and select) or (frame.aggregates and frame.order and frame.group is None):
        raise Unfit
    return replace(
        frame,
        kind=lead[-1].targets[0],
        select=select,
        clauses=tuple(
            c if c.of_figure or c.value == Records(()) else replace(c, path=moved(c.path))
            for c in frame.clauses
        ),
        group=None if frame.group is None else moved(frame.group),
        order=moved(frame.order) if isinstance(frame.order, tuple) else frame.order,
    )


def repeated(own: Frame, last: Frame | None, selects: bool) -> Frame:
    """The last question, with the parts that `own` gives changed. `selects`: it says what it asks for."""
    if not last or last.kind != own.kind or last.act not in ("query", "suggest", "describe"):
        raise Unfit
    if last.unplaced and not (last.missing and selects and last.clauses and not last.select):
        raise Unfit
    yes_no = own.yes_no or (last.yes_no and not selects)
    frame = replace(
        last,
        act=last.act if not selects or last.act == "suggest" else "query",
        clauses=_merged(own.clauses, last.clauses, yes_no),
        yes_no=yes_no,
        missing=own.missing,
        unplaced=own.unplaced,
        cues=own.cues,
        limit_span=own.limit_span,
    )
    if selects:
        kept = last.aggregates if own.select and last.select and not own.aggregates else ()
        frame = replace(frame, select=own.select, aggregates=own.aggregates or kept)
        routes_alike = not kept or (own.select and last.select)
        if not routes_alike or (frame.group is not None and not frame.aggregates):
            raise Unfit
    if own.group is not None:
        frame = replace(frame, group=own.group, aggregates=frame.aggregates or own.aggregates)
    if own.order is not None:
        limit = own.limit if own.limit_span or not (own.limit and last.limit) else last.limit
        frame = replace(frame, order=own.order, descending=own.descending, limit=limit)
    elif own.limit:
        frame = replace(frame, limit=own.limit)
    return frame


def narrowed(own: Frame, memory: Memory) -> Frame:
    """A new question on the last one's records: by its conditions or, failing those, by its answer."""
    last = memory.frame
    if not last or last.unplaced or last.missing or last.act not in ("query", "suggest"):
        raise Unfit
    links = [path for path in last.select if memory.sample.schema.follow(last.kind, path)[-1].targets]
    if (
        last.kind == own.kind
        and not last.limit
        and not (links and len(memory.answers) > 1 and memory.answers[0].kind == own.kind)
    ):
        clauses = tuple(clause for clause in last.clauses if not clause.of_figure or own.group)
        return replace(own, clauses=_merged(own.clauses, clauses, own.yes_no, inherit=False))
    if len(memory.answers) < 2 or memory.answers[0].kind != own.kind:
        raise Unfit
    listed = naming(record.label for record in memory.answers)
    return replace(own, clauses=(listed, *own.clauses))


def contradicts_itself(frame: Frame) -> bool:
    """Whether a range ends before it begins."""
    bounds = [c for c in frame.clauses if isinstance(c.value, Amount | Period) and not c.alternative]
    return any(
        (_SIDES.get(a.op), _SIDES.get(b.op), a.path, type(a.value))
        == ("lower", "upper", b.path, type(b.value))
        and a.value[0] >= b.value[0]  # type: ignore[index, operator]
        for a in bounds
        for b in bounds
    )


def _merged(
    new: tuple[Clause, ...], old: tuple[Clause, ...], yes_no: bool, inherit: bool = True
) -> tuple[Clause, ...]:
    """A clause that takes a tested one's place is tested too."""
    kept = [
        replace(clause, span=None)
        for clause in old
        if not any(_replaces(other, clause) for other in new) and (not clause.tested or (yes_no and inherit))
    ]
    if any((a.path, a.op, a.value) == (b.path, b.op, b.value) for a in new for b in old):
        raise Unfit
    if any(a.op in ("!=", "lacks") and b.op == "=" and a.path == b.path for a in new for b in old):
        raise Unfit
    tested = [clause for clause in old if clause.tested and yes_no and inherit]
    return (*kept, *(replace(c, tested=c.tested or any(_replaces(c, t) for t in tested)) for c in new))


def _replaces(new: Clause, old: Clause) -> bool:
    """A second bound narrows a range, and an exception a list; anything else takes the old's place."""
    if (new.path, new.of_figure) != (old.path, old.of_figure) or new.op in ("!=", "lacks"):
        return False
    return {_SIDES.get(new.op), _SIDES.get(old.op)} != {"lower", "upper"}
