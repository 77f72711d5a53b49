"""How far a run has come, and the curve of its losses."""

import json
import math
from dataclasses import dataclass, field
from pathlib import Path

from krpds.research.training.settings import FitSettings
from krpds.storage import write_atomically

CURVE_VERSION = 1
_MOST_POINTS = 200  # of each curve


@dataclass
class Place:
    epoch: int = 0
    batch: int = 0
    step: int = 0
    loss_sum: float = 0.0  # over this epoch
    losses: list[float] = field(default_factory=list)  # the mean of each finished epoch
    passes: float = 0.0  # epochs, with the fraction of the last
    seconds: float = 0.0
    train: list[list[float]] = field(default_factory=list)  # [last step, sum of losses, steps summed]
    stride: int = 1  # steps in a full point of `train`
    dev: list[list[float]] = field(default_factory=list)  # [step, loss]

    def add_step(self, batches: int, loss_sum: float, seconds: float, epoch_length: int) -> None:
        self.step += 1
        self.batch += batches
        self.loss_sum += loss_sum
        self.seconds += seconds
        self.passes = self.epoch + self.batch / epoch_length
        if not self.train or self.train[-1][2] == self.stride:
            if len(self.train) == _MOST_POINTS:
                pairs = zip(self.train[::2], self.train[1::2], strict=True)
                self.train = [[late[0], early[1] + late[1], early[2] + late[2]] for early, late in pairs]
                self.stride *= 2
            self.train.append([0, 0.0, 0])
        _, total, steps = self.train[-1]
        self.train[-1] = [self.step, total + loss_sum / batches, steps + 1]

    def end_epoch(self) -> None:
        self.losses.append(self.loss_sum / self.batch)
        self.epoch, self.batch, self.loss_sum = self.epoch + 1, 0, 0.0

    def time_share(self, settings: FitSettings) -> float:
        """The share that is spent of the minutes or of the steps, whichever is larger."""
        by_clock = self.seconds / (60 * settings.minutes) if settings.minutes else 0.0
        return max(by_clock, self.step / settings.steps if settings.steps else 0.0)

    def done(self, settings: FitSettings) -> float:
        """The share of the epochs or of the time that is spent, whichever is larger."""
        return min(1.0, max(self.passes / settings.epochs, self.time_share(settings)))

    def best(self) -> list[float]:
        """The earliest point of `dev` with the lowest loss."""
        return min(self.dev, key=lambda point: point[1])

    def is_over(self, settings: FitSettings) -> bool:
        if self.batch:  # an epoch that was begun is ended first
            return False
        stale = len(self.dev) - 1 - self.dev.index(self.best()) if self.dev else 0
        return (
            self.epoch >= settings.epochs or self.time_share(settings) >= 1 or 0 < settings.patience <= stale
        )

    def write_curve(self, path: Path, label: str) -> None:
        every = math.ceil(len(self.dev) / _MOST_POINTS)
        marked = [self.best(), self.dev[-1]] if self.dev else []
        curve = {
            "version": CURVE_VERSION,
            "label": label,
            "steps": self.step,
            "epochs": round(self.passes, 4),
            "seconds": round(self.seconds, 2),
            "train": [[step, round(total / steps, 5)] for step, total, steps in self.train],
            "dev": [point for n, point in enumerate(self.dev) if n % every == 0 or point in marked],
        }
        write_atomically(path, (json.dumps(curve) + "\n").encode())
