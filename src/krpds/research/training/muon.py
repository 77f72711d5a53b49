"""Muon (Jordan et al., 2024) for a model's large matrices, and AdamW for the rest.

torch's own Muon works in bf16, which is very slow on a CPU without hardware for it.
"""

from typing import Any

import torch
from torch import Tensor

_SMALLEST = 128  # rows and columns
_MOMENTUM = 0.95
_RATE = 0.4  # the size of an update's entries, as a multiple of the learning rate
_POLYNOMIAL = (3.4445, -4.775, 2.0315)  # the paper's, which takes each singular value towards 1


class Muon(torch.optim.AdamW):
    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        for group in self.param_groups:
            for weight in group["params"]:
                if weight.grad is None or weight.ndim != 2 or min(weight.shape) < _SMALLEST:
                    continue
                state = self.state[weight]
                if not state:
                    state.update(step=torch.zeros(()), momentum=torch.zeros_like(weight))
                state["momentum"].lerp_(weight.grad, 1 - _MOMENTUM)
                update = orthogonalised(weight.grad.lerp(state["momentum"], _MOMENTUM))
                weight.mul_(1 - group["lr"] * group["weight_decay"])
                weight.sub_(update, alpha=group["lr"] * _RATE * max(weight.shape) ** 0.5)
                weight.grad = None
        return super().step(closure)


def orthogonalised(matrix: Tensor) -> Tensor:
    if matrix.shape[0] > matrix.shape[1]:
        return orthogonalised(matrix.T).T
    first, third, fifth = _POLYNOMIAL
    matrix = matrix / (matrix.norm() + 1e-7)
    for _ in range(5):
        square = matrix @ matrix.T
        matrix = first * matrix + (third * square + fifth * square @ square) @ matrix
    return matrix
