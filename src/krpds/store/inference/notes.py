"""What was assumed about each table, in a line, and what the user should know."""

from collections.abc import Iterator, Sequence

from krpds.readers.reading import counted, listed, quoted
from krpds.store.inference.draft import Draft, Node


def loading_lines(drafts: Sequence[Draft]) -> Iterator[str]:
    for draft in drafts:
        for origin, rows in draft.origins:
            said = [_read_as(draft, rows), *origin.remarks]
            origin.remarks = []  # a file's tables may share one origin
            if draft.copies:
                copies = listed(list(map(quoted, draft.copies)), 3)
                said.append(f"left out {copies} (copied from linked records)")
            if hidden := sum(column.settings.hide for column in draft.columns.values()):
                said.append(f"hid {counted(hidden, 'column')}")
            said += (
                f"{quoted(column.name)}: {column.typed.warning}"
                for column in draft.shown
                if column.typed and column.typed.warning and column.type != "link"
            )
            yield f"{origin.name}: {'; '.join(said)}"


def _read_as(draft: Draft, rows: int) -> str:
    if draft.fate == "hidden":
        return "hidden by the schema file"
    if draft.fate:
        return f"read {counted(rows, 'row')} as {draft.fate}"
    if draft.has_ids or draft.of_edges:
        line = f"read {counted(rows, 'edge' if draft.of_edges else 'node')} as {quoted(draft.name)}"
    else:
        line = f"read as a table of {counted(rows, 'row')}"
        line += f", part of {quoted(draft.name)}" * (len(draft.origins) > 1)
    if not draft.named_by or draft.of_edges:
        return line
    return f"{line}, named by {' and '.join(quoted(column.heading) for column in draft.named_by)}"


def shared_names(drafts: Sequence[Draft]) -> Iterator[str]:
    for draft in drafts:
        namesakes: dict[str, list[Node]] = {}
        for node in draft.nodes if draft.has_names else ():
            if node.label != node.name:
                namesakes.setdefault(node.name, []).append(node)
        for name, nodes in namesakes.items():
            if len(nodes) > 1:
                told = listed([f"{quoted(node.label)} at {node.source}" for node in nodes], 3)
                yield f"{len(nodes):,} records are called {quoted(name)}: {told}"
