"""Writing and hashing files, and ordering and sampling lists of them."""

import fcntl
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, TypeVar

Location = str | Path
Item = TypeVar("Item")


def several(given: Location | Iterable[Location] | None) -> list[str]:
    """An option that takes one value or more."""
    if given is None:
        return []
    return [str(given)] if isinstance(given, str | os.PathLike) else list(map(str, given))


@contextmanager
def writing(path: Path) -> Iterator[BinaryIO]:
    """Give a temporary file that becomes `path` on success, so that nobody ever sees half a file."""
    temporary = path.with_name(f".{os.urandom(4).hex()}.partial.{path.name}")
    try:
        os.makedirs(path.parent, exist_ok=True)
        with temporary.open("wb") as stream:
            fcntl.flock(stream, fcntl.LOCK_EX)  # tells `sweep` that its writer is alive
            yield stream
            stream.flush()
            temporary.replace(path)
    except BaseException as error:
        with suppress(OSError):
            temporary.unlink()
        if isinstance(error, OSError) and error.errno and error.filename in (None, str(temporary)):
            error.filename = str(path)  # a full disk names no file
        raise


def sweep(folder: Path) -> None:
    """Remove the temporary files that killed writers have left in a folder."""
    for temporary in folder.glob(".*.partial.*"):
        with suppress(OSError), temporary.open("rb") as claim:
            fcntl.flock(claim, fcntl.LOCK_SH | fcntl.LOCK_NB)
            temporary.unlink()


def write_atomically(path: Path, content: bytes | str) -> None:
    with writing(path) as stream:
        stream.write(content.encode() if isinstance(content, str) else content)


def write_chunks(path: Path, chunks: Iterable[str]) -> None:
    """A file appears whole or not at all. Links, pipes and devices are written to, and not replaced."""
    special = path.is_symlink() or path.exists() and not path.is_file()
    with path.open("wb") if special else writing(path) as stream:
        stream.writelines(chunk.encode(errors="replace") for chunk in chunks)


def digest(*parts: bytes | str | Path) -> str:
    """A short hash of values and of the contents of files."""
    from hashlib import sha256

    total = sha256()
    for part in parts:
        hashed = sha256()
        if isinstance(part, Path):
            with part.open("rb") as stream:
                while chunk := stream.read(2**20):
                    hashed.update(chunk)
        else:
            hashed.update(part.encode(errors="surrogatepass") if isinstance(part, str) else part)
        total.update(hashed.digest())
    return total.hexdigest()[:16]


def evenly(items: Sequence[Item], most: int) -> Sequence[Item]:
    """A sample from all over a book, with the first item in it."""
    return items[:: -(-len(items) // most) or 1]


def natural_key(name: str | Path) -> list[str | int]:
    """Sorts page2 before page10."""
    return [int(part) if index % 2 else part for index, part in enumerate(re.split(r"(\d+)", str(name)))]


def cache_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "ocrd-eval"
