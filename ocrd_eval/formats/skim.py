"""A shortcut to the text of ordinary PAGE files.

Words and glyphs make up most of a file, and building their tree with lxml would take most of a comparison's time.
pugixml is over ten times as fast. Whatever is unusual or broken is left to the full reader; a property test keeps
the two in step.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from operator import itemgetter
from typing import Any

from pugixml import pugi

from ocrd_eval.document import Level, Line, Page, Region
from ocrd_eval.formats.levels import page_text
from ocrd_eval.formats.order import in_reading_order

_OPTIONS = pugi.PARSE_FULL | pugi.PARSE_FRAGMENT  # keep every kind of node, so that none goes unseen
_START = re.compile(
    rb"""(?:\xef\xbb\xbf)?
    (?: <\?xml \s+ version=["']1\.0["'] (?: \s+ encoding=["'](?i:utf-8)["'] )? (?: \s+ standalone=\S+? )? \s* \?> )?
    \s* <(?P<prefix> (?:[A-Za-z]\w*:)? )PcGts\s""",
    re.VERBOSE,
)
# pugixml lets these pass, although XML forbids them.
_REFERENCE = re.compile(rb"&(?:amp|lt|gt|quot|apos|#0*[1-9]\d{0,4}|#x0*[1-9a-fA-F][0-9a-fA-F]{0,3});")
_CONTROL = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")

_PLAIN_TEXT = (
    "p:TextEquiv[1][not(following-sibling::p:TextEquiv[not(@index > ../p:TextEquiv[1]/@index)])]"
    "/p:Unicode[not(node()[2])]/text()"
)
_CHILDREN = pugi.XPathQuery("*")
_Lineage = tuple[str, ...]

# Once glibc has freed a block this large, it stops handing each file's memory back to the system. That saves 40%.
bytes(16_000_000)


class _Unusual(ValueError):
    pass


def skim(content: bytes, level: Level) -> str | None:
    """What `page_text` gives at a level above words, or None where only the full reader can tell."""
    start = _START.match(content)
    if not start or b"\0" in content or _has_unknown_reference(content):
        return None
    document = pugi.XMLDocument()
    if not document.load_buffer(content, len(content), _OPTIONS, pugi.ENCODING_UTF8):
        return None
    try:
        text = page_text(_skimmer(start["prefix"].decode()).page(document.document_element()), level)
    except (ValueError, RecursionError):  # also bytes that are not UTF-8, and an index that is no number
        return None
    return text if text and not _CONTROL.search(text) else None


def _has_unknown_reference(content: bytes) -> bool:
    position = content.find(b"&")
    while position >= 0 and _REFERENCE.match(content, position):
        position = content.find(b"&", position + 1)
    return position >= 0


class _Skimmer:
    """Builds regions that have all their lines' text in one Line."""

    def __init__(self, prefix: str) -> None:
        def query(xpath: str) -> Any:
            return pugi.XPathQuery(xpath.replace("p:", prefix))

        self.prefix = prefix
        self.text_regions = (f"{prefix}TextRegion", f"{prefix}TableCell")
        self.inner_regions = query("*[contains(name(), 'Region') or contains(name(), 'TableCell')]")
        self.line_texts = query(f"p:TextLine/{_PLAIN_TEXT}")
        self.own_text = query(f"string({_PLAIN_TEXT})")
        self.has_text = query("p:TextEquiv/*[normalize-space()]")
        self.line_count = query("count(*[local-name() = 'TextLine'])")
        self.empty_line_count = query("count(p:TextLine[not(p:Word or normalize-space())])")
        self.upwards = query("ancestor-or-self::*/@textLineOrder = 'bottom-to-top'")

    def page(self, root: Any) -> Page:
        page = root.child(f"{self.prefix}Page")
        order = page.child(f"{self.prefix}ReadingOrder")
        if root.next_sibling() or order.next_sibling(f"{self.prefix}ReadingOrder"):
            raise _Unusual
        regions = in_reading_order(self.regions(page, (), ""), _references(order), itemgetter(1))
        return Page([region for region, _ in regions])

    def regions(self, element: Any, lineage: _Lineage, parent: str) -> Iterator[tuple[Region, _Lineage]]:
        for child in _select(element, self.inner_regions):
            name, tag = child.attribute("id").value(), child.name()
            if tag in self.text_regions:
                yield self.region(child, name, parent), (name, *lineage)
                yield from self.regions(child, (name, *lineage), name)
            elif tag.endswith(("TextRegion", "TableCell")):  # under another prefix
                raise _Unusual
            else:
                yield from self.regions(child, (name, *lineage), parent)

    def region(self, element: Any, name: str, parent: str) -> Region:
        lines = [text for node in _select(element, self.line_texts) if (text := node.value()).strip()]
        skipped = self.line_count.evaluate_number(element) - len(lines)
        if skipped and skipped != self.empty_line_count.evaluate_number(element):
            raise _Unusual
        if len(lines) > 1 and self.upwards.evaluate_boolean(element):
            raise _Unusual
        own = self.own_text.evaluate_string(element)
        if not own and self.has_text.evaluate_boolean(element):
            raise _Unusual
        return Region(name, own, lines=[Line(text="\n".join(lines))], parent=parent)


def _select(element: Any, query: Any) -> list[Any]:
    """By index, because pugixml's iterators end with a C++ exception, which costs as much as the query."""
    found = element.select_nodes(query)
    return [found[index].node() for index in range(len(found))]


def _references(group: Any) -> Iterator[str]:
    for member in sorted(
        _select(group, _CHILDREN), key=lambda member: float(member.attribute("index").value() or "inf")
    ):
        if name := member.attribute("regionRef").value():
            yield name
        if member.first_child():
            yield from _references(member)


_skimmer = lru_cache(maxsize=8)(_Skimmer)
