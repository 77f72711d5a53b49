"""Build a small graph for ONNX Runtime from arrays in memory.

It multiplies a few rows by a large matrix about twice as fast as torch does, and a row's result does not
depend on the other rows. ONNX Runtime's docs/ContribOperators.md describes the fused operators.
"""

import os
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import TensorProto, helper

os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # it is on by default, and read when the library loads
import onnxruntime

Floats = NDArray[np.float32]
_FUSED = "com.microsoft"


class OnnxGraph:
    """A value is named by a string. An array that is given as an input becomes a constant."""

    def __init__(self) -> None:
        self._nodes: list[Any] = []
        self._constants: dict[str, NDArray[Any]] = {}

    def node(
        self, operator: str, *inputs: str | NDArray[Any], also: Sequence[str] = (), **attributes: Any
    ) -> str:
        """The name of the first output. `also` names any others."""
        names, output = [self._name(given) for given in inputs], f"node{len(self._nodes)}"
        self._nodes.append(helper.make_node(operator, names, [output, *also], **attributes))
        return output

    def fused(self, operator: str, *inputs: str | NDArray[Any], **attributes: Any) -> str:
        return self.node(operator, *inputs, domain=_FUSED, **attributes)

    def times(self, states: str, weight: Floats) -> str:
        """`weight` is laid out as torch's Linear has it."""
        return self.fused("FusedMatMul", states, weight, transB=1)

    def session(self, inputs: Sequence[str], outputs: Sequence[str]) -> onnxruntime.InferenceSession:
        ends = [
            [helper.make_tensor_value_info(n, TensorProto.FLOAT, None) for n in names]
            for names in (inputs, outputs)
        ]
        constants = [_by_reference(name, array) for name, array in self._constants.items()]
        graph = helper.make_graph(self._nodes, "krpds", ends[0], ends[1], constants)
        opsets = [helper.make_opsetid("", 17), helper.make_opsetid(_FUSED, 1)]
        model = helper.make_model(graph, opset_imports=opsets, ir_version=8)

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # with threads of its own, a forked process would hang as it exits
        values = [onnxruntime.OrtValue.ortvalue_from_numpy(array) for array in self._constants.values()]
        options.add_external_initializers(list(self._constants), values)
        return onnxruntime.InferenceSession(model.SerializeToString(), options, ["CPUExecutionProvider"])

    def _name(self, given: str | NDArray[Any]) -> str:
        if isinstance(given, str):
            return given
        name = f"constant{len(self._constants)}"
        self._constants[name] = given
        return name


def _by_reference(name: str, array: NDArray[Any]) -> TensorProto:
    """A tensor whose content the session is handed apart, which spares copying the weights into the model."""
    kind = helper.np_dtype_to_tensor_dtype(array.dtype)
    tensor = TensorProto(name=name, data_type=kind, dims=array.shape, data_location=TensorProto.EXTERNAL)
    tensor.external_data.add(key="location", value="memory")
    return tensor
