from dataclasses import replace

import pytest

from ocrd_eval.engines import load_engine
from ocrd_eval.errors import InputError
from ocrd_eval.evaluation.counts import Counts
from ocrd_eval.training.judging import Verdict, screen

TO_GREEK = {code: 0x3B1 + code % 24 for code in range(ord("A"), ord("z") + 1)}


def left_out(lines, model="eng"):
    _, skipped = screen(lines, load_engine("auto", model), lambda line: True)
    return [[line.name for line in lines].index(name) for name, _ in skipped]


def test_swapped_foreign_and_half_texts_are_left_out(lines):
    given = list(lines)
    texts = {
        1: lines[2].text,
        2: lines[1].text,
        9: "nothing of this stands in the line at all",
        18: lines[18].text[:20],
    }
    for index, text in texts.items():
        given[index] = replace(lines[index], text=text)
    assert left_out(given) == list(texts)


def test_texts_that_are_all_off_by_one_are_refused(lines):
    with pytest.raises(InputError, match="numbered alike"):
        left_out([replace(line, text=before.text) for line, before in zip(lines[1:], lines, strict=False)])


def test_a_script_that_the_model_cannot_read_or_write_is_kept(lines):
    assert left_out(lines, "heb") == []
    assert left_out([replace(line, text=line.text.translate(TO_GREEK)) for line in lines]) == []


@pytest.mark.parametrize(("before", "after", "worse"), [(0, 2, False), (0, 3, True), (5, 8, False), (100, 130, True)])
def test_an_error_or_two_more_do_not_make_a_model_worse(before, after, worse):
    verdict = Verdict(*(Counts(1000, substitutions=errors) for errors in (before, after)))
    assert (verdict.is_worse, verdict.is_better) == (worse, False)
