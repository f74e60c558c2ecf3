"""Recognition against ocrd_tesserocr and plain Tesseract, with the models that OCR-D's users read with.

Pages: both processors write words, CPU time includes start-up, and the profile is ocrd-level1+dashes+quotes. Lines:
Tesseract reads each polygon as a raw line and as a single line, and the better mode counts. Nothing learned from these.
"""

import print_model
from harness import DATA, arguments, books, figure, measure, ours, peer, remembered, workspace

import ocrd_eval
from ocrd_eval.engines import load_engine

MODELS = DATA / "tesseract-models"
TRUTH, IMAGES, PEER, PEERS_MODEL = "OCR-D-GT-PAGE", "OCR-D-IMG", "ocrd-tesserocr-recognize", "german_print"


def on_pages(count, source, models):
    """The peer finds words anew, as we do. Else it would read the ground truth's words one by one."""
    mets, environment = workspace("recognition", books("held-out"), count), {"TESSDATA_PREFIX": str(MODELS)}

    def read(program, output, *parameters):
        cost = measure(program, "-I", source, "-O", output, *parameters, cwd=mets.parent, env=environment)
        [system] = ocrd_eval.compare(TRUTH, output, mets=mets, profile=print_model.PROFILE).systems
        return system.total.characters.rate, cost.cpu

    level = "region" if source == IMAGES else "word"
    segmenting = "-P", "segmentation_level", level, "-P", "overwrite_segments", "true"
    other, other_seconds = read(peer(PEER), "PEER", "-P", "model", PEERS_MODEL, *segmenting)
    for model in models:
        rate, seconds = read(ours("ocrd-eval-recognize"), model or "DEFAULT", *(["-P", "model", model] * bool(model)))
        what = "bare pages" if source == IMAGES else "pages with given lines"
        figure(
            f"CER and CPU time, {count} {what} of early books, {model or 'no model named'}",
            f"{rate:.2%}, {seconds:.1f} s",
            f"ocrd_tesserocr with {PEERS_MODEL} {other:.2%}, {other_seconds:.1f} s",
            f"{rate / other:.2f} of its errors, {other_seconds / seconds:.1f}x as fast",
        )


def by_tesseract(model, name, lines):
    def rate(mode):
        key = f"print {name} {len(lines)} {model.stem} {mode}"  # shared with print_model.py
        return print_model.error_rate(lines, remembered(key, lambda: print_model.by_tesseract(model, mode, lines)[0]))

    return min(map(rate, print_model.MODES))


def on_lines(count):
    sets = {name: list(print_model.sets()[name](count, 0)) for name in ("early German books", "Swiss newspapers")}
    for model in sorted(MODELS.glob("*.traineddata")):
        engine = load_engine("tesseract", str(model))
        rates = [print_model.error_rate(lines, print_model.by_us(engine, lines)[0]) for lines in sets.values()]
        others = [by_tesseract(model, name, lines) for name, lines in sets.items()]
        figure(
            f"CER with {model.stem}, on "
            + " and ".join(f"{len(lines)} lines of {name}" for name, lines in sets.items()),
            ", ".join(f"{rate:.2%}" for rate in rates),
            "Tesseract " + ", ".join(f"{other:.2%}" for other in others),
            ", ".join(f"{rate / max(other, 1e-4):.2f}" for rate, other in zip(rates, others, strict=True)),
        )


def main():
    quick = arguments(__doc__).parse_args().quick
    for model in ("print", str(MODELS / f"{PEERS_MODEL}.traineddata")):
        load_engine("auto", model)  # converts it into the cache
    on_pages(1 if quick else 9, TRUTH, [None, PEERS_MODEL])
    on_pages(1 if quick else 9, IMAGES, [None])
    on_lines(2 if quick else print_model.LINES)


if __name__ == "__main__":
    main()
