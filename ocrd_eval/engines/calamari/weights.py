"""Reading a checkpoint's weights without TensorFlow, from Keras's HDF5 file or from a SavedModel folder."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ocrd_eval.engines.calamari.isolation import try_in_child

TABLE_MAGIC = bytes.fromhex("57fb808b247547db")
TABLE_FOOTER = 48  # bytes
VARIABLE = re.compile(rb"(?:trainable_)?variables/(\d+)/\.ATTRIBUTES/VARIABLE_VALUE")
MOST_PACKED = 10  # bytes of weights for each byte of an HDF5 file
HDF5_MEMORY = 200_000_000  # bytes that its library may need besides
FLOAT32 = 1  # TensorFlow's number for the type


class Stored(NamedTuple):
    weights: list[np.ndarray]  # in the order of the layers
    keras: list[Any]  # Keras's own descriptions of the layers


class Place(NamedTuple):
    offset: int  # in bytes, like the size
    size: int
    shape: list[int]


def read_hdf5(path: Path) -> Stored:
    import h5py

    size = path.stat().st_size

    def read() -> Stored:
        with h5py.File(path, "r", locking=False) as file:
            return _stored_in(file, size)

    try_in_child(read, HDF5_MEMORY + MOST_PACKED * size)
    return read()


def _stored_in(file: Any, size: int) -> Stored:
    root = file.get("model_weights", file)
    layers = [root[name] for name in root.attrs["layer_names"]]
    datasets = [layer[name] for layer in layers for name in layer.attrs["weight_names"]]
    if any(dataset.external or dataset.is_virtual for dataset in datasets):
        raise ValueError("it refers to other files")
    if sum(dataset.nbytes for dataset in datasets) > MOST_PACKED * size:
        raise ValueError("it promises more weights than it can hold")
    weights = [np.asarray(dataset, np.float32) for dataset in datasets]
    return Stored(weights, [json.loads(file.attrs.get("model_config", "null"))])


def read_message(path: Path) -> list[tuple[int, Any]]:
    if message := list(_fields(path.read_bytes())):
        return message
    raise ValueError("it is empty")


def read_keras_metadata(path: Path) -> list[Any]:
    nodes = [dict(_fields(node)) for _, node in read_message(path)]
    return [json.loads(node.get(5, "null")) for node in nodes]


def read_index(path: Path) -> list[Place]:
    """Where a SavedModel's weights lie in its data file, in the order of the layers."""
    places = {}
    for key, value in _table(path.read_bytes()):
        if match := VARIABLE.fullmatch(key):
            entry = dict(_fields(value))
            if entry[1] != FLOAT32:
                raise ValueError("a weight is not a 32-bit float")
            shape = [dict(_fields(axis))[1] for _, axis in _fields(entry.get(2, b""))]
            places[int(match[1])] = Place(entry.get(4, 0), entry[5], shape)
    return [places[number] for number in sorted(places)]


def read_variables(path: Path, places: list[Place]) -> list[np.ndarray]:
    data = path.read_bytes()
    if any(place.offset + place.size > len(data) for place in places):
        raise ValueError("it ends too early")
    if sum(place.size for place in places) > len(data):
        raise ValueError("its weights overlap")
    return [np.frombuffer(data, "<f4", size // 4, offset).reshape(shape) for offset, size, shape in places]


def _fields(message: bytes) -> Iterator[tuple[int, Any]]:
    """The numbers and values of a protobuf message's fields. Its schema ships only with TensorFlow."""
    position = 0
    while position < len(message):
        tag, position = _varint(message, position)
        if tag & 7 == 0:
            number, position = _varint(message, position)
            yield tag >> 3, number
            continue
        size, position = _varint(message, position) if tag & 7 == 2 else ({1: 8, 5: 4}[tag & 7], position)
        position += size
        if position > len(message):
            raise ValueError("it ends too early")
        yield tag >> 3, message[position - size : position]


def _varint(data: bytes, position: int) -> tuple[int, int]:
    value = 0
    for count, byte in enumerate(data[position : position + 10]):
        value |= (byte & 127) << 7 * count
        if byte < 128:
            return value, position + count + 1
    raise ValueError("it ends too early")


def _table(data: bytes) -> Iterator[tuple[bytes, bytes]]:
    """The keys and values of a LevelDB table. Its footer points to a block that lists the other blocks."""
    if not data.endswith(TABLE_MAGIC):
        raise ValueError("it ends too early")
    footer = data[-TABLE_FOOTER:]
    _, position = _varint(footer, _varint(footer, 0)[1])
    for _, handle in _block(data, footer[position:]):
        yield from _block(data, handle)


def _block(data: bytes, handle: bytes) -> Iterator[tuple[bytes, bytes]]:
    position, after = _varint(handle, 0)
    end = position + _varint(handle, after)[0]
    end -= 4 * (int.from_bytes(data[end - 4 : end], "little") + 1)  # a list of offsets, for searching
    key = b""
    while position < end:
        shared, position = _varint(data, position)
        fresh, position = _varint(data, position)
        size, position = _varint(data, position)
        key = key[:shared] + data[position : position + fresh]
        position += fresh + size
        yield key, data[position - size : position]
