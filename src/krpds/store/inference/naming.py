"""Which columns name a table's rows, or else tell them apart."""

from collections import Counter
from collections.abc import Sequence

from krpds.readers import headers
from krpds.store.inference.cells import keep_whole
from krpds.store.inference.draft import Column, Draft, combinations
from krpds.store.inference.headings import CAPTIONS, PEOPLE, id_stem, is_attribute, means, stem_of, words
from krpds.store.inference.keys import counts_rows, holds_codes, is_event
from krpds.text.keys import has_han

_BY_HEADING = 6  # a column that scores this much is a name whatever else the table has
_MOST_PARTS = 3
_LONGEST_NAME = 120  # on average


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
        as_words = all(column.type in ("text", "passage") for column in told)
        draft.named_by, draft.has_names = told, told == _person(told) or (len(told) == 1 and as_words)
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


def _name_records(draft: Draft, replacing: bool) -> None:
    for column in draft.named_by:
        keep_whole(column)
        column.role = "key" if column in draft.key else "name"
        column.is_name = len(draft.named_by) == 1 and not column.many
    cells = [column.by_node() for column in draft.named_by]
    for node in draft.nodes:
        parts = [by_node[node].text for by_node in cells if node in by_node]
        if parts and (replacing or not node.name):
            node.name = "".join(parts[::-1]) if all(map(has_han, parts)) else " ".join(parts)


def _inferred(draft: Draft, columns: Sequence[Column]) -> tuple[list[Column], bool]:
    if draft.of_edges:
        return list(columns[:2]), False
    texts = [column for column in columns if _may_name(column, draft)]
    scores = {column: _score(column, draft, texts) for column in texts}
    best = max(texts, key=scores.__getitem__, default=None)
    score = scores[best] if best else 0
    if score < 9 and (person := _person(texts)) and not is_event(draft):
        return person, True
    own_key = [column for column in draft.key if column in columns and not _is_plain_count(column)]
    series = [] if len(own_key) == 1 else _series(draft, columns, best if score >= _BY_HEADING else None)
    if series and (best is None or best in series or columns.index(best) > max(map(columns.index, series))):
        return series, False
    if best and score > 0:
        return [best], True
    return _telling(draft, columns), False


def _may_name(column: Column, draft: Draft) -> bool:
    if column.settings.link or column.type == "link" or 2 * column.filled < len(draft.nodes):
        return False
    if headers.name_column([column.heading]) is not None or headers.is_title(column.heading):
        return not (column.many and column.whole)
    if column.role or column.type not in ("text", "passage"):
        return False
    return not column.many or (not column.whole and column is draft.shown[0])


def _score(column: Column, draft: Draft, rivals: Sequence[Column]) -> float:
    """Positive for a column of names. An earlier column wins a tie."""
    heading, texts = words(column.heading), column.sample()
    variety = len({entry.text for entry in column.written}) / len(column.written)
    subject = tuple(word for word in heading if word not in ("name", "title"))
    nouns = [draft.noun, *(stem_of(key.heading) for key in draft.key[:1])]
    of_kind = any(subject and ("".join(subject) == "".join(noun) or noun[-1:] == subject) for noun in nouns)
    if is_event(draft) and draft.key and variety < 0.8:
        return 0
    if headers.name_column([column.heading]) is not None:
        return 10
    qualified = headers.is_qualified_name(column.heading)
    if of_kind or (qualified and any(means(subject, noun) or _begins(column, noun) for noun in nouns)):
        return 9 if qualified or not is_attribute(column.heading) or variety > 0.5 else 0
    earlier = [c for c in rivals[: rivals.index(column)] if _is_wordy(c.sample()) and c.unique]
    if headers.is_title(column.heading):
        job = any(words(other.heading)[-1:] in [(word,) for word in PEOPLE] for other in earlier)
        return 0 if job or variety <= 0.5 else 7 if not earlier or variety > 0.9 else 1
    caption = bool(heading) and heading[-1] in CAPTIONS
    if is_event(draft) and draft.key and not (caption and heading[-1] not in ("item", "product")):
        return 0
    if qualified and variety > 0.5 and not earlier:
        return _BY_HEADING
    first = column is next(
        (c for c in draft.shown if c.type in ("text", "passage", "link") and not c.role), None
    )
    if sum(map(len, texts)) > _LONGEST_NAME * len(texts) or not _is_wordy(texts) or id_stem(column.heading):
        return 0
    if (is_attribute(column.heading) or column.type == "passage") and not caption:
        keyed = [key for key in draft.key if not _is_plain_count(key) or draft.declared_key]
        if not first or any(key not in draft.shown[draft.shown.index(column) :] for key in keyed):
            return 0
    if variety < (0.55 if first else 0.8):
        return 0
    return 2 + variety + 0.3 * first + 0.2 * caption * (column.type == "text")


def _begins(column: Column, noun: Sequence[str]) -> bool:
    """As 酒店名称 begins with 酒店."""
    return bool(noun) and has_han(noun[-1]) and column.heading.startswith(noun[-1])


def _is_wordy(texts: Sequence[str]) -> bool:
    """Words, as against figures and addresses on the web."""

    def wordy(text: str) -> bool:
        letters = sum(map(str.isalpha, text[:100]))
        return letters > sum(map(str.isdigit, text[:100])) and "@" not in text and "://" not in text

    return 2 * sum(map(wordy, texts[:50])) > len(texts[:50])


def _person(columns: Sequence[Column]) -> list[Column]:
    """The columns of a given and a family name."""
    headings = [column.heading for column in columns]
    given = headers.find(headings, (*headers.GIVEN_NAMES, "fname", "first", "名"))
    family = headers.find(headings, (*headers.FAMILY_NAMES, "lname", "last", "姓"))
    return [] if given is None or family is None else [columns[given], columns[family]]


def _is_plain_count(column: Column) -> bool:
    return id_stem(column.heading) == () and counts_rows(column)


def _series(draft: Draft, columns: Sequence[Column], name: Column | None) -> list[Column]:
    """A thing and a time or variant, where most things have a row for each of several."""
    rows = len(draft.nodes)
    whole = [c for c in columns if not c.many and c.filled >= 0.9 * rows and c.role != "key"]
    thing = name or next((column for column in whole if column.type in ("text", "link")), None)
    if thing is None or thing.many:
        return []
    sizes = Counter(entry.target or entry.text for entry in thing.entries)
    if 2 * sum(size for size in sizes.values() if size > 1) <= rows:
        return []
    recurring = [c for c in whole if c is not thing and c.distinct > 1 and (c.is_time or c.distinct < rows)]
    times = [c for c in recurring if c.is_time and (c.distinct < rows or c.type == "number" or not name)]
    beside = [c for c in recurring if c.type in ("text", "link") and 3 * c.distinct <= 2 * rows][:1]
    beside = [c for c in beside if abs(columns.index(c) - columns.index(thing)) == 1]
    choices = [*([c] for c in times[:2]), beside, *([*beside, c] for c in times[:2])]
    return next(
        ([thing, *more] for more in choices if more and combinations(draft.nodes, [thing, *more]) == rows), []
    )


def _telling(draft: Draft, columns: Sequence[Column]) -> list[Column]:
    """The key, both ends of a link table, or the first few columns that tell the rows apart."""
    rows = len(draft.nodes)
    key = draft.key if all(column in columns for column in draft.key) else []
    links = [column for column in columns if column.type == "link" and not column.many]
    counted = not key or (counts_rows(key[0]) and len(key) == 1 and not is_event(draft))
    if counted and len(links) == 2 and combinations(draft.nodes, links) == rows:
        return links
    if key and not (counted and _is_plain_count(key[0]) and not draft.declared_key):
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
