"""The HTML report in a real browser."""

import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from ocrd_eval import compare
from ocrd_eval.formats import read_text
from ocrd_eval.report import html
from ocrd_eval.report.blocks import Plot, Section, Series


@pytest.fixture(scope="module")
def browser():
    if not shutil.which("chromium"):
        pytest.skip("needs chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def report(browser):
    """Compares and opens the report, which must need no network and raise no error."""
    tab = browser.new_page(offline=True)
    problems = []
    tab.on("pageerror", problems.append)
    tab.on("dialog", problems.append)
    tab.on("request", lambda request: request.url.startswith(("file:", "data:")) or problems.append(request.url))

    def open_report(*arguments, **options):
        compare(*arguments, html="report.html", **options)
        tab.goto(Path("report.html").resolve().as_uri())
        tab.wait_for_selector("#page-view .line")
        return tab

    yield open_report
    tab.close()
    assert not problems


def listed_pages(tab):
    return tab.locator("#page-list td:first-child").all_inner_texts()


def test_a_book_with_images_sorting_and_instances(report, write, assets):
    truth = assets / "book" / "OCR-D-GT-PAGE"
    for number, file in enumerate(sorted(truth.iterdir())):
        write({f"ocr/{file.stem}.txt": read_text(file).replace("e", "c", (1, 30, 5)[number])})
    tab = report(truth, "ocr", truth)
    assert listed_pages(tab) == ["0002", "0003", "0001"]
    line = tab.locator("#page-view .line:not(.exact)").first
    image, gt, ocr = (line.locator(part).bounding_box() for part in ("img", ".gt", ".ocr"))
    assert image["y"] + image["height"] <= gt["y"] < ocr["y"]
    assert line.locator("img").evaluate("image => image.naturalWidth > 3 * image.naturalHeight")
    assert tab.locator("#page-view img").count() == tab.locator("#page-view .line").count()
    tab.locator("#page-list th", has_text="Page").click()
    assert listed_pages(tab) == ["0001", "0002", "0003"]
    tab.locator("[data-gt=e]").click()
    expect(tab.locator("#instances del.sought").first).to_have_text("e")
    tab.locator("#instances .link").first.click()
    expect(tab.locator("#page-view h3")).to_contain_text("0001")
    tab.locator("#systems button").last.click()
    expect(tab.locator(".cards:visible b").first).to_have_text("0.00%")
    expect(tab.locator("#page-view del")).to_have_count(0)


def test_rows_stay_in_step_and_lines_stay_apart(report, write):
    write({"gt.txt": "modern 𝔞 words x\nlost line\nlast", "ocr.txt": "rnodern 𝔞 wds y\nlast"})
    tab = report("gt.txt", "ocr.txt")
    rows = [text.replace("⏎", "").replace("␣", " ") for text in tab.locator("#page-view .gt").all_inner_texts()]
    assert rows == ["modern 𝔞 words x", "lost line", "last"]
    first = tab.locator("#page-view .line").first
    truth, read = (first.locator(tag).last.bounding_box() for tag in ("del", "ins"))
    assert truth["x"] == pytest.approx(read["x"], abs=1)


def test_hidden_characters_can_be_identified(report, write):
    write({"gt.txt": "a\uf502b c\u00add e\U000f0000", "ocr.txt": "ab cd e"})
    tab = report("gt.txt", "ocr.txt")
    assert tab.locator("#page-view .gt").inner_text() == "achb cU+00ADd eU+F0000"
    assert tab.locator("#page-view .gt .spelled").get_attribute("title") == "U+F502 private use, stands for ch"
    assert "U+F502" in tab.locator("#confusions").inner_text()


def test_right_to_left_starts_at_the_right(report, write):
    write({"gt.txt": "שלום עולם טוב", "ocr.txt": "סלום עולם טוכ"})
    first, last = (mark.bounding_box() for mark in report("gt.txt", "ocr.txt").locator("#page-view del").all())
    assert first["x"] > last["x"] > 800


def test_text_stays_text(report, write):
    markup = '</script><img src=x onerror=alert(1)><!-- {title} "'
    name = '<img src=x onerror=alert(1)>"'
    write({f"gt/{name}.txt": f"a {markup}", f"{name}/{name}.txt": f"{markup} b", f"{name}/<i>.txt": ""})
    tab = report("gt", name, "gt")
    assert markup in tab.locator("#page-view .gt").inner_text()
    assert listed_pages(tab) == [name]
    assert tab.locator("img, main i").count() == 0


def test_line_files_show_their_images(report, write, assets):
    from PIL import Image

    write({"lines/x.gt.txt": "abc", "lines/x.frk.txt": "abd"})
    Image.new("L", (300, 40)).save("lines/x.bin.png")
    assert report("lines", "lines").locator("#page-view img").evaluate("image => image.naturalWidth") == 300


def test_many_pages_are_loaded_from_a_folder_on_demand(report, write, monkeypatch):
    monkeypatch.setattr(html, "PART_SIZE", 5000)
    rows = [f"page number {number}" for number in range(1, 1202)]
    write(
        {
            "gt.tsv": "\n".join(rows),
            "ocr.tsv": "\n".join(rows).replace("number 777", "nunber 777"),
            "report_files/pages-999.js": "",
        }
    )
    tab = report("gt.tsv", "ocr.tsv")
    assert "number 777" not in Path("report.html").read_text().split("part-index")[1]
    assert not Path("report_files/pages-999.js").exists()
    assert tab.locator("script[src]").count() == 1
    expect(tab.locator("#page-view .ocr")).to_have_text("page nunber 777")
    tab.locator("#page-list input").fill("1201")
    tab.locator("#page-list .link").click()
    expect(tab.locator("#page-view .gt")).to_have_text("page number 1201")


def test_whiskers_fit_into_their_plot(browser, tmp_path):
    series = Series("CER", [(1, 0.1), (20, 0.05)], intervals=[(0.05, 0.3), (0.04, 0.06)])
    plot = Plot("Curve", "Pages", "CER", [series], logarithmic=True)
    html.write_sections(tmp_path / "curve.html", "Curve", "", [Section("curve", "Curve", [plot])])
    tab = browser.new_page()
    tab.goto((tmp_path / "curve.html").as_uri())
    assert {"30%", "2", "50", "100"} <= set(tab.locator("svg text").all_text_contents())
    long, short = (line.evaluate("line => line.getBBox().height") for line in tab.locator(".whisker").all())
    assert long / short == pytest.approx(0.25 / 0.02, rel=0.02)
