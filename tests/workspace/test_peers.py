"""Our processors in one workflow with ocrd_tesserocr and dinglehopper. `make test-peers` installs those."""

import shutil

import pytest
from workspaces import GT, assert_valid, cer, report

from ocrd_eval.engines.tesseract import find_traineddata

pytestmark = pytest.mark.skipif(not shutil.which("ocrd-dinglehopper"), reason="needs the peers: make test-peers")


def test_each_reads_what_the_other_writes(sample, call):
    steps = [
        "eval-preprocess -I OCR-D-IMG -O PRE",
        "tesserocr-segment -I PRE -O SEG",
        "eval-recognize -I SEG -O OURS -P model eng",
        "eval-segment -I PRE -O LINES",
        "tesserocr-recognize -I LINES -O THEIRS -P model eng -P segmentation_level none -P textequiv_level line",
        "eval-normalize -I THEIRS -O NORM -P profile ocrd-level2",
        f"eval-evaluate -I {GT},OURS,NORM -O EVAL",
    ]
    for step in steps:
        call(*f"ocrd-{step}".split(), cwd=sample, env={"TESSDATA_PREFIX": str(find_traineddata("eng").parent)})
    assert_valid(sample)
    call("ocrd-dinglehopper", "-I", f"{GT},OURS", "-O", "DIFF", cwd=sample)
    assert cer(sample / "EVAL" / "report.json") < 0.02
    assert report(sample / "EVAL" / "report.json")["systems"][1]["total"]["characters"]["rate"] < 0.05
    assert max(report(path)["cer"] for path in (sample / "DIFF").glob("*.json")) < 0.02
