"""Teach a BART from scratch to copy a span of its input, which a pretrained one knows already.

Axes: W width, H a head's width, F frequencies.
"""

from collections.abc import Sequence
from pathlib import Path
from random import Random
from typing import Any

import torch
from torch import Tensor

from krpds.research.paper.backbone import Bart
from krpds.research.paper.bart_network import BartNetwork
from krpds.research.paper.network import Encoded
from krpds.research.paper.settings import PaperSettings
from krpds.research.paper.tokenising import Tokeniser
from krpds.research.training.loop import FitSettings, fit

_LOOKS_BACK = (1, 2, 1)  # how far, for each of the first layer's first heads
_FIRST_LENGTH = 12
_GROWTH = 1.015  # of the inputs' length, each step
_BATCH_TOKENS = 384
_LEAST_BATCH = 8
_LONGEST_SPAN = 32
_LONGEST_PIECE = 16


def teach_spans(
    bart: Bart,
    settings: PaperSettings,
    tokeniser: Tokeniser,
    texts: Sequence[str],
    steps: int,
    seed: int,
    checkpoint: Path,
) -> None:
    """An input is pieces of `texts` and stray characters in a new order, so it cannot be learned by heart."""
    _start_copying(bart)
    network, text = BartNetwork(settings, tokeniser, bart), "".join(texts)
    characters = sorted(set(text))
    longest = max(settings.context_tokens, settings.passage_tokens)

    def example(length: int, random: Random) -> tuple[list[int], str]:
        source = ""
        while len(source) < length:
            at = random.randrange(len(text))
            source += text[at : at + random.randint(1, _LONGEST_PIECE)]
            source += "".join(random.choices(characters, k=random.randint(0, 4)))
        size = min(length // 2, _LONGEST_SPAN)
        start = random.randint(0, length - size)
        return tokeniser.joined([source[:length]], longest, keep_end=False), source[start : start + size]

    def loss(step: int) -> Tensor:
        random = Random(f"{seed}/{step}")
        most = max(_FIRST_LENGTH, min(longest - 2, int(_FIRST_LENGTH * _GROWTH ** min(step, 1000))))
        length = random.randint(most // 2, most)
        pairs = [example(length, random) for _ in range(max(_LEAST_BATCH, _BATCH_TOKENS // length))]
        encoded = Encoded(*network.read([ids for ids, _ in pairs]))
        surprise = network.surprise(encoded, [span for _, span in pairs])
        return surprise.total / surprise.tokens

    how = FitSettings(epochs=1, learning_rate=2e-3, warmup_steps=30, weight_decay=0.0, seed=seed)
    fit(network, lambda _: range(steps), loss, how, checkpoint, "spans", data_id=text)


@torch.no_grad()
def _start_copying(bart: Bart) -> None:
    """Weights from which copying is quickly learned. To copy is to find the place that follows the tokens
    just written, so some heads start by looking back, and the cross-attention passes on what it finds.

    The last H elements of a state hold the position, as F sines and cosines, and the others hold the token.
    """
    sides: list[Any] = [bart.encoder, bart.decoder]  # a module's parts have no static types
    width, head = bart.shared.embedding_dim, sides[0].layers[0].self_attn.head_dim
    frequencies = 0.9 * torch.pi * 150 ** -(torch.arange(head // 2) / (head // 2))
    size, scale = 2 * len(frequencies), 1.1 * width**-0.5
    place = slice(width - size, width)
    bart.shared.weight.normal_(0, scale)[:, place] = 0
    for side in sides:
        positions, attention = side.embed_positions.weight.zero_(), side.layers[0].self_attn
        angles = torch.arange(len(positions))[:, None] * frequencies
        positions[:, place] = 2**0.5 * scale * torch.cat([angles.sin(), angles.cos()], 1)
        for number, back in enumerate(_LOOKS_BACK):
            cos, sin = (back * frequencies).cos().diag(), (back * frequencies).sin().diag()
            turn = torch.cat([torch.cat([cos, -sin], 1), torch.cat([sin, cos], 1)])
            rows = slice(number * head, number * head + size)
            attention.q_proj.weight[rows].zero_()[:, place] = 2 * turn
            attention.k_proj.weight[rows].zero_()[:, place] = 2 * torch.eye(size)
        attention.v_proj.weight.mul_(2)
        attention.out_proj.weight.mul_(2)
    for layer in sides[1].layers:
        layer.encoder_attn.v_proj.weight.copy_(1.5 * torch.eye(width))
        layer.encoder_attn.out_proj.weight.copy_(1.5 * torch.eye(width))
