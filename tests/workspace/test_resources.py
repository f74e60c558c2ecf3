import shutil
from pathlib import Path

import pytest
from workspaces import GT, files_of, texts

from ocrd_eval import InputError, cer
from ocrd_eval.correction import load_corrector
from ocrd_eval.files import write_atomically
from ocrd_eval.voting.weights import load_weights


def test_shipped_profiles_are_resources(call):
    listed = call("ocrd-eval-normalize", "-L").stdout.split()
    assert "ocrd-level2.toml" in listed
    assert all(name.endswith(".toml") for name in listed)
    assert "ſ" in call("ocrd-eval-evaluate", "-C", "long-s").stdout


def test_the_systems_models_are_resources(call):
    listed = call("ocrd-eval-recognize", "-L").stdout.split()
    assert "Fraktur.traineddata" in listed
    assert "py.typed" not in listed
    path = Path(call("ocrd-eval-recognize", "-R", "Fraktur").stdout.strip())
    assert (path.name, path.is_file()) == ("Fraktur.traineddata", True)


@pytest.fixture
def install(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))

    def put(executable, name, content):
        write_atomically(tmp_path / "data" / "ocrd-resources" / executable / name, content)

    return put


@pytest.mark.parametrize("name", ["house.toml+case", "house+case.toml"])
def test_an_installed_profile_serves_every_door(call, sample, install, name):
    install("ocrd-eval-evaluate", "house.toml", 'format = 1\n[[rule]]\nreplace = { Ledger = "Book" }\n')
    call("ocrd-eval-normalize", "-I", GT, "-O", "NORM", "-P", "profile", name, cwd=sample)
    text = texts(sample, "NORM")["PHYS_0001"]
    assert text.startswith("the lighthouse book")
    assert call("ocrd-eval", "text", files_of(sample, GT)["PHYS_0001"], "--profile", name).stdout.strip() == text
    assert cer("Ledger", "book", profile=name) == 0


def test_an_installed_corrector_or_weights_file_is_found_by_every_door(call, sample, install):
    broken = {"mine.corrector": "ocrd-eval-correct", "mine.json": "ocrd-eval-vote"}
    for name, executable in broken.items():
        install(executable, name, "{}")
    for load, name in [(load_corrector, "mine.corrector"), (load_weights, "mine.json")]:
        with pytest.raises(InputError, match=f"{broken[name]}/{name}"):
            load(name)
    call("ocrd-eval-normalize", "-I", GT, "-O", "NORM", cwd=sample)
    for *command, name in [
        ["ocrd-eval", "correct", GT, "-o", "out", "--model", "mine.corrector"],
        ["ocrd-eval", "estimate", GT, "--model", "mine.corrector"],
        ["ocrd-eval", "vote", GT, "NORM", "--mets", ".", "-o", "out", "--weights", "mine.json"],
        ["ocrd-eval-estimate", "-I", GT, "-O", "OUT", "-P", "model", "mine.corrector"],
    ]:
        assert f"{broken[name]}/{name}" in call(*command, name, cwd=sample, ok=False).stderr


def test_a_mistyped_model_gets_the_nearest_name(call, sample):
    done = call("ocrd-eval-recognize", "-I", GT, "-O", "OCR", "-P", "model", "fractur", cwd=sample, ok=False)
    assert "Did you mean Fraktur?" in done.stderr


def test_a_models_files_tell_its_engine(call, sample, assets, tmp_path):
    shutil.unpack_archive(assets / "calamari" / "models.tar.xz", tmp_path / "models")
    command = ["ocrd-eval-recognize", "-I", GT, "-O", "OCR", "-g", "PHYS_0001", "-P", "model", "1.0-deep"]
    call(*command, cwd=sample, env={"OCRD_EVAL_RECOGNIZE_PATH": str(tmp_path / "models")})
    assert 'value="calamari" type="engine"' in files_of(sample, "OCR")["PHYS_0001"].read_text()
