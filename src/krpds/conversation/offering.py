"""Where a wish or a need could not be read, the records that may meet it. They are offered, never stated."""

from dataclasses import replace
from datetime import date

from krpds.errors import KrpdsError
from krpds.linking.sorts import Sorts
from krpds.query.assembly import assemble
from krpds.query.frame import Clause, Frame, naming
from krpds.query.running import run
from krpds.store.records import Store
from krpds.store.schema import Relation

MOST_OFFERED = 3


def mentioning(words: str, frame: Frame, store: Store, today: date) -> dict[str, Frame]:
    """The records, if they are few, in whose one column these words stand."""
    holders = list(store.containing(words))
    if frame.clauses or frame.computes or len(holders) != 1 or isinstance(holder := holders[0], str):
        return {}
    search = Frame("query", holder.kind, clauses=(Clause((holder.name,), "contains", words),))
    return _offers(search, store, today, all_or_none=True)


def of_a_like_sort(wish: str, frame: Frame, store: Store, sorts: Sorts, today: date) -> dict[str, Frame]:
    """Records that meet the other conditions, of the sort that is nearest to the wish."""
    for holder, noun in sorts.nearest(wish):
        if isinstance(holder, Relation):
            kind, clause = holder.kind, Clause((holder.name,), "=", noun)
        elif labels := sorts.named_so(holder, noun, ()):
            kind, clause = holder, naming(labels)
        else:
            continue
        others = tuple(replace(other, tested=False) for other in frame.clauses if kind == frame.kind)
        if offers := _offers(Frame("query", kind, clauses=(*others, clause)), store, today):
            return offers
    return {}


def _offers(search: Frame, store: Store, today: date, all_or_none: bool = False) -> dict[str, Frame]:
    try:
        result = run(assemble(search, store, today), store, today)
    except KrpdsError:
        return {}
    rows = () if all_or_none and result.total > MOST_OFFERED else result.first(MOST_OFFERED)
    labels = (row.record.label for row in rows if row.record)
    return {label: Frame("describe", search.kind, clauses=(naming([label]),)) for label in labels}
