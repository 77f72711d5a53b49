"""Routes through a schema: listing, joining and reversing them."""

from collections.abc import Iterable, Sequence

from krpds.query.tree import MAX_HOPS
from krpds.store.schema import Hop, Relation, Schema

Route = tuple[Hop, ...]

_MAX_CHAINS = (40, 60, 120)  # of links, by length


def spelt(route: Route) -> tuple[str, ...]:
    return tuple(hop.step for hop in route)


def back(route: Route) -> Route:
    return tuple(Hop(hop.relation, not hop.inverse) for hop in reversed(route))


def joined(first: Route, second: Route) -> Route | None:
    """One after the other, less any hop that is at once taken back. None if that is too long."""
    while first and second and back(first[-1:]) == second[:1]:
        first, second = first[:-1], second[1:]
    return first + second if len(first) + len(second) <= MAX_HOPS else None


def ends_in(route: Route, root: str) -> tuple[str, ...]:
    """The kinds of the records at its end; none if it ends in values."""
    return route[-1].targets if route else (root,)


def is_dated(relation: Relation) -> bool:
    return relation.type == "date" or relation.is_year


def end_of_term(start: Relation, schema: Schema) -> Relation | None:
    """The column of dates or years that comes next after this one."""
    dated = [relation for relation in schema.kinds[start.kind].relations if is_dated(relation)]
    return dated[dated.index(start) + 1] if start in dated[:-1] else None


def routes(root: str, relations: Sequence[Relation]) -> list[Route]:
    """The routes from a kind over these relations, the shortest first. Earlier links are tried first."""
    links: dict[str, list[Hop]] = {}
    values: dict[str, list[Hop]] = {}
    for relation in relations:
        (links if relation.targets else values).setdefault(relation.kind, []).append(Hop(relation))
        for target in relation.targets:
            links.setdefault(target, []).append(Hop(relation, inverse=True))
    found: list[Route] = [()]
    chains: list[Route] = [()]
    for most in _MAX_CHAINS:
        found += _extended(chains, root, values)
        chains = [chain for chain in _extended(chains, root, links) if not _returns(chain)][:most]
        found += chains
    return found


def _extended(chains: Iterable[Route], root: str, hops: dict[str, list[Hop]]) -> list[Route]:
    onward = (
        (*chain, hop) for chain in chains for kind in ends_in(chain, root) for hop in hops.get(kind, ())
    )
    return list(dict.fromkeys(onward))


def _returns(chain: Route) -> bool:
    """Whether the last hop can lead only to where the one before began."""
    return len(chain) > 1 and chain[-2:-1] == back(chain[-1:]) and not chain[-1].to_many
