"""Columns that only repeat what a linked record says, as `team_name` does beside `team_id`."""

from collections.abc import Iterator

from krpds.store.inference.draft import Column, Draft, Node
from krpds.store.inference.headings import stem_of, words


def drop_copies(draft: Draft, link: Column, target: Draft) -> None:
    linked = {entry.node: entry.target for entry in link.entries}
    for column in _beside(draft, link):
        given = column.settings
        if (
            link.many
            or column.type not in ("text", "passage")
            or given.rename
            or given.synonyms
            or given.values
        ):
            continue
        if column.heading in draft.settings.name or column in draft.key:
            continue
        rest = words(column.heading)[len(stem_of(link.heading)) :]
        for original in target.columns.values():
            if rest and words(original.heading)[-len(rest) :] != rest:
                continue
            texts: dict[Node | None, str] = {entry.node: entry.text for entry in original.written}
            if all(texts.get(linked.get(entry.node)) == entry.text for entry in column.written):
                column.entries = []
                draft.copies.append(column.heading)
                break


def _beside(draft: Draft, link: Column) -> Iterator[Column]:
    stem = stem_of(link.heading)
    for column in draft.shown:
        if stem and column is not link and words(column.heading)[: len(stem)] == stem:
            yield column
