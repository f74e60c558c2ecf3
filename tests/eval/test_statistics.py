import statistics

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from ocrd_eval import InputError, compare
from ocrd_eval.evaluation import resampling
from ocrd_eval.evaluation.counts import Moments
from ocrd_eval.report.terminal import summary

rates = st.lists(st.floats(0, 10), max_size=20)


@given(rates, rates)
def test_moments_merge(first, second):
    merged, values = Moments.of(first).merged(Moments.of(second)), first + second
    if len(values) > 1:
        assert merged.mean == pytest.approx(statistics.mean(values))
        assert merged.standard_deviation == pytest.approx(statistics.stdev(values), abs=1e-9)


def test_against_known_values():
    assert resampling.sign_flip_tests(np.array([[1.0, 2, 3, 4, 5], [0, 0, 0, 0, 0]])) == [2 / 32, 1]
    assert resampling.holm([0.01, 0.04, 0.03]) == pytest.approx([0.03, 0.06, 0.06])
    x, y = [1, 2, 2, 5, 9, 12], [3, 1, 4, 4, 8, 7]
    assert resampling.rank_correlation(x, y)[0] == pytest.approx(stats.spearmanr(x, y).statistic)


@pytest.mark.parametrize("signed", [False, True])
def test_no_interval_below_six_units_and_none_of_zero_width(signed):
    assert resampling.ratio_intervals(np.ones((1, 6)), np.array([0.0, *[1000] * 5]), signed) == [None]
    for errors in (0.0, 20.0):
        [(low, high)] = resampling.ratio_intervals(np.full((1, 6), errors), np.full(6, 1000.0), signed)
        assert low <= errors / 1000 < high - 0.0002 and (signed or low >= 0)


@pytest.mark.parametrize("pages", [10, 30, 100])
def test_intervals_allow_for_a_page_worse_than_any_seen(pages):
    """One page in a hundred is wrecked, and those make a sixth of the errors."""
    chance = np.random.default_rng(pages)
    errors = chance.poisson(chance.gamma(4, 10, (200, pages))) + 800.0 * (chance.random((200, pages)) < 0.01)
    intervals = np.array(resampling.ratio_intervals(errors, np.full(pages, 1000.0)))
    assert np.mean((intervals[:, 0] <= 0.048) & (intervals[:, 1] >= 0.048)) >= 0.93
    assert np.median(intervals[:, 0]) > 0.02 and np.median(intervals[:, 1]) < 0.12


def test_lines_in_six_folders_are_resampled_by_folder(write):
    def result(folders):
        pages = [f"book{folder}/{line}" for folder in range(folders) for line in range(3)]
        write({f"{side}/{page}.txt": text for page in pages for side, text in (("gt", "ab"), ("a", "x"), ("b", "a"))})
        return compare("gt", "a", "b")

    assert "these books only" in summary(result(5))
    six = result(6)
    assert six.resampled == {"unit": "folder", "units": 6} and "these books only" not in summary(six)


def test_false_alarms_and_coverage_are_as_stated():
    """Pages differ in length and difficulty. With 300 trials, a true 5% lies between 1.5% and 9%."""
    chance = np.random.default_rng(7)
    alarms, group_alarms, misses = [], [], []
    for trial in range(300):
        sizes = chance.integers(100, 2000, 12)
        difficulty = chance.gamma(4, 0.01, 12)
        errors = chance.poisson(sizes * difficulty * chance.gamma(10, 0.1, (3, 12))).astype(float)
        differences = errors[[1, 2, 2]] - errors[[0, 0, 1]]
        alarms.append(min(resampling.holm(resampling.sign_flip_tests(differences))) < 0.05)
        low, high = resampling.ratio_intervals(errors[:1], sizes.astype(float))[0]
        misses.append(not low <= 0.04 <= high)
        if trial < 100:
            group_alarms.append(resampling.group_test(list("abc" * 4), errors[0], sizes) < 0.05)
    assert 0.015 < np.mean(alarms) < 0.09
    assert np.mean(misses) < 0.05
    assert np.mean(group_alarms) < 0.11


@pytest.fixture
def library(write):
    """Three books of six pages of 20 characters. b makes one error less on each page; the last book is the worst."""
    for book in range(3):
        for page in range(6):
            for name, errors in (("gt", 0), ("a", 2 + 3 * book), ("b", 1 + 3 * book), ("same", 2 + 3 * book)):
                write({f"{name}/book{book}/{page}.txt": "x" * errors + "o" * (20 - errors)})


def test_is_b_better(library):
    result = compare("gt", "a", "b", "same")
    better, same, _ = result.comparisons
    assert (better.a, better.b, better.difference) == ("a", "b", -0.05)
    assert -0.07 < better.interval[0] < -0.05 < better.interval[1] < -0.03
    assert better.p == pytest.approx(3 * better.uncorrected_p) and better.p < 0.01
    assert (same.difference, same.p) == (0, 1)
    assert [(each["name"], each["change_percent"]) for each in result.leaderboard] == [
        ("b", -20),
        ("a", 0),
        ("same", 0),
    ]


def test_three_books_are_too_few_to_tell(library):
    result = compare("gt", "a", "b", group_by="folder")
    assert result.resampled == {"unit": "folder", "units": 3}
    assert result.comparisons[0].p == 2 / 8
    with pytest.raises(InputError, match="They have: folder"):
        compare("gt", "a", "b", group_by="century")


def test_groups_and_thirds(library):
    result = compare("gt", "a", "b")
    assert [group["rate"]["a"] for group in result.groups["folder"]["groups"]] == [0.1, 0.25, 0.4]
    assert result.groups["folder"]["p"]["a"] < 0.01
    assert [(each["name"], each["reference"], each["rate"]["b"]) for each in result.thirds] == [
        ("best", 120, 0.05),
        ("middle", 120, 0.2),
        ("worst", 120, 0.35),
    ]


@pytest.mark.parametrize(
    "table",
    [
        "page,type\nbook0/0,Fraktur\nbook2/0,Antiqua\nother,Antiqua\n",
        '\ufeffMy pages;\r\n\r\npage;type\r\nbook0\\0.txt;"Fraktur"\r\n;\r\nbook2/0 ; Antiqua\r\n',
        "Where,What\npage,type\nbook0/0,Fraktur\nbook2/0,Antiqua\n",
        "page,Print,\n,type,year\nbook9/9,Fraktur,1\nbook0/0,Fraktur,2\nbook2/0,Antiqua,2\n",
        "page,type\nother,Greek\nbook0/0,Fraktur\nbook2/0,Antiqua\n",
        "type\tpage\nFraktur\tbook0/0\nAntiqua\tbook2/0",
    ],
)
def test_the_users_table_of_pages(library, write, table):
    write({"pages.csv": table})
    groups = compare("gt", "a", page_table="pages.csv").groups["type"]["groups"]
    assert {group["name"]: group["errors"]["a"] for group in groups} == {"Fraktur": 2, "Antiqua": 8, "(none)": 80}


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("book0/0,a\nbook0/1,b", "header"),
        ("page,type\nx,a", "names no page"),
        ("page,t\nbook0/0,a\nbook0/0,b", "twice"),
    ],
)
def test_tables_that_would_mislead_are_refused(library, write, table, message):
    write({"pages.csv": table})
    with pytest.raises(InputError, match=message):
        compare("gt", "a", page_table="pages.csv")


def test_by_language_and_region_type(write, page_xml):
    for page, language in enumerate(["German", "Latin"]):
        write(
            {f"gt/{page}.xml": page_xml(("abc", (0, 0, 9, 9), "heading"), ("defg", (0, 10, 9, 19)), language=language)}
        )
    write({"ocr/0.txt": "abc\ndefg", "ocr/1.txt": "xbc\ndefg"})
    groups = compare("gt", "ocr", details=True).groups
    found = {label: {each["name"]: each["rate"]["ocr"] for each in groups[label]["groups"]} for label in groups}
    assert found == {"language": {"German": 0, "Latin": 1 / 8}, "region type": {"heading": 1 / 8, "paragraph": 0}}


def test_a_spreadsheet_may_have_dropped_leading_zeros(write):
    write({"gt/001.txt": "a", "gt/010.txt": "b", "ocr/001.txt": "a", "pages.csv": "page,type\n1,x\n10,y"})
    assert [page.labels for page in compare("gt", "ocr", page_table="pages.csv").pages] == [
        {"type": "x"},
        {"type": "y"},
    ]
