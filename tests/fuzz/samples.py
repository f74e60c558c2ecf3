"""Samples, and what must hold for each.

A target is a module with `seeds()`, which gives trees of plain values; `files(tree)`, which makes files of one with
right sizes and checksums; `use(folder)`; and `WORDS`, which mutation puts into texts. A sample is ("tree", a tree), or
("files", contents by name) for damage that ignores the structure.
"""

import shutil
import warnings
from pathlib import Path

import ocrd_eval
from ocrd_eval.errors import InputError

PACKAGE = Path(ocrd_eval.__file__).parent  # a profile may inherit the rule that is named from a shipped one


def first_samples(target):
    return [sample for tree in target.seeds() for sample in (("tree", tree), ("files", target.files(tree)))]


def write_files(files, folder):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)


def attempt(target, sample, scratch):
    """Whether the sample could be used. Any exception is a fault."""
    form, content = sample
    try:
        files = content if form == "files" else target.files(content)
    except Exception:  # mutation has made a tree that no file can express
        return False
    folder = scratch / "sample"
    shutil.rmtree(folder, ignore_errors=True)
    write_files(files, folder)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("error", RuntimeWarning)
            target.use(folder)
    except InputError as error:
        if not any(str(place) in str(error) for place in (folder, PACKAGE)):
            raise
        return False
    return True
