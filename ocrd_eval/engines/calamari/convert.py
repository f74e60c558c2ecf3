"""Calamari's networks as ONNX graphs: [1, channel, row, column] to probabilities [frame, 1, label], blank last."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice
from math import ceil
from typing import TYPE_CHECKING

import numpy as np

from ocrd_eval.engines.calamari.description import Description, Layer
from ocrd_eval.engines.calamari.features import FeatureLayer, features

if TYPE_CHECKING:
    from ocrd_eval.engines.graph import Graph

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
            case "Conv2D" | "MaxPool2D", _ if layer.skips_pixels:  # ONNX Runtime would pad by less than nothing
                return f"the long strides of its {layer.kind} layer"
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
        height = ceil(height / layer.strides[0])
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
    stages = [
        FeatureLayer(layer, (next(supply).T, next(supply)) if layer.kind == "Conv2D" else ())
        for layer in description.layers
        if layer.kind in ("Conv2D", "MaxPool2D")
    ]
    value = features(graph, stages, description.channels, description.preparation.height)
    for layer in description.layers:
        if layer.kind == "BiLSTM":
            value = _lstm(graph, value, layer, list(islice(supply, 6)))
    kernel, bias = (array / description.temperature for array in supply)
    return graph.add("Softmax", graph.dense(value, kernel.T, bias), axis=-1)


def _lstm(graph: Graph, value: str, layer: Layer, weights: list[np.ndarray]) -> str:
    """`weights` are the kernel, the recurrent kernel and the bias of the forward direction, then of the backward."""
    units = layer.settings["hidden_nodes"]
    order = np.arange(4 * units).reshape(4, units)[GATES].ravel()
    kernel, recurrent, bias = (np.stack([array.T[order] for array in weights[part::3]]) for part in range(3))
    value = graph.lstm(value, kernel, recurrent, bias, "bidirectional")
    if layer.settings["merge_mode"] == "sum":
        return graph.add("ReduceSum", value, [1], keepdims=0)
    return graph.add("Reshape", value, [0, 1, 2 * units])
