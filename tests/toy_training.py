"""A tiny training run, for the tests of the loop and for the processes that they start."""

import os
import signal
import sys
from dataclasses import replace
from itertools import count
from pathlib import Path

import safetensors.torch
import torch
from torch import nn

from krpds.research.training import loop
from krpds.research.training.loop import FitSettings, fit, training_device

SETTINGS = FitSettings(epochs=4, learning_rate=0.03, warmup_steps=2, checkpoint_steps=3)
CHILD_SETTINGS = {
    "plain": SETTINGS,
    "timed": replace(SETTINGS, minutes=7 / 60),
    "fp16": replace(SETTINGS, precision="fp16"),
}


def interrupt():
    raise KeyboardInterrupt


def run(checkpoint, settings=SETTINGS, killed_at=None, kill=interrupt, start=1, **options):
    """The weights, each epoch's loss, and the count of batches read."""
    torch.manual_seed(start)
    usual = nn.Sequential(nn.Linear(3, 16), nn.Dropout(0.2), nn.Linear(16, 1))
    model = nn.ModuleDict({"usual": usual, "rare": nn.Linear(3, 1), "never": nn.Linear(3, 1)})
    steps = count(1)

    def batches(epoch):
        return list(enumerate(torch.randn(5, 8, 3, generator=torch.Generator().manual_seed(epoch))))

    def loss(batch):
        if next(steps) == killed_at:
            kill()
        number, rows = batch[0], batch[1].to(training_device())
        guess = model.usual(rows) + (model.rare(rows) / 10 if number == 1 else 0)
        return (guess[:, 0] - rows.sum(1)).square().mean()

    losses = fit(model, batches, loss, settings, checkpoint, "toy", **options)
    return model.state_dict(), losses, next(steps) - 1


if __name__ == "__main__":
    folder = Path(sys.argv[2])
    if sys.argv[1] == "killed":
        run(folder / "killed", killed_at=8, kill=lambda: os.kill(os.getpid(), signal.SIGKILL))
    rank = int(os.environ["RANK"])
    loop.monotonic = count(step=1 + 9 * rank).__next__
    for name, settings in CHILD_SETTINGS.items():
        weights, _, _ = run(folder / name, settings, start=1 + rank)
        safetensors.torch.save_file(weights, folder / f"{name}-{rank}")
