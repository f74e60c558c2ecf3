"""Proofreading in a real browser."""

import pytest
from playwright.sync_api import expect
from workspaces import GT, assert_valid, files_of, replace_in

from ocrd_eval.formats import read_page
from ocrd_eval.formats.proofread import read_proofs

PAGE = "PHYS_0002"


@pytest.fixture
def truth(workspace):
    return read_page(files_of(workspace, GT)[PAGE]).lines


def open_page(tab, server):
    tab.goto(f"{server.address}#page?page={PAGE}")
    expect(tab.locator(".palette button").first).to_be_visible()
    return tab


def press(tab, *keys):
    for key in keys:
        tab.keyboard.press(key)


def saved(tab, workspace):
    expect(tab.locator("#saved")).to_have_text("Saved")
    return read_proofs(files_of(workspace, "PROOFREAD")[PAGE])


def test_by_keyboard_alone(review, tab, workspace, truth):
    tab.goto(review(workspace).address)
    expect(tab.locator("tbody a")).to_have_text([PAGE, "PHYS_0001", "PHYS_0003"])
    press(tab, "Enter")
    expect(tab.locator(".palette button").first).to_be_visible()
    line = tab.locator("textarea:focus")
    press(tab, "Enter", "Tab", "Control+1")
    expect(line).to_have_value(truth[1].text)
    press(tab, "Enter", "Control+d", "Home", "Alt+1", "F2", "r", "Enter", "Enter")
    proofs = saved(tab, workspace)
    first, *_ = truth[3].text.split()
    assert [each.text for each in proofs.lines] == [
        truth[0].text,
        truth[1].text,
        "ſꝛ" + truth[3].text.replace(first, f"{first}x", 1),
    ]
    assert [each.points for each in proofs.removed] == [truth[2].points]

    press(tab, "PageDown")
    expect(tab.locator("#path")).to_contain_text("PHYS_0001")
    press(tab, "Control+z")
    expect(tab.locator("#path")).to_contain_text(PAGE)
    press(tab, *["Control+z"] * 3)
    proofs = saved(tab, workspace)
    assert (len(proofs.lines), proofs.removed) == (2, [])

    press(tab, *["ArrowDown"] * len(truth), "Control+i", "ArrowDown", "Shift+ArrowLeft", "Enter")
    tab.keyboard.type("<b>missed</b>")
    press(tab, "Enter")
    drawn = saved(tab, workspace).lines[-1]
    assert drawn.text == "<b>missed</b>" and drawn.box.top > truth[-2].box.bottom
    assert_valid(workspace)
    tab.reload()
    expect(line).to_have_value("<b>missed</b>")
    press(tab, "Control+d")
    assert len(saved(tab, workspace).lines) == 2
    expect(tab.locator(".row")).to_have_count(len(truth) - 1)
    press(tab, "Escape")
    expect(tab.locator("tbody tr:focus-within td").last).to_have_text("2")


def test_scan_and_text_find_each_other_and_the_mouse_draws(review, tab, workspace, truth):
    open_page(tab, review(workspace))
    tab.locator(".scan .doubts polygon").nth(1).click()
    selected = tab.locator("textarea:focus").evaluate("own => own.value.slice(own.selectionStart, own.selectionEnd)")
    assert selected == truth[3].text.split()[0] + "x"
    tab.locator(".row .crop").nth(5).click()
    expect(tab.locator(".scan .chosen")).to_have_attribute("points", truth[5].points)
    tab.get_by_text("Draw a line").click()
    to_screen = "(svg, [x, y]) => new DOMPoint(x, y).matrixTransform(svg.getScreenCTM()).toJSON()"
    for corner, button in [(truth[-1].box[:2], tab.mouse.down), (truth[-1].box[2:], tab.mouse.up)]:
        point = tab.locator(".scan > svg").evaluate(to_screen, list(corner))
        tab.mouse.move(point["x"], point["y"])
        button()
    tab.keyboard.type("missed\n")
    assert saved(tab, workspace).lines[0].box == pytest.approx(truth[-1].box, abs=4)


def test_a_second_tab_and_a_crash_lose_nothing(review, tab, workspace, truth):
    server = review(workspace)
    other = open_page(tab.context.new_page(), server)
    open_page(tab, server).locator("textarea:focus").fill("first")
    press(tab, "Enter")
    saved(tab, workspace)
    other.locator("textarea").first.fill("second")
    press(other, "Enter")
    expect(other.locator("#message")).to_contain_text("Another tab has confirmed it as “first”")
    expect(other.locator(".row.changed textarea")).to_have_value("second")
    assert saved(tab, workspace).lines[0].text == "first"

    server.kill()
    tab.locator("textarea:focus").fill("while away")
    press(tab, "Enter")
    tab.locator("textarea:focus").fill("only typed")
    expect(tab.locator("#message")).to_contain_text("1 change not saved yet")
    open_page(other, review(workspace, "--port", server.port))
    assert [line.text for line in saved(tab, workspace).lines] == ["first", "while away"]
    expect(other.locator("textarea").nth(2)).to_have_value("only typed")


def test_right_to_left_a_failed_page_and_a_narrow_window(review, tab, workspace):
    tab.set_viewport_size({"width": 390, "height": 800})
    replace_in(files_of(workspace, "OCR")["PHYS_0001"], "</PcGts>", "")
    line = open_page(tab, review(workspace)).locator("textarea").first
    line.fill("שלום עולם 12")
    press(tab, "Enter")
    expect(line).to_have_css("direction", "rtl")
    [confirmed] = saved(tab, workspace).lines
    assert (confirmed.text, confirmed.right_to_left) == ("שלום עולם 12", True)
    assert tab.evaluate("[document.body, main].every((each) => each.scrollWidth <= 390)")
    press(tab, "Escape")
    expect(tab.locator("tbody tr").first).to_contain_text("OCR_PHYS_0001.xml")
    tab.locator("tbody a").first.click()
    expect(tab.locator(".warning")).to_contain_text("OCR_PHYS_0001.xml")
    press(tab, "PageDown")
    expect(line).to_have_value("שלום עולם 12")
