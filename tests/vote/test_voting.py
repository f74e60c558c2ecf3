import random
import textwrap
from dataclasses import replace
from itertools import permutations

import pytest
from hypothesis import given
from hypothesis import strategies as st
from vote.ballots import TEXT, TRUTHS, disjointly_wrong, noisy, placed, voted

from ocrd_eval import InputError, cer
from ocrd_eval.align import clusters
from ocrd_eval.document import Box, Glyph, Page, Reading, Region
from ocrd_eval.formats import page_text, plain, read_text
from ocrd_eval.normalization import load_profile
from ocrd_eval.voting import vote_pages
from ocrd_eval.voting.ballot import Ballot
from ocrd_eval.voting.columns import GAP, aligned
from ocrd_eval.voting.election import Election
from ocrd_eval.voting.table import VoteTable
from ocrd_eval.voting.weights import default_weights

LINES = TEXT.split("\n")
SIGNS = st.sampled_from(
    [*"aaabcſs  \n\n.-", "ﬁ", "uͤ", "ü", "\u0301", "\u200f", "कि", "א", "\ufeff", "\t", "\uf502", "…"]
)
TEXTS = st.lists(SIGNS, max_size=30).map("".join)


@pytest.mark.parametrize("voters", [3, 4, 5])
@pytest.mark.parametrize("step", [7, 17, 50])
def test_errors_in_different_places_all_go(voters, step):
    assert voted(*disjointly_wrong(TEXT, voters, step)) == TEXT


@pytest.mark.parametrize(
    "voters, winner",
    [
        (["tbe modern cat", "the rnodern cat", "the modem cat"], "the modern cat"),
        (["a keper", "a keeper", "a keeper s"], "a keeper"),
        (["of theday", "of the day", "ofthe day"], "of the day"),
        (["सभी मनुष्यों को", "सभी मनुष्या को", "सभि मनुष्यों को"], "सभी मनुष्यों को"),
        (["人人生而自由", "入人生而自由", "人人生而自田"], "人人生而自由"),
        (["שלום עולם", "שלום עולס", "שלוס עולם"], "שלום עולם"),
        (["", "a line", ""], "a line"),
        (["", ""], ""),
    ],
)
def test_short_texts(voters, winner):
    assert {voted(*order) for order in permutations(voters)} == {winner}


def test_conventions_agree_and_the_richer_spelling_stays():
    old, modern, wrong = "Waſſer iſt fuͤr ﬁſche", "Wasser ist für fische", "Waffer ift fnr fifche"
    assert voted(old, modern, wrong).replace("ﬁ", "fi").replace("uͤ", "ü") == "Waſſer iſt für fiſche"
    assert voted(old, old, modern) == old


def test_a_spelling_that_one_voter_slips_into_is_outvoted():
    assert voted("the ſea is so blue", "the sea is so blue", "the sea is so blue") == "the sea is so blue"


def test_voters_that_cannot_write_long_s_do_not_outvote_it():
    old = TEXT.replace("s", "ſ")
    misread = [noisy(old.replace("ſ", "f"), 0.02, seed) for seed in (1, 2)]
    assert voted(old, *misread).count("ſ") > 0.9 * old.count("ſ")


def test_confidence_decides_between_two():
    def sure_but_for(doubtful):
        return lambda word: 0.4 if word == doubtful else 0.95

    one, other = placed("tbe quick fox", sure_but_for("tbe")), placed("the quiek fox", sure_but_for("quiek"))
    assert voted(one, other) == voted(other, one) == "the quick fox"


def test_alternatives_break_a_tie():
    for favoured in "aeo":
        pages = [placed(f"b{vowel}d") for vowel in "aeo"]
        for page in pages:
            [word] = page.lines[0].words
            word.glyphs = [Glyph(text=sign, confidence=0.5) for sign in word.text]
            word.glyphs[1].alternatives = [Reading(favoured, 0.4)] * (favoured not in word.text)
        assert voted(*pages) == f"b{favoured}d"


@pytest.mark.parametrize("habit, misfit", [("{}, {}", "{},{}"), ("{},{}", "{}, {}")])
def test_the_page_shows_where_its_blanks_go(habit, misfit):
    """The letters around the disputed comma occur nowhere else on the page."""
    page = "\n".join(habit.format(*pair) for pair in permutations(["one", "two", "three", "four"], 2))
    right, wrong = (f"{page}\n{form.format('six', 'zig')}" for form in (habit, misfit))
    assert voted(right, wrong) == right


def test_a_gap_counts_less_where_its_voter_doubts():
    def read(text, doubtful):
        return placed(text, lambda word: 0.01 if word == doubtful else 0.99)

    assert voted(read("abc dxe", "abc"), read("abc de", "de")) == "abc dxe"
    assert voted(read("abc dxe", "dxe"), read("abc de", "abc")) == "abc de"


@pytest.mark.parametrize("instead, is_fault", [("f", True), ("s", False)])
def test_lacking_a_sign_weighs_against_a_voter_unless_it_is_a_convention(instead, is_fault):
    old = noisy(TEXT, 0.05, 1).replace("s", "ſ")
    texts = {"knows": old, "lacks": noisy(TEXT, 0.05, 2).replace("s", instead)}
    election = Election(VoteTable([Ballot.of(plain.to_document(text), name) for name, text in texts.items()]))
    assert (election.reliability[election.names.index("knows")] > 0.57) == is_fault


def test_a_poor_voter_costs_little():
    pages = [[noisy(TEXT, rate, f"{page} {n}") for n, rate in enumerate([0.04, 0.04, 0.04, 0.4])] for page in range(10)]
    without, with_poor = (cer([TEXT] * 10, [voted(*page[:count]) for page in pages]) for count in (3, 4))
    assert with_poor <= without + 0.001 < 0.01


def columns_read_across(lines):
    half = len(lines) // 2
    return [f"{left} {right}" for left, right in zip(lines[:half], lines[half:], strict=False)] + lines[2 * half :]


@pytest.mark.parametrize(
    "resegmented",
    [
        lambda lines: [" ".join(lines)],
        lambda lines: textwrap.wrap(" ".join(lines), 23),
        lambda lines: lines[::-1],
        lambda lines: random.Random(1).sample(lines, len(lines)),
        columns_read_across,
    ],
)
def test_other_segmentation_and_order_still_vote(resegmented):
    first, *others = disjointly_wrong(TEXT, 3)
    assert voted(placed(first), *("\n".join(resegmented(text.split("\n"))) for text in others)) == TEXT


def test_short_lines_are_found_inside_merged_and_shuffled_ones():
    lines = ["84", *LINES[:5], "XXV.", *LINES[5:9], "2.", *LINES[9:], "A ij"]
    merged = " ".join(random.Random(2).sample(lines, len(lines)))
    assert voted(placed("\n".join(lines).replace("XXV", "XXY")), merged, merged.replace("a", "o", 1)) == "\n".join(
        lines
    )


def test_repeated_text_pairs_in_order():
    text = "\n".join(LINES[1:3] * 30)
    first, second, third = disjointly_wrong(text, 3)
    assert voted(placed(first), second.replace("\n", " "), third) == text


def test_a_line_that_most_have_stays_and_one_that_most_lack_goes():
    lacking, with_noise = "\n".join(LINES[:4] + LINES[5:]), "\n".join([*LINES[:9], "~~ ii ;:", *LINES[9:]])
    for framing in range(3):
        voters = [lacking, with_noise, TEXT]
        voters[framing] = placed(voters[framing])
        assert voted(*voters) == TEXT
    assert voted(lacking, TEXT) == TEXT


def test_a_voter_with_text_in_regions_alone():
    first, second, third = disjointly_wrong(TEXT, 3)
    assert voted(*(Page([Region("r", text)]) for text in (first, second, third))) == TEXT


def test_words_keep_their_boxes_and_are_cut_or_joined_where_blanks_change():
    [line] = vote_pages([placed("onetwo th ree four"), *[plain.to_document("one two three fout")] * 2]).lines
    assert (line.id, line.text) == ("l0", "one two three fout")
    assert [word.box for word in line.words] == [
        Box(a, 0, b, 20) for a, b in [(0, 30), (30, 60), (70, 130), (140, 180)]
    ]


def test_disputed_words_are_less_sure():
    [line] = vote_pages([plain.to_document(f"sure {a} {b}") for a, b in [("so", "x"), ("so", "y"), ("sa", "z")]]).lines
    agreed, outvoted, guessed = (word.confidence for word in line.words)
    assert 1 > agreed > outvoted > guessed > 0


@given(st.lists(st.text("abc ", max_size=40), min_size=1, max_size=5))
def test_alignment_only_adds_gaps(texts):
    padded = aligned(texts)
    assert [text.replace(GAP, "") for text in padded] == texts
    assert len(set(map(len, padded))) == 1


@given(st.lists(TEXTS, min_size=2, max_size=4), st.randoms(use_true_random=False))
def test_the_order_of_voters_never_matters(texts, chance):
    assert voted(*texts) == voted(*chance.sample(texts, len(texts)))


@given(TEXTS)
def test_unanimous_voters_keep_their_text(text):
    tidy = load_profile("default").apply
    assert tidy(page_text(vote_pages([plain.to_document(text)] * 3))) == tidy(text)


def test_a_copy_counts_once():
    first, second = noisy(TEXT, 0.05, 1), noisy(TEXT, 0.05, 2)
    assert voted(first, first, second) == voted(first, second) != first


@pytest.mark.parametrize("others", [1, 2])
def test_another_page_is_refused(others):
    one, other = (read_text(path) for path in TRUTHS[:2])
    with pytest.raises(InputError, match="not the same page"):
        voted(other, *(noisy(one, 0.03, seed) for seed in range(others)))


def test_half_a_page_and_very_poor_ocr_are_the_same_page():
    assert voted(TEXT, "\n".join(LINES[:4]), noisy(TEXT, 0.4, 1)).startswith(LINES[0])


def test_a_vote_is_the_same_after_the_table_of_clusters_was_emptied(monkeypatch):
    voters = ["q\u0301a x\u0302b uͤ", "q\u0301a x\u0302c uͤ", "q\u0301o x\u0302b ü"]
    before = voted(*voters)
    monkeypatch.setattr(clusters, "MOST_KEPT", 0)
    with clusters.job():
        clusters.encode("z\u0303 w\u0304 k\u0305")
        assert voted(*voters) == before


@pytest.mark.parametrize("uses", [1, 3])
def test_the_language_leaves_a_regular_j_for_i(uses):
    texts = [f"{capital}ch gehe heim, " * uses + "Johann auch" for capital in "JI"]
    table = VoteTable([Ballot.of(plain.to_document(text), name) for name, text in zip("JI", texts, strict=True)])
    weights = replace(default_weights(), voters={"J": 2})
    election = Election(table, weights, lambda before, text: 5000.0 * text.startswith("I"))
    assert election.verdict.text == texts[uses == 1]
