"""What a release wrote must work in every later one. Each new format adds an archive; none is ever changed."""

import json
import shutil
from pathlib import Path

import pytest

from ocrd_eval.normalization import load_profile


@pytest.fixture(params=sorted((Path(__file__).parent / "assets").glob("stored-*.tar.xz")), ids=lambda path: path.name)
def stored(request, tmp_path):
    shutil.unpack_archive(request.param, tmp_path)
    return tmp_path


def test_a_result_opens_whole(stored, call):
    merged = json.loads(call("ocrd-eval", "merge", stored / "result.json", "--json", "-").stdout)
    for new, old in zip(merged["systems"], json.loads((stored / "result.json").read_bytes())["systems"], strict=True):
        assert {field: new[field] for field in old} == old


def test_a_profile_does_the_same(stored):
    assert load_profile(stored / "profile.toml").apply("vnd beyde Theile ſind") == "und beide Teile sind"


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("correct misread.txt --model corrector", "corrected.txt"),
        ("vote a.txt b.txt c.txt --weights weights.json", "voted.txt"),
    ],
)
def test_a_model_gives_the_same_text(stored, call, command, expected):
    call("ocrd-eval", *command.split(), "-o", "out.txt", cwd=stored)
    assert (stored / "out.txt").read_bytes() == (stored / expected).read_bytes()
