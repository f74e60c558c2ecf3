"""Writing a Calamari checkpoint in format 5: JSON and HDF5, the newest that can be made without TensorFlow."""

from __future__ import annotations

import json
from collections.abc import Sequence
from io import BytesIO
from math import prod
from pathlib import Path
from typing import NamedTuple

import h5py
import numpy as np

from ocrd_eval.engines.calamari.description import Description
from ocrd_eval.engines.calamari.native import stock_layer
from ocrd_eval.engines.calamari.steps import Json
from ocrd_eval.files import write_atomically

VERSION = 5
_OCR = "calamari_ocr.ocr"
_IMAGE, _TEXT = f"{_OCR}.dataset.imageprocessors", f"{_OCR}.dataset.textprocessors"
_WITH_IMAGES = ["training", "prediction", "evaluation"]
_ALWAYS = [*_WITH_IMAGES, "targets"]


class Spelling(NamedTuple):
    """A text rule: the network writes `old` for the character `new`."""

    old: str
    new: str

    def __call__(self, text: str, /) -> str:
        return text.replace(self.old, self.new)


def write_checkpoint(path: Path, description: Description, weights: Sequence[np.ndarray]) -> None:
    """`path` ends in .ckpt.json, and is written last. Of the text steps, the reordering and the spellings are kept."""
    write_atomically(path.with_suffix(".h5"), _hdf5(weights))
    document = {"version": VERSION, "scenario": _scenario(description), **description.own_settings}
    write_atomically(path, json.dumps(document, indent=1) + "\n")


def _hdf5(weights: Sequence[np.ndarray]) -> bytes:
    """Keras sees Calamari's whole network as one layer, and takes its weights in order, whatever their names."""
    content, names = BytesIO(), [f"{number:02}" for number in range(len(weights))]
    with h5py.File(content, "w") as file:
        file.attrs.update(backend="tensorflow", keras_version="2.4.0", layer_names=np.array(["root"], "S"))
        layer = file.create_group("root")
        layer.attrs["weight_names"] = np.array(names, "S")
        for name, array in zip(names, weights, strict=True):
            layer.create_dataset(name, data=array, track_times=False)
    return content.getvalue()


def _scenario(description: Description) -> Json:
    model = {
        "layers": [stock_layer(layer) for layer in description.layers],
        "classes": len(description.charset),
        "temperature": -1 if description.temperature == 1 else description.temperature,
    }
    data = {
        "line_height": description.preparation.height,
        "input_channels": description.channels,
        "downscale_factor": prod(layer.strides[1] for layer in description.layers),
        "codec": _named(f"{_OCR}.dataset.codec:Codec", charset=description.charset),
        "pre_proc": _pipeline(_before(description)),
        "post_proc": _pipeline(_after(description)),
    }
    return _named(
        f"{_OCR}.scenario_params:CalamariScenarioParams",
        model=_named(f"{_OCR}.model.params:ModelParams", **model),
        data=_named(f"{_OCR}.dataset.params:DataParams", **data),
    )


def _before(description: Description) -> list[Json]:
    how = description.preparation
    scaling = (
        _step(f"{_IMAGE}.center_normalizer:CenterNormalizer", extra_params=how.centring, line_height=how.height)
        if how.centring
        else _step(f"{_IMAGE}.scale_to_height_processor:ScaleToHeight", height=how.height)
    )
    final = {"normalize": how.normalize, "invert": how.invert, "pad": how.pad, "pad_value": int(how.pad_value)}
    steps = [
        scaling,
        _step(f"{_IMAGE}.final_preparation:FinalPreparation", transpose=True, **final),
        _step(f"{_IMAGE}.preparesample:PrepareSample", max_line_width=-1),
    ]
    return [step | {"modes": _WITH_IMAGES} for step in steps]


def _after(description: Description) -> list[Json]:
    reordering = [_step(f"{_TEXT}.basic_text_processors:BidiText")] if description.text.reorders else []
    rules = [rule._asdict() for rule in description.text.rules if isinstance(rule, Spelling)]
    return [
        _step(f"{_OCR}.dataset.postprocessors.reshape:ReshapeOutputs"),
        _step(f"{_OCR}.dataset.postprocessors.ctcdecoder:CTCDecoder"),
        *reordering,
        _step(f"{_TEXT}.text_regularizer:TextRegularizer", replacements=rules, rulesets=[]),
        _step(f"{_TEXT}.basic_text_processors:StripText"),
        _step(f"{_TEXT}.text_normalizer:TextNormalizer", unicode_normalization="NFC"),
    ]


def _pipeline(steps: list[Json]) -> Json:
    name = "tfaip.data.pipeline.processor.params:SequentialProcessorPipelineParams"
    return _named(name, run_parallel=False, processors=steps)


def _step(name: str, **settings: object) -> Json:
    return _named(f"{name}ProcessorParams", modes=_ALWAYS, **settings)


def _named(name: str, **settings: object) -> Json:
    return {**settings, "__cls__": name}
