"""Which columns name a table's rows, or else tell them apart."""

from collections import Counter
from collections.abc import Sequence

from krpds.readers import headers
from krpds.store.inference.cells import keep_whole
from krpds.store.inference.draft import Column, Draft, combinations
from krpds.store.inference.headings import id_stem
from krpds.store.inference.keys import counts_rows, holds_codes, is_event, is_plain_count
from krpds.store.inference.name_scores import BY_HEADING, OF_KIND, name_scores, person_columns
from krpds.store.inference.vocabulary import PEOPLE
from krpds.text.keys import has_han

_MOST_PARTS = 3


def choose_naming(draft: Draft, entity_column: str | None) -> None:
    """Set `named_by` and `has_names`, and name the records that have names of their own."""
    if draft.of_triples or not draft.nodes:
        return
    columns = draft.shown
    chosen = headers.chosen_column([column.heading for column in columns], entity_column)
    told = [draft.columns[h] for h in draft.settings.name] or ([] if chosen is None else [columns[chosen]])
    if not told and 2 * sum(bool(node.name) for node in draft.nodes) >= len(draft.nodes):
        return
    draft.named_by, draft.has_names = _inferred(draft, columns)
    if told and (told != draft.named_by or chosen is not None):
        as_words = all(c.type in ("text", "passage") and not c.settings.link for c in told)
        draft.named_by, draft.has_names = (
            told,
            told == person_columns(told, True) or (len(told) == 1 and as_words),
        )
        if chosen is not None and not draft.settings.name:
            draft.has_names = told[0].type != "link"
    if draft.has_names:
        _name_records(draft, replacing=bool(told))


def give_up_names(draft: Draft) -> None:
    """The names have proved to be those of another table's records."""
    for column in draft.named_by:
        column.role, column.is_name = "", False
    for node in draft.nodes:
        node.name = ""
    draft.named_by, draft.has_names = _telling(draft, draft.shown), False


def name_by_both_ends(draft: Draft) -> None:
    """Once links by name are known: a row that joins two records is not called after one of them."""
    ends = [column for column in draft.shown if column.type == "link" and not column.many]
    by_one = len(draft.named_by) == 1 and draft.named_by[0] in ends
    if by_one and len(ends) == 2 and not draft.has_names and not draft.settings.name:
        draft.named_by = ends


def _name_records(draft: Draft, replacing: bool) -> None:
    for column in draft.named_by:
        keep_whole(column)
        column.role = "key" if [column] == draft.key else "name"
        column.is_name = len(draft.named_by) == 1 and not column.many
    cells = [column.by_node() for column in draft.named_by]
    for node in draft.nodes:
        parts = [by_node[node].text for by_node in cells if node in by_node]
        if parts and (replacing or not node.name):
            node.name = "".join(parts[::-1]) if all(map(has_han, parts)) else " ".join(parts)


def _inferred(draft: Draft, columns: Sequence[Column]) -> tuple[list[Column], bool]:
    if draft.of_edges:
        return list(columns[:2]), False
    scores = name_scores(draft, columns)
    best = max(scores, key=scores.__getitem__, default=None)
    score = scores[best] if best else 0
    person = [] if score >= OF_KIND or is_event(draft) else person_columns(list(scores), score < BY_HEADING)
    own_key = [column for column in _key_of(draft) if column in columns and not is_plain_count(column)]
    if person:
        return person, True
    if len(own_key) > 1 and best in own_key and best and not best.unique:
        return own_key, False
    series = [] if len(own_key) == 1 else _series(draft, columns, best if score >= BY_HEADING else None)
    if series and (best is None or best in series or columns.index(best) > max(map(columns.index, series))):
        return series, False
    if best and score > 0:
        return [best], True
    return _telling(draft, columns), False


def _key_of(draft: Draft) -> list[Column]:
    """Ids with a gap or a repeat among them are no key, but are still what the rows are known by."""
    return draft.key or [column for column in draft.shown if column.role == "key"][:1]


def _series(draft: Draft, columns: Sequence[Column], name: Column | None) -> list[Column]:
    """A thing and a time or variant, where most things have a row for each of several."""
    rows = len(draft.nodes)
    whole = [c for c in columns if not c.many and c.filled >= 0.9 * rows and c.role != "key"]
    thing = name or next((column for column in whole if column.type in ("text", "link")), None)
    if thing is None or thing.many:
        return []
    sizes = Counter(entry.target or entry.text for entry in thing.entries)
    repeated = [size for size in sizes.values() if size > 1]
    if 2 * sum(repeated) <= rows or (repeated == [2] and rows > 2):  # one pair of namesakes is no series
        return []
    recurring = [c for c in whole if c is not thing and c.distinct > 1 and (c.is_time or c.distinct < rows)]
    times = [c for c in recurring if c.is_time and (c.distinct < rows or c.type == "number" or not name)]
    beside = [c for c in recurring if c.type in ("text", "link") and 3 * c.distinct <= 2 * rows][:1]
    beside = [c for c in beside if abs(columns.index(c) - columns.index(thing)) == 1]
    beside *= not (name and PEOPLE.ends(draft.noun))
    choices = [*([c] for c in times[:2]), beside, *([*beside, c] for c in times[:2])]
    return next(
        ([thing, *more] for more in choices if more and combinations(draft.nodes, [thing, *more]) == rows), []
    )


def _telling(draft: Draft, columns: Sequence[Column]) -> list[Column]:
    """The key, both ends of a link table, or the first few columns that tell the rows apart."""
    rows = len(draft.nodes)
    key = _key_of(draft) if all(column in columns for column in draft.key) else []
    links = [column for column in columns if column.type == "link" and not column.many]
    counted = not key or (counts_rows(key[0]) and len(key) == 1 and not is_event(draft))
    if counted and len(links) == 2 and combinations(draft.nodes, links) == rows:
        return links
    if key and not (counted and is_plain_count(key[0]) and not draft.declared_key):
        return key
    chosen: list[Column] = []
    told = 1
    plain = [c for c in columns if not c.many and 2 * c.filled > rows and c.role != "key"]
    for column in [c for c in plain if c.type in ("text", "link") or c.is_time or id_stem(c.heading)][:6]:
        more = combinations(draft.nodes, [*chosen, column])
        if (more > told or rows == 1) and len(chosen) < _MOST_PARTS:
            chosen, told = [*chosen, column], more
        if told == rows:
            break
    coded = len(chosen) == 1 and holds_codes(chosen[0])
    return key if key and not coded and (told < rows or len(chosen) > 2) else chosen
