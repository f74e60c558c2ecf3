"""Markdown, plain HTML, TEI and FineReader's XML."""

from html import escape

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ocrd_eval import InputError, compare
from ocrd_eval.formats import read_page, read_pages, read_text

TEI = '<TEI xmlns="http://www.tei-c.org/ns/1.0"><teiHeader><title>No</title></teiHeader><text>{}</text></TEI>'
ABBYY = '<document xmlns="http://www.abbyy.com/FineReader_xml/FineReader10-schema-v1.xml">{}</document>'


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    folder = tmp_path_factory.mktemp("readers")

    def save(name, content):
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return folder / name

    return save


def abbyy_page(*lines):
    def line(top, text):
        signs = "".join(
            f'<charParams l="{9 * at}" t="{top}" r="{9 * at + 9}" b="{top + 9}" charConfidence="80">{escape(sign)}'
            "</charParams>"
            for at, sign in enumerate(text)
        )
        return f'<line l="0" t="{top}" r="90" b="{top + 9}"><formatting>{signs}</formatting></line>'

    text = "".join(line(10 * at, text) for at, text in enumerate(lines))
    block = f'<block blockType="Text" l="0" t="0" r="90" b="90"><text><par>{text}</par></text></block>'
    return f'<page width="100" height="100">{block}</page>'


@pytest.mark.parametrize(
    ("name", "content", "text"),
    [
        ("a.md", "---\nlanguage: en\ntags:\n- a\n---\n# Title\n\n**One** _two_\nthree", "Title\nOne two\nthree"),
        ("a.md", "```markdown\n---\na: b\n---\n## Title\n\n![a ship](1.png) [Text](x)\n```\n", "Title\nText"),
        ("a.txt", "```\n# Title\n\nbreaks *off*", "Title\nbreaks off"),
        ("a.md", "---\nA rule, and text\n\n---\nmore", "A rule, and text\nmore"),
        ("a.md", "- one\n- two\n\n7. seven\n9) nine\n\n1797.", "one\ntwo\n7. seven\n9) nine\n1797."),
        ("a.md", "    centred\n\n> 3 < 4 &amp; 5 \\* 6<br>x<sup>2</sup><!-- note -->", "centred\n3 < 4 & 5 * 6\nx2"),
        ("a.md", "| a | b |\n|--|--|\n| c | |\n\n<table><tr><td>d<td>e</table>", "a\nb\nc\nd\ne"),
        ("a.md", "Word[^1]\n\n[^1]: Note", "Word1\n1 Note"),
        ("a.md", "", ""),
        ("a.html", "<!DOCTYPE html><html><head><title>No</title><style>p{}</style></head><p>a\n  b<br>c", "a b\nc"),
        ("a.html", "```html\n<h1>a</h1><figure><figcaption>b &lt; c < d</figcaption></figure>\n```", "a\nb < c < d"),
        ("a.html", "<html><body><pre>a\nb</pre></body></html>after", "a\nb\nafter"),
        ("a.html", '<meta charset="latin1"><p>für'.encode("latin1"), "für"),
        ("a.html", "<p>für</p>".encode("utf-16"), "für"),
        ("a.xml", TEI.format("<p>Ver-<lb break='no'/>bin<hi>dung</hi>\n und<!-- x --> so</p>"), "Ver-\nbindung und so"),
        ("a.xml", TEI.format("<p><choice>\n<sic>vnd</sic>\n<corr>und</corr></choice>e</p>"), "vnde"),
        ("a.xml", TEI.format("<p>a<note place='foot'>c</note> b</p><fw type='catch'>d</fw>"), "a b\nc\nd"),
        ("a.xml", ABBYY.format(abbyy_page("a b", "c")), "a b\nc"),
    ],
)
def test_markup_is_not_text(saved, name, content, text):
    assert read_text(saved(name, content)) == text
    assert read_text(saved(name, content), "word") == text


@pytest.mark.parametrize(
    ("name", "content"),
    [("a.json", "[]"), ("a.txt", '[{"text": "a"}]'), ("a.md", '```json\n{"text": "a"}\n```'), ("a.html", '{"a": 1}')],
)
def test_json_is_refused_by_name(saved, name, content):
    with pytest.raises(InputError, match=f"{name} is JSON"):
        read_text(saved(name, content))


def test_pages_of_tei_and_finereader_pair_with_each_other(saved):
    gt = saved("gt.xml", TEI.format("<pb n='1'/><p>one<lb/>two <pb n='2'/>three</p><pb/>"))
    ocr = saved("ocr.xml", ABBYY.format(abbyy_page("one", "tvo") + abbyy_page("three") + abbyy_page()))
    assert [page.characters[:2] for page in compare(gt, ocr).pages] == [(7, 1), (5, 0), (0, 0)]


def test_finereader_has_boxes_and_confidences(saved):
    [line] = read_page(saved("a.xml", ABBYY.format(abbyy_page("ab c"))), words=True).lines
    assert [(word.text, word.box, word.confidence) for word in line.words] == [
        ("ab", (0, 0, 18, 9), 0.8),
        ("c", (27, 0, 36, 9), 0.8),
    ]


def test_cells_take_the_next_free_column(saved):
    table = "<table><tr><td rowspan=2>a<td colspan=2>b<tr><td><td>c</table>"
    cells = [(region.text, *region.cell[1:]) for region in read_page(saved("a.html", table)).regions]
    assert cells == [("a", 0, 0, 2, 1), ("b", 0, 1, 1, 2), ("", 1, 1, 1, 1), ("c", 1, 2, 1, 1)]


words = st.text("abſuͤ<>&*_#|`-1.[]!\\~אב", min_size=1, max_size=6)


@given(st.lists(st.lists(words, min_size=1, max_size=4).map(" ".join), min_size=1, max_size=4))
def test_any_text_comes_back_from_every_format(saved, lines):
    escaped = [escape(line) for line in lines]
    markdown = "\n".join("".join(f"\\{c}" if c in "<>&*_#|`-.[]!\\~" else c for c in line) for line in lines)
    files = {
        "a.md": markdown,
        "a.html": f"<p>{'<br>'.join(escaped)}</p>",
        "tei.xml": TEI.format(f"<p>{'<lb/>'.join(escaped)}</p>"),
        "abbyy.xml": ABBYY.format(abbyy_page(*lines)),
    }
    assert [read_text(saved(*file)) for file in files.items()] == ["\n".join(lines)] * len(files)


_SCRAPS = "a | --- ``` # 1. * <table> </table> <tr> <td> <ol> <li> <pre> </p> <!-- <a < & <td\trowspan=9> \n \n\n"


@given(st.lists(st.sampled_from(_SCRAPS.split(" ")), max_size=25).map("".join), st.sampled_from(["a.md", "a.html"]))
def test_whatever_a_model_writes_is_a_page(saved, scraps, name):
    [page] = read_pages(saved(name, f"start\n\n{scraps}"))
    assert page.text.startswith("start")
