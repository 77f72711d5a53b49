import json
import math

import numpy as np
import pytest
import torch
from scripted import invoke

from krpds import KrpdsError
from krpds.research.commands.eval import evaluate
from krpds.research.corpora.benchmarks import LinkBenchmark, load_link_benchmark
from krpds.research.evaluation.link_prediction import evaluate_transd, rank_links
from krpds.research.paper.transd import TransD
from krpds.research.training.transd import NegativeSampler, TransDSettings, train_transd

HOMES = [(f"person{n}", "lives_in", f"town{n % 4}") for n in range(24)]
JOBS = [(f"person{n}", "works_at", f"mill{n % 4}") for n in range(24)]
SMALL = TransDSettings(width=16, epochs=60, learning_rate=0.03)


def test_the_distance_matches_a_hand_calculation():
    model = TransD(2, 1, 2)
    tables = {
        "entities": [[1.0, 2.0], [0.0, 5.0]],
        "entity_projections": [[0.0, 1.0], [7.0, 0.0]],
        "relations": [[-3.0, 0.0]],
        "relation_projections": [[1.0, 1.0]],
    }
    model.load_state_dict({name: torch.tensor(rows) for name, rows in tables.items()})
    # h⊥ = normalise((1, 2) + 2 (1, 1)) = (0.6, 0.8); t⊥ = normalise((0, 5) + 0) = (0, 1); r = (-1, 0)
    assert model(torch.tensor([[0, 0, 1], [1, 0, 0]])).tolist() == pytest.approx([0.4 + 0.2, 1.6 + 0.2])


def test_the_fast_forms_equal_the_plain_one():
    torch.manual_seed(0)
    model = TransD(5, 2, 8)
    every, triple = torch.arange(5), torch.tensor([[3, 1, 4]])
    heads = model(torch.tensor([[entity, 1, 4] for entity in range(5)]))
    tails = model(torch.tensor([[3, 1, entity] for entity in range(5)]))
    torch.testing.assert_close(model.to_every_entity(triple[:, 2], 1, True)[0], heads)
    torch.testing.assert_close(model.to_every_entity(triple[:, 0], 1, False)[0], tails)
    as_head = every % 2 == 0
    torch.testing.assert_close(
        model.replaced(triple, every[None], as_head[None])[0], heads.where(as_head, tails)
    )


def test_negatives_are_false_and_mostly_replace_the_side_with_one_answer():
    triples = np.array([(0, 0, tail) for tail in range(1, 5)])  # 4 tails a head, 1 head a tail
    drawn = NegativeSampler(triples, 10, 1).sample(triples, 500, np.random.default_rng(0))
    assert drawn.as_head.mean() == pytest.approx(4 / 5, abs=0.03)
    assert drawn.false.mean() > 0.99
    assert set(drawn.entities[drawn.false & drawn.as_head]) == set(range(1, 10))
    assert set(drawn.entities[drawn.false & ~drawn.as_head]) == {0, 5, 6, 7, 8, 9}


def test_a_graph_with_no_false_triple_trains_without_hanging(tmp_path):
    trained = train_transd([("a", "is", "a")], TransDSettings(width=4, epochs=1), tmp_path / "checkpoint")
    assert math.isclose(trained.entity_vectors.norm(), 1, abs_tol=1e-5)


def test_ranks_are_filtered_and_ties_are_not_wins():
    def distances(known, relation, as_head):
        return torch.tensor([[5.0] * 5 if as_head else [9.0, 3.0, 1.0, 2.0, 3.0]])

    result = rank_links(distances, np.array([(0, 0, 1)]), np.array([(0, 0, 1), (0, 0, 2)]))
    # Tail: entity 2 is true and filtered out, 3 is nearer and 4 ties, so the rank is 2 or 3.
    assert (result.tail.hits_at_1, result.tail.hits_at_3) == (0, 1)
    assert result.tail.mrr == pytest.approx((1 / 2 + 1 / 3) / 2)
    assert (result.head.hits_at_1, result.head.hits_at_3) == pytest.approx((1 / 5, 3 / 5))
    assert (result.both.hits_at_3, result.both.queries) == (pytest.approx(0.8), 2)


def test_it_predicts_links_that_it_was_not_shown(tmp_path):
    benchmark = LinkBenchmark("towns", {"train": HOMES + JOBS[4:], "test": JOBS[:4]})
    assert evaluate_transd(benchmark, "test", SMALL, tmp_path / "checkpoint").both.hits_at_3 >= 0.85


def test_training_is_seeded_and_refuses_another_graphs_checkpoint(tmp_path):
    settings = TransDSettings(width=8, epochs=2)
    first = train_transd(HOMES, settings, tmp_path / "first")
    second = train_transd(HOMES[::-1], settings, tmp_path / "second")
    assert (first.entities[-1], first.relations) == ("town3", ("lives_in",))
    assert first.entity_vectors.shape == (28, 8) and first.entity_vectors.equal(second.entity_vectors)
    with pytest.raises(KrpdsError, match="other data"):
        train_transd(JOBS, settings, tmp_path / "first")


def test_openke_files_are_head_tail_relation_after_a_count(tmp_path):
    (tmp_path / "fb15k237").mkdir()
    for split in ("train", "valid", "test"):
        (tmp_path / f"fb15k237/{split}2id.txt").write_text("1\n4 5 0\n")
    assert load_link_benchmark(tmp_path, "fb15k237").splits["test"] == [("4", "0", "5")]
    for content, cause in (("2\n4 5 0\n", ":1: expected the count"), ("1\n4 5\n", ":2: expected 3 fields")):
        (tmp_path / "fb15k237/test2id.txt").write_text(content)
        with pytest.raises(KrpdsError, match=cause):
            load_link_benchmark(tmp_path, "fb15k237")


def test_the_command_trains_ranks_and_removes_its_checkpoint(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "umls").mkdir()
    for split, triples in (("train", HOMES), ("valid", JOBS[:1]), ("test", JOBS[1:4])):
        (tmp_path / f"umls/{split}.txt").write_text("\n".join(map("\t".join, triples)))
    arguments = "transd", "--data", tmp_path, "--epochs", 1
    assert json.loads(invoke(evaluate, *arguments, "--json").stdout)["both"]["queries"] == 6
    assert "Tails (2)" in invoke(evaluate, *arguments, "--limit", 2).stdout
    assert list((tmp_path / "runs").iterdir()) == []
