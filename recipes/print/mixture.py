"""Which lines the network learns from, and how often it sees each."""

from __future__ import annotations

from collections import Counter, defaultdict
from pathlib import Path

import packs
from transcription import is_writable, level_2

from ocrd_eval.engines.calamari.framing import framed
from ocrd_eval.training.fitting import LabelledLine

# In percent, about. Variety counts for more than size.
SHARES = {
    "books": 15, "archiscribe": 5, "fraktur19": 2, "pionier": 4, "recut": 10, "structure": 0.7,
    "gallica15": 4, "boccace": 1.5, "faictz": 1.5, "verard": 1,
    "gallica16": 3.5, "gallica17": 3, "gallica18": 2.5, "ocr17": 2, "ocr17-coarse": 2, "cremma": 3,
    "expositions": 1.3, "brevets": 1, "corse": 0.8, "catalogues": 2.5, "english": 0.8, "italian": 0.5,
    "commentaries": 2, "rendered": 37, "rare": 8,
}  # fmt: skip
GOTHIC = {"gallica15", "boccace", "faictz", "verard"}
EXACT = {"books", "rendered", "rare"}  # whose transcriptions part r from ꝛ, and ä from aͤ
LONGEST = 45  # in line heights
FEWEST_COLUMNS = 0.19  # of the height, to a character; a line with fewer is cut or transcribed wrongly


def training_lines(folder: Path) -> list[LabelledLine]:
    found = defaultdict(list)
    for path in sorted(folder.glob("*.json")):
        corpus = path.stem.partition(".")[0]
        for image, text, origin in packs.read(path):
            image, text = framed(image, packs.HEIGHT), level_2(text, corpus)
            if corpus != "commentaries":  # a nasal stroke is a tilde whatever its shape, as most transcribers have it
                text = text.replace("\u0304", "\u0303")
            if is_writable(text) and FEWEST_COLUMNS * len(text) < image.shape[1] / len(image) < LONGEST:
                found[corpus].append((image, text, origin))
    return [line for corpus, lines in found.items() for line in _weighted(corpus, lines)]


def _weighted(corpus: str, lines: list) -> list[LabelledLine]:
    """A book counts by the root of its lines."""
    sizes = Counter(origin for _, _, origin in lines)
    total = sum(size**0.5 for size in sizes.values())
    result = []
    for image, text, origin in lines:
        merged = _merged(corpus, text)
        for written, meant in merged:
            text = text.replace(meant, written)
        result.append(LabelledLine(image, text, SHARES[corpus] / total / sizes[origin] ** 0.5, merged))
    return result


def _merged(corpus: str, text: str) -> tuple[str, ...]:
    """The differences that a line's transcriber may have passed over."""
    if corpus in EXACT:
        return ()
    pairs = ["rꝛ"]
    if corpus in GOTHIC:
        pairs += ["uv", "UV", "ij", "dD", "sſ"] + [",/"] * ("/" not in text)
    elif "ſ" not in text and corpus.startswith(("gallica", "commentaries", "structure")):
        pairs += ["sſ"]
    if "\u0364" not in text:
        pairs += ["\u0308\u0364"]
    return tuple(pairs)
