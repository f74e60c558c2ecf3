"""The tiny checkpoints are described in tests/assets/calamari/README.md."""

import json
import shutil

import cv2
import numpy as np
import pytest


@pytest.fixture(scope="session")
def models(assets, tmp_path_factory):
    folder = tmp_path_factory.mktemp("calamari")
    shutil.unpack_archive(assets / "calamari" / "models.tar.xz", folder)
    return folder


@pytest.fixture(scope="session")
def lines(models):
    """Images with their true texts. The even ones are clean, the odd ones so noisy that the folds disagree."""
    paths = sorted((models / "lines").glob("*.png"))
    return [(cv2.imread(str(path), 0), path.with_suffix(".gt.txt").read_text("utf-8")) for path in paths]


@pytest.fixture(scope="session")
def stock(models):
    """What calamari-predict read in the lines with each model."""
    return json.loads((models / "predictions.json").read_bytes())


@pytest.fixture
def copy(models, tmp_path):
    return lambda name: shutil.copytree(models / name, tmp_path / name)


@pytest.fixture
def edited(copy):
    """A copy of a model whose JSON a function has changed."""

    def edit(name, change):
        [path] = copy(name).glob("*.ckpt.json")
        document = json.loads(path.read_bytes())
        change(document)
        path.write_text(json.dumps(document))
        return path

    return edit


@pytest.fixture(scope="session")
def noise():
    """The input for which a model's probabilities.npy holds TensorFlow's answer."""

    def make(fold):
        pixels = np.random.RandomState(0).randint(0, 256, (1, 61, fold.description.preparation.height, 1))
        return (pixels.transpose(0, 3, 2, 1) / 255).astype(np.float32)

    return make
