"""Assemble a frame into a query."""

from dataclasses import replace
from datetime import date

from krpds.query.filters import Filters, Unfit
from krpds.query.frame import Clause, Frame, Path, Records
from krpds.query.paths import Route, back, joined, spelt
from krpds.query.tree import Figure, Order, Query
from krpds.store.records import Store
from krpds.store.schema import Schema

_HUB = 200  # values in one cell


def assemble(frame: Frame, store: Store, today: date) -> Query:
    """Raises `Unfit` if the parts make no sense together."""
    schema = store.schema
    frame = _ranked_by_quality(frame)
    frame = _rooted_at_order(frame, schema)
    filters = Filters(frame.kind, store, today)
    said = {_meaning(clause): clause for clause in reversed(frame.clauses)}
    plain = [clause for clause in frame.clauses if not clause.of_figure and said[_meaning(clause)] is clause]
    tested = [clause for clause in plain if clause.tested and frame.yes_no]
    if len(tested) == len(plain) and frame.order is None:
        tested = []  # with nothing to ask it of, it is "are there any?"
    where = filters.of([clause for clause in plain if clause not in tested])
    query = Query(kind=frame.kind, where=where, limit=frame.limit)
    bounds = [clause for clause in frame.clauses if clause.of_figure]
    if frame.group is not None and (frame.aggregates or frame.order == "figure" or bounds):
        query = _grouped(query, frame, schema)
        figure = query.figures[0]
        query = query.model_copy(update={"having": tuple(filters.on_figure(c, figure) for c in bounds)})
    elif bounds or frame.order == "figure":
        raise Unfit
    else:
        query = _ungrouped(query, frame, schema)
        if _asks_of_a_hub(frame, store):
            query = query.model_copy(update={"distinct": True})
    if not frame.yes_no or (frame.select and not tested and any(map(_names_a_record, plain))):
        return query  # with nothing to test, the cell itself answers
    if tested and (query.figures or query.group is not None):
        raise Unfit
    return query.model_copy(update={"test": filters.of(tested), "distinct": False})


def rerooted(frame: Frame, route: Route, schema: Schema) -> Frame | None:
    """The same question, seen from the kind at the route's end. None if a path would grow too long."""
    paths = {(), *frame.select, *(clause.path for clause in frame.clauses if not clause.of_figure)}
    paths |= {path for path in (frame.order, frame.group) if isinstance(path, tuple)}
    moved: dict[Path, Path] = {}
    for path in paths:
        if (whole := joined(back(route), schema.follow(frame.kind, path))) is None:
            return None
        moved[path] = spelt(whole)
    return replace(
        frame,
        kind=route[-1].targets[0],
        select=tuple(filter(None, (moved[path] for path in frame.select or [()]))),
        clauses=tuple(c if c.of_figure else replace(c, path=moved[c.path]) for c in frame.clauses),
        order=moved[frame.order] if isinstance(frame.order, tuple) else frame.order,
        group=None if frame.group is None else moved[frame.group],
    )


def narrowing_a_list(frame: Frame, schema: Schema) -> Frame:
    """In "free places near X", the condition is on the places that X lists, as X needs none to be found."""
    named = [c for c in frame.clauses if isinstance(c.value, Records) and c.op == "="]
    if len(named) != 1 or len(frame.select) != 1 or not frame.clauses[1:] or frame.aggregates:
        return frame
    hop, *further = schema.follow(frame.kind, frame.select[0])
    alone = isinstance(named[0].value, Records) and len(named[0].value.labels) == 1
    listed = replace(named[0], path=spelt(back((hop,))))
    if further or not (alone and hop.to_many and hop.targets == (frame.kind,)):
        return frame
    if named[0].path not in ((), listed.path):
        return frame
    return replace(frame, select=(), clauses=tuple(listed if c is named[0] else c for c in frame.clauses))


def _ranked_by_quality(frame: Frame) -> Frame:
    """With no bound to go by, "cheap" ranks."""
    vague = [clause for clause in frame.clauses if clause.op in ("high", "low")]
    if not vague or frame.order is not None or frame.aggregates or frame.yes_no:
        return frame
    clauses = tuple(clause for clause in frame.clauses if clause is not vague[0])
    return replace(frame, clauses=clauses, order=vague[0].path, descending=vague[0].op == "high")


def _rooted_at_order(frame: Frame, schema: Schema) -> Frame:
    """The album of the longest rock track is found by ranking tracks."""
    if not isinstance(frame.order, tuple) or frame.group is not None:
        return frame
    route = schema.follow(frame.kind, frame.order)
    if not route or route[-1].targets or not any(hop.to_many for hop in route[:-1]):
        return frame
    if (moved := rerooted(frame, route[:-1], schema)) is None:
        raise Unfit
    return moved


def _figures(frame: Frame, paths: tuple[Path, ...], schema: Schema) -> list[Figure]:
    figures = []
    for function in frame.aggregates:
        if function == "count" and (frame.aggregates[1:] or not paths):
            figures.append(Figure(aggregate="count"))
            continue
        typed = [(path, schema.follow(frame.kind, path)[-1]) for path in paths]
        if function == "count":
            fitting = [path for path, hop in typed if hop.relation.type != "number" or hop.relation.is_year]
            fitting += [path for path, hop in typed if hop.relation.role and path not in fitting]
        else:
            types = ("number", "date") if function in ("least", "most") else ("number",)
            fitting = [path for path, hop in typed if hop.relation.type in types and not hop.inverse]
        if not fitting or len(fitting) < len(paths):
            raise Unfit
        figures += [Figure(aggregate=function, path=path) for path in fitting]
    return figures


def _grouped(query: Query, frame: Frame, schema: Schema) -> Query:
    group = frame.group or ()
    through = tuple(path for path in frame.select if group and path[: len(group)] == group)
    others = tuple(path for path in frame.select if path not in through)
    if others and not frame.aggregates:
        raise Unfit
    figures = _figures(frame, others, schema) or [Figure(aggregate="count")]
    order = None
    if frame.order == "figure":
        order = Order(path=figures[0].path, aggregate=figures[0].aggregate, descending=frame.descending)
    elif frame.order is not None:
        ranked = next((figure for figure in figures if figure.path == frame.order), None)
        if not ranked and frame.order[: len(group)] != group:
            raise Unfit
        function = ranked.aggregate if ranked else None
        order = Order(path=frame.order, aggregate=function, descending=frame.descending)
    select = (*(path for path in through if path != group), *figures)
    return query.model_copy(update={"group": group, "per": frame.per, "select": select, "order": order})


def _ungrouped(query: Query, frame: Frame, schema: Schema) -> Query:
    order = None
    if isinstance(frame.order, tuple):
        route = schema.follow(frame.kind, frame.order)
        counted = bool(route) and any(hop.to_many for hop in route) and route[-1].relation.type != "number"
        measured = bool(route) and route[-1].relation.type in ("number", "date") and not route[-1].inverse
        if frame.limit and route and not (counted or measured):
            raise Unfit
        order = Order(path=frame.order, aggregate="count" if counted else None, descending=frame.descending)
    if frame.aggregates:
        return query.model_copy(update={"select": (*_figures(frame, frame.select, schema),), "order": order})
    select = frame.select
    if frame.group and frame.group not in select:  # "list them by team"
        select = (*select, frame.group)
    distinct = order is None and len(select) == 1 and _wants_values(frame, select[0], schema)
    return query.model_copy(update={"select": select, "order": order, "distinct": distinct})


def _asks_of_a_hub(frame: Frame, store: Store) -> bool:
    """Whether it asks for one cell with very many values, which as rows need not all be read."""
    if len(frame.select) != 1 or len(frame.clauses) != 1 or frame.aggregates or frame.order or frame.yes_no:
        return False
    clause, (hop, *further) = frame.clauses[0], store.schema.follow(frame.kind, frame.select[0])
    labels = clause.value.labels if isinstance(clause.value, Records) and not clause.path else ()
    record = store.labelled(labels[0]) if len(labels) == 1 and not (further or hop.inverse) else None
    return record is not None and hop.relation.many and store.has_more_than(_HUB, record.id, hop.relation)


def _wants_values(frame: Frame, path: Path, schema: Schema) -> bool:
    """Whether a column's values are wanted once each, and not beside every record that has them."""
    relation = schema.follow(frame.kind, path)[-1].relation
    repeats = relation.type in ("text", "link") and (relation.distinct < relation.filled or relation.many)
    nameless = not schema.kinds[frame.kind].has_names and not any(map(_names_a_record, frame.clauses))
    return repeats and frame.group is None and (not frame.clauses or nameless)


def _meaning(clause: Clause) -> Clause:
    """A name and its code, as in "Dublin (DUB)", make one condition."""
    return replace(clause, span=None, alternative=False)


def _names_a_record(clause: Clause) -> bool:
    return not clause.path and isinstance(clause.value, Records)
