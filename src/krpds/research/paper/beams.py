"""Beam search for HRED and BART alike. A reply that is finished leaves the batch.

It gives what transformers' `generate` gives with `early_stopping=True`, and blocks no repeated n-gram.

Axes: B replies, K beams, V vocabulary.
"""

from typing import Protocol

import torch
from torch import Tensor

from krpds.research.paper.tokenising import Tokeniser


class Stepper(Protocol):
    def step(self, tokens: Tensor, parents: Tensor) -> Tensor:
        """Logits [B, K, V] after `tokens` [B, K], each of which continues the beam in `parents` [B, K]."""

    def keep(self, rows: Tensor) -> None:
        """Forget the other replies."""


@torch.no_grad()
def beam_search(
    stepper: Stepper, tokeniser: Tokeniser, count: int, beams: int, length: int, device: torch.device
) -> list[list[int]]:
    """For each of `count` replies, the ids with the best mean log-probability. None is empty."""
    end = tokeniser.specials.end
    replies = torch.arange(count, device=device)
    parents = torch.zeros(count, beams, dtype=torch.long, device=device)
    for token in tokeniser.prompt:
        logits = stepper.step(torch.full_like(parents, token), parents)
    scores = torch.full((count, beams), -torch.inf, device=device)
    scores[:, 0] = 0  # the beams are all alike, so one speaks for them
    written = parents.new_zeros(count, beams, 0)
    finished: list[list[tuple[float, list[int]]]] = [[] for _ in range(count)]
    for size in range(1, length + 1):
        chances = logits.float().log_softmax(-1)
        chances[..., tokeniser.unspoken + [end] * (size == 1)] = -torch.inf
        scores, best = (scores[..., None] + chances).flatten(1).topk(2 * beams)
        parents, tokens = best // chances.shape[2], best % chances.shape[2]
        written = torch.cat([written.take_along_dim(parents[..., None], 1), tokens[..., None]], 2)
        ended = (tokens == end) | (size == length)
        for row, beam in ended[:, :beams].nonzero().tolist():
            ids = [token for token in written[row, beam].tolist() if token != end]
            finished[int(replies[row])].append((float(scores[row, beam]) / size, ids))

        going = [row for row, reply in enumerate(replies.tolist()) if len(finished[reply]) < beams]
        if not going:
            break
        rows = torch.tensor(going, device=device)
        if len(rows) < len(replies):
            stepper.keep(rows)
        kept = rows[:, None], ended[rows].byte().argsort(dim=1, stable=True)[:, :beams]
        replies, scores, written = replies[rows], scores[kept], written[kept]
        logits = stepper.step(tokens[kept], parents[kept])
    return [max(options)[1] for options in finished]
