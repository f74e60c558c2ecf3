"""A Tesseract model with float weights, and writing it in the forms that training and recognition need."""

from __future__ import annotations

import re
import struct
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from tempfile import NamedTemporaryFile

import numpy as np

from ocrd_eval.engines.base import Engine
from ocrd_eval.engines.tesseract.convert import Topology, plan_of
from ocrd_eval.engines.tesseract.layers import (
    ADAM,
    CONTAINERS,
    DOUBLE,
    INTEGER,
    OWN_LEARNING_RATES,
    Recognizer,
    TesseractLayer,
)
from ocrd_eval.engines.tesseract.load import load
from ocrd_eval.engines.tesseract.model import OURS, RECODED, TIGHT, Model
from ocrd_eval.engines.tesseract.traineddata import Slot, write_components
from ocrd_eval.engines.validation import Unsupported
from ocrd_eval.errors import InputError
from ocrd_eval.training.tesseract.alphabet import Unicharset

USES_ADAM = 128  # of a layer's flags
ADAM_BETA, MOMENTUM = 0.999, 0.5
OUTPUT_BOOST = 3  # the output layer learns faster: a new character has only a few examples to get its row right

Weights = list[np.ndarray]  # every matrix in the file's order; the last is the output layer, with a row for each code


@dataclass(frozen=True)
class Trainable:
    layout: Recognizer  # only its shape counts
    weights: Weights
    alphabet: Unicharset
    config: bytes
    is_tight: bool  # whether it reads lines without margins; it goes on learning from such

    @classmethod
    def read(cls, path: Path) -> Trainable:
        model = Model(path)
        try:
            plan_of(model.recognizer.root)
        except Unsupported as reason:
            raise InputError(f"{path} cannot be trained: {reason}. Choose another model with --start.") from None
        layout, codes, components = model.recognizer, model.spellings, model.components
        entries = bytes(components[Slot.UNICHARSET]).decode().split("\n")[1 : 1 + len(codes)]
        alphabet = Unicharset(tuple(entries), tuple(codes))
        config = re.sub(rb"(?m)^tessedit_load_sublangs.*", b"", components.get(Slot.CONFIG, b""))  # it stands alone
        return cls(layout, weights_of(layout), alphabet, config, model.reads_tight_lines)

    @cached_property
    def plan(self) -> Topology:
        return plan_of(self.layout.root)

    def network(self, *, integer: bool = False, learning_rate: float = 0.001) -> bytes:
        rates = [learning_rate] * (len(self.layout.root.children) - 1) + [learning_rate * OUTPUT_BOOST]
        layers = _Writer(iter(self.weights), integer).layer(self.layout.root, OWN_LEARNING_RATES).data
        layers += struct.pack(f"<I{len(rates)}f", len(rates), *rates)
        settings = (RECODED | INTEGER * integer, 0, 0, self.layout.blank, ADAM_BETA, learning_rate, MOMENTUM)
        return layers + string(self.layout.spec) + struct.pack("<4i3f", *settings)

    def traineddata(self) -> bytes:
        """A fast model, without dictionaries: they would pull the text back to the start model's spelling."""
        components = {
            Slot.CONFIG: self.config,
            Slot.NETWORK: self.network(integer=True),
            Slot.UNICHARSET: self.alphabet.unicharset(),
            Slot.RECODER: self.alphabet.recoder(),
            Slot.VERSION: f"{OURS} {TIGHT}".encode() if self.is_tight else OURS.encode(),
        }
        return write_components({slot: data for slot, data in components.items() if data})

    def engine(self) -> Engine:
        """It reads exactly as the saved model will."""
        with NamedTemporaryFile(suffix=".traineddata") as file:
            file.write(self.traineddata())
            file.flush()
            return load(file.name, "onnx", cache=False)


def weights_of(recognizer: Recognizer) -> Weights:
    return [matrix.weights.astype(np.float32) for layer in recognizer.root.walk() for matrix in layer.matrices]


def string(text: str | bytes) -> bytes:
    data = text.encode() if isinstance(text, str) else text
    return struct.pack("<I", len(data)) + data


@dataclass
class _Record:
    data: bytes
    inputs: int
    outputs: int
    weight_count: int


@dataclass
class _Writer:
    weights: Iterator[np.ndarray]
    integer: bool
    above_weights: bool = False  # errors need not flow back below the first weights

    def layer(self, layer: TesseractLayer, flags: int = 0) -> _Record:
        passes_back = self.above_weights
        body = self._container(layer) if layer.kind in CONTAINERS else self._leaf(layer)
        fields = struct.pack("<2b4i", 0, passes_back, USES_ADAM | flags, body.inputs, body.outputs, body.weight_count)
        body.data = b"\0" + string(layer.kind) + fields + string(layer.kind) + body.data
        return body

    def _container(self, layer: TesseractLayer) -> _Record:
        children = [self.layer(child) for child in layer.children]
        data = struct.pack("<I", len(children)) + b"".join(child.data for child in children)
        outputs = children[-1].outputs if layer.kind == "Series" else layer.outputs
        return _Record(data, children[0].inputs, outputs, sum(child.weight_count for child in children))

    def _leaf(self, layer: TesseractLayer) -> _Record:
        matrices = [next(self.weights) for _ in layer.matrices]
        self.above_weights |= bool(matrices)
        data = struct.pack(f"<{len(layer.shape)}i", *layer.shape) + b"".join(map(self._matrix, matrices))
        outputs = len(matrices[0]) if layer.kind == "Softmax" else layer.outputs
        return _Record(data, layer.inputs, outputs, sum(matrix.size for matrix in matrices))

    def _matrix(self, weights: np.ndarray) -> bytes:
        header = struct.pack("<B2I", DOUBLE | ADAM | INTEGER * self.integer, *weights.shape)
        if not self.integer:
            return header + bytes(8) + weights.astype("<f8").tobytes()
        scales = np.maximum(np.abs(weights).max(axis=1), 1e-9).astype("<f8") / 127
        values = np.rint(weights / scales[:, None]).astype("i1")
        return header + bytes(1) + values.tobytes() + struct.pack("<I", len(scales)) + scales.tobytes()
