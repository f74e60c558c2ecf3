from pathlib import Path

from workspaces import GT, texts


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


def test_an_installed_profile_joins_with_a_shipped_one(call, sample, tmp_path):
    folder = tmp_path / "data" / "ocrd-resources" / "ocrd-eval-normalize"
    folder.mkdir(parents=True)
    (folder / "house.toml").write_text('format = 1\n[[rule]]\nname = "book"\nreplace = { Ledger = "Book" }\n')
    command = ["ocrd-eval-normalize", "-I", GT, "-O", "NORM", "-P", "profile", "house.toml+case"]
    call(*command, cwd=sample, env={"XDG_DATA_HOME": str(tmp_path / "data")})
    assert texts(sample, "NORM")["PHYS_0001"].startswith("the lighthouse book")


def test_a_mistyped_model_gets_the_nearest_name(call, sample):
    done = call("ocrd-eval-recognize", "-I", GT, "-O", "OCR", "-P", "model", "fractur", cwd=sample, ok=False)
    assert "Did you mean Fraktur?" in done.stderr
