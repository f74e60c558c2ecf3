"""Other people's Tesseract models on given lines: our errors against those of plain Tesseract.

Tesseract reads each line's polygon as ocrd_tesserocr cuts it, once as a raw line (mode 13) and once as a single line
(mode 7); the mode with fewer errors on a set counts. Letter forms, dashes and quotation marks are folded. The lines are
a seeded sample of the held-out books and of every second newspaper page. The others served for tuning.
"""

import random
import time

import tesserocr
from harness import DATA, arguments, books, figure
from PIL import Image
from rapidfuzz.distance import Levenshtein

from ocrd_eval.align import graphemes
from ocrd_eval.engines import load_engine
from ocrd_eval.engines.base import text_of
from ocrd_eval.engines.tesseract import find_traineddata
from ocrd_eval.formats.page_file import PageFile
from ocrd_eval.imaging.lines import cut_line
from ocrd_eval.imaging.view import page_view
from ocrd_eval.normalization import load_profile

PROFILE = load_profile("ocrd-level1+dashes+quotes")
MODELS = [DATA / "tesseract-models" / f"{name}.traineddata" for name in ("german_print", "frak2021", "GT4HistOCR")]
MODES = tesserocr.PSM.RAW_LINE, tesserocr.PSM.SINGLE_LINE


def sampled(pages, count):
    """For lines of each pair of PAGE file and image: the text, our cut, and the polygon's plain pixels."""
    chance, lines = random.Random(0), []
    for path, image in pages:
        page = PageFile.open(path).page
        page.image_filename, page.images = image.name, ()
        view = page_view(page, image.parent)
        written = [(region, line) for region in page.regions for line in region.lines if line.text.strip()]
        for region, line in chance.sample(written, min(len(written), -(-count // len(pages)))):
            own = view.of(region)
            lines.append((line.text, cut_line(own, line).image, own.inside(line.polygon).image.copy()))
    return lines


def book_pages():
    files = (path for book in books("held-out") for path in sorted((book / "OCR-D-GT-PAGE").glob("*.xml"))[:4])
    return [(path, path.parents[1] / PageFile.open(path).page.image_filename) for path in files]


def newspaper_pages():
    return [(path, path.with_suffix(".jpg")) for path in sorted((DATA / "columns").glob("*.xml"))[1::2]]


def rate_and_time(read, lines):
    started = time.process_time()
    texts = [read(*images) for _, *images in lines]
    seconds = (time.process_time() - started) / len(lines)
    truths = [graphemes(PROFILE.apply(truth)) for truth, *_ in lines]
    errors = map(Levenshtein.distance, truths, (graphemes(PROFILE.apply(text)) for text in texts))
    return sum(errors) / sum(map(len, truths)), seconds


def by_tesseract(model, mode, lines):
    with tesserocr.PyTessBaseAPI(str(model.parent), model.stem, psm=mode) as api:

        def read(_, plain):
            api.SetImage(Image.fromarray(plain))
            return api.GetUTF8Text().strip()

        return rate_and_time(read, lines)


def by_us(model, lines):
    engine = load_engine("tesseract", str(model))
    return rate_and_time(lambda cut, _: text_of(engine.read(cut)), lines)


def main():
    quick = arguments(__doc__).parse_args().quick
    for name, pages in [("early books", book_pages()), ("newspapers", newspaper_pages())]:
        lines = sampled(pages[:1], 2) if quick else sampled(pages, 600)
        for model in [*MODELS, find_traineddata("Fraktur")]:
            (rate, seconds), (other, other_seconds) = (
                by_us(model, lines),
                min(by_tesseract(model, m, lines) for m in MODES),
            )
            figure(
                f"CER and CPU time a line, {model.stem}, {len(lines)} held-out lines of {name}",
                f"{rate:.2%}, {1000 * seconds:.1f} ms",
                f"Tesseract {other:.2%}, {1000 * other_seconds:.1f} ms",
                f"{rate / (other or 1):.2f} of its errors",
            )


if __name__ == "__main__":
    main()
