"""Between torch and a model folder: tensors as arrays, and networks as graphs that hold no weights."""

import io
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple
from unittest.mock import patch

import onnx
import torch
from torch import Tensor, nn

from krpds.reasoning.runtime import SHIPPED_GRAPHS, Array, Layout, location
from krpds.storage import save_part, write_atomically

OPSET = 20
_OWNER = "network."


class Axis(int):
    """The length of an axis that varies, in the example that a graph is traced with."""


class Given(NamedTuple):
    """An input of a graph."""

    kind: torch.dtype
    axes: tuple[int, ...]


class Traced(NamedTuple):
    """One graph: `compute` takes the inputs by name, and gives the outputs in order."""

    compute: Callable[..., Sequence[Tensor]]
    inputs: Mapping[str, Given]
    outputs: Sequence[str]


def floats(*axes: int) -> Given:
    return Given(torch.float32, axes)


def indices(*axes: int) -> Given:
    return Given(torch.int64, axes)


def flags(*axes: int) -> Given:
    return Given(torch.bool, axes)


def as_arrays(tensors: Mapping[str, Tensor]) -> dict[str, Array]:
    return {name: tensor.detach().cpu().numpy() for name, tensor in tensors.items()}


def as_tensors(arrays: Mapping[str, Array], device: torch.device | None = None) -> dict[str, Tensor]:
    return {name: torch.as_tensor(array, device=device) for name, array in arrays.items()}


class Exportable(nn.Module):
    @property
    def layout(self) -> Layout:
        raise NotImplementedError

    def traced(self) -> dict[str, Traced]:
        raise NotImplementedError

    def graph_files(self) -> dict[str, str]:
        return self.layout.files(as_arrays(self.state_dict()))

    def write_graphs(self, folder: Path, names: Iterable[str] | None = None) -> None:
        """By default, those that are not shipped."""
        files = self.graph_files()
        for name in names or [name for name, file in files.items() if not (SHIPPED_GRAPHS / file).is_file()]:
            write_atomically(folder / files[name], _exported(self, self.traced()[name]))

    def save_as(self, folder: Path, settings: Mapping[str, Any]) -> None:
        self.write_graphs(folder)  # first, so that a part that is there can be run
        save_part(folder, self.layout.part, settings, as_arrays(self.state_dict()))


class _Call(nn.Module):
    def __init__(self, network: nn.Module, traced: Traced) -> None:
        super().__init__()
        self.network, self._traced = network, traced
        self.training = network.training  # the exporter restores this on every module

    def forward(self, *inputs: Tensor) -> tuple[Tensor, ...]:
        return tuple(self._traced.compute(**dict(zip(self._traced.inputs, inputs, strict=True))))


def _unflatten(rows: Tensor, axis: int, sizes: Sequence[int]) -> Tensor:
    """Exported, torch's own fixes the other axes at the example's lengths. Its attention calls it too."""
    place = axis % rows.ndim
    return rows.reshape(*rows.shape[:place], *sizes, *rows.shape[place + 1 :])


def _exported(network: Exportable, traced: Traced) -> bytes:
    device, file = next(network.parameters()).device, io.BytesIO()
    example = tuple(torch.zeros(axes, dtype=kind, device=device) for kind, axes in traced.inputs.values())
    varying = {
        name: {place: f"{name}_{place}" for place, axis in enumerate(given.axes) if isinstance(axis, Axis)}
        for name, given in traced.inputs.items()
    }
    # With gradients on, torch takes no fused path that ONNX lacks. Tracing warns of each shape that is read.
    with (
        torch.enable_grad(),
        warnings.catch_warnings(action="ignore"),
        patch.object(Tensor, "unflatten", _unflatten),
    ):
        torch.onnx.export(
            _Call(network, traced),
            example,
            file,  # type: ignore[arg-type]
            input_names=list(traced.inputs),
            output_names=traced.outputs,
            dynamic_axes=varying,
            opset_version=OPSET,
            dynamo=False,  # tracing takes a second, and needs no further package
            export_params=False,
            keep_initializers_as_inputs=True,
            do_constant_folding=False,
        )
    model = onnx.load_from_string(file.getvalue())
    _unbind(model.graph, network.layout, as_arrays(network.state_dict()))
    model.ClearField("producer_version")
    exported: bytes = model.SerializeToString()
    return exported


def _unbind(graph: onnx.GraphProto, layout: Layout, weights: Mapping[str, Array]) -> None:
    """Give the weights their stored names, and the nodes and the values between them short ones."""
    names = {"": ""} | {end.name: end.name.removeprefix(_OWNER) for end in (*graph.input, *graph.output)}
    for number, node in enumerate(graph.node):
        node.name = str(number)
        for ends in (node.input, node.output):
            ends[:] = [names.setdefault(name, str(len(names))) for name in ends]
    fixed = layout.fixed(weights)
    used = {name for node in graph.node for name in node.input}
    graph.initializer.extend(by_reference(name, weight) for name, weight in fixed.items() if name in used)
    for given in list(graph.input):
        given.name = names[given.name]
        if given.name in fixed:
            graph.input.remove(given)
        elif given.name in layout.free:
            given.type.tensor_type.shape.dim[0].Clear()
    for made in graph.output:
        made.type.tensor_type.ClearField("shape")


def by_reference(name: str, weight: Array) -> onnx.TensorProto:
    """A constant whose content a session is handed apart."""
    kind, outside = onnx.helper.np_dtype_to_tensor_dtype(weight.dtype), onnx.TensorProto.EXTERNAL
    tensor = onnx.TensorProto(name=name, data_type=kind, dims=weight.shape, data_location=outside)
    tensor.external_data.add(key="location", value=location(name))
    return tensor
