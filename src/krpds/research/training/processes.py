"""The processes of a run, through accelerate: one, or as many as `torchrun` started."""

import atexit
from collections.abc import Callable, Sequence
from datetime import timedelta
from functools import cache
from typing import TYPE_CHECKING, TypeVar

import torch
from torch import nn

from krpds.errors import KrpdsError

if TYPE_CHECKING:
    from accelerate import PartialState

_LONGEST_WAIT = timedelta(hours=6)  # for another process, which may be encoding or evaluating
Value = TypeVar("Value")


@cache
def processes() -> "PartialState":
    try:
        from accelerate import PartialState
    except ImportError as error:
        raise KrpdsError("training needs the train extra: pip install 'krpds[train]'") from error
    state = PartialState(cpu=not torch.cuda.is_available(), timeout=_LONGEST_WAIT)
    atexit.register(state.destroy_process_group)
    return state


def training_device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu", processes().device.index)


def is_main_process() -> bool:
    """Only the main process writes files and reports progress."""
    return bool(processes().is_main_process)


def on_main_process(action: Callable[[], object]) -> None:
    """Every process calls this. The main one acts once all have come, and they go on when it is done."""
    processes().wait_for_everyone()
    if is_main_process():
        action()
    processes().wait_for_everyone()


def from_each_process(value: Value) -> list[Value]:
    """Each process's value, the main one's first."""
    from accelerate.utils import gather_object

    return list(gather_object([value]))


def share_weights(model: nn.Module) -> None:
    """Give every process the main one's weights."""
    from accelerate.utils import broadcast

    broadcast(list(model.state_dict().values()))


def add_up(parameters: Sequence[nn.Parameter], numbers: list[float]) -> list[float]:
    """Sum the gradients, in place, and `numbers` over the processes.

    A loss may call any method of its model, so DistributedDataParallel, which hooks `forward`, is not used.
    A parameter that no process reached keeps no gradient, so that AdamW skips it as it does in one process.
    """
    if processes().num_processes == 1:
        return numbers
    from accelerate.utils import reduce

    counts = [*numbers, *(parameter.grad is not None for parameter in parameters)]
    sums: list[float] = reduce(
        torch.tensor(counts, dtype=torch.float64, device=training_device()), "sum"
    ).tolist()
    if reached := [p for p, count in zip(parameters, sums[len(numbers) :], strict=True) if count]:
        joined = torch.cat([(torch.zeros_like(p) if p.grad is None else p.grad).flatten() for p in reached])
        gradients = reduce(joined, "sum").split([parameter.numel() for parameter in reached])
        for parameter, gradient in zip(reached, gradients, strict=True):
            parameter.grad = torch.empty_like(parameter).copy_(gradient.view_as(parameter))
    return sums[: len(numbers)]
