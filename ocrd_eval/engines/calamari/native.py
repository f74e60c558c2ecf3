"""Calamari's own layers on TensorFlow.

Calamari would load a checkpoint with Keras, which runs the code in it and rewrites older ones in place. So the network
is built afresh from its description, and given the weights that were read as plain numbers.
"""

from __future__ import annotations

import os
import warnings
from collections.abc import Callable
from contextlib import suppress
from importlib.util import find_spec
from typing import Any

import numpy as np

from ocrd_eval.engines.calamari.checkpoint import Checkpoint, reading
from ocrd_eval.engines.calamari.description import Layer
from ocrd_eval.engines.calamari.steps import Json
from ocrd_eval.engines.validation import Unsupported
from ocrd_eval.errors import InputError

LAYERS = "calamari_ocr.ocr.model.layers"
KINDS = {"BiLSTM", "Concat", "Conv2D", "DilatedBlock", "Dropout", "MaxPool2D", "ToInputDims", "TransposedConv2D"}


def require_calamari(purpose: str) -> None:
    if not find_spec("calamari_ocr"):
        raise InputError(
            f"{purpose} needs calamari-ocr. In the folder of ocrd-eval's source, run: pip install '.[calamari]'"
        )


def stock_layer(layer: Layer) -> Json:
    """A layer as Calamari's JSON has it, with class names from here and none from the file."""
    if layer.kind not in KINDS:
        raise Unsupported(f"its {layer.kind} layer is unknown")
    module = "pool2d" if layer.kind == "MaxPool2D" else layer.kind.lower()
    settings = {name: value for name, value in layer.settings.items() if name != "name"}
    for name, value in settings.items():
        if isinstance(value, dict):
            settings[name] = {"x": int(value["x"]), "y": int(value["y"]), "__cls__": f"{LAYERS}.layer:IntVec2D"}
        elif isinstance(value, list):
            settings[name] = [int(number) for number in value]
    return settings | {"__cls__": f"{LAYERS}.{module}:{layer.kind}LayerParams"}


def model_parameters(checkpoint: Checkpoint) -> Any:
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # a dependency announces its retirement
        from calamari_ocr.ocr.model.params import ModelParams

    description = checkpoint.description
    layers = [stock_layer(layer) for layer in description.layers]
    with reading(checkpoint.path):
        return ModelParams.from_dict(
            {"layers": layers, "classes": len(description.charset), "temperature": description.temperature}
        )


class NativeNetwork:
    """TensorFlow does not survive a fork, so it starts in the process that reads the first line."""

    runtime = "native"

    def __init__(self, checkpoint: Checkpoint) -> None:
        with reading(checkpoint.path):  # what can be refused without TensorFlow is refused now
            for layer in checkpoint.description.layers:
                stock_layer(layer)
        self._checkpoint = checkpoint
        self._predict: Callable[[np.ndarray], Any] | None = None

    def __call__(self, image: np.ndarray) -> np.ndarray:
        self._predict = self._predict or _compile(self._checkpoint)
        outputs = self._predict(np.rint(255 * image.transpose(0, 3, 2, 1)).astype(np.uint8))
        blank_first = outputs["softmax"].numpy().swapaxes(0, 1)[: int(outputs["out_len"][0])]
        return np.roll(blank_first, -1, axis=-1)


def _compile(checkpoint: Checkpoint) -> Callable[[np.ndarray], Any]:
    parameters = model_parameters(checkpoint)
    import tensorflow as tf

    with suppress(RuntimeError):  # TensorFlow is already running
        tf.config.threading.set_intra_op_parallelism_threads(1)  # pages run in parallel instead
        tf.config.threading.set_inter_op_parallelism_threads(1)
    description = checkpoint.description
    shape = tf.TensorSpec([1, None, description.preparation.height, description.channels], tf.uint8)
    with reading(checkpoint.path):
        graph = parameters.create_graph()

        def predict(image: Any) -> Any:
            return graph.predict({"img": image, "img_len": tf.reshape(tf.shape(image)[1], [1, 1])})

        compiled = tf.function(predict, autograph=False).get_concrete_function(shape)
        if [tuple(weight.shape) for weight in graph.weights] != [array.shape for array in checkpoint.weights]:
            raise ValueError("its weights do not fit its layers")
        graph.set_weights(checkpoint.weights)
    return lambda image: compiled(tf.constant(image))
