"""The decoder of `print`, on made-up probabilities."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ocrd_eval.engines.base import text_of
from ocrd_eval.engines.calamari.doubts import Decoder
from ocrd_eval.engines.calamari.language import LanguageModel, built_in_table
from ocrd_eval.engines.ctc import Scale

ALPHABET = [*" abcdefghijklmnopqrstuvwxyzſ0123456789Zж\uf502", ""]


def frames(*parts):
    """Text is printed clearly. A dictionary is one frame with the probabilities of its rivals."""
    rows = []
    for part in parts:
        for chances in [part] if isinstance(part, dict) else [{character: 1} for character in part]:
            rows += [[chances.get(text, 0) for text in ALPHABET], [not text for text in ALPHABET]]
    return np.array(rows, np.float32)


def decoded(*parts, language=True, known=()):
    model = LanguageModel(built_in_table(), known) if language else None
    return Decoder(ALPHABET, model)(frames(*parts), Scale(1, 0))


@pytest.mark.parametrize(
    ("parts", "alone", "settled"),
    [
        (["mit ihm u", {"u": 0.6, "n": 0.4}, "d ihr"], "mit ihm uud ihr", "mit ihm und ihr"),
        (["of t", {"": 0.7, "h": 0.3}, "e world"], "of te world", "of the world"),
        (["de la", {"": 0.6, " ": 0.4}, "ciudad"], "de laciudad", "de la ciudad"),
        (["quod", {"x": 0.6, "": 0.4}, " non"], "quodx non", "quod non"),
        (["ich ni\uf502", {"f": 0.6, "t": 0.4}, " mehr"], "ich ni\uf502f mehr", "ich ni\uf502t mehr"),
    ],
)
def test_the_language_settles_a_doubt(parts, alone, settled):
    assert text_of(decoded(*parts, language=False)) == alone
    assert text_of(decoded(*parts)) == settled


def test_a_clear_misprint_stays():
    assert text_of(decoded("mit ihm u", {"u": 0.99, "n": 0.01}, "d ihr")) == "mit ihm uud ihr"


@pytest.mark.parametrize(("first", "second"), ["83", "38", "ſs", "sſ"])
def test_the_language_has_no_say_in_digits_and_letter_forms(first, second):
    assert decoded("im jahr 1", {first: 0.55, second: 0.45}, "00")[9].text == first


def test_the_lines_that_a_model_learned_from_count():
    parts = "the u", {"n": 0.5, "u": 0.5}, "der"
    assert text_of(decoded(*parts)) == "the under"
    assert text_of(decoded(*parts, known=["the uuder of a cow"] * 5)) == "the uuder"


def test_a_rival_becomes_an_alternative():
    *_, clear, doubtful = decoded("1234567890" * 3, {"3": 0.6, "8": 0.4})
    assert clear.confidence > 0.98 and not clear.alternatives
    assert 0.5 < doubtful.confidence < 0.65
    assert [text for text, _ in doubtful.alternatives] == ["8"]


@given(st.text(ALPHABET[:-1], min_size=1))
def test_what_is_clear_is_read_as_printed(text):
    assert "".join(symbol.text for symbol in decoded(text)) == text


@given(st.integers(0, 10**6), st.integers(1, 40), st.booleans())
def test_any_probabilities_give_symbols_in_order_with_chances(seed, count, language):
    weights = np.full(len(ALPHABET), 0.01)
    weights[-1] = 0.3
    probabilities = np.random.default_rng(seed).dirichlet(weights, count).astype(np.float32)
    symbols = Decoder(ALPHABET, LanguageModel(built_in_table()) if language else None)(probabilities, Scale(1, 0))
    assert all(before.right <= after.left for before, after in zip(symbols, symbols[1:], strict=False))
    for symbol in symbols:
        assert 0 < symbol.confidence <= 1.001 - sum(chance for _, chance in symbol.alternatives)
