"""Links by name: columns whose values are the names of records."""

from collections.abc import Mapping, Sequence

from krpds.readers.reading import quoted
from krpds.store.inference.draft import Column, Draft, Node
from krpds.store.inference.headings import means, subject_of
from krpds.store.inference.id_links import id_form, is_rival, key_of, make_link, may_link
from krpds.store.inference.vocabulary import DETAILS, QUALITIES
from krpds.store.settings import SettingError
from krpds.text.keys import key, keys

Index = Mapping[str, Sequence[Node]]  # by the key of the name
_TOO_MANY_FOR_CHANCE = 4  # names


def link_names(drafts: Sequence[Draft]) -> None:
    named = [draft for draft in drafts if draft.has_names and draft.nodes]
    if any(draft.of_triples for draft in drafts):
        _link_triples(drafts, named)
    if all(draft.of_triples for draft in drafts) and not any(
        c.settings.link for d in drafts for c in d.shown
    ):
        return
    indexes = {draft: _index(draft) for draft in named}
    for draft in drafts:
        for column in draft.shown if draft.nodes else ():
            if column.type == "link" or column.is_name:
                continue
            if column.settings.link:
                _link_as_told(draft, column, drafts, indexes)
            elif column.type == "text" and may_link(column) and not column.role and not column.of_triples:
                forms = set(keys(column.sample()))
                sharing = (other for other, index in indexes.items() if not index.keys().isdisjoint(forms))
                scored = {other: _evidence(draft, column, other, indexes[other]) for other in sharing}
                best = sorted(scored.values(), reverse=True)
                if best and best[0] and best[:1] != best[1:2]:
                    _link(column, indexes[max(scored, key=scored.__getitem__)])


def _index(draft: Draft) -> Index:
    index: dict[str, list[Node]] = {}
    for name, node in zip(keys([node.name for node in draft.nodes]), draft.nodes, strict=True):
        index.setdefault(name, []).append(node)
    for node in draft.nodes if len(draft.named_by) == 2 or _are_inverted(draft) else ():
        first, _, rest = node.name.partition(", ") if ", " in node.name else node.name.rpartition(" ")
        index.setdefault(other := key(f"{rest} {first}"), [])
        if all(key(known.name) != other for known in index[other][:1]):
            index[other].append(node)
    index.pop("", None)
    return index


def _are_inverted(draft: Draft) -> bool:
    """As "Lee, Ann" is."""
    return all(node.name.count(", ") == 1 for node in draft.nodes[:20])


def _evidence(draft: Draft, column: Column, target: Draft, index: Index) -> float:
    """0 if the column is no link to the target, and more the better it fits."""
    sample = column.sample()
    hits = [text for text in sample if key(text) in index and not text.isdigit()]
    if 2 * len(hits) < len(sample) or is_rival(draft, column, target):
        return 0
    if target is draft and 2 * sum(e.text == e.node.name for e in column.entries) > len(column.entries):
        return 0
    share = len(hits) / len(sample)
    subject = subject_of(column.heading)
    if any(means(subject, noun) for noun in (target.noun, *(subject_of(c.heading) for c in target.named_by))):
        return 1 + share
    if target is draft and DETAILS.ends(subject) and subject[-1] not in ("to", "by"):
        return 0
    if QUALITIES.ends(subject):
        return share if target is not draft and share >= 0.9 and len(hits) >= _TOO_MANY_FOR_CHANCE else 0
    return share if share == 1 or (len(hits) >= 2 and (share > 0.6 or target is draft)) else 0


def _link(column: Column, index: Index) -> None:
    """A name that several records have stays a text."""
    nodes = {}
    texts = list({entry.text for entry in column.entries})
    for text, name in zip(texts, keys(texts), strict=True):
        if len(found := index.get(name, ())) > 1:
            found = [node for node in found if node.name == text]
        if len(found) == 1:
            nodes[text] = found[0]
    if nodes:
        for entry in column.entries:
            entry.target = entry.target or nodes.get(entry.text)
        column.type, column.role = "link", ""
        column.measure()


def _link_as_told(
    draft: Draft, column: Column, drafts: Sequence[Draft], indexes: Mapping[Draft, Index]
) -> None:
    """By the names, the key or the codes of the table, whichever fit most of the values."""
    target = next(other for other in drafts if other.table == (column.reference or [column.settings.link])[0])
    while target.joined_to:
        target = target.joined_to
    ids = [key_of(target, c) for c in target.columns.values() if c.role == "key" and c is not column]
    sample, names = column.sample(), indexes.get(target, {})
    hits = [sum(id_form(text) in found.nodes for text in sample) for found in ids]
    if max(hits, default=0) > sum(key(text) in names for text in sample):
        make_link(draft, column, ids[hits.index(max(hits))])
    else:
        _link(column, names)
    if column.type != "link":
        place = f"{quoted(column.heading)} of {quoted(draft.table)}"
        raise SettingError(f"no value of {place} is a name or a key in {quoted(target.table)}")


def _link_triples(drafts: Sequence[Draft], named: Sequence[Draft]) -> None:
    nodes: dict[str, Node | None] = {}
    for draft in named:
        for node in draft.nodes:
            nodes[node.name] = None if node.name in nodes else node
    for column in (column for draft in drafts for column in draft.shown if column.of_triples):
        if column.settings.type in ("", "link") and not column.role:
            targets = [entry.target or nodes.get(entry.text) for entry in column.entries]
            if 2 * targets.count(None) <= len(targets):
                column.type = "link"
                for entry, target in zip(column.entries, targets, strict=True):
                    entry.target = target
