"""One step on one page, done only if its result is missing or stale.

Each finished task leaves a receipt with the hashes of all that it read and wrote. The result stands for as long
as the step's settings and those files are the same.
"""

from __future__ import annotations

import json
import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

from ocrd_eval.files import digest, write_atomically
from ocrd_eval.tool import version
from ocrd_eval.workspace.download import local_path
from ocrd_eval.workspace.mets import MetsFile
from ocrd_eval.workspace.mets_file import STATE_FOLDER


class Step(Protocol):
    @property
    def settings(self) -> object:
        """Everything but the files of the task that decides the result, as JSON data."""

    def __call__(self, task: Task) -> None: ...


@dataclass
class Task:
    folder: Path
    page_id: str
    inputs: list[MetsFile | None]  # one for each input group
    group: str
    file_id: str
    images: list[MetsFile] = field(default_factory=list)  # of this page, in any group
    outputs: list[MetsFile] = field(default_factory=list)
    reused: bool = False
    _hashes: dict[str, str] = field(default_factory=dict)

    @property
    def source(self) -> MetsFile:
        """The first input that the page has."""
        return next(filter(None, self.inputs))

    def read(self, source: MetsFile | Path) -> Path:
        """Note that the result depends on a file, and give its path."""
        path = local_path(source) if isinstance(source, MetsFile) else source
        self._hashes[self.relative(path)] = digest(path)
        return path

    def relative(self, path: Path) -> str:
        """A file's name as seen from the workspace."""
        name, inside = str(path), f"{self.folder}/"
        return name.removeprefix(inside) if name.startswith(inside) else os.path.relpath(name, inside)

    def output(self, mimetype: str, extension: str, id_suffix: str = "") -> MetsFile:
        """Announce a file that the step is going to write."""
        file_id = self.file_id + id_suffix
        filename = f"{self.group}/{file_id}{extension}"
        self.outputs.append(MetsFile(self.folder, self.group, file_id, self.page_id, mimetype, filename))
        return self.outputs[-1]

    def write(self, mimetype: str, extension: str, content: bytes | str) -> None:
        file = self.output(mimetype, extension)
        write_atomically(file.path, content)
        self._hashes[file.filename] = digest(content)  # not of the file, which a second run may have replaced

    @property
    def receipt(self) -> Path:
        return self.folder / f"{STATE_FOLDER}/{self.group}/{self.file_id}.json"

    def perform(self, step: Step) -> Task:
        sources = [file and (file.group, file.url or self.relative(file.path)) for file in self.inputs]
        fingerprint = digest(json.dumps([version(), type(step).__name__, step.settings, self.page_id, sources]))
        self.reused = self._recall(fingerprint)
        if not self.reused:
            step(self)
            self._write_receipt(fingerprint)
        return self

    def _write_receipt(self, fingerprint: str) -> None:
        hashes = {file.filename: digest(file.path) for file in self.outputs if file.filename not in self._hashes}
        outputs = [(file.id, file.mimetype, file.filename) for file in self.outputs]
        receipt = {"fingerprint": fingerprint, "hashes": self._hashes | hashes, "outputs": outputs}
        write_atomically(self.receipt, json.dumps(receipt))

    def _recall(self, fingerprint: str) -> bool:
        """Take the outputs from the receipt, if it still holds."""
        try:
            receipt = json.loads(self.receipt.read_bytes())
            if receipt["fingerprint"] != fingerprint:
                return False
            if any(digest(self.folder / name) != known for name, known in receipt["hashes"].items()):
                return False
            self.outputs = [
                MetsFile(self.folder, self.group, file_id, self.page_id, mimetype, filename)
                for file_id, mimetype, filename in receipt["outputs"]
            ]
        except (OSError, ValueError, KeyError, TypeError):  # a missing or damaged receipt
            return False
        return True
