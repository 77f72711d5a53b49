import math
from random import Random

import pytest
import torch

from krpds import Graph
from krpds.reasoning.matrices import matrices
from krpds.reasoning.neighbourhood import explore, follow
from krpds.research.networks.traversal import Edges, reason, traverse


def edges_of(found):
    rows = [torch.tensor(part).long()[None] for part in (found.heads, found.relations, found.tails)]
    return Edges(*rows, torch.ones_like(rows[0], dtype=torch.bool))


def test_eq_8_against_a_hand_calculation():
    found = matrices([("a", "r", "b"), ("a", "s", "c"), ("d", "r", "c")])
    assert list(found.entities) == ["a", "b", "c", "d"]
    reached = reason(torch.tensor([[0.8, 0, 0, 0.2]]), torch.tensor([[0.75, 0.25]]), edges_of(found))
    # b gets 0.8 * 0.75, and c gets 0.8 * 0.25 + 0.2 * 0.75.
    norm = math.hypot(0.6, 0.35)
    assert reached[0].tolist() == pytest.approx([0, 0.6 / norm, 0.35 / norm, 0], abs=1e-5)


def test_eq_8_equals_its_form_with_sparse_matrices():
    found = matrices([("a", "r", "b"), ("b", "s", "c"), ("a", "s", "c"), ("c", "r", "a")])
    edges = edges_of(found)
    m_h, m_r, m_t = (torch.nn.functional.one_hot(part[0]).float().to_sparse() for part in edges[:3])
    e, r = torch.tensor([[0.5], [0.3], [0.2]]), torch.tensor([[0.9], [0.1]])
    expected = m_t.t() @ ((m_h @ e) * (m_r @ r))
    assert torch.allclose(reason(e.T, r.T, edges), (expected / expected.norm()).T, atol=1e-5)


def test_a_dead_end_gives_zeros_and_finite_gradients():
    relations = torch.tensor([[1.0]], requires_grad=True)
    reached = reason(torch.tensor([[0.0, 1.0]]), relations, edges_of(matrices([("a", "r", "b")])))
    reached.sum().backward()
    assert reached.tolist() == [[0, 0]]
    assert relations.grad.isfinite().all()


def mass_by_name(hops, start, weights):
    found = matrices(hops, first=[start])
    sequence = torch.tensor([[[hop[name] for name in (*found.relation_columns, "stay")] for hop in weights]])
    first = torch.zeros(1, len(found.entities))
    first[0, 0] = 1
    reached = traverse(first, sequence, edges_of(found))[0].tolist()
    return {name: mass for name, mass in zip(found.entities, reached, strict=True) if mass > 0}


@pytest.mark.parametrize("seed", range(20))
def test_the_local_traversal_equals_the_whole_graphs(seed):
    random = Random(seed)
    triples = [
        (f"e{random.randrange(60)}", random.choice("rst"), f"e{random.randrange(60)}") for _ in range(55)
    ]
    graph, start = Graph.from_triples(triples), triples[0][0]
    names = ["stay", *((relation, inverse) for relation in "rst" for inverse in (False, True))]
    weights = [{name: random.random() + 0.01 for name in names} for _ in range(3)]
    whole = [(t.head, (t.relation, False), t.tail) for t in graph]
    whole += [(t.tail, (t.relation, True), t.head) for t in graph]
    local = [(s.origin, (s.triple.relation, s.inverse), s.target) for s in explore(graph, start).steps]
    assert len(local) < len(whole)
    assert mass_by_name(local, start, weights) == pytest.approx(mass_by_name(whole, start, weights), abs=1e-5)


def test_a_hub_is_explored_in_part_and_followed_whole():
    graph = Graph.from_triples([("hub", "member", f"m{number}") for number in range(5000)])
    assert len(explore(graph, "hub").steps) < 10
    assert len(follow(graph, "hub", (("member", False),))) == 5000


def test_a_walk_does_not_return_to_where_it_has_been():
    graph = Graph.from_triples([("A", "author", "Ann"), ("B", "author", "Ann")])
    walks = follow(graph, "A", (("author", False), ("author", True)))
    assert [walk[-1].target for walk in walks] == ["B"]
