"""Lines in other scripts, read with the model that we choose for them, against plain Tesseract with the same model.

The Arabic lines are scans of journals (tesstrain-JSTORArabic). The others are the system's translations of program
messages, rendered blurred, grainy and askew; the decoder was tuned on other sentences. Tesseract's better mode counts.
"""

import gettext
import io
import random
import re
import subprocess
import textwrap
from itertools import cycle, islice

import numpy as np
import print_model
from harness import CLONES, arguments, figure
from PIL import Image, ImageDraw, ImageFilter, ImageFont

from ocrd_eval.engines import load_engine
from ocrd_eval.engines.choice import best_model, sample_lines
from ocrd_eval.imaging.lines import cut_image

LATIN = ["Noto Serif", "DejaVu Serif", "Noto Sans", "Noto Serif:italic"]
CASES = [  # model, language, letters, fonts
    ("eng", "en", "A-Za-z", LATIN),
    ("Latin", "fr", "A-Za-zÀ-ÿ", LATIN),
    ("deu+lat", "de", "A-Za-zÄ-ü", LATIN),
    ("rus", "ru", "А-яё", LATIN),
    ("hin", "hi", "\u0900-\u097f", ["Noto Serif Devanagari", "Noto Sans Devanagari"]),
    ("ara", "ar", "\u0621-\u0652،", ["Noto Naskh Arabic", "Noto Sans Arabic"]),
    ("heb", "he", "א-ת", ["DejaVu Sans", "DejaVu Sans:bold"]),
    ("chi_sim", "zh_CN", "\u4e00-\u9fff，。", ["Noto Serif CJK SC", "Noto Sans CJK SC"]),
]
PUNCTUATION = {"ar": ".:", "zh_CN": ""}  # what the fonts have; the others get brackets and commas too


def sentences(language, letters):
    found = set()
    for domain in ("glib20", "gtk30-properties", "gtk30", "gtk20-properties", "wget", "grep"):
        catalogue = gettext.translation(
            domain, "/usr/share/locale", ["de" if language == "en" else language], fallback=True
        )
        messages = getattr(catalogue, "_catalog", {})
        found |= {text for text in (messages if language == "en" else messages.values()) if isinstance(text, str)}
    allowed = re.compile(f"[{letters}0-9 {PUNCTUATION.get(language, '.,:()-')}]+")
    length = 24 if language == "zh_CN" else 60
    texts = (
        text
        for text in sorted({text.strip("\u200f\u202b") for text in found})
        if len(text) > length / 3 and allowed.fullmatch(text)
    )
    return [" ".join(textwrap.wrap(text, length)[0].split()) for text in texts]


def font_file(pattern):
    found = subprocess.run(
        ["fc-match", "--format=%{file}|%{index}", pattern], capture_output=True, text=True, check=True
    )
    path, index = found.stdout.split("|")
    return path, int(index)


def scanned(text, font, chance):
    """Like a line of a scan at 130 to 320 dpi: askew, blurred, grainy, and now and then bilevel."""
    size = chance.randint(18, 44)
    face = ImageFont.truetype(font[0], size, index=font[1])
    left, top, right, bottom = face.getbbox(text)
    image = Image.new("L", (right - left + 20, bottom - top + 12), 220)
    ImageDraw.Draw(image).text((10 - left, 6 - top), text, 40, face)
    image = image.rotate(chance.uniform(-0.4, 0.4), Image.Resampling.BICUBIC, expand=True, fillcolor=220)
    pixels = np.asarray(image.filter(ImageFilter.GaussianBlur(chance.uniform(0.6, 1.4))), float)
    pixels += np.random.default_rng(chance.getrandbits(32)).normal(0, chance.uniform(4, 16), pixels.shape)
    if size > 30 and chance.random() < 0.4:
        return np.where(pixels > 150, 255, 0).astype(np.uint8)
    stored = io.BytesIO()
    Image.fromarray(pixels.clip(0, 255).astype(np.uint8)).save(stored, "JPEG", quality=70)
    return np.asarray(Image.open(stored))


def rendered(language, letters, fonts, count, half=1):
    """Pairs of text and image. The decoder was tuned on half 0 of the sentences."""
    chance = random.Random(half)
    texts = sentences(language, letters)[half::2]
    files = [font_file(font) for font in fonts]
    chance.shuffle(texts)
    return [(text, scanned(text, chance.choice(files), chance)) for text in islice(cycle(texts), count)]


def compare(what, lines):
    model = best_model(sample_lines([cut for _, cut, _ in lines]))
    texts, seconds = print_model.by_us(load_engine("auto", model), lines)
    readings = (print_model.by_tesseract(model, mode, lines) for mode in print_model.MODES)
    rate = print_model.error_rate(lines, texts)
    other, other_seconds = min((print_model.error_rate(lines, texts), spent) for texts, spent in readings)
    figure(
        f"CER on {len(lines)} {what}, read with {model}",
        f"{rate:.2%}",
        f"Tesseract {other:.2%}",
        f"{rate / max(other, 1e-4):.2f} of its errors, {other_seconds / seconds:.1f}x as fast",
    )


def main():
    count = 4 if arguments(__doc__).parse_args().quick else 300
    compare("scanned Arabic lines", list(print_model.from_pairs(CLONES.glob("*JSTORArabic/**/*.gt.txt"), count, 0)))
    for model, language, letters, fonts in CASES:
        if model in ("rus", "hin", "heb", "chi_sim"):
            lines = [(text, cut_image(image).image, image) for text, image in rendered(language, letters, fonts, count)]
            compare(f"rendered lines ({language})", lines)


if __name__ == "__main__":
    main()
