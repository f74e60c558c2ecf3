"""Type for composed pages, rendered from fonts. Layout needs only the look of a script, so words are random."""

from __future__ import annotations

import random
import subprocess

import numpy as np
from PIL import Image, ImageDraw, ImageFont
from sheets import RIBBON, Face

EM = 64
LATIN = "eeeeeeennnnniiiirrrrssstttaaaaddhhuullccggmmoobwfkzvpqéüä"
DEVANAGARI = [a + b for a in "कखगचजटडतथदधनपबभमयरलवशसह" for b in ("", "", "ा", "ि", "ी", "ु", "े", "ों", "्र")]
# Letters, the height of the small letters in em, and font families.
SCRIPTS: dict[str, tuple[str | list[str], float, tuple[str, ...]]] = {
    "latin": (LATIN, 0.47, (
        "Liberation Serif", "Liberation Sans", "Liberation Mono", "C059", "P052", "URW Bookman", "URW Gothic",
        "Nimbus Sans Narrow", "Nimbus Mono PS", "Z003", "EB Garamond", "Old Standard TT", "Blankenburg_UNZ1A",
        "CMU Serif", "DejaVu Serif", "DejaVu Sans",
    )),
    "cyrillic": ("ооооеееаааиинннттсрвлкмдпуяыьгзбчйхжшюцщф", 0.47, (
        "Old Standard TT", "Liberation Serif", "Noto Sans",
    )),
    "greek": ("ααάὰεέἐηῆιίοοόυῦωννττσςρπκλμδγθφχξ", 0.47, ("Old Standard TT", "Noto Serif")),
    "hebrew": ("אבגדההווזחטייכללמםנןסעפצקרשתת", 0.56, ("Noto Serif Hebrew", "Noto Sans Hebrew", "Noto Rashi Hebrew")),
    "arabic": ("اااالللممننييووههررببتتةعفقسدكحجشصطخضغ", 0.36, (
        "Noto Naskh Arabic", "Noto Sans Arabic", "DejaVu Sans",
    )),
    "devanagari": (DEVANAGARI, 0.62, ("Noto Serif Devanagari", "Noto Sans Devanagari")),
    "thai": (["กิ", "ขุ", "ค", "ง", "ชี่", "ด", "ต", "น้", "ป", "ม", "ย", "ร", "เล", "วา", "ไส"], 0.55, (
        "Noto Serif Thai",
    )),
    "chinese": ([chr(code) for code in range(0x4E00, 0x8000, 7)] + list("一二人。，、") * 40, 0.76, (
        "Noto Serif CJK SC", "Noto Sans CJK SC",
    )),
}  # fmt: skip
CASED = ("latin", "cyrillic", "greek")


def rendered_faces(script: str, capitals: bool = False) -> list[Face]:
    letters, small, families = SCRIPTS[script]
    styles = ("regular", "bold", "italic") if script in CASED else ("regular", "bold")
    files = {_font_file(f"{family}:{style}") for family in families for style in styles}
    faces = []
    for file in sorted(files):
        font = ImageFont.truetype(file, EM)
        texts = [_word(letters, script in CASED) for _ in range(50 if capitals else 110)]
        base = EM * (0.68 if capitals else small) / 2
        words = [_render(text.upper() if capitals else text, font, base) for text in texts]
        rows = np.hstack(words).sum(axis=1).cumsum()
        top, bottom = np.searchsorted(rows, np.array([0.003, 0.997]) * rows[-1]) - RIBBON * EM / 2
        digits = font if script in (*CASED, "chinese") else ImageFont.truetype(_font_file("Noto Serif"), EM)
        faces.append(Face(words, -top, bottom + 1, base, [_render(_number(), digits, base) for _ in range(40)]))
    return faces


def initials() -> list[np.ndarray]:
    fonts = [ImageFont.truetype(_font_file(family), EM) for family in SCRIPTS["latin"][2]]
    images = [_render(letter, font, EM / 3) for font in fonts for letter in random.sample("ABCDEGHILMNOPRSTVW", 8)]
    return [image[image.any(axis=1)] for image in images]


def _font_file(pattern: str) -> str:
    return subprocess.check_output(["fc-match", "--format=%{file}", pattern], text=True)


def _word(letters: str | list[str], cased: bool) -> str:
    word = "".join(
        random.choices(letters, k=random.choice((1, 2, 2, 3, 3, 3, 4, 4, 5, 6, 7, 9) if cased else (1, 2, 3, 4, 5)))
    )
    if not cased:
        return word
    word = word.capitalize() if random.random() < 0.25 else word
    return word + random.choice(("", "", "", "", "", "", "", "", "", "", ",", ",", ".", ";", ". —", "-"))


def _number() -> str:
    number = str(random.randrange(1, 10 ** random.choice((1, 1, 2, 2, 3, 3, 4))))
    return number + random.choice(("", "", "", "", ".", ".", ",5", ".75"))


def _render(text: str, font: ImageFont.FreeTypeFont, base: float) -> np.ndarray:
    image = Image.new("L", (int(font.getlength(text)) + EM, int(RIBBON * EM)))
    ImageDraw.Draw(image).text((EM // 2, RIBBON * EM / 2 + base), text, 255, font, anchor="ls")
    left, _, right, _ = image.getbbox() or (0, 0, 4, 0)
    return np.asarray(image)[:, left:right].copy()
