"""The parser's loss: the surprise of each choice, where several options may be right."""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from krpds.query.parser import choices
from krpds.query.parser.batch import Batch
from krpds.research.networks.parser import MASKED, Scores
from krpds.research.training.parser.targets import UNKNOWN, Targets

_WHOLE = (
    *(choices.ACT, choices.ORDER, choices.LIMIT, choices.GROUPED, choices.YES_NO, choices.MISSING),
    *(choices.FIGURE_DESCENDING, *choices.AGGREGATES),
)
_OF_MARKS = (choices.ROLE, choices.OP, choices.ALTERNATIVE, choices.MARK_TESTED)
_OF_ITEMS = (choices.SELECTED, choices.QUALITY, choices.ITEM_TESTED, choices.DESCENDING)
_UNPLACED_WEIGHT = 0.5
_CUE_WEIGHT = 0.3


def parser_loss(scores: Scores, batch: Batch[Tensor], targets: Sequence[Targets]) -> Tensor:
    def stacked(arrays: Sequence[NDArray[np.generic]], size: int, filler: int = 0) -> Tensor:
        joined = np.full((len(arrays), size, *arrays[0].shape[1:]), filler, arrays[0].dtype)
        for row, array in zip(joined, arrays, strict=True):
            row[: len(array)] = array
        return torch.from_numpy(joined).to(scores.whole.device)

    whole = stacked([t.whole for t in targets], choices.WHOLE)
    marks = stacked([t.marks for t in targets], scores.marks.shape[1])
    items = stacked([t.items for t in targets], scores.items.shape[1])
    parts = [_surprise(scores.whole[:, columns], whole[:, columns]) for columns in _WHOLE]
    parts += [_surprise(scores.marks[..., columns], marks[..., columns]) for columns in _OF_MARKS]
    parts += [_surprise(scores.items[..., columns], items[..., columns]) for columns in _OF_ITEMS]
    main, carry = choices.MAIN.start, choices.CARRY.start
    parts.append(_surprise(scores.items[..., main].masked_fill(~batch.item_mask, MASKED), items[..., main]))
    offered = scores.marks[..., carry].masked_fill(~batch.mark_mask | (batch.ranges[..., 0] >= 0), MASKED)
    right = torch.cat([whole[:, choices.NO_CARRY], marks[..., carry]], 1)
    parts.append(_surprise(torch.cat([scores.whole[:, choices.NO_CARRY], offered], 1), right))
    unplaced = stacked([t.unplaced for t in targets], scores.unplaced.shape[1], UNKNOWN)
    each = functional.binary_cross_entropy_with_logits(
        scores.unplaced, (unplaced == 1).float(), reduction="none"
    )
    parts.append(_UNPLACED_WEIGHT * (each * (unplaced != UNKNOWN)).sum())
    cues = stacked([t.cues for t in targets], scores.cues.shape[1], UNKNOWN).long()
    cued = functional.cross_entropy(
        scores.cues.flatten(0, 1), cues.flatten(), ignore_index=UNKNOWN, reduction="sum"
    )
    parts += [_CUE_WEIGHT * cued, _routes(scores, targets)]
    return torch.stack(parts).sum() / len(targets)


def _surprise(logits: Tensor, right: Tensor) -> Tensor:
    return ((logits.logsumexp(-1) - logits.masked_fill(~right, MASKED).logsumexp(-1)) * right.any(-1)).sum()


def _routes(scores: Scores, targets: Sequence[Targets]) -> Tensor:
    """An example's slots for its items come after its own marks, which the batch has padded."""
    padded = scores.marks.shape[1]
    found = [
        (row, route.slot + (route.slot >= choices.SLOTS + len(t.marks)) * (padded - len(t.marks)), route)
        for row, t in enumerate(targets)
        for route in t.routes
    ]
    if not found:
        return scores.hops.sum() * 0
    size = max(len(route.right) for _, _, route in found)
    parts, right = np.full((len(found), size, 4, 2), -1, np.int64), np.zeros((len(found), size), bool)
    for place, (_, _, route) in enumerate(found):
        parts[place, : len(route.right)], right[place, : len(route.right)] = route.parts, route.right
    cells, device = torch.from_numpy(parts).to(scores.hops.device), scores.hops.device
    hops = scores.hops[[row for row, _, _ in found], [slot for _, slot, _ in found]].flatten(1)
    used = cells[..., 0] >= 0
    places = (cells[..., 0] * scores.hops.shape[-1] + cells[..., 1]).clamp(min=0)
    logits = (
        (hops.gather(1, places.flatten(1)).view_as(used) * used).sum(-1).masked_fill(~used.any(-1), MASKED)
    )
    return _surprise(logits, torch.from_numpy(right).to(device))
