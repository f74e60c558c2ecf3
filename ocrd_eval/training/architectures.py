"""The networks that can be trained from scratch, in Calamari's layers."""

from __future__ import annotations

from ocrd_eval.engines.calamari.description import Layer


def _convolution(filters: int, size: tuple[int, int] = (3, 3), strides: tuple[int, int] = (1, 1)) -> Layer:
    shape = {"filters": filters, "kernel_size": _sides(*size), "strides": _sides(*strides)}
    return Layer("Conv2D", shape | {"padding": "same", "activation": "relu"})


def _pool(rows: int, columns: int) -> Layer:
    sides = _sides(rows, columns)
    return Layer("MaxPool2D", {"pool_size": sides, "strides": sides, "padding": "same"})


def _lstm(units: int) -> Layer:
    return Layer("BiLSTM", {"hidden_nodes": units, "merge_mode": "concat"})


def _sides(rows: int, columns: int) -> dict[str, int]:
    return {"x": columns, "y": rows}


_FRONT = [_convolution(40), _pool(2, 2), _convolution(60), _pool(2, 2)]
_DROPOUT = Layer("Dropout", {"rate": 0.5})

# By name: the line height and the layers.
ARCHITECTURES = {
    "default": (48, [*_FRONT, _lstm(200), _DROPOUT]),
    "deep3": (48, [*_FRONT, _convolution(120), *[_lstm(200), _DROPOUT] * 3]),
    "print": (
        32,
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
