"""The convolutions and pools at the start of a Calamari network, in floats or in bytes."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from math import ceil
from typing import TYPE_CHECKING, NamedTuple

import cv2
import numpy as np

from ocrd_eval.engines.calamari.description import Layer
from ocrd_eval.engines.session import Network

if TYPE_CHECKING:
    from ocrd_eval.engines.graph import Graph

LEAK = 0.1
SAME = "SAME_UPPER"  # the padding that Keras calls "same"
FLOAT_BLOCK, BYTE_BLOCK = 16, 4  # ONNX Runtime's fast convolutions need multiples of so many channels
HEADROOM = 1.2  # above the strongest response to the test pattern
PATTERN_WIDTH = 300
PATTERN_BLURS = (0.5, 1, 2, 4)


class FeatureLayer(NamedTuple):
    """A convolution with its kernel [output, input, row, column] and bias, or a pool without weights."""

    layer: Layer
    weights: Sequence[np.ndarray] = ()


def features(graph: Graph, stages: Sequence[FeatureLayer], channels: int, height: int) -> str:
    """From the input to [column, 1, row and channel]."""
    in_bytes = graph.quantize and all(stage.layer.settings["activation"] == "relu" for stage in stages if stage.weights)
    value = (_in_bytes if in_bytes else _in_floats)(stages, channels, height, graph)
    for layer, weights in stages:
        height, channels = ceil(height / layer.strides[0]), len(weights[0]) if weights else channels
    # Two transpositions are far quicker than one that does both.
    value = graph.add("Squeeze", graph.add("Transpose", value, perm=[0, 2, 3, 1]), [0])
    value = graph.add("Slice", graph.add("Transpose", value, perm=[1, 0, 2]), [0], [channels], [2])
    return graph.add("Reshape", value, [0, 1, height * channels])


def _in_floats(stages: Sequence[FeatureLayer], channels: int, height: int, graph: Graph) -> str:
    """Gives [1, channel, row, column], with some empty channels at the end."""
    value = graph.add("Reshape", graph.input, [1, channels, height, -1])  # known sizes allow tuning
    for layer, weights in stages:
        if not weights:
            value = _pool(graph, value, layer)
            continue
        kernel, bias = _padded(weights, channels, FLOAT_BLOCK)
        value, channels = graph.add("Conv", value, kernel, bias, strides=layer.strides, auto_pad=SAME), len(bias)
        is_leaky = layer.settings["activation"] == "leaky_relu"
        value = graph.add("LeakyRelu", value, alpha=LEAK) if is_leaky else graph.add("Relu", value)
    return value


def _in_bytes(stages: Sequence[FeatureLayer], channels: int, height: int, graph: Graph) -> str:
    """Gives nearly the same in a third of the time. Bytes end at 0, which does the work of ReLU."""
    pattern = _test_pattern(height)[None, None].repeat(channels, axis=1)
    step, empty = 1 / 255, -channels % BYTE_BLOCK
    value = graph.add("QuantizeLinear", graph.add("Reshape", graph.input, [1, channels, height, -1]), np.array(step))
    value, stored = graph.add("Pad", value, [0, 0, 0, 0, 0, empty, 0, 0]), channels + empty
    for count, (layer, weights) in enumerate(stages, 1):
        if not weights:
            value = _pool(graph, value, layer)
            continue
        responses = Network(None, partial(_in_floats, stages[:count], channels, height), quantize=False)(pattern)
        steps = step, (HEADROOM * float(responses.max()) or 1) / 255
        kernel, bias = _padded(weights, stored, BYTE_BLOCK)
        value = graph.byte_convolution(value, kernel, bias, steps, strides=layer.strides, auto_pad=SAME)
        step, stored = steps[1], len(bias)
    return graph.add("DequantizeLinear", value, np.array(step))


def _test_pattern(height: int) -> np.ndarray:
    """Black and white blots, fine and coarse, which have every edge and corner that letters have."""
    noise = np.random.default_rng(0).standard_normal((height, PATTERN_WIDTH))
    return np.hstack([cv2.GaussianBlur(noise, (0, 0), blur) > 0 for blur in PATTERN_BLURS]).astype(np.float32)


def _padded(weights: Sequence[np.ndarray], inputs: int, block: int) -> tuple[np.ndarray, np.ndarray]:
    """The kernel and bias with empty channels, for so many inputs and a multiple of `block` outputs."""
    kernel, bias = weights
    empty = -len(bias) % block
    return np.pad(kernel, [(0, empty), (0, inputs - kernel.shape[1]), (0, 0), (0, 0)]), np.pad(bias, (0, empty))


def _pool(graph: Graph, value: str, layer: Layer) -> str:
    return graph.add("MaxPool", value, kernel_shape=layer.pair("pool_size"), strides=layer.strides, auto_pad=SAME)
