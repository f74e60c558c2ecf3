import pytest
from hypothesis import given
from hypothesis import strategies as st

from ocrd_eval.document import Reading
from ocrd_eval.engines.base import Symbol
from ocrd_eval.engines.calamari.text import respell
from ocrd_eval.engines.calamari.voting import vote

TEXTS = st.text("ab c", max_size=12)


def sure(text, confidence=0.9):
    return [Symbol(letter, index, index + 1, confidence) for index, letter in enumerate(text)]


def spelled(symbols):
    return "".join(symbol.text for symbol in symbols)


def test_one_sure_fold_beats_two_that_hesitate():
    hesitant = Symbol("c", 10, 12, 0.5, [Reading("e", 0.4)])
    [symbol] = vote([[hesitant], [hesitant], [Symbol("e", 9, 11, 1.0)]])
    assert symbol == Symbol("e", 9, 12, pytest.approx(0.6), [Reading("c", pytest.approx(1 / 3))])


def test_the_blank_can_win():
    readings = [[*sure("a"), Symbol(mark, 1, 2, 0.5, [Reading("", 0.45)])] for mark in ".,"]
    assert spelled(vote(readings)) == "a"


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        (["hotel", "hottel", "hotel"], "hotel"),
        (["hotl", "hotel", "otel"], "hotel"),
        (["hote", "hotel"], "hote"),
        (["", "hotel", "hotel"], "hotel"),
        (["", "", "hotel"], ""),
    ],
)
def test_the_commonest_length_wins_and_then_the_earlier_fold(texts, expected):
    assert spelled(vote([sure(text) for text in texts])) == expected


def test_the_folds_of_calamari_1_give_its_vote(stock):
    for folds, expected in stock["1.0-folds ballots"]:
        readings = [
            [Symbol(text, 0, 0, p, [Reading(*other) for other in rest]) for (text, p), *rest in f] for f in folds
        ]
        assert spelled(vote(readings)).split() == expected.split()


@given(TEXTS, TEXTS)
def test_a_majority_of_equal_readings_wins(text, other):
    assert spelled(vote([sure(text), sure(other), sure(text)])) == text


@given(TEXTS.filter(bool), TEXTS)
def test_respelling_gives_the_new_text_in_the_old_order(old, new):
    symbols = respell(sure(old), new)
    assert spelled(symbols) == new
    assert [symbol.left for symbol in symbols] == sorted({symbol.left for symbol in symbols})


def test_a_replacement_stays_in_its_place():
    assert [(symbol.text, symbol.left) for symbol in respell(sure("a“b"), "a''b")] == [("a", 0), ("''", 1), ("b", 2)]
