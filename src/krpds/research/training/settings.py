"""How a model is trained."""

from dataclasses import dataclass

from krpds.errors import KrpdsError

PRECISIONS = ("fp32", "bf16", "fp16", "auto")


@dataclass(frozen=True)
class FitSettings:
    epochs: int = 3
    learning_rate: float = 1e-3
    warmup_steps: int = 100
    weight_decay: float = 0.01
    clip: float = 1.0
    seed: int = 0
    checkpoint_steps: int = 200
    precision: str = "fp32"  # "auto" is bf16 where the hardware has it, and fp32 elsewhere
    accumulation: int = 1  # batches that each process adds up for one step
    patience: int = 0  # stop after this many epochs without a lower dev loss; 0 is never
    minutes: float = 0  # a budget for the steps, counted across resumes; 0 is none
    steps: int = 0  # a budget that the machine's speed does not change; 0 is none
    decay: bool = True  # else the rate is constant after the warm-up
    betas: tuple[float, float] = (0.9, 0.98)
    muon: bool = False  # large matrices are updated by Muon, and not by AdamW

    def __post_init__(self) -> None:
        if self.precision not in PRECISIONS:
            raise KrpdsError(f"precision must be one of {', '.join(PRECISIONS)}, not {self.precision!r}")
        if min(self.accumulation, self.checkpoint_steps) < 1:
            raise KrpdsError("accumulation and checkpoint_steps must be at least 1")
        if not (self.patience >= 0 and self.minutes >= 0):
            raise KrpdsError("patience and minutes must be 0 or more")
        if self.steps < 0:
            raise KrpdsError("steps must be 0 or more")
        if abs(self.seed) >= 2**63:
            raise KrpdsError("seed must fit in 64 bits")
        if len(self.betas) != 2 or not all(isinstance(b, int | float) and 0 <= b < 1 for b in self.betas):
            raise KrpdsError("betas must be two numbers, each at least 0 and below 1")
