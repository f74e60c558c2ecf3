"""Keeping a METS in step with the tasks that finish and fail."""

import os
import time
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any, Protocol

from ocrd_eval.files import sweep
from ocrd_eval.workspace.mets import JSON_TYPE, STATE_FOLDER, MetsFile, MetsIndex
from ocrd_eval.workspace.ownership import set_aside
from ocrd_eval.workspace.task import Task, is_unchanged

CHECKPOINT_SECONDS = 10  # what a kill can keep out of the METS; the next run lists those pages
WORK_FOR_EACH_SAVE = 50  # at least so many times as long as saving takes


class WritableMets(Protocol):
    index: MetsIndex

    def add(self, file: MetsFile) -> None: ...

    def remove(self, file_ids: Iterable[str]) -> None: ...

    def add_agent(self, **properties: Any) -> None: ...

    def save(self) -> None: ...


class Ledger:
    """Files are listed only once they are whole, so the METS is valid whenever it is saved."""

    def __init__(self, mets: WritableMets, groups: Iterable[str]) -> None:
        self.mets = mets
        self.touched = False
        self.set_aside: list[Path] = []
        self.page_ids = set(mets.index.page_ids)
        self._listed: dict[str, dict[str, list[MetsFile]]] = {group: {} for group in groups}
        for file in mets.index.by_id.values():
            if file.group in self._listed:
                self._listed[file.group].setdefault(file.page_id, []).append(file)
        self._next_checkpoint = time.monotonic() + CHECKPOINT_SECONDS

    def listed(self, group: str, page_id: str) -> list[MetsFile]:
        return self._listed[group].get(page_id, [])

    def record(self, task: Task) -> None:
        for source in (*task.inputs, *task.images):
            if source and not source.filename and source.path.exists():
                self.mets.add(source._replace(filename=source.default_filename))
        self.set_aside += task.set_aside
        self.replace(task.group, task.page_id, task.outputs)

    def replace(self, group: str, page_id: str, files: list[MetsFile]) -> None:
        """Make these the page's files in the group. With none, an earlier result cannot pass for a new one."""
        self.touched = True
        if earlier := self.listed(group, page_id):
            self._discard(earlier, files)
        for file in files:
            self.mets.add(file)
        self._listed[group][page_id] = files

    def _discard(self, earlier: list[MetsFile], kept: list[MetsFile]) -> None:
        ids, paths = {file.id for file in kept}, {file.path for file in kept}
        self.mets.remove(file.id for file in earlier if file.id not in ids)
        for file in earlier:
            if file.path in paths or not file.in_group_folder or not file.path.is_file() or file.path in self.shared:
                continue
            if file.mimetype == JSON_TYPE and is_unchanged(file):  # a score is soon made again
                file.path.unlink()
            else:
                self.set_aside.append(set_aside(file.folder, file.path))

    @cached_property
    def shared(self) -> dict[Path, MetsFile]:
        """The files of other groups that lie in the folders of ours."""
        others = (file for file in self.mets.index.by_id.values() if file.group not in self._listed)
        return {file.path: file for file in others if os.path.normpath(file.filename).split("/")[0] in self._listed}

    def checkpoint(self) -> None:
        """Save now and then; the larger the METS, the more seldom."""
        started = time.monotonic()
        if started >= self._next_checkpoint:
            with suppress(OSError):  # the last save reports a full disk
                self.mets.save()
            self._next_checkpoint = started + max(CHECKPOINT_SECONDS, WORK_FOR_EACH_SAVE * (time.monotonic() - started))

    def close(self) -> None:
        self.mets.save()
        folder = self.mets.index.folder
        for name in ("", "hashes", "findings", *self._listed):
            sweep(folder / name)
            sweep(folder / STATE_FOLDER / name)


def agent(program: str, version: str, role: str, notes: dict[str, str]) -> dict[str, Any]:
    """A step's provenance in the form that OCR-D gives it in METS."""
    properties = {"name": f"{program} v{version}", "_type": "OTHER", "othertype": "SOFTWARE", "role": "OTHER"}
    return properties | {"otherrole": role, "notes": [({"option": name}, text) for name, text in notes.items()]}
