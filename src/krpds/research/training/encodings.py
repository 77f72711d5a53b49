"""Run the frozen encoder over the training texts once, and keep the result on disk for a resumed run."""

import hashlib
import json
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import safetensors.numpy
from rich.progress import track

from krpds.reasoning.encoder import SentenceEncoder
from krpds.research.training.processes import processes
from krpds.research.training.progress import main_console
from krpds.storage import write_atomically

_VERSION = 2
_SHARD = 2000


def encode_all(encoder: SentenceEncoder, name: str, texts: Iterable[str], folder: Path) -> None:
    """Each process encodes its share, and then reads the others'."""
    ordered = sorted(set(texts), key=lambda text: (len(text), text))
    shards = [ordered[start : start + _SHARD] for start in range(0, len(ordered), _SHARD)]
    own = range(processes().process_index, len(shards), processes().num_processes)
    for number in track(own, "encoding", console=main_console()):
        _encode(encoder, name, shards[number], folder)
    processes().wait_for_everyone()
    for number, shard in enumerate(shards):
        if number not in own:
            _encode(encoder, name, shard, folder)


def _encode(encoder: SentenceEncoder, name: str, shard: list[str], folder: Path) -> None:
    """A shard's file is named by the hash of its texts, so one from another run is never mistaken for it."""
    digest = hashlib.sha256(json.dumps([_VERSION, name, shard]).encode()).hexdigest()
    path = folder / f"{digest[:24]}.safetensors"
    if path.exists():
        ends = np.cumsum([len(encoder.tokens(text).ids) for text in shard])
        states = np.split(safetensors.numpy.load_file(path)["states"], ends[:-1])
        encoder.states_by_text.update(zip(shard, states, strict=True))
    else:
        encoder.encode(shard)
        joined = np.concatenate([encoder.states(text) for text in shard])
        write_atomically(path, safetensors.numpy.save({"states": joined}))
