"""Tables whose rows join two records, as direct links between those."""

from collections.abc import Sequence
from dataclasses import replace

from krpds.readers.reading import quoted
from krpds.store.inference.draft import Column, Draft, Entry, combinations, once_each
from krpds.store.inference.headings import id_stem
from krpds.store.inference.keys import is_event


def add_direct_links(drafts: Sequence[Draft]) -> None:
    """A table that says nothing but which records are joined is no kind."""
    linked_to = {target for d in drafts for c in d.shown if c.type == "link" for target in c.targets()}
    for draft in drafts:
        ends = [column for column in draft.shown[: 2 if draft.of_edges else None] if column.type == "link"]
        if len(ends) != 2 or draft.of_triples or draft.has_ids:
            continue
        own = [column for column in draft.shown if column not in ends and id_stem(column.heading) != ()]
        bare = not own and draft not in linked_to
        if draft.of_edges or (bare and _only_joins(draft, ends)):
            name = _add_link(draft, *ends)
            if bare:
                draft.nodes, draft.fate = [], f"the link {quoted(name)}"


def _only_joins(draft: Draft, ends: Sequence[Column]) -> bool:
    rows = len(draft.nodes)
    complete = all(
        len(end.entries) == end.filled == rows and all(e.target for e in end.entries) for end in ends
    )
    plain = not is_event(draft) and not any(column.is_name for column in draft.shown)
    return complete and plain and draft not in ends[0].targets() and combinations(draft.nodes, ends) == rows


def _add_link(draft: Draft, start: Column, end: Column) -> str:
    wanted = end.settings.rename or end.name
    by_table = draft.of_edges or bool(draft.settings.rename) or start.targets() == end.targets()
    ends, links, name = end.by_node(), dict[Draft, list[Entry]](), draft.name
    for entry in start.entries:
        if entry.target and entry.node in ends:
            links.setdefault(entry.target.draft, []).append(replace(ends[entry.node], node=entry.target))
    for owner, entries in links.items():
        name = draft.name if by_table or any(c.name == wanted for c in owner.shown) else wanted
        synonyms = [*draft.settings.synonyms, *end.settings.synonyms, *[draft.name] * (name != draft.name)]
        column = Column(name, name, once_each(entries), type="link", synonyms=synonyms)
        column.measure()
        owner.add(column)
    return name
