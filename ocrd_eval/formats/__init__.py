"""PAGE, ALTO, hOCR, plain text and TSV, to and from `document`."""

import re
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from ocrd_eval.document import Level, Outlines, Page
from ocrd_eval.errors import InputError
from ocrd_eval.formats import plain
from ocrd_eval.formats.levels import TextLine, levels_with_text, page_text, text_lines

if TYPE_CHECKING:
    from ocrd_eval.formats.quick_xml import MarkupReader

__all__ = ["MARKUP_SUFFIXES", "TextLine", "is_markup", "page_text", "read_page", "read_text", "text_lines"]

MARKUP_SUFFIXES = (".xml", ".page", ".alto", ".hocr", ".html", ".htm", ".xhtml")
_WITHOUT_LXML = range(8_000, 16_000_000)  # bytes: below, its stricter check costs little; above, tags need counting
_MARKUP_START = re.compile(rb"(\xef\xbb\xbf)?\s*<(\?xml\s|!doctype html|html[\s>]|(\w+:)?(PcGts|alto)[\s>])", re.I)


def read_page(
    path: Path | str,
    level: Level = "auto",
    encoding: str | None = None,
    words: bool = False,
    outlines: Outlines = "all",
) -> Page:
    """Read any format. Without `words`, words and glyphs are built only where `level` takes its text from them."""
    content = plain.read_bytes(path)
    if is_markup(path, content):
        return _markup_page(content, path, level, encoding, words, outlines)
    return plain.to_document(plain.decode(content, path, encoding), words or level in ("word", "glyph"))


def read_text(path: Path | str, level: Level = "auto", encoding: str | None = None) -> str:
    """A file's text in reading order, not yet normalized."""
    content = plain.read_bytes(path)
    if is_markup(path, content):
        return page_text(_markup_page(content, path, level, encoding, words=False, outlines="none"), level)
    return plain.decode(content, path, encoding)


def is_markup(path: Path | str, content: bytes) -> bool:
    return str(path).lower().endswith(MARKUP_SUFFIXES) or _MARKUP_START.match(content) is not None


def _markup_page(
    content: bytes, path: Path | str, level: Level, encoding: str | None, words: bool, outlines: Outlines
) -> Page:
    page = _parsed(content, path, encoding, words or level in ("word", "glyph"), outlines)
    if level != "auto" and not text_lines(page, level):
        present = levels_with_text(_parsed(content, path, encoding, words=True, outlines="all"))
        if present:
            raise InputError(f"{path} has no text at level {level}; choose one that it has: {', '.join(present)}")
    return page


def _parsed(content: bytes, path: Path | str, encoding: str | None, words: bool, outlines: Outlines) -> Page:
    if len(content) in _WITHOUT_LXML:
        for reader in _quick_readers():
            if page := reader.from_bytes(content, words, outlines):
                return page
    from ocrd_eval.formats.markup import to_document

    return to_document(content, path, encoding, words, outlines)


@cache
def _quick_readers() -> tuple[type["MarkupReader"], ...]:
    from ocrd_eval.formats.alto import AltoReader
    from ocrd_eval.formats.page import PageReader

    return PageReader, AltoReader
