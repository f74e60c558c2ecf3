"""One OCR text aligned with its ground truth. Every measure and picture derives from this."""

from collections.abc import Callable, Sequence
from functools import lru_cache

from ocrd_eval.align import Difference, decode, differences, edit_path, encode, words
from ocrd_eval.align.clusters import on_forgetting
from ocrd_eval.normalization import Profile

SEPARATOR = "\0"  # no reader lets it into a text

_decoded = lru_cache(maxsize=1 << 14)(decode)  # a book has the same confusions again and again
on_forgetting(_decoded.cache_clear)


def character_encoder(unit: str) -> Callable[[str], str]:
    """Gives a normalized text one code point for each character in a profile's unit."""
    return encode if unit == "grapheme" else str


def word_splitter(profile: Profile) -> Callable[[str], list[str]]:
    return words if profile.words == "unicode" else str.split


class Text:
    """A page's text in the units that a profile counts."""

    __slots__ = ("characters", "normalized", "words")

    def __init__(self, normalized: str, profile: Profile, characters: str | None = None) -> None:
        self.normalized = normalized
        self.characters = character_encoder(profile.unit)(normalized) if characters is None else characters
        self.words = word_splitter(profile)(normalized)


class Alignment:
    __slots__ = ("differences", "gt", "ocr", "path", "word_path")

    def __init__(self, gt: Text, ocr: Text, profile: Profile) -> None:
        if profile.wildcards and any(wildcard in gt.characters for wildcard in profile.wildcards):
            from ocrd_eval.align.wildcards import resolve_wildcards

            *resolved, self.path = resolve_wildcards(gt.characters, ocr.characters, profile.wildcards)
            gt, ocr = (Text(decode(characters), profile, characters) for characters in resolved)
        else:
            self.path = edit_path(gt.characters, ocr.characters)
        self.gt, self.ocr = gt, ocr
        self.differences = differences(self.path)
        self.word_path = edit_path(gt.words, ocr.words)

    def confusions(self) -> list[str]:
        """For each difference, the true text and what was read instead, joined by the separator."""
        gt, ocr = self.gt.characters, self.ocr.characters
        found = [f"{gt[start:end]}{SEPARATOR}{ocr[first:last]}" for start, end, first, last in self.differences]
        if gt == self.gt.normalized and ocr == self.ocr.normalized:
            return found
        return list(map(_decoded, found))

    def pieces(self) -> list[str]:
        return pieces_of(self.gt.characters, self.ocr.characters, self.differences)


def pieces_of(gt: str, ocr: str, found: Sequence[Difference]) -> list[str]:
    """Both texts in threes: a matching stretch, then a difference's true and misread text. A match comes last."""
    pieces: list[str] = []
    matched_from = 0
    for start, end, first, last in found:
        pieces += gt[matched_from:start], gt[start:end], ocr[first:last]
        matched_from = end
    return decode(SEPARATOR.join([*pieces, gt[matched_from:]])).split(SEPARATOR)
