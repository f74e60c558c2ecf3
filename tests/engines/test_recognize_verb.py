import shutil
import sys

import numpy as np
import pytest
from PIL import Image

import ocrd_eval
from ocrd_eval.engines import load_engine
from ocrd_eval.engines.tesseract.lookup import find_traineddata

HOST = """
import gc, os, signal, sys, warnings
from importlib import import_module
from pkgutil import walk_packages
import cv2, numpy, scipy.special, scipy.sparse
from lxml import etree
from PIL import Image

def state():
    signals = [signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM, signal.SIGSEGV)]
    libraries = Image.MAX_IMAGE_PIXELS, cv2.getNumThreads(), etree.get_default_parser(), numpy.geterr()
    return libraries, gc.get_threshold(), sys.getrecursionlimit(), signals

cv2.setNumThreads(3)
Image.MAX_IMAGE_PIXELS = 1000
before, environment = state(), dict(os.environ)
import ocrd_eval
[getattr(ocrd_eval, name) for name in dir(ocrd_eval)]
for package in "align batch correction engines evaluation formats imaging inputs layout steps voting".split():
    for module in walk_packages(import_module(f"ocrd_eval.{package}").__path__, f"ocrd_eval.{package}."):
        if "adaptation" not in module.name:  # which needs PyTorch
            import_module(module.name)
            assert (state(), dict(os.environ)) == (before, environment), module.name
assert ocrd_eval.recognize(sys.argv[1], "eng").text
assert ocrd_eval.run(sys.argv[1], output=sys.argv[2], model="eng").pages == 1
assert state() == before
"""


@pytest.fixture(scope="module")
def scan(assets):
    return assets / "book" / "OCR-D-IMG" / "OCR-D-IMG_0001.png"


@pytest.fixture(scope="module")
def page(scan):
    return ocrd_eval.recognize(scan, "eng")


def test_the_host_process_stays_as_it_was_and_scans_above_its_limit_are_read(scan, tmp_path, call):
    call(sys.executable, "-c", HOST, scan, tmp_path / "out")


def test_a_page_has_lines_words_script_and_language(page, assets):
    truth = ocrd_eval.read_page(assets / "book" / "OCR-D-GT-PAGE" / "OCR-D-GT-PAGE_0001.xml")
    assert ocrd_eval.cer(truth.text, page.text) < 0.02
    assert all(line.box and line.words for line in page.lines)
    assert (page.script, page.language) == ("Latn - Latin", "English")


@pytest.mark.parametrize(
    "held",
    [
        lambda image: image.convert("RGB"),
        lambda image: np.asarray(image.convert("RGBA")),
        lambda image: np.asarray(image.convert("L")) / 255,
    ],
    ids=["Pillow", "RGBA", "floats"],
)
def test_an_image_in_memory_is_read_as_its_file_is(scan, page, held):
    assert ocrd_eval.recognize(held(Image.open(scan)), "eng").text == page.text


def test_the_command_prints_one_page_of_a_pdf(scan, page, tmp_path, call):
    image = Image.open(scan).convert("L")
    Image.new("L", (50, 50), 255).save(tmp_path / "book.pdf", save_all=True, append_images=[image], quality=95)
    command = "ocrd-eval", "recognize", tmp_path / "book.pdf", "--model", "eng"
    assert "has 2 pages" in call(*command, ok=False).stderr
    assert ocrd_eval.cer(page.text, call(*command, "--page", 2).stdout) < 0.01


@pytest.mark.parametrize(
    "image, options, message",
    [
        ("gone.png", {}, "gone.png does not exist"),
        (np.zeros((3, 20, 20)), {}, "no gray, RGB or RGBA image"),
        (np.zeros((0, 20)), {}, "no pixels"),
        (b"bytes", {}, "not bytes"),
        (np.zeros((20, 20)), {"level": "lines"}, "level must be"),
    ],
)
def test_bad_input_is_named(image, options, message):
    with pytest.raises(ocrd_eval.InputError, match=message):
        ocrd_eval.recognize(image, "eng", **options)


def test_a_model_stays_loaded_until_its_file_changes(tmp_path):
    path = str(shutil.copy(find_traineddata("eng"), tmp_path / "own.traineddata"))
    first = load_engine("auto", path)
    assert load_engine("auto", path) is first
    shutil.copy(find_traineddata("deu"), path)
    assert load_engine("auto", path).provenance["model-hash"] != first.provenance["model-hash"]


def test_print_votes_alone_and_records_that_its_language_model_was_off(scan, page):
    assert ocrd_eval.cer(page.text, ocrd_eval.recognize(scan, accurate=True).text) < 0.02
    assert load_engine("auto", "print", dictionaries=False).provenance["dictionaries"] == "false"
