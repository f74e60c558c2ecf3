"""Calamari's networks as ONNX graphs: [1, channel, row, column] to probabilities [frame, 1, label], blank last."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice
from typing import TYPE_CHECKING

import numpy as np

from ocrd_eval.engines.calamari.checkpoint import Checkpoint, reading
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


def build(checkpoint: Checkpoint, graph: Graph) -> str:
    with reading(checkpoint.path):
        return _add_layers(graph, checkpoint.description, checkpoint.weights)


def _add_layers(graph: Graph, description: Description, weights: list[np.ndarray]) -> str:
    supply = iter(weights)
    height, depth = description.preparation.height, description.channels
    value, stored = graph.add("Reshape", graph.input, [1, depth, height, -1]), depth  # known sizes allow tuning
    for layer in description.layers:
        if layer.kind == "Conv2D":
            (rows, columns), filters = layer.pair("kernel_size"), layer.settings["filters"]
            kernel, bias = _take(supply, (columns, rows, depth, filters), (filters,))
            value, stored = _convolution(graph, value, layer, kernel, bias, stored)
            depth = filters
        elif layer.kind == "MaxPool2D":
            size = layer.pair("pool_size")
            value = graph.add("MaxPool", value, kernel_shape=size, strides=layer.strides, auto_pad="SAME_UPPER")
        height = -(-height // layer.strides[0])
    value, features = _columns(graph, value, height, depth, stored), height * depth
    for layer in description.layers:
        if layer.kind == "BiLSTM":
            value, features = _lstm(graph, value, layer, supply, features)
    labels = len(description.charset)
    kernel, bias = (array / description.temperature for array in _take(supply, (features, labels), (labels,)))
    if next(supply, None) is not None:
        raise ValueError("it has more weights than layers")
    return graph.add("Softmax", graph.dense(value, kernel.T, bias), axis=-1)


def _take(supply: Iterator[np.ndarray], *shapes: tuple[int, ...]) -> list[np.ndarray]:
    arrays = list(islice(supply, len(shapes)))
    if tuple(array.shape for array in arrays) != shapes:
        raise ValueError("its weights do not fit its layers")
    return arrays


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


def _lstm(graph: Graph, value: str, layer: Layer, supply: Iterator[np.ndarray], features: int) -> tuple[str, int]:
    units = layer.settings["hidden_nodes"]
    directions = [_take(supply, (features, 4 * units), (units, 4 * units), (4 * units,)) for _ in range(2)]
    order = np.arange(4 * units).reshape(4, units)[GATES].ravel()
    kernel, recurrent, bias = (np.stack([array.T[order] for array in pair]) for pair in zip(*directions, strict=True))
    value = graph.lstm(value, kernel, recurrent, bias, "bidirectional")
    if layer.settings["merge_mode"] == "sum":
        return graph.add("ReduceSum", value, [1], keepdims=0), units
    return graph.add("Reshape", value, [0, 1, 2 * units]), 2 * units
