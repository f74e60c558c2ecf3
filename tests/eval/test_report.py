"""The HTML report in a real browser."""

from pathlib import Path

import pytest
from PIL import Image
from playwright.sync_api import expect

from ocrd_eval import compare, estimate, merge
from ocrd_eval.formats import read_text
from ocrd_eval.report import html
from ocrd_eval.report.blocks import Plot, Section, Series


@pytest.fixture
def report(browser):
    """Compares and opens the report, which must need no network and raise no error."""
    tab = browser.new_page(offline=True)
    tab.set_default_timeout(120_000)
    problems = []
    tab.on("pageerror", problems.append)
    tab.on("dialog", problems.append)
    tab.on(
        "request", lambda request: request.url.startswith(("file:", "data:", "blob:")) or problems.append(request.url)
    )

    expect.set_options(timeout=120_000)

    def open_report(*arguments, verb=compare, **options):
        verb(*arguments, html="report.html", **options)
        tab.goto(Path("report.html").resolve().as_uri())
        tab.wait_for_selector(".panel .line, #page-view .note")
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
    image, gt, ocr = (line.locator(part).bounding_box() for part in (".crop", ".gt", ".ocr"))
    assert image["y"] + image["height"] <= gt["y"] < ocr["y"]
    assert image["width"] > 3 * image["height"]
    assert tab.locator("#page-view .crop").count() == tab.locator("#page-view .line").count()
    tab.locator("#page-list th button", has_text="Page").press("Enter")
    assert listed_pages(tab) == ["0001", "0002", "0003"]
    tab.locator("[data-gt=e]").click()
    expect(tab.locator("#instances del.sought").first).to_have_text("e")
    tab.locator("#instances .link").first.click()
    expect(tab.locator("#page-view h3")).to_contain_text("0001")
    tab.locator("#systems button").last.click()
    expect(tab.locator(".cards:visible b").first).to_have_text("0.00%")
    expect(tab.locator("#page-view del")).to_have_count(0)


@pytest.fixture
def scanned(write, page_xml):
    """Writes pages, given by name and lines, beside a blank scan."""

    def write_pages(pages, size=1000):
        Image.new("L", (size, size), 255).save("scan.png")
        write({f"{name}.xml": page_xml(*lines, size=size) for name, lines in pages.items()})

    return write_pages


def row(text, top, left=10, right=400, *more):
    return text, (left, top, right, top + 30), *more


def in_sight(tab, selector):
    expect(tab.locator(selector)).to_be_in_viewport(ratio=0.9)


def test_lines_are_labelled_by_cause_beside_both_layouts(report, scanned):
    left, right, lost, late = row("left half", 10), row("right half", 10, 500, 900), row("lost", 60), row("late", 110)
    exact, sideways = [row("same", 160), row("also the same", 210)], ("in the margin", (950, 300, 980, 800))
    read = [row("left half right half", 10, 10, 900), *exact, sideways, late, row("speck", 900)]
    scanned({"gt/1": [left, lost, late, *exact, sideways, right], "ocr/1": read})
    tab = report("gt", "ocr")
    assert tab.locator("#page-view .kind").all_inner_texts() == ["merged", "missed", "moved", "spurious"]
    expect(tab.locator(".causes")).to_contain_text("from wrong lines")
    assert [tab.locator(f"#page-view g.{side} polygon").count() for side in ("truth", "ocr")] == [7, 6]
    exact_lines = tab.locator(".cards > div", has_text="Exact lines").locator("small").inner_text()
    assert exact_lines == f"{tab.locator('#page-view .line.exact').count()} of 7"
    assert tab.locator("#page-view .line", has_text="margin").locator(".crop").bounding_box()["width"] > 300
    tab.locator("#page-view g.truth polygon").nth(2).click()
    expect(tab.locator("#page-view .line.chosen")).to_contain_text("lost")


def test_the_address_holds_the_place_among_three_systems(report, scanned):
    def page(odd="cat", every="word"):
        return [
            row(f"{every if number % 2 else 'word'} {odd if number == 40 else 'dog'}", 40 * number)
            for number in range(60)
        ]

    readings = {"gt": page(), "a": page("cot", "w0rd"), "b": page(every="wo"), "c": page()}
    scanned(
        {f"{name}/{at}": lines if at == 2 else page()[:at] for name, lines in readings.items() for at in (1, 2, 3)},
        2500,
    )
    Path("c/3.xml").write_text("<PcGts")
    tab = report("gt", "a", "b", "c")
    expect(tab.locator("#failed")).to_contain_text("3.xml")
    tab.locator("#page-view input").check()
    tab.locator("[data-gt=a]").press("Enter")
    tab.locator("#instances .link").press("Enter")
    in_sight(tab, "#page-view .line.chosen:has(del.sought)")
    assert {"page=2", "line=41"} <= set(tab.url.split("?")[1].split("&"))
    tab.locator("#systems button", has_text="b").click()
    for step in (lambda: None, tab.reload):
        step()
        expect(tab.locator("#page-view h3")).to_contain_text("2 · b")
        in_sight(tab, "#page-view .line.chosen:has-text('cat')")
    tab.go_back()
    expect(tab.locator("#page-view h3")).to_contain_text("2 · a")
    tab.locator("#page-list td .link").last.press("Enter")
    expect(tab.locator("#page-view h3")).to_contain_text("1 · a")
    expect(tab.locator("#page-list td .link").last).to_be_focused()

    tab.set_viewport_size({"width": 390, "height": 700})
    tab.locator("nav a", has_text="Confusions").click()
    in_sight(tab, "#confusions h2")
    menu, heading = (tab.locator(part).bounding_box() for part in ("nav", "#confusions h2"))
    assert menu["y"] + menu["height"] <= heading["y"] and tab.evaluate("document.body.scrollWidth") <= 390
    tab.go_back(), tab.go_back()
    tab.emulate_media(media="print")
    expect(tab.locator("header")).to_contain_text("System: a", use_inner_text=True)
    expect(tab.locator("#page-view ins").first).to_have_css("border-bottom-style", "dotted")


def test_a_shelf_starts_with_its_worst_book(report, write):
    write({"gt/good/1.txt": "abcd", "gt/bad/1.txt": "abcd", "ocr/good/1.txt": "abcx", "ocr/bad/1.txt": "axxx"})
    compare("gt", "ocr", json="saved.json")
    tab = report("saved.json", verb=merge)
    assert tab.locator("section").first.locator(".link").all_inner_texts() == ["bad", "good"]
    tab.locator("[data-book=good]").press("Enter")
    expect(tab.locator("#page-view h3")).to_contain_text("good/1")
    assert listed_pages(tab) == ["1"]


def test_without_truth_the_worst_page_shows_its_scan_and_doubts(report, scanned):
    sure, unsure = (row("one two", 10, 10, 400, "paragraph", (0.99, second)) for second in (0.99, 0.2))
    scanned({"ocr/1": [sure], "ocr/2": [sure, unsure]})
    tab = report("ocr", verb=estimate)
    expect(tab.locator("#estimate-view h3")).to_contain_text("2 · estimated CER")
    assert tab.locator("#estimate-view .line mark").all_inner_texts() == ["two"]
    assert tab.locator("#estimate-view .scan g.doubts polygon").count() == 1


def test_only_the_worst_pages_get_scans_unless_told(report, scanned, monkeypatch):
    monkeypatch.setattr(html, "LINES_WITH_SCANS", 1)
    scanned({"gt/1": [row("abc", 10)], "gt/2": [row("abc", 10)], "ocr/1": [row("abx", 10)], "ocr/2": [row("x", 10)]})
    for images, scans in ((None, 0), (2, 1)):
        tab = report("gt", "ocr", images=images)
        assert tab.locator("#page-view .scan").count() == 1
        tab.locator("#page-list td .link").last.click()
        expect(tab.locator("#page-view h3")).to_contain_text("1 · ocr")
        assert tab.locator("#page-view .scan").count() == scans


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
    write({"lines/x.gt.txt": "abc", "lines/x.frk.txt": "abd"})
    Image.new("L", (300, 40)).save("lines/x.bin.png")
    assert report("lines", "lines").locator("#page-view .crop").get_attribute("viewBox") == "0 0 300 40"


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
    tab.locator("#page-list td .link").click()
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
