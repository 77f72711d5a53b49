"""A result that is a few stored facts, told as sentences: look-ups and chains."""

from collections.abc import Sequence

from krpds.plan import Choice, Step
from krpds.query.compiler_values import as_number
from krpds.query.result import Result, Row
from krpds.query.trails import Trail
from krpds.query.tree import Condition, Record, name_of
from krpds.query.walking import Reached
from krpds.store import Graph
from krpds.text.keys import key
from krpds.wording.phrases import WHOLE_LIST, Piece, Stored, names, outline, text_of
from krpds.wording.queries import QueryWords
from krpds.wording.speech import Words
from krpds.wording.templates import marked, sentences_of


def equals(value: Reached, condition: Condition, trail: Trail) -> bool:
    """Whether this is a value by which a record met a condition of equality."""
    wanted = condition.value
    if isinstance(wanted, Record):
        return value.text == wanted.record
    if value.number is not None and isinstance(wanted, str | int | float):
        return value.number == as_number(wanted, condition.unit, "=", trail[-1].relation)
    return value.date == wanted or key(name_of(condition)) in (key(value.shown), key(value.text))


def shows(label: str, text: str) -> bool:
    """Whether a label has a value in it, as "2010 Spring Fair" has its year."""
    return len(text) > 1 and names(label.casefold(), text.casefold())


def trimmed(steps: tuple[Step, ...]) -> tuple[Step, ...]:
    """A chain, without a last hop to a code or a year that the name before it already shows."""
    last = steps[-1]
    return steps[:-1] if steps[1:] and not last.inverse and shows(last.origin, last.target) else steps


def turned(steps: Sequence[Step]) -> tuple[Step, ...]:
    """The same chain, walked from its other end."""
    return tuple(Step(triple, not inverse) for triple, inverse in reversed(steps))


def told(
    words: QueryWords, graph: Graph, chains: Sequence[Sequence[Choice]], flags: Sequence[Reached]
) -> list[Words]:
    """Sentences for lists of facts. `flags` are those of the values that are known to mean yes or no."""
    truths = {value.steps[-1].triple: bool(value.number) for value in flags if value.number is not None}
    sentences = []
    for start in range(0, len(chains), WHOLE_LIST):  # an outline would cut the rest
        statements = marked(
            outline([fact for facts in chains[start : start + WHOLE_LIST] for fact in facts]), graph
        )
        for statement in statements.statements:
            if statement.single:
                statement.truth = truths.get(statement.targets[0].choices[0].triple)
        said = sentences_of(statements, words.language)
        sentences.append([_in_a_sentence(words, graph, piece) for piece in said])
    return sentences


def _in_a_sentence(words: QueryWords, graph: Graph, piece: Piece) -> Piece:
    """The row "Kenya, 1982" is "Kenya (1982)" here, where its comma would seem to end a clause."""
    if isinstance(piece, str) or piece.choices or ", " not in piece.text:
        return piece
    record, (first, *rest) = graph.store.labelled(piece.text), piece.text.split(", ")
    kind = words.schema.kinds[record.kind] if record else None
    if kind is None or kind.has_names or len(kind.named_by) != len(rest) + 1 or "(" in piece.text:
        return piece
    return Stored("".join(map(text_of, words.say("aside", thing=first, aside=", ".join(rest)))))


def selected(result: Result, row: Row) -> list[tuple[Trail, Sequence[Reached]]]:
    """The cells that were asked for, but for one that only repeats the record's name."""
    return [
        (column.trail, entry.values)
        for column, entry in zip(result.columns[1:], row.entries[1:], strict=True)
        if column.selected and not is_own_name(result, column.trail, entry.values, row)
    ]


def is_own_name(result: Result, trail: Trail, values: Sequence[Reached], row: Row) -> bool:
    """Whether a cell is the record's name, or one of the parts of "Kenya, 1982"."""
    if row.record is None or not len(trail) == len(values) == 1 or trail[0].inverse:
        return False
    kind = result.walker.schema.kinds[row.record.kind]
    part = not kind.has_names and len(kind.named_by) > 1
    return trail[0].relation.name in kind.named_by and (part or values[0].shown == row.record.name)


def fits_sentences(result: Result, rows: Sequence[Row]) -> bool:
    cells = (cell for row in rows for cell in selected(result, row))
    return all(len(values) <= WHOLE_LIST or len(trail) == 1 for trail, values in cells)


def row_sentences(
    words: QueryWords, graph: Graph, result: Result, row: Row, lead: tuple[Step, ...] = ()
) -> list[Words]:
    """A record's selected cells, after the chain that led to it, and then which of them are empty."""
    cells = selected(result, row)
    chains = [[Choice(lead + value.steps) for value in values] for _, values in cells if values]
    flags = [value for trail, values in cells if trail[-1].type == "yes-no" for value in values]
    sentences = told(words, graph, chains or ([[Choice(lead)]] if lead else []), flags)
    if row.record and (empty := [trail for trail, values in cells if not values]):
        sentences.append(
            words.empty(result.query.kind, empty, [_in_a_sentence(words, graph, Stored(row.record.label))])
        )
    return sentences
