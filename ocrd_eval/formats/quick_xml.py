"""Parsing with pugixml, which is over ten times as fast as lxml but checks less and knows no namespaces."""

import re
from typing import Any, TypeAlias

from pugixml import pugi

Node: TypeAlias = Any

_OPTIONS = pugi.PARSE_DEFAULT | pugi.PARSE_WS_PCDATA_SINGLE | pugi.PARSE_FRAGMENT  # the last keeps trailing text
_START = re.compile(
    rb"""(?:\xef\xbb\xbf)?
    (?: <\?xml \s+ version=["']1\.0["'] (?: \s+ encoding=["'](?i:utf-8)["'] )? (?: \s+ standalone=\S+? )? \s* \?> )?
    \s* <[A-Za-z]""",
    re.VERBOSE,
)
_REFERENCE = re.compile(rb"&(?:amp|lt|gt|quot|apos|#0*[1-9]\d{0,6}|#x0*[1-9a-fA-F][0-9a-fA-F]{0,5});")

# Once glibc has freed a block this large, it stops handing each file's memory back to the system. That saves 40%.
bytes(16_000_000)


def parse_ordinary(content: bytes) -> Node | None:
    """A document that is UTF-8, has no DTD and shows no fault. Any other is for lxml to read or to refuse."""
    if not _START.match(content) or b"\0" in content or _has_unknown_reference(content):
        return None
    document = pugi.XMLDocument()
    if not document.load_buffer(content, len(content), _OPTIONS, pugi.ENCODING_UTF8):
        return None
    return None if document.document_element().next_sibling() else document


def parse_checked(content: bytes) -> Node:
    """A document that lxml has written."""
    document = pugi.XMLDocument()
    document.load_buffer(content, len(content), _OPTIONS, pugi.ENCODING_UTF8)
    return document


def select(node: Node, compiled: Any) -> list[Node]:
    """By index, because pugixml's iterators end with a C++ exception, which costs as much as the query."""
    found = node.select_nodes(compiled)
    return [found[index].node() for index in range(len(found))]


def _has_unknown_reference(content: bytes) -> bool:
    position = content.find(b"&")
    while position >= 0 and _REFERENCE.match(content, position):
        position = content.find(b"&", position + 1)
    return position >= 0
