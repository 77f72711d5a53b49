"""The query, as one typed tree. Everything that asks for data builds one."""

import json
from collections.abc import Iterable, Iterator, Sequence
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from krpds.errors import KrpdsError

MAX_HOPS = 3
MAX_DEPTH = 20  # of lists and objects, one inside another
MAX_PARTS = 1000  # lists, objects and values
MAX_CHARACTERS = 50_000
_MAX_PLACE = 10**9

Path = Annotated[tuple[str, ...], Field(max_length=MAX_HOPS)]  # empty for the record itself
Function = Literal["count", "sum", "average", "least", "most"]
Op = Literal["=", "!=", "<", "<=", ">", ">=", "contains", "empty", "open"]


class Node(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", populate_by_name=True, allow_inf_nan=False)


class Record(Node):
    """One record among those that share a name, by the label that tells it apart."""

    record: str


class Condition(Node):
    """Some value at the end of `path` compares so with `value`; for `!=`, it has values and none is equal.

    A date is ISO text, whole or in part, and stands for all of its period: `2024-03`, or `--06-21` in any
    year. With `aggregate`, it is the figure over the path's ends that is compared.
    """

    path: Path = ()
    op: Op = "="
    value: "bool | int | float | str | Record | Query | None" = None
    unit: str = ""
    aggregate: Function | None = None


class AnyOf(Node):
    any: "tuple[Filter, ...]"


class AllOf(Node):
    all: "tuple[Filter, ...]"


class Not(Node):
    negated: "Filter" = Field(alias="not")


class Some(Node):
    """One record at the end of `path` meets all of `some`, whose paths start from it."""

    path: Path
    some: "tuple[Filter, ...]"


Filter = Condition | AnyOf | AllOf | Not | Some


class Figure(Node):
    """A figure over the records found, or over each group. A count of a path counts its distinct values."""

    aggregate: Function
    path: Path = ()


class Order(Node):
    """With `aggregate`: by each group's figure or, with no group, by each record's own over `path`."""

    path: Path = ()
    aggregate: Function | None = None
    descending: bool = False


class Query(Node):
    kind: str
    where: tuple[Filter, ...] = ()
    select: tuple[Path | Figure, ...] = ()
    distinct: bool = False  # the values selected, each once, in place of a row for each record
    group: Path | None = None
    per: Literal["year", "month"] | None = None  # of a group of dates
    having: tuple[Condition, ...] = ()  # on each group's figures
    order: Order | None = None
    limit: Annotated[int, Field(ge=1, le=_MAX_PLACE)] | None = None  # ties with the last row are kept
    offset: Annotated[int, Field(ge=0, le=_MAX_PLACE)] = 0  # within what `limit` leaves
    test: tuple[Filter, ...] | None = None  # yes or no: do the records meet these? If empty: are there any?

    def to_dict(self) -> dict[str, Any]:
        """As JSON would hold it, without the fields that are at their defaults."""
        return self.model_dump(mode="json", by_alias=True, exclude_defaults=True)

    @property
    def figures(self) -> list[Figure]:
        return [selected for selected in self.select if isinstance(selected, Figure)]

    @property
    def paths(self) -> list[tuple[str, ...]]:
        return [selected for selected in self.select if not isinstance(selected, Figure)]


for _node in (Condition, AnyOf, AllOf, Not, Some):
    _node.model_rebuild()


def conditions(filters: Iterable[Filter], start: tuple[str, ...] = ()) -> Iterator[Condition]:
    """Every condition at any depth, with its path from the query's kind. Inner queries are not entered."""
    for part in filters:
        match part:
            case Condition():
                yield part.model_copy(update={"path": start + part.path}) if start else part
            case Some():
                yield from conditions(part.some, start + part.path)
            case Not():
                yield from conditions([part.negated], start)
            case _:
                yield from conditions(part.any if isinstance(part, AnyOf) else part.all, start)


def options(part: Filter) -> list[Condition]:
    """The conditions of a filter that is one equality, or a choice of them on one path; else none."""
    parts = part.any if isinstance(part, AnyOf) else (part,)
    equal = [p for p in parts if isinstance(p, Condition) and p.op == "=" and not p.aggregate]
    alike = len(equal) == len(parts) and all(p.path == equal[0].path for p in equal)
    return equal if alike and not any(isinstance(p.value, Query) for p in equal) else []


def flattened(filters: Sequence[Filter]) -> list[Filter]:
    return [one for part in filters for one in (flattened(part.all) if isinstance(part, AllOf) else [part])]


def names_in(query: Query) -> list[str]:
    """The names, if the query's records are chosen by name alone."""
    where = flattened(query.where)
    named = options(where[0]) if len(where) == 1 else []
    return [name_of(condition) for condition in named if not condition.path]


def name_of(condition: Condition) -> str:
    """A condition's value as text."""
    value = condition.value
    return value.record if isinstance(value, Record) else as_text(value)


def as_text(value: object) -> str:
    return str(int(value)) if isinstance(value, float) and value.is_integer() else str(value)


def read_query(given: object) -> Query:
    """A query from JSON text or from the data that it parses to. One that is too large is refused."""
    if isinstance(given, Query):
        return given
    if isinstance(given, str | bytes):
        if len(given) > MAX_CHARACTERS:
            raise KrpdsError(f"a query may have {MAX_CHARACTERS:,} characters at most")
        try:
            given = json.loads(given)
        except (ValueError, RecursionError) as error:
            raise KrpdsError(f"the query is not JSON: {error}") from None
    if not isinstance(given, dict):
        raise KrpdsError('a query must be a JSON object, such as {"kind": "hotels"}')
    _check_size(given)
    try:
        return Query.model_validate(given)
    except ValidationError as error:
        raise KrpdsError(_first_fault(error, given)) from None


def _check_size(query: object) -> None:
    waiting, parts, characters = [(query, 1)], 1, 0
    while waiting:
        part, depth = waiting.pop()
        inner = [*part.values()] if isinstance(part, dict) else part if isinstance(part, list | tuple) else ()
        parts += len(inner)
        characters += len(part) if isinstance(part, str) else 0
        if depth > MAX_DEPTH or parts > MAX_PARTS or characters > MAX_CHARACTERS:
            raise KrpdsError(
                f"a query may have {MAX_PARTS:,} parts, {MAX_DEPTH} levels "
                f"and {MAX_CHARACTERS:,} characters at most"
            )
        if isinstance(part, str) and any(c == "\0" or "\ud800" <= c <= "\udfff" for c in part):
            raise KrpdsError("a query's text must be valid Unicode with no NUL")
        if part in ({"any": []}, {"all": []}):
            raise KrpdsError("`any` and `all` need a filter or more")
        if isinstance(part, int) and abs(part) >= 10**30:
            raise KrpdsError("a number in the query is too large")
        waiting += [(item, depth + 1) for item in inner]


def _first_fault(error: ValidationError, given: object) -> str:
    """pydantic reports a fault for each member of a union; keep that of the member which was meant."""
    faults = [(_place(fault["loc"], given), fault) for fault in error.errors()]
    place, fault = next((found for found in faults if found[0] is not None), faults[0])
    message = "there is no such field" if fault["type"] == "extra_forbidden" else fault["msg"]
    message = message.replace("tuple", "list").replace("Tuple", "List")
    return f"the query is invalid at {place or 'its top'!a:.100}: {message[0].lower()}{message[1:]}"


def _place(steps: Sequence[int | str], part: Any) -> str | None:
    """Where a fault lies, as `where.0.op`; None if it was found by reading a part as another type."""
    marks = {
        "any": "AnyOf",
        "all": "AllOf",
        "not": "Not",
        "some": "Some",
        "record": "Record",
        "kind": "Query",
    }
    place: list[str] = []
    for count, step in enumerate(steps, 1):
        if isinstance(step, int) and isinstance(part, list | tuple):
            part = dict(enumerate(part))
        if isinstance(part, dict) and step in part:
            part = part[step]
        elif isinstance(part, dict) and (count < len(steps) or place[-1:] == ["value"]):
            meant = next((marks[name] for name in part if name in marks), None)
            if step not in ([meant] if meant else ["Condition", "Figure"]):
                return None
            continue
        elif not isinstance(part, dict):
            continue
        place.append(str(step))
    return ".".join(place)
