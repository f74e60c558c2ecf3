"""The network component of a Tesseract model, as a tree of layers."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from math import prod

import numpy as np

from ocrd_eval.engines.tesseract.traineddata import Cursor
from ocrd_eval.engines.validation import Unsupported, check_memory, check_weights

# Flags of a matrix. A recognizer's flags use INTEGER too.
INTEGER, ADAM, DOUBLE = 1, 4, 128
OWN_LEARNING_RATES = 64
TRAINING_ENABLED = 1
MAX_HEIGHT, MAX_FACTOR = 512, 16  # usual models have 36 or 48, and 3

CONTAINERS = {"Series", "XYTranspose", "RTLReversed", "TTBReversed", "Parallel", "ParBidiLSTM", "DepParUDLSTM"}
DENSE = {"Tanh", "Relu", "Logistic", "Linear", "Softmax"}
SHAPE_LENGTHS = {"Input": 5, "Convolve": 2, "Maxpool": 2, "Reconfig": 2, "LSTM": 1, "SummLSTM": 1}
NATIVE_ONLY = {"Replicated", "Par2dLSTM", "LinLogistic", "LinTanh", "SoftmaxNoCTC", "LSTMSoftmax", "LSTMBinarySoftmax"}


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
class TesseractLayer:
    kind: str
    inputs: int
    outputs: int
    shape: tuple[int, ...] = ()  # Input: batch, height, width, depth, loss. Convolve: half sizes. Maxpool: factors.
    children: list[TesseractLayer] = field(default_factory=list)
    matrices: list[Matrix] = field(default_factory=list)  # LSTM: cell input, input, forget and output gate

    def walk(self) -> Iterator[TesseractLayer]:
        yield self
        for child in self.children:
            yield from child.walk()


@dataclass
class Recognizer:
    root: TesseractLayer
    spec: str
    flags: int
    flags_offset: int
    blank: int


def read_network(data: bytes | memoryview) -> Recognizer:
    cursor = Cursor(data)
    root = _layer(cursor)
    height = max((layer.shape[1] for layer in root.walk() if layer.kind == "Input"), default=0)
    for layer in root.walk():
        if layer.matrices and layer.kind not in ("LSTM", "Softmax"):  # these come after the rows are summed up
            check_memory(height, layer.outputs)
    spec = cursor.string()
    flags_offset = cursor.position
    flags, _iteration, _sample, blank, *_rates = cursor.values("4i3f")
    return Recognizer(root, spec, flags, flags_offset, blank)


def _layer(cursor: Cursor) -> TesseractLayer:
    [_kind_number] = cursor.values("b")  # 0, as the kind is spelled out
    kind = cursor.string()
    training, _backprop, flags, inputs, outputs, _weights = cursor.values("2b4i")
    _name = cursor.string()
    layer = TesseractLayer(kind, inputs, outputs)
    if kind in CONTAINERS:
        layer.children = [_layer(cursor) for _ in range(cursor.count())]
        if flags & OWN_LEARNING_RATES:
            cursor.array("f4", cursor.count())
    elif kind in DENSE or kind in SHAPE_LENGTHS:
        layer.shape = cursor.values(f"{SHAPE_LENGTHS.get(kind, 0)}i")
        count = 4 if kind.endswith("LSTM") else kind in DENSE
        layer.matrices = [_matrix(cursor, training == TRAINING_ENABLED) for _ in range(count)]
    elif kind in NATIVE_ONLY:
        raise Unsupported(f"it has a layer of the kind {kind!r}")
    else:
        raise ValueError(f"no layer is of the kind {kind[:20]!r}")
    if outputs < 1 or not _sizes_agree(layer):
        raise ValueError(f"the sizes of a {kind} layer contradict each other")
    return layer


def _sizes_agree(layer: TesseractLayer) -> bool:
    match layer.kind, layer.shape:
        case "Series", _:
            given = [layer.inputs, *(child.outputs for child in layer.children)]
            return given == [*(child.inputs for child in layer.children), layer.outputs]
        case kind, _ if kind in CONTAINERS:
            fed = all(child.inputs == layer.inputs for child in layer.children)
            return fed and layer.outputs == sum(child.outputs for child in layer.children)
        case "Input", (_, height, _, depth, _):
            return 0 <= height <= MAX_HEIGHT and layer.outputs == depth
        case "Convolve", window:
            small = all(0 <= half <= MAX_FACTOR for half in window)
            return small and layer.outputs == layer.inputs * prod(2 * half + 1 for half in window)
        case "Maxpool" | "Reconfig", factors:
            small = all(0 < factor <= MAX_FACTOR for factor in factors)
            return small and layer.outputs == layer.inputs * (prod(factors) if layer.kind == "Reconfig" else 1)
    columns = layer.inputs + layer.outputs * layer.kind.endswith("LSTM") + 1
    return all(matrix.values.shape == (layer.outputs, columns) for matrix in layer.matrices)


def _matrix(cursor: Cursor, training: bool) -> Matrix:
    start = cursor.position
    [mode] = cursor.values("B")
    if not mode & DOUBLE:
        raise Unsupported("its weights are in the form of Tesseract 4.0 alpha")
    if mode & INTEGER:
        values = _table(cursor, "i1")
        scales = cursor.array("f8", cursor.count())[: len(values)].reshape(len(values))  # there may be more, not fewer
        check_weights(scales)
    else:
        values, scales = _table(cursor, "f8"), None
        check_weights(values)
        for _ in range((2 if mode & ADAM else 1) if training else 0):  # the optimizer's state
            _table(cursor, "f8")
    return Matrix(mode, values, scales, start, cursor.position)


def _table(cursor: Cursor, dtype: str) -> np.ndarray:
    rows, columns = cursor.values("2I")
    return cursor.array(dtype, 1 + rows * columns)[1:].reshape(rows, columns)  # the first element is a filler
