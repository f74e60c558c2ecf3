"""Other people's models. The published ones come without their numbers, so random ones stand in."""

import shutil

import numpy as np
import pytest

from ocrd_eval.engines import load_engine
from ocrd_eval.engines.calamari.checkpoint import read_checkpoint
from ocrd_eval.engines.calamari.weights import read_index
from ocrd_eval.errors import InputError


@pytest.mark.parametrize(("name", "lstms"), [("gt4histocr", 1), ("deep3_fraktur19", 3)])
def test_a_published_model_loads_and_reads(shared, lines, tmp_path, name, lstms):
    source, variables = shared / "data" / "calamari-published" / name, tmp_path / "0.ckpt" / "variables"
    variables.mkdir(parents=True)
    shutil.copyfile(source / "0.ckpt.json", tmp_path / "0.ckpt.json")
    places = read_index(shutil.copyfile(source / "0.ckpt/variables/variables.index", variables / "variables.index"))
    numbers = np.random.default_rng(0).normal(0, 0.05, max(place.offset + place.size for place in places) // 4)
    numbers.astype("<f4").tofile(variables / "variables.data-00000-of-00001")

    checkpoint = read_checkpoint(tmp_path / "0.ckpt.json")
    assert sum(array.ndim == 2 for array in checkpoint.weights) == 4 * lstms + 1
    engine = load_engine("auto", str(tmp_path))
    assert engine.provenance["runtime"] == "onnx"
    read = {symbol.text for symbol in engine.read(lines[0][0])}
    assert read and read <= set(checkpoint.description.charset)


@pytest.mark.parametrize("engine", ["auto", "tesseract", "calamari"])
@pytest.mark.parametrize("name", ["german_print.mlmodel", "catmus.safetensors"])
def test_a_kraken_model_is_named_as_unsupported(tmp_path, engine, name):
    (tmp_path / name).write_bytes(b"\x08\x01\x12" + bytes(500))
    with pytest.raises(InputError, match=f"{name} is a kraken model, which is not supported"):
        load_engine(engine, str(tmp_path / name))
