"""Calamari's networks as ONNX graphs: [1, channel, row, column] to probabilities [frame, 1, label], blank last."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice
from typing import TYPE_CHECKING

import numpy as np

from ocrd_eval.engines.calamari.description import Description, Layer

if TYPE_CHECKING:
    from ocrd_eval.engines.graph import Graph

LEAK = 0.1
BLOCK = 16  # ONNX Runtime keeps its fast layout from layer to layer only for multiples of so many channels
GATES = [0, 3, 1, 2]  # Keras has input, forget, cell, output


def obstacle(description: Description) -> str | None:
    """What keeps this network from being converted."""
    recurrent = False
    for layer in description.layers:
        match layer.kind, layer.settings:
            case "Dropout", _:
                pass
            case "BiLSTM", {"merge_mode": "concat" | "sum"}:
                recurrent = True
            case "Conv2D", {"padding": "same", "activation": "relu" | "leaky_relu"} if not recurrent:
                pass
            case "MaxPool2D", {"padding": "same"} if not recurrent:
                pass
            case _:
                return f"its {layer.kind} layer"
    return None


def weight_shapes(description: Description) -> Iterator[tuple[int, ...]]:
    """What a checkpoint must hold for a network without obstacles."""
    height, depth = description.preparation.height, description.channels
    for layer in description.layers:
        height = -(-height // layer.strides[0])
        if layer.kind == "Conv2D":
            (rows, columns), filters = layer.pair("kernel_size"), layer.settings["filters"]
            yield from [(columns, rows, depth, filters), (filters,)]
            depth = filters
        elif layer.kind == "BiLSTM":
            units = layer.settings["hidden_nodes"]
            yield from [(height * depth, 4 * units), (units, 4 * units), (4 * units,)] * 2
            height, depth = 1, units if layer.settings["merge_mode"] == "sum" else 2 * units
    yield from [(height * depth, len(description.charset)), (len(description.charset),)]


def build(description: Description, weights: list[np.ndarray], graph: Graph) -> str:
    supply = iter(weights)
    height, depth = description.preparation.height, description.channels
    value, stored = graph.add("Reshape", graph.input, [1, depth, height, -1]), depth  # known sizes allow tuning
    for layer in description.layers:
        height = -(-height // layer.strides[0])
        if layer.kind == "Conv2D":
            value, stored = _convolution(graph, value, layer, next(supply), next(supply), stored)
            depth = layer.settings["filters"]
        elif layer.kind == "MaxPool2D":
            size = layer.pair("pool_size")
            value = graph.add("MaxPool", value, kernel_shape=size, strides=layer.strides, auto_pad="SAME_UPPER")
    value = _columns(graph, value, height, depth, stored)
    for layer in description.layers:
        if layer.kind == "BiLSTM":
            value = _lstm(graph, value, layer, list(islice(supply, 6)))
    kernel, bias = (array / description.temperature for array in supply)
    return graph.add("Softmax", graph.dense(value, kernel.T, bias), axis=-1)


def _convolution(
    graph: Graph, value: str, layer: Layer, kernel: np.ndarray, bias: np.ndarray, stored: int
) -> tuple[str, int]:
    """`value` has `stored` channels, of which the last may be empty. Gives the same two for the result."""
    empty = -len(bias) % BLOCK
    kernel = np.pad(kernel.T, [(0, empty), (0, stored - kernel.shape[2]), (0, 0), (0, 0)])
    value = graph.add("Conv", value, kernel, np.pad(bias, (0, empty)), strides=layer.strides, auto_pad="SAME_UPPER")
    is_leaky = layer.settings["activation"] == "leaky_relu"
    return graph.add("LeakyRelu", value, alpha=LEAK) if is_leaky else graph.add("Relu", value), len(kernel)


def _columns(graph: Graph, value: str, height: int, depth: int, stored: int) -> str:
    """To [column, 1, row and channel], in two steps that are far quicker than one."""
    value = graph.add("Reshape", graph.add("Transpose", value, perm=[0, 2, 3, 1]), [height, -1, stored])
    value = graph.add("Slice", graph.add("Transpose", value, perm=[1, 0, 2]), [0], [depth], [2])
    return graph.add("Reshape", value, [0, 1, height * depth])


def _lstm(graph: Graph, value: str, layer: Layer, weights: list[np.ndarray]) -> str:
    """`weights` are the kernel, the recurrent kernel and the bias of the forward direction, then of the backward."""
    units = layer.settings["hidden_nodes"]
    order = np.arange(4 * units).reshape(4, units)[GATES].ravel()
    kernel, recurrent, bias = (np.stack([array.T[order] for array in weights[part::3]]) for part in range(3))
    value = graph.lstm(value, kernel, recurrent, bias, "bidirectional")
    if layer.settings["merge_mode"] == "sum":
        return graph.add("ReduceSum", value, [1], keepdims=0)
    return graph.add("Reshape", value, [0, 1, 2 * units])
