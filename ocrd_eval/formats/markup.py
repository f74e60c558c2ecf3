"""Telling PAGE, ALTO and hOCR apart."""

import re
from pathlib import Path

from ocrd_eval.document import Outlines, Page, joined
from ocrd_eval.errors import InputError
from ocrd_eval.formats import hocr, xml
from ocrd_eval.formats.alto import AltoReader
from ocrd_eval.formats.page import PageReader

_HTML = re.compile(rb"<(!doctype\s+html|html[\s>])|class=.?ocr_", re.I)


def parse(content: bytes, path: Path | str, encoding: str | None = None) -> xml.Element:
    """The root of a file in one of the three formats."""
    if _HTML.search(content[:600].replace(b"\0", b"")):  # without null bytes, UTF-16 reads as ASCII
        return hocr.parse(content, path, encoding)
    root = xml.parse_bytes(content, path)
    name = xml.local_name(root)
    if name == "mets":
        raise InputError(f"{path} is a METS file, not a page; give it with --mets and name its file groups")
    if name not in ("PcGts", "alto", "html"):
        raise InputError(f"{path} is not PAGE, ALTO or hOCR: its root element is <{name}>")
    return root


def to_pages(
    content: bytes, path: Path | str, encoding: str | None, words: bool, outlines: Outlines = "all"
) -> list[Page]:
    return pages_below(parse(content, path, encoding), path, words, outlines)


def to_document(content: bytes, path: Path | str, encoding: str | None, words: bool) -> Page:
    """All pages as one."""
    return joined(to_pages(content, path, encoding, words))


def pages_below(root: xml.Element, path: Path | str, words: bool = True, outlines: Outlines = "all") -> list[Page]:
    try:
        return read_root(root, words, outlines)
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    except MemoryError:
        raise xml.too_large(path) from None


def read_root(root: xml.Element, words: bool = True, outlines: Outlines = "all") -> list[Page]:
    reader = {"PcGts": PageReader, "alto": AltoReader}.get(xml.local_name(root))
    return reader.read_tree(root, words, outlines) if reader else hocr.to_pages(root, words, outlines)
