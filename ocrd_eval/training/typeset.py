"""Drawing a line of text in any script."""

from __future__ import annotations

import unicodedata
from functools import cache
from itertools import groupby
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageDraw, ImageFont, features

from ocrd_eval.align import graphemes
from ocrd_eval.engines.bidi import reorder
from ocrd_eval.errors import InputError
from ocrd_eval.imaging.load import Gray
from ocrd_eval.normalization import load_profile
from ocrd_eval.training.fonts import Font, font_with

SIZE = 56  # pixels to the em


class Sort(NamedTuple):
    """What stands for a character in print."""

    text: str
    font: Font


class Typesetter:
    def __init__(self, font: Font) -> None:
        if not features.check("raqm"):  # without it, letters would neither join nor change places
            raise InputError("Drawing text needs Pillow with Raqm. On Debian and Ubuntu: apt install libfribidi0")
        self.font = font
        self.sorts: dict[str, Sort | None] = {}
        self._fonts = [font]

    def can_draw(self, text: str) -> bool:
        return all([self._sort(character) for character in graphemes(text)])  # noqa: C419 (`sorts` must see each)

    def draw(self, text: str, space: float = 1.0) -> Gray:
        """Black on white, with margins. `space` stretches the blanks between words."""
        sorts = [sort for character in graphemes(text) if (sort := self._sort(character))]
        order = reorder([sort.text for sort in sorts])
        image = Image.new("L", (SIZE * (2 + 2 * len(text)), 3 * SIZE), 255)
        pen, x = ImageDraw.Draw(image), float(SIZE)
        runs = groupby(order, key=lambda place: (sorts[place[0]].font, place[1], sorts[place[0]].text == " "))
        for (font, leftward, is_blank), run in runs:
            shown = "".join(sorts[index].text for index, _ in sorted(run))
            face, direction = _face(font), "rtl" if leftward else "ltr"
            pen.text((x, 2 * SIZE), shown, font=face, fill=0, anchor="ls", direction=direction)
            x += face.getlength(shown, direction=direction) * (space if is_blank else 1)
        return np.asarray(image)[:, : round(x) + SIZE]

    def _sort(self, character: str) -> Sort | None:
        if character not in self.sorts:
            self.sorts[character] = self._find(character)
        return self.sorts[character]

    def _find(self, character: str) -> Sort | None:
        if not self.font.has(character):
            character = load_profile("private-use").apply(character) or character
            if any(unicodedata.category(sign) == "Co" for sign in character):
                return None  # in another font it would mean something else
        font = next((font for font in self._fonts if font.has(character)), None) or font_with(character)
        if font and font not in self._fonts:
            self._fonts.append(font)
        return Sort(character, font) if font else None


@cache
def _face(font: Font) -> ImageFont.FreeTypeFont:
    try:
        return ImageFont.truetype(font.file, SIZE, font.face)
    except OSError as error:
        raise InputError(f"{font.file} cannot be drawn ({error}). Give a TrueType or OpenType font.") from error
