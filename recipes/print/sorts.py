"""Cases of type that never existed: the sorts of a font, some swapped for another's, and all recut a little."""

from __future__ import annotations

from contextlib import suppress
from functools import cache
from pathlib import Path
from random import Random
from typing import NamedTuple
from unicodedata import normalize

import cv2
import numpy as np
from fonts import MISLEADING
from fontTools.ttLib import TTFont
from PIL import Image, ImageDraw, ImageFont

X_HEIGHT = 24  # pixels
BASELINE, BODY = 62, 92  # rows of a sort's image
BEARING = 24  # empty columns on either side, for what overhangs
MEAN_LINE = BASELINE - X_HEIGHT
SMALL_LETTERS = dict(zip("\u0363\u0364\u0365\u0366\u036c\u1de4", "aeiors", strict=True))
BELOW = "\u0327\u0328\u0345"
Styles = dict[str, list[list[Path]]]


class Sort(NamedTuple):
    image: np.ndarray  # bright ink
    advance: float


@cache
def _font(path: Path) -> tuple[ImageFont.FreeTypeFont, set[str]]:
    top = ImageFont.truetype(path, 100).getbbox("u", anchor="ls")[1]
    size = 100 * X_HEIGHT / -top if top < -20 else 2 * X_HEIGHT  # initials have no small letters
    misleading = "".join(characters for name, characters in MISLEADING.items() if name in path.name)
    return ImageFont.truetype(path, size), set(map(chr, TTFont(path).getBestCmap())) - set(misleading)


@cache
def cast(path: Path, text: str) -> Sort | None:
    """A character or a ligature, if the font has it."""
    font, characters = _font(path)
    if not characters.issuperset(text):
        if text == "ſ" and "italic" not in path.name.lower() and (letter := cast(path, "f")):
            return _without_bar(letter)
        extension = path.with_name(path.name.replace("-latin-", "-latin-ext-"))
        return cast(extension, text) if extension != path and extension.exists() else None
    advance = font.getlength(text)
    image = Image.new("L", (round(advance) + 2 * BEARING, BODY))
    with suppress(OSError):  # FreeType gives up on the most ornate outlines
        ImageDraw.Draw(image).text((BEARING, BASELINE), text, 255, font, anchor="ls")
    return Sort(np.asarray(image), advance) if image.getbbox() else None


def _without_bar(letter: Sort) -> Sort:
    image = letter.image.copy()
    stem_end = np.flatnonzero(image[BASELINE - X_HEIGHT // 2] > 64).max(initial=0) + 1
    image[MEAN_LINE - 3 : MEAN_LINE + 8, stem_end:] = 0
    return Sort(image, min(letter.advance, stem_end - BEARING + 3))


class Case:
    def __init__(self, styles: Styles, style: str, chance: Random) -> None:
        self.styles, self.style, self.chance = styles, style, chance
        self.font, self._lender = self._any(style), self._any(style)
        self._borrowed = chance.choice([0, 0, 0.15, 0.5]), chance.choice([0, 0.3, 1])  # small letters, the rest
        self._recut = chance.choice([0.2, 0.5, 0.85] if style in ("fraktur", "gothic") else [0, 0.3, 0.6])  # pixels
        self._greek = self._any("greek")
        self._sorts: dict[str, Sort | None] = {}

    def __getitem__(self, text: str) -> Sort | None:
        """For a letter with its marks, or for a ligature."""
        if text not in self._sorts:
            sort = self._accented(text) if "\u0300" <= text[-1] <= "\u036f" or text[-1] in "\u1dd1\u1de4" else None
            sort = sort or self._plain(text)
            self._sorts[text] = sort and self._varied(sort)
        return self._sorts[text]

    def _any(self, style: str) -> Path:
        return self.chance.choice(self.chance.choice(self.styles[style]))

    def _plain(self, text: str) -> Sort | None:
        if "\u0391" <= text[0] <= "\u03c9":
            return cast(self._greek, normalize("NFC", text))
        if len(text) > 1:
            return cast(self.font, text) if text.isalpha() else None
        if self.style == "gothic" and text == "i" and self.chance.random() < 0.5:
            return self._marked(self._dotless(), self.chance.choice(["", "\u0301"]))
        if text == "-" and self.style == "fraktur" and self.chance.random() < 0.8:
            return cast(self.chance.choice(self.styles["fraktur"][:4])[0], text)  # which have the double hyphen
        if text == "+" and self.chance.random() < 0.6:
            return self._large_plus()
        own = self._lender if self.chance.random() < self._borrowed[not text.islower()] else self.font
        kin = [self._any(self.style) for _ in range(8)] + [self._any("spare") for _ in range(4)]
        return next(filter(None, (cast(font, text) for font in (own, *kin))), None)

    def _large_plus(self) -> Sort:
        """In metal type it fills the body, and is drawn in hairlines."""
        arm, stroke = round(X_HEIGHT * self.chance.uniform(0.6, 1.05)), self.chance.choice([2, 2, 3])
        x, y = BEARING + arm + 2, BASELINE - round(X_HEIGHT * self.chance.uniform(0.45, 0.75))
        image = np.zeros((BODY, 2 * x), np.uint8)
        image[y : y + stroke, x - arm : x + arm + stroke] = image[y - arm : y + arm + stroke, x : x + stroke] = 255
        return Sort(image, 2 * arm + 6)

    def _dotless(self) -> Sort:
        image, advance = cast(self.font, "i") or cast(self._any("spare"), "i")
        return Sort(image * (np.arange(BODY) >= MEAN_LINE - 2)[:, None], advance)

    def _accented(self, text: str) -> Sort | None:
        composed = normalize("NFC", text)
        if "\u0391" <= text[0] <= "\u03c9":
            return None
        if len(composed) == 1 and (self.chance.random() < 0.75 or text[-1] in BELOW or composed in "ďťľ"):
            sort = cast(self.font, composed)
            if sort or text[-1] in BELOW or composed in "ďťľ":
                return sort or cast(self._any("spare"), composed)
        sort = self._dotless() if text[0] == "i" else self[text[0]]
        for mark in text[1:]:
            sort = sort and self._marked(sort, mark)
        return sort

    def _marked(self, sort: Sort, mark: str) -> Sort | None:
        if not mark:
            return sort
        small = SMALL_LETTERS.get(mark)
        source = self[small] if small else cast(self._any("spare"), "o" + mark)
        if not source or mark in BELOW:
            return None
        piece = _inked(source.image if small else source.image[: MEAN_LINE - 2])
        if not piece.size:
            return None
        scale = self.chance.uniform(0.38, 0.55) if small else self.chance.uniform(0.8, 1.2)
        piece = cv2.resize(cv2.dilate(np.pad(piece, 1), np.ones((2, 2))), None, None, scale, scale, cv2.INTER_AREA)
        left, top, width, _ = cv2.boundingRect(sort.image)
        top = max(0, top - len(piece) - self.chance.randint(0, 3))
        left = max(0, left + (width - piece.shape[1]) // 2 + self.chance.randint(-1, 3))
        image = sort.image.copy()
        place = image[top : top + len(piece), left : left + piece.shape[1]]
        np.maximum(place, piece[:, : place.shape[1]], out=place)
        return Sort(image, sort.advance)

    def _varied(self, sort: Sort) -> Sort:
        if not self._recut:
            return sort
        widening = 1 + self.chance.gauss(0, 0.07 * self._recut)
        rows, columns = BODY, round(sort.advance * widening) + 2 * BEARING
        noise = np.random.default_rng(self.chance.getrandbits(32)).normal(0, self._recut, (8, columns // 12, 2))
        grid = cv2.resize(noise.astype(np.float32), (columns, rows), interpolation=cv2.INTER_CUBIC)
        grid[..., 0] += (np.arange(columns) - BEARING) / widening + BEARING
        grid[..., 1] += np.arange(rows)[:, None]
        return Sort(cv2.remap(sort.image, grid, None, cv2.INTER_LINEAR), sort.advance * widening)


def _inked(image: np.ndarray) -> np.ndarray:
    left, top, width, height = cv2.boundingRect((image > 32).view(np.uint8))
    return image[top : top + height, left : left + width]
