"""Both Tesseract runtimes line by line: on the held-out books, and on rendered modern text in six scripts.

The rendered texts are the system's own translations of GLib's and GTK's messages; the fonts are Noto and DejaVu.
Lines are blurred, grainy and slightly askew, and some are bilevel. Both runtimes get the same cut image, and the time
is that of reading it alone. Tuning used the other half of the sentences. Where a language has too few, each is rendered
several times: Hebrew has about 50. The p is that of a paired test over the lines.
"""

import gettext
import io
import random
import re
import subprocess
import textwrap
import time
from itertools import cycle, islice

import numpy as np
from harness import arguments, books, figure
from PIL import Image, ImageDraw, ImageFilter, ImageFont
from rapidfuzz.distance import Levenshtein

from ocrd_eval.align import graphemes
from ocrd_eval.engines import load_engine
from ocrd_eval.engines.base import text_of
from ocrd_eval.evaluation.resampling import sign_flip_tests
from ocrd_eval.formats.page_file import PageFile
from ocrd_eval.imaging.lines import cut_image, cut_page
from ocrd_eval.imaging.view import page_view
from ocrd_eval.normalization import load_profile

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


def printed(folders):
    """Pairs of text and cut image for every second line of the books."""
    for path in (path for folder in folders for path in sorted((folder / "OCR-D-GT-PAGE").glob("*.xml"))):
        page = PageFile.open(path).page
        yield from [(line.text, view.image) for line, view in cut_page(page, page_view(page, path.parents[1]))][::2]


def read_with(runtime, model, lines, profile):
    """The errors in each line, and the CPU seconds for a line."""
    engine = load_engine("tesseract", model, runtime)
    started = time.process_time()
    read = [text_of(engine.read(image)) for _, image in lines]
    seconds = (time.process_time() - started) / len(lines)
    errors = [
        Levenshtein.distance(graphemes(profile.apply(truth)), graphemes(profile.apply(text)))
        for (truth, _), text in zip(lines, read, strict=True)
    ]
    return np.array(errors), seconds


def compare_runtimes(model, lines, what, profile_name="default"):
    profile = load_profile(profile_name)
    size = sum(len(graphemes(profile.apply(text))) for text, _ in lines)
    results = {runtime: read_with(runtime, model, lines, profile) for runtime in ("onnx", "native")}
    cells = [
        f"{runtime} {errors.sum():,} ({errors.sum() / size:.2%}), {1000 * seconds:.1f} ms"
        for runtime, (errors, seconds) in results.items()
    ]
    (ours, our_seconds), (native, native_seconds) = results.values()
    [p] = sign_flip_tests(np.array([ours - native], float))
    verdict = "no clear difference" if p >= 0.05 else "fewer errors" if ours.sum() < native.sum() else "more errors"
    name = f"Errors and CPU time a line, {model}, {size:,} characters in {len(lines):,} {what}"
    figure(name, *cells, f"{verdict} (p = {p:.3f}); {native_seconds / our_seconds:.1f}x as fast")


def main():
    quick = arguments(__doc__).parse_args().quick
    lines = list(islice(printed(books("held-out")), 3 if quick else None))
    for model in ("Fraktur", "frk", "Latin"):
        compare_runtimes(model, lines, "lines of the held-out books (profile dinglehopper)", "dinglehopper")
    for model, language, letters, fonts in CASES:
        if lines := rendered(language, letters, fonts, 3 if quick else 800):
            compare_runtimes(model, [(text, cut_image(image).image) for text, image in lines], "rendered lines")
        else:
            print(f"skipped: {model} needs the translations in libglib2.0-data and libgtk-3-common")


if __name__ == "__main__":
    main()
