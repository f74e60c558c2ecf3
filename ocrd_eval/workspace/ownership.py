"""We replace or delete only what we wrote and nobody has changed since. All else stays, or is set aside."""

import fcntl
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from ocrd_eval.files import digest, write_atomically, writing
from ocrd_eval.workspace.mets import STATE_FOLDER

SET_ASIDE = f"{STATE_FOLDER}/set-aside"

_FICLONE = 0x40049409  # Linux's request for a copy that shares its blocks until either file is changed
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


class Written:
    """The hashes of a folder's files that no step has a receipt for: copies of the source's, and reports."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def hashes(self, name: str) -> list[str]:
        with suppress(FileNotFoundError):
            return self._record(name).read_text().split()
        return []

    def note(self, name: str, *hashes: str) -> None:
        write_atomically(self._record(name), " ".join(hashes))

    def is_ours(self, name: str) -> bool:
        return not {_BEING_WRITTEN, digest(self.folder / name)}.isdisjoint(self.hashes(name))

    @contextmanager
    def replacing(self, names: Iterable[str]) -> Iterator[list[Path]]:
        """Around the writing of files. It gives the new places of those that had to be set aside."""
        names = list(names)
        foreign = [name for name in names if (self.folder / name).is_file() and not self.is_ours(name)]
        moved = [set_aside(self.folder, self.folder / name) for name in foreign]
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
        return self.folder / STATE_FOLDER / "hashes" / digest(name)
