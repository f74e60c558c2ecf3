"""Finding Calamari checkpoints by name, path or pattern."""

from __future__ import annotations

from glob import glob
from pathlib import Path

from ocrd_eval.errors import InputError
from ocrd_eval.files import natural_key
from ocrd_eval.resources import MODELS, installed_folders

SUFFIX = ".ckpt.json"
BUILT_IN = "print"
BUILT_IN_FOLDER = Path(__file__).parents[2] / "models" / BUILT_IN
PEER = "ocrd-calamari-recognize"


def find_checkpoints(model: str) -> list[Path]:
    """The JSON files of one checkpoint, of a folder of folds, of a pattern, or of several such joined by `+`."""
    groups = [_found(model)]
    if not groups[0]:
        groups = [_found(name) for name in model.split("+")]
    if not all(groups):
        present = [BUILT_IN, *installed_checkpoints()]
        raise InputError(
            f"There is no Calamari model {model!r}. Models present: {', '.join(present)}. "
            f"Give the path of a *{SUFFIX} file, or of a folder of them."
        )
    return list(dict.fromkeys(path for group in groups for path in group))


def installed_checkpoints() -> list[str]:
    folders = installed_folders([*MODELS, PEER])
    return sorted({path.parent.name for folder in folders for path in folder.glob(f"*/*{SUFFIX}")})


def _found(name: str) -> list[Path]:
    if not name:
        return []
    if name == BUILT_IN:  # whatever else has that name; ./print is a path
        return _checkpoints(BUILT_IN_FOLDER)
    for folder in (Path(), *installed_folders([*MODELS, PEER])):
        if paths := _checkpoints(folder / name):
            return paths
    return sorted({path for match in glob(name) for path in _checkpoints(Path(match))}, key=natural_key)


def _checkpoints(path: Path) -> list[Path]:
    stem = str(path).removesuffix(".json").removesuffix(".h5")
    for candidate in Path(f"{stem}.json"), Path(stem + SUFFIX), path / f"best{SUFFIX}":  # best: a training's folder
        if candidate.name.endswith(SUFFIX) and candidate.is_file():
            return [candidate]
    return sorted(path.glob(f"[!.]*{SUFFIX}"), key=natural_key)
