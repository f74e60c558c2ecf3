import pytest
from export.pages import alto_schema, full_page, region
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree

from ocrd_eval.document import Box, Line, Page, Region, Word
from ocrd_eval.formats import markup, page_text, read_page
from ocrd_eval.formats.alto_writer import VERSIONS, to_alto
from ocrd_eval.formats.hocr_writer import to_hocr
from ocrd_eval.formats.word_boxes import with_word_boxes


def read_back(content):
    return markup.to_document(content, "a.xml", None, words=True)


@pytest.mark.parametrize("version", VERSIONS)
def test_alto_is_valid(shared, book, version):
    bare = Page([Region("1", "only\nregion text"), Region(lines=[Line(text="a\x01 b-"), Line(text="שלום עולם")])])
    real = [next((book("aepidisp") / "OCR-D-GT-PAGE").iterdir()), shared / "data" / "columns" / "nzz-1799.xml"]
    for page in [full_page(), Page(), bare, *(read_page(path, words=True) for path in real)]:
        content = to_alto(page, version, 7, "vii")
        alto_schema(shared, version).assertValid(etree.fromstring(content))
        assert page_text(read_back(content)).split() == page_text(page).replace("\x01", "\ufffd").split()


@pytest.mark.parametrize("version", VERSIONS)
def test_alto_carries_the_page(version):
    page = full_page()
    content = to_alto(page, version, 7, "vii")
    result, root = read_back(content), etree.fromstring(content)
    assert (result.text, result.width, result.height, result.image_filename) == (page.text, 800, 600, "a.png")
    assert [(each.points, each.cell) for each in result.regions] == [(each.points, each.cell) for each in page.regions]
    assert sorted(result.zones, key=str) == sorted(page.zones, key=str)
    assert (result.regions[0].kind, result.regions[0].language) == ("heading", "de")
    word = result.lines[0].words[0]
    assert (word.box, word.confidence, word.alternatives[0].text) == (Box(50, 40, 110, 80), 0.9, "Von")
    assert root.find(".//{*}TextLine").get("BASELINE") == ("50,72 430,72" if version >= "4.2" else "72")
    assert [root.find(".//{*}Page").get(name) for name in ("PHYSICAL_IMG_NR", "PRINTED_IMG_NR")] == ["7", "vii"]
    assert page == full_page()


def broken_words(*regions):
    strings = etree.fromstring(to_alto(Page(list(regions)))).iterfind(".//{*}String[@SUBS_TYPE]")
    return [(each.get("CONTENT"), each.get("SUBS_TYPE")[-1], each.get("SUBS_CONTENT")) for each in strings]


def test_a_broken_word_is_given_whole():
    assert broken_words(*full_page().regions) == [
        ("Waſ", "1", "Waſſer"),
        ("ſer", "2", "Waſſer"),
        ("Nord", "1", "Nord-Amerika"),
        ("Amerika", "2", "Nord-Amerika"),
    ]
    assert broken_words(region("a", ["Zei¬"], 0), region("b", ["tung"], 50))[0] == ("Zei", "1", "Zeitung")
    assert not broken_words(region("a", ["Zei-"], 0), region("b", ["tung"], 50, kind="catch-word"))
    assert not broken_words(region("a", ["1799-", "1801 und -", "so"], 0))


def test_hocr_tools_accept_our_hocr(call, tmp_path):
    page = full_page()
    (tmp_path / "a.hocr").write_bytes(to_hocr(page))
    verdicts = call("hocr-check", tmp_path / "a.hocr").stderr
    assert "ok 3 - has a page" in verdicts and "not ok" not in verdicts
    assert call("hocr-lines", tmp_path / "a.hocr").stdout == page.text + "\n"
    result = read_page(tmp_path / "a.hocr", words=True)
    assert [(line.points, line.baseline) for line in result.lines] == [(ln.points, ln.baseline) for ln in page.lines]
    assert (result.zones, result.lines[0].words[0].confidence) == (page.zones, 0.9)


def boxes(line, **page):
    [result] = with_word_boxes(Page([Region(lines=[line])], width=500, height=500, **page)).lines
    return {word.text: tuple(word.box) for word in result.words}


def test_words_get_their_share_of_the_line():
    across, down = Box(0, 0, 50, 10).points, Box(0, 0, 10, 50).points
    assert boxes(Line("l", "ab cd", across)) == {"ab": (0, 0, 20, 10), "cd": (30, 0, 50, 10)}
    assert boxes(Line("l", "אב גד", across)) == {"אב": (30, 0, 50, 10), "גד": (0, 0, 20, 10)}
    assert boxes(Line("l", "ab cd", down), orientation=90) == {"ab": (0, 30, 10, 50), "cd": (0, 0, 10, 20)}
    assert boxes(Line("l", "ab cd", down, baseline="2,0 2,50")) == {"ab": (0, 0, 10, 20), "cd": (0, 30, 10, 50)}


def test_an_edited_line_wins_over_its_words_and_keeps_their_places():
    words = [Word(text, text, Box(left, 0, left + 20, 10).points) for text, left in (("tho", 0), ("ox", 70), (",", 90))]
    line = Line("l", "the ox,", Box(0, 0, 200, 10).points, words=words)
    assert boxes(line) == {"the": (0, 0, 20, 10), "ox,": (70, 0, 110, 10)}


texts = st.text("ab-⸗<&\"' \n\tא\U0001d504", max_size=8)
outlines = st.sampled_from(["", "0,0 90,0 90,9 0,9", "5,5 5,5 5,5"])
words = st.lists(st.builds(Word, st.sampled_from(["", "a", "1"]), texts, outlines), max_size=3)
lines = st.lists(st.builds(Line, st.just("a"), texts, outlines, words=words, baseline=outlines), max_size=3)


@given(st.lists(st.builds(Region, st.just(""), texts, outlines, lines=lines), max_size=3))
def test_text_stays_text(regions):
    page = Page(regions)
    for content in to_alto(page), to_hocr(page):
        assert page_text(read_back(content)).split() == page_text(page).split()
        ids = etree.fromstring(content).xpath("//@ID | //@id")
        assert len(set(ids)) == len(ids)
