"""Writing a report piece by piece."""

from collections.abc import Iterable
from contextlib import nullcontext
from pathlib import Path

from ocrd_eval.files import replacing


def write_chunks(path: Path, chunks: Iterable[str]) -> None:
    """A file appears whole or not at all. Links, pipes and devices are written to, and not replaced."""
    special = path.is_symlink() or path.exists() and not path.is_file()
    with (
        nullcontext(path) if special else replacing(path) as target,
        open(target, "w", encoding="utf-8", errors="replace", newline="") as file,
    ):
        file.writelines(chunks)
