"""The networks that can be trained from scratch, in Calamari's layers."""

from __future__ import annotations

import json
import re
from pathlib import Path

from ocrd_eval.engines.calamari.convert import obstacle
from ocrd_eval.engines.calamari.description import Description, Layer, check_layer
from ocrd_eval.engines.calamari.prepare import Preparation
from ocrd_eval.engines.calamari.text import TextSteps
from ocrd_eval.errors import InputError
from ocrd_eval.formats.stored import blaming

CALAMARI_HEIGHT = 48
FRAMED = Preparation(32, centring=None, pad=8, framed=True)  # how `print` sees lines


def _convolution(
    filters: int, size: tuple[int, int] = (3, 3), strides: tuple[int, int] = (1, 1), activation: str = "relu"
) -> Layer:
    shape = {"filters": filters, "kernel_size": _sides(*size), "strides": _sides(*strides)}
    return Layer("Conv2D", shape | {"padding": "same", "activation": activation})


def _pool(rows: int, columns: int, strides: tuple[int, int] | None = None) -> Layer:
    sides = _sides(rows, columns)
    return Layer("MaxPool2D", {"pool_size": sides, "strides": _sides(*strides or (rows, columns)), "padding": "same"})


def _lstm(units: int, merge_mode: str = "concat") -> Layer:
    return Layer("BiLSTM", {"hidden_nodes": units, "merge_mode": merge_mode})


def _sides(rows: int, columns: int) -> dict[str, int]:
    return {"x": columns, "y": rows}


_FRONT = [_convolution(40), _pool(2, 2), _convolution(60), _pool(2, 2)]
_DROPOUT = Layer("Dropout", {"rate": 0.5})

# By name: the line height and the layers.
ARCHITECTURES = {
    "def": (CALAMARI_HEIGHT, [*_FRONT, _lstm(200), _DROPOUT]),
    "deep3": (CALAMARI_HEIGHT, [*_FRONT, _convolution(120), *[_lstm(200)] * 3, _DROPOUT]),
    "htr+": (
        CALAMARI_HEIGHT,
        [
            _convolution(8, (4, 2), (4, 2), "leaky_relu"),
            _convolution(32, (4, 2), activation="leaky_relu"),
            _pool(4, 2),
            _convolution(64, activation="leaky_relu"),
            _pool(1, 2),
            *[_lstm(256, "sum"), _DROPOUT] * 3,
        ],
    ),
    "print": (
        FRAMED.height,
        [
            _convolution(32, (6, 6), strides=(2, 2)),
            _pool(2, 2),
            _convolution(64),
            _convolution(96),
            _pool(2, 1),
            _convolution(160),
            _convolution(320, (4, 1), strides=(4, 1)),
            _convolution(320, (1, 3)),
            _lstm(192),
        ],
    ),
}


def new_network(name: str) -> Description:
    """`name` is one of ARCHITECTURES, a JSON file of Calamari's layers, or layers as calamari-train takes them."""
    advice = f"Give {', '.join(ARCHITECTURES)}, a JSON file, or layers like cnn=40:3x3,pool=2x2,lstm=200,dropout=0.5."
    with blaming(f"The network {name} is not understood", advice):
        if name in ARCHITECTURES:
            layers = ARCHITECTURES[name][1]
        elif name.endswith(".json"):
            layers = list(map(_stated, json.loads(Path(name).read_bytes())))
        else:
            layers = [_abbreviated(part.strip()) for part in name.split(",")]
        for layer in layers:
            check_layer(layer)
            if not 0 <= layer.settings.get("rate", 0) < 1:
                raise ValueError("a dropout's rate is not between 0 and 1")
        preparation = FRAMED if name == "print" else Preparation(CALAMARI_HEIGHT)
        description = Description(layers, [""], preparation, TextSteps())
        if reason := obstacle(description):
            raise InputError(f"The network {name} cannot be trained because of {reason}. {advice}")
    return description


def _stated(settings: dict) -> Layer:
    """What a file leaves out is as in Calamari."""
    kind = settings["__cls__"].rpartition(":")[2].removesuffix("LayerParams")
    usual = {layer.kind: layer.settings for layer in (_convolution(40), _pool(2, 2, (-1, -1)), _lstm(200), _DROPOUT)}
    return Layer(kind, usual.get(kind, {}) | settings)


def _abbreviated(text: str) -> Layer:
    """In this notation, the size along the line comes first."""
    kind, _, value = text.partition("=")
    if kind == "dropout":
        return Layer("Dropout", {"rate": float(value)})
    match kind, [tuple(map(int, reversed(part.split("x")))) for part in re.findall("[^:]+", value)]:
        case "lstm", [(units,)]:
            return _lstm(units)
        case "cnn" | "conv" | "conv2d", [(filters,), *sides] if len(sides) < 3:
            return _convolution(filters, *[(rows, columns) for rows, columns in sides])  # type: ignore[arg-type]
        case "pool" | "max_pool" | "pool2d", [size, *strides] if len(strides) < 2:
            return _pool(size[0], size[-1], *[(rows, columns) for rows, columns in strides])
    raise ValueError(f"{text} is no convolution, pool, LSTM or dropout")
