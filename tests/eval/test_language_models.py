"""What vision-language models write: reflowed text, their typical failures, and tables."""

from pathlib import Path

import pandas
import pytest
from apted import APTED, Config
from hypothesis import given
from hypothesis import strategies as st
from rapidfuzz.distance import Levenshtein

from ocrd_eval import InputError, Result, cer, compare, merge, read_page
from ocrd_eval.evaluation import failures, tree_distance
from ocrd_eval.evaluation.reflow import without_line_ends
from ocrd_eval.evaluation.tree_distance import Node, teds
from ocrd_eval.normalization import load_profile
from ocrd_eval.report.terminal import summary

LINES = [
    "The ferry left the harbour soon after seven,",
    "while gulls quarrelled over yesterday's catch.",
    "Nobody on board expected fog before midnight,",
    "yet it rolled in thick as wool from Jutland.",
    "Our captain dropped anchor and lit his pipe.",
]
STORY = "Certainly! Here is a faithful transcription of your image, in Markdown."


def failed(*read, truth=LINES):
    found = compare(["\n".join(truth)], ["\n".join(read)], details=True).systems[0].measures.failures
    return {name: found[name] for name in ("invented", "repeated", "left_out", "modernized") if found[name] != 0}


@pytest.mark.parametrize("reflowed_side", [0, 1])
def test_reflowed_text_also_gets_the_rate_without_line_ends(reflowed_side):
    sides = ["Die Ver-\nbindung iſt\nnicht mehr\nda", "Die Verbindung ist nicht mehr da"]
    gt, ocr = sides[reflowed_side], sides[1 - reflowed_side]
    result = compare([gt], [ocr])
    assert result.systems[0].counts.reflowed.rate == cer(gt, ocr, "dehyphenate+one-line") == 1 / 32
    assert "Without line ends and hyphenation there, the CER is 3.12%" in summary(result)


def test_a_faultless_reflowed_system_is_not_called_worse(tmp_path):
    truths = ["\n".join(LINES)] * 12
    lined, reflowed = [truth[1:] for truth in truths], [truth.replace("\n", " ") for truth in truths]
    result = compare(truths, lined, reflowed, table=tmp_path / "table.md")
    assert "not comparable" in summary(result) and "not comparable" in result._repr_html_()
    assert "dehyphenate+one-line" in (tmp_path / "table.md").read_text()
    assert "B is better" in summary(compare(truths, lined, reflowed, profile="dehyphenate+one-line"))


def test_the_summary_says_when_the_order_hides_a_good_reading():
    assert "the CER is 0.00%" in summary(compare(["\n".join(LINES)], ["\n".join(LINES[::-1])], details=True))


def test_series_are_paired_by_their_index():
    truth, read = pandas.Series({"a": "Haus", "b": "Hof"}), pandas.Series({"b": "Hof", "a": "Hans"})
    assert pandas.DataFrame(compare(truth, read).rows()).set_index("page").character_errors.to_dict() == {
        "a": 1,
        "b": 0,
    }
    assert compare(pandas.Series(["Haus"]), ["Hans"]).systems[0].total.characters.errors == 1
    with pytest.raises(ValueError, match="differ in their index"):
        cer(truth, read)


@given(st.lists(st.sampled_from(["ab", "C", "uͤ", "1", " ", "\n", "-\n", "⸗\n", "¬\n"])).map("".join))
def test_line_ends_go_as_the_profiles_have_it(text):
    text = load_profile("default").apply(text)
    assert without_line_ends(text) == load_profile("dehyphenate+one-line").apply(text)


def test_lost_lines_are_not_reflowed_ones():
    assert compare(["\n".join(LINES)], ["\n".join(LINES[:2])]).systems[0].counts.reflowed is None


@pytest.mark.parametrize(
    ("read", "expected"),
    [
        ([STORY, *LINES], {"invented": len(STORY) + 1}),
        ([*LINES, *LINES[-1:] * 20], {"repeated": 20 * 45}),
        ([*LINES[:2], LINES[1], *LINES[2:]], {"repeated": 47}),
        ([*LINES[:2], "and so on " * 30, *LINES[2:]], {"repeated": 300}),
        ([LINES[0], *LINES[3:]], {"left_out": 93}),
        ([LINES[0], STORY, *LINES[3:]], {"invented": len(STORY), "left_out": 92}),
        ([*LINES[:2], *LINES[1:2] * 9], {"repeated": 9 * 47, "left_out": 136}),
        ([*LINES[3:], *LINES[:3]], {}),
        ([line.replace("e", "c").replace("o", "0").replace("i", "l") for line in LINES], {}),
        ([" ".join(LINES)], {}),
    ],
)
def test_blocks_are_told_from_misreading_and_wrong_order(read, expected):
    assert failed(*read) == pytest.approx(expected, abs=6)


@pytest.mark.parametrize(
    ("gt", "ocr", "modernized"),
    [
        ("vnd iſt fuͤr jhn", "und ist für ihn", 4),
        ("vnnd bey dem Theil auff daß", "und bei dem Teil auf dass", 7),
        ("Waſſer haue", "Wassor have", 3),
        ("iſt vnd all", "ift nnd al", 0),
        ("und ist dass", "vnd iſt daß", 0),
        ("ﬁnden", "finden", 0),
        ("il auoit", "il avait", 2),
    ],
)
def test_modernized_spelling_is_told_from_misreading(gt, ocr, modernized):
    assert failed(ocr, truth=[gt]).get("modernized", 0) == modernized


def test_past_its_limit_a_measure_is_null(monkeypatch):
    monkeypatch.setattr(failures, "MAX_SEARCH", 10)
    assert failed(STORY) == dict.fromkeys(("invented", "repeated", "left_out"))


def test_markdown_gets_its_failures_named_in_every_report(write):
    write({"gt/1.txt": "\n".join(LINES), "ocr/1.md": "\n\n".join([f"# {STORY}", *LINES])})
    write({"gt/2.txt": "vnd", "ocr/2.md": "und"})
    result = compare("gt", "ocr", json="r.json", csv="r.csv", html="r.html")
    assert [(row["failures_invented"], row["failures_modernized"]) for row in result.rows()] == [(72, 0), (0, 1)]
    assert "vnd → und" in summary(compare("gt", "ocr")) and "vnd → und" in Path("r.html").read_text()
    assert "failures_invented" in Path("r.csv").read_text()
    assert Result.load("r.json").rows() == result.rows() == merge("r.json").rows()


def test_markdown_in_a_text_file_is_pointed_out(write):
    write({"gt.txt": "a b c", "ocr.txt": "a **b** c"})
    assert "looks like Markdown" in summary(compare("gt.txt", "ocr.txt"))


def html_table(*rows):
    return (
        "<table>" + "".join("<tr>" + "".join(f"<td>{cell}</td>" for cell in row) + "</tr>" for row in rows) + "</table>"
    )


def tables(write, gt, ocr):
    write(dict([gt, ocr]))
    return compare(gt[0], ocr[0], details=True).systems[0].measures.tables


def test_the_score_that_the_authors_of_teds_publish(write):
    """Their demo has a bold head and five rows. Only the lengths of the four wrong cells matter."""

    def table(name, features, second, third):
        head = f"<thead><tr><td><b>{name}</b></td><td><b>{features}</b></td></tr></thead>"
        body = html_table(*[(cell, "text") for cell in ("first", second, third, "fourth", "fifth")])
        return body.replace("<table>", f"<table>{head}<tbody>").replace("</table>", "</tbody></table>")

    truth = table("a" * 17, "b" * 16, "c" * 10, "d" * 12)
    found = tables(write, ("gt.html", truth), ("ocr.md", table("a" * 14, "b" * 15, "c" * 9 + "x", "d" * 10 + "xx")))
    assert found.teds_with_tags == pytest.approx(0.9781765018607124)
    assert found.teds == pytest.approx(1 - (3 / 17 + 1 / 16 + 1 / 10 + 2 / 12) / 18)
    assert (found.teds_structure, found.correct_cells, found.cells) == (1, 8, 12)


class Costs(Config):
    def rename(self, one, other):
        return 1 if one.label != other.label else Levenshtein.normalized_distance(one.content, other.content)

    def children(self, node):
        return node.children


def size(node):
    return 1 + sum(map(size, node.children))


leaves = st.tuples(st.sampled_from("xy"), st.text("ab", max_size=3)).map(lambda leaf: Node(*leaf))
nodes = st.recursive(
    leaves, lambda inner: st.lists(inner, max_size=4).map(lambda below: Node("r", "", below)), max_leaves=9
)
trees = st.lists(nodes, min_size=1, max_size=4).map(lambda rows: Node("table", "", rows))


@given(trees, trees)
def test_the_tree_distance_is_that_of_apted(one, other):
    expected = 1 - APTED(one, other, Costs()).compute_edit_distance() / (max(size(one), size(other)) - 1)
    assert teds(one, other) == pytest.approx(max(0, expected), abs=1e-8)


CELLS = [("Year", 0, 0), ("Ships", 0, 1), ("1799", 1, 0), ("1800", 2, 0), ("12", 2, 1)]


def page_table(numbered):
    def cell(text, row, column):
        x, y = 100 * column, 50 * row
        role = f'<Roles><TableCellRole rowIndex="{row}" columnIndex="{column}"/></Roles>' * numbered
        return (
            f'<TextRegion id="c{row}{column}"><Coords points="{x},{y} {x + 90},{y + 40}"/>{role}'
            f"<TextEquiv><Unicode>{text}</Unicode></TextEquiv></TextRegion>"
        )

    cells = "".join(cell(*each) for each in CELLS)
    return f'<PcGts><Page><TableRegion id="t"><Coords points="0,0 200,150"/>{cells}</TableRegion></Page></PcGts>'


def alto_table():
    blocks = "".join(
        f'<TextBlock ID="c{row}{column}" HPOS="{100 * column}" VPOS="{50 * row}" WIDTH="90" HEIGHT="40">'
        f'<TextLine><String CONTENT="{text}"/></TextLine></TextBlock>'
        for text, row, column in CELLS
    )
    return f'<alto><Layout><Page><ComposedBlock ID="t" TYPE="table">{blocks}</ComposedBlock></Page></Layout></alto>'


@pytest.mark.parametrize(
    "gt",
    [
        ("gt.xml", page_table(numbered=True)),
        ("gt.xml", page_table(numbered=False)),
        ("gt.xml", alto_table()),
        ("gt.html", html_table(("Year", "Ships"), ("1799", ""), ("1800", "12"))),
    ],
    ids=["PAGE", "PAGE without roles", "ALTO", "HTML"],
)
def test_a_table_is_the_same_in_every_format(write, gt):
    right = tables(write, gt, ("ocr.md", "| Year | **Ships** |\n|--|--|\n| 1799 | |\n| 1800 | 12 |"))
    assert (right.teds, right.correct_share, right.teds_with_tags) == (1, 1, None)
    short = tables(write, gt, ("ocr.md", "| | |\n|--|--|\n| Year | Ships |\n| 1800 | 17 |"))
    assert (short.teds, short.teds_structure, short.correct_cells) == pytest.approx((1 - 3.5 / 9, 1 - 3 / 9, 3))
    assert tables(write, gt, ("ocr.txt", "Year Ships")).teds == 0


def test_tables_pair_by_their_text_and_too_large_ones_have_no_teds(write, monkeypatch):
    first, second = html_table(("one", "two")), html_table(("1799",), ("1800",))
    found = tables(write, ("gt.html", first + second), ("ocr.html", second))
    assert (found.true, found.found, found.teds) == (2, 1, 0.5)
    monkeypatch.setattr(tree_distance, "MAX_NODE_PAIRS", 10)
    assert tables(write, ("gt.html", first), ("ocr.html", second)).teds is None


@pytest.mark.parametrize(
    "answer",
    [
        "# Ships\n\nYear 1771",
        "```markdown\nShips\nYear 1771\n```",
        "**Ships**\n\nYear 1771",
        "| Ships |\n|---|\n| Year 1771 |",
        "Ships\n\n![a ship](1.png)\n\nYear 1771",
        "<table><tr><td>Ships</td></tr><tr><td>Year 1771</td></tr></table>",
        "<html><body><p>Ships</p><p>Year\n1771</p></body></html>",
    ],
)
def test_markup_in_memory_is_not_text(answer):
    system = compare(["Ships\nYear 1771", "so"], [answer, "*so*"]).systems[0]
    assert system.total.characters.errors == 0 and system.measures


def test_a_stray_mark_does_not_make_a_system_markdown():
    texts = ["# a speck", *["* a note\n1) 2 ** 3 < 9"] * 10]
    assert compare(texts, texts).systems[0].total.characters.reference == sum(map(len, texts))


def test_lists_hold_files_as_paths_and_not_as_names(write):
    write({"gt.txt": "Haus", "ocr.md": "# Hans"})
    assert compare([Path("gt.txt")], [Path("ocr.md")]).systems[0].total.characters.rate == 0.25
    with pytest.raises(InputError, match="names of files"):
        compare(["gt.txt"], ["ocr.md"])


def test_error_rates_take_pages_and_refuse_what_is_no_text(write):
    write({"ocr.md": "# Hans"})
    assert cer("Haus", read_page("ocr.md")) == 0.25
    for wrong in ({"p": "Hans"}, [None], Path("ocr.md")):
        with pytest.raises(InputError):
            cer(["Haus"], wrong)


def test_a_notebook_shows_the_warnings():
    assert "far shorter than the OCR" in compare(LINES[:1], ["\n".join(LINES)])._repr_html_()


def test_failures_are_set_against_the_length_of_the_truth():
    result = compare(["\n".join(LINES)], ["\n".join([*LINES, *LINES[-1:] * 20])], details=True)
    share = 20 * 45 / len("\n".join(LINES))
    assert f"{share:.1%}" in next(line for line in summary(result).split("\n") if "as in a loop" in line)


@pytest.mark.parametrize("number", ["- 12 -", "<page_number>- 12 -</page_number>"])
def test_page_numbers_are_read_as_printed(write, number):
    write({"ocr.md": f"{number}\n\n- an item"})
    assert read_page("ocr.md").text == "- 12 -\nan item"


def test_ligatures_in_private_use_are_pointed_out():
    assert "--profile ocrd-level2" in summary(compare(["ni\uf502t"] * 5, ["nicht"] * 5))
    assert "--profile ocrd" not in summary(compare(["nicht"] * 5, ["ni\uf502t"] * 5))


def test_a_system_without_failures_has_no_empty_section(tmp_path):
    truth = ["\n".join(LINES)]
    compare(truth, truth, [f"{STORY}\n{truth[0]}"], names=["right", "wordy"], html=tmp_path / "report.html")
    report = (tmp_path / "report.html").read_text()
    assert "nothing to show for right" in report and "nothing to show for wordy" not in report
