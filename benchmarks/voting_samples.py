"""Readings of the tuning books by many voters, from which voting_fit.py fits the shipped coefficients."""

import pickle
import random
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import groupby
from math import prod
from pathlib import Path

from harness import DATA, WORK

from ocrd_eval.align import decode
from ocrd_eval.document import Glyph, Line, Page, Region, Word
from ocrd_eval.engines import load_engine, recognize_page
from ocrd_eval.engines.base import Engine, Symbol, text_of
from ocrd_eval.formats import read_page
from ocrd_eval.imaging.preprocess import preprocess
from ocrd_eval.imaging.view import page_view
from ocrd_eval.voting.conventions import fold
from ocrd_eval.voting.ensemble import VARIANTS, Ensemble

STOCK = ("Fraktur", "frk", "Latin")


@dataclass
class Sample:
    book: str
    truth: Page
    readings: dict[str, list[list[Symbol]]]  # each voter's lines

    def page(self, voter: str, level: str) -> Page:
        """With confidences at the level glyph or word, or with none."""
        lines = [_line(number, symbols, level) for number, symbols in enumerate(self.readings[voter])]
        return Page([Region(lines=lines)])


def _line(number: int, symbols: list[Symbol], level: str) -> Line:
    line = Line(text=text_of(symbols), points=f"{number},0")
    for blank, run in groupby(symbols, key=lambda symbol: not symbol.text.strip()):
        if not blank and level != "none":
            glyphs = [Glyph("", each.text, "", each.confidence, each.alternatives) for each in run]
            word = Word(text="".join(each.text for each in glyphs), confidence=prod(each.confidence for each in glyphs))
            word.glyphs = glyphs if level == "glyph" else []
            line.words.append(word)
    return line


def samples(books: list[Path]) -> Iterator[Sample]:
    """Four pages of each book. The second has all voters, and the last is segmented from the bare image."""
    for book in books:
        saved = WORK / "voting" / f"{book.name}.pickle"
        if not saved.exists():
            saved.parent.mkdir(parents=True, exist_ok=True)
            files = sorted((book / "OCR-D-GT-PAGE").glob("*.xml"))[:4]
            saved.write_bytes(pickle.dumps([_read(book, file, number) for number, file in enumerate(files)]))
        yield from pickle.loads(saved.read_bytes())


@cache
def _engine(name: str) -> Engine:
    special = {"calamari": ("calamari", str(DATA / "calamari-model")), "native": ("tesseract", "frk", "native")}
    return load_engine(*special.get(name, ("tesseract", name)))


def _read(book: Path, file: Path, number: int) -> Sample:
    page = truth = read_page(file)
    if number == 3:
        bare = Page(image_filename=truth.image_filename, width=truth.width, height=truth.height)
        page, view, _ = preprocess(bare, page_view(bare, book))
        page = recognize_page(page, view, _engine("Fraktur"), "line")
    else:
        view = page_view(page, book)
    variants = VARIANTS if number == 1 else VARIANTS[:1]
    names = [f"{name}{variant or ''}" for name in STOCK for variant in range(len(variants))]
    readers = list(Ensemble(list(map(_engine, STOCK)), variants).read(page, view))
    if number == 1:
        names += ["eng", "calamari", "native"]
        readers += Ensemble(list(map(_engine, names[-3:]))).read(page, view)
    return Sample(book.name, truth, {name: reader.symbols for name, reader in zip(names, readers, strict=True)})


def with_noise(sample: Sample, chance: random.Random) -> Sample:
    """Voters a, b and c, whose errors are independent. Real ones err together, and the weights must suit both."""
    lines = [decode(fold(line.text)) for line in sample.truth.lines]
    signs, least = "".join(lines) + "#|~éü" * 8, chance.choice([0.005, 0.02, 0.05])

    def misread(sign: str) -> str:
        return chance.choice(["", chance.choice(signs), chance.choice(signs), sign + chance.choice(signs)])

    readings = {}
    for name in "abc":
        rate = least * chance.choice([1, 1, 2, 4])
        texts = ("".join(misread(sign) if chance.random() < rate else sign for sign in line) for line in lines)
        readings[name] = [[Symbol(text, 0, 0, 1)] for text in texts]
    return Sample(sample.book, sample.truth, readings)
