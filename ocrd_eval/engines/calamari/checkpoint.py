"""Opening a checkpoint. It is read as data alone: nothing that it names is imported, and nothing in it is run."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ocrd_eval.engines.calamari import weights
from ocrd_eval.engines.calamari.convert import obstacle, weight_shapes
from ocrd_eval.engines.calamari.description import Description, describe
from ocrd_eval.engines.validation import Unsupported, check_weights
from ocrd_eval.errors import InputError
from ocrd_eval.files import digest
from ocrd_eval.formats.stored import blaming

CLASS_KEYS = {"__cls__", "scenario_id", "scenario_module_", "scenario_id_"}
OWN_CLASS = re.compile(r"(calamari_ocr|tfaip)(\.[a-z]\w*)+(:[A-Z]\w*)?")
# Calamari saves one Lambda layer of its own: 1.x for the loss, 2.x to label the inputs. Neither takes part in reading.
OWN_LAMBDAS = [
    ("ctc", "calamari_ocr.ocr.backends.tensorflow_backend.tensorflow_model"),
    ("lambda", "tfaip.model.graphbase"),
]


@dataclass(frozen=True)
class Checkpoint:
    path: Path
    description: Description
    weights: list[np.ndarray]
    hash: str  # empty for one that lives only in memory, and is not to be cached


def read_checkpoint(path: Path) -> Checkpoint:
    with reading(path):
        content = path.read_bytes()
        document = json.loads(content, parse_float=_number)
        _refuse_code(document, path)
        description = describe(document, path)
    is_folder = document["version"] >= 6
    arrays = _from_saved_model(path.with_suffix("")) if is_folder else _from_hdf5(path.with_suffix(".h5"))
    with reading(path):
        _check_weights(arrays, description)
    return Checkpoint(path, description, arrays, digest(content, *(array.tobytes() for array in arrays)))


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Blame this file for what goes wrong."""
    try:
        with blaming(f"{path} is truncated, damaged or not part of a Calamari model", "Copy the model again."):
            yield
    except Unsupported as reason:
        raise InputError(f"The Calamari model {path} cannot be used: {reason}.") from None
    except FileNotFoundError:
        raise InputError(f"{path} is missing. Copy all files of the Calamari model.") from None


def _number(text: str) -> float:
    """Some JSON tools write a size as 40.0."""
    return int(number) if (number := float(text)).is_integer() else number


def _check_weights(arrays: list[np.ndarray], description: Description) -> None:
    if arrays[-1].shape != (len(description.charset),):
        raise ValueError("its weights are for another set of characters")
    if not obstacle(description) and [array.shape for array in arrays] != list(weight_shapes(description)):
        raise ValueError("its weights do not fit its layers")
    for array in arrays:
        check_weights(array)


def _from_hdf5(path: Path) -> list[np.ndarray]:
    with reading(path):
        arrays, layers = weights.read_hdf5(path)
        _refuse_code(layers, path)
    return arrays


def _from_saved_model(folder: Path) -> list[np.ndarray]:
    layers, graph = folder / "keras_metadata.pb", folder / "saved_model.pb"
    index, data = (folder / "variables" / f"variables.{name}" for name in ("index", "data-00000-of-00001"))
    if layers.exists():
        with reading(layers):
            _refuse_code(weights.read_keras_metadata(layers), layers)
    if graph.exists():
        with reading(graph):  # not needed, but a copy that broke off here is not to be trusted
            weights.read_message(graph)
    with reading(index):
        places = weights.read_index(index)
    with reading(data):
        return weights.read_variables(data, places)


def _refuse_code(node: Any, path: Path) -> None:
    if isinstance(node, dict):
        for key in CLASS_KEYS & node.keys():
            if node[key] is not None and not OWN_CLASS.fullmatch(node[key]):
                raise InputError(f"{path} is refused: it names the class {node[key]!r}, which is not Calamari's own.")
        if node.get("class_name") == "Lambda":
            config = node.get("config") or {}
            if (config.get("name"), config.get("module")) not in OWN_LAMBDAS:
                raise InputError(f"{path} is refused: it holds the Lambda layer {config.get('name')!r}, which is code.")
        node = list(node.values())
    if isinstance(node, list):
        for child in node:
            _refuse_code(child, path)
