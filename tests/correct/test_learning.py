import re

import pytest
from correct.chronicle import pages

from ocrd_eval.correction.findings import corrected
from ocrd_eval.correction.store import load_corrector, save_corrector
from ocrd_eval.correction.training import Pair, _divide, train_corrector
from ocrd_eval.errors import InputError
from ocrd_eval.evaluation.rates import count_errors
from ocrd_eval.normalization import load_profile


def correct(corrector, texts):
    return list(map(corrected, texts, corrector.review([texts])))


def errors(truths, texts):
    return count_errors(truths, texts, load_profile("poleval"), in_words=True)[0]


def test_unseen_pages_lose_their_errors_heads_and_hyphens(corrector):
    truths, texts = zip(*pages(6, seed=2), strict=True)
    results = correct(corrector, texts)
    assert errors(truths, results) < errors(truths, texts) / 10
    assert not any("CHRON" in result or "-" in result for result in results)
    assert [result.count("\n") for result in results] == [text.count("\n") for text in texts]


def test_five_diplomatic_pages_teach_it_to_keep_heads_and_hyphens():
    corrector = train_corrector([[Pair(*pair) for pair in pages(5, seed=3, diplomatic=True)]])
    truths, texts = zip(*pages(6, seed=4, diplomatic=True), strict=True)
    results = correct(corrector, texts)
    assert errors(truths, results) < errors(truths, texts) / 2
    for text, result in zip(texts, results, strict=True):
        assert (result.split("\n")[0], result.count("-\n")) == (text.split("\n")[0], text.count("-\n"))


def test_one_long_pair_of_files_is_enough():
    truth, text = map("\n".join, zip(*pages(8, seed=3, diplomatic=True), strict=True))
    truths, texts = zip(*pages(4, seed=4, diplomatic=True), strict=True)
    assert errors(truths, correct(train_corrector([[Pair(truth, text)]]), texts)) < errors(truths, texts) / 2


def test_true_text_and_unknown_names_are_left_alone(corrector):
    truths = [truth.replace("captain", "Quillfeather").replace("garden", "gardyn") for truth, _ in pages(4, seed=5)]
    assert list(corrector.review([truths])) == [[]] * 4


@pytest.mark.parametrize("source", [{"listed_words": ["shepherd"]}, {"clean_texts": ["A shepherd.\nThe shepherd."]}])
def test_word_lists_and_clean_text_extend_the_lexicon(source):
    corrector = train_corrector([[Pair(*pair) for pair in pages(8, seed=1)]], **source)
    text = next(pages(1, seed=6))[1].replace(" and ", " shephcrd and ", 1)
    [findings] = corrector.review([[text]], detect=True)
    assert [found.suggestions[0].text for found in findings if found.original == "shephcrd"] == ["shepherd"]


def test_detection_finds_wrong_words_also_where_it_knows_no_better(corrector):
    text = "The gentle keeper watched the mcadow, and the xqzzwk mended a narrow window."
    [findings] = corrector.review([[f"{next(pages(1, seed=7))[1]}\n{text}"]], detect=True)
    suggested = {found.original: [reading.text for reading in found.suggestions] for found in findings}
    assert suggested["mcadow,"][0] == "meadow,"
    assert "xqzzwk" in suggested and "gentle" not in suggested


def test_a_higher_bar_keeps_only_surer_changes(corrector):
    texts = [text for _, text in pages(3, seed=8)]
    usual, strict = (sum(corrector.review([texts], min_confidence=bar), []) for bar in (0.4, 0.995))
    assert len(strict) < len(usual) and all(0 < found.confidence <= 1 for found in usual)


def test_documents_do_not_influence_each_other(corrector):
    first, second = ([text for _, text in pages(2, seed)] for seed in (9, 10))
    together = list(corrector.review([first, [], [""], second]))
    apart = [*corrector.review([first]), [], *corrector.review([second])]
    assert [[found[:3] for found in page] for page in together] == [[found[:3] for found in page] for page in apart]


def test_a_page_longer_than_a_batch_is_corrected_to_its_end(corrector, monkeypatch):
    monkeypatch.setattr("ocrd_eval.correction.batches.BATCH", 1500)
    truth, text = map("\n".join, zip(*pages(4, seed=11), strict=True))
    [findings] = corrector.review([[text]])
    assert findings[-1].end > len(text) - 500
    assert errors([truth], [corrected(text, findings)]) < errors([truth], [text]) / 2


def test_very_many_mistakes_are_counted_but_not_all_studied(monkeypatch):
    monkeypatch.setattr("ocrd_eval.correction.training._MOST_MISTAKES", 100)
    documents = [[Pair("true\ntext " * 10, "tmc\ntext " * 10)]] * 9
    studied, counted = _divide(documents)
    assert (len(studied), len(counted)) == (4, 5)  # each has 30


def test_garbled_text_is_less_plausible(corrector):
    truth, text = next(pages(1, seed=12))
    assert corrector.implausibility(truth) < corrector.implausibility(text) < corrector.implausibility(text[::-1])


@pytest.mark.parametrize(("pair", "cause"), [(Pair("a b", "a b"), "too few mistakes"), (Pair("a", ""), "No page")])
def test_pairs_that_teach_nothing_are_refused(pair, cause):
    with pytest.raises(InputError, match=cause):
        train_corrector([[pair]])


@pytest.fixture(scope="module")
def of_small_e(tmp_path_factory):
    """Trained on a print with uͤ, which the engine always reads as ü, and then stored."""
    pairs = [Pair(truth.replace("u", "uͤ"), text.replace("u", "ü")) for truth, text in pages(16, 13, diplomatic=True)]
    path = tmp_path_factory.mktemp("small-e") / "model"
    save_corrector(train_corrector([pairs]), path)
    return load_corrector(path)


@pytest.mark.parametrize("bar", [0.4, 0.9])
def test_raw_ocr_gets_the_spelling_of_the_training_books(of_small_e, bar):
    texts = [text.replace("u", "ü") for _, text in pages(4, 14, diplomatic=True)]
    results = "".join(map(corrected, texts, of_small_e.review([texts], min_confidence=bar)))
    assert results.count("uͤ") > 5 * results.count("ü")


@pytest.mark.parametrize("detect", [False, True])
def test_nearly_right_text_is_corrected_in_its_own_spelling(of_small_e, detect):
    texts = [truth.replace("u", "ü") for truth, _ in pages(4, 14, diplomatic=True)]
    texts[0] = texts[0].replace("measüred", "mcasüred", 1)
    raw = next(pages(1, 15, diplomatic=True))[1].replace("u", "ü")
    of_raw, *others = of_small_e.review([[raw], texts], detect)
    assert "uͤ" in corrected(raw, [found for found in of_raw if found.suggestions])
    findings = [found for page in others for found in page if found.suggestions]
    assert [(found.original, found.suggestions[0].text) for found in findings] == [("mcasüred", "measüred")]


@pytest.mark.parametrize(
    "line",
    ["1969", "1 2 3 4 5 6", "The keeper 1969", "12 , 5", "3.50 - 4,75", "MDCCLX", "Kwiaty rosną powoli przy drodze"],
)
@pytest.mark.parametrize("place", [0, 7, 100])
def test_numbers_and_foreign_lines_stay(corrector, line, place):
    lines = next(pages(1, seed=2))[1].split("\n")[2:]
    [result] = correct(corrector, ["\n".join([*lines[:place], line, *lines[place:]])])
    assert re.findall(r"\w+", line) in [re.findall(r"\w+", each) for each in result.split("\n")]


def test_a_name_is_not_respelled_like_its_commoner_neighbour(corrector):
    text = next(pages(1, seed=2))[0].replace("keeper", "Meyer") + " The Meier watched the Meyer, and the Meyer."
    assert "Meier" in correct(corrector, [text])[0]
