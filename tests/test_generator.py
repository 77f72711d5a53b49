import re
from dataclasses import replace
from random import Random

from krpds.reasoning.neighbourhood import follow
from krpds.reasoning.selector import ACTS
from krpds.research.corpora.generated.columns import widen
from krpds.research.corpora.generated.conversations import generate
from krpds.research.corpora.generated.material import LANGUAGES, load_material


def test_the_same_seed_gives_the_same_conversations():
    first, again, other = ([world.conversations for world in generate(2, 5, seed)] for seed in (1, 1, 2))
    assert first == again != other


def test_whole_domains_and_phrasings_are_held_out():
    training, held_out = load_material(False), load_material(True)
    assert len(training.domains) >= 30
    assert held_out.domains and not training.domains.keys() & held_out.domains.keys()
    for language in LANGUAGES:
        assert not set(training.talk[language]["chat"]) & set(held_out.talk[language]["chat"])


def test_every_domain_gives_filled_frames_and_true_labels():
    acts = set()
    for world in generate(2 * len(load_material(False).domains), 3, seed=0):
        for message, expected, _ in (
            turn for turns in world.conversations for turn in turns if turn.expected
        ):
            assert "{" not in message
            assert all(follow(world.graph, start, route) for start, route in expected.routes), message
            acts.add(expected.act)
    assert acts == set(ACTS)


def test_a_family_adds_columns_that_differ_in_one_word():
    material = load_material(False)
    kind, price = material.domains["toys"][0], next(f for f in material.families if "price" in f.replaces)
    widened = (widen(kind, replace(material, families=[price]), Random(seed)) for seed in range(20))
    added = next(found.chances for found in widened if found.chances)
    labels = [set(re.findall(r"\w+", a.words["en"]["labels"][0])) for a in added if a not in kind.attributes]
    assert len(labels) >= 3
    assert set.intersection(*labels) and len(set(map(frozenset, labels))) == len(labels)
