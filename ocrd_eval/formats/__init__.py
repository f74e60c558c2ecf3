"""Files to and from `document`: PAGE, ALTO, hOCR, text and TSV. Markdown, HTML, TEI and FineReader are only read."""

import os
import re
from contextlib import suppress
from functools import cache, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from ocrd_eval.document import Level, Outlines, Page
from ocrd_eval.errors import InputError
from ocrd_eval.formats import plain
from ocrd_eval.formats.levels import TextLine, levels_with_text, page_text, text_lines

if TYPE_CHECKING:
    from ocrd_eval.formats.quick_xml import MarkupReader

__all__ = [
    "HTML_SUFFIXES",
    "MARKDOWN_SUFFIXES",
    "MARKUP_SUFFIXES",
    "TextLine",
    "is_flowing",
    "is_hocr",
    "is_markup",
    "marked_up",
    "page_count",
    "page_text",
    "parse_flowing",
    "read_page",
    "read_pages",
    "read_text",
    "text_lines",
]

HTML_SUFFIXES = (".html", ".htm", ".xhtml")
MARKUP_SUFFIXES = (".xml", ".page", ".alto", ".hocr", ".tei", *HTML_SUFFIXES)
MARKDOWN_SUFFIXES = (".md", ".markdown", ".mmd")
_WITHOUT_LXML = range(8_000, 16_000_000)  # bytes: below, its stricter check costs little; above, tags need counting
_MARKUP_START = re.compile(rb"(\xef\xbb\xbf)?\s*<(\?xml\s|!doctype html|html[\s>]|(\w+:)?(PcGts|alto|TEI)[\s>])", re.I)
_HEAD = 1000  # bytes that hold the root element
_PAGE_START = re.compile(rb"<(?:\w+:)?(?:Page|page|pb|surface)[\s/>]")  # ALTO, FineReader, TEI
_ALTO_ROOT = re.compile(rb"<alto[\s>]")
_ALTO_PAGE = re.compile(rb"Page(?<=<Page)[\s/>]")  # a search that starts with a rare letter is much faster
_HOCR = re.compile(rb"""class\s*=\s*["']?[\w -]{0,80}?ocrx?_|name\s*=\s*["']?ocr-(?:system|capabilities)""")
# A fence, a table, an image, bold words or a heading. It is compiled on first use, as most runs read only files.
_SURE_MARK = (
    r"(?m)^```|^\|? *:?-{3,}:? *\||<(?i:table|html|body|p|h[1-6])(?:>| \w+=)|!\[[^\]\n]{0,200}\]\("
    r"|\*\*\w[^*\n]{0,200}(?<! )\*\*|(?:\A#|^##)#{0,4} \w"
)
_MARKED_SHARE = 0.1  # of a system's texts; in fewer, such a mark is a speck that was misread
_FILES_REMEMBERED = 8  # a truth and its systems; else a book in one file would be parsed again for each page


def read_page(
    path: Path | str,
    level: Level = "auto",
    encoding: str | None = None,
    words: bool = False,
    outlines: Outlines = "all",
    number: int | None = None,
) -> Page:
    """Read any format. Without `words`, words and glyphs are built only where `level` takes its text from them.

    `number` picks one of a file's pages, counted from 1. Without it, several pages give their text as one.
    """
    if number is None:
        return _as_one(read_pages(path, level, encoding, words, outlines))
    pages = _remembered_pages(path, _version(path), level, encoding, words, outlines)
    if not 1 <= number <= len(pages):
        raise InputError(f"{path} has no page {number}, but only {len(pages)}")
    return pages[number - 1]


def read_pages(
    path: Path | str,
    level: Level = "auto",
    encoding: str | None = None,
    words: bool = False,
    outlines: Outlines = "all",
) -> list[Page]:
    """All pages of a file, and at least one."""
    content = plain.read_bytes(path)
    if is_markup(path, content):
        return _markup_pages(content, path, level, encoding, words, outlines)
    text, words = plain.decode(content, path, encoding), words or level in ("word", "glyph")
    return _markdown_pages(text, path, words) or [plain.to_document(text, words)]


def read_text(path: Path | str, level: Level = "auto", encoding: str | None = None, number: int | None = None) -> str:
    """The text of a file, or of one of its pages, in reading order and not yet normalized."""
    if number is not None:
        return page_text(read_page(path, level, encoding, False, "none", number), level)
    content = plain.read_bytes(path)
    if is_markup(path, content):
        return page_text(_as_one(_markup_pages(content, path, level, encoding, False, "none")), level)
    text = plain.decode(content, path, encoding)
    pages = _markdown_pages(text, path, words=False)
    return page_text(pages[0]) if pages else text


def page_count(path: Path | str, encoding: str | None = None) -> int:
    """Only a file that shows signs of a second page is parsed. One that cannot be read fails later, as one page."""
    if not str(path).lower().endswith(MARKUP_SUFFIXES):
        return 1
    try:
        with open(path, "rb", buffering=0) as file:
            head = file.read(_HEAD)
        if b"PcGts" in head:
            return 1
        content = plain.read_bytes(path)
        if _ALTO_ROOT.search(head):
            starts = len(_ALTO_PAGE.findall(content))
        else:
            content = content.replace(b"\0", b"")  # without null bytes, UTF-16 reads as ASCII
            starts = len(_PAGE_START.findall(content)) + content.count(b"ocr_page") - content.count(b"ocr_page ocr_")
        if starts < 2:
            return 1
        return len(read_pages(path, "auto", encoding, outlines="none"))
    except (OSError, InputError):
        return 1


def is_markup(path: Path | str, content: bytes) -> bool:
    return str(path).lower().endswith(MARKUP_SUFFIXES) or _MARKUP_START.match(content) is not None


def is_hocr(content: bytes) -> bool:
    return bool(_HOCR.search(content) or _HOCR.search(content.replace(b"\0", b"")))


def is_flowing(path: str) -> bool:
    """Whether a file is Markdown or plain HTML, as vision-language models write them."""
    if path.lower().endswith(HTML_SUFFIXES):
        with suppress(InputError):
            return not is_hocr(plain.read_bytes(path))
    return path.lower().endswith(MARKDOWN_SUFFIXES)


def marked_up(texts: list[str]) -> bool:
    """Whether one system's texts, which have no file names to go by, are Markdown or HTML."""
    hinted = (text for text in texts if any(sign in text for sign in "#*|<`["))  # far faster than the pattern
    return sum(bool(re.search(_SURE_MARK, text)) for text in hinted) >= max(1, _MARKED_SHARE * len(texts))


def parse_flowing(text: str, name: str, words: bool) -> Page:
    """Markdown, or a whole HTML document, from memory."""
    from ocrd_eval.formats import html, markdown

    plain.refuse_json(text, name)
    is_html = text.lstrip()[:14].lower().startswith(("<!doctype html", "<html", "<body"))
    return (html if is_html else markdown).to_pages(text, name, words)[0]


def _markdown_pages(text: str, path: Path | str, words: bool) -> list[Page]:
    """None for plain text. No print starts with a code fence, so such a text is Markdown whatever its name."""
    plain.refuse_json(text, path)
    if not (text.startswith("```") or str(path).lower().endswith(MARKDOWN_SUFFIXES)):
        return []
    from ocrd_eval.formats import markdown

    return markdown.to_pages(text, path, words)


def _version(path: Path | str) -> tuple[int, ...]:
    try:
        status = os.stat(path)
    except OSError:
        return ()
    return status.st_ino, status.st_size, status.st_ctime_ns


@lru_cache(maxsize=_FILES_REMEMBERED)
def _remembered_pages(
    path: Path | str, version: tuple[int, ...], level: Level, encoding: str | None, words: bool, outlines: Outlines
) -> list[Page]:
    return read_pages(path, level, encoding, words, outlines)


def _as_one(pages: list[Page]) -> Page:
    """Positions on different pages cannot be compared, so they go."""
    if len(pages) == 1:
        return pages[0]
    whole = Page([region for page in pages for region in page.regions], language=pages[0].language)
    for segment in whole.walk():
        segment.points = ""
    return whole


def _markup_pages(
    content: bytes, path: Path | str, level: Level, encoding: str | None, words: bool, outlines: Outlines
) -> list[Page]:
    pages = _parsed(content, path, encoding, words or level in ("word", "glyph"), outlines)
    if level != "auto" and not any(text_lines(page, level) for page in pages):
        present = levels_with_text(_as_one(_parsed(content, path, encoding, words=True, outlines="all")))
        if present:
            raise InputError(f"{path} has no text at level {level}; choose one that it has: {', '.join(present)}")
    return pages


def _parsed(content: bytes, path: Path | str, encoding: str | None, words: bool, outlines: Outlines) -> list[Page]:
    if len(content) in _WITHOUT_LXML:
        for reader in _quick_readers():
            if pages := reader.read_bytes(content, words, outlines):
                return pages
    from ocrd_eval.formats.markup import to_pages

    return to_pages(content, path, encoding, words, outlines)


@cache
def _quick_readers() -> tuple[type["MarkupReader"], ...]:
    from ocrd_eval.formats.alto import AltoReader
    from ocrd_eval.formats.page import PageReader

    return PageReader, AltoReader
