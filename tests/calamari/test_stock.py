"""With calamari-ocr itself: the native runtime."""

from importlib.util import find_spec

import numpy as np
import pytest

from ocrd_eval.engines import load_engine
from ocrd_eval.engines.base import text_of
from ocrd_eval.engines.calamari.checkpoint import read_checkpoint
from ocrd_eval.engines.calamari.engine import Fold

pytestmark = pytest.mark.skipif(not find_spec("calamari_ocr"), reason="needs the extra [calamari]: make test-calamari")


def texts(folder, suffix):
    return [path.read_text("utf-8").strip() for path in sorted(folder.glob(f"*{suffix}"))]


def recognize(call, folder, model, *options):
    done = call(
        "ocrd-eval", "recognize", folder, "--engine", "calamari", "--model", model, "--suffix", ".x.txt", *options
    )
    return done.stdout, texts(folder, ".x.txt")


@pytest.mark.parametrize(("name", "runtime"), [("deep3", "native"), ("dilated", "auto")])
def test_the_rebuilt_network_gives_the_probabilities_of_the_saved_one(models, noise, name, runtime):
    fold = Fold(read_checkpoint(models / name / "best.ckpt.json"), runtime)
    assert fold.network.runtime == "native"
    np.testing.assert_allclose(fold.network(noise(fold))[:, 0], np.load(models / name / "probabilities.npy"), atol=1e-5)


def test_blank_and_tiny_lines_are_empty_on_the_native_runtime(models):
    engine = load_engine("calamari", str(models / "2.3"), "native")
    assert [text_of(engine.read(np.full(shape, 255, np.uint8))) for shape in [(1, 1), (40, 400)]] == ["", ""]


def test_the_native_runtime_reads_calamari_1_in_workers(call, copy, stock):
    said, read = recognize(call, copy("lines"), copy("1.0"), "--runtime", "native", "-j", 2)
    assert "(native)" in said
    assert read[::2] == stock["1.0"][::2]
