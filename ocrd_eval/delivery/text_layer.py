"""The invisible words of a PDF page, and their font."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterator
from functools import cache, lru_cache
from io import BytesIO
from typing import NamedTuple

from pikepdf import Dictionary, Name, Object, Pdf, String

from ocrd_eval.document import Line, Page
from ocrd_eval.formats.broken_words import ends_in_hyphen
from ocrd_eval.formats.word_boxes import DESCENT, Extent, Frame, runs_leftward, with_word_boxes
from ocrd_eval.normalization import Profile, load_profile

FONT = "/OcrText"

_AS_TYPED = "private-use+ligatures+long-s+r-rotunda+umlauts"  # viewers search for exactly what is typed
_EM, _ADVANCE = 1000, 500  # every character has the same width, and each word is stretched over its print
_SKEW = math.sin(math.radians(5))  # a line that slants by less is set level, word by word, as viewers select it best
_USUAL_HEIGHT = 0.8  # share of a line's words that its type covers; an initial or a blot must not set its size
_TALLEST = 3.5  # times a letter's width; outlines that reach into the next lines must not set the size either
_LEAST_GAP = 0.2  # of the type's size; Poppler runs closer words together, whatever spaces stand between them
_MOST_SHORTENED = 0.4  # of a word, to make room for that gap
_CODES_IN_BLOCK = 100  # the most that a CMap allows


class TextLayer(NamedTuple):
    """In the page's own units, with the origin at the lower left."""

    words: list[tuple[str, str]]  # the operators that place each, and its characters from left to right
    size: tuple[int, int]
    reach: tuple[int, int]  # of its lines, to the right and down
    turn: int | None  # degrees clockwise, in quarters, at which most of it is upright

    @property
    def length(self) -> int:
        return sum(len(text) for _, text in self.words)


def text_layer(source: Page) -> TextLayer:
    page = with_word_boxes(source)
    words: list[tuple[str, str]] = []
    turns: Counter[int] = Counter()
    for region in page.regions:
        for line in region.lines:
            frame = _levelled(Frame.of(line, region, page))
            words += _placed_words(line, frame)
            turns[round(math.atan2(-frame.sin, frame.cos) / math.pi * 2) % 4 * 90] += len(line.text)
    boxes = [box for line in page.lines if (box := line.box)]
    reach = max((box.right for box in boxes), default=0), max((box.bottom for box in boxes), default=0)
    return TextLayer(words, (source.width, source.height), reach, max(turns, key=turns.__getitem__, default=None))


def _levelled(frame: Frame) -> Frame:
    return Frame(round(frame.cos), round(frame.sin)) if min(map(abs, frame)) < _SKEW else frame


def _placed_words(line: Line, frame: Frame) -> Iterator[tuple[str, str]]:
    texts = [_as_typed(word.text) for word in line.words]
    if ends_in_hyphen(texts[-1]):
        texts[-1] = texts[-1][:-1] + "-"  # the only one at which viewers join a broken word
    words = [(frame.extent(word.points), text) for word, text in zip(line.words, texts, strict=True) if text]
    if line.right_to_left or any(map(runs_leftward, texts)):
        # A PDF holds what one sees, and viewers work out the order of reading.
        from bidi import get_display

        words = sorted((extent, get_display(text)) for extent, text in words)
    if not words:
        return
    heights = sorted(extent.bottom - extent.top for extent, _ in words)
    advance = sum(extent.end - extent.start for extent, _ in words) / sum(len(text) for _, text in words)
    height = max(1, round(min(heights[int(_USUAL_HEIGHT * len(heights))], _TALLEST * advance)))
    _part(words, _LEAST_GAP * height)
    start = f"{FONT} {height} Tf {frame.cos:.4g} {-frame.sin:.4g} {frame.sin:.4g} {frame.cos:.4g} 0 0 Tm "
    last, top = (0, 0), min(words, key=lambda word: abs(word[0].bottom - word[0].top - height))[0].top
    for place, (extent, text) in enumerate(words, 1):
        top = _following(top, height, extent)
        at = round(extent.start), -round(top + (1 - DESCENT) * height)
        stretch = 100 * max(1, extent.end - extent.start) * _EM / (len(text) * _ADVANCE * height)
        yield f"{start}{stretch:.3g} Tz {at[0] - last[0]} {at[1] - last[1]} Td", text + " " * (place < len(words))
        start, last = "", at


def _part(words: list[tuple[Extent, str]], gap: float) -> None:
    """Words that stand closer than this give up a little of their width."""
    for place in range(len(words) - 1):
        (left, left_text), (right, right_text) = words[place : place + 2]
        widths = left.end - left.start, right.end - right.start
        if left.start < right.start and (share := (left.end + gap - right.start) / max(1, sum(widths))) > 0:
            share = min(share, _MOST_SHORTENED)
            words[place] = left._replace(end=left.end - share * widths[0]), left_text
            words[place + 1] = right._replace(start=right.start + share * widths[1]), right_text


def _following(top: float, height: int, word: Extent) -> float:
    """The top of the type moves only as far as it must to cover the word, so that a bent line stays one line."""
    if word.bottom - word.top > height / _USUAL_HEIGHT:
        return (word.top + word.bottom - height) / 2
    lowest, highest = sorted((word.top, word.bottom - height))
    return min(max(top, lowest), highest)


@lru_cache(maxsize=20_000)
def _as_typed(word: str) -> str:
    return word if word.isascii() else _profile().apply(word)


@cache
def _profile() -> Profile:
    return load_profile(_AS_TYPED)


class InvisibleFont(dict[int, int]):
    """Gives each character of a book its code, at first use."""

    def __missing__(self, character: int) -> int:
        self[character] = min(len(self) + 1, 0xFFFF)
        return self[character]

    def operators(self, layer: TextLayer) -> str:
        words = (
            f"{place}<{text.translate(self).encode('utf-16-be', 'surrogatepass').hex()}>Tj"
            for place, text in layer.words
        )
        return "\n".join(["BT 3 Tr", *words, "ET"])

    def add_to(self, pdf: Pdf) -> Object:
        """Once all pages have their operators."""
        name, below = Name("/Invisible"), round(-DESCENT * _EM)
        descriptor = Dictionary(Type=Name.FontDescriptor, FontName=name, Flags=5, ItalicAngle=0, StemV=80)
        descriptor.FontBBox, descriptor.CapHeight = [0, below, _ADVANCE, below + _EM], below + _EM
        descriptor.Ascent, descriptor.Descent = below + _EM, below
        descriptor.FontFile2 = pdf.make_stream(program := _font_program(below), Length1=len(program))
        glyphs = Dictionary(Type=Name.Font, Subtype=Name.CIDFontType2, BaseFont=name, DW=_ADVANCE)
        glyphs.CIDSystemInfo = Dictionary(Registry=String("Adobe"), Ordering=String("Identity"), Supplement=0)
        glyphs.CIDToGIDMap = pdf.make_stream(b"\0\1" * (len(self) + 1))
        glyphs.FontDescriptor = pdf.make_indirect(descriptor)
        font = Dictionary(Type=Name.Font, Subtype=Name.Type0, BaseFont=name, Encoding=Name("/Identity-H"))
        font.DescendantFonts, font.ToUnicode = [pdf.make_indirect(glyphs)], pdf.make_stream(self._cmap().encode())
        return pdf.make_indirect(font)

    def _cmap(self) -> str:
        pairs = [f"<{code:04x}> <{chr(character).encode('utf-16-be').hex()}>" for character, code in self.items()]
        blocks = [pairs[start : start + _CODES_IN_BLOCK] for start in range(0, len(pairs), _CODES_IN_BLOCK)]
        return "\n".join(
            [
                "/CIDInit /ProcSet findresource begin 12 dict begin begincmap",
                "/CIDSystemInfo << /Registry (Adobe) /Ordering (UCS) /Supplement 0 >> def",
                "/CMapName /Adobe-Identity-UCS def /CMapType 2 def",
                "1 begincodespacerange <0000> <ffff> endcodespacerange",
                *("\n".join([f"{len(block)} beginbfchar", *block, "endbfchar"]) for block in blocks),
                "endcmap CMapName currentdict /CMap defineresource pop end end",
            ]
        )


def _font_program(below: int) -> bytes:
    """Its one glyph fills its cell, because some viewers highlight no more than a glyph's outline."""
    from fontTools.fontBuilder import FontBuilder
    from fontTools.pens.ttGlyphPen import TTGlyphPen

    pen, names = TTGlyphPen(None), [".notdef", "cell"]
    pen.moveTo((0, below))
    for corner in (0, below + _EM), (_ADVANCE, below + _EM), (_ADVANCE, below):
        pen.lineTo(corner)
    pen.closePath()
    builder = FontBuilder(_EM)
    builder.setupGlyphOrder(names)
    builder.setupCharacterMap({})
    builder.setupGlyf(dict.fromkeys(names, pen.glyph()))
    builder.setupHorizontalMetrics(dict.fromkeys(names, (_ADVANCE, 0)))
    builder.setupHorizontalHeader(ascent=below + _EM, descent=below)
    builder.setupNameTable({"familyName": "Invisible", "styleName": "Regular"})
    builder.setupPost(keepGlyphNames=False)
    builder.updateHead(created=0, modified=0)  # so that the same book gives the same file
    builder.save(buffer := BytesIO())
    return buffer.getvalue()
