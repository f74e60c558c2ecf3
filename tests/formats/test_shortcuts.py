"""The quick reader finds what OCR-D core's parser finds, and accepts the files that every other command accepts."""

import re

import pytest
from formats.markup_samples import PAGE_NAMESPACE, element, equiv, one_line, page
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import etree
from ocrd_models.ocrd_page import parseString

from ocrd_eval.errors import InputError
from ocrd_eval.formats import page_text, read_text
from ocrd_eval.formats.page import PageReader
from ocrd_eval.formats.page_file import PageFile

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
    return page_text(PageReader.read_bytes(content, words=False, outlines="none")[0], level)


def full(content, level):
    return page_text(PageReader.read_bytes(content, words=True, outlines="all")[0], level)


@settings(max_examples=150)
@given(joined(members, 3), regions, st.booleans())
def test_text_alone_is_the_text_of_the_whole_page(order, body, prefixed):
    content = page(f"<ReadingOrder><OrderedGroup>{order}</OrderedGroup></ReadingOrder>{body}")
    if prefixed:
        content = re.sub(r"<(/?)(?=\w\w)", r"<\1pc:", content).replace("xmlns=", "xmlns:pc=")
    for level in LEVELS:
        assert quick(content.encode(), level) == full(content.encode(), level)


def readings(content, outlines):
    return [(each.text, each.confidence) for each in PageReader.read_bytes(content, True, outlines)[0].walk()]


@given(lines, st.sampled_from(["Page", "TextLine", "Word"]))
def test_words_without_outlines_read_the_same(body, turned):
    content = page(element("TextRegion", "r", inner=body))
    content = content.replace(f"<{turned} ", f'<{turned} readingDirection="right-to-left" ').encode()
    assert readings(content, "lines") == readings(content, "all")


def as_core_reads(segment):
    """The lowest index is preferred, as OCR-D's spec says."""
    first = min(segment.TextEquiv, key=lambda each: each.index or 0, default=None)
    parts = next((getattr(segment, name) for name in ("TextLine", "Word", "Glyph") if hasattr(segment, name)), [])
    text, confidence = (first.Unicode or "", first.conf) if first else ("", None)
    return segment.id, text, confidence, segment.Coords.points, list(map(as_core_reads, parts))


def as_we_read(segment):
    return segment.id, segment.text, segment.confidence, segment.points, list(map(as_we_read, segment.parts))


def assert_core_agrees(content):
    theirs = parseString(content, silence=True).Page
    [ours] = PageReader.read_bytes(content, words=True, outlines="all")
    regions = {region.id: as_core_reads(region) for region in theirs.get_AllRegions(classes=["Text"])}
    assert {region.id: as_we_read(region) for region in ours.regions} == regions
    listed = [region.id for region in theirs.get_AllRegions(classes=["Text"], order="reading-order-only")]
    if theirs.ReadingOrder:
        assert [region.id for region in ours.regions if region.id in listed] == listed
    assert (ours.image_filename, ours.width, ours.height) == (
        theirs.imageFilename,
        theirs.imageWidth,
        theirs.imageHeight,
    )
    texts = [line[1] for region in ours.regions for line in regions[region.id][-1] if line[1].strip()]
    assert quick(content, "line") == "\n".join(texts)


@st.composite
def valid_pages(draw):
    texts, numbers = st.text("aü<&\"' \u017f\U0001d504", min_size=1, max_size=4), iter(range(1000))

    def segments(tags):
        found = {}
        for _ in range(draw(st.integers(0, 2)) if tags else 0):
            ranks = draw(st.permutations(range(1, draw(st.integers(1, 3)))))
            own = "".join(equiv(draw(texts), f'index="{rank}" conf="0.{rank}"') for rank in ranks)
            name = f"s{next(numbers)}"
            found[name] = element(tags[0], name, inner="".join(segments(tags[1:]).values()) + own, left=len(found))
        return found

    regions = segments(["TextRegion", "TextLine", "Word", "Glyph"])
    order = enumerate(draw(st.permutations(list(regions))))
    members = draw(st.permutations([f'<RegionRefIndexed index="{at}" regionRef="{name}"/>' for at, name in order]))
    listed = f'<ReadingOrder><OrderedGroup id="o">{"".join(members)}</OrderedGroup></ReadingOrder>' * bool(members)
    return page(listed + "".join(regions.values())).encode()


@given(valid_pages())
def test_core_reads_the_same(content):
    assert_core_agrees(content)


def test_core_reads_real_pages_the_same(book):
    for path in (book("aepidisp") / "OCR-D-GT-PAGE").iterdir():
        assert_core_agrees(path.read_bytes())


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
        GOOD.replace(b"a.png", b"&#2;.png"),
    ],
    ids=range(14),
)
def test_broken_xml_is_still_refused(tmp_path, content):
    assert quick(GOOD, "auto") == "Mühle & Rad"
    (tmp_path / "a.xml").write_bytes(content)
    with pytest.raises(InputError, match="a.xml is not well-formed"):
        read_text(tmp_path / "a.xml")


@pytest.mark.parametrize("padding", [0, 9000])
@pytest.mark.parametrize(
    "fault", [b' id="m"', b' comments="a<b"', b' comments="\xfc\x02"', b' x:y="z"', b"><!-- a -- b --><x:y/><z></z"]
)
def test_harmless_faults_pass_at_every_size_and_door(tmp_path, fault, padding):
    (tmp_path / "a.xml").write_bytes(one_line("a & b").encode().replace(b'id="l"', b'id="l"' + fault) + b" " * padding)
    assert read_text(tmp_path / "a.xml") == "a & b"
    PageFile.open(tmp_path / "a.xml").save(tmp_path / "b.xml")
    assert etree.parse(tmp_path / "b.xml").find(".//{*}TextLine").get("id") == "l"
