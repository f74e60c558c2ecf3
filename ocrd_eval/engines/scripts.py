"""Which script a text or a line image is in."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple
from unicodedata import name

import cv2
import numpy as np

from ocrd_eval.engines.session import Network
from ocrd_eval.files import digest
from ocrd_eval.imaging.lines import tightened

if TYPE_CHECKING:
    from ocrd_eval.engines.graph import Graph

WEIGHTS = Path(__file__).parents[1] / "models" / "scripts.npz"
HEIGHT = 32
WIDEST = 40 * HEIGHT  # more of a line tells nothing new
LAYERS = [(16, (4, 4), 2), (32, (3, 3), 2), (48, (3, 3), 2), (96, (4, 3), 1), (96, (1, 3), 1)]  # filters, size, stride
KANA_SHARE = 0.1  # Chinese characters with so many kana among them are Japanese


class Script(NamedTuple):
    code: str  # ISO 15924
    name: str
    letters: str  # the first word of their names in Unicode
    models: str  # Tesseract's, the most used first
    remark: str = ""  # PAGE's name has it in brackets

    @property
    def page_name(self) -> str:
        return f"{self.code} - {self.name}" + (f" ({self.remark})" if self.remark else "")


LATIN = Script("Latn", "Latin", "LATIN", "Latin")
HAN = Script("Hani", "Han", "CJK", "chi_sim chi_tra", "Hanzi, Kanji, Hanja")
JAPANESE = Script("Jpan", "Japanese", "HIRAGANA KATAKANA", "jpn")
SCRIPTS = (  # in the order of the network's outputs
    LATIN,
    HAN,
    JAPANESE,
    Script("Kore", "Korean", "HANGUL", "kor", "alias for Hangul + Han"),
    Script("Grek", "Greek", "GREEK", "ell grc"),
    Script("Cyrl", "Cyrillic", "CYRILLIC", "rus ukr bul srp"),
    Script("Arab", "Arabic", "ARABIC", "ara fas urd"),
    Script("Hebr", "Hebrew", "HEBREW", "heb yid"),
    Script("Syrc", "Syriac", "SYRIAC", "syr"),
    Script("Armn", "Armenian", "ARMENIAN", "hye"),
    Script("Geor", "Georgian", "GEORGIAN", "kat", "Mkhedruli"),
    Script("Ethi", "Ethiopic", "ETHIOPIC", "amh tir"),
    Script("Deva", "Devanagari", "DEVANAGARI", "hin mar nep san", "Nagari"),
    Script("Beng", "Bengali", "BENGALI", "ben asm"),
    Script("Guru", "Gurmukhi", "GURMUKHI", "pan"),
    Script("Gujr", "Gujarati", "GUJARATI", "guj"),
    Script("Orya", "Oriya", "ORIYA", "ori"),
    Script("Taml", "Tamil", "TAMIL", "tam"),
    Script("Telu", "Telugu", "TELUGU", "tel"),
    Script("Knda", "Kannada", "KANNADA", "kan"),
    Script("Mlym", "Malayalam", "MALAYALAM", "mal"),
    Script("Sinh", "Sinhala", "SINHALA", "sin"),
    Script("Thai", "Thai", "THAI", "tha"),
    Script("Laoo", "Lao", "LAO", "lao"),
    Script("Tibt", "Tibetan", "TIBETAN", "bod"),
    Script("Mymr", "Myanmar", "MYANMAR", "mya", "Burmese"),
    Script("Khmr", "Khmer", "KHMER", "khm"),
)
_BY_LETTERS = {word: script for script in SCRIPTS for word in script.letters.split()}


def letter_counts(text: str) -> Counter[Script | None]:
    """None counts the letters of all scripts that are not listed."""
    counts: Counter[Script | None] = Counter()
    for letter, count in Counter(text).items():
        if letter.isalpha():
            counts[_BY_LETTERS.get(name(letter, "").partition(" ")[0])] += count
    if counts[JAPANESE] > KANA_SHARE * counts[HAN]:
        counts[JAPANESE] += counts.pop(HAN, 0)
    return counts


def script_of_text(text: str) -> Script | None:
    counts = letter_counts(text)
    return next((script for script, count in counts.items() if 2 * count > counts.total()), None)


def script_chances(lines: Sequence[np.ndarray]) -> dict[Script, float]:
    """For clean lines, the share of their length that seems to be in each script."""
    inputs = [network_input(line) for line in lines]
    chances = [_network()(image[None, None] / np.float32(255)).ravel() for image in inputs]
    shares = np.average(chances, axis=0, weights=[image.shape[1] for image in inputs])
    return dict(zip(SCRIPTS, shares.tolist(), strict=True))


def network_input(line: np.ndarray) -> np.ndarray:
    line = cv2.bitwise_not(tightened(line))
    width = max(HEIGHT, round(line.shape[1] * HEIGHT / len(line)))
    return cv2.resize(line, (width, HEIGHT), interpolation=cv2.INTER_AREA)[:, :WIDEST]


@cache
def _network() -> Network:
    return Network(digest(WEIGHTS), _build, quantize=False)


def _build(graph: Graph) -> str:
    """Convolutions, the mean along the line, and a softmax."""
    with np.load(WEIGHTS) as stored:
        arrays = iter([stored[key] for key in stored.files])
    value = graph.input
    for _, _, stride in LAYERS:
        pads = [stride - 1, 1] * 2
        value = graph.add("Relu", graph.add("Conv", value, next(arrays), next(arrays), strides=[stride] * 2, pads=pads))
    mean = graph.add("Flatten", graph.add("GlobalAveragePool", value))
    return graph.add("Softmax", graph.dense(mean, next(arrays), next(arrays)))
