import json
import subprocess
import sys
from pathlib import Path

import pytest

from ocrd_eval import InputError, cer, compare, wer

CASES = sorted(path for path in (Path(__file__).parents[1] / "assets" / "cases").iterdir() if path.is_dir())


def test_lists_are_pooled():
    assert cer("Haus", "Hans") == 1 / 4
    assert cer(["a", "123456789"], ["b", "123456789"]) == 1 / 10
    assert wer(["one two", "three"], ["one too", "three"]) == 1 / 3


def test_units():
    assert cer("fuͤr", "fur") == 1 / 3
    assert cer("fuͤr", "fur", "isri") == 1 / 4
    assert cer("für  sie\r\n", "fu\u0308r sie") == 0
    assert wer("Go, Sir!", "Go Sir") == 0
    assert wer("Go, Sir!", "Go Sir!", "poleval") == 1 / 2


def test_empty_truth():
    assert cer("", "") == 0
    assert cer("", "x") is None
    assert cer("a", "xyz") == 3


def test_wildcards_cost_nothing_and_do_not_count():
    assert cer("ab~d~", "abXd", "isri") == 0
    assert cer("ab~d", "abXYd", "isri") == 1 / 3
    assert wer("ab~d ef", "abXd eg", "isri") == 1 / 2
    assert cer("abc", "a~c", "isri") == 1 / 3


def test_lists_must_pair_up():
    with pytest.raises(InputError, match="2 texts and the OCR 1"):
        cer(["a", "b"], ["a"])


@pytest.mark.parametrize("details", [False, True])
@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_counting_rules(case, details):
    expected = json.loads((case / "expected.json").read_text())
    files = [next(case.glob(f"{side}.*")) for side in ("gt", "ocr")]
    if "refuse" in expected:
        with pytest.raises(InputError, match=expected["refuse"]):
            compare(*files, details=details)
    else:
        characters = compare(*files, level=expected.get("level", "auto"), details=details).systems[0].total.characters
        assert (characters.errors, characters.reference) == (expected["char_errors"], expected["gt_chars"])


def test_poleval_has_its_official_score(shared, write):
    import lzma

    write(
        {
            name: lzma.decompress((shared / f"data/poleval/dev-0.{name}.xz").read_bytes())
            for name in ("in.tsv", "expected.tsv")
        }
    )
    words = compare("expected.tsv", "in.tsv", profile="poleval").systems[0].total.words
    assert (words.errors, words.reference) == (168_134, 1_015_933)


def test_one_system_loads_nothing_heavy(write):
    write({"gt.txt": "a", "ocr.txt": "b"})
    script = (
        "import sys; from ocrd_eval.cli import main; main('compare gt.txt ocr.txt'.split(), standalone_mode=False);"
        "print({'numpy', 'cv2', 'ocrd', 'lxml', 'PIL'} & sys.modules.keys())"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).splitlines()[-1] == "set()"
