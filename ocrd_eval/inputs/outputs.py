"""Guarding outputs: none replaces an input or another output, mixes into a source, or undoes someone's edit."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from ocrd_eval.errors import InputError
from ocrd_eval.files import Location, digest
from ocrd_eval.inputs.folders import SUFFIXES, Folder

WRITTEN = ".ocrd-eval/written"  # in an output folder, the hash of each file that we put there


def guard_outputs(
    outputs: Iterable[Location | None], inputs: Iterable[Location | None], folders: Iterable[Location] = ()
) -> None:
    """Call it before any work. `folders` are sources in which every text file counts as a page.

    Files are told apart by their inodes, so no link and no other spelling of a path gets past. `inputs` is gone through
    only if an output exists already.
    """
    targets = [os.fspath(output) for output in outputs if output and output != "-"]
    seen: set[object] = set()
    existing = {}
    for target in targets:
        identity = _identity(target)
        if (identity or os.path.realpath(target)) in seen:
            raise InputError(f"{target} is also another output. Choose another name.")
        seen.add(identity or os.path.realpath(target))
        if identity:
            existing[identity] = target
    for source in filter(None, inputs) if existing else ():
        if clash := existing.get(_identity(source) or (0, 0)):
            raise InputError(f"{clash} is also an input, and would be overwritten. Choose another name.")
    for folder in folders:
        inside = os.path.join(os.path.realpath(folder), "")
        for target in targets:
            if target.lower().endswith(SUFFIXES) and os.path.realpath(target).startswith(inside):
                raise InputError(f"{target} lies in the input {folder}, and would pass for a page. Put it elsewhere.")


def _identity(path: Location) -> tuple[int, int] | None:
    """None for what is missing, and for devices and pipes, which many may write to."""
    if not (os.path.isfile(path) or os.path.isdir(path)):
        return None
    status = os.stat(path)
    return status.st_dev, status.st_ino


def file_targets(source: Path, output: Path) -> dict[Path, Path]:
    """Where each file goes when a file or a folder is rewritten."""
    if not source.is_dir():
        return {source: output / source.name if output.is_dir() else output}
    if output.is_file():
        raise InputError(f"{output} is a file, but the output of a folder is a folder; choose another -o")
    return {source / name: output / name for name in Folder(str(source), [str(output)]).texts()}


class OutputFolder:
    """In a folder, we replace only what we wrote and nobody has changed since. Forked workers may share one."""

    def __init__(self, folder: Path, overwrite: bool = False) -> None:
        self._record, self._overwrite = folder / WRITTEN, overwrite
        self._ours = set(self._record.read_text().split()) if self._record.exists() else set()

    @contextmanager
    def replacing(self, target: Path) -> Iterator[None]:
        """Around the writing of a file."""
        if not self._overwrite and target.exists() and digest(target) not in self._ours:
            raise InputError(f"{target} was edited, or is not ours, and stays. Move it away, or add --overwrite.")
        yield
        if (written := digest(target)) not in self._ours:
            self._record.parent.mkdir(exist_ok=True)
            with self._record.open("a") as record:
                record.write(f"{written}\n")
