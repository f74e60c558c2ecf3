"""Telling the formats of XML and HTML apart."""

import re
from pathlib import Path

from ocrd_eval.document import Outlines, Page, joined
from ocrd_eval.errors import InputError
from ocrd_eval.formats import HTML_SUFFIXES, hocr, is_hocr, xml
from ocrd_eval.formats.alto import AltoReader
from ocrd_eval.formats.page import PageReader

_HTML = re.compile(rb"<(!doctype\s+html|html[\s>])|class=.?ocr_", re.I)
_OTHER_ROOT = re.compile(rb"<(?:\w+:)?(?:PcGts|alto|TEI|mets)[\s>]")
_OURS = ("PcGts", "alto", "html")
_HEAD = 600  # bytes


def parse(content: bytes, path: Path | str, encoding: str | None = None) -> xml.Element:
    """The root of a file in one of the three formats that can be written back."""
    root = _root(content, path, encoding)
    if (name := xml.local_name(root)) not in _OURS:
        raise InputError(f"{path} is not PAGE, ALTO or hOCR: its root element is <{name}>")
    return root


def _root(content: bytes, path: Path | str, encoding: str | None) -> xml.Element:
    if _HTML.search(content[:_HEAD].replace(b"\0", b"")):  # without null bytes, UTF-16 reads as ASCII
        return hocr.parse(content, path, encoding)
    root = xml.parse_bytes(content, path)
    if xml.local_name(root) == "mets":
        raise InputError(f"{path} is a METS file, not a page; give it with --mets and name its file groups")
    return root


def to_pages(
    content: bytes, path: Path | str, encoding: str | None, words: bool, outlines: Outlines = "all"
) -> list[Page]:
    """Of the three formats, or of those that are only read: plain HTML, TEI and FineReader's XML."""
    if _is_plain_html(content, path):
        from ocrd_eval.formats import html

        return html.to_pages(html.decode(content, path, encoding), path, words)
    root = _root(content, path, encoding)
    if xml.local_name(root) in _OURS:
        return pages_below(root, path, words, outlines)
    from ocrd_eval.formats import finereader, tei

    if xml.local_name(root) in tei.ROOTS:
        return tei.to_pages(root, words)
    if finereader.is_finereader(root):
        return finereader.to_pages(root, words)
    raise InputError(
        f"{path} is not PAGE, ALTO, hOCR, HTML, TEI or FineReader's XML: its root element is <{xml.local_name(root)}>"
    )


def _is_plain_html(content: bytes, path: Path | str) -> bool:
    """A model's answer may be a fragment, so the suffix counts as well."""
    head = content[:_HEAD].replace(b"\0", b"")
    named = str(path).lower().endswith(HTML_SUFFIXES) and bool(content) and not _OTHER_ROOT.search(head)
    return bool(named or _HTML.search(head)) and not is_hocr(content)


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
