from collections import Counter
from itertools import groupby, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ocrd_eval.document import Reading
from ocrd_eval.engines import search
from ocrd_eval.engines.base import Symbol, text_of
from ocrd_eval.engines.bidi import reorder, to_logical
from ocrd_eval.engines.ctc import Scale, decode
from ocrd_eval.engines.tesseract import find_traineddata
from ocrd_eval.engines.tesseract.decoder import TesseractDecoder
from ocrd_eval.engines.tesseract.model import Model


class Indifferent:
    start = None

    def follow(self, state, label):
        return None, 1.0

    def finish(self, state):
        return 1.0


def test_repeats_merge_unless_a_blank_parts_them():
    frames = np.array([[0.6, 0.3, 0.1], [0.75, 0.25, 0], [0, 0, 1], [0.875, 0, 0.125], [0, 1, 0]])
    assert decode(frames, ["a", "b", "-"], 2, Scale(step=3, offset=10)) == [
        Symbol("a", 10, 16, 0.75, [Reading("b", 0.25)]),
        Symbol("a", 19, 22, 0.875, [Reading("", 0.125)]),
        Symbol("b", 22, 25, 1.0, []),
    ]


def test_blank_frames_give_nothing():
    assert decode(np.array([[0.0, 1.0]] * 3), ["a", ""], 1, Scale(1, 0)) == []


@given(st.lists(st.lists(st.integers(0, 9), min_size=3, max_size=3).filter(any), min_size=1, max_size=5))
def test_search_sums_all_paths_of_a_text(counts):
    frames = np.array(counts) / np.sum(counts, axis=1, keepdims=True)
    expected = Counter()
    for path in product(range(3), repeat=len(frames)):
        expected[tuple(label for label, _ in groupby(path) if label != 2)] += frames[range(len(path)), path].prod()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(search, "BEAM", 100)
        patch.setattr(search, "LEAST_SHARE", 0)
        found = search.search(search.frames_of(frames, 2), Indifferent())
    assert {labels: weight for weight, labels, _ in found} == pytest.approx(dict(+expected))
    assert all(list(starts) == sorted(set(starts)) for _, _, starts in found)


def decoded(places, dictionaries=True, **variables):
    """Each place is a letter or a dict of letters and their probabilities."""
    model = Model(find_traineddata("eng"))
    frames = np.zeros((2 * len(places), model.recognizer.root.outputs), np.float32)
    for number, place in enumerate(places):
        for letter, probability in ({place: 1} if isinstance(place, str) else place).items():
            frames[2 * number, model.spellings[model.characters.index(letter)]] = probability
    frames[:, model.recognizer.blank] = 1 - frames.sum(axis=1)
    return TesseractDecoder(model, variables, dictionaries).decode(frames, step=3)


def test_word_list_settles_a_doubt_and_keeps_the_rival():
    doubtful = [*"lett", {"c": 0.6, "e": 0.4}, "r"]
    assert text_of(decoded(doubtful, dictionaries=False)) == "lettcr"
    symbols = decoded(doubtful)
    assert text_of(symbols) == "letter"
    [(rival, chance)] = symbols[4].alternatives
    assert rival == "c"
    assert 0.5 < symbols[4].confidence == pytest.approx(1 - chance)


def test_clear_print_beats_the_word_list():
    assert text_of(decoded([*"lett", {"c": 0.99, "e": 0.01}, "r"])) == "lettcr"


def test_a_faint_space_counts():
    assert text_of(decoded([*"to", {" ": 0.1}, *"be"], dictionaries=False)) == "to be"


def test_blacklist_gives_the_next_best():
    assert text_of(decoded([{"O": 0.99, "0": 0.01}], tessedit_char_blacklist="O")) == "0"


@pytest.mark.parametrize(
    ("logical", "visual"),
    [
        ("abc (1)", "abc (1)"),
        ("אבג 12.5 דה", "הד 12.5 גבא"),
        ("see אב גד now", "see דג בא now"),
        ("אבג ab דה", "הד ab גבא"),
    ],
)
def test_reordering_goes_both_ways(logical, visual):
    assert "".join(logical[index] for index, _ in reorder(logical)) == visual
    assert "".join(visual[index] for index, _ in reorder(visual)) == logical


def test_marks_follow_their_letter_and_brackets_turn():
    seen = [Symbol(text, x, x + 1, 1.0) for x, text in enumerate("(ד\u064fم)")]
    assert text_of(to_logical(seen)) == "(م\u064fד)"
