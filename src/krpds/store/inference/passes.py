"""The passes, in order."""

from collections.abc import Iterable, Sequence

from krpds import progress
from krpds.errors import KrpdsError
from krpds.readers import headers
from krpds.readers.reading import listed, quoted
from krpds.readers.table import Table
from krpds.store.inference.cells import apply_type, keep_as_text
from krpds.store.inference.corrections import apply_settings
from krpds.store.inference.draft import Draft
from krpds.store.inference.gathering import Gathering
from krpds.store.inference.id_links import link_ids
from krpds.store.inference.joining import join_by_link, join_by_name
from krpds.store.inference.keys import find_keys
from krpds.store.inference.labels import give_labels, name_the_rest
from krpds.store.inference.link_tables import add_direct_links
from krpds.store.inference.name_links import link_names
from krpds.store.inference.naming import choose_naming, name_by_both_ends
from krpds.store.inference.triples import Sourced, add_triples, split_by_type
from krpds.store.settings import Settings


def infer(
    tables: Sequence[Table], triples: Iterable[Sourced], settings: Settings, entity_column: str | None
) -> list[Draft]:
    """Every table that was read. One that is hidden, or became part of another, has no records."""
    _check_entity_column(tables, entity_column)
    gathering = Gathering()
    gathering.add_tables(tables)
    add_triples(gathering, triples)
    progress.report("Finding types, keys and links")
    for draft in gathering.drafts:
        draft.read_columns = list(draft.columns.values())
        for column in draft.read_columns:
            column.table = draft.table
    apply_settings(gathering.drafts, settings)
    _hide_tables(gathering.drafts)
    drafts = [draft for draft in gathering.drafts if draft.nodes]
    of_tables = [draft for draft in drafts if not draft.of_triples]
    for column in (column for draft in drafts for column in draft.columns.values()):
        apply_type(column)
    for draft in of_tables:
        find_keys(draft)
    link_ids(drafts)
    for draft in of_tables:
        find_keys(draft)  # again, because an id may have proved to be another table's
        choose_naming(draft, entity_column)
        for column in draft.shown:
            if column.role:
                keep_as_text(column)
    join_by_name(drafts)
    link_names(gathering.drafts)
    join_by_link(drafts)
    for draft in of_tables:
        name_by_both_ends(draft)
    add_direct_links([draft for draft in drafts if draft.nodes])
    name_the_rest(drafts)
    give_labels(drafts)
    for draft in drafts:
        if draft.of_triples and draft.nodes:
            split_by_type(gathering, draft)
    return gathering.drafts


def _hide_tables(drafts: Sequence[Draft]) -> None:
    """A graph file's references to hidden records go too."""
    if hidden := {draft for draft in drafts if draft.settings.hide}:
        for draft in drafts:
            if draft in hidden:
                draft.nodes, draft.fate = [], "hidden"
            for column in draft.columns.values():
                kept = (e for e in column.entries if not (e.target and e.target.draft in hidden))
                column.entries = [] if draft in hidden else list(kept)


def _check_entity_column(tables: Sequence[Table], wanted: str | None) -> None:
    """The column need not be in every file or sheet, but it must be in one."""
    headings = list(dict.fromkeys(heading for table in tables for heading in table.headings))
    if wanted is not None and headers.chosen_column(headings, wanted) is None:
        paths = listed(list(dict.fromkeys(str(table.origin.path) for table in tables)))
        columns = listed([quoted(heading) for heading in headings], 20) or "none"
        cause = f"no column is headed {quoted(wanted)} (the columns are: {columns})"
        raise KrpdsError(f"{paths}: {cause}" if paths else cause)
