"""One step on one page, done only if its result is missing or stale, and never over an edit.

Each finished task leaves a receipt with the hashes of all that it read and wrote. The result stands for as long as the
step's settings and those files are the same. A result that differs from its receipt was edited, and stands for good.
"""

from __future__ import annotations

import fcntl
import json
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, NamedTuple, Protocol

from ocrd_eval.errors import InputError
from ocrd_eval.files import digest, write_atomically
from ocrd_eval.formats import xml
from ocrd_eval.tool import version
from ocrd_eval.workspace.download import discard_if_damaged, local_path
from ocrd_eval.workspace.mets import JSON_TYPE, STATE_FOLDER, MetsFile
from ocrd_eval.workspace.ownership import set_aside

if TYPE_CHECKING:
    from ocrd_eval.document import Page
    from ocrd_eval.formats.page_file import PageFile
    from ocrd_eval.imaging.view import View


class Step(Protocol):
    @property
    def settings(self) -> object:
        """Everything but the files of the task that decides the result, as JSON data."""

    def __call__(self, task: Task) -> None: ...


class Receipt(NamedTuple):
    """It is written before the results, so that a kill between the two leaves no file that looks edited."""

    fingerprint: str = ""  # of our version, the step, its settings and the names of its inputs
    hashes: dict[str, str] = {}  # by file name
    outputs: list[tuple[str, str, str]] = []  # id, MIME type and file name
    replaced: list[str] = []  # hashes of the results before, which were ours too

    @staticmethod
    def place(folder: Path, group: str, file_id: str) -> Path:
        return folder / f"{STATE_FOLDER}/{group}/{file_id}.json"

    @classmethod
    def read(cls, path: Path) -> Receipt:
        """An empty one if it is missing or damaged."""
        try:
            saved = json.loads(path.read_bytes())
            outputs = [(file_id, mimetype, name) for file_id, mimetype, name in saved["outputs"]]
            return cls(saved["fingerprint"], dict(saved["hashes"]), outputs, saved.get("replaced", []))
        except (OSError, ValueError, KeyError, TypeError):
            return cls()

    @classmethod
    def of(cls, file: MetsFile) -> Receipt:
        return cls.read(cls.place(file.folder, file.group, file.id))

    @property
    def read_hashes(self) -> dict[str, str]:
        written = {name for _, _, name in self.outputs}
        return {name: known for name, known in self.hashes.items() if name not in written}

    def vouches_for(self, name: str, found: str) -> bool:
        return found == self.hashes.get(name) or found in self.replaced


def is_edited(file: MetsFile) -> bool:
    """Whether someone has changed a result of ours."""
    receipt = Receipt.of(file)
    return file.filename in receipt.hashes and _holds_work(file) and not is_unchanged(file)


def is_unchanged(file: MetsFile) -> bool:
    return file.path.is_file() and Receipt.of(file).vouches_for(file.filename, digest(file.path))


def _holds_work(file: MetsFile) -> bool:
    """A file that nothing can read must be made anew, and so must figures. Such files are set aside."""
    if not file.path.is_file() or file.mimetype == JSON_TYPE:
        return False
    try:
        if file.mimetype.endswith("xml"):
            xml.parse(file.path)
    except InputError:
        return False
    return not file.is_image or file.path.stat().st_size > 0


@dataclass
class PageMemory:
    """What the tasks of one page pass along, so that no file is hashed or parsed twice. It stays in its process."""

    hashes: dict[Path, str] = field(default_factory=dict)
    files: dict[Path, PageFile] = field(default_factory=dict)
    scan: View | None = None  # as it was just read

    def digest(self, path: Path) -> str:
        if path not in self.hashes:
            self.hashes[path] = digest(path)
        return self.hashes[path]

    def __reduce__(self) -> tuple[type, tuple[()]]:
        return PageMemory, ()


@dataclass
class Task:
    folder: Path
    page_id: str
    inputs: list[MetsFile | None]  # one for each input group
    group: str
    file_id: str
    images: list[MetsFile] = field(default_factory=list)  # of this page, in any group
    proofs: MetsFile | None = None  # confirmed lines, which take the place of the first input's
    confined: bool = False  # the page's scan is images[0], and no name in a file may lead out of the workspace
    adopts: MetsFile | None = None  # a file that counts as an edited result if someone has put it there
    passes_on: bool = False  # whether later tasks share its memory
    memory: PageMemory = field(default_factory=PageMemory)

    outputs: list[MetsFile] = field(default_factory=list)
    reused: bool = False
    edited: list[MetsFile] = field(default_factory=list)  # of the outputs
    outdated: bool = False  # an input has changed since the edited result was made
    set_aside: list[Path] = field(default_factory=list)
    _hashes: dict[str, str] = field(default_factory=dict)
    _contents: dict[str, bytes] = field(default_factory=dict)
    _scratch: TemporaryDirectory[str] | None = None

    @property
    def source(self) -> MetsFile:
        """The first input that the page has."""
        return next(filter(None, self.inputs))

    @property
    def receipt(self) -> Path:
        return Receipt.place(self.folder, self.group, self.file_id)

    def read(self, source: MetsFile | Path) -> Path:
        """Note that the result depends on a file, and give its path."""
        path = local_path(source) if isinstance(source, MetsFile) else source
        self._hashes[self.relative(path)] = self.memory.digest(path)
        return path

    def held(self, path: Path) -> Page | None:
        """The page in a file, if an earlier task has passed it along. It must not be changed."""
        file = self.memory.files.get(path)
        return file.page if file else None

    def relative(self, path: Path) -> str:
        """A file's name as seen from the workspace."""
        name, inside = str(path), f"{self.folder}/"
        return name.removeprefix(inside) if name.startswith(inside) else os.path.relpath(name, inside)

    def write(self, mimetype: str, extension: str, content: bytes | str) -> MetsFile:
        """The file appears when the step has succeeded."""
        file = self._announce(mimetype, extension)
        self._contents[file.filename] = content.encode() if isinstance(content, str) else content
        return file

    def output(self, mimetype: str, extension: str, id_suffix: str = "") -> MetsFile:
        """For a file that the step writes by itself. Its `path` is a scratch file, its `filename` the final one."""
        self._scratch = self._scratch or TemporaryDirectory(prefix="ocrd-eval-")
        return self._announce(mimetype, extension, id_suffix)._replace(folder=Path(self._scratch.name))

    def fingerprint(self, step: Step) -> str:
        files = [*self.inputs, self.proofs] if self.proofs else self.inputs
        sources = [file and (file.group, file.url or self.relative(file.path), file.number) for file in files]
        return digest(json.dumps([version(), type(step).__name__, step.settings, self.page_id, sources]))

    def perform(self, step: Step, accept: Callable[[Task], bool] = lambda task: True) -> Task:
        """A result that is not accepted is not saved, and leaves no `outputs`."""
        fingerprint = self.fingerprint(step)
        self.reused = self._recall(fingerprint)
        if not self.reused:
            try:
                self._make(step, fingerprint, accept)
            except InputError:
                if not [file for file in (*self.inputs, *self.images) if file and discard_if_damaged(file)]:
                    raise
                self.memory.hashes.clear()
                self._make(step, fingerprint, accept)
        return self

    def _announce(self, mimetype: str, extension: str, id_suffix: str = "") -> MetsFile:
        file_id = self.file_id + id_suffix
        filename = f"{self.group}/{file_id}{extension}"
        self.outputs.append(MetsFile(self.folder, self.group, file_id, self.page_id, mimetype, filename))
        return self.outputs[-1]

    def _recall(self, fingerprint: str) -> bool:
        """Take the outputs from the receipt, if it still holds or they were edited."""
        if not self.receipt.exists() and not (self.adopts and self.adopts.path.exists()):
            return False
        with self._locked():
            receipt = Receipt.read(self.receipt)
            files = [
                MetsFile(self.folder, self.group, file_id, self.page_id, mimetype, filename)
                for file_id, mimetype, filename in receipt.outputs
            ]
            self.outputs = files or ([self.adopts] if self.adopts else [])
            if not self.outputs or not all(file.path.is_file() for file in self.outputs):
                return False
            changed = [f for f in self.outputs if not receipt.vouches_for(f.filename, self.memory.digest(f.path))]
        if changed and all(map(_holds_work, changed)):
            self.edited, self.outdated = changed, not self._unchanged(receipt.read_hashes)
            return True
        return receipt.fingerprint == fingerprint and self._unchanged(receipt.hashes)

    def _unchanged(self, hashes: dict[str, str]) -> bool:
        try:
            return all(self.memory.digest(self.folder / name) == known for name, known in hashes.items())
        except OSError:
            return False

    def _make(self, step: Step, fingerprint: str, accept: Callable[[Task], bool]) -> None:
        self.outputs = []
        try:
            step(self)
            if not accept(self):
                self.outputs = []
                return
            for file in self.outputs:
                if self._scratch and file.filename not in self._contents:
                    self._contents[file.filename] = Path(self._scratch.name, file.filename).read_bytes()
            with self._locked():
                self._save(fingerprint)
        finally:
            if self._scratch:
                self._scratch.cleanup()
            self._scratch, self._contents = None, {}

    def _save(self, fingerprint: str) -> None:
        earlier, replaced = Receipt.read(self.receipt), []
        for name in {*self._contents, *(name for _, _, name in earlier.outputs)}:
            path = self.folder / name
            if path.parent != self.folder / self.group or not path.is_file():
                continue
            if not earlier.vouches_for(name, found := digest(path)):
                self.set_aside.append(set_aside(self.folder, path))
            elif name in self._contents:
                replaced.append(found)
            else:
                path.unlink()
        written = {name: digest(content) for name, content in self._contents.items()}
        outputs = [(file.id, file.mimetype, file.filename) for file in self.outputs]
        receipt = Receipt(fingerprint, self._hashes | written, outputs, replaced)
        write_atomically(self.receipt, json.dumps(receipt._asdict()))
        for name, content in self._contents.items():
            write_atomically(self.folder / name, content)
            self.memory.hashes[self.folder / name] = written[name]

    @contextmanager
    def _locked(self) -> Iterator[None]:
        """Keeps a second run from seeing a receipt and its results halfway through their change."""
        self.receipt.parent.mkdir(parents=True, exist_ok=True)
        with (self.receipt.parent / ".lock").open("a") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            yield
