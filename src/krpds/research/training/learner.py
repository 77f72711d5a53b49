"""A model with its optimiser: one step, over several batches and processes, in mixed precision."""

from collections.abc import Callable, Mapping
from typing import TypeVar

import torch
from torch import Tensor, nn

from krpds.errors import KrpdsError
from krpds.research.training.muon import Muon
from krpds.research.training.processes import training_device
from krpds.research.training.settings import FitSettings

_TYPES = {"fp32": torch.float32, "bf16": torch.bfloat16, "fp16": torch.float16}
Batch = TypeVar("Batch")


def has_bf16(device: torch.device) -> bool:
    """In hardware. Both torch and accelerate also accept an emulation, which is slower than fp32."""
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return any(torch.cpu.get_capabilities().get(name) for name in ("avx512_bf16", "amx_bf16", "bf16"))


def number_type(precision: str, device: torch.device) -> torch.dtype:
    if precision == "auto":
        return torch.bfloat16 if has_bf16(device) else torch.float32
    if precision == "bf16" and device.type == "cuda" and not has_bf16(device):
        raise KrpdsError("this GPU has no bf16; set the precision to fp16 or auto")
    return _TYPES[precision]


class Learner:
    """Uses torch's autocast, since an Accelerator fixes one precision for the life of the process."""

    def __init__(
        self, model: nn.Module, settings: FitSettings, shares: Mapping[str, float] | None = None
    ) -> None:
        """A parameter learns at the last of the rate's `shares` whose key its name starts with."""
        self._device = training_device()
        self._type = number_type(settings.precision, self._device)
        self._clip = settings.clip
        self.model = model.to(self._device)
        self.trained = [parameter for parameter in model.parameters() if parameter.requires_grad]
        alike: dict[tuple[float, bool], list[Tensor]] = {(1.0, True): [], (1.0, False): []}
        for name, parameter in model.named_parameters():
            own = [1.0, *(share for start, share in (shares or {}).items() if name.startswith(start))]
            if parameter.requires_grad:
                alike.setdefault((own[-1], parameter.ndim > 1), []).append(parameter)
        self._shares = [share for share, _ in alike]
        groups = [
            {"params": parameters, "weight_decay": settings.weight_decay * decays}
            for (_, decays), parameters in alike.items()
        ]
        betas = float(settings.betas[0]), float(settings.betas[1])
        optimiser = Muon if settings.muon else torch.optim.AdamW
        self.optimiser = optimiser(groups, lr=settings.learning_rate, betas=betas, fused=not settings.muon)
        self.scaler = torch.GradScaler(self._device.type, enabled=self._type == torch.float16)
        self.scaler.scale(torch.ones((), device=self._device))  # starts it in a process that gets no batch
        self.best: dict[str, Tensor] = {}  # the weights with the lowest dev loss
        self.optimiser.zero_grad()

    def backward(self, loss: Callable[[Batch], Tensor], batch: Batch, among: int) -> float:
        """Add one batch's share of the mean gradient of `among` batches, and return its loss."""
        with torch.autocast(self._device.type, self._type, enabled=self._type != torch.float32):
            value = loss(batch).float()
        self.scaler.scale(value / among).backward()
        return value.item()

    def step(self, rate: float) -> None:
        for group, share in zip(self.optimiser.param_groups, self._shares, strict=True):
            group["lr"] = rate * share
        self.scaler.unscale_(self.optimiser)
        nn.utils.clip_grad_norm_(self.trained, self._clip)
        self.scaler.step(self.optimiser)
        self.scaler.update()
        self.optimiser.zero_grad()

    def keep_as_best(self) -> None:
        self.best = {name: tensor.to("cpu", copy=True) for name, tensor in self.model.state_dict().items()}
