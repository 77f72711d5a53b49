"""Records that are one thing, because their names or ids coincide: in two tables, or a table and triples."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

from krpds.readers import headers
from krpds.readers.reading import quoted
from krpds.store.inference.cells import apply_type
from krpds.store.inference.draft import Column, Draft, Entry, Node
from krpds.store.inference.headings import id_stem, means, plain_words, words
from krpds.store.inference.keys import counts_rows, is_event
from krpds.store.inference.naming import give_up_names
from krpds.store.inference.vocabulary import ASPECTS, PEOPLE
from krpds.text.keys import key, keys

Same = Mapping[Node, Node]  # a record that goes: the one that takes its facts


def join_by_name(drafts: Sequence[Draft]) -> None:
    named = [draft for draft in drafts if draft.has_names and draft.nodes]
    if len(named) < 2:
        return
    indexes = {draft: _index(draft) for draft in named}
    for draft in list(named):
        own = set(keys([node.name for node in draft.nodes[:: len(draft.nodes) // 200 + 1]]))
        sharing = (host for host in named if host is not draft and not indexes[host].keys().isdisjoint(own))
        if any(_refers_to(draft, host, indexes[host]) for host in sharing):
            give_up_names(draft)
            named.remove(draft)
    gone: dict[Node, Node] = {}
    hosts: list[Draft] = []
    for draft in sorted(named, key=lambda draft: (draft.of_triples, not draft.key, -len(draft.nodes))):
        for host in hosts:
            names = indexes[host]
            if names.keys().isdisjoint(indexes[draft].keys()):
                continue
            same = {node: names[name] for name, node in indexes[draft].items() if name in names}
            same = {node: kept for node, kept in same.items() if node not in gone}
            if same and (draft.of_triples or _are_one(draft, host, same)):
                _join(draft, host, same)
                gone.update(same)
                indexes[host] = _index(host)
                if not draft.nodes:
                    break
        else:
            hosts.append(draft)
    for column in (column for draft in drafts for column in draft.shown if gone):
        for entry in column.entries:
            if entry.target in gone:
                entry.target = gone[entry.target]


def join_by_link(drafts: Sequence[Draft]) -> None:
    """A table with one row for each of another's records, and no identity of its own, is more columns."""
    linked_to = {target for d in drafts for c in d.shown if c.type == "link" for target in c.targets()}
    for draft in drafts:
        if not draft.nodes or draft.has_names or draft.key or draft in linked_to or is_event(draft):
            continue
        if draft.declared_key or not draft.shown or draft.named_by != draft.shown[:1]:
            continue
        link, *rest = draft.shown
        if link.type != "link" or link.reference:
            continue
        same = {entry.node: entry.target for entry in link.entries if entry.target}
        if len(link.targets()) != 1 or not link.unique or len(same) < len(draft.nodes):
            continue
        host = link.targets().pop()
        apart = (
            not rest or all(c.type == "link" for c in rest) or any(c.heading in host.columns for c in rest)
        )
        twin = any(c.type == "link" and host in c.targets() for c in rest)
        if not apart and not twin and 2 * len(same) > len(host.nodes):
            _join(draft, host, same)


def _index(draft: Draft) -> dict[str, Node]:
    """The records whose names are theirs alone."""
    names = [(key(node.name), node) for node in draft.nodes]
    counts = Counter(name for name, _ in names)
    return {name: node for name, node in names if name and counts[name] == 1}


def _refers_to(draft: Draft, host: Draft, names: Mapping[str, Node]) -> bool:
    """Whether the rows are about the host's records, as visits are about patients, some of them twice."""
    if len(draft.named_by) != 1 or draft.settings.name or is_event(host):
        return False
    column = draft.named_by[0]
    if not _holds_names(column, names):
        return False
    subject, hosts = _subject(draft), _subject(host)
    before = draft.shown[: draft.shown.index(column)]
    if any(other.type == "text" and not other.role and _holds_names(other, names) for other in before):
        return True  # the second of two ends
    if draft.key and subject and hosts and not any(means(subject, noun) for noun in (hosts, draft.noun)):
        return True  # a train's destination
    return not (column.unique and not is_event(draft)) and (not draft.key or means(subject, host.noun))


def _holds_names(column: Column, names: Mapping[str, Node]) -> bool:
    sample = column.sample()
    return sum(key(text) in names for text in sample) > 0.8 * len(sample)


def _are_one(draft: Draft, host: Draft, same: Same) -> bool:
    if 2 * len(same) <= min(len(draft.nodes), len(host.nodes)) or is_event(draft) != is_event(host):
        return False
    if (draft.has_ids and host.has_ids) or (draft.declared_key and host.declared_key):
        return False
    one, other = _subject(draft), _subject(host)
    if (one and other and not means(one, other)) or _share_words_by_chance(draft, host, same):
        return False
    for column in (*draft.shown, *host.shown):
        other_half = host if column.entries[0].node.draft is draft else draft
        if column.type == "link" and other_half in column.targets() and not _is_identity(column, same):
            return False
    for column in draft.shown:
        rival = host.columns.get(column.heading)
        if rival and not column.is_name and not (counts_rows(column) and id_stem(column.heading) == ()):
            held = {node: key(entry.text) for node, entry in rival.by_node().items()}
            pairs = [(held[same[n]], key(e.text)) for n, e in column.by_node().items() if same.get(n) in held]
            if 2 * sum(mine != theirs for mine, theirs in pairs) > len(pairs):
                return False
    return True


def _share_words_by_chance(draft: Draft, host: Draft, same: Same) -> bool:
    """Meeting rooms may be named after planets. Each table is then called after its own kind of thing."""

    def lists_things(table: Draft) -> bool:
        plural = table.noun[-1:] != plain_words(table.table)[-1:] and not table.table[-1].isdigit()
        said = {word for column in table.shown if not column.is_name for word in words(column.heading)}
        return plural and bool(table.noun) and table.noun[-1] not in ASPECTS | said

    alike = means(draft.noun, host.noun) or (PEOPLE.ends(draft.noun) and PEOPLE.ends(host.noun))
    short = 2 * sum(" " in node.name for node in same) < len(same)
    return short and not alike and lists_things(draft) and lists_things(host) and not _subject(draft)


def _subject(draft: Draft) -> tuple[str, ...]:
    """What the heading of the names says that they name."""
    if len(draft.named_by) != 1 or headers.name_column([draft.named_by[0].heading]) is not None:
        return ()
    return tuple(word for word in words(draft.named_by[0].heading) if word not in ("name", "title", "item"))


def _is_identity(column: Column, same: Same) -> bool:
    """Whether a link leads from each record to its own other half."""
    linked = [entry for entry in column.entries if entry.node in same]
    return bool(linked) and all(entry.target is same[entry.node] for entry in linked)


def _join(draft: Draft, host: Draft, same: Same) -> None:
    """All of a table joins its host; of triples, only the records that the host has."""
    staying = [node for node in draft.nodes if node not in same]
    if not draft.of_triples:
        if len(draft.nodes) >= 0.8 * len(host.nodes):
            host.synonyms += [draft.name, *draft.settings.synonyms]
        for node in staying:
            node.draft = host
        host.nodes += staying
        draft.joined_to, draft.fate, staying = host, f"more columns of {quoted(host.name)}", []
    for column in draft.shown:
        moved = [replace(e, node=same.get(e.node, e.node)) for e in column.entries]
        moved = [entry for entry in moved if entry.node.draft is host]
        if column.is_name and len(host.named_by) == 1:
            new = [entry for entry in column.entries if entry.node not in same]
            host.named_by[0].entries = host.named_by[0].entries + new
            host.named_by[0].measure()
        elif moved and not column.is_name and not (column.type == "link" and _is_identity(column, same)):
            _absorb(host, column, moved, draft.name)
        if draft.of_triples:
            column.entries = [entry for entry in column.entries if entry.node not in same]
    draft.nodes = staying


def _absorb(host: Draft, column: Column, entries: list[Entry], table: str) -> None:
    rival = host.columns.get(column.heading)
    if rival is None or rival.settings.hide or rival.role == "key" or rival.is_name:
        if rival and rival.settings.hide:
            return
        if rival and {(e.node, e.text) for e in entries} <= {(e.node, e.text) for e in rival.entries}:
            return
        name = column.name if rival is None else f"{column.name} ({table})"
        added = replace(column, name=name, entries=entries, written=entries)
        added.measure()
        host.add(added)
        return
    held = {(entry.node, key(entry.text)) for entry in rival.entries}
    rival.entries = rival.entries + [entry for entry in entries if (entry.node, key(entry.text)) not in held]
    rival.whole = True
    apply_type(rival)
