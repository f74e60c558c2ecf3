"""Tesseract's layers as an ONNX graph."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ocrd_eval.engines.tesseract.layers import TesseractLayer
from ocrd_eval.engines.validation import Unsupported

if TYPE_CHECKING:
    from ocrd_eval.engines.graph import Graph

ACTIVATIONS = {"Tanh": "Tanh", "Relu": "Relu", "Logistic": "Sigmoid"}  # all rising, so that pooling may come first


class Topology(NamedTuple):
    """The shape of every published model: convolution, pooling, an LSTM down each column, LSTMs along the line."""

    height: int
    window: tuple[int, ...]  # half width and half height of the convolution
    features: TesseractLayer
    pool: tuple[int, ...]  # width and height
    summary: TesseractLayer
    stack: list[list[tuple[TesseractLayer, str]]]  # each storey has one LSTM or two side by side, with their directions
    output: TesseractLayer

    @property
    def step(self) -> int:
        return self.pool[0]


def plan_of(root: TesseractLayer) -> Topology:
    match _chain(root):
        case [
            TesseractLayer("Input", shape=(_, height, 0, 1, _)),
            TesseractLayer("Convolve", shape=window),
            TesseractLayer(activation) as features,
            TesseractLayer("Maxpool", shape=pool),
            TesseractLayer("XYTranspose", children=[TesseractLayer("SummLSTM") as summary]),
            *stack,
            TesseractLayer("Softmax") as output,
        ] if height >= pool[1] and activation in ACTIVATIONS:
            return Topology(height, window, features, pool, summary, [_storey(layer) for layer in stack], output)
    raise Unsupported("its network is not of the usual shape")


def _chain(layer: TesseractLayer) -> list[TesseractLayer]:
    return [link for child in layer.children for link in _chain(child)] if layer.kind == "Series" else [layer]


def _storey(layer: TesseractLayer) -> list[tuple[TesseractLayer, str]]:
    match layer:
        case TesseractLayer("LSTM"):
            return [(layer, "forward")]
        case TesseractLayer("RTLReversed", children=[TesseractLayer("LSTM") as lstm]):
            return [(lstm, "reverse")]
        case TesseractLayer("ParBidiLSTM", children=children):
            return [part for child in children for part in _storey(child)]
    raise Unsupported(f"it has a layer of the kind {layer.kind!r} among its LSTMs")


def build(plan: Topology, graph: Graph) -> str:
    """From [1, 1, height, width], black -1 and white 1, to probabilities [frame, code]."""
    weights = plan.features.matrices[0].weights
    width, height = (2 * half + 1 for half in plan.window)
    kernels = weights[:, :-1].reshape(-1, 1, width, height).swapaxes(2, 3)
    value = graph.add("Reshape", graph.input, [1, 1, plan.height, -1])  # with known sides, pooling is much faster
    # libtesseract puts noise around the image, by which the network finds its edges; the noise's mean serves as well.
    value = graph.add("Conv", value, kernels, weights[:, -1], pads=plan.window[::-1] * 2)
    value = graph.add("MaxPool", value, kernel_shape=plan.pool[::-1], strides=plan.pool[::-1])
    value = graph.add("Transpose", value, perm=[0, 2, 3, 1])
    value = graph.add(ACTIVATIONS[plan.features.kind], graph.add("Squeeze", value, [0]))
    value = _lstm(graph, value, plan.summary, "forward")  # rows are its time, columns its batch
    value = graph.add("Reshape", graph.add("Gather", value, [-1]), [-1, 1, plan.summary.outputs])
    for storey in plan.stack:
        sides = [graph.add("Squeeze", _lstm(graph, value, lstm, direction), [1]) for lstm, direction in storey]
        value = graph.add("Concat", *sides, axis=2) if len(sides) > 1 else sides[0]
    weights = plan.output.matrices[0].weights
    return graph.add("Softmax", graph.dense(graph.add("Squeeze", value, [1]), weights[:, :-1], weights[:, -1]))


def _lstm(graph: Graph, value: str, layer: TesseractLayer, direction: str) -> str:
    cell, entry, forget, output = (matrix.weights for matrix in layer.matrices)
    gates = np.concatenate([entry, output, forget, cell])[None]
    inputs = gates.shape[2] - layer.outputs - 1
    return graph.lstm(value, gates[..., :inputs], gates[..., inputs:-1], gates[..., -1], direction)
