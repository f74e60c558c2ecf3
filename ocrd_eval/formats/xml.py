"""Parsing XML that comes from anywhere."""

from contextlib import suppress
from pathlib import Path
from typing import TypeAlias

from lxml import etree

from ocrd_eval.errors import InputError
from ocrd_eval.formats.plain import read_bytes

Element: TypeAlias = etree._Element

MAX_TAGS = 4_000_000  # bounds the tree's memory where the size in bytes does not


def parse(path: Path | str) -> Element:
    """The root of a file, with its comments and layout, so that it can be written back."""
    return parse_bytes(read_bytes(path), path)


def parse_bytes(content: bytes, path: Path | str) -> Element:
    if not content:
        raise InputError(f"{path} is empty, which is not valid XML; write it again")
    refuse_crowded(content, path)
    # collect_ids=False would be faster, but makes libxml2 load external DTDs.
    parser = etree.XMLParser(resolve_entities="internal", load_dtd=False, no_network=True)
    try:
        return etree.fromstring(content, parser)
    except etree.XMLSyntaxError as error:
        if error.code == etree.ErrorTypes.ERR_NO_MEMORY:
            raise too_large(path) from error
        from ocrd_eval.formats.quick_xml import tolerated

        if mended := tolerated(content):
            with suppress(etree.XMLSyntaxError):
                return etree.fromstring(mended, parser)
        raise InputError(f"{path} is not well-formed XML: {error.msg}") from error


def too_large(path: Path | str) -> InputError:
    return InputError(f"{path} does not fit in memory; XML needs about ten times its size")


def refuse_crowded(content: bytes, path: Path | str) -> None:
    if len(content) > MAX_TAGS and content.count(b"<") > MAX_TAGS:
        raise InputError(f"{path} has more than the limit of {MAX_TAGS:,} tags; split it")


def local_name(element: Element) -> str:
    """The tag without its namespace; empty for comments and processing instructions."""
    tag = element.tag
    return tag.rpartition("}")[2] if isinstance(tag, str) else ""


def namespace(element: Element) -> str:
    """What precedes the local name in the element's tag: "{uri}" or nothing."""
    return element.tag.removesuffix(local_name(element))
