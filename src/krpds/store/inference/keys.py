"""The columns of ids and codes that identify a table's rows."""

import re

from krpds.store.inference.draft import Column, Draft
from krpds.store.inference.headings import id_stem, is_attribute, means, stem_of, subject_of, words
from krpds.store.inference.vocabulary import ASPECTS, EVENTS
from krpds.values.headings import read_heading

_CODE = re.compile(r"[A-Z]{2,6}|[A-Za-z]{1,6}[-_/.]?\d[\w/.-]*|\d+[-_/]?[A-Z][A-Z\d_-]*|[\da-f-]{32,36}")
_TOO_MANY_FOR_CHANCE = 20  # rows, each with a code of its own


def find_keys(draft: Draft) -> None:
    columns = [column for column in draft.columns.values() if column.entries]
    for column in columns:
        if column.role == "key":
            column.role = ""
    declared = [draft.columns[h] for h in draft.settings.key or draft.declared_key if h in draft.columns]
    own = [column for column in columns if _identifies(column, draft, columns)]
    complete = [column for column in own if column.unique and column.filled == len(draft.nodes)]
    complete.sort(key=lambda column: not means(stem_of(column.heading), draft.noun))
    draft.key = declared or complete[:1]
    for column in (*own, *(declared if len(declared) == 1 else ())):
        if column.type != "link":
            column.role = "key"


def _identifies(column: Column, draft: Draft, columns: list[Column]) -> bool:
    rows = len(draft.nodes)
    if column.type not in ("text", "number") or column.role or column.many or column.reference:
        return False
    if 2 * column.filled < rows or column.distinct < 0.98 * column.filled or column.is_time:
        return False
    leading = next((other for other in columns if not counts_rows(other)), column)
    keyed = bool(id_stem(columns[0].heading)) and means(stem_of(columns[0].heading), draft.noun)
    first = column is columns[0] or (column is leading and not keyed)
    stem = id_stem(column.heading)
    of_leading = column is not leading and stem == subject_of(leading.heading)
    if is_attribute(column.heading) and not means(stem or (), draft.noun) and not of_leading:
        return stem is not None and first and words(column.heading)[-1] == "id"
    if stem is not None:
        return first or not stem or means(stem, draft.noun) or of_leading
    if column.type == "number":  # a column of orders holds their numbers
        heading = words(column.heading)
        named = heading == draft.noun and not ASPECTS.ends(heading)
        own = column is columns[0] and (named or is_serial(column))
        return first and (own or EVENTS.ends(heading)) and _is_whole(column)
    return (first or rows >= _TOO_MANY_FOR_CHANCE) and holds_codes(column)


def _is_whole(column: Column) -> bool:
    return all(text.removeprefix("#").isdigit() for text in column.sample())


def is_serial(column: Column) -> bool:
    """Whether the numbers look issued: all as long as each other, and not round as prices are."""
    texts = column.sample()
    sizes, plain = set(map(len, texts)), column.typed is None or not column.typed.unit
    plain = plain and read_heading(column.heading).hints <= {"code"}
    rounded = all(text.endswith("0") for text in texts)
    return len(sizes) == 1 and min(sizes) >= 4 and plain and not rounded and _is_whole(column)


def holds_codes(column: Column) -> bool:
    texts = column.sample()
    return sum(_CODE.fullmatch(text) is not None for text in texts) >= 0.9 * len(texts)


def counts_rows(column: Column) -> bool:
    texts = [entry.text for entry in column.entries[:200]]
    return any(texts == [str(number) for number in range(start, start + len(texts))] for start in (0, 1))


def is_plain_count(column: Column) -> bool:
    return id_stem(column.heading) == () and counts_rows(column)


def is_event(draft: Draft) -> bool:
    """Whether the records are things that happen, by the table's name or its key's."""
    stems = [draft.noun, *(stem_of(column.heading) for column in draft.key[:1] if column.type != "link")]
    return any(map(EVENTS.ends, stems))
