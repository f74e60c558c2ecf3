"""Finding Tesseract models by name or path."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator
from difflib import get_close_matches
from pathlib import Path

from ocrd_eval.errors import InputError
from ocrd_eval.resources import MODELS, installed_folders

SUFFIX = ".traineddata"
PREFIXES = [sys.prefix, "/usr/local", "/usr", "/opt/homebrew"]
SCRIPT_PACKAGES = {"Fraktur": "frak", "Latin": "latn", "Cyrillic": "cyrl", "Greek": "grek", "Arabic": "arab"}


def model_folders() -> list[Path]:
    folders = [Path(), *installed_folders([*MODELS, "ocrd-tesserocr-recognize"])]
    if prefix := os.environ.get("TESSDATA_PREFIX"):
        folders += [Path(prefix), Path(prefix, "tessdata")]
    return [folder / inner for folder in (*folders, *_system_folders()) for inner in ("", "script")]


def _system_folders() -> Iterator[Path]:
    for share in (Path(prefix, "share") for prefix in PREFIXES):
        yield from (share / "tessdata", *sorted(share.glob("tesseract*/**/tessdata"), reverse=True))


def installed_models() -> set[str]:
    return {path.stem for folder in model_folders() for path in folder.glob(f"*{SUFFIX}")} - {"osd", "equ"}


def published_models() -> set[str]:
    """Those that we list for download, or that the system has installed. A user's own may lie anywhere else."""
    from ocrd_eval.tool import described

    listed = {each["name"].removesuffix(SUFFIX) for each in described(MODELS[0])["resources"]}
    return listed | {path.stem for folder in _system_folders() for path in folder.rglob(f"*{SUFFIX}")}


def install_advice(name: str) -> str:
    from ocrd_eval.tool import described

    package = f"script-{SCRIPT_PACKAGES[name]}" if name in SCRIPT_PACKAGES else name.lower().replace("_", "-")
    download, apt = f"`ocrd resmgr download {MODELS[0]} {name}{SUFFIX}`", f"`apt install tesseract-ocr-{package}`"
    address = next((each["url"] for each in described(MODELS[0])["resources"] if each["name"] == name + SUFFIX), "")
    if not address:
        return f"On Debian and Ubuntu, install it with {apt}; elsewhere put {name}{SUFFIX} into $TESSDATA_PREFIX."
    return f"Install it with {download}" + (
        f" or, on Debian and Ubuntu, {apt}." if "tessdata_fast/raw" in address else "."
    )


def find_traineddata(name: str) -> Path:
    if path := _found(name):
        return path
    present, stem = installed_models(), name.removesuffix(SUFFIX).removeprefix("script/")
    advice = "Check the path." if Path(stem).name != stem else install_advice(stem)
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
