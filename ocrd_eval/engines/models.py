"""Where models are looked for."""

from __future__ import annotations

import os
from pathlib import Path

EXECUTABLE = "ocrd-eval-recognize"


def resource_folders(*peers: str) -> list[Path]:
    """OCR-D's folders for our recognizer in core's order, then those of other processors that use the same models."""
    data = Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local" / "share")
    folders = [Path()]
    for executable in (EXECUTABLE, *peers):
        listed = os.environ.get(f"{executable.upper().replace('-', '_')}_PATH", "")
        folders += [Path(folder) for folder in listed.split(os.pathsep) if folder]
        folders += [root / "ocrd-resources" / executable for root in (data, Path("/usr/local/share"))]
    return folders
