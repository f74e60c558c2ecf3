"""The acceptance test: its rule, its sample, and a test from the first key to the record."""

from collections import Counter

import pytest
from lxml import html
from playwright.sync_api import expect
from scipy.stats import binom, binomtest
from workspaces import GT, files_of, replace_in, texts

from ocrd_eval.errors import InputError
from ocrd_eval.formats import read_page
from ocrd_eval.review.acceptance import AcceptanceTest, interval, needed
from ocrd_eval.review.proofreading import LineEdit, save_line
from ocrd_eval.review.shelf import Shelf


def test_500_characters_follow_the_table_and_others_the_binomial():
    assert [needed(500, claim) for claim in (95, 96, 97, 98, 99)] == [485, 489, 493, 496, 499]
    for size, claim in [(100, 95), (501, 98), (500, 97.5), (1000, 99), (5000, 99.9), (368, 99), (10, 5)]:
        least = needed(size, claim)
        assert binom.sf(least - 1, size, claim / 100) <= 0.025 < binom.sf(least - 2, size, claim / 100)
    with pytest.raises(InputError, match="--sample 368 or more"):
        needed(367, 99)
    for right in (0, 493, 500):
        assert interval(right, 500) == pytest.approx(tuple(binomtest(right, 500).proportion_ci()))


def test_characters_are_drawn_evenly_and_also_where_text_is_missing(workspace):
    replace_in(workspace / "mets.xml", '<mets:fptr FILEID="OCR_PHYS_0003"/>', "")
    draw = AcceptanceTest.open(Shelf(workspace), 500, 97, seed=1).draw
    sizes = {page: len("".join(text.split())) for page, text in texts(workspace, GT).items()}
    assert draw.characters == pytest.approx(sum(sizes.values()), rel=0.1)
    drawn = Counter(place.page for place in draw.places[:500])
    assert all(drawn[page] / 500 == pytest.approx(size / sum(sizes.values()), abs=0.06) for page, size in sizes.items())
    lost = read_page(files_of(workspace, GT)["PHYS_0002"]).lines[-1].box
    for place in draw.places:
        in_lost_line = place.page == "PHYS_0002" and lost.top <= (place.box[1] + place.box[3]) / 2 <= lost.bottom
        assert bool(place.text) != (in_lost_line or place.page == "PHYS_0003")


def test_a_test_is_resumed_until_its_text_has_changed(workspace):
    def opened(seed=None):
        return AcceptanceTest.open(Shelf(workspace), 6, 50, seed)

    test = opened()
    test.judge(0, "wrong")
    test.judge(0, "right")  # from a tab that was left behind
    first = read_page(files_of(workspace, "OCR")["PHYS_0001"]).lines[0]
    save_line(Shelf(workspace).book(""), LineEdit("", "PHYS_0001", first.points, "proofread", None))
    assert opened().draw == test.draw and opened().progression().judgements == ["wrong"]
    for number in range(1, 6):
        test.judge(number, "right")
    assert test.verdict().startswith("Not passed") and "5 of 6" in test.record.read_text()
    again = opened(test.draw.seed)
    assert again.draw.earlier == 1 and not again.progression().judgements
    assert [place.box for place in again.draw.places] == [place.box for place in test.draw.places]


def test_the_record_of_a_shelf_names_its_books(workspace, tmp_path):
    test = AcceptanceTest.open(Shelf(tmp_path), 6, 50, seed=1)
    for number, judgement in enumerate(["skip", "wrong", *["right"] * 5]):
        test.judge(number, judgement)
    cells = html.parse(test.record).xpath("//*[@id='books']//td")
    assert [cell.text_content() for cell in cells] == [workspace.name, "3", "5", "1"]


def test_one_key_for_each_character_and_a_record(review, tab, workspace):
    def press(key, then):
        tab.keyboard.press(key)
        expect(tab.locator("main h2")).to_contain_text(then)

    arguments = workspace, "--group", GT, "--sample", 6, "--claim", "50%", "--seed", 7
    tab.goto((server := review(*arguments)).address)
    expect(tab.locator("main h2")).to_contain_text("1 of 6")
    press("y", "2 of 6")
    press("n", "3 of 6")
    press("Backspace", "2 of 6")
    with tab.expect_response(lambda response: "/api/test" in response.url):
        tab.keyboard.press("s")
    server.kill()
    tab.goto(review(*arguments).address)
    expect(tab.locator("main h2")).to_contain_text("2 of 6")
    for then in ("3 of 6", "4 of 6", "5 of 6", "6 of 6", "finished"):
        press("y", then)
    tab.keyboard.press("Enter")
    expect(tab.locator("#verdict")).to_contain_text("Passed: the sample confirms an accuracy of 50%. 6 of 6")
    expect(tab.locator("#verdict")).to_contain_text("54.1% to 100.0%")
    expect(tab.locator("tr", has_text="Seed")).to_have_text("Seed7")
    expect(tab.locator("tr", has_text="no characters")).to_contain_text("1, each replaced")
    assert (workspace / "acceptance-1.html").exists()
