import json
import shutil
from dataclasses import replace
from importlib.util import find_spec
from itertools import islice

import numpy as np
import pytest
from click.testing import CliRunner

from ocrd_eval import cer
from ocrd_eval.cli import main
from ocrd_eval.engines import load_engine
from ocrd_eval.engines.base import text_of
from ocrd_eval.engines.calamari.checkpoint import read_checkpoint
from ocrd_eval.engines.calamari.engine import Fold
from ocrd_eval.errors import InputError
from ocrd_eval.files import digest
from ocrd_eval.imaging.lines import Cut
from ocrd_eval.training import calamari
from ocrd_eval.training.architectures import new_network
from ocrd_eval.training.calamari import CalamariTraining, Recipe
from ocrd_eval.training.checkpoints import write_checkpoint
from ocrd_eval.training.learner import Learner, trainable
from ocrd_eval.training.lines import load_ground_truth
from ocrd_eval.training.transcriptions import find_transcriptions

pytestmark = pytest.mark.skipif(not find_spec("torch"), reason="needs the extra [train]")

TO_HEBREW = str.maketrans("hotelä“–", "אבגדהוזח")


def train(*arguments, status=0):
    result = CliRunner().invoke(main, ["train", "calamari", *map(str, arguments)], catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result.output


def rewrite(folder, change):
    for path in folder.glob("*.gt.txt"):
        path.write_text(change(path.read_text("utf-8").strip()), "utf-8")
    return folder


def read(model, lines):
    engine = load_engine("calamari", str(model))
    return [text_of(engine.read(image)) for image, _ in lines[::2]]


@pytest.fixture(scope="module")
def truth(models):
    return load_ground_truth(find_transcriptions([str(models / "training")]), Cut.BOX).lines


@pytest.fixture
def short_epochs(monkeypatch):
    monkeypatch.setattr(calamari, "SHORTEST_EPOCH", 16)


@pytest.fixture(scope="module")
def folds(models, tmp_path_factory):
    """The start writes '' for “ and - for –, and Calamari's own text steps would drop a soft hyphen."""
    folder = tmp_path_factory.mktemp("folds")
    pairs = rewrite(shutil.copytree(models / "training", folder / "pairs"), lambda text: text.replace("–", "\xad"))
    (pairs / "000.gt.txt").write_text("hotel " * 20)
    return folder / "model", train(
        pairs, "--start", models / "1.0", "--folds", 2, "--epochs", 1, "-o", folder / "model"
    )


@pytest.fixture(scope="module")
def leftward(models, tmp_path_factory):
    """From scratch, on the same images taken for a script that runs from right to left."""
    folder = tmp_path_factory.mktemp("leftward")
    pairs = shutil.copytree(models / "training", folder / "pairs")
    rewrite(pairs, lambda text: text.translate(TO_HEBREW)[::-1])
    network = "cnn=8:6x6:2x2,pool=2x4,cnn=16,pool=1x2,lstm=24"
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(calamari, "FROM_SCRATCH", calamari.Effort(6, 0.02, 0.2))  # so tiny a network bears it
        train(pairs, "--network", network, "-o", folder / "model")
    return folder / "model"


@pytest.mark.parametrize("name", ["2.3", "deep3", "htr+"])
def test_a_checkpoint_is_the_same_network_in_pytorch_and_when_written_again(models, noise, name, tmp_path):
    import torch

    start = read_checkpoint(models / name / "best.ckpt.json")
    learner, fold = Learner(trainable(start)), Fold(start, "onnx")
    logits = learner.network.eval()(torch.from_numpy(noise(fold))) / start.description.temperature
    np.testing.assert_allclose(logits.softmax(2).roll(-1, 2).detach(), fold.network(noise(fold)), atol=1e-4)
    write_checkpoint(tmp_path / "0.ckpt.json", learner.checkpoint().description, learner.checkpoint().weights)
    again = Fold(read_checkpoint(tmp_path / "0.ckpt.json"), "onnx")
    assert again.description.preparation == start.description.preparation
    np.testing.assert_array_equal(again.network(noise(fold)), fold.network(noise(fold)))


def test_folds_learn_the_users_characters(folds, lines):
    model, printed = folds
    assert "000.gt.txt: more text than the image has room for" in printed
    assert "before" in printed and "no better" not in printed
    assert sorted(path.name for path in model.iterdir()) == ["0.ckpt.h5", "0.ckpt.json", "1.ckpt.h5", "1.ckpt.json"]
    assert cer([text.strip().replace("–", "\xad") for _, text in lines[::2]], read(model, lines)) < 0.05
    assert {"“", "\xad"} <= set("".join(read(model, lines)))


def test_a_new_network_learns_a_script_that_runs_to_the_left(leftward, lines):
    assert cer([text.strip().translate(TO_HEBREW)[::-1] for _, text in lines[::2]], read(leftward, lines)) < 0.1


@pytest.mark.skipif(not shutil.which("calamari-predict"), reason="needs stock Calamari: make test-calamari")
@pytest.mark.parametrize("name", ["folds", "leftward"])
def test_calamari_predict_reads_as_we_do(request, call, copy, lines, name, tmp_path):
    model = request.getfixturevalue(name)
    model, images = shutil.copytree(model[0] if name == "folds" else model, tmp_path / "model"), copy("lines")
    ours = read(model, lines)
    inputs = ["--checkpoint", *sorted(model.glob("*.json")), "--data.images", images / "*.png"]
    call("calamari-predict", *inputs, "--pipeline.batch_size", 1, "--pipeline.num_processes", 1)
    assert cer(ours, [path.read_text("utf-8") for path in sorted(images.glob("*.pred.txt"))[::2]]) < 0.01
    assert read(model, lines) == ours  # it has rewritten the checkpoint in its newest format


def test_a_resumed_run_makes_the_same_model(short_epochs, models, truth, tmp_path):
    recipe = Recipe.of(str(models / "2.3"), folds=2, epochs=2)
    whole = CalamariTraining(truth, recipe, tmp_path / "whole")
    epochs = list(whole.run())
    whole.finish()
    list(islice(CalamariTraining(truth, recipe, tmp_path / "parts").run(), 3))
    assert not CalamariTraining([*truth[1:]], recipe, tmp_path / "parts").resumes
    resumed = CalamariTraining(truth, recipe, tmp_path / "parts")
    assert resumed.resumes and list(resumed.run()) == epochs[3:]
    resumed.finish()
    assert len({digest(*sorted((tmp_path / name).iterdir())) for name in ("whole", "parts")}) == 1


def test_a_damaged_state_is_named(short_epochs, models, truth, tmp_path):
    recipe = Recipe.of(str(models / "2.3"), epochs=2)
    next(CalamariTraining(truth, recipe, tmp_path).run())
    [state] = tmp_path.rglob("*.pt")
    state.write_bytes(state.read_bytes()[:500])
    with pytest.raises(InputError, match="0.pt is damaged"):
        next(CalamariTraining(truth, recipe, tmp_path).run())


def test_characters_that_the_lines_lack_keep_their_weights(short_epochs, models, truth, tmp_path):
    recipe = Recipe.of(str(models / "2.3"), epochs=1)
    training = CalamariTraining([line for line in truth if "ä" not in line.text], recipe, tmp_path)
    list(training.run())
    training.finish()
    before, after = recipe.starts[0], read_checkpoint(tmp_path / "0.ckpt.json")
    for character, moved in [("ä", False), ("e", True)]:
        label = before.description.charset.index(character) - 1
        assert (before.weights[-2][:, label] != after.weights[-2][:, label]).any() == moved


def test_a_model_that_got_worse_fails(short_epochs, models, tmp_path, monkeypatch):
    monkeypatch.setattr(calamari, "FOR_TYPE", calamari.FOR_TYPE._replace(rate=30))
    assert "worse than" in train(
        models / "training", "--start", models / "2.3", "--epochs", 2, "-o", tmp_path, status=3
    )


def test_what_cannot_be_trained_is_refused_before_any_work(models, tmp_path, monkeypatch):
    def refusal(*options, output=tmp_path / "new"):
        return train("no such lines", *options, "-o", output, status=1)

    assert "holds a model already" in refusal("--start", models / "2.3", output=models / "2.3")
    assert "DilatedBlock" in refusal("--start", models / "dilated")
    for network in ["cnn=0", "lstm=9,cnn=4", "db=8:2", "dropout=2", "cnn=8:3", "none.json", ""]:
        assert (network or "no such lines") in refusal("--network", network)
    monkeypatch.setattr("ocrd_eval.training.learner.find_spec", lambda name: None)
    assert "[train]" in refusal()
    assert not list(tmp_path.iterdir())


def test_networks_are_named_as_in_calamari(models, tmp_path):
    default = new_network("def")
    assert new_network("cnn=40:3x3,pool=2x2,cnn=60,pool=2,lstm=200,dropout=0.5") == default
    (tmp_path / "layers.json").write_text(
        json.dumps(json.loads((models / "htr+" / "best.ckpt.json").read_bytes())["scenario"]["model"]["layers"])
    )
    stock, ours = new_network(str(tmp_path / "layers.json")), new_network("htr+")
    assert [(layer.kind, layer.strides) for layer in stock.layers] == [(one.kind, one.strides) for one in ours.layers]


def test_a_model_for_colour_is_trained_on_gray(models, noise):
    gray = read_checkpoint(models / "2.3" / "best.ckpt.json")
    weights = [gray.weights[0].repeat(3, axis=2) / 3, *gray.weights[1:]]
    start = trainable(replace(gray, description=replace(gray.description, channels=3), weights=weights))
    np.testing.assert_allclose(start.weights[0], gray.weights[0], atol=1e-6)
