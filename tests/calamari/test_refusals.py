import json
import re
from contextlib import suppress

import h5py
import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from ocrd_eval.engines import load_engine
from ocrd_eval.errors import InputError
from ocrd_eval.training.calamari import Recipe, guard_model_folder

SAVED_MODEL = ["keras_metadata.pb", "variables/variables.index", "variables/variables.data-00000-of-00001"]
FILES = [
    ("1.0", "0.ckpt.json"),
    ("1.0", "0.ckpt.h5"),
    ("1.0-folds", "3.ckpt.h5"),
    ("2.2", "best.ckpt.h5"),
    ("2.3", "best.ckpt.json"),
    *(("2.3", f"best.ckpt/{name}") for name in SAVED_MODEL),
]


@pytest.fixture(params=["onnx", "native", "training"])
def refused(request):
    def check(model, file, reason):
        with pytest.raises(InputError, match=f"{re.escape(str(file))}.*{reason}"):
            if request.param == "training":
                Recipe.of(str(model))
            else:
                load_engine("calamari", str(model), request.param)

    return check


@pytest.mark.parametrize(("name", "file"), FILES)
@pytest.mark.parametrize("share", [0, 0.5])
def test_truncated_files(copy, refused, name, file, share):
    model = copy(name)
    content = (model / file).read_bytes()
    (model / file).write_bytes(content[: int(share * len(content))])
    refused(model, model / file, "truncated")


@pytest.mark.parametrize(("name", "file"), [("1.0", "0.ckpt.h5"), ("2.3", "best.ckpt/variables/variables.index")])
def test_missing_weights(copy, refused, name, file):
    model = copy(name)
    (model / file).unlink()
    refused(model, model / file, "missing")


@pytest.mark.parametrize("foreign", ["subprocess:Popen", "calamari_ocr_plus.layers:Conv2D", "calamari_ocr.utils:os"])
@pytest.mark.parametrize(
    ("place", "key"),
    [
        (lambda document: document["scenario"]["model"]["layers"][0], "__cls__"),
        (lambda document: document["optimizer"], "__cls__"),
        (lambda document: document["scenario"], "scenario_id"),
    ],
)
def test_foreign_classes(edited, refused, foreign, place, key):
    path = edited("2.3", lambda document: place(document).update({key: foreign}))
    refused(path, path, f"class '{foreign}'")


@pytest.mark.parametrize("name", ["1.0", "2.2"])
def test_a_lambda_layer_in_hdf5(copy, refused, name):
    [path] = copy(name).glob("*.h5")
    with h5py.File(path, "r+") as file:
        model = json.loads(file.attrs["model_config"])
        model["config"]["layers"].append({"class_name": "Lambda", "config": {"name": "extra", "module": "__main__"}})
        file.attrs["model_config"] = json.dumps(model)
    refused(path, path, "Lambda layer 'extra'")


def test_a_lambda_layer_in_a_saved_model(copy, refused):
    model = copy("2.3")
    path = model / "best.ckpt" / "keras_metadata.pb"
    path.write_bytes(path.read_bytes().replace(b'"tfaip.model.graphbase"', b'"other.model.graphbase"'))
    refused(model, path, "Lambda layer 'lambda'")


@pytest.mark.parametrize(("version", "reason"), [(7, "version 7 is newer"), (1, "Calamari 1.0 or later")])
def test_other_versions(edited, refused, version, reason):
    path = edited("2.3", lambda document: document.update(version=version))
    refused(path, path, reason)


def test_weights_of_another_alphabet(edited, refused):
    path = edited("1.0", lambda document: document["model"]["codec"]["charset"].pop())
    refused(path, path, "another set of characters")


def test_weights_of_another_network(edited, refused):
    path = edited("2.3", lambda document: document["scenario"]["model"]["layers"][0].update(filters=9))
    refused(path, path, "do not fit")


def test_an_unknown_step(edited, refused):
    def rename(document):
        document["scenario"]["data"]["pre_proc"]["processors"][0]["__cls__"] = "calamari_ocr.future:DewarpParams"

    path = edited("2.3", rename)
    refused(path, path, "Dewarp")


def test_training_keeps_an_existing_model(models):
    with pytest.raises(InputError, match="holds a model already"):
        guard_model_folder(models / "2.3")


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.sampled_from(["best.ckpt.json", "best.ckpt/variables/variables.index"]), st.floats(0, 1), st.binary(min_size=1)
)
def test_damage_gives_a_message_or_a_working_model(copy, tmp_path, file, place, junk):
    model = tmp_path / "2.3" if (tmp_path / "2.3").exists() else copy("2.3")
    content = (model / file).read_bytes()
    start = int(place * len(content))
    (model / file).write_bytes(content[:start] + junk + content[start + len(junk) :])
    with suppress(InputError):
        assert isinstance(load_engine("calamari", str(model)).read(np.eye(40, dtype=np.uint8) * 255), list)
    (model / file).write_bytes(content)
