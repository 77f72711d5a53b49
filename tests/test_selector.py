"""A tiny selector learns a tiny corpus, through the same steps as the shipped one."""

from random import Random

import pytest
import torch

from krpds import Graph, KrpdsError
from krpds.linking.linker import Linker
from krpds.messages import Turn
from krpds.reasoning.batch import texts_of
from krpds.reasoning.encoder import DEFAULT_ENCODER, shared_encoder
from krpds.reasoning.reasoner import Reasoner
from krpds.reasoning.selector import Selector
from krpds.reasoning.settings import SelectorSettings
from krpds.research.corpora.generated.conversations import Exchange, Generated
from krpds.research.corpora.generated.expected import Expected
from krpds.research.networks.selector import SelectorNetwork
from krpds.research.training.labels import generated_examples
from krpds.research.training.loop import FitSettings
from krpds.research.training.selector import selector_loss, train_selector

TINY = SelectorSettings(width=32, option_width=32, dropout=0.0)
QUESTIONS = {
    "How do I ring {}?": ("phone",),
    "Who runs {}?": ("owner",),
    "Where was the owner of {} born?": ("owner", "birthplace"),
}


def shops(names):
    triples = []
    for number, name in enumerate(names):
        owner = f"Owner {name[::-1]}"
        triples += [
            (name, "phone", f"555-01{number:02}"),
            (name, "owner", owner),
            (owner, "birthplace", f"Town{number}"),
        ]
    return Graph.from_triples(triples)


@pytest.fixture(scope="module")
def encoder():
    return shared_encoder(DEFAULT_ENCODER)


@pytest.fixture(scope="module")
def examples(encoder):
    names = ["Alder", "Birch", "Cedar"]
    exchanges = [Exchange("Hello", Expected("greet"), "Hello!")]
    for name in names:
        for frame, route in QUESTIONS.items():
            routes = ((name, tuple((relation, False) for relation in route)),)
            exchanges.append(Exchange(frame.format(name), Expected("answer", routes, (name,)), ""))
    found = list(
        generated_examples(Generated(shops(names), [[one] for one in exchanges]), encoder, Random(0))
    )
    encoder.encode(text for example in found for text in texts_of(example.inputs))
    return found


@pytest.fixture(scope="module")
def trained(examples, encoder, tmp_path_factory):
    torch.manual_seed(0)
    selector, folder = SelectorNetwork(TINY), tmp_path_factory.mktemp("selector")
    fit = FitSettings(epochs=80, learning_rate=5e-3, warmup_steps=5)
    train_selector(selector, examples, selector.name_vectors(encoder), fit, folder / "checkpoint")
    selector.save(folder)
    return folder


def plan(folder, encoder, graph, text):
    linker = Linker(graph)
    reasoner = Reasoner(graph, linker, Selector.load(folder), encoder)
    return reasoner.reason(linker.link([Turn(text, True)]), companion=False).plan("en")


@pytest.mark.parametrize(("frame", "route"), QUESTIONS.items())
def test_what_it_learned_holds_on_another_graph(trained, encoder, frame, route):
    (fact,) = plan(trained, encoder, shops(["Maple", "Rowan"]), frame.format("Rowan")).facts
    assert fact.steps[0].origin == "Rowan"
    assert tuple(step.triple.relation for step in fact.steps) == route


def test_it_learns_when_no_fact_is_needed(trained, encoder):
    assert plan(trained, encoder, shops(["Maple", "Rowan"]), "Hello").act == "greet"


def test_padding_changes_no_score(trained, examples, encoder):
    selector = SelectorNetwork.load(trained)
    names = selector.name_vectors(encoder)
    together = selector([example.inputs for example in examples], names)
    for row, example in enumerate(examples):
        alone, count = selector([example.inputs], names), len(example.options)
        assert torch.allclose(alone.acts[0], together.acts[row], atol=1e-2)
        assert torch.allclose(alone.ranks[0, :count], together.ranks[row, :count], atol=1e-2)


def test_the_triple_loss_reaches_the_relation_sequence_through_the_traversal(examples, encoder, monkeypatch):
    from krpds.research.networks import relations

    traverse, reached = relations.traverse, []

    def watched(*arguments):
        reached.append(traverse(*arguments))
        reached[0].retain_grad()
        return reached[0]

    monkeypatch.setattr(relations, "traverse", watched)
    selector = SelectorNetwork(TINY)
    selector_loss(selector, examples, selector.name_vectors(encoder)).backward()
    assert reached[0].grad.abs().sum() > 0
    assert all(p.grad.isfinite().all() for p in selector.parameters() if p.grad is not None)


def test_settings_that_do_not_fit_the_weights_are_refused_by_name(trained, tmp_path):
    for name in ("selector.json", "selector.safetensors"):
        (tmp_path / name).write_bytes((trained / name).read_bytes())
    described = tmp_path / "selector.json"
    described.write_text(described.read_text().replace('"option_width": 32', '"option_width": 64'))
    with pytest.raises(KrpdsError, match=r"selector\.json"):
        Selector.load(tmp_path)
