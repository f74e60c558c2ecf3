import pytest
from correct.chronicle import pages

from ocrd_eval.correction import load_corrector
from ocrd_eval.correction.findings import corrected
from ocrd_eval.formats.tsv import write_table


@pytest.fixture(scope="session")
def model(tmp_path_factory, call):
    """Trained by the command, on truth without running heads and hyphens."""
    folder = tmp_path_factory.mktemp("corrector")
    pairs = list(pages(32, seed=1))
    write_table(folder / "gt.tsv", ([truth] for truth, _ in pairs))
    write_table(folder / "ocr.tsv", ([str(row // 4), str(row), "1900", ocr] for row, (_, ocr) in enumerate(pairs)))
    call("ocrd-eval", "train", "corrector", folder / "gt.tsv", folder / "ocr.tsv", "-o", folder / "model")
    return folder / "model"


@pytest.fixture(scope="session")
def corrector(model):
    return load_corrector(model)


@pytest.fixture(scope="session")
def sample(corrector):
    """A page of OCR, and the tokens that the library makes of it."""
    _, text = next(pages(1, seed=2))
    [findings] = corrector.review([[text]])
    assert len(findings) > 10
    return text, corrected(text, findings).split()
