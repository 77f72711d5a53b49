"""Run exported graphs on ONNX Runtime.

A graph holds no weights, so one file serves every model of its shape. `research/networks` writes them.
"""

import hashlib
import json
import os
import shlex
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from krpds.errors import KrpdsError

os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # it is on by default, and read when the library loads
import onnxruntime

SHIPPED_GRAPHS = Path(__file__).parent.parent / "assets" / "graphs"
_VERSION = 1  # of what the graphs compute, take and give

Array = NDArray[Any]
Floats = NDArray[np.float32]
Values = TypeVar("Values")  # arrays here, and tensors in training


class Layout(NamedTuple):
    """What a part's graphs depend on, beside the shapes of its weights."""

    part: str
    graphs: tuple[str, ...]
    settings: tuple[int, ...]
    free: tuple[str, ...] = ()  # weights of any size, which a graph takes as inputs

    def fixed(self, weights: Mapping[str, Array]) -> dict[str, Array]:
        return {name: weights[name] for name in sorted(weights) if name not in self.free}

    def files(self, weights: Mapping[str, Array]) -> dict[str, str]:
        shapes = {name: weight.shape for name, weight in self.fixed(weights).items()}
        digest = hashlib.sha256(json.dumps([_VERSION, self.settings, shapes]).encode()).hexdigest()
        return {name: f"{self.part}-{name}-{digest[:8]}.onnx" for name in self.graphs}


def location(weight: str) -> str:
    """What a graph that uses a weight gives as its file. By this it is known without parsing the graph."""
    return f"[{weight}]"


class Session:
    """One graph with its weights. Threads may share it."""

    def __init__(self, path: Path, weights: Mapping[str, Array]) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # with threads of its own, a forked process would hang as it exits
        options.log_severity_level = 4  # an error is raised, and need not be printed too
        graph = path.read_bytes()
        weights = {name: weight for name, weight in weights.items() if location(name).encode() in graph}
        self._values = [onnxruntime.OrtValue.ortvalue_from_numpy(weight) for weight in weights.values()]
        options.add_external_initializers(list(weights), self._values)
        self._session = onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])
        self._inputs = [given.name for given in self._session.get_inputs()]
        self._outputs = [made.name for made in self._session.get_outputs()]

    def __call__(self, inputs: Mapping[str, Array]) -> dict[str, Array]:
        """Inputs that the graph does not take are ignored."""
        outputs = self._session.run(self._outputs, {name: inputs[name] for name in self._inputs})
        return dict(zip(self._outputs, outputs, strict=True))


class Graphs:
    """A part's graphs: the shipped ones if they fit its weights, or else those in its folder."""

    def __init__(self, folder: Path, layout: Layout, weights: Mapping[str, Array]) -> None:
        self._fixed = layout.fixed(weights)
        self._free = {name: weight for name, weight in weights.items() if name in layout.free}
        self._files = layout.files(weights)
        self._sessions: dict[str, Session] = {}
        for name, file in self._files.items():
            if not (SHIPPED_GRAPHS / file).is_file():
                self._sessions[name] = self._own(folder / file, layout.part)

    def run(self, name: str, inputs: Mapping[str, Array]) -> dict[str, Array]:
        if name not in self._sessions:  # on first use, as many a process only asks one question
            self._sessions[name] = Session(SHIPPED_GRAPHS / self._files[name], self._fixed)
        return self._sessions[name]({**self._free, **inputs})

    def _own(self, path: Path, part: str) -> Session:
        remedy = f"run `krpds convert {shlex.quote(str(path.parent))}` once, with the train extra"
        if not path.is_file():
            place = path.with_name(f"{part}.json")
            raise KrpdsError(f"{place}: has another shape than the shipped {part}; {remedy}")
        try:
            return Session(path, self._fixed)
        except Exception as error:  # ONNX Runtime's errors share no base class
            raise KrpdsError(f"{path}: is damaged; {remedy}") from error


def stacked(arrays: list[Array], axes: int = 1, filler: int = 0) -> Array:
    """Stack arrays whose first `axes` axes differ in length, as 32-bit floats or as 64-bit indices."""
    shape = [max(1, *(array.shape[axis] for array in arrays)) for axis in range(axes)]
    kind = np.float32 if arrays[0].dtype.kind == "f" else np.int64
    joined = np.full((len(arrays), *shape, *arrays[0].shape[axes:]), filler, kind)
    for row, array in zip(joined, arrays, strict=True):
        row[tuple(map(slice, array.shape[:axes]))] = array
    return joined


def present(lengths: list[int]) -> Array:
    """Which places of the stacked arrays are not padding."""
    return np.arange(max(1, *lengths)) < np.array(lengths)[:, None]
