"""The one training loop: AdamW, warm-up and linear decay, early stopping, and resuming a killed run."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from random import Random
from time import monotonic

import torch
from torch import Tensor, nn

from krpds.errors import KrpdsError
from krpds.research.training.checkpoints import fingerprint, resume, save_checkpoint
from krpds.research.training.learner import Batch, Learner
from krpds.research.training.place import Place
from krpds.research.training.processes import (
    add_up,
    from_each_process,
    is_main_process,
    on_main_process,
    processes,
    share_weights,
    training_device,
)
from krpds.research.training.progress import progress
from krpds.research.training.settings import FitSettings

__all__ = ["FitSettings", "fit", "is_main_process", "on_main_process", "training_device"]


def fit(
    model: nn.Module,
    batches: Callable[[int], Sequence[Batch]],
    loss: Callable[[Batch], Tensor],
    settings: FitSettings,
    checkpoint: Path,
    label: str,
    after_epoch: Callable[[int], None] | None = None,
    data_id: str = "",
    *,
    dev_loss: Callable[[], float] | None = None,
    curve: Path | None = None,
    shares: Mapping[str, float] | None = None,
) -> list[float]:
    """Train `model`, from `checkpoint` if it exists, and return each epoch's mean loss.

    `batches(epoch)` must depend on the epoch alone, and `loss` must put its batch on `training_device()`.
    `data_id` is any text that tells this run's data from another's. The model ends on the CPU in eval mode.
    The checkpoint is left for the caller to delete, with `on_main_process`, once the model is saved.

    Every process calls `after_epoch` after each whole epoch, and `dev_loss` then and when the time is up,
    in eval mode and fp32. With `dev_loss`, the model ends with the weights that gave the lowest.
    """
    learner = Learner(model, settings, shares)
    share_weights(model)
    torch.manual_seed(settings.seed)
    # Two processes make the same run as one with twice the accumulation, so either can resume the other.
    settings = replace(settings, accumulation=settings.accumulation * processes().num_processes)
    run = fingerprint(model, settings, [label, data_id, len(batches(0))])
    if len(set(from_each_process(run))) > 1:
        raise KrpdsError(f"{label}: the processes have different data or settings")
    place = resume(checkpoint, run, learner) if checkpoint.exists() else Place()
    if len(set(from_each_process(place.step))) > 1:
        raise KrpdsError(f"{checkpoint}: the processes see different files; they need one shared folder")

    def save() -> None:
        if is_main_process():
            save_checkpoint(checkpoint, run, learner, place)
            if curve:
                place.write_curve(curve, label)

    with progress(label, settings, place) as report:
        while not place.is_over(settings):
            epoch = batches(place.epoch)
            if not epoch:
                raise KrpdsError(f"{label}: there is nothing to train on")
            model.train()
            while place.batch < len(epoch) and place.time_share(settings) < 1:
                _step(learner, epoch, loss, settings, place, label)
                report()
                if place.step % settings.checkpoint_steps == 0:
                    save()
            model.eval()
            if after_epoch and place.batch == len(epoch):
                after_epoch(place.epoch)
            if dev_loss:
                _measure(learner, dev_loss, place, label)
            place.end_epoch()
            save()
    if curve:  # also when a finished run is resumed
        on_main_process(lambda: place.write_curve(curve, label))
    model.cpu().eval()
    if learner.best:
        model.load_state_dict(learner.best)
    return place.losses


def _step(
    learner: Learner,
    epoch: Sequence[Batch],
    loss: Callable[[Batch], Tensor],
    settings: FitSettings,
    place: Place,
    label: str,
) -> None:
    """Learn from the next `accumulation` batches, which are dealt out to the processes."""
    started = monotonic()
    numbers = range(place.batch, min(place.batch + settings.accumulation, len(epoch)))
    place.passes = place.epoch + place.batch / len(epoch)
    total = 0.0
    for number in numbers[processes().process_index :: processes().num_processes]:
        if settings.accumulation > 1:  # a batch's dropout must not depend on which process has it
            torch.manual_seed(Random(f"{settings.seed}/{place.epoch}/{number}").getrandbits(32))
        total += learner.backward(loss, epoch[number], len(numbers))
    (total,) = add_up(learner.trained, [total])
    if not math.isfinite(total):
        raise KrpdsError(f"{label}: the loss is not finite at step {place.step + 1}")
    warmth = min(1.0, (place.step + 1) / max(1, settings.warmup_steps))
    learner.step(settings.learning_rate * warmth * (1 - place.done(settings) if settings.decay else 1))
    # All go by the main process's clock, so that they have one rate and stop at one step.
    (seconds,) = add_up([], [monotonic() - started if is_main_process() else 0.0])
    place.add_step(len(numbers), total, seconds, len(epoch))


def _measure(learner: Learner, dev_loss: Callable[[], float], place: Place, label: str) -> None:
    with torch.no_grad():
        value = from_each_process(float(dev_loss()))[0]
    if not math.isfinite(value):
        raise KrpdsError(f"{label}: the dev loss is not finite at step {place.step}")
    place.dev.append([place.step, value])
    if place.best() is place.dev[-1]:
        learner.keep_as_best()
