"""The decoder's layers against transformers' MBart, whose weights and checkpoints they must read."""

import pytest
import torch
from transformers import MBartConfig
from transformers.models.mbart.modeling_mbart import MBartDecoderLayer, MBartEncoderLayer

from krpds.research.networks.blocks import Block

SIDES = {
    f"{side}_{name}": n
    for side in ("encoder", "decoder")
    for name, n in (("attention_heads", 2), ("ffn_dim", 24))
}
MASK = torch.tensor([[0, 0, 0, 0, 0], [0, 0, 0, -1e9, -1e9]])[:, None, None]


def pair(decoding):
    torch.manual_seed(0)
    config = MBartConfig(d_model=8, **SIDES)
    config._attn_implementation = "sdpa"
    theirs = (MBartDecoderLayer(config, 0) if decoding else MBartEncoderLayer(config)).eval()
    ours = Block(8, 2, 24, 0.1, decoding).eval()
    ours.load_state_dict(theirs.state_dict())
    return ours, theirs


@pytest.mark.parametrize("decoding", [False, True])
def test_the_parameters_are_in_the_order_that_an_optimiser_stored_them(decoding):
    ours, theirs = pair(decoding)
    assert list(dict(ours.named_parameters())) == list(dict(theirs.named_parameters()))


def test_encoding():
    ours, theirs = pair(False)
    states = torch.randn(2, 5, 8)
    assert torch.allclose(ours(states, MASK), theirs(states, MASK), atol=1e-5)


def test_decoding():
    ours, theirs = pair(True)
    states, memory = torch.randn(2, 3, 8), torch.randn(2, 5, 8)
    assert torch.allclose(ours(states, MASK, memory), theirs(states, None, memory, MASK), atol=1e-5)
