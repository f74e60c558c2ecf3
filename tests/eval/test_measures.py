import statistics

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ocrd_eval import InputError, cer, compare
from ocrd_eval.evaluation.confidence import confidence_measures
from ocrd_eval.evaluation.placing import TOKENS, locate
from ocrd_eval.normalization import load_profile

A, B, C = "The quick brown fox jumps", "over all the lazy dogs here", "while seven wizards sleep"
TOP, MIDDLE, BOTTOM = (0, 0, 800, 40), (0, 50, 800, 90), (0, 100, 800, 140)


@pytest.fixture
def system(write):
    def score(gt, ocr, **options):
        names = [side + (".xml" if text.startswith("<") else ".txt") for side, text in (("gt", gt), ("ocr", ocr))]
        write(dict(zip(names, (gt, ocr), strict=True)))
        return compare(*names, details=True, **options).systems[0]

    return score


def test_lines(system):
    lines = system("ab\ncdef\ngh\nij", "ax\ncdef\nspurious\ngh\nij").measures["lines"]
    assert (lines["count"], lines["exact"]) == (4, 2)  # the diff shows the spurious line in its neighbour
    lines = system("ab\ncdef\ngh", "ax\ncdef\nxx").measures["lines"]
    assert lines["mean"] == 0.5
    assert lines["standard_deviation"] == statistics.stdev([0.5, 0, 1])


def test_lines_are_found_after_the_profile_has_joined_them(system):
    lines = system("Ver-\nbindung ab\ncd", "Verbindung ab cx", profile="search").measures["lines"]
    assert (lines["count"], round(lines["mean"], 6)) == (3, round(1 / 6, 6))


def test_pieces_are_found_after_the_profile_has_changed_them():
    profile = load_profile("search")
    pieces = ["Daß", ",", "ﬁn-", "den", "x"]
    text = profile.apply("Daß , ﬁn-\nden x")
    assert [text[start:end] for start, end in locate(pieces, text, TOKENS, profile)] == ["dass", "", "fin", "den", "x"]


def test_confusions_have_any_length_and_their_context(system):
    first = system("the modern fuͤr, warm", "the rnodern fur, warrn").confusions()[0]
    assert (first.gt, first.ocr, first.times) == ("m", "rn", 2)
    assert first.examples[0] == ("gt", "the ", "odern fuͤr, ")


def test_characters_classes_and_coverage(system, write):
    write({"classes.toml": 'vowels = "aeiouuͤ"', "alphabet.txt": "a u \u0364 1"})
    found = system("aauͤ α1", "abu α1", classes="classes.toml", coverage_by=["alphabet.txt"]).measures["characters"]
    assert found["by_character"][0] == {"character": "a", "count": 2, "missed": 1, "accuracy": 0.5, "in_ocr": 1}
    classes = {
        kind: {each["name"]: (each["count"], each["missed"]) for each in entries}
        for kind, entries in found["by_class"].items()
    }
    assert classes == {
        "category": {"lowercase letters": (4, 2), "blanks": (1, 0), "digits": (1, 0)},
        "script": {"Latin": (3, 2), "Common": (2, 0), "Greek": (1, 0)},
        "own": {"vowels": (3, 2)},
    }
    assert found["coverage"] == {"types": 4 / 5, "tokens": 5 / 6, "lacking": {"uͤ": 1}}
    assert found["coverage_by_model"]["alphabet.txt"]["lacking"] == {"α": 1}


def test_coverage_by_a_tesseract_model(system):
    found = system("aſß", "a", coverage_by=["eng", "frk"]).measures["characters"]["coverage_by_model"]
    assert (found["eng"]["lacking"], found["frk"]["lacking"]) == ({"ß": 1, "ſ": 1}, {})


def test_words(system, write):
    words = system("The cat and the dog ran", "Tho cat and the dog ram off").measures["words"]
    assert (words["precision_error"], words["recall_error"], words["bag_of_words_error"]) == (3 / 7, 2 / 6, 5 / 13)
    assert words["most_missed"] == {"The": 1, "ran": 1}
    assert words["accuracy_without_stop_words"] == 2 / 3
    assert words["phrase_accuracy"]["2"] == 3 / 5
    write({"stop.txt": "RAN\n"})
    assert system("cat ran", "cat ram", stop_words="stop.txt").measures["words"]["accuracy_without_stop_words"] == 1


@pytest.mark.parametrize(
    ("gt", "ocr", "errors"),
    [
        ([A, B, C], [C, A, B], 0),
        ([A, B, C], [B, C.replace("v", "u"), A], 1),
        ([A, B, C, A[::-1]], [f"{A} {C}", f"{B} {A[::-1]}"], 0),
        ([A, B], [B[13:], B[:12], A], 0),
        ([A, B], [B], len(A) + 1),
        ([A, B], [], len(A + B) + 1),
    ],
)
def test_errors_in_any_order(system, gt, ocr, errors):
    assert system("\n".join(gt), "\n".join(ocr)).measures["any_order"]["errors"] == errors


def test_ladder_and_rules_say_what_scoring_again_would(system):
    gt, ocr = "„Wa\uf502e“ und „Haus“ iſt fuͤr „uns“ , Jhr", '"Wache" vnd "Hans" ist für "uns", ihr'
    scored = system(gt, ocr)
    found = scored.measures["conventions"]
    assert [rung["rate"] for rung in found["ladder"]] == [cer(gt, ocr, rung["profile"]) for rung in found["ladder"]]
    removed = {rule["profile"]: rule["errors_removed"] for rule in found["rules"]}
    assert removed.items() >= {"quotes": 6, "private-use": 2, "long-s": 1, "umlauts": 1, "u-v": 1}.items()
    assert system("„Haus“ iſt", '"Haus" ist').measures["conventions"]["rules"][0]["profile"] == "quotes"


@pytest.mark.parametrize(
    ("ocr", "causes", "matches"),
    [
        ([(A.replace("q", "g"), TOP), (B, MIDDLE), (C, BOTTOM)], {"recognition": 1}, {"matched": 3}),
        ([(A, TOP), (C, BOTTOM)], {"segmentation": len(B) + 1}, {"matched": 2, "missed": 1}),
        (
            [(A, TOP), (B, MIDDLE), (C, BOTTOM), ("xx", (0, 500, 40, 540))],
            {"segmentation": 3},
            {"matched": 3, "spurious": 1},
        ),
        (
            [(A[:9], (0, 0, 300, 40)), (A[10:], (320, 0, 800, 40)), (B, MIDDLE), (C, BOTTOM)],
            {"segmentation": 1},
            {"matched": 2, "split": 1},
        ),
        ([(A[:9], (0, 0, 400, 40)), (B, MIDDLE), (C, BOTTOM)], {"segmentation": len(A) - 9}, {"matched": 3}),
        (
            [(B, MIDDLE), (C, BOTTOM), (A.replace("q", "g"), TOP)],
            {"recognition": 1, "reading_order": 51},
            {"matched": 3},
        ),
    ],
)
@pytest.mark.parametrize("scale", [1, 2])
def test_causes(system, page_xml, ocr, causes, matches, scale):
    scaled = page_xml(*((text, [scale * at for at in box]) for text, box in ocr), size=scale * 1000)
    scored = system(page_xml((A, TOP), (B, MIDDLE), (C, BOTTOM)), scaled)
    assert {cause: count for cause, count in scored.measures["causes"].items() if count} == causes
    assert {kind: count for kind, count in scored.measures["line_matches"].items() if count} == matches
    assert sum(causes.values()) == scored.total.characters.errors


def test_causes_need_coordinates(system, page_xml):
    assert system(page_xml((A, TOP)), A[2:]).measures["causes"]["unknown"] == 2


def test_confidence(system, page_xml):
    ocr = page_xml(("onc two tbrce four five", TOP, "paragraph", [0.2, 0.9, 0.6, 0.5, 0.9]))
    found = system("one two three four five", ocr).measures["confidence"]["word"]
    assert (found["segments"], found["wrong"], found["roc_area"]) == (5, 2, 5 / 6)
    assert found["average_precision"] == pytest.approx((1 + 2 / 3) / 2)
    assert {"proofread": 0.2, "threshold": 0.2, "errors_caught": 1 / 3} in found["proofreading"]
    assert found["calibration"][-1] == {"confidence": 0.9, "correct": 1, "segments": 2}


@given(st.lists(st.integers(0, 9), min_size=1), st.lists(st.integers(0, 9), min_size=1))
def test_roc_area_is_the_chance_that_a_wrong_word_is_less_confident(right, wrong):
    keys = [(step, 0) for step in right] + [(step, 1) for step in wrong]
    expected = statistics.mean((low < high) + (low == high) / 2 for low in wrong for high in right)
    assert confidence_measures({key: keys.count(key) for key in keys}, len(wrong))["roc_area"] == pytest.approx(
        expected
    )


def test_scoring_only_some_regions(system, page_xml):
    note = (820, 50, 980, 90)
    gt = page_xml((A, TOP, "header"), (B, MIDDLE), ("note", note, "marginalia"))
    across = page_xml(("Tho", TOP), ("over all the lazy dogs hero nate", (0, 50, 980, 90), "paragraph", [1] * 7))
    for ocr in (across, f"{A.replace('o', '0')}\n{B[:-1]}o\nnate"):
        scored = system(gt, ocr, regions="paragraph")
        assert (scored.total.characters.errors, scored.total.characters.reference) == (1, len(B))
    with pytest.raises(InputError, match="types are: header, marginalia, paragraph"):
        system(gt, gt, regions="body")
