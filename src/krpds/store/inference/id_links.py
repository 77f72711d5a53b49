"""Links by id: declared foreign keys, and columns whose values are another table's keys."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from krpds.readers import headers
from krpds.store.inference.copies import drop_copies
from krpds.store.inference.draft import Column, Draft, Node
from krpds.store.inference.headings import (
    abbreviates,
    id_stem,
    is_plain_id,
    means,
    plain_words,
    spoken,
    stem_of,
    subject_of,
    without_id,
    words,
)
from krpds.store.inference.keys import counts_rows, is_serial
from krpds.store.inference.vocabulary import AGENTS, ENDS, PARENTS, PEOPLE, SUPERIORS
from krpds.text.keys import has_han

Index = Mapping[str, Node]
_NAMES_THE_TABLE = 4  # the weight of a heading that does


class Key(NamedTuple):
    draft: Draft
    column: Column
    nodes: Index  # by `id_form`


def id_form(text: str) -> str:
    """A data frame writes the id 3 as 3.0 where its column has a gap, and a spreadsheet writes 003 as 3."""
    form = text.removesuffix(".0").removeprefix("#")
    return (form.lstrip("0") or "0") if form.isdigit() else form.casefold()


def key_of(draft: Draft, column: Column) -> Key:
    """A value that several rows have identifies none."""
    nodes: dict[str, Node] = {}
    forms = ((id_form(entry.text), entry.node) for entry in column.written)
    for form in {form for form, node in forms if nodes.setdefault(form, node) is not node}:
        del nodes[form]
    return Key(draft, column, nodes)


def link_ids(drafts: Sequence[Draft]) -> None:
    tables = [draft for draft in drafts if not draft.of_triples]
    keys = [key_of(d, column) for d in tables for column in d.columns.values() if _can_be_key(column)]
    for draft in tables:
        for column in draft.shown:
            if column.reference and (declared := _declared(column.reference, tables)):
                make_link(draft, column, declared)
        for column in sorted(draft.shown, key=lambda column: words(column.heading)[-1:] != ("id",)):
            if column.entries and may_link(column) and (inferred := _inferred(draft, column, keys)):
                make_link(draft, column, inferred)


def _can_be_key(column: Column) -> bool:
    """People are often referred to by their e-mail address or their login."""
    account = "".join(words(column.heading)) in (
        "email",
        "emailaddress",
        "username",
        "login",
        "邮箱",
        "用户名",
    )
    return column.role == "key" or (account and column.unique)


def may_link(column: Column) -> bool:
    return (
        column.type in ("text", "number") and column.settings.type in ("", "link") and column.role != "alias"
    )


def _declared(reference: tuple[str, str], drafts: Sequence[Draft]) -> Key | None:
    table, heading = reference
    for draft in sorted(drafts, key=lambda draft: draft.table != table):
        if draft.table.casefold() == table.casefold():
            named = [c for c in draft.columns.values() if c.heading.casefold() == heading.casefold()]
            if columns := named if heading else draft.key:
                return key_of(draft, columns[0])
    return None


def _inferred(draft: Draft, column: Column, keys: Sequence[Key]) -> Key | None:
    """The one key with the best evidence. Small integers overlap by chance, so they need their heading."""
    sample = [id_form(text) for text in column.sample()]
    own_ids = column.role == "key" and is_plain_id(column.heading) and not column.settings.link
    if own_ids and (draft.has_ids or any(map(headers.marks_names, draft.columns))):
        return None
    found = []
    wanted, forms = column.settings.link, set(sample)
    for key in (key for key in keys if not key.nodes.keys().isdisjoint(forms)):
        if key.column is column or key.column.type == "link" or (wanted and wanted != key.draft.table):
            continue
        share = sum(form in key.nodes for form in sample) / len(sample)
        if (
            share >= (1 if own_ids else 0.2)
            and not is_rival(draft, column, key.draft)
            and not _owns(draft, column, key)
        ):
            weight = _heading_evidence(draft, column, key) or _role_evidence(draft, column, key, share)
            if weight and share >= _share_needed(column, weight):
                found.append(((weight, share, key.column in key.draft.key), key))
            elif share >= 0.9 and _are_distinctive(column, sample) and not _is_own(column, key):
                found.append(((0, share, key.column in key.draft.key), key))
    found.sort(key=lambda scored: scored[0], reverse=True)
    tied = len(found) > 1 and found[0][0] == found[1][0] and found[0][1].draft is not found[1][1].draft
    return found[0][1] if found and not tied else None


def _share_needed(column: Column, weight: float) -> float:
    """The plainer the heading, the more of its values the other table may lack."""
    if id_stem(column.heading) is not None:
        return 0.2 if weight >= _NAMES_THE_TABLE else 0.5
    return 0.5 if weight >= _NAMES_THE_TABLE and column.type == "text" else 0.8


def _heading_evidence(draft: Draft, column: Column, key: Key) -> int:
    stem, key_stem = stem_of(column.heading), stem_of(key.column.heading)
    is_id = id_stem(column.heading) is not None
    if not is_id and column.type == "number" and plain_words(column.heading) != stem:
        return 0  # "rooms" counts them
    if key.draft is draft and (PARENTS.within(stem) or SUPERIORS.within(stem)):
        people = PEOPLE.ends(draft.noun) or PARENTS.within(stem)
        return 2 * (is_id or not counts_rows(column)) if people else 0
    alike = words(column.heading) == words(key.column.heading)
    if (
        not is_id
        and column.type == "number"
        and stem != key.draft.noun
        and not (alike and is_serial(key.column))
    ):
        return 0
    if _is_own(column, key):
        return 0
    if stem and "".join(stem) == "".join(key.draft.noun):
        return _NAMES_THE_TABLE
    if means(stem, key.draft.noun):
        return 3
    if alike:
        return 0 if is_plain_id(column.heading) and key.column.sample(1)[0].isdigit() else 2
    if has_han(column.heading) and len(key.column.heading) > 1 and not key_stem:  # 领用人工号 and 工号
        return int(column.heading.endswith(key.column.heading) and not key.column.heading.endswith("编号"))
    return int(key.column in key.draft.key and means(stem, key_stem) and len(stem) >= len(key_stem))


def _role_evidence(draft: Draft, column: Column, key: Key, share: float) -> float:
    """An author or an owner is one of the people; a manager may be another row, if the rows form a tree."""
    stem = stem_of(column.heading)
    if share < 0.9 or key.column not in key.draft.key or _is_own(column, key):
        return 0
    if key.draft is draft:
        return 0.25 * (SUPERIORS.within(stem) and _forms_a_tree(column, key))
    if id_stem(column.heading) and ENDS.ends(stem):
        return 0.25
    counts = id_stem(column.heading) is None and plain_words(column.heading) != stem
    return 0.5 * (
        AGENTS.ends(stem[:-1] if stem[-1:] == ("to",) else stem)
        and PEOPLE.ends(key.draft.noun)
        and not counts
    )


def _forms_a_tree(column: Column, key: Key) -> bool:
    above = {entry.node: key.nodes.get(id_form(entry.text)) for entry in column.entries}
    rooted: set[Node] = set()
    for start in above:
        node: Node | None = start
        passed: set[Node] = set()
        while node and node not in rooted and above.get(node) is not node:
            if node in passed:
                return False
            passed.add(node)
            node = above.get(node)
        rooted |= passed
    return True


def _is_own(column: Column, key: Key) -> bool:
    """Whether the values only repeat their own rows' keys."""
    return all(key.nodes.get(id_form(entry.text)) is entry.node for entry in column.entries[:20])


def _owns(draft: Draft, column: Column, key: Key) -> bool:
    """Of two tables with one key, it belongs to the one that it is named after, or that has the names."""

    def claim(table: Draft, ids: Column) -> tuple[bool, bool, bool, int, int]:
        stem, named = stem_of(ids.heading) or table.noun, any(map(headers.marks_names, table.columns))
        return stem == table.noun, means(stem, table.noun), named, len(table.nodes), -table.nodes[0].id

    return _can_be_key(column) and claim(draft, column) >= claim(key.draft, key.column)


def _are_distinctive(column: Column, sample: Sequence[str]) -> bool:
    if all(form.isdigit() for form in sample):
        is_id = bool(id_stem(column.heading)) and column.role != "key"
        return is_id and len(sample) >= 3 and min(map(len, sample)) >= 4
    numbered = all(any(map(str.isdigit, form)) for form in sample)
    shortest = min(map(len, sample))
    needed = 3 - numbered - (shortest > 2)
    return column.type == "text" and shortest > 1 and len(sample) >= needed


def is_rival(draft: Draft, column: Column, target: Draft) -> bool:
    """Whether the column spells out a link that its table already has."""
    subject = subject_of(column.heading)
    links = (link for link in draft.shown if link.type == "link" and stem_of(link.heading) == subject)
    return any(target in link.targets() for link in links)


def make_link(draft: Draft, column: Column, key: Key) -> None:
    if column.many and all(id_form(entry.text) in key.nodes for entry in column.written):
        column.entries = column.written
    for entry in column.entries:
        entry.target = key.nodes.get(id_form(entry.text))
    if not any(entry.target for entry in column.entries):
        return
    column.type, column.role = "link", ""
    column.measure()
    name = without_id(column.heading)
    if (
        id_stem(name or column.heading) == ()
        or (key.column.heading == name and key.column.role != "key")
        or abbreviates(name.lower(), "".join(key.draft.noun))
    ):
        column.synonyms += [name] * bool(name and not is_plain_id(name))
        name = spoken(key.draft.name)
    drop_copies(draft, column, key.draft)
    if all(other.name != name for other in draft.shown):
        column.name = name
