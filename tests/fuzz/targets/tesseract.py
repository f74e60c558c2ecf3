"""Tesseract models: the container, the network, the unicharset, the recoder and the word list."""

import struct
from math import isfinite, prod

import numpy as np

from ocrd_eval.engines import load_engine
from ocrd_eval.engines.base import text_of
from ocrd_eval.engines.tesseract.layers import CONTAINERS, DENSE, SHAPE_LENGTHS
from ocrd_eval.engines.tesseract.traineddata import Slot, write_components

WORDS = [*sorted(CONTAINERS | DENSE | SHAPE_LENGTHS.keys()), "NULL", "tessedit_char_blacklist ", "ocrd-eval", "ſ", "."]
LINE = np.random.RandomState(0).randint(0, 256, (12, 60)).astype(np.uint8)
MOST_WEIGHTS = 10_000


def seeds():
    both_ways = ["ParBidiLSTM", ["LSTM", 1], ["RTLReversed", ["LSTM", 1]]]
    columns = [["Input", 1, 6, 0, 1, 0], ["Series", ["Convolve", 1, 0], ["Tanh", 2]], ["Maxpool", 2, 3]]
    integers = {
        "layers": ["Series", *columns, ["XYTranspose", ["SummLSTM", 2]], ["LSTM", 2], ["Softmax", 5]],
        "mode": 129,
        "training": 0,
        "scale": 0.05,
        "flags": 65,
        "blank": 4,
        "characters": ["NULL", "Joined", "|Broken|0|1", "a", "B", "한"],
        "codes": [[0], [4], [4], [1], [2], [3, 1]],
        "words": [3 | 1 << 6, 4 | 5 << 3, 3 | 5 << 3],
        "config": "tessedit_char_whitelist aB한\n",
    }
    floats = integers | {"mode": 132, "training": 1, "flags": 0, "characters": ["NULL", "1", "a", "א"], "config": ""}
    yield integers
    yield floats | {"layers": ["Series", *columns, ["XYTranspose", ["SummLSTM", 1]], both_ways, ["Softmax", 5]]}
    yield {"parts": components(integers)}


def files(tree):
    parts = tree["parts"] if "parts" in tree else components(tree)
    return {"tiny.traineddata": write_components({Slot[name]: bytes(memoryview(part)) for name, part in parts.items()})}


def components(tree):
    layers, _ = layer(tree["layers"], 1, tree)
    entries = [f"{text} 0 Common 0\n" for text in tree["characters"]]
    spellings = [pack(f"bI{len(codes)}i", 1, len(codes), *codes) for codes in tree["codes"]]
    return {
        "CONFIG": tree["config"].encode(),
        "NETWORK": layers + string("[]") + pack("4i3f", tree["flags"], 0, 0, tree["blank"], 0, 0, 0),
        "WORDS": pack(f"hII{len(tree['words'])}Q", 42, len(entries), len(tree["words"]), *tree["words"]),
        "UNICHARSET": f"{len(entries)}\n{''.join(entries)}".encode(),
        "RECODER": pack("I", len(spellings)) + b"".join(spellings),
        "VERSION": b"tiny",
    }


def layer(node, inputs, tree):
    """The bytes and the outputs of [kind, *children] or [kind, *sizes], with matrices that fit."""
    kind, *rest = node
    outputs = inputs
    if kind in CONTAINERS:
        body, sizes = pack("I", len(rest)), []
        for child in rest:
            content, size = layer(child, sizes[-1] if sizes and kind == "Series" else inputs, tree)
            body, sizes = body + content, [*sizes, size]
        outputs = sizes[-1] if kind == "Series" else sum(sizes)
    elif kind in DENSE:
        [outputs] = rest
        body = matrix(outputs, inputs + 1, tree)
    else:
        body = pack(f"{len(rest)}i", *rest)
        if kind.endswith("LSTM"):
            [outputs] = rest
            body = pack("i", inputs + outputs) + matrix(outputs, inputs + outputs + 1, tree) * 4
        elif kind == "Convolve":
            outputs *= prod(2 * half + 1 for half in rest)
        elif kind == "Input":
            outputs = rest[3]
    header = b"\0" + string(kind) + pack("2b4i", tree["training"], 0, 0, inputs, outputs, 0) + string("")
    return header + body, outputs


def matrix(rows, columns, tree):
    assert max(rows * columns, rows) <= MOST_WEIGHTS
    mode, values = tree["mode"], np.arange(1 + rows * columns) ** 2 * 37 % 255 - 127
    start = pack("B2I", mode, rows, columns)
    if mode & 1:
        return start + values.astype("i1").tobytes() + pack(f"I{rows}d", rows, *[tree["scale"]] * rows)
    table = start[1:] + pack(f"{len(values)}d", *(value * float(tree["scale"]) for value in values.tolist()))
    return start[:1] + table * (1 if tree["training"] != 1 else 3 if mode & 4 else 2)


def pack(layout, *values):
    return struct.pack(f"<{layout}", *values)


def string(text):
    return pack("I", len(text.encode())) + text.encode()


def use(folder):
    symbols = load_engine("tesseract", str(folder / "tiny.traineddata"), "onnx").read(LINE)
    text_of(symbols).encode()
    assert all(isfinite(symbol.left + symbol.right + symbol.confidence) for symbol in symbols)
