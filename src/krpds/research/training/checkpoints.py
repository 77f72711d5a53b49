"""All that a killed run needs to go on, in one safetensors file."""

import hashlib
import json
from dataclasses import asdict
from pathlib import Path

import safetensors.torch
import torch
from safetensors import SafetensorError, safe_open
from torch import Tensor, nn

from krpds.errors import KrpdsError
from krpds.research.training.learner import Learner
from krpds.research.training.place import Place
from krpds.research.training.settings import FitSettings
from krpds.storage import write_atomically

CHECKPOINT_VERSION = "1"
# Named only when set
_OPTIONAL = ("precision", "accumulation", "patience", "minutes", "steps", "decay", "betas", "muon")


def fingerprint(model: nn.Module, settings: FitSettings, data: object) -> str:
    """Tells one run from another."""
    shapes = {name: list(tensor.shape) for name, tensor in model.state_dict().items()}
    usual = asdict(FitSettings())
    values = asdict(settings) | {"checkpoint_steps": 0}
    named = {key: value for key, value in values.items() if key not in _OPTIONAL or value != usual[key]}
    return hashlib.sha256(json.dumps([named, shapes, data]).encode()).hexdigest()


def save_checkpoint(path: Path, run: str, learner: Learner, place: Place) -> None:
    tensors = {f"model/{name}": tensor for name, tensor in learner.model.state_dict().items()}
    tensors |= {f"best/{name}": tensor for name, tensor in learner.best.items()}
    for number, state in learner.optimiser.state_dict()["state"].items():
        tensors |= {f"optimiser/{number}/{name}": tensor for name, tensor in state.items()}
    tensors["random/cpu"] = torch.get_rng_state()
    if torch.cuda.is_available():
        tensors["random/cuda"] = torch.cuda.get_rng_state()
    copies = {name: tensor.detach().cpu().contiguous().clone() for name, tensor in tensors.items()}
    metadata = {"version": CHECKPOINT_VERSION, "fingerprint": run, "place": json.dumps(asdict(place))}
    if learner.scaler.is_enabled():
        metadata["scaler"] = json.dumps(learner.scaler.state_dict())
    write_atomically(path, safetensors.torch.save(copies, metadata))


def resume(path: Path, run: str, learner: Learner) -> Place:
    try:
        with safe_open(path, "pt") as file:
            metadata = file.metadata() or {}
        tensors = safetensors.torch.load(path.read_bytes())
    except (SafetensorError, OSError) as error:
        raise KrpdsError(f"{path}: not a readable checkpoint ({error}); delete it to start again") from error
    if metadata.get("version") != CHECKPOINT_VERSION:
        raise KrpdsError(f"{path}: not a checkpoint of this version of krpds; delete it to start again")
    if metadata.get("fingerprint") != run:
        raise KrpdsError(f"{path}: the checkpoint of a run with other data or settings; delete or move it")
    learner.model.load_state_dict(_under("model/", tensors))
    learner.best = _under("best/", tensors)
    state: dict[int, dict[str, Tensor]] = {}
    for key, tensor in _under("optimiser/", tensors).items():
        number, name = key.split("/")
        state.setdefault(int(number), {})[name] = tensor
    learner.optimiser.load_state_dict(learner.optimiser.state_dict() | {"state": state})
    if "scaler" in metadata:
        learner.scaler.load_state_dict(json.loads(metadata["scaler"]))
    torch.set_rng_state(tensors["random/cpu"])
    if torch.cuda.is_available() and "random/cuda" in tensors:
        torch.cuda.set_rng_state(tensors["random/cuda"])
    return Place(**json.loads(metadata["place"]))


def _under(prefix: str, tensors: dict[str, Tensor]) -> dict[str, Tensor]:
    return {key.removeprefix(prefix): tensor for key, tensor in tensors.items() if key.startswith(prefix)}
