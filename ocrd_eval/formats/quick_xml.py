"""Reading with pugixml, which is over ten times as fast as lxml but checks less and knows no namespaces."""

import re
from functools import lru_cache
from typing import Any, ClassVar, TypeAlias

from pugixml import pugi

from ocrd_eval.document import Outlines, Page

Node: TypeAlias = Any  # an XPathNode, since queries take three times as long to accept an XMLNode

_OPTIONS = pugi.PARSE_DEFAULT | pugi.PARSE_WS_PCDATA_SINGLE | pugi.PARSE_FRAGMENT  # the last keeps trailing text
_START = re.compile(
    rb"""(?:\xef\xbb\xbf)?
    (?: <\?xml \s+ version=["']1\.0["'] (?: \s+ encoding=["'](?i:utf-8)["'] )? (?: \s+ standalone=\S+? )? \s* \?> )?
    \s* < (?P<prefix> (?:[A-Za-z]\w*:)? ) (?P<root> \w+ ) [\s>]""",
    re.VERBOSE,
)
_REFERENCE = re.compile(rb"&(?:amp|lt|gt|quot|apos|#0*(\d{1,7})|#x0*([0-9a-fA-F]{1,6}));")
_TAG_PREFIX = re.compile(rb"<(/?)[^\s<>:!?/]+:")
_DECLARED_PREFIX = re.compile(rb"xmlns:([\w.-]+)")
_NOT_IN_NAMES = re.compile("[^A-Za-z0-9_:.À-ÖØ-öø-ÿ-]")
SEPARATOR = "\x1f"  # not allowed in XML
_CONTROLS = bytes(range(32)).translate(None, b"\t\n\r")


class MarkupReader:
    """Builds a page from one format. In its XPath, p: stands for the file's prefix."""

    ROOT: ClassVar[str]
    PREFIXED: ClassVar[tuple[str, ...]]  # the elements that must have the root's prefix

    def __init__(self, prefix: str, words: bool, outlines: Outlines) -> None:
        self.prefix, self.words, self.outlines = prefix, words, outlines
        self.queries = _queries(prefix)

    def read(self, root: Node) -> list[Page]:
        raise NotImplementedError

    @classmethod
    def read_bytes(cls, content: bytes, words: bool, outlines: Outlines) -> list[Page] | None:
        """Only for UTF-8 without a DTD that shows no fault. Any other file is for lxml to read or to refuse."""
        start = _START.match(content)
        if not start or start["root"].decode() != cls.ROOT or not (document := _checked(content)):
            return None
        reader = cls(start["prefix"].decode(), words, outlines)
        try:
            return None if reader.mixes_prefixes(_root(document)) else reader.read(_root(document))
        except (ValueError, RecursionError):
            return None

    @classmethod
    def read_tree(cls, root: Any, words: bool, outlines: Outlines) -> list[Page]:
        """From an element of lxml."""
        from lxml import etree

        content = etree.tostring(root, encoding="utf-8", with_tail=False)
        if pages := cls.read_bytes(content, words, outlines):
            return pages
        document = _parse(_TAG_PREFIX.sub(rb"<\1", content))
        if not document:  # lxml wrote it, so it is well-formed
            raise MemoryError
        return cls("", words, outlines).read(_root(document))

    def mixes_prefixes(self, root: Node) -> bool:
        foreign = f"[not(starts-with(name(), '{self.prefix}'))]" if self.prefix else "[contains(name(), ':')]"
        return self.holds(root, " or ".join([path + foreign for path in self.PREFIXED]))

    def all(self, node: Node, xpath: str) -> list[Node]:
        # By index, because pugixml's iterators end with a C++ exception, which costs as much as the query.
        found = self.queries[xpath].evaluate_node_set(node)
        return list(map(found.__getitem__, range(len(found))))

    def text(self, node: Node, xpath: str) -> str:
        return self.queries[xpath].evaluate_string(node)

    def texts(self, node: Node, xpath: str) -> list[str]:
        return list(map(self.queries["."].evaluate_string, self.all(node, xpath)))

    def fields(self, node: Node, xpaths: str) -> list[str]:
        """The values of a query that `together` made."""
        return self.queries[xpaths].evaluate_string(node).split(SEPARATOR)

    def holds(self, node: Node, xpath: str) -> bool:
        return self.queries[xpath].evaluate_boolean(node)


def together(*xpaths: str) -> str:
    """A call from Python costs more than XPath does, so one query fetches several values. Truth is "true"."""
    return "concat({})".format(f", '{SEPARATOR}', ".join(xpaths))


class _Queries(dict[str, Any]):
    """Compiles each XPath on first use."""

    def __init__(self, prefix: str) -> None:
        self.prefix = prefix

    def __missing__(self, xpath: str) -> Any:
        self[xpath] = pugi.XPathQuery(re.sub(r"(?<![\w'])p:", self.prefix, xpath))
        return self[xpath]


_queries = lru_cache(maxsize=8)(_Queries)


def _parse(content: bytes) -> Any:
    document = pugi.XMLDocument()
    return document if document.load_buffer(content, len(content), _OPTIONS, pugi.ENCODING_UTF8) else None


def _root(document: Any) -> Node:
    return pugi.XPathNode(document.document_element())


def tolerated(content: bytes) -> bytes | None:
    """A PAGE or ALTO file that the readers here accept, made well-formed: no command may refuse what another reads.

    What they let pass cannot change the text: a repeated attribute, a raw < in a value, two hyphens in a comment,
    a byte in one of PAGE's attributes that is no character.
    """
    start = _START.match(content)
    if not start or start["root"] not in (b"PcGts", b"alto") or not _checked(content):
        return None
    content = content.decode(errors="replace").translate(dict.fromkeys([*_CONTROLS, 0xFFFE, 0xFFFF])).encode()
    if not (document := _checked(content)):
        return None
    declared = {"", "xml", "xmlns", *(name.decode() for name in _DECLARED_PREFIX.findall(content))}
    for found in document.select_nodes("//*"):
        element, seen = found.node(), set()
        element.set_name(_well_formed(element.name(), declared))
        for attribute in list(element.attributes()):
            if (name := _well_formed(attribute.name(), declared)) in seen:
                element.remove_attribute(attribute)
            else:
                attribute.set_name(name)
                seen.add(name)
    writer = pugi.BytesWriter()
    document.save(writer, flags=pugi.FORMAT_RAW, encoding=pugi.ENCODING_UTF8)
    return writer.getvalue()


def _well_formed(name: str, declared: set[str]) -> str:
    prefix, _, local = name.rpartition(":")
    return _NOT_IN_NAMES.sub("_", name if prefix in declared else local)


def _checked(content: bytes) -> Any:
    """The document, unless it has a fault that could change a text. This does not depend on what is read from it."""
    if b"\0" in content or SEPARATOR.encode() in content or _has_bad_reference(content):
        return None
    document = _parse(content)
    if not document or document.document_element().next_sibling():
        return None
    try:  # PAGE's text is all between its tags, and a small part of the file
        is_page = document.document_element().name().endswith("PcGts")
        text = _queries("")["."].evaluate_string(_root(document)) if is_page else content.decode()
    except UnicodeDecodeError:
        return None
    has_control = any(map((text.encode() if is_page else content).__contains__, _CONTROLS))  # bytes are searched faster
    return None if has_control or "\ufffe" in text or "\uffff" in text else document


def _has_bad_reference(content: bytes) -> bool:
    position = content.find(b"&")
    while position >= 0:
        if not (reference := _REFERENCE.match(content, position)):
            return True
        if reference.lastindex:
            code = int(reference[1]) if reference[1] else int(reference[2], 16)
            if not (code in (9, 10, 13) or 0x20 <= code < 0xD800 or 0xE000 <= code < 0xFFFE or 0 < code >> 16 < 17):
                return True
        position = content.find(b"&", position + 1)
    return False
