import shutil

import pytest
from click.testing import CliRunner

from ocrd_eval.cli import main
from ocrd_eval.training.lines import load_ground_truth
from ocrd_eval.training.tesseract import samples
from ocrd_eval.training.transcriptions import find_transcriptions


@pytest.fixture
def workspace(assets, tmp_path):
    return shutil.copytree(assets / "book", tmp_path / "book")


@pytest.fixture(scope="session")
def lines(assets):
    return load_ground_truth(find_transcriptions([str(assets / "book" / "OCR-D-GT-PAGE")])).lines


@pytest.fixture
def short_rounds(monkeypatch):
    monkeypatch.setattr(samples, "ROUND_WIDTH", 40)
    monkeypatch.setattr("ocrd_eval.training.tesseract.LEAST_VALIDATION_LINES", 5)


@pytest.fixture
def train():
    """Runs `ocrd-eval train` in this process, where rounds can be shortened, and gives all that it printed."""

    def run(*arguments, ok=True):
        result = CliRunner().invoke(main, ["train", *map(str, arguments)], catch_exceptions=False)
        assert (result.exit_code == 0) == ok, result.output
        return result.output

    return run
