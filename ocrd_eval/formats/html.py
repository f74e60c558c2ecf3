"""Reading HTML that is not hOCR. Its text is what a browser would show."""

import re
from dataclasses import dataclass
from pathlib import Path

from lxml import etree

from ocrd_eval.document import Page, Zone
from ocrd_eval.errors import InputError
from ocrd_eval.formats import plain
from ocrd_eval.formats.flow import FlowReader
from ocrd_eval.formats.values import number
from ocrd_eval.formats.xml import Element, local_name, refuse_crowded

_UNSEEN = frozenset("head title script style template svg rp".split())
_PLAIN_BLOCKS = """address article aside blockquote body center dd details div dl dt figure hr li main nav ol pre
section summary table td th tr ul"""
_CHARSET = re.compile(rb"""<(?:meta[^>]+charset|\?xml[^>]+encoding)=["']?([\w-]+)""", re.I)
_FENCE = re.compile(r"\A\s*```\w*[ \t]*\r?\n|\n```\s*\Z")
# These go, or text after </html> would be lost.
_FRAME = re.compile(r"<(?:/?(?:html|head|body)(?=[\s>])|!doctype|\?xml)[^<>]*>", re.I)
_LONE_BRACKET = re.compile(r"<(?!!--|/?[a-zA-Z][^<>]*>)")


@dataclass(slots=True)
class HtmlTable(Zone):
    """With its element, since the published form of TEDS counts tags such as thead and b."""

    element: Element | None = None


class HtmlReader(FlowReader):
    BLOCKS = {
        **dict.fromkeys(_PLAIN_BLOCKS.split(), ""),
        **dict.fromkeys("h1 h2 h3 h4 h5 h6".split(), "heading"),
        **dict.fromkeys(("caption", "figcaption"), "caption"),
        "p": "paragraph",
        "header": "header",
        "footer": "footer",
    }

    def __init__(self) -> None:
        super().__init__()
        self._numbers: dict[Element, int] = {}  # of the next item in each ordered list

    def enter(self, element: Element, name: str) -> bool:
        if name in _UNSEEN or element.get("hidden") is not None:
            return False
        if name == "br":
            self.end_line()
        elif name == "pre":
            self.keeps_line_ends += 1
        elif name == "ol":
            self._numbers[element] = int(number(element.get("start")) or 1)
        elif name == "li" and (parent := element.getparent()) in self._numbers:
            # The numbers of a list are printed, and so are text. Its bullets are not.
            value = int(number(element.get("value")) or self._numbers[parent])
            self.marker, self._numbers[parent] = element.get("data-marker") or f"{value}.", value + 1
        elif name == "table":
            rows = [row for row in element.iter("{*}tr") if next(row.iterancestors("{*}table")) is element]
            cells = [[cell for cell in row if local_name(cell) in ("td", "th")] for row in rows]
            if (table := self.lay_out_table(cells, "rowspan", "colspan")) and element.get("data-pipes") is None:
                self.pages[-1].zones.append(HtmlTable(table, kind="Table", element=element))
        return True

    def leave(self, element: Element, name: str) -> None:
        self.keeps_line_ends -= name == "pre" and element.get("hidden") is None
        if name == "li" and self.marker:  # a number alone on its line, such as a year, is an empty item
            text, self.marker = self.marker, ""
            self.write(text)
            self.end_region()


def decode(content: bytes, path: Path | str, encoding: str | None) -> str:
    declared = _CHARSET.search(content, 0, 2000)
    if declared:
        return plain.decode(content, path, declared[1].decode(), advice="correct the charset that it declares")
    return plain.decode(content, path, encoding)


def to_pages(text: str, path: Path | str, words: bool, keep_line_ends: bool = False) -> list[Page]:
    """A whole document or a fragment, which may break off as a model's answer does."""
    plain.refuse_json(text, path)
    text = _LONE_BRACKET.sub("&lt;", _FRAME.sub("", _FENCE.sub("", text)))
    content = f"<body>{text}</body>".encode(errors="replace")
    refuse_crowded(content, path)
    parser = etree.HTMLParser(encoding="utf-8", no_network=True, huge_tree=True)
    root = etree.fromstring(content, parser)
    if parser.error_log.filter_from_fatals():
        raise InputError(f"{path} cannot be read: its HTML tags nest too deeply")
    reader = HtmlReader()
    reader.keeps_line_ends = keep_line_ends
    reader.read(root)
    return reader.finished(words)
