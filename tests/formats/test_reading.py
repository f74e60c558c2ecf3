import json
from pathlib import Path

import pytest
from formats.markup_samples import ALTO, HTML, TEXT, XHTML, element, equiv, one_line, page
from rapidfuzz.distance import Levenshtein
from regex import findall

from ocrd_eval.document import Box, Reading
from ocrd_eval.errors import InputError
from ocrd_eval.formats import page_text, read_page, read_text
from ocrd_eval.normalization import load_profile

CASES = sorted((Path(__file__).parents[1] / "assets" / "cases").iterdir())


@pytest.fixture
def saved(tmp_path):
    def save(content, name="page.xml"):
        (tmp_path / name).write_text(content, encoding="utf-8")
        return tmp_path / name

    return save


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_cases(case):
    expected = json.loads((case / "expected.json").read_text(encoding="utf-8"))

    def clusters(side):
        text = read_text(next(case.glob(f"{side}.*")), expected.get("level", "auto"))
        return findall(r"\X", load_profile("default").apply(text))

    if "refuse" in expected:
        with pytest.raises(InputError, match=expected["refuse"]):
            clusters("gt"), clusters("ocr")
    else:
        assert len(clusters("gt")) == expected["gt_chars"]
        assert Levenshtein.distance(clusters("gt"), clusters("ocr")) == expected["char_errors"]


@pytest.mark.parametrize(
    "version", ["2009-03-16", "2010-01-12", "2010-03-19", "2013-07-15", "2016-07-15", "2018-07-15", "2024-07-15"]
)
def test_every_version_of_page(saved, version):
    assert read_text(saved(one_line("Mühle", version=version))) == "Mühle"


def test_points_as_elements_and_plain_text_only(saved):
    coords = '<Coords><Point x="1" y="2"/><Point x="30" y="2"/><Point x="30" y="9"/></Coords>'
    body = f'<TextRegion id="r">{coords}<TextEquiv><PlainText>old</PlainText><Unicode/></TextEquiv></TextRegion>'
    [region] = read_page(saved(page(body, "2010-03-19"))).regions
    assert (region.text, region.box) == ("old", Box(1, 2, 30, 9))


def test_unusable_points_count_as_absent(saved):
    [line] = read_page(saved(one_line("a").replace("9,0", "NaN,NaN"))).lines
    assert (line.text, line.box) == ("a", None)


def test_transkribus_and_escriptorium_regions(saved):
    custom = 'custom="readingOrder {index:0;} structure {id:x; type:marginalia;}"'
    line = '<TextLine id="l"><Baseline points="0,5 9,5"/>' + equiv("a") + "</TextLine>"
    [region] = read_page(saved(page(f'<TextRegion id="eSc_dummyblock_" {custom}>{line}</TextRegion>'))).regions
    assert (region.kind, region.box, region.lines[0].baseline) == ("marginalia", None, "0,5 9,5")


def test_each_level_has_its_own_text(saved):
    word = element("Word", "w", "word", element("Glyph", "g", "gl") + element("Glyph", "h", "yph"))
    path = saved(page(element("TextRegion", "r", "region", element("TextLine", "l", "line", word))))
    assert [read_text(path, level) for level in ("region", "line", "word", "glyph")] == "region line word glyph".split()


def test_a_missing_level_is_refused_with_those_present(saved):
    with pytest.raises(InputError, match="page.xml has no text at level word.*: line$"):
        read_text(saved(one_line("a")), "word")
    with pytest.raises(InputError, match="region, line, word$"):
        read_text(saved(ALTO), "glyph")
    assert read_text(saved(one_line(None)), "word") == ""


@pytest.mark.parametrize("level", ["auto", "region", "line", "word", "glyph"])
def test_plain_text_serves_any_level(saved, level):
    assert page_text(read_page(saved("a bc\r\nd", "a.txt"), level), level) == "a bc\nd"


@pytest.mark.parametrize("level", ["auto", "region"])
@pytest.mark.parametrize(("outer", "text"), [("a\nb", "a\nb"), ("title", "title\na\nb")])
def test_an_outer_region_counts_unless_it_repeats(saved, outer, text, level):
    inner = element("TextRegion", "a", "a") + element("TextRegion", "b", "b")
    assert read_text(saved(page(element("TextRegion", "r", outer, inner))), level) == text


def test_alternatives_are_ranked(saved):
    equivs = equiv("none", 'conf="1"') + equiv("two", 'index="2" conf="0.5"') + equiv("one", 'index="1"')
    [line] = read_page(saved(page(element("TextRegion", "r", inner=element("TextLine", "l", inner=equivs))))).lines
    assert (line.text, line.alternatives) == ("one", [Reading("two", 0.5), Reading("none", 1)])


@pytest.mark.parametrize("line_text", ["אב גד", None])
@pytest.mark.parametrize("step", [1, -1], ids=["in reading order", "from left to right"])
def test_right_to_left_words_come_in_reading_order(saved, line_text, step):
    words = [element("Word", "first", "אב", left=50), element("Word", "second", "גד", left=0)]
    line = element("TextLine", "l", line_text, "".join(words[::step]))
    path = saved(page(element("TextRegion", "r", inner=line, attributes='readingDirection="right-to-left"')))
    assert read_text(path, "word") == "אב גד"


@pytest.mark.parametrize("content", [ALTO, ALTO + " " * 9000, XHTML, HTML], ids=["alto", "long alto", "xhtml", "html"])
def test_alto_and_hocr(saved, content):
    path = saved(content, "no-suffix")
    assert {read_text(path, level) for level in ("auto", "region", "line", "word")} == {TEXT}
    document = read_page(path, words=True)
    word = document.lines[0].words[0]
    assert (document.width, word.id, word.box, word.confidence) == (500, "w1", Box(0, 0, 60, 20), 0.5)


def test_alto_reading_order(saved):
    order = '<ReadingOrder><OrderedGroup ID="o"><ElementRef ID="e" REF="c"/></OrderedGroup></ReadingOrder><Layout>'
    block = '<TextBlock ID="c"><TextLine><String CONTENT="first"/></TextLine></TextBlock></PrintSpace>'
    assert read_text(saved(ALTO.replace("<Layout>", order).replace("</PrintSpace>", block))) == f"first\n{TEXT}"


def test_xhtml_entities_need_no_dtd(saved):
    assert read_text(saved(XHTML.replace("ü", "&uuml;"), "a.hocr")) == TEXT


@pytest.mark.parametrize(
    "options",
    [
        [],
        ["hocr_char_boxes=1"],
        ["lstm_choice_mode=1"],
        ["lstm_choice_mode=2"],
        ["hocr_char_boxes=1", "lstm_choice_mode=2"],
    ],
    ids=str,
)
def test_tesseract_says_the_same_in_all_its_formats(call, tmp_path, options):
    from PIL import Image, ImageDraw, ImageFont

    image = Image.new("L", (600, 130), 255)
    ImageDraw.Draw(image).text((20, 10), "The mill & the\nriver are old", font=ImageFont.load_default(40))
    image.save(tmp_path / "a.png")
    variables = [argument for option in options for argument in ("-c", option)]
    call(
        "tesseract",
        tmp_path / "a.png",
        tmp_path / "a",
        *variables,
        "txt",
        "hocr",
        "alto",
        env={"OMP_THREAD_LIMIT": "1"},
    )
    text, hocr, alto = (
        load_profile("default").apply(read_text(tmp_path / f"a.{end}")) for end in ("txt", "hocr", "xml")
    )
    assert "river" in text and text == hocr == alto
    if "hocr_char_boxes=1" in options:
        assert read_text(tmp_path / "a.hocr", "glyph") == text


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.xml", "<mets/>", "--mets"),
        ("a.xml", "<book/>", "root element is <book>"),
        ("a.xml", "<PcGts/>", "no Page"),
        ("a.xml", "just text", "not well-formed"),
        ("a.hocr", XHTML[:-60], "not well-formed"),
        ("a.hocr", HTML[:-60], "breaks off"),
    ],
)
def test_refusals_name_file_and_cause(saved, name, content, message):
    with pytest.raises(InputError, match=f"{name}.*{message}"):
        read_page(saved(content, name))
