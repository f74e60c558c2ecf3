import pytest
from PIL import Image
from workspaces import files_of

import ocrd_eval


@pytest.fixture
def small(sample):
    """The made-up workspace with only the heading left on each scan, which is read in a fraction of the time."""
    for path in files_of(sample, "OCR-D-IMG").values():
        with Image.open(path) as image:
            image.paste("white", (0, 170, *image.size))
            image.save(path, dpi=(300, 300))
    return sample


@pytest.fixture
def scans(sample, tmp_path):
    """Three headings, whose names sort wrongly as plain strings."""
    folder = tmp_path / "Bücher & scans"
    folder.mkdir()
    for source, name in zip(files_of(sample, "OCR-D-IMG").values(), ["2", "10", "Tafel ü"], strict=True):
        Image.open(source).crop((40, 60, 700, 180)).save(folder / f"{name}.png")
    return folder


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.fixture
def run(out):
    """`run` in this process, which saves the start-up."""

    def run(*sources, ok=True, **options):
        result = ocrd_eval.run(*sources, **{"output": out, "model": "eng", **options})
        assert bool(result.failed) != ok, result.failed
        return result

    return run
