"""Writing a report piece by piece."""

from collections.abc import Iterable
from pathlib import Path

from ocrd_eval.files import writing


def write_chunks(path: Path, chunks: Iterable[str]) -> None:
    """A file appears whole or not at all. Links, pipes and devices are written to, and not replaced."""
    special = path.is_symlink() or path.exists() and not path.is_file()
    with path.open("wb") if special else writing(path) as stream:
        stream.writelines(chunk.encode(errors="replace") for chunk in chunks)
