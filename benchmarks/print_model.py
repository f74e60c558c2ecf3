"""The model `print` on given lines, against the Tesseract model that reads each set best.

Tesseract tries german_print, frak2021, Fraktur, Latin and eng, as a raw line and as a single line, on the polygon's
pixels. Letter forms, dashes, quotation marks and blanks before punctuation are folded. No line of these sets was
trained on, but the first three come from projects that also made training data. Other lines of the six sets guided
the settings; the five books after the mean guided only those of `--adapt`.
"""

import random
import re
import statistics
import time
from functools import partial

import tesserocr
from harness import CLONES, DATA, arguments, books, figure, remembered
from PIL import Image
from rapidfuzz.distance import Levenshtein

from ocrd_eval.align import graphemes
from ocrd_eval.engines import load_engine
from ocrd_eval.engines.base import text_of
from ocrd_eval.engines.tesseract import find_traineddata
from ocrd_eval.formats import read_page
from ocrd_eval.imaging.lines import cut_image, cut_line
from ocrd_eval.imaging.load import load_gray
from ocrd_eval.imaging.view import View
from ocrd_eval.normalization import load_profile

PROFILE = load_profile("ocrd-level1+dashes+quotes")
PEERS = [DATA / "tesseract-models" / f"{name}.traineddata" for name in ("german_print", "frak2021")]
PEERS += ["Fraktur", "Latin", "eng"]
MODES = tesserocr.PSM.RAW_LINE, tesserocr.PSM.SINGLE_LINE
LINES, TIMED_LINES = 300, 20  # of each set


def from_pages(paths, count, half):
    """Each line's text, our cut of it, and the plain pixels of its polygon. Half 1 served for tuning the decoder."""
    for path in (paths := sorted(paths)):
        scans = path.with_suffix(".jpg"), *path.parents[1].glob(f"OCR-D-IMG/*{path.stem[-5:]}.*")
        view = View(load_gray(next(scan for scan in scans if scan.exists())))
        lines = [line for line in read_page(path).lines if line.text.strip()]
        for line in _sample(lines, -(-count // len(paths)), half):
            yield line.text, cut_line(view, line).image, view.inside(line.polygon).image.copy()


def from_pairs(paths, count, half):
    for path in _sample(sorted(paths), count, half):
        image = load_gray(max(path.parent.glob(path.name.replace(".gt.txt", ".*png"))))
        yield path.read_text(encoding="utf-8"), cut_image(image).image, image


def _sample(items, count, half):
    return random.Random(0).sample(items, len(items))[half::2][:count]


def sets():
    def cloned(pattern):
        return list(CLONES.glob(pattern))

    early = [path for book in books("held-out") for path in sorted(book.glob("OCR-D-GT-PAGE/*.xml"))[:4]]
    return {
        "early German books": partial(from_pages, early),
        "French gothic type": partial(from_pages, cloned("SETAFDH+SETAF-autres-gothique/data/*/*.xml")),
        "French of 1500-1900": partial(from_pairs, cloned("e-ditiones+OCR17/Testing_data/*/*.gt.txt")),
        "Fraktur of 1800-1940": partial(from_pairs, cloned("jze+ocropus-model_fraktur/testing/*.gt.txt")),
        "Austrian newspapers": partial(from_pairs, cloned("wollmers+*/data/gt/*/*/*.gt.txt")),
        "Swiss newspapers": partial(from_pages, list((DATA / "columns").glob("*.xml"))),
    }


def folded(text):
    text = PROFILE.apply(" ".join(text.split()))
    return re.sub(r" (?=[,;:!?./])", "", re.sub("=$", "-", text))


def error_rate(lines, texts):
    truths = [graphemes(folded(truth)) for truth, *_ in lines]
    return sum(map(Levenshtein.distance, truths, (graphemes(folded(text)) for text in texts))) / sum(map(len, truths))


def by_tesseract(model, mode, lines):
    """The texts, and the CPU time without loading."""
    path, texts = find_traineddata(str(model)), []
    with tesserocr.PyTessBaseAPI(str(path.parent), path.stem, psm=mode) as api:
        started = time.process_time()
        for *_, plain in lines:
            api.SetImage(Image.fromarray(plain))
            texts.append(api.GetUTF8Text().strip())
        return texts, time.process_time() - started


def by_us(engine, lines):
    started = time.process_time()
    return [text_of(engine.read(cut)) for _, cut, _ in lines], time.process_time() - started


def best_peer(name, lines):
    """Its error rate, model and mode. Only the three that read a tenth of the lines best go on to read all."""

    def scored(model, mode, lines):
        key = f"print {name} {len(lines)} {find_traineddata(str(model)).stem} {mode}"
        return error_rate(lines, remembered(key, lambda: by_tesseract(model, mode, lines)[0])), str(model), mode

    heats = sorted(scored(model, mode, lines[::10]) for model in PEERS for mode in MODES)
    return min(scored(model, mode, lines) for _, model, mode in heats[:3])


def five_books():
    works = ("kiel1888", "ludendorf", "munzinger", "schiller", "stuttgart")
    return partial(from_pairs, [path for work in works for path in CLONES.glob(f"jze+*/training/{work}*.gt.txt")])


def compared(name, lines, engine):
    """The ratio of the error rates, and the peer's model and mode."""
    other, model, mode = best_peer(name, lines)
    rate = error_rate(lines, by_us(engine, lines)[0])
    ratio, against = max(rate, 1e-4) / max(other, 1e-4), f"Tesseract with {find_traineddata(model).stem} {other:.2%}"
    figure(f"CER on {len(lines)} lines, {name}", f"{rate:.2%}", against, f"{ratio:.2f}")
    return ratio, model, mode


def main():
    count = 2 if arguments(__doc__).parse_args().quick else LINES
    engine, ratios, seconds = load_engine("calamari", "print"), [], []
    for name, sample in sets().items():
        lines = list(sample(count, 0))
        ratio, model, mode = compared(name, lines, engine)
        ratios.append(ratio)
        timed = lines[:: max(1, len(lines) // TIMED_LINES)]
        fresh = load_engine("calamari", "print")  # whose language model has not seen these lines
        fresh.read(lines[-1][1])
        seconds.append([by_us(fresh, timed)[1] / len(timed), by_tesseract(model, mode, timed)[1] / len(timed)])
    figure("The geometric mean of these ratios", "", "", f"{statistics.geometric_mean(ratios):.2f}")
    compared("five Fraktur books", list(five_books()(2 * count, 0)), engine)
    our, other = (1000 * statistics.mean(column) for column in zip(*seconds, strict=True))
    figure(
        "CPU time for a line, with decoding", f"{our:.1f} ms", f"the same models {other:.1f} ms", f"1/{other / our:.1f}"
    )


if __name__ == "__main__":
    main()
