"""Train the selector on prepared examples."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from random import Random

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from krpds.reasoning.batch import NameVectors
from krpds.reasoning.runtime import Array, present, stacked
from krpds.research.networks.layers import MASKED
from krpds.research.networks.selector import SelectorNetwork
from krpds.research.training.labels import GOLD, NEUTRAL, Example
from krpds.research.training.loop import FitSettings, fit

BATCH_SIZE = 48
_PATH_WEIGHT = 0.3
_START_WEIGHT = 0.3
_TRIPLE_WEIGHT = 0.5


def _surprise(log_probs: Tensor, right: Tensor) -> Tensor:
    """-log of the chance of any right choice, for each row that has one."""
    return -log_probs.masked_fill(~right, MASKED).logsumexp(1) * right.any(1)


def _surprise_of_each(log_probs: Tensor, gold: Tensor, parts: Tensor) -> Tensor:
    """The mean over a message's questions, so that answering one of two is not enough."""
    rights = [gold & (parts == part) for part in range(int(parts.max()) + 1)]
    total = torch.stack([_surprise(log_probs, right) for right in rights]).sum(0)
    return total / torch.stack([right.any(1) for right in rights]).sum(0).clamp(min=1)


def selector_loss(selector: SelectorNetwork, examples: Sequence[Example], names: NameVectors) -> Tensor:
    device = selector.device

    def padded(arrays: list[Array]) -> Tensor:
        return torch.from_numpy(stacked(arrays)).to(device)

    predicted = selector([example.inputs for example in examples], names)
    walks = torch.from_numpy(present([len(e.inputs.walk_indices) for e in examples])).to(device)
    marks = padded([example.options for example in examples])
    gold, counted = marks == GOLD, walks & (marks != NEUTRAL)
    complete = torch.tensor([example.complete for example in examples], device=device)
    act = _surprise(predicted.acts, padded([example.acts for example in examples]) > 0)
    start = _surprise(predicted.starts, padded([example.starts for example in examples]) > 0)
    parts = padded([example.parts for example in examples])
    rank = _surprise_of_each(predicted.ranks.masked_fill(~counted, MASKED).log_softmax(1), gold, parts)
    path = _surprise_of_each(predicted.paths, gold, parts) * selector.settings.reasoning_path
    # Eq. 13, summed: the mean over hundreds of options would drown the few that are stated.
    triple = binary_cross_entropy_with_logits(predicted.stated, gold.float(), reduction="none")
    triple = (triple * counted).sum(1) * complete / gold.sum(1).clamp(min=1).sqrt()
    return (act + rank + _START_WEIGHT * start + _PATH_WEIGHT * path + _TRIPLE_WEIGHT * triple).mean()


def similar_batches(examples: Sequence[Example], random: Random) -> list[list[Example]]:
    """Batches of examples of about one size, so that little is padding."""
    shuffled = random.sample(examples, len(examples))
    batches = []
    for start in range(0, len(shuffled), 24 * BATCH_SIZE):
        chunk = sorted(shuffled[start : start + 24 * BATCH_SIZE], key=lambda example: len(example.options))
        for first in range(0, len(chunk), 3 * BATCH_SIZE):
            block = sorted(
                chunk[first : first + 3 * BATCH_SIZE], key=lambda example: len(example.inputs.tokens)
            )
            batches += [block[place : place + BATCH_SIZE] for place in range(0, len(block), BATCH_SIZE)]
    random.shuffle(batches)
    return batches


def train_selector(
    selector: SelectorNetwork,
    examples: Sequence[Example],
    names: NameVectors,
    settings: FitSettings,
    checkpoint: Path,
    curve: Path | None = None,
) -> None:
    fit(
        selector,
        lambda epoch: similar_batches(examples, Random(f"{settings.seed}/{epoch}")),
        lambda batch: selector_loss(selector, batch, names),
        replace(settings, precision="fp32"),  # the traversal and the walks' probabilities need it
        checkpoint,
        "selector",
        data_id=f"{len(examples)} {sum(len(example.options) for example in examples)}",
        curve=curve,
    )
