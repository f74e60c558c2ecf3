import subprocess
from functools import cache

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

from ocrd_eval.engines import load_engine
from ocrd_eval.engines.base import text_of
from ocrd_eval.imaging.lines import cut_image


@cache
def _face(family, size):
    found = subprocess.run(["fc-match", "-f", "%{family}|%{file}|%{index}", family], capture_output=True, text=True)
    name, path, index = found.stdout.split("|")
    if family not in name:
        pytest.skip(f"needs the font {family}")
    return ImageFont.truetype(path, size, index=int(index))


@pytest.fixture(scope="session")
def face():
    return lambda family="DejaVu Serif", size=36: _face(family, size)


@pytest.fixture(scope="session")
def printed(face):
    """The image of a line. Its text starts 20 pixels from the left."""

    def draw(text, family="DejaVu Serif", size=36):
        font = face(family, size)
        image = Image.new("L", (round(font.getlength(text)) + 40, 2 * size), 225)
        ImageDraw.Draw(image).text((20, size // 4), text, 30, font)
        return np.array(image)

    return draw


@pytest.fixture(scope="session")
def tesseract():
    return cache(lambda model="eng", runtime="onnx", **options: load_engine("tesseract", model, runtime, **options))


@pytest.fixture(scope="session")
def read(tesseract):
    def text(image, *model, **options):
        engine = tesseract(*model, **options)
        return text_of(engine.read(cut_image(image, engine.cut).image))

    return text
