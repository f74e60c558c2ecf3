"""The workspace that `run` keeps for one book."""

import json
import os
import shutil
from contextlib import suppress
from pathlib import Path

from ocrd_eval.batch.pages import OCR, RESULT_GROUPS
from ocrd_eval.batch.plan import BookPlan
from ocrd_eval.batch.sources import RUN_MARKER
from ocrd_eval.errors import InputError
from ocrd_eval.files import sweep, write_atomically, writing
from ocrd_eval.tool import version
from ocrd_eval.workspace.ledger import Ledger, agent
from ocrd_eval.workspace.mets import MetsFile, listed_files, parse_mets
from ocrd_eval.workspace.mets_file import revision_of


def check_ours(folder: Path) -> None:
    if (folder / "mets.xml").exists() and not (folder / RUN_MARKER).exists():
        raise InputError(f"{folder} is a workspace that `run` did not make. Choose another folder with -o.")


def open_workspace(plan: BookPlan, settings: object) -> Ledger:
    """The source's METS as it is now, with what earlier runs and other processors have added to ours."""
    mets, folder = plan.mets, plan.mets.index.folder
    check_ours(folder)
    source_groups = _note_source_groups(folder / RUN_MARKER, plan.groups)
    notes = {"output-file-grp": OCR, "parameter": json.dumps(settings)}
    mets.add_agent(**agent("ocrd-eval run", version(), "recognition/text-recognition", notes))
    if revision := revision_of(mets.index.path):
        earlier = parse_mets(mets.index.path)
        mets.absorb(earlier, revision, ignored_groups=source_groups - set(RESULT_GROUPS))
        for file in listed_files(earlier, folder):
            if file.id not in mets.index.by_id and file.group in RESULT_GROUPS and file.in_group_folder:
                file.path.unlink(missing_ok=True)  # its page has left the source
    for source, target in plan.transfers:
        carry(source, target)
    return Ledger(mets, RESULT_GROUPS)


def _note_source_groups(marker: Path, groups: list[str]) -> set[str]:
    """All that the source has ever had, so that a group which it has lost is not taken for a processor's."""
    known = {*groups, *(json.loads(marker.read_bytes())["source_groups"] if marker.exists() else ())}
    write_atomically(marker, json.dumps({"source_groups": sorted(known)}))
    return known


def close_workspace(ledger: Ledger) -> None:
    ledger.close()
    for folder in {file.path.parent for file in ledger.mets.index.by_id.values() if file.filename}:
        sweep(folder)


def carry(source: Path, target: MetsFile) -> None:
    """Make the workspace's file what the source's is: the same, or missing."""
    if not source.is_file():
        if not target.url:
            target.path.unlink(missing_ok=True)
        return
    if target.path.exists() and _size_and_time(source) == _size_and_time(target.path):
        return
    target.path.parent.mkdir(parents=True, exist_ok=True)
    if target.is_image:  # scans are large and nobody edits them in place
        target.path.unlink(missing_ok=True)
        with suppress(OSError):  # another file system, or another owner
            os.link(source.resolve(), target.path)
            return
    status = source.stat()
    with source.open("rb") as original, writing(target.path) as copy:
        shutil.copyfileobj(original, copy)
    os.utime(target.path, ns=(status.st_atime_ns, status.st_mtime_ns))


def _size_and_time(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_size, status.st_mtime_ns
