"""Guarding outputs: none replaces an input or another output, or mixes into a source."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path

from ocrd_eval.errors import InputError
from ocrd_eval.files import Location
from ocrd_eval.inputs.folders import SUFFIXES, Folder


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
            raise InputError(f"{clash} would overwrite an input. Choose another name.")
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


class Targets:
    """Where each file goes when a file or a folder is rewritten. A file that the user names may be replaced."""

    def __init__(self, source: Path, output: Path, overwrite: bool = False) -> None:
        from ocrd_eval.workspace.ownership import OutputFolder

        if source.is_dir() and output.is_file():
            raise InputError(f"{output} is a file, but the output of a folder is a folder; choose another -o")
        self._folder = OutputFolder(output, overwrite) if source.is_dir() or output.is_dir() else None
        if source.is_dir():
            self.paths = {source / name: output / name for name in Folder(str(source), [str(output)]).texts()}
        else:
            self.paths = {source: output / source.name if self._folder else output}

    @contextmanager
    def writing(self, source: Path) -> Iterator[Path]:
        with self._folder.sparing(self.paths[source]) if self._folder else nullcontext():
            yield self.paths[source]
