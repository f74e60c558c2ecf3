"""Changing a page's text so that all its levels agree afterwards."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from itertools import count, islice
from typing import Any, Generic, TypeVar

from ocrd_eval.document import Glyph, Line, Page, Reading, Region, Segment, Word
from ocrd_eval.formats.levels import best_text, page_text, repeating_regions, text_lines
from ocrd_eval.normalization.profile import Profile
from ocrd_eval.normalization.sharing import starts

_Part = TypeVar("_Part", bound=Segment)

_LINE = re.compile(r"\S(?:.*\S)?")
# PAGE puts exactly one space between two words, so under blanks = "keep" any other gap stays inside a word.
_WORD = re.compile(r"\S+(?:(?:[^\S\n]{2,}|[^\S \n])\S+)*")


def normalize_page(page: Page, profile: Profile) -> Page:
    """A copy whose text is the profile applied to the whole page's text, so that rules may span lines."""
    old = [line.text for line in text_lines(page)]
    text = profile.apply("\n".join(old))
    bounds = starts([_guess(profile.apply, line, text) for line in old], "\n", text)
    new = [""] * len(old)
    for line in _LINE.finditer(text) if old else ():
        new[bisect_right(bounds, line.start()) - 1] += f"{line[0]}\n"  # a line belongs where it begins
    return rewrite_page(page, new, profile.respell)


def rewrite_page(page: Page, texts: Sequence[str], respell: Callable[[str], str] = str) -> Page:
    """A copy with a new text for each of `text_lines(page)`, handed down to the words and glyphs that it came from.

    Regions and lines all remain. `respell` says what becomes of a word, glyph or alternative reading on its own.
    """
    rewriter = _Rewriter(page, texts, respell)
    result = replace(page, regions=[rewriter.region(region) for region in page.regions])
    copies = {id(old): new for old, new in zip(page.regions, result.regions, strict=True)}
    for outer, inner in reversed(repeating_regions(page)):
        if outer.text:
            copies[id(outer)].text = page_text(Page([copies[id(region)] for region in inner]))
    return result


class _Shares(Generic[_Part]):
    """The stretch of a new text that each of the old parts stands for."""

    def __init__(self, parts: Sequence[_Part], guesses: Sequence[str], separator: str, text: str) -> None:
        self.parts, self.text = parts, text
        self.starts = starts(guesses, separator, text)

    def within(self, start: int, end: int) -> list[tuple[int, int, int]]:
        """The index of each part that has characters there, and their range counted from the part's start."""
        found = []
        for index in range(bisect_right(self.starts, start) - 1, bisect_right(self.starts, end - 1)):
            first, last = self.starts[index : index + 2]
            if first < last:
                found.append((index, max(start, first) - first, min(end, last) - first))
        return found

    def share(self, index: int) -> str:
        return self.text[self.starts[index] : self.starts[index + 1]]


class _Rewriter:
    def __init__(self, page: Page, texts: Sequence[str], respell: Callable[[str], str]) -> None:
        self.respell = respell
        self.names = {segment.id for segment in page.walk()}
        self.used: set[int] = set()
        self.texts: dict[int, list[str]] = {}  # by the identity of a line, or of a region that has none
        for source, text in zip(text_lines(page), texts, strict=True):
            self.texts.setdefault(id(source.line or source.region), []).extend(_LINE.findall(text))

    def shares(self, whole: Segment, text: str) -> _Shares[Any] | None:
        parts = [part for part in whole.parts if best_text(part).strip()]
        guesses = [_guess(self.respell, best_text(part), text) for part in parts]
        return _Shares(parts, guesses, whole.separator, text) if parts else None

    def region(self, region: Region) -> Region:
        lines = [new for line in region.lines for new in self.lines(line)]
        own = self.texts.get(id(region), [line.text for line in lines])
        return self.rewritten(region, "\n".join(own).strip(), lines=lines)

    def lines(self, line: Line) -> list[Line]:
        texts = self.texts.get(id(line))
        if texts is None:
            return [replace(line, text="")]
        if len(texts) == 1 and (same_words := self.word_for_word(line, texts[0])):
            return [self.rewritten(line, texts[0], words=same_words)]
        shares = self.shares(line, "\n".join(texts))
        if not shares:
            return [self.rewritten(line, text, words=[] if n else line.words) for n, text in enumerate(texts or [""])]
        words = (self.word(token, shares, line) for token in _WORD.finditer(shares.text))
        return [
            self.rewritten(line, text, words=list(islice(words, len(_WORD.findall(text))))) for text in texts or [""]
        ]

    def word_for_word(self, line: Line, text: str) -> list[Word]:
        """Mostly each word stays or is only respelled, and nothing needs aligning. Otherwise this gives none."""
        tokens = _WORD.findall(text)
        pairs = list(zip(line.words, tokens, strict=True)) if len(tokens) == len(line.words) else []
        if any(word.glyphs or (word.text != token and self.respell(word.text) != token) for word, token in pairs):
            return []
        return [
            self.rewritten(word, token, glyphs=[])
            if word.alternatives
            else Word(word.id, token, word.points, word.confidence, (), word.images, word.right_to_left)
            for word, token in pairs
        ]

    def word(self, token: re.Match[str], shares: _Shares[Word], line: Line) -> Word:
        sources = shares.within(*token.span())
        pieces = [self.piece(shares.parts[index], line, shares.share(index), *span) for index, *span in sources]
        return pieces[0] if len(pieces) == 1 else _joined(pieces, token[0], line)

    def piece(self, word: Word, line: Line, share: str, start: int, end: int) -> Word:
        """A word's share of the new text, or some of it."""
        text = share[start:end]
        whole = text == share.strip()
        glyphs = word.glyphs if whole else []
        if word.glyphs and (shares := self.shares(word, share.rstrip())):
            sources = shares.within(start, min(end, len(shares.text)))
            glyphs = _spelling(text, (self.rewritten(shares.parts[i], shares.share(i)[a:b]) for i, a, b in sources))
        piece = self.rewritten(word, text, glyphs=glyphs)
        if not whole:
            from ocrd_eval.normalization.outlines import narrowed

            piece.alternatives, piece.images = (), ()
            piece.points = narrowed(piece, line, start / len(share), end / len(share))
        return piece

    def rewritten(self, segment: _Part, text: str, **parts: Any) -> _Part:
        """A copy with new text. The second copy of a segment gets an id of its own."""
        name = segment.id
        if name and id(segment) in self.used:
            name = next(new for number in count(2) if (new := f"{segment.id}_{number}") not in self.names)
            self.names.add(name)
        self.used.add(id(segment))
        alternatives = self.alternatives(segment, text) if segment.alternatives and text else ()
        return replace(segment, id=name, text=text, alternatives=alternatives, **parts)

    def alternatives(self, segment: Segment, text: str) -> Sequence[Reading]:
        others = {self.respell(other.text): other.confidence for other in reversed(segment.alternatives)}
        return [Reading(*other) for other in reversed(others.items()) if other[0] != text] or ()


def _guess(respell: Callable[[str], str], piece: str, text: str) -> str:
    """What to look for in the new text: the piece's own new spelling, unless its context made another."""
    alone = respell(piece)
    return alone if alone and alone in text else piece


def _spelling(text: str, glyphs: Iterable[Glyph]) -> list[Glyph]:
    """The glyphs if they spell the text, else none."""
    glyphs = list(glyphs)
    return glyphs if "".join(glyph.text.strip() for glyph in glyphs) == text else []


def _joined(pieces: Sequence[Word], text: str, line: Line) -> Word:
    from ocrd_eval.normalization.outlines import joined

    return Word(
        pieces[0].id,
        text,
        joined(pieces, line),
        min((piece.confidence for piece in pieces if piece.confidence is not None), default=None),
        right_to_left=pieces[0].right_to_left,
        glyphs=_spelling(text, (glyph for piece in pieces for glyph in piece.glyphs)),
    )
