"""The part of the graph that can be reached from an entity, at a cost that does not grow with the graph."""

from collections.abc import Collection, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from krpds.plan import Step
from krpds.store import Graph, Triple
from krpds.store.graph import one_hop

HOPS = 3
FAN_OUT = 6  # a relation with more values than this is stated, but not walked through
MAX_RELATIONS = 300
_MAX_FRONTIER = 16
_MAX_ROUTES = 100  # of each length
_MAX_LISTED = 200  # more than the recent turns can have said of one list

Route = tuple[tuple[str, bool], ...]  # each hop's relation, and whether it is inverse
Walk = tuple[Step, ...]


class Group(NamedTuple):
    """The triples that one hop from one entity leads over."""

    relation: str
    inverse: bool
    triples: Sequence[Triple]


class Neighbourhood(NamedTuple):
    steps: list[Step]
    far_walks: list[Walk]  # one for each route of two or three hops


def route_of(walk: Walk) -> Route:
    return tuple((step.triple.relation, step.inverse) for step in walk)


def groups(graph: Graph, name: str, passed_over: Collection[str] = ()) -> Iterator[Group]:
    for inverse, edges in ((False, graph.outgoing(name)), (True, graph.incoming(name))):
        wanted = (pair for pair in edges.items() if pair[0] not in passed_over)
        for relation, triples in islice(wanted, MAX_RELATIONS):
            if not (inverse and relation in graph.passage_relations):
                yield Group(relation, inverse, triples)


def explore(graph: Graph, start: str, passed_over: Collection[str] = ()) -> Neighbourhood:
    steps: list[Step] = []
    far_walks: list[Walk] = []
    expanded = set()
    frontier: list[Walk] = [()]
    for hop in range(HOPS):
        onward: list[Walk] = []
        by_route: dict[Route, Walk] = {}
        for walk in frontier:
            here = walk[-1].target if walk else start
            visited = {start, *(step.target for step in walk)}
            for group in groups(graph, here, passed_over):
                members = [Step(triple, group.inverse) for triple in group.triples[:FAN_OUT]]
                if here not in expanded:
                    steps += members
                longer = [(*walk, step) for step in members if step.target not in visited]
                if longer and _is_askable(longer[0]):
                    by_route.setdefault(route_of(longer[0]), longer[0])
                if len(group.triples) <= FAN_OUT:
                    onward += longer
            expanded.add(here)
        far_walks += sorted(by_route.values(), key=_inverse_hops)[:_MAX_ROUTES] if hop else []
        if hop < HOPS - 1:  # from a dead end, the only way is back
            frontier = _frontier(graph, onward)
            ends = (walk[-1] for walk in onward if _is_dead_end(graph, walk[-1].target))
            steps += [
                Step(end.triple, not end.inverse)
                for end in ends
                if end.triple.relation not in graph.passage_relations
            ]
    return Neighbourhood(steps, far_walks)


def _inverse_hops(walk: Walk) -> int:
    return sum(step.inverse for step in walk)


def _is_askable(walk: Walk) -> bool:
    """People ask along at most one inverse hop, and along three hops only if the later two go forward."""
    return _inverse_hops(walk) <= 1 and not (len(walk) == HOPS and _inverse_hops(walk[1:]))


def _is_dead_end(graph: Graph, name: str) -> bool:
    return name not in graph.entities and sum(map(len, graph.incoming(name).values())) == 1


def _frontier(graph: Graph, walks: list[Walk]) -> list[Walk]:
    """The walks worth extending, forward ones and those that reach entities first."""
    live = [walk for walk in walks if not _is_dead_end(graph, walk[-1].target)]
    live.sort(key=lambda walk: (walk[-1].target not in graph.entities, _inverse_hops(walk)))
    return live[:_MAX_FRONTIER]


def follow(graph: Graph, start: str, route: Route, named: Collection[str] | None = None) -> list[Walk]:
    """Every walk from `start` along `route`: where eq. 8 leaves mass, and how it got there.

    Given `named`, a last hop with very many ends reaches only the first of them and those named.
    """
    walks: list[Walk] = [()]
    for hop, (relation, inverse) in enumerate(route, 1):
        reached: dict[Triple, Walk] = {}
        for walk in walks:
            here = walk[-1].target if walk else start
            visited = {start, *(step.target for step in walk)} if walk else set()
            group = one_hop(graph, here, relation, inverse)
            if named is not None and hop == len(route) and len(group) > _MAX_LISTED:
                ends = ((name, here) if inverse else (here, name) for name in sorted(named))
                wanted = (
                    t for head, tail in ends for t in graph.between(head, tail) if t.relation == relation
                )
                group = [*group[:_MAX_LISTED], *wanted]
            for triple in group:
                step = Step(triple, inverse)
                if step.target not in visited:
                    reached.setdefault(triple, (*walk, step))
        walks = list(reached.values())
    return walks
