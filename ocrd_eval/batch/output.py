"""The workspace that `run` keeps for one book."""

import json
import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from ocrd_eval.batch.earlier import FORMAT, Earlier, RunRecord, place_of
from ocrd_eval.batch.notices import Remark, Topic
from ocrd_eval.batch.pages import BOOK_LIST, IMAGES, OCR, RESULT_GROUPS, BookPlan, Transfer
from ocrd_eval.batch.sources import RUN_RECORD, Book
from ocrd_eval.delivery.volume import KEPT_PDF, KEPT_TIFF
from ocrd_eval.errors import InputError
from ocrd_eval.files import digest, sweep
from ocrd_eval.inputs.folders import books_below
from ocrd_eval.inputs.outputs import guard_outputs
from ocrd_eval.tool import version
from ocrd_eval.workspace.download import check_whole
from ocrd_eval.workspace.ledger import Ledger, agent
from ocrd_eval.workspace.ownership import OutputFolder, copy_file, set_aside
from ocrd_eval.workspace.task import PageMemory, Receipt, is_unchanged


def books_in(output: Path) -> list[str]:
    """Those that earlier runs have put into subfolders, even if they were killed before they saved a METS."""
    return list(books_below(output, lambda folder: record if (record := folder / RUN_RECORD).exists() else None))


def guard_top(output: Path, sources: Sequence[Path], books: Sequence[Book]) -> None:
    """Refuse an output folder that belongs to a source, or to a run of the other kind."""
    ours = (output / RUN_RECORD).exists()
    shelf = not ours and (output / BOOK_LIST).exists() and bool(books_in(output))
    if ours and books[0].name:
        raise InputError(f"{output} holds the results of a single book. For several, choose another folder with -o.")
    if shelf and not books[0].name:
        raise InputError(f"{output} holds the results of several books. Name this book's subfolder with -o.")
    if not books[0].name:
        Earlier(output)
    if output.exists() and not output.is_dir():
        raise InputError(f"{output} is a file. Name a folder with -o.")
    inside = any(output.resolve().is_relative_to(source.resolve()) for source in sources)
    if inside and _visible(output) and not ours and not books_in(output):
        raise InputError(f"{output} is a folder of the source, and sources are never changed. Choose another with -o.")
    homes = (book.place if book.place.is_dir() else book.place.parent for book in books)
    guard_outputs({output, *(output / book.name for book in books)}, homes)


def guard_workspace(book: Book, plan: BookPlan, earlier: Earlier) -> None:
    """Refuse to write among a book's inputs, or among files that no run has made."""
    folder = earlier.folder
    given = (file.path for page in plan.pages for file in (page.truth, page.lines) if file and file.folder != folder)
    homes = {path.parent for path in (*book.files, *given, *(source for source, _ in plan.transfers))}
    names = {*RESULT_GROUPS, *(target.filename.split("/")[0] for _, target in plan.transfers)}
    written = [folder / name for name in sorted(names | ({IMAGES} if book.is_container else set()))]
    guard_outputs([folder], homes)
    guard_outputs(written, {above for home in homes for above in (home, *home.resolve().parents)})
    foreign = next((path for path in written if path.is_file() or _visible(path)), None)
    if foreign and not (folder / RUN_RECORD).exists():
        raise InputError(f"{foreign} was not written by `run`. Choose another folder with -o.")
    earlier.refuse_another(book, plan)


def _visible(folder: Path) -> bool:
    return any(folder.glob("[!.]*"))


class Workspace:
    """A planned workspace while its pages are in work."""

    def __init__(self, book: Book, plan: BookPlan, earlier: Earlier) -> None:
        self.folder, self._mets, self._description = earlier.folder, plan.mets, plan.description
        if earlier.record.format < FORMAT:
            _upgrade(earlier)
        self.record = RunRecord(
            sorted({*plan.groups, *earlier.record.source_groups}),
            FORMAT,
            sorted({*plan.file_ids, *earlier.record.source_files}),
            place_of(book),
            digest(book.path) if book.is_container else "",
            earlier.base(plan),
            earlier.record.model,
            earlier.record.adapted,
            earlier.record.named,
        )
        if book.is_container:  # `export` keeps its pages and bookmarks
            copy = self.folder / (KEPT_PDF if book.path.suffix.lower() == ".pdf" else KEPT_TIFF)
            if earlier.record.container != self.record.container or not copy.exists():
                copy_file(book.path, copy)
        self.record.save(self.folder)
        self.ledger = Ledger(plan.mets, RESULT_GROUPS)
        for file in plan.dropped:
            if file.in_group_folder and is_unchanged(file):
                file.path.unlink()
            elif file.in_group_folder and file.path.is_file():
                self.ledger.set_aside.append(set_aside(self.folder, file.path))
        self.remarks = carry_all((each for each in plan.transfers if not each.target.page_id), PageMemory())

    def note_settings(self, settings: object) -> None:
        notes = {"output-file-grp": OCR, "parameter": json.dumps(settings)}
        self._mets.add_agent_once(**agent("ocrd-eval run", version(), "recognition/text-recognition", notes))

    def close(self) -> None:
        self.ledger.close()
        if OCR not in self._mets.index.groups:  # a model that was chosen without a readable page was a guess
            self.record.model = ""
        self.record.description = self._description  # only now does the saved METS build on it
        self.record.save(self.folder)
        for folder in {file.path.parent for file in self.ledger.mets.index.by_id.values() if file.filename}:
            sweep(folder)
        self.remarks += [(Topic.SET_ASIDE, str(path)) for path in self.ledger.set_aside]


def _upgrade(earlier: Earlier) -> None:
    """Format 1 linked scans to their source, and knew the hashes only of those copies that a step had read."""
    folder, written, files = earlier.folder, OutputFolder(earlier.folder), earlier.index.by_id.values()
    results = [file for file in files if file.group in RESULT_GROUPS]
    read = {name: known for file in results for name, known in Receipt.of(file).read_hashes.items()}
    for file in files:
        if file.group in earlier.record.source_groups and file.group not in RESULT_GROUPS and file.path.is_file():
            if file.path.stat().st_nlink > 1 and file.path.resolve().is_relative_to(folder.resolve()):
                copy_file(file.path, file.path)
            if file.filename in read:
                written.note(file.filename, read[file.filename])


def carry_all(transfers: Iterable[Transfer], memory: PageMemory) -> list[Remark]:
    """For files that no step reads, so that a bad one stops nothing."""
    remarks = []
    for transfer in transfers:
        try:
            remarks += carry(transfer, memory)
        except InputError:
            remarks.append((Topic.UNUSABLE, str(transfer.source)))
    return remarks


def carry(transfer: Transfer, memory: PageMemory) -> list[Remark]:
    """Make the workspace's file what the source's is, unless it was edited. A bad source leaves it as it is."""
    source, target = transfer
    if not os.path.isfile(source):
        if target.url:
            return []
        raise InputError(f"{'The image ' * target.is_image}{source} is missing.")
    if not os.access(source, os.R_OK):
        raise InputError(f"{source} may not be read. Change its permissions.")
    written, wanted = OutputFolder(target.folder), digest(source)
    ours = written.hashes(target.filename)
    present = memory.digest(target.path) if target.path.is_file() and target.path.stat().st_size else None
    if present and present != wanted:
        if present not in ours:
            return [(Topic.OUTDATED if ours and wanted not in ours else Topic.EDITED, str(target.path))]
        check_whole(source, target.mimetype)
    if present != wanted or target.path.samefile(source):
        written.note(target.filename, wanted, present or "")
        copy_file(source, target.path)
        memory.hashes[target.path] = wanted
    elif ours != [wanted]:
        written.note(target.filename, wanted)
    return []
