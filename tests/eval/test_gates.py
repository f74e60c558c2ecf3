import json
from pathlib import Path

import pytest

from ocrd_eval import InputError, Result, compare, merge


def scored(errors, **options):
    """Pages of 100 characters with these errors. None is a page without OCR."""
    gt = {f"p{page}": "o" * 100 for page in range(len(errors))}
    ocr = {page: "x" * count + "o" * (100 - count) for page, count in zip(gt, errors, strict=True) if count is not None}
    return compare(gt, ocr, **options)


@pytest.mark.parametrize(("limit", "passed"), [(3, True), ("2,9 %", False), (0, False)])
def test_the_highest_cer(limit, passed):
    [gate] = scored([0, 4, 5], max_cer=limit).gates
    assert (gate.passed, gate.pages) == (passed, ["p2", "p1"])


def test_no_text_passes_no_gate_and_a_limit_is_a_number():
    assert not compare([""], [""], max_cer=5).passed
    for limit in ("nan", -1, "low"):
        with pytest.raises(InputError, match="percentage"):
            scored([1], max_cer=limit)


@pytest.mark.parametrize(
    ("errors", "passed", "pages"),
    [
        ([5, 5, 5, 5, 5, 5], True, []),
        ([7, 3, 6, 5, 4, 6], True, ["p0", "p2", "p5"]),
        ([6, 7, 6, 6, 6, 5], False, ["p1", "p0", "p2", "p3", "p4"]),
        ([5, 5, 60, 5, 5, 5], False, ["p2"]),
        ([0, 0, 0, 0, 0], False, ["p5"]),
        ([0, None, 0, 0, 0, 0], False, ["p1"]),
    ],
)
def test_a_baseline(errors, passed, pages):
    [gate] = scored(errors, baseline=scored([5] * 6)).gates
    assert (gate.passed, gate.pages) == (passed, pages)


def test_a_baseline_must_be_comparable():
    with pytest.raises(InputError, match="not comparable"):
        scored([1], baseline=scored([1], profile="case"))
    with pytest.raises(InputError, match="p0 has changed"):
        compare({"p0": "new"}, {"p0": "new"}, baseline=scored([1]))
    assert not merge(scored([50]), baseline=scored([1])).passed


def test_the_command_exits_with_3_and_still_writes_its_reports(write, call):
    write({"gt/a.txt": "o" * 50, "gt/b.txt": "o" * 50, "ocr/a.txt": "o" * 50, "ocr/b.txt": "o" * 50})
    compare("gt", "ocr", json="old.json")
    write({"ocr/b.txt": "x" * 50})
    gates = "--max-cer", "10", "--baseline", "old.json"
    done = call("ocrd-eval", "compare", "gt", "ocr", *gates, "--json", "new.json", ok=False)
    assert done.returncode == 3 and "above the limit: b" in done.stderr and "got worse: b" in done.stderr
    assert [gate.passed for gate in Result.load("new.json").gates] == [False, False]
    assert call("ocrd-eval", "merge", "new.json", "--max-cer", "49", ok=False).returncode == 3
    with pytest.raises(InputError, match="overwrite an input"):
        compare("gt", "ocr", baseline="old.json", json="old.json")


def test_the_processors_have_the_gates_partial_truth_and_layout(sample, call):
    truth = sample / "OCR-D-GT-PAGE"
    call("ocrd-eval-normalize", "-I", truth.name, "-O", "OCR", "-P", "profile", "case", cwd=sample)
    evaluate = "ocrd-eval-evaluate", "-I", f"{truth.name},OCR"
    assert call(*evaluate, "-O", "EVAL", "-P", "max_cer", "0.1", cwd=sample, ok=False).returncode == 3
    assert "EVAL/report.html" in Path(sample, "mets.xml").read_text()
    assert (
        json.loads(Path(sample, "EVAL/report.json").read_text())["systems"][0]["measures"]["layout"]["lines"]["f1"] == 1
    )
    call("ocrd-eval-report", "-I", "EVAL", "-O", "AGAIN", "-P", "baseline", sample / "EVAL/report.json", cwd=sample)
    assert [gate.passed for gate in Result.load(sample / "AGAIN/report.json").gates] == [True]
    call(*evaluate, "-O", "PART", "-P", "partial", "true", cwd=sample)
    assert Result.load(sample / "PART/report.json").systems[0].counts.partial.share == 1
