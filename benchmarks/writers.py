"""A page in each format that the benchmarks feed to the programs."""

from lxml import etree
from lxml.builder import E, ElementMaker

from ocrd_eval.document import Page, Segment
from ocrd_eval.formats import page_text
from ocrd_eval.formats.page_file import PageFile

ALTO_4 = "http://www.loc.gov/standards/alto/ns-v4#"
ALTO = ElementMaker(namespace=ALTO_4, nsmap={None: ALTO_4})


def as_alto(page: Page) -> bytes:
    def element(segment: Segment, tags: list[str]) -> etree._Element:
        left, top, right, bottom = segment.box
        facts = {"ID": segment.id, "HPOS": left, "VPOS": top, "WIDTH": right - left, "HEIGHT": bottom - top}
        if tags == ["String"]:
            facts |= {"CONTENT": segment.text, "WC": segment.confidence or 1}
        parts = [element(part, tags[1:]) for part in segment.parts] if tags[1:] else []
        return ALTO(tags[0], {name: str(value) for name, value in facts.items()}, *parts)

    blocks = (element(region, ["TextBlock", "TextLine", "String"]) for region in page.regions)
    sheet = ALTO.Page(ALTO.PrintSpace(*blocks), ID="page", PHYSICAL_IMG_NR="1")
    root = ALTO.alto(ALTO.Description(ALTO.MeasurementUnit("pixel")), ALTO.Layout(sheet))
    return etree.tostring(root, encoding="UTF-8", xml_declaration=True, pretty_print=True)


def as_hocr(page: Page) -> bytes:
    def element(segment: Segment, classes: list[str]) -> etree._Element:
        title = "bbox {} {} {} {}".format(*segment.box)
        if classes == ["ocrx_word"]:
            title += f"; x_wconf {100 * (segment.confidence or 1):.0f}"
        parts = [element(part, classes[1:]) for part in segment.parts] if classes[1:] else [segment.text]
        return E.span({"class": classes[0], "id": segment.id, "title": title}, *parts)

    blocks = (element(region, ["ocr_par", "ocr_line", "ocrx_word"]) for region in page.regions)
    sheet = E.div({"class": "ocr_page", "title": f"bbox 0 0 {page.width} {page.height}"}, *blocks)
    return etree.tostring(E.html(E.body(sheet)), encoding="UTF-8", xml_declaration=True, pretty_print=True)


FORMATS = {  # suffix, media type, writer
    "page": (".xml", "application/vnd.prima.page+xml", lambda page: PageFile.new(page).to_bytes()),
    "alto": (".xml", "application/alto+xml", as_alto),
    "hocr": (".hocr", "text/vnd.hocr+html", as_hocr),
    "text": (".txt", "text/plain", lambda page: f"{page_text(page, 'auto')}\n".encode()),
}
