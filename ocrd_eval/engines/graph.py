"""Writing an ONNX graph layer by layer."""

from __future__ import annotations

from typing import Any

import numpy as np
from onnx import TensorProto, helper, numpy_helper

MICROSOFT = "com.microsoft"


class Graph:
    """Values are names. The input is a float32 tensor of any shape."""

    input = "input"

    def __init__(self, quantize: bool) -> None:
        self.quantize = quantize
        self._nodes: list[Any] = []
        self._constants: list[Any] = []

    def add(self, operator: str, *inputs: str | np.ndarray | list[int], domain: str = "", **attributes: Any) -> str:
        """Add an operator of opset 17 and give its first output. Arrays and lists become constants."""
        names = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        output = f"value{len(self._nodes)}"
        self._nodes.append(helper.make_node(operator, names, [output], domain=domain, **attributes))
        return output

    def dense(self, value: str, weights: np.ndarray, bias: np.ndarray) -> str:
        """[..., inputs] to [..., outputs], by `weights[output, input]`."""
        if not self.quantize:
            return self.add("Add", self.add("MatMul", value, weights.T), bias)
        integers, scales = _to_int8(weights)
        return self.add("DynamicQuantizeMatMul", value, integers.T, scales, "", bias, domain=MICROSOFT)

    def byte_convolution(
        self, value: str, kernel: np.ndarray, bias: np.ndarray, steps: tuple[float, float], **attributes: Any
    ) -> str:
        """From unsigned bytes to unsigned bytes. `steps` says what a 1 stands for in each."""
        before, after = map(np.array, steps)
        # The bias takes part in the scale, or that of a filter with tiny weights would overflow its 32 bits.
        integers, scales = _to_int8(np.column_stack([kernel.reshape(len(kernel), -1), bias / before / 2**23]))
        weights = integers[:, :-1].reshape(kernel.shape), scales, np.zeros(len(scales), np.int8)
        zero, bias = np.zeros((), np.uint8), np.rint(bias / before / scales).astype(np.int32)
        return self.add("QLinearConv", value, before, zero, *weights, after, zero, bias, **attributes)

    def lstm(
        self, value: str, weights: np.ndarray, recurrent: np.ndarray, bias: np.ndarray, direction: str = "forward"
    ) -> str:
        """[time, batch, inputs] to [time, directions, batch, units].

        `weights` is [directions, 4 * units, inputs], `recurrent` [directions, 4 * units, units] and `bias`
        [directions, 4 * units]. The gates are in the order input, output, forget, cell.
        """
        bias = np.concatenate([bias, np.zeros_like(bias)], axis=1)
        shape: dict[str, Any] = {"hidden_size": recurrent.shape[2], "direction": direction}
        if not self.quantize:
            return self.add("LSTM", value, weights, recurrent, bias, **shape)
        (weights, weight_scales), (recurrent, recurrent_scales) = _to_int8(weights), _to_int8(recurrent)
        zeros = np.zeros(weight_scales.shape, np.int8)
        matrices = weights.swapaxes(1, 2), recurrent.swapaxes(1, 2), bias
        unused = [""] * 4  # lengths, first output, first state, peepholes
        scales = weight_scales, zeros, recurrent_scales, zeros
        return self.add("DynamicQuantizeLSTM", value, *matrices, *unused, *scales, domain=MICROSOFT, **shape)

    def serialize(self, output: str) -> bytes:
        ends = [[helper.make_tensor_value_info(name, TensorProto.FLOAT, None)] for name in (self.input, output)]
        graph = helper.make_graph(self._nodes, "line", ends[0], ends[1], self._constants)
        opsets = [helper.make_opsetid("", 17), helper.make_opsetid(MICROSOFT, 1)]
        return helper.make_model(graph, opset_imports=opsets, ir_version=8).SerializeToString()

    def _constant(self, value: np.ndarray | list[int]) -> str:
        array = np.asarray(value)
        name = f"constant{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(array.astype("f4") if array.dtype.kind == "f" else array, name))
        return name


def _to_int8(weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Integers, and a scale for each output."""
    scales = np.maximum(np.abs(weights).max(axis=-1), 1e-12) / 127
    return np.rint(weights / scales[..., None]).astype(np.int8), scales
