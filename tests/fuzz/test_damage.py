"""One case for each kind of fault that fuzzing has found, made from the fuzzer's own seeds."""

from copy import deepcopy
from functools import cache, reduce
from importlib import import_module
from operator import getitem
from pathlib import Path

import pytest
from fuzz.samples import attempt, write_files

from ocrd_eval.engines.calamari import isolation
from ocrd_eval.engines.calamari.description import describe
from ocrd_eval.errors import InputError
from ocrd_eval.evaluation.counts import Counts
from ocrd_eval.normalization import rules

TARGETS = sorted(path.stem for path in Path(__file__).parent.glob("targets/*.py"))
NAN = float("nan")
MODEL, DATA = ("document", "scenario", "model"), ("document", "scenario", "data")
REPLACEMENT = (*DATA, "post_proc", "processors", 1, "replacements", 0)


def target(name):
    return import_module(f"fuzz.targets.{name}")


@cache
def seeds(name):
    return list(target(name).seeds())


@pytest.fixture(autouse=True)
def time_limits(monkeypatch):
    """Targets shorten them, which must not outlast the test."""
    monkeypatch.setattr(isolation, "SECONDS", isolation.SECONDS)
    monkeypatch.setattr(rules, "MAX_SECONDS", rules.MAX_SECONDS)


@pytest.fixture
def refused(tmp_path):
    """Set one value in a seed, and expect a message that names the file."""

    def check(name, seed, place, value, message):
        tree = deepcopy(seeds(name)[seed])
        reduce(getitem, place[:-1], tree)[place[-1]] = value
        write_files(target(name).files(tree), tmp_path)
        with pytest.raises(InputError, match=f"{tmp_path}.*{message}"):
            target(name).use(tmp_path)

    return check


@pytest.mark.parametrize("name", TARGETS)
def test_the_seeds_can_be_used(tmp_path, name):
    assert all(attempt(target(name), ("tree", tree), tmp_path) for tree in seeds(name))


@pytest.mark.parametrize(
    ("place", "value", "message"),
    [
        (["scale"], NAN, "weights are not numbers"),
        (["scale"], 1e308, "far too large"),
        (["layers", 5], ["LSTM", 0], "sizes of a LSTM layer"),
        (["layers", 2, 1], ["Convolve", 17, 0], "sizes of a Convolve layer"),
        (["layers", 3, 0], "Maxpoom", "no layer is of the kind 'Maxpoom'"),
        (["layers", slice(1, 3)], [["Input", 1, 512, 0, 1, 0], ["Tanh", 99]], "too much memory"),
        (["characters", 0], "Joined", "does not start with the space"),
        (["codes", 3], [], "number of codes"),
        (["codes", 3], [5], "does not fit the network"),
    ],
)
def test_tesseract(refused, place, value, message):
    refused("tesseract", 0, place, value, message)


@pytest.mark.parametrize(
    ("place", "value", "message"),
    [
        (["scale"], 1e30, "far too large"),
        ([*MODEL, "temperature"], 1e-320, "temperature"),
        ([*MODEL, "layers", 0, "filters"], 2.5, "filters is 2.5"),
        ([*MODEL, "layers", 1, "pool_size", "x"], 1e30, "pool_size"),
        ([*MODEL, "layers", 0, "strides", "x"], 4, "long strides of its Conv2D layer. Use the runtime native"),
        ([*MODEL, "layers", 1, "strides", "y"], 3, "long strides of its MaxPool2D layer"),
        ([*DATA, "input_channels"], True, "channels is True"),
        ([*DATA, "line_height"], 0.5, "line height is 0.5"),
        ([*DATA, "codec", "charset"], [""], "no characters"),
        ([*DATA, "codec", "charset", 1], "", "an empty one"),
        ([*DATA, "codec", "charset", 1], "\ud800", "is not text"),
        ([*DATA, "pre_proc", "processors", 1, "pad_value"], NAN, "impossible settings"),
        ([*REPLACEMENT, "new"], "\\2", "not a valid replacement"),
        ([*REPLACEMENT, "old"], "(a{5000}){5000}", "counts"),
        (REPLACEMENT, {"old": "", "new": "a" * 20_000}, "times as long"),
    ],
)
def test_calamari(refused, place, value, message):
    refused("calamari", 2, place, value, message)


def test_many_filters_on_tall_lines():
    document = deepcopy(seeds("calamari")[2]["document"])
    document["scenario"]["data"]["line_height"] = document["scenario"]["model"]["layers"][0]["filters"] = 500
    with pytest.raises(ValueError, match="too much memory"):
        describe(document, Path())


@pytest.mark.skipif(not Path("/proc").is_dir(), reason="needs Linux")
def test_a_rehearsal_has_little_memory():
    isolation.try_in_child(lambda: bytes(1_000_000), memory=100_000_000)
    with pytest.raises(ValueError, match="too much memory"):
        isolation.try_in_child(lambda: bytes(2_000_000_000), memory=100_000_000)


def test_a_heap_on_which_hdf5_never_ends(tmp_path):
    files = target("calamari").files(seeds("calamari")[0])
    heap = files["best.ckpt.h5"].index(b"GCOL") + 16  # where its objects start
    damaged = files["best.ckpt.h5"][:heap] + bytes(16) + files["best.ckpt.h5"][heap + 16 :]
    write_files(files | {"best.ckpt.h5": damaged}, tmp_path)
    with pytest.raises(InputError, match=r"best\.ckpt\.h5 is truncated, damaged.*hangs"):
        target("calamari").use(tmp_path)


@pytest.mark.parametrize(
    ("place", "value", "message"),
    [
        (["packed"], True, "compression"),
        (["header", "stages", 0, "targets", 0], "\f", r"targets\[0\]"),
        (["header", "stages", 0, "plan"], "doubts", "altered"),
        (["header", "rival letters"], {"ab": "c"}, "rival letters"),
        (["members", "stage0/seen"], b"\xff" * 16, "impossible count"),
    ],
)
def test_corrector(refused, place, value, message):
    refused("corrector", 0, place, value, message)


@pytest.mark.parametrize(
    "line",
    [
        "max_feature_idx=3",
        "num_cat=1",
        "split_feature=145",
        "decision_type=1",
        "left_child=0",
        "right_child=-3",
        "leaf_value=1",
        "leaf_value=1e999 0",
    ],
)
def test_a_ranker_that_would_crash_or_hang_lightgbm(refused, line):
    entry = line.split("=")
    number = [name for name, *_ in seeds("corrector")[0]["members"]["stage0/ranker.txt"]].index(entry[0])
    refused("corrector", 0, ["members", "stage0/ranker.txt", number], entry, "a ranker")


def test_rules_that_multiply_a_text(refused):
    refused("profile", 0, ["mine", "rule"], [{"replace": {"a": "a" * 10}}] * 12, "rule 4 .*20 times as long")


@pytest.mark.parametrize(
    ("place", "value", "message"),
    [
        (["pages", 0, "words", "deletions"], -1, r"pages\[0\].words.deletions"),
        (["pages", 0, "words", "deletions"], 99, "more substitutions and deletions"),
        (["pages", 0, "labels"], {"book": []}, "labels"),
        (["pages", 0, "characters"], dict.fromkeys(Counts._fields, 0), "are impossible"),
        (["counts", "correct_runs"], {"x": 1}, "correct_runs are impossible"),
        (["counts", "regions"], {"2 9 heading": 10**12}, "regions are impossible"),
        (["counts", "word_confidences"], {"900 0": 0}, "word_confidences are impossible"),
    ],
)
def test_result(refused, place, value, message):
    refused("result", 1, ["systems", 0, *place], value, message)


@pytest.mark.parametrize(
    ("place", "value", "message"),
    [(["habits", 0, 0], 0.5, r"habits\[0\]\[0\]"), (["voters", "a"], 51, "<= 50"), (["sureness"], {}, "lacks 'base'")],
)
def test_weights(refused, place, value, message):
    refused("weights", 0, place, value, message)
