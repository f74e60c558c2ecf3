"""Where models are looked for."""

from __future__ import annotations

from pathlib import Path

from ocrd_eval.resources import installed_folders

EXECUTABLE = "ocrd-eval-recognize"


def resource_folders(*peers: str) -> list[Path]:
    """OCR-D's folders for our recognizer in core's order, then those of other processors that use the same models."""
    return [Path(), *installed_folders([EXECUTABLE, *peers])]
