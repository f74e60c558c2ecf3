"""Reading without lxml, and reading the text alone, give what the long way gives."""

import re

import pytest
from formats.markup_samples import PAGE_NAMESPACE, element, equiv, one_line, page
from hypothesis import given, settings
from hypothesis import strategies as st

from ocrd_eval.errors import InputError
from ocrd_eval.formats import markup, page_text, read_text
from ocrd_eval.formats.page import PageReader

LEVELS = ["auto", "region", "line"]


def joined(parts, most):
    return st.lists(parts, max_size=most).map("".join)


names = st.sampled_from("abcde")
indexes = st.sampled_from(["", 'index="0"', 'index="1"', 'index="2"', 'index="10" conf="0.9"'])
plain_equivs = st.builds(equiv, st.text("xyzü&", min_size=1, max_size=3))
odd_equivs = st.sampled_from(
    [
        "<TextEquiv><Unicode>a<!-- -->b</Unicode></TextEquiv>",
        "<TextEquiv><Unicode><![CDATA[<c>]]></Unicode></TextEquiv>",
        "<TextEquiv><PlainText>d</PlainText><Unicode/></TextEquiv>",
        "<TextEquiv><Unicode>e&#13;\r\nf</Unicode></TextEquiv>",
    ]
)
equivs = st.one_of(plain_equivs, joined(st.builds(equiv, st.text("ab \n\xa0", max_size=2), indexes) | odd_equivs, 3))
glyphs = joined(st.builds(element, st.just("Glyph"), names, inner=equivs), 2)
words = joined(st.builds(element, st.just("Word"), names, inner=st.tuples(glyphs, equivs).map("".join)), 2)
lines = joined(st.builds(element, st.just("TextLine"), names, inner=st.tuples(words, equivs).map("".join)), 2)
tags = st.sampled_from(["TextRegion", "TextRegion", "TableRegion", "TableCell"])
regions = st.recursive(
    st.just(""),
    lambda inner: joined(st.builds(element, tags, names, inner=st.tuples(inner, lines, equivs).map("".join)), 3),
    max_leaves=4,
)
members = st.recursive(
    st.builds('<RegionRefIndexed regionRef="{}" {}/>'.format, names, indexes),
    lambda inner: st.builds("<OrderedGroupIndexed {}>{}</OrderedGroupIndexed>".format, indexes, joined(inner, 3)),
    max_leaves=4,
)


def quick(content, level):
    return page_text(PageReader.from_bytes(content, words=False, outlines="none"), level)


def full(content, level):
    return page_text(markup.to_document(content, "a.xml", None, words=False), level)


@settings(max_examples=150)
@given(joined(members, 3), regions, st.booleans())
def test_both_ways_agree(order, body, prefixed):
    content = page(f"<ReadingOrder><OrderedGroup>{order}</OrderedGroup></ReadingOrder>{body}")
    if prefixed:
        content = re.sub(r"<(/?)(?=\w\w)", r"<\1pc:", content).replace("xmlns=", "xmlns:pc=")
    for level in LEVELS:
        assert quick(content.encode(), level) == full(content.encode(), level)


def readings(content, outlines):
    return [(each.text, each.confidence) for each in PageReader.from_bytes(content, True, outlines).walk()]


@given(lines, st.sampled_from(["Page", "TextLine", "Word"]))
def test_words_without_outlines_read_the_same(body, turned):
    content = page(element("TextRegion", "r", inner=body))
    content = content.replace(f"<{turned} ", f'<{turned} readingDirection="right-to-left" ').encode()
    assert readings(content, "lines") == readings(content, "all")


def test_real_pages_take_the_shortcut(book):
    for path in (book("aepidisp") / "OCR-D-GT-PAGE").iterdir():
        for level in LEVELS:
            assert quick(path.read_bytes(), level) == full(path.read_bytes(), level)


@pytest.mark.parametrize("tag", ["TextRegion", "TextLine", "TextEquiv"])
def test_two_prefixes_for_one_namespace(tmp_path, tag):
    content = one_line("text").replace(f"<{tag}", f'<b:{tag} xmlns:b="{PAGE_NAMESPACE.format("2019-07-15")}"')
    (tmp_path / "a.xml").write_text(content.replace(f"</{tag}", f"</b:{tag}") + " " * 9000)
    assert read_text(tmp_path / "a.xml") == "text"


GOOD = one_line("Mühle & Rad").replace("</Page>", " " * 9000 + "</Page>").encode()


@pytest.mark.parametrize(
    "content",
    [
        GOOD[:-5],
        GOOD + GOOD,
        GOOD + b"rest",
        GOOD + b"\0\0",
        b"\n" + GOOD,
        GOOD.replace(b"</TextLine>", b""),
        GOOD.replace(b"&amp;", b"&"),
        GOOD.replace(b"&amp;", b"&nbsp;"),
        GOOD.replace(b"&amp;", b"&#1;"),
        GOOD.replace(b"&amp;", b"&#xD800;"),
        GOOD.replace(b"Rad", b"\x0c"),
        GOOD.replace("ü".encode(), b"\xfc"),
        GOOD.replace(b'id="l"', b"id=l"),
    ],
    ids=range(13),
)
def test_broken_xml_is_still_refused(tmp_path, content):
    assert quick(GOOD, "auto") == "Mühle & Rad"
    (tmp_path / "a.xml").write_bytes(content)
    with pytest.raises(InputError, match="a.xml is not well-formed"):
        read_text(tmp_path / "a.xml")
