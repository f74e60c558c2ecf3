"""Files as other people's programs write them: nothing is lost in reading, and the PAGE that we write is valid."""

import pytest
from export.pages import full_page
from formats.markup_samples import ALTO, HOCR_BODY, HTML, TEXT, XHTML, element, equiv, one_line, page
from hypothesis import given
from hypothesis import strategies as st
from ocrd_validators import XsdPageValidator

from ocrd_eval.document import Box, Line, Region, TableCell
from ocrd_eval.errors import InputError
from ocrd_eval.formats import read_page, read_pages, read_text
from ocrd_eval.formats.alto_writer import to_alto
from ocrd_eval.formats.editable import open_editable
from ocrd_eval.formats.hocr_writer import to_hocr
from ocrd_eval.formats.page_elements import moved_annotations
from ocrd_eval.formats.page_file import PageFile

SQUARE = "0,0 9,0 9,9 0,9"
LINE = element("TextLine", "l", "text")


@pytest.fixture
def saved(tmp_path):
    def save(content, name="page.xml"):
        (tmp_path / name).write_text(content, encoding="utf-8")
        return tmp_path / name

    return save


def rewritten(path, target, text=True):
    file = PageFile.open(path, text)
    file.update(file.page)
    file.record("ocrd-eval-test", {})
    file.save(target)
    assert XsdPageValidator.validate(target).errors == []
    return read_page(target, words=True)


@pytest.mark.parametrize(
    ("points", "expected"),
    [
        ("0.4,0.4 8.6,0 9,9 0,9", SQUARE),
        ("-3,-1 9,0 9,9 0,9", SQUARE),
        ("9,9 0,0", SQUARE),
        ("0 0 9 0 9 9 0 9", SQUARE),
        (" 0, 0\n 9e0,0 9,9 0,9 ", SQUARE),
        ("0,0 0,0", ""),
        ("5,5", ""),
        ("", ""),
        ("NaN,NaN 1,1 2,2", ""),
    ],
)
def test_points(saved, tmp_path, points, expected):
    path = saved(one_line("text").replace(SQUARE, points))
    assert read_page(path).lines[0].points == rewritten(path, tmp_path / "out.xml").lines[0].points == expected


def ordered(*names):
    members = "".join(f'<RegionRefIndexed index="{index}" regionRef="{name}"/>' for index, name in enumerate(names))
    return f'<ReadingOrder><OrderedGroup id="o">{members}</OrderedGroup></ReadingOrder>'


def region(name, text="text", attributes=""):
    return element("TextRegion", name, inner=element("TextLine", "l", text), attributes=attributes)


DIALECTS = {
    "region without outline": f'<TextRegion id="r">{LINE}</TextRegion>',
    "line with only a baseline": f'<TextRegion id="r"><TextLine id="l"><Baseline points="0,5 9.5,-1"/>{equiv("text")}'
    "</TextLine></TextRegion>",
    "empty baseline": region("r").replace("<TextEquiv", '<Baseline points=""/><TextEquiv'),
    "no ids": region("r").replace(' id="r"', "").replace(' id="l"', ""),
    "ids that are numbers": ordered("2", "1") + region("1", "second") + region("2", "first"),
    "repeated ids": ordered("a", "b") + region("b", "third") + region("a", "first") + region("a", "second"),
    "deleted region in the order": ordered("gone", "r") + region("r"),
    "nothing left in the order": ordered("gone") + region("r"),
    "empty order": ordered() + region("r"),
    "order at the end": region("a", "second") + region("b", "first") + ordered("b", "a"),
    "own type": region("r", attributes='type="MarginTextZone"') + region("s", attributes='type="poem"'),
    "own attributes": region("r", attributes='colour="red" primaryLanguage="de" orientation="none"'),
    "own elements": region("r").replace("</TextLine>", '<Property key="a"/><TextStyle bold="yes"/></TextLine>'),
    "confidence in percent": region("r").replace("<TextEquiv", '<TextEquiv conf="93" index="-1"'),
    "text before lines": f'<TextRegion id="r">{equiv("text")}{LINE}<Coords points="{SQUARE}"/></TextRegion>',
    "lines in a table": element("TableRegion", "t", inner=LINE, attributes='rows="1"'),
    "plain text only": region("r").replace("Unicode", "PlainText"),
    "empty print space": '<PrintSpace><Coords points=""/></PrintSpace>' + region("r"),
    "old relation": '<Relations><Relation type="link"><RegionRef regionRef="r"/><RegionRef regionRef="l"/></Relation>'
    f"</Relations>{region('r')}",
}


@pytest.mark.parametrize("version", ["2013-07-15", "2019-07-15"])
@pytest.mark.parametrize("body", DIALECTS.values(), ids=DIALECTS)
def test_dialects_become_valid_and_keep_their_text(saved, tmp_path, body, version):
    metadata = "<Metadata><Created>today</Created><TranskribusMetadata docId='1'/></Metadata>"
    path = saved(page(body, version).replace("<Page ", f"{metadata}<Page "))
    assert rewritten(path, tmp_path / "out.xml").text == read_text(path) != ""
    assert len(rewritten(path, tmp_path / "out.xml", text=False).lines) == len(read_page(path).lines)


def test_transkribus_exports_become_valid(shared, tmp_path):
    for path in sorted((shared / "data" / "columns").glob("*.xml"))[::5]:
        assert rewritten(path, tmp_path / "out.xml").text == read_text(path)


def test_a_region_without_outline_gets_that_of_its_lines(saved, tmp_path):
    assert rewritten(saved(page(DIALECTS["region without outline"])), tmp_path / "out.xml").regions[0].points == SQUARE


def test_new_regions_leave_taken_ids_alone(saved, tmp_path):
    file = PageFile.open(saved(page(element("SeparatorRegion", "r1"))))
    file.page.regions = [Region(name, points=SQUARE, lines=[Line("l", name, SQUARE)]) for name in ("r1", "r2")]
    file.update(file.page)
    file.save(tmp_path / "out.xml")
    result = rewritten(tmp_path / "out.xml", tmp_path / "again.xml")
    assert ([zone.id for zone in result.zones], result.text) == (["r1"], "r1\nr2")


def test_a_picture_of_escriptorium_is_no_place_to_look_for_lines(saved, tmp_path):
    path = saved(page(element("TextRegion", "g", attributes='custom="structure {type:GraphicZone:figure;}"')))
    result = rewritten(path, tmp_path / "out.xml", text=False)
    assert (result.regions, [zone.kind for zone in result.zones]) == ([], ["Graphic"])


@pytest.mark.parametrize("content", [ALTO, XHTML, HTML], ids=["alto", "xhtml", "html"])
def test_alto_and_hocr_open_as_page(saved, tmp_path, content):
    result = rewritten(saved(content), tmp_path / "out.xml")
    assert (result.text, result.lines[0].baseline, result.lines[1].box) == (TEXT, "0,18 300,18", Box(0, 30, 300, 50))


def block(name, left, top, width=100, inner='<TextLine><String CONTENT="x"/></TextLine>', tag="TextBlock", more=""):
    return f'<{tag} ID="{name}" HPOS="{left}" VPOS="{top}" WIDTH="{width}" HEIGHT="20" {more}>{inner}</{tag}>'


def test_alto_zones_kinds_and_cells(saved, tmp_path):
    cells = block("head", 0, 0, 200) + block("a", 0, 19) + block("b2", 98, 20)
    blocks = [
        block("table", 0, 0, 200, cells, "ComposedBlock", 'TYPE="Table"'),
        block("photo", 0, 50, inner="", tag="Illustration"),
        block("rule", 0, 70, inner="", tag="GraphicalElement"),
        block("stamp", 0, 80, inner="", more='TAGREFS="s"'),
        block("note", 0, 80, more='TAGREFS="m"'),
    ]
    tags = '<OtherTag ID="s" LABEL="StampZone"/><OtherTag ID="m" LABEL="MarginTextZone:note#2"/></Tags>'
    path = saved(ALTO.replace("</PrintSpace>", "".join(blocks) + "</PrintSpace>").replace("</Tags>", tags))
    for result in read_page(path), rewritten(path, tmp_path / "out.xml"):
        assert sorted(zone.kind for zone in result.zones) == ["Graphic", "Image", "Separator", "Table"]
        assert [region.kind for region in result.regions] == ["heading", "", "", "", "marginalia"]
        places = [TableCell("table", 0, 0, 1, 2), TableCell("table", 1, 0), TableCell("table", 1, 1)]
        assert [region.cell for region in result.regions[1:4]] == places


@pytest.mark.parametrize("unit", ["mm10", "inch1200"])
def test_alto_in_other_units_is_scaled_by_the_page_size(saved, unit):
    result = PageFile.open(saved(ALTO.replace(">pixel<", f">{unit}<"))).page
    assert result.unit == unit
    result.rescale(1000, 200)
    assert (result.unit, result.lines[0].box, result.lines[0].baseline) == ("pixel", Box(0, 0, 600, 40), "0,36 600,36")
    assert read_page(saved(ALTO.replace(">pixel<", f">{unit}<").replace('WIDTH="500"', ""))).lines[0].box is None


def test_several_pages_in_one_file(saved):
    sheet = ALTO[ALTO.index("<Page ") : ALTO.index("</Layout>")]
    div = HOCR_BODY[len("<body>") : HOCR_BODY.index("</body>")]
    for content, one in (ALTO, sheet), (HTML, div):
        path = saved(content.replace(one, one + one.replace("und/oder", "two").replace("500", "600")))
        assert [(each.width, each.text[-3:]) for each in read_pages(path)] == [(500, "der"), (600, "two")]
        assert PageFile.open(path, index=1).page.text.endswith("two")
        with pytest.raises(InputError, match="page.xml holds 2 pages"):
            PageFile.open(path)


@pytest.mark.parametrize("word", ["g<at", "<", "a<b", "<at>", "x</y", "<!", "<?a", "a<3>", "<<"])
def test_hocr_keeps_a_raw_angle_bracket(saved, word):
    assert read_text(saved(HTML.replace("ſer<", f"{word}<"), "a.html")) == TEXT.replace("ſer", word)


@pytest.mark.parametrize(
    ("old", "new", "before", "after"),
    [
        ("ﬁne Dr. Who", "fine Dr. Who", (4, 3), (5, 3)),
        ("der Kaiſer ritt", "der Kaiser ritt", (4, 6), (4, 6)),
        ("ein ﬂuß da", "ein fluss da", (4, 3), (4, 5)),
        ("\U0001d504 Dr. Who", "A Dr. Who", (3, 3), (2, 3)),
        ("a Dr. b", "a b", (2, 3), None),
        ("a Dr.", "", (2, 3), None),
    ],
)
def test_offsets_of_transkribus_follow_the_text(saved, old, new, before, after):
    tags = "readingOrder {{index:0;}} abbrev {{offset:{}; length:{}; expansion:x;}}"
    file = PageFile.open(saved(one_line(old).replace('id="l"', f'id="l" custom="{tags.format(*before)}"')))
    file.page.lines[0].text = new
    file.update(file.page)
    expected = tags.format(*after) if after else "readingOrder {index:0;}"
    assert file.root.find(".//{*}TextLine").get("custom") == expected


@given(*[st.text("abc ", max_size=6)] * 4)
def test_a_tag_on_an_unchanged_word_stays_on_it(left, right, new_left, new_right):
    old, new = f"{left}MARKEDWORDXYZ{right}", f"{new_left}MARKEDWORDXYZ{new_right}"
    moved = moved_annotations(f"place {{offset:{len(left)}; length:13;}}", old, new)
    assert moved == f"place {{offset:{len(new_left)}; length:13;}}"


@pytest.mark.parametrize("write", [to_alto, to_hocr])
def test_alto_and_hocr_opened_for_editing_show_their_page(tmp_path, write):
    (tmp_path / "a.xml").write_bytes(write(full_page()))
    assert open_editable(tmp_path / "a.xml").page.text == full_page().text
