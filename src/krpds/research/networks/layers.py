"""Small pieces that the selector's modules and the paper's models share."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

MASKED = -1e4  # a logit that softmax turns into zero, and that leaves an empty row finite


def mlp(inputs: int, hidden: int, outputs: int, dropout: float = 0.0) -> nn.Sequential:
    return nn.Sequential(
        nn.Linear(inputs, hidden), nn.ReLU(), nn.Dropout(dropout), nn.Linear(hidden, outputs)
    )


def pick(rows: Tensor, indices: Tensor) -> Tensor:
    """`rows` [B, X, D] at `indices` [B, Y], as [B, Y, D]."""
    batch, count, width = rows.shape
    flat = indices + count * torch.arange(batch, device=rows.device)[:, None]
    return rows.reshape(-1, width).index_select(0, flat.flatten()).view(batch, -1, width)


def pool(weights: Tensor, rows: Tensor) -> Tensor:
    """The sum of `rows` [B, X, D] under `weights` [B, X]."""
    return (weights[:, None] @ rows)[:, 0]


def padded(rows: Sequence[Sequence[int]], fill: int, device: torch.device) -> tuple[Tensor, Tensor]:
    """Rows of ids as [B, X], with X at least 1, and which of them are not padding."""
    length = max(1, *map(len, rows))
    ids = torch.tensor([[*row, *[fill] * (length - len(row))] for row in rows], device=device)
    lengths = torch.tensor([len(row) for row in rows], device=device)
    return ids, torch.arange(length, device=device) < lengths[:, None]


def attend(
    attention: nn.MultiheadAttention,
    entities: Tensor,
    values: Tensor,
    triples: Tensor,
    mask: Tensor,
    no_triple: Tensor,
) -> Tensor:
    """h_MHA of eq. 12: `entities` [B, K, D], weighed by their `values` in e_H, attend to `triples` [B, P, W].

    `no_triple` [1, 1, W] is always on offer, so that an empty history has a key.
    """
    memory = torch.cat([no_triple.expand(len(triples), -1, -1), triples], 1)
    ignored = nn.functional.pad(~mask, (1, 0), value=False)
    queries = entities * values[..., None]
    return pool(values, attention(queries, memory, memory, key_padding_mask=ignored, need_weights=False)[0])


class NameProjection(nn.Module):
    """Projects a name's vector. The TransD part starts at zero, so that it can join a trained model."""

    def __init__(self, encoder_width: int, transd_width: int, width: int) -> None:
        super().__init__()
        self.words = nn.Linear(encoder_width, width, bias=False)
        self.transd = nn.Parameter(torch.zeros(transd_width, width))

    def forward(self, names: Tensor) -> Tensor:
        words, transd = names[..., : self.words.in_features], names[..., self.words.in_features :]
        projected: Tensor = self.words(words * self.words.in_features**0.5) + transd @ self.transd
        return projected


class BiGRU(nn.Module):
    """A bidirectional GRU over right-padded sequences (eq. 3-5 and 9-11)."""

    def __init__(self, inputs: int, hidden: int) -> None:
        super().__init__()
        self.forwards = nn.GRU(inputs, hidden, batch_first=True)
        self.backwards = nn.GRU(inputs, hidden, batch_first=True)

    def forward(self, sequence: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        """Each step's state [B, P, 2 * hidden], and the two directions' final states [B, 2 * hidden]."""
        last = (mask.sum(1, keepdim=True) - 1).clamp(min=0)
        mirror = (last - torch.arange(mask.shape[1], device=mask.device)).clamp(min=0)
        ahead = self.forwards(sequence)[0]
        back = self.backwards(pick(sequence, mirror))[0]
        final = torch.cat([pick(ahead, last), pick(back, last)], -1)[:, 0] * mask[:, :1]
        return torch.cat([ahead, pick(back, mirror)], -1), final
