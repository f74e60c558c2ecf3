import json
import shutil
import sys
from importlib.util import find_spec

import cv2
import numpy as np
import pytest
from scipy.ndimage import gaussian_filter1d

from ocrd_eval import cer
from ocrd_eval.document import Box, Line, Page, Region, format_points
from ocrd_eval.engines import load_engine, recognize_page
from ocrd_eval.engines.base import text_of
from ocrd_eval.engines.calamari.binarization import binarized, unchanged
from ocrd_eval.engines.calamari.checkpoint import read_checkpoint
from ocrd_eval.engines.calamari.engine import Fold
from ocrd_eval.errors import InputError
from ocrd_eval.files import digest
from ocrd_eval.formats import read_page
from ocrd_eval.imaging.load import load_gray
from ocrd_eval.imaging.view import View


def read(model, images):
    engine = load_engine("calamari", str(model))
    return [text_of(engine.read(image)) for image in images]


def images_of(lines):
    return [image for image, _ in lines]


def rounds_as_when_recorded():
    """Calamari 1.x truncates a smoothed centre line, so the last bit of NumPy's exp moves it by a row."""
    heights = [height for height in range(30, 50) if gaussian_filter1d(np.full(300, 20), 0.3 * height)[150] < 20]
    return heights == [31, 35, 45, 46]


@pytest.mark.parametrize("name", ["1.0", "1.0-folds", "1.0-deep", "2.0", "2.1", "2.2", "2.3"])
def test_reads_as_the_calamari_that_saved_the_model(models, lines, stock, name):
    texts = read(models / name, images_of(lines))
    # The centre line may step one column sooner or later, which can tip a noisy line.
    tipped = 5 if name.startswith("1.") and not rounds_as_when_recorded() else 1
    assert sum(ours != theirs for ours, theirs in zip(texts, stock[name], strict=True)) <= tipped
    assert all(texts)


def test_five_folds_read_otherwise_than_the_first(stock):
    assert sum(one != five for one, five in zip(stock["1.0"], stock["1.0-folds"], strict=True)) >= 5


@pytest.mark.parametrize("name", ["deep3", "htr+"])
def test_deep_networks_give_the_probabilities_of_tensorflow(models, noise, name):
    fold = Fold(read_checkpoint(models / name / "best.ckpt.json"), "onnx")
    expected = np.load(models / name / "probabilities.npy")
    np.testing.assert_allclose(fold.network(noise(fold))[:, 0], expected, atol=1e-5)


def test_places_and_confidences_are_those_of_calamari_1(models, lines, stock):
    symbols = load_engine("calamari", str(models / "1.0")).read(lines[0][0])
    ours = [(symbol.left, symbol.right, symbol.confidence) for symbol in symbols]
    np.testing.assert_allclose(np.array(ours)[:, :2], np.array(stock["1.0 places"])[:, :2], atol=1.5)
    np.testing.assert_allclose(np.array(ours)[:, 2], np.array(stock["1.0 places"])[:, 2], atol=0.002)


@pytest.mark.parametrize("name", ["2.3", "1.0-folds"])
@pytest.mark.parametrize("zoom", [1, 4])
def test_words_and_glyphs_lie_on_their_ink(models, lines, name, zoom):
    image, text = next((image, text) for image, text in lines[::2] if text.isascii() and " " in text)
    image = cv2.resize(image, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_NEAREST)
    height, width = image.shape
    points = format_points(Box(100, 50, 100 + width - 1, 50 + height - 1).polygon)
    page = Page([Region("r", points=points, lines=[Line("l", points=points)])], width=width + 200, height=height + 100)
    view = View(np.pad(image, [(50, 50), (100, 100)], constant_values=255))
    [line] = recognize_page(page, view, load_engine("calamari", str(models / name)), "glyph").lines
    assert line.text == text
    left, _, inked, _ = cv2.boundingRect(255 - image)
    pitch = inked / len(text)  # the font has a fixed one
    middles = [100 + left + (index + 0.5) * pitch for index, letter in enumerate(text) if letter != " "]
    glyphs = [glyph for word in line.words for glyph in word.glyphs]
    assert [(glyph.box.left + glyph.box.right) / 2 for glyph in glyphs] == pytest.approx(middles, abs=0.7 * pitch)
    assert all(0.5 < glyph.confidence <= 1 for glyph in glyphs)


def test_unsure_symbols_have_alternatives(models, lines):
    engine = load_engine("calamari", str(models / "1.0-folds"))
    unsure = [symbol for image in images_of(lines) for symbol in engine.read(image) if symbol.confidence < 0.7]
    assert unsure
    assert all(symbol.alternatives[0].confidence <= symbol.confidence for symbol in unsure)


@pytest.mark.parametrize("name", ["1.0", "2.3"])
def test_lines_without_text_are_empty(models, name):
    random = np.random.default_rng(0)
    paper = random.normal(200, 6, (40, 600)).astype(np.uint8)
    shapes = [(0, 0), (1, 1), (1, 5000), (5000, 1)]
    images = [paper, *(random.integers(0, 255, shape, np.uint8) for shape in shapes)]
    images += [np.full((40, 600), gray, np.uint8) for gray in (0, 128, 255)]
    assert read(models / name, images) == [""] * len(images)


@pytest.mark.parametrize("name", ["1.0-folds", "2.3"])
def test_a_very_long_line_is_read(models, lines, name):
    image, text = next((image, text) for image, text in lines[::2] if text.isascii())
    count = 40_000 // image.shape[1]
    [long] = read(models / name, [np.hstack([image] * count)])
    assert cer(" ".join([text] * count), long) < 0.02


def test_folds_of_different_versions_vote_together(models, lines):
    image, text = next((image, text) for image, text in lines[::2] if text.isascii())
    assert read(f"{models / '1.0'}+{models / '2.0'}+{models / '2.3'}", [image]) == [text]


def test_a_checkpoint_with_right_to_left_text_reads_in_logical_order(edited, lines, stock):
    hebrew = str.maketrans("hotelä", "אבגדהו")

    def rename(document):
        codec = document["scenario"]["data"]["codec"]
        codec["charset"] = [letter.translate(hebrew) for letter in codec["charset"]]

    image, text = next((image, text) for image, text in lines[::2] if text.isascii())
    assert read(edited("2.3", rename), [image]) == [text.translate(hebrew)[::-1]]


def test_the_rules_of_a_checkpoint_apply_as_published_ones_write_them(edited, lines):
    def add_rules(document):
        rules = [{"old": "\\s+(?u)", "new": "_", "regex": True}, {"old": "o", "new": "00"}, {"old": "t"}]
        document["model"]["textPostprocessor"]["children"][1]["replacements"] = rules

    image, text = next((image, text) for image, text in lines[::2] if text.isascii())
    assert read(edited("1.0", add_rules), [image]) == [text.replace(" ", "_").replace("o", "00").replace("t", "")]


def test_sizes_may_be_written_with_a_point(edited, lines):
    path = edited("2.3", lambda document: document.update(json.loads(json.dumps(document), parse_int=float)))
    assert read(path, [lines[0][0]]) == [lines[0][1]]


@pytest.mark.parametrize("name", ["1.0-folds", "1.0-folds/", "1.0-folds/*.ckpt.json", "1.0-folds/?.ckpt.h5"])
def test_a_set_is_found_among_the_resources_or_by_pattern(models, monkeypatch, tmp_path, name):
    monkeypatch.setenv("OCRD_CALAMARI_RECOGNIZE_PATH", str(models))
    model = str(models / name) if "ckpt" in name else name
    assert load_engine("calamari", model).provenance["model"] == "1.0-folds/0,1,2,3,4"


@pytest.mark.parametrize("name", ["", "best", "best.ckpt", "best.ckpt.json"])
def test_the_folder_of_a_training_means_its_best_checkpoint(copy, name):
    folder = copy("2.3")
    shutil.copy(folder / "best.ckpt.json", folder / "model_00100.ckpt.json")
    assert load_engine("calamari", str(folder / name)).provenance["model"] == "2.3/best"


def test_an_unknown_model_is_named_with_those_present(models, monkeypatch):
    monkeypatch.setenv("OCRD_EVAL_RECOGNIZE_PATH", str(models))
    with pytest.raises(InputError, match="no Calamari model 'fraktur'. Models present: .*1.0-folds"):
        load_engine("calamari", "fraktur")


def test_the_command_converts_once_changes_no_model_and_needs_no_tensorflow(call, copy, stock, tmp_path):
    model, folder, cache = copy("1.0-folds"), copy("lines"), tmp_path / "cache"

    def recognize(jobs):
        options = ["--engine", "calamari", "--model", model, "--suffix", f".{jobs}.txt", "-j", jobs]
        environment = {"XDG_CACHE_HOME": str(cache), "PYTHONPROFILEIMPORTTIME": "1"}
        imports = call("ocrd-eval", "recognize", folder, *options, env=environment).stderr
        return [path.read_text("utf-8").strip() for path in sorted(folder.glob(f"*.{jobs}.txt"))], imports

    before = digest(*sorted(model.iterdir()))
    (first, converting), (second, cached) = recognize(1), recognize(2)
    assert first == second
    assert first[::2] == stock["1.0-folds"][::2]
    assert " onnx.helper" in converting and " onnx.helper" not in cached
    assert "tensorflow" not in converting
    assert digest(*sorted(model.iterdir())) == before


def test_other_networks_are_left_to_the_native_runtime(models):
    with pytest.raises(InputError, match="best.ckpt.json cannot run on ONNX Runtime .* DilatedBlock.*native"):
        load_engine("calamari", str(models / "dilated"), "onnx")


@pytest.mark.skipif(find_spec("calamari_ocr"), reason="needs an environment without the extra [calamari]")
@pytest.mark.parametrize(("name", "runtime"), [("dilated", "auto"), ("2.3", "native")])
def test_the_native_runtime_says_what_to_install(models, name, runtime):
    with pytest.raises(InputError, match=r"pip install '\.\[calamari\]'"):
        load_engine("calamari", str(models / name), runtime)
    assert "tensorflow" not in sys.modules


@pytest.mark.parametrize("conversion", [unchanged, binarized])
def test_a_model_for_gray_lines_reads_a_real_page(shared, book, conversion):
    folder = book("glauanno")
    truth = read_page(folder / "OCR-D-GT-PAGE" / "OCR-D-GT-PAGE_00000015.xml")
    engine = load_engine("calamari", str(shared / "data" / "calamari-model"))
    page = recognize_page(truth, View(conversion(load_gray(folder / truth.image_filename))), engine)
    assert cer([line.text for line in truth.lines], [line.text for line in page.lines]) < 0.04


def as_scanned(image):
    grain = np.random.default_rng(0).normal(0, 4, image.shape)
    return (0.65 * cv2.GaussianBlur(image, (0, 0), 0.7) + 40 + grain).astype(np.uint8)


def test_a_model_for_binarized_lines_is_suited_to_gray_ones(models, lines):
    engine = load_engine("calamari", str(models / "2.3"))
    images, truths = [as_scanned(image) for image, _ in lines[::2]], [text for _, text in lines[::2]]
    suited = engine.suited_to([*images, np.empty((0, 0), np.uint8)])
    assert cer(truths, [text_of(suited.read(image)) for image in images]) < 0.02
    assert cer(truths, [text_of(engine.read(image)) for image in images]) > 0.5


def test_hard_lines_of_the_right_kind_stay_as_they_are(models, lines):
    engine, noisy = load_engine("calamari", str(models / "2.3")), images_of(lines)[1::2]
    assert [engine.suited_to(noisy).read(image) for image in noisy] == [engine.read(image) for image in noisy]


def test_the_command_takes_engine_and_suffix_from_the_model(call, copy, models, stock):
    folder = copy("lines")
    assert "into *.2-3-best.txt" in call("ocrd-eval", "recognize", folder, "--model", models / "2.3").stdout
    assert min(folder.glob("*.2-3-best.txt")).read_text("utf-8").strip() == stock["2.3"][0]
