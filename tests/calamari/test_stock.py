"""With calamari-ocr itself: the native runtime, training, and calamari-predict as the oracle."""

from importlib.util import find_spec

import numpy as np
import pytest

from ocrd_eval.engines import load_engine
from ocrd_eval.engines.base import text_of
from ocrd_eval.engines.calamari.checkpoint import read_checkpoint
from ocrd_eval.engines.calamari.engine import Fold
from ocrd_eval.files import digest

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


def test_folds_learn_the_users_characters_and_read_as_in_calamari_predict(call, copy, tmp_path):
    """The start writes '' for “ and - for –, and Calamari's own text steps would drop a soft hyphen."""
    start, truth, lines, output = copy("1.0"), copy("training"), copy("lines"), tmp_path / "new"
    for path in truth.glob("*.gt.txt"):
        path.write_text(path.read_text("utf-8").replace("–", "\xad"), "utf-8")
    (truth / "000.gt.txt").write_text("hotel " * 20)
    before = digest(*sorted(start.iterdir()))
    options = ["--start", start, "--folds", 2, "--epochs", 1]
    faster = "--learning_rate.lr 0.005 --trainer.samples_per_epoch 600"
    done = call("ocrd-eval", "train", "calamari", truth, *options, "--options", faster, "-o", output)
    assert "000.gt.txt: Calamari finds it invalid" in done.stderr
    assert "before" in done.stdout and "no better" not in done.stdout
    assert sorted(path.name for path in output.iterdir()) == ["0.ckpt", "0.ckpt.json", "1.ckpt", "1.ckpt.json"]
    assert digest(*sorted(start.iterdir())) == before
    _, read = recognize(call, lines, output)
    assert {"“", "\xad"} <= set("".join(read[::2])) and "'" not in "".join(read[::2])
    inputs = ["--checkpoint", *sorted(output.glob("*.json")), "--data.images", lines / "*.png"]
    call("calamari-predict", *inputs, "--pipeline.batch_size", 1, "--pipeline.num_processes", 1)
    assert texts(lines, ".pred.txt")[::2] == read[::2]


def test_training_from_scratch_says_when_it_has_not_learned(call, copy, tmp_path):
    truth, output = copy("training"), tmp_path / "new"
    (truth / "001.gt.txt").write_text("אב (ג)", "utf-8")
    options = ["--network", "cnn=4:3x3,pool=2x2,lstm=4", "--epochs", 1, "--options", "--trainer.samples_per_epoch 5"]
    assert "can hardly read" in call("ocrd-eval", "train", "calamari", truth, *options, "-o", output).stdout
    description = read_checkpoint(output / "0.ckpt.json").description
    assert [layer.kind for layer in description.layers] == ["Conv2D", "MaxPool2D", "BiLSTM"]
    assert description.text.reorders and not description.text.rules


def test_a_failure_of_the_trainer_is_explained(call, copy, tmp_path):
    done = call(
        "ocrd-eval", "train", "calamari", copy("training"), "--options", "--no.such 1", "-o", tmp_path, ok=False
    )
    assert "--no.such" in done.stderr and "calamari.log" in done.stderr
