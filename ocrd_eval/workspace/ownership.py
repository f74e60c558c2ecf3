"""We replace or delete only what we wrote and nobody has changed since. All else stays, or is set aside."""

import fcntl
import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from ocrd_eval.errors import InputError
from ocrd_eval.files import digest, write_atomically, writing
from ocrd_eval.workspace.mets import STATE_FOLDER

SET_ASIDE = f"{STATE_FOLDER}/set-aside"

_FICLONE = 0x40049409  # Linux's request for a copy that shares its blocks until either file is changed
_ATTRIBUTE = "user.ocrd-eval.hash"
_BEING_WRITTEN = "*"
_LONGEST_STEM = 50  # letters, so that the hash fits into a file name of 255 bytes


def place_aside(folder: Path, path: Path) -> Path:
    """Named by its content, so that no version replaces another."""
    name = f"{path.stem[:_LONGEST_STEM]}.{digest(path)[:8]}{path.suffix}"
    return folder / SET_ASIDE / path.parent.relative_to(folder) / name


def set_aside(folder: Path, path: Path) -> Path:
    """Move a file of the folder out of the way, and say where to."""
    target = place_aside(folder, path)
    target.parent.mkdir(parents=True, exist_ok=True)
    return Path(shutil.move(path, target))


def copy_file(source: Path, target: Path) -> None:
    """Never a hard link, through which an edit of the copy would change the source."""
    with source.open("rb") as original, writing(target) as copy:
        try:
            fcntl.ioctl(copy, _FICLONE, original.fileno())
        except OSError:
            shutil.copyfileobj(original, copy)


class OutputFolder:
    """Which of a folder's files are as we wrote them, where no step has a receipt. Forked workers may share one.

    A workspace keeps their hashes in its state folder. Elsewhere they go into an extended attribute of the file, if
    the file system has those, so that a user's folder gets nothing but the files that were asked for.
    """

    def __init__(self, folder: Path, overwrite: bool = False) -> None:
        self.folder, self._overwrite = folder, overwrite
        self._records = folder / STATE_FOLDER / "hashes"

    def hashes(self, name: str) -> list[str]:
        with suppress(FileNotFoundError):
            return self._record(name).read_text().split()
        return []

    def note(self, name: str, *hashes: str) -> None:
        write_atomically(self._record(name), " ".join(hashes))

    def is_ours(self, path: Path) -> bool:
        known = self.hashes(os.path.relpath(path, self.folder))
        with suppress(OSError, AttributeError):
            known.append(os.getxattr(path, _ATTRIBUTE).decode())
        return _BEING_WRITTEN in known or digest(path) in known

    @contextmanager
    def sparing(self, target: Path) -> Iterator[None]:
        """Around the writing of a file. Another's is refused, since a user's folder has no place to set it aside."""
        if not self._overwrite and target.exists() and not self.is_ours(target):
            raise InputError(f"{target} was edited, or is not ours, and stays. Move it away, or add --overwrite.")
        yield
        if not self._records.is_dir():
            with suppress(OSError, AttributeError):
                return os.setxattr(target, _ATTRIBUTE, digest(target).encode())
        return self.note(os.path.relpath(target, self.folder), digest(target))

    @contextmanager
    def replacing(self, names: Iterable[str]) -> Iterator[list[Path]]:
        """Around the writing of files. It gives the new places of those that had to be set aside."""
        names = list(names)
        present = filter(Path.is_file, (self.folder / name for name in names))
        moved = [set_aside(self.folder, path) for path in present if not self.is_ours(path)]
        for name in names:
            self.note(name, _BEING_WRITTEN)
        try:
            yield moved
        finally:
            for name in names:
                self.note(name, digest(self.folder / name) if (self.folder / name).is_file() else "")

    @contextmanager
    def replacing_folder(self, name: str) -> Iterator[tuple[Path, list[Path]]]:
        """Gives a folder to fill. If anything is put there, it takes the place of all that the named one holds."""
        moved: list[Path] = []
        with TemporaryDirectory(prefix="ocrd-eval-") as scratch:
            yield Path(scratch), moved
            if made := {f"{name}/{path.name}": path for path in sorted(Path(scratch).iterdir())}:
                earlier = [f"{name}/{path.name}" for path in (self.folder / name).glob("*") if path.is_file()]
                with self.replacing({*earlier, *made}) as aside:
                    moved += aside
                    for old in earlier:
                        (self.folder / old).unlink(missing_ok=True)
                    for new, path in made.items():
                        copy_file(path, self.folder / new)

    def _record(self, name: str) -> Path:
        return self._records / digest(name)
