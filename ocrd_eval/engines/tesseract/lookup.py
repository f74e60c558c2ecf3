"""Finding Tesseract models by name or path."""

from __future__ import annotations

import os
import sys
from difflib import get_close_matches
from pathlib import Path

from ocrd_eval.engines.models import EXECUTABLE, resource_folders
from ocrd_eval.errors import InputError

SUFFIX = ".traineddata"
PREFIXES = [sys.prefix, "/usr/local", "/usr", "/opt/homebrew"]
SCRIPT_PACKAGES = {"Fraktur": "frak", "Latin": "latn", "Cyrillic": "cyrl", "Greek": "grek", "Arabic": "arab"}


def model_folders() -> list[Path]:
    folders = resource_folders("ocrd-tesserocr-recognize")
    if prefix := os.environ.get("TESSDATA_PREFIX"):
        folders += [Path(prefix), Path(prefix, "tessdata")]
    for share in (Path(prefix, "share") for prefix in PREFIXES):
        folders += [share / "tessdata", *sorted(share.glob("tesseract*/**/tessdata"), reverse=True)]
    return [folder / inner for folder in folders for inner in ("", "script")]


def find_traineddata(name: str) -> Path:
    if path := _found(name):
        return path
    present = {path.stem for folder in model_folders() for path in folder.glob(f"*{SUFFIX}")} - {"osd", "equ"}
    stem = name.removesuffix(SUFFIX).removeprefix("script/")
    package = f"script-{SCRIPT_PACKAGES[stem]}" if stem in SCRIPT_PACKAGES else stem.lower().replace("_", "-")
    advice = (
        "Check the path."
        if Path(stem).name != stem
        else f"Install it with `ocrd resmgr download {EXECUTABLE} {stem}{SUFFIX}` "
        f"or, on Debian and Ubuntu, `apt install tesseract-ocr-{package}`."
    )
    spellings = {model.lower(): model for model in present}
    if similar := get_close_matches(stem.lower(), spellings, n=1, cutoff=0.8):  # above 2 in 3 letters of a code
        advice = f"Did you mean {spellings[similar[0]]}? If not: {advice}"
    listing = ", ".join(sorted(present, key=str.lower)) or "none"
    raise InputError(f"There is no Tesseract model {name!r}. Models present: {listing}. {advice}")


def find_all(model: str) -> list[Path]:
    """The files of `deu+lat`. A path may have a plus sign of its own."""
    path = _found(model)
    return [path] if path else list(dict.fromkeys(find_traineddata(name) for name in model.split("+")))


def _found(name: str) -> Path | None:
    if os.sep in name and Path(name).is_file():
        return Path(name)
    names = dict.fromkeys(text.removesuffix(SUFFIX) + SUFFIX for text in (name, name.removeprefix("script/")))
    return next((folder / file for folder in model_folders() for file in names if (folder / file).is_file()), None)
