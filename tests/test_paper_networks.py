import json
import math
import shutil
from dataclasses import replace
from pathlib import Path
from random import Random

import pytest
import torch
from huggingface_hub import snapshot_download
from transformers import BartConfig, BartForConditionalGeneration, MBartForConditionalGeneration
from transformers.modeling_outputs import BaseModelOutput

from krpds import Graph, KrpdsError
from krpds.linking.inputs import Inputs
from krpds.research.paper.backbone import pretrained_bart, scratch_bart
from krpds.research.paper.model import PaperModel, Training, build_network
from krpds.research.paper.settings import PRESETS, PaperSettings
from krpds.research.paper.tokenising import character_tokeniser
from krpds.research.training.paper_spans import teach_spans
from krpds.research.training.presets import paper_recipe

GRAPH = Graph.from_triples(
    [("甲园", "周边", "乙馆"), ("乙馆", "周边", "丙寺"), ("丙寺", "门票", "40元"), ("甲园", "门票", "5元")]
)
FACTS = list(GRAPH)
BATCH = [
    Inputs(["甲园好吗", "很好", "周边有什么"], FACTS[:2], {"甲园": 1.0, "乙馆": 0.5}, ["甲园很好"], FACTS),
    Inputs(["门票"], [], {}, [], []),
]
REFERENCES = ["有乙馆很好", "5元"]
TINY = PaperSettings(backbone="scratch", width=16, layers=1, transd_width=8, gru_width=4, reply_tokens=12)


def tiny(preset, **changes):
    torch.manual_seed(0)
    settings = replace(TINY, preset=preset, **changes)
    tokeniser = character_tokeniser(["甲园乙馆丙寺周边门票405元好吗很有什么"] * 2)
    bart = None if settings.is_hred else scratch_bart(settings, tokeniser)
    network = build_network(settings, tokeniser, bart, GRAPH).eval()
    if preset == "paper":
        network.knowledge.entity_vectors.normal_()
        network.knowledge.relation_vectors.normal_()
    return network


def test_the_paper_preset_has_the_settings_of_section_4_2():
    recipe = paper_recipe("paper")
    model, fit = recipe.model, recipe.fit
    assert (model.transd_width, model.gru_width, model.hops, model.heads) == (200, 300, 3, 8)
    assert (model.beams, model.reply_tokens, recipe.batch_size) == (5, 150, 8)
    assert (fit.learning_rate, fit.weight_decay, model.backbone) == (5e-5, 0, "fnlp/bart-base-chinese")


def test_the_traversal_is_equation_8_with_dense_matrices():
    module = tiny("paper").knowledge
    known = module(BATCH)
    heads, relations, tails = (torch.nn.functional.one_hot(column).float() for column in module.ends)
    heads, tails = (
        torch.nn.functional.pad(m, (0, len(module.entities) - m.shape[1])) for m in (heads, tails)
    )
    entities = torch.tensor([BATCH[0].starts.get(name, 0.0) for name in module.entities])
    for hop in known.sequence[0, :, :-1]:
        entities = tails.T @ (heads @ entities * (relations @ hop))
        entities = entities / (entities.norm() + 1e-6)
    assert torch.allclose(known.reached[0], entities)
    assert known.reached[0].argmax() == module.entities["40元"]
    assert known.logits.shape == (2, len(GRAPH))


def test_the_loss_is_equation_13_plus_equation_15():
    network = tiny("paper")
    encoded = network.encode(BATCH)
    chances = encoded.triple_logits.sigmoid()
    chances[0, network.knowledge.rows[FACTS[0].bare]] *= -1
    triple_loss = -torch.where(chances < 0, -chances, 1 - chances).log().mean()
    total, tokens = network.surprise(encoded, REFERENCES)
    assert tokens == 5 + 2 + 2  # the characters and an end mark each
    assert torch.allclose(network(BATCH, REFERENCES, [FACTS[:1], []]), triple_loss + total / tokens)
    assert encoded.mask.sum(1).tolist() == [15 + 6 + 1, 4 + 0 + 1]  # [h_C; h_T; h_MHA]


@pytest.mark.parametrize("preset", PRESETS)
def test_padding_changes_neither_perplexity_nor_replies(preset):
    network = tiny(preset)
    together, alone = network.encode(BATCH), [network.encode([inputs]) for inputs in BATCH]
    apart = [network.surprise(encoded, [text]).total for encoded, text in zip(alone, REFERENCES, strict=True)]
    assert torch.allclose(network.surprise(together, REFERENCES).total, sum(apart), atol=1e-4)
    assert network.write(together) == [network.write(encoded)[0] for encoded in alone]


@pytest.mark.parametrize("preset", PRESETS)
def test_each_learns_two_replies_by_heart_and_keeps_them_in_its_folder(preset, tmp_path):
    network = tiny(preset)
    optimiser = torch.optim.Adam(network.parameters(), 0.03)
    for _ in range(50):
        optimiser.zero_grad()
        network(BATCH, REFERENCES, [FACTS[:1], []]).backward()
        optimiser.step()
    PaperModel(network, Training("", "toy", "gold", True, 0, 50, 50), GRAPH).save(tmp_path)
    loaded = PaperModel.load(tmp_path, Graph(reversed(FACTS))).network
    encoded = loaded.encode(BATCH)
    assert loaded.write(encoded) == REFERENCES
    if preset in ("paper", "hred-know"):
        assert next(iter(loaded.thoughts(encoded, BATCH)[0].ranked)) == FACTS[0]


def test_the_sum_of_equation_13_is_its_mean_times_the_triples():
    mean, summed = (tiny("paper", triple_sum=each) for each in (False, True))
    losses = [n.knowledge_loss(n.encode(BATCH), BATCH, [FACTS[:1], []]) for n in (mean, summed)]
    assert torch.allclose(losses[0] * len(GRAPH), losses[1])


def test_the_control_is_krp_ds_without_its_last_position():
    whole, control = tiny("paper", passage_mark=True), tiny("bart-passage", passage_mark=True)
    assert torch.equal(whole.encode(BATCH).memory[:, :-1], control.encode(BATCH).memory)


def test_flow_raises_only_the_triples_that_the_last_hop_crosses():
    plain, flowing = (tiny("paper", flow=each).knowledge for each in (False, True))
    start = [replace(BATCH[0], starts={"甲园": 1.0})]
    raised = (flowing(start).logits > plain(start).logits)[0].tolist()
    assert [t.bare for t, up in zip(plain.triples, raised, strict=True) if up] == [("丙寺", "门票", "40元")]


@pytest.mark.parametrize("words", [False, True])
def test_only_with_words_does_the_message_reach_the_triples(words):
    module = tiny("paper", words=words).knowledge
    asked = [module([replace(BATCH[0], texts=[text])]).logits for text in ("门票", "周边")]
    assert torch.equal(*asked) != words


def test_copying_says_the_best_triples_tail_and_not_the_one_that_it_learned():
    network, asked = tiny("paper", copying=True), BATCH[1:]
    rows, bias = network.knowledge.rows, network.knowledge.triple_layer.bias.data
    bias[rows["甲园", "门票", "5元"]] = 50
    optimiser = torch.optim.Adam(network.bart.parameters(), 0.03)
    for _ in range(40):
        optimiser.zero_grad()
        network.surprise(network.encode(asked), ["门票5元吗"]).total.backward()
        optimiser.step()
    bias[rows["丙寺", "门票", "40元"]] = 100
    assert network.write(network.encode(asked)) == ["门票40元吗"]


def test_a_bart_from_scratch_learns_to_copy_a_span_that_it_never_saw(tmp_path):
    characters = [chr(0x4E00 + number) for number in range(300)]
    settings = replace(TINY, preset="bart", width=64, dropout=0.0, context_tokens=16, passage_tokens=16)
    tokeniser = character_tokeniser(characters * 2)
    torch.manual_seed(0)
    network = build_network(settings, tokeniser, scratch_bart(settings, tokeniser), GRAPH)
    teach_spans(network.bart, settings, tokeniser, characters, 150, 0, tmp_path / "checkpoint")
    text = "".join(Random(0).sample(characters, 12))
    given, other = (network.encode([Inputs([each], [], {}, [], [])]) for each in (text, text[::-1]))
    assert network.surprise(given, [text[3:9]]).total < 0.6 * network.surprise(other, [text[3:9]]).total


@pytest.mark.parametrize("preset", ["paper", "bart-know", "hred-know"])
def test_a_version_1_folder_computes_what_it_did(preset):
    """The folders and their figures were written by release 0.1, from `tiny` and `BATCH`."""
    folder = Path(__file__).parent / "samples" / "paper-1"
    wanted = json.loads((folder / "computed.json").read_bytes())[preset]
    network = PaperModel.load(folder / preset, GRAPH).network
    assert network(BATCH, REFERENCES, [FACTS[:1], []]).item() == pytest.approx(wanted["loss"], abs=1e-4)
    encoded = network.encode(BATCH)
    assert network.write(encoded) == wanted["replies"]
    assert [*network.thoughts(encoded, BATCH)[0].ranked.values()] == pytest.approx(wanted["ranked"], abs=1e-4)


def generated_by_transformers(network, kind):
    whole = kind(network.bart.config).eval()
    whole.model.load_state_dict(network.bart.state_dict())
    whole.generation_config.forced_eos_token_id = None
    encoded, tokeniser = network.encode(BATCH), network.tokeniser
    rows = whole.generate(
        encoder_outputs=BaseModelOutput(last_hidden_state=encoded.memory),
        attention_mask=encoded.mask.long(),
        decoder_input_ids=torch.tensor([tokeniser.prompt] * len(BATCH)),
        decoder_start_token_id=tokeniser.specials.decoder_start,
        eos_token_id=tokeniser.specials.end,
        suppress_tokens=tokeniser.unspoken,
        num_beams=5,
        min_new_tokens=1,
        max_new_tokens=network.settings.reply_tokens,
        early_stopping=True,
        no_repeat_ngram_size=0,
    )
    ends = (tokeniser.specials.end, tokeniser.specials.pad)
    return [tokeniser.decode([token for token in row[2:] if token not in ends]) for row in rows.tolist()]


@torch.no_grad()
@pytest.mark.parametrize("seed", range(4))
def test_beam_search_gives_what_transformers_gives(seed):
    network = tiny("paper")
    torch.manual_seed(seed)
    for parameter in network.bart.parameters():
        parameter.normal_(std=0.5)
    assert network.write(network.encode(BATCH)) == generated_by_transformers(
        network, MBartForConditionalGeneration
    )


def write_chinese_bart(folder):
    """Chinese BART's configuration and kind of tokenizer, at a tiny size."""
    source = snapshot_download("google-bert/bert-base-chinese", allow_patterns=["vocab.txt"])
    torch.manual_seed(0)
    sizes = {"layers": 1, "attention_heads": 2, "ffn_dim": 16}
    config = BartConfig(
        vocab_size=21128,
        d_model=8,
        max_position_embeddings=512,
        pad_token_id=0,
        bos_token_id=101,
        eos_token_id=102,
        decoder_start_token_id=102,
        tokenizer_class="BertTokenizer",
        init_std=0.5,
        **{f"{side}_{name}": size for side in ("encoder", "decoder") for name, size in sizes.items()},
    )
    BartForConditionalGeneration(config).save_pretrained(folder)
    shutil.copy(f"{source}/vocab.txt", folder)
    return folder


def test_the_chinese_bart_path(tmp_path):
    settings = replace(TINY, backbone=str(write_chinese_bart(tmp_path / "backbone")))
    bart, tokeniser = pretrained_bart(settings)
    assert tokeniser.prompt == (102, 101)
    assert tokeniser.joined(["你", "好"], 9, keep_end=True) == [101, 872, 102, 1962, 102]
    assert 102 not in tokeniser.encode("[SEP]")
    assert tokeniser.decode(tokeniser.encode("电话010-88888888，8:30开门")) == "电话010-88888888，8:30开门"
    network = build_network(settings, tokeniser, bart, GRAPH)
    loss = network(BATCH, REFERENCES, [FACTS[:1], []])
    loss.backward()
    assert math.isfinite(loss.item()) and network.embeddings.grad.any()
    PaperModel(network, Training("", "toy", "gold", False, 0, 0, 0), GRAPH).save(tmp_path)
    loaded = PaperModel.load(tmp_path, GRAPH).network
    with torch.no_grad():
        wanted = generated_by_transformers(loaded, BartForConditionalGeneration)
        assert loaded.write(loaded.encode(BATCH)) == wanted


def test_a_backbone_that_is_only_a_pickle_is_refused(tmp_path):
    (tmp_path / "pytorch_model.bin").write_bytes(b"never read")
    with pytest.raises(KrpdsError, match=r"loads no pickles.*save_pretrained"):
        pretrained_bart(replace(TINY, backbone=str(tmp_path)))
