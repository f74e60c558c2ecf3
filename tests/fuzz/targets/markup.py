"""PAGE, ALTO and hOCR, small and past the size from which pugixml reads them first."""

from pathlib import Path

from ocrd_eval.formats import page_text, read_page, read_text

CASES = Path(__file__).parents[2] / "assets" / "cases"
WORDS = ["&", "&#31;", "&#xD800;", "<![CDATA[", "<!-- -->", "pc:", "nan", "1e99", "-1", "right-to-left", "<Glyph/>"]


def seeds():
    for pattern in "page-*/*.xml", "alto-v[23]*/*.xml", "hocr-*/*.hocr":
        for path in sorted(CASES.glob(pattern)):
            yield {"lines": path.read_text("utf-8").splitlines(), "padded": True}


def files(tree):
    return {"page.xml": ("\n".join(tree["lines"]) + " " * 9000 * bool(tree["padded"])).encode()}


def use(folder):
    path = folder / "page.xml"
    text = read_text(path)
    for outlines in "lines", "all":
        page = read_page(path, words=True, outlines=outlines)
        assert page_text(page).split() == text.split()
        assert all(segment.box for segment in page.walk() if segment.points)
