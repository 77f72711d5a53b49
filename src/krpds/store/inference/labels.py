"""Names for the records that have none, and for every record a label that no other has."""

from collections.abc import Iterator, Sequence
from functools import cache

from krpds.store.inference.draft import Column, Draft, Entry, Node
from krpds.store.inference.headings import id_stem, plain_words, spoken
from krpds.text.keys import has_han

_LONGEST_PART = 60
_MOST_QUALIFIERS = 2
_COLUMNS_TRIED = 30


def name_the_rest(drafts: Sequence[Draft]) -> None:
    """A record that is named by a link waits for its target's name."""
    done: set[Draft] = set()

    def name(draft: Draft) -> None:
        done.add(draft)
        for column in draft.named_by:
            for target in sorted(column.targets() - done, key=lambda target: target.table):
                if target not in done:
                    name(target)
        _name_rows(draft)

    for draft in drafts:
        if draft not in done:
            name(draft)


def _name_rows(draft: Draft) -> None:
    unnamed = [node for node in draft.nodes if not node.name]
    if not unnamed:
        return
    columns = draft.named_by
    if draft.has_names:
        columns = [column for column in draft.key if not column.settings.hide]
    cells = [(column, column.by_node()) for column in columns]
    alone = len(columns) == 1
    if alone and not draft.has_names and columns[0].type != "link":
        columns[0].is_name = columns[0].unique
    for node in unnamed:
        parts = [_part(draft, column, held[node], alone) for column, held in cells if node in held]
        if (
            alone
            and parts
            and (columns[0].type == "link" or not (columns[0].unique or columns[0].role == "key"))
        ):
            parts.append(spoken(draft.name) if columns[0].unique else _row(node))
        node.name = ", ".join(parts) or (_short_id(draft, node.label) if node.label else _row(node))


def _part(draft: Draft, column: Column, entry: Entry, alone: bool) -> str:
    if entry.target is not None:
        return entry.target.name or entry.text
    return name_part(draft, column, entry.text, alone)


def name_part(draft: Draft, column: Column, text: str, alone: bool) -> str:
    """A bare number says what it is the number of."""
    stem = id_stem(column.heading)
    if not text.replace(".", "").isdigit() or column.type == "date" or (column.is_time and not alone):
        return text
    if stem is None or column.settings.rename or not (stem or column in draft.key or column.role == "key"):
        what = " ".join(plain_words(column.settings.rename or column.name))
    else:
        what = " ".join(stem) if stem and not (alone and draft.settings.rename) else spoken(draft.name)
    return f"{what}{'' if has_han(what) else ' '}{text}".strip()


def _short_id(draft: Draft, node_id: str) -> str:
    return f"{spoken(draft.name)} {node_id}" if node_id.isdigit() else node_id


def _row(node: Node) -> str:
    return f"row {node.source.rpartition(':')[2].lstrip('#') or node.id}"


def give_labels(drafts: Sequence[Draft]) -> None:
    first: dict[str, Node] = {}
    shared: dict[str, list[Node]] = {}
    for node in (node for draft in drafts for node in draft.nodes):
        node.label = node.name
        if (other := first.setdefault(node.name, node)) is not node:
            shared.setdefault(node.name, [other]).append(node)
    cells, ranked = cache(Column.by_node), cache(qualifying_columns)

    def tell_apart(nodes: list[Node], said: tuple[str, ...]) -> Iterator[tuple[Node, tuple[str, ...]]]:
        best: dict[str, list[Node]] = {}
        for column in ranked(nodes[0].draft) if len(nodes) > 1 and len(said) < _MOST_QUALIFIERS else ():
            groups: dict[str, list[Node]] = {}
            for node in nodes:
                groups.setdefault(_qualifier(column, cells(column).get(node)), []).append(node)
            if len(groups.keys() - {""}) > max(len(best), 1):
                best = groups
            if len(best) == len(nodes):
                break
        for text, group in best.items():
            yield from tell_apart(group, (*said, text or _row(group[0])))
        if not best:
            yield from ((node, said if len(nodes) == 1 else (*said, _row(node))) for node in nodes)

    taken = first
    for nodes in shared.values():
        kinds: dict[Draft, list[Node]] = {}
        for node in nodes:
            kinds.setdefault(node.draft, []).append(node)
        for draft, group in kinds.items():
            for node, said in tell_apart(group, ()):
                noun = spoken(draft.name)
                noun = draft.name if sum(spoken(kind.name) == noun for kind in kinds) > 1 else noun
                unsaid = len(kinds) > 1 and not any(text.startswith(f"{noun} ") for text in said)
                parts = [noun] * unsaid + list(dict.fromkeys(said))
                node.label = f"{node.name} ({', '.join(parts)})"
                while node.label in taken:
                    parts.append(str(node.id))
                    node.label = f"{node.name} ({', '.join(parts)})"
                taken[node.label] = node


def qualifying_columns(draft: Draft) -> list[Column]:
    """Words and times tell more than codes, and codes more than figures."""

    def rank(column: Column) -> int:
        if column.role == "key" or (column.type != "link" and id_stem(column.heading) is not None):
            return 2
        if column.type == "link" or column.is_time:
            return 0
        return 3 if column.type != "text" else int(column.sample(1)[0][:1].isdigit()) * 3

    usable = [c for c in draft.shown if c not in draft.named_by and not c.many and c.type != "passage"]
    return sorted(usable, key=rank)[:_COLUMNS_TRIED]


def _qualifier(column: Column, entry: Entry | None) -> str:
    if entry is None or len(entry.shown) > _LONGEST_PART or "://" in entry.shown:
        return ""
    text = " ".join(entry.shown.replace("(", "").replace(")", "").split())
    bare = column.type == "yes-no" or (not column.is_time and not any(map(str.isalpha, text)))
    return f"{' '.join(plain_words(column.settings.rename or column.name))} {text}".strip() if bare else text
