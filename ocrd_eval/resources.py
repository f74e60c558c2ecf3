"""Finding what `ocrd resmgr` has installed, so that a name means the same to the processors, the command and Python."""

import os
from collections.abc import Iterable
from pathlib import Path

# OCR-D keeps a folder for each processor. What one of ours has serves all that take that kind of file.
PROFILES = ("ocrd-eval-normalize", "ocrd-eval-evaluate", "ocrd-eval-estimate")
CORRECTORS = ("ocrd-eval-correct", "ocrd-eval-estimate")
MODELS = ("ocrd-eval-recognize",)
WEIGHTS = ("ocrd-eval-vote",)


def installed_folders(executables: Iterable[str]) -> list[Path]:
    """The resource folders of processors, each one's in core's order."""
    data = Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local" / "share")
    folders = []
    for executable in executables:
        listed = os.environ.get(f"{executable.upper().replace('-', '_')}_PATH", "")
        folders += [Path(folder) for folder in listed.split(os.pathsep) if folder]
        folders += [root / "ocrd-resources" / executable for root in (data, Path("/usr/local/share"))]
    return folders


def find_resource(name: str | Path, executables: Iterable[str]) -> Path:
    """The file at that path, or else the one installed under that name. A name that is neither stays as it is."""
    places = (folder / name for folder in [Path(), *installed_folders(executables)])
    return next(filter(os.path.isfile, places), Path(name))
