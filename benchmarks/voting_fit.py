"""Fits the default weights of the vote to the tuning books, and writes voting/weights.json.

Run it after a change to the vote's evidence or to the model `print`. Readings are kept by each model's hash, so only a
model that has changed reads again. It takes about two minutes.
"""

import pickle
import random
from functools import cache
from itertools import groupby
from math import prod

import cv2
import numpy as np
from harness import DATA, WORK, arguments, books

from ocrd_eval.align import decode
from ocrd_eval.document import Glyph, Line, Page, Region, Word
from ocrd_eval.engines import load_engine
from ocrd_eval.engines.base import Symbol, text_of
from ocrd_eval.engines.words import other_words
from ocrd_eval.files import digest, write_atomically
from ocrd_eval.formats import read_page
from ocrd_eval.imaging.lines import cut_image, cut_page
from ocrd_eval.imaging.view import page_view
from ocrd_eval.voting.ballot import Ballot
from ocrd_eval.voting.conventions import fold
from ocrd_eval.voting.election import Election
from ocrd_eval.voting.ensemble import VARIANTS, language_for, variants_for
from ocrd_eval.voting.learning import fit_calibration, fit_choice
from ocrd_eval.voting.table import VoteTable
from ocrd_eval.voting.truth import ColumnTruth
from ocrd_eval.voting.weights import CALIBRATION, CHOICE, DEFAULTS, Weights

SPREAD, MOST_LINES = 1.0, 26
WORN_HEIGHTS = 17, 30  # pixels; `print` has learned from these books, and errs as on others only if they are worn
# Left free, the fit would learn that these models in particular are right when they stand alone.
BOUNDS = [("strays", -2, -0.2), ("apart", -2, -0.1), ("alternative", 0.3, 1), ("lacks_old_sign", 0, 3)]
BOUNDS += [("lacks_signs", -1, -0.25)]  # these books have no voter of another script
STOCK, NOISE = ["Fraktur", "frk", "Latin"], ["a", "b", "c"]


def with_variants(model):
    return [f"{model}:{number}" if number else model for number in range(len(VARIANTS))]


# Voters, and the level of their confidences. No one kind of vote may decide the weights.
MIXES = [
    (with_variants("print"), "glyph"),
    ([*with_variants("print"), *with_variants("german_print")], "glyph"),
    (with_variants("german_print"), "glyph"),
    *((["print", "german_print"], level) for level in ("glyph", "word")),
    *((["print", "german_print", "frak2021"], level) for level in ("glyph", "word", "none")),
    (["print", "Fraktur"], "glyph"),
    (["print", "Fraktur", "frk"], "word"),
    (["german_print", "frak2021", "Fraktur"], "word"),
    *((STOCK, level) for level in ("glyph", "word", "none")),
    ([*STOCK, "eng"], "none"),
    (["Fraktur", "frk"], "word"),
    *[(NOISE, "none")] * 2,
]


def model_named(name):
    path = DATA / "tesseract-models" / f"{name}.traineddata"
    return str(path) if path.exists() else name


def kept(key, make):
    path = WORK / "voting" / f"{digest(*map(str, key))}.pickle"
    if not path.exists():
        write_atomically(path, pickle.dumps(make()))
    return pickle.loads(path.read_bytes())


@cache
def lines_of(book):
    """The texts and the worn images of some lines of the book's third page."""

    def cut():
        page, chance = read_page(sorted((book / "OCR-D-GT-PAGE").glob("*.xml"))[2]), np.random.default_rng(0)
        height = random.Random(book.name).uniform(*WORN_HEIGHTS)
        lines = [(line.text, view.image) for line, view in cut_page(page, page_view(page, book)) if view.image.size]
        for text, image in lines[:MOST_LINES]:
            small = cv2.resize(
                image, None, fx=height / len(image), fy=height / len(image), interpolation=cv2.INTER_AREA
            )
            worn = cut_image((0.7 * small + chance.normal(50, 9, small.shape)).clip(0, 255).astype(np.uint8)).image
            yield text, worn if worn.size else image

    return kept([book.name, WORN_HEIGHTS, MOST_LINES], lambda: list(cut()))


@cache
def reading(book, voter):
    name, _, number = voter.partition(":")
    engine = engine_named(name)
    variant = variants_for(engine)[int(number or 0)]
    key = book.name, WORN_HEIGHTS, MOST_LINES, engine.provenance["model-hash"], variant
    return kept(key, lambda: [engine.read(variant.of(image)) for _, image in lines_of(book)])


@cache
def engine_named(name):
    return load_engine("auto", model_named(name))


def with_noise(texts, least, chance):
    """A voter whose errors are independent. Real ones err together, and the weights must suit both."""
    texts = [decode(fold(text)) for text in texts]
    signs, rate = "".join(texts) + "#|~éü" * 8, least * chance.choice([1, 1, 2, 4])

    def misread(sign):
        return chance.choice(["", chance.choice(signs), chance.choice(signs), sign + chance.choice(signs)])

    return [[Symbol("".join(misread(s) if chance.random() < rate else s for s in text), 0, 0, 1)] for text in texts]


def as_page(readings, level):
    """With confidences at the level glyph or word, or with none."""
    lines = [Line(text=text_of(symbols), points=f"{number},0") for number, symbols in enumerate(readings)]
    for line, symbols in zip(lines, readings, strict=True) if level != "none" else ():
        for run in (list(run) for blank, run in groupby(symbols, key=lambda each: not each.text.strip()) if not blank):
            word = Word(text="".join(each.text for each in run), confidence=prod(each.confidence for each in run))
            if level == "glyph":
                word.glyphs = [Glyph("", each.text, "", each.confidence, each.alternatives) for each in run]
            else:
                word.alternatives = other_words(run)
            line.words.append(word)
    return Page([Region(lines=lines)])


def examples(book, start):
    texts, chance = [text for text, _ in lines_of(book)], random.Random(book.name)
    truth = Ballot.of(as_page([[Symbol(text, 0, 0, 1)] for text in texts], "none"))
    for voters, level in MIXES if texts else ():
        least = chance.choice([0.005, 0.02, 0.05])
        readings = [with_noise(texts, least, chance) if voters is NOISE else reading(book, name) for name in voters]
        ballots = [Ballot.of(as_page(own, level), name) for own, name in zip(readings, voters, strict=True)]
        in_run = level == "glyph"  # where the engines are at hand
        language = language_for([engine_named(name.partition(":")[0]) for name in voters]) if in_run else None
        yield ColumnTruth(Election(VoteTable(ballots), start, language), truth)


def main():
    quick = arguments(__doc__).parse_args().quick
    start = Weights(np.eye(len(CHOICE))[0], 3 * np.eye(len(CALIBRATION))[0])
    pages = [page for book in books("tuning")[: 1 if quick else None] for page in examples(book, start)]
    weights = fit_calibration(pages, fit_choice(pages, start, SPREAD, bounds=BOUNDS), SPREAD).json
    if not quick:
        DEFAULTS.write_text(weights)
    print(weights, end="")


if __name__ == "__main__":
    main()
