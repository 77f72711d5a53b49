"""The query, as one typed tree. Everything that asks for data builds one."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

MAX_HOPS = 3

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
    having: tuple[Condition, ...] = ()  # on each group's figures
    order: Order | None = None
    limit: Annotated[int, Field(ge=1)] | None = None  # in an order, ties with the last row are kept
    offset: Annotated[int, Field(ge=0)] = 0
    test: tuple[Filter, ...] | None = None  # yes or no: do the records meet these? If empty: are there any?


for _node in (Condition, AnyOf, AllOf, Not, Some):
    _node.model_rebuild()
