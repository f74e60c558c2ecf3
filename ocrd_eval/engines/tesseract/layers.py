"""The network component of a Tesseract model, as a tree of layers."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from math import prod

import numpy as np

from ocrd_eval.engines.tesseract.traineddata import Cursor

# Flags of a matrix. A recognizer's flags use INTEGER too.
INTEGER, ADAM, DOUBLE = 1, 4, 128
OWN_LEARNING_RATES = 64
TRAINING_ENABLED = 1
MAX_HEIGHT, MAX_FACTOR = 512, 16  # usual models have 36 or 48, and 3

CONTAINERS = {"Series", "XYTranspose", "RTLReversed", "TTBReversed", "Parallel", "ParBidiLSTM", "DepParUDLSTM"}
DENSE = {"Tanh", "Relu", "Logistic", "Linear", "Softmax"}
SHAPE_LENGTHS = {"Input": 5, "Convolve": 2, "Maxpool": 2, "Reconfig": 2, "LSTM": 1, "SummLSTM": 1}


class Unsupported(Exception):
    """A sound model that only libtesseract can run. The message says why."""


@dataclass
class Matrix:
    """Rows are outputs. Columns are the inputs, in an LSTM then its last output, and then the bias."""

    mode: int
    values: np.ndarray
    scales: np.ndarray | None  # for each row of integers
    start: int  # the bytes of the component that hold it
    end: int

    @property
    def weights(self) -> np.ndarray:
        return self.values if self.scales is None else self.values * self.scales[:, None]


@dataclass
class Layer:
    kind: str
    inputs: int
    outputs: int
    shape: tuple[int, ...] = ()  # Input: batch, height, width, depth, loss. Convolve: half sizes. Maxpool: factors.
    children: list[Layer] = field(default_factory=list)
    matrices: list[Matrix] = field(default_factory=list)  # LSTM: cell input, input, forget and output gate

    def walk(self) -> Iterator[Layer]:
        yield self
        for child in self.children:
            yield from child.walk()


@dataclass
class Recognizer:
    root: Layer
    spec: str
    flags: int
    flags_offset: int
    blank: int


def read_network(data: bytes | memoryview) -> Recognizer:
    cursor = Cursor(data)
    root = _layer(cursor)
    spec = cursor.string()
    flags_offset = cursor.position
    flags, _iteration, _sample, blank, *_rates = cursor.values("4i3f")
    return Recognizer(root, spec, flags, flags_offset, blank)


def _layer(cursor: Cursor) -> Layer:
    cursor.values("b")
    kind = cursor.string()
    training, _backprop, flags, inputs, outputs, _weights = cursor.values("2b4i")
    cursor.string()
    layer = Layer(kind, inputs, outputs)
    if kind in CONTAINERS:
        layer.children = [_layer(cursor) for _ in range(cursor.count())]
        if flags & OWN_LEARNING_RATES:
            cursor.array("f4", cursor.count())
    elif kind in DENSE or kind in SHAPE_LENGTHS:
        layer.shape = cursor.values(f"{SHAPE_LENGTHS.get(kind, 0)}i")
        count = 4 if kind.endswith("LSTM") else kind in DENSE
        layer.matrices = [_matrix(cursor, training == TRAINING_ENABLED) for _ in range(count)]
    else:
        raise Unsupported(f"it has a layer of the kind {kind!r}")
    if not _sizes_agree(layer):
        raise ValueError(f"the sizes of a {kind} layer contradict each other")
    return layer


def _sizes_agree(layer: Layer) -> bool:
    match layer.kind, layer.shape:
        case "Series", _:
            linked = all(first.outputs == second.inputs for first, second in pairwise(layer.children))
            return linked and bool(layer.children) and layer.outputs == layer.children[-1].outputs
        case kind, _ if kind in CONTAINERS:
            fed = all(child.inputs == layer.inputs for child in layer.children)
            return fed and layer.outputs == sum(child.outputs for child in layer.children)
        case "Input", (_, height, _, depth, _):
            return 0 <= height <= MAX_HEIGHT and layer.outputs == depth
        case "Convolve", window:
            return min(window) >= 0 and layer.outputs == layer.inputs * prod(2 * half + 1 for half in window)
        case "Maxpool" | "Reconfig", factors:
            return all(0 < factor <= MAX_FACTOR for factor in factors)
    columns = layer.inputs + layer.outputs * layer.kind.endswith("LSTM") + 1
    return all(matrix.values.shape == (layer.outputs, columns) for matrix in layer.matrices)


def _matrix(cursor: Cursor, training: bool) -> Matrix:
    start = cursor.position
    [mode] = cursor.values("B")
    if not mode & DOUBLE:
        raise Unsupported("its weights are in the form of Tesseract 4.0 alpha")
    values, scales = _table(cursor, "i1" if mode & INTEGER else "f8"), None
    if mode & INTEGER:
        scales = cursor.array("f8", cursor.count())[: len(values)]
    elif training:
        for _ in range(2 if mode & ADAM else 1):
            _table(cursor, "f8")
    return Matrix(mode, values, scales, start, cursor.position)


def _table(cursor: Cursor, dtype: str) -> np.ndarray:
    rows, columns = cursor.values("2I")
    return cursor.array(dtype, 1 + rows * columns)[1:].reshape(rows, columns)  # the first element is a filler
