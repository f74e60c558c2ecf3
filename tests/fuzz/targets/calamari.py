"""Calamari checkpoints of each format: the JSON, and the weights in HDF5 or in a SavedModel."""

import io
import json
from contextlib import suppress
from math import isfinite, prod

import h5py
import numpy as np

from ocrd_eval.engines import load_engine
from ocrd_eval.engines.base import text_of
from ocrd_eval.engines.calamari import isolation
from ocrd_eval.engines.calamari.convert import weight_shapes
from ocrd_eval.engines.calamari.description import describe
from ocrd_eval.engines.calamari.weights import TABLE_FOOTER, TABLE_MAGIC

WORDS = r"( ) (?u) (?R) [ {999} * + | \1 \g<0> \ud800 Lambda sum leaky_relu NFKC SCALE_TO_HEIGHT valid".split()
LINE = np.random.RandomState(0).randint(0, 256, (14, 40)).astype(np.uint8)
MOST_WEIGHTS = 20_000
CODEC = {"charset": ["", "a", " ", "א"]}
REPLACEMENTS = [{"old": "(a)+", "new": "\\1b", "regex": True}, {"old": "b", "new": ""}]
FINAL = {"normalize": True, "invert": True, "transpose": True, "pad": 2, "pad_value": 0}


def square(side):
    return {"x": side, "y": side}


def named(name, **settings):
    return {"__cls__": f"calamari_ocr.ocr:{name}Params", **settings}


def version_2():
    layers = [
        {"filters": 2, "kernelSize": square(2)},
        {"type": "MAX_POOLING", "kernelSize": square(2), "stride": square(2)},
        {"type": "LSTM", "hiddenNodes": 2},
    ]
    after = [{"type": "BIDI_NORMALIZER"}, {"type": "TEXT_REGULARIZER", "replacements": REPLACEMENTS}]
    model = {
        "network": {"layers": layers, "ctcMergeRepeated": True, "dropout": 0.5, "channels": 1},
        "dataPreprocessor": {"type": "DEFAULT_NORMALIZER", "pad": 2, "padValue": 1},
        "textPostprocessor": {"type": "MULTI_NORMALIZER", "children": after},
    }
    return {"version": 2, "model": model | {"lineHeight": 8, "codec": CODEC}}


def version_3():
    before = [{"name": "ScaleToHeightProcessor"}, {"name": "FinalPreparation", "args": FINAL}]
    data = {"pre_processors_": {"sample_processors": before}, "post_processors_": {"sample_processors": []}}
    data |= {"line_height_": 4, "input_channels": 1, "codec": CODEC}
    model = {"layers": [{"type": "lstm", "hidden_nodes": 1}], "ensemble": 0}
    return {"version": 3, "scenario_params": {"model_params": model, "data_params": data}}


def version_6():
    sizes = {"filters": 2, "kernel_size": square(3), "strides": square(1)}
    layers = [
        named("Conv2DLayer", **sizes, padding="same", activation="relu"),
        named("MaxPool2DLayer", pool_size=square(2), strides=square(-1), padding="same"),
        named("BiLSTMLayer", hidden_nodes=2, merge_mode="concat"),
    ]
    before = [named("CenterNormalizerProcessor", extra_params=[4, 1.0, 0.3]), named("FinalPreparation", **FINAL)]
    after = [
        named("TextNormalizerProcessor", unicode_normalization="NFC", modes=["prediction"]),
        named("TextRegularizerProcessor", replacements=REPLACEMENTS),
    ]
    data = {"pre_proc": {"processors": before}, "post_proc": {"processors": after}}
    data |= {"line_height": 8, "input_channels": 1, "codec": CODEC}
    return {"version": 6, "scenario": {"model": {"layers": layers, "temperature": 0.5}, "data": data}}


def seeds():
    keras = {"class_name": "Lambda", "config": {"name": "lambda", "module": "tfaip.model.graphbase"}}
    for document in version_2(), version_3(), version_6():
        shapes = [list(shape) for shape in weight_shapes(describe(document, ""))]
        yield json.loads(json.dumps({"document": document, "shapes": shapes, "fit": True, "scale": 1, "keras": keras}))


def files(tree):
    shapes = tree["shapes"]
    with suppress(Exception):  # the reader must meet the same exception
        shapes = list(weight_shapes(describe(tree["document"], ""))) if tree["fit"] else shapes
    assert sum(prod(map(int, shape)) for shape in shapes) <= MOST_WEIGHTS
    with np.errstate(all="ignore"):
        waves = [np.sin(np.arange(prod(map(int, shape))) ** 2) * float(tree["scale"]) for shape in shapes]
        arrays = [wave.astype("<f4").reshape([*map(int, shape)]) for wave, shape in zip(waves, shapes, strict=True)]
    write = saved_model if "scenario" in tree["document"] else hdf5
    return {"best.ckpt.json": json.dumps(tree["document"]).encode(), **write(arrays, json.dumps(tree["keras"]))}


def hdf5(arrays, keras):
    stream = io.BytesIO()
    with h5py.File(stream, "w") as file:
        file.attrs.update(layer_names=["all"], model_config=keras)
        group = file.create_group("all")
        group.attrs["weight_names"] = [str(number) for number in range(len(arrays))]
        for number, array in enumerate(arrays):
            group[str(number)] = array
    return {"best.ckpt.h5": stream.getvalue()}


def saved_model(arrays, keras):
    entries, data = {}, b""
    for number, array in enumerate(arrays):
        shape = b"".join(field(2, field(1, side)) for side in array.shape)
        place = field(1, 1) + field(2, shape) + field(4, len(data)) + field(5, array.nbytes)
        entries[f"variables/{number}/.ATTRIBUTES/VARIABLE_VALUE".encode()] = place
        data += array.tobytes()
    first = block(entries)
    listing = block({b"": varint(0) + varint(len(first))})
    footer = (bytes(2) + varint(len(first)) + varint(len(listing))).ljust(TABLE_FOOTER - len(TABLE_MAGIC), b"\0")
    return {
        "best.ckpt/keras_metadata.pb": field(1, field(5, keras.encode())),
        "best.ckpt/saved_model.pb": field(1, 1),
        "best.ckpt/variables/variables.index": first + listing + footer + TABLE_MAGIC,
        "best.ckpt/variables/variables.data-00000-of-00001": data,
    }


def varint(number):
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def field(number, value):
    return varint(number << 3) + varint(value) if isinstance(value, int) else varint(number << 3 | 2) + sized(value)


def sized(content):
    return varint(len(content)) + content


def block(entries):
    rows = (varint(0) + varint(len(key)) + varint(len(value)) + key + value for key, value in entries.items())
    return b"".join(rows) + bytes(4)


def use(folder):
    isolation.SECONDS = 0.2
    symbols = load_engine("calamari", str(folder / "best.ckpt.json"), "onnx").read(LINE)
    text_of(symbols).encode()
    assert all(isfinite(symbol.left + symbol.right + symbol.confidence) for symbol in symbols)
