"""Files of any format as the pages that a corrector reads, and written again with its findings."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from functools import lru_cache
from itertools import groupby, islice
from pathlib import Path
from typing import Any, NamedTuple

from ocrd_eval.correction import load_corrector
from ocrd_eval.correction.batches import bundles
from ocrd_eval.correction.corrector import Corrector
from ocrd_eval.correction.findings import Finding, corrected, located, marked
from ocrd_eval.correction.pages import laid_out, with_corrections, with_findings
from ocrd_eval.correction.stage import MIN_CONFIDENCE
from ocrd_eval.document import Page
from ocrd_eval.errors import InputError
from ocrd_eval.formats import plain, tsv
from ocrd_eval.formats.editable import EditableMarkup, EditableText, open_editable
from ocrd_eval.parallel import Failure, Progress, attempt, process

LEAST_CONFIDENCE = 0.05  # below it nearly every word is doubted
_LARGEST_FOLDER = 20_000_000  # bytes that are open at once, in twenty times the memory; more go in parts
_SMALL_FOLDERS = 2_000_000  # bytes, up to which folders are reviewed together for speed

Findings = Sequence[Sequence[Finding]]  # for each page of a file


class CorrectionJob(NamedTuple):
    corrector: Corrector
    model: Path
    detect: bool
    min_confidence: float

    @classmethod
    def of(cls, model: Path, detect: bool, min_confidence: float | None) -> CorrectionJob:
        least = MIN_CONFIDENCE if min_confidence is None else min_confidence
        if not LEAST_CONFIDENCE <= least <= 1:
            raise InputError(f"The least confidence must lie between {LEAST_CONFIDENCE} and 1, but is {least}.")
        status = model.stat()
        return cls(_loaded(model.resolve(), status.st_mtime_ns, status.st_size), model, detect, least)

    def apply(self, source: str | Page) -> str | Page:
        text = laid_out(source) if isinstance(source, Page) else "\n".join(plain.split_lines(source))
        [findings] = self.corrector.review([[text]], self.detect, self.min_confidence)
        if isinstance(source, Page):
            return with_findings(source, findings, self.detect)
        return (marked if self.detect else corrected)(text, findings)


@lru_cache(maxsize=1)  # loading takes longer than a page
def _loaded(model: Path, *revision: int) -> Corrector:
    return load_corrector(model)


class OcrFile(NamedTuple):
    path: Path
    texts: list[str]
    documents: list[str]  # for each page; neighbours with the same name belong together
    editable: EditableText | EditableMarkup


class FileFindings(NamedTuple):
    file: Path
    row: int | None  # of a table, from 1
    findings: list[tuple[int, int, Finding]]  # each with its line and its column, from 1


class CorrectionResult(NamedTuple):
    written: list[Path]
    findings: int  # changes or doubts
    page_count: int
    pages: list[FileFindings]  # if they were asked for
    failed: dict[str, str]

    def json(self) -> str:
        entries = (json.dumps(_entry(page), ensure_ascii=False) for page in self.pages)
        return '{"format": 1, "pages": [\n' + ",\n".join(entries) + "\n]}\n"


def open_ocr(path: Path, encoding: str | None = None) -> OcrFile:
    """The files of a folder are one document. A table's first column names documents, if it has several columns."""
    file = open_editable(path, encoding)
    if not isinstance(file, EditableText):
        return OcrFile(path, [laid_out(file.page)], [str(path.parent)], file)
    documents = [f"{path}\t{row[0] if row[1:] else ''}" if file.is_table else str(path.parent) for row in file.rows]
    return OcrFile(path, [row[-1] for row in file.rows], documents, file)


def correct_files(
    sources: Sequence[Path],
    job: CorrectionJob,
    writing: Callable[[Path], AbstractContextManager[Path]] | None,
    listed: bool,
    encoding: str | None,
    progress: Progress,
) -> CorrectionResult:
    """`writing` gives a source's target, around its writing. The findings are kept only if they are to be `listed`."""
    written, pages, failed = [], [], {}
    found = page_count = 0

    def fail(path: Path, failure: Failure) -> None:
        failed[str(path)] = failure.message

    def finish(reviewed: tuple[OcrFile, Findings]) -> None:
        if writing:
            with writing(reviewed[0].path) as target:
                _save(*reviewed, target, job)
            written.append(target)

    for file, findings in _reviewed(sources, job, encoding, fail, progress):
        if failure := attempt(finish, (file, findings)):
            fail(file.path, failure)
        found, page_count = found + sum(map(len, findings)), page_count + len(findings)
        for row, (text, own) in enumerate(zip(file.texts, findings, strict=True) if listed else (), 1):
            places = [(line + 1, offset + 1, finding) for line, offset, finding in located(text, own)]
            pages.append(FileFindings(file.path, row if tsv.is_table(file.path) else None, places))
    return CorrectionResult(written, found, page_count, pages, failed)


def _save(file: OcrFile, findings: Findings, target: Path, job: CorrectionJob) -> None:
    if isinstance(file.editable, EditableText):
        texts = list(map(marked if job.detect else corrected, file.texts, findings))
        file.editable.save(target, texts, other_columns=False)
        return
    is_page = file.editable.is_page
    if job.detect and not is_page:
        raise InputError(f"{file.path}: doubts are marked in PAGE, text and TSV only; use --json instead of -o")

    def change(page: Page) -> Page:
        return with_findings(page, findings[0], job.detect) if is_page else with_corrections(page, findings[0])

    settings = {"model": job.model.name, "detect": job.detect, "min_confidence": job.min_confidence}
    file.editable.save(target, change, str, "correct", settings)


def _reviewed(
    paths: Sequence[Path],
    job: CorrectionJob,
    encoding: str | None,
    fail: Callable[[Path, Failure], None],
    progress: Progress,
) -> Iterator[tuple[OcrFile, Findings]]:
    """Each file that can be read, with its findings."""
    done, total = 0, len(paths)
    for together in _folders_together(paths):
        files = [file for _, file in process(lambda path: open_ocr(path, encoding), together, fail)]
        pages = [page for file in files for page in zip(file.documents, file.texts, strict=True)]
        documents = [[text for _, text in group] for _, group in groupby(pages, key=lambda page: page[0])]
        reviewed = job.corrector.review(documents, job.detect, job.min_confidence)
        total += len(pages) - len(files)
        for file in files:
            findings = []
            for found in islice(reviewed, len(file.texts)):
                findings.append(found)
                progress(done := done + 1, total)
            yield file, findings


def _folders_together(paths: Sequence[Path]) -> Iterator[list[Path]]:
    """Whole folders, for the files of a folder are evidence for each other."""
    sizes = {path: path.stat().st_size if path.exists() else 0 for path in paths}
    folders = (folder for _, folder in groupby(paths, key=lambda path: path.parent))
    parts = (part for folder in folders for part in bundles(folder, sizes.__getitem__, _LARGEST_FOLDER))
    for bundle in bundles(parts, lambda part: sum(sizes[path] for path in part), _SMALL_FOLDERS):
        yield [path for part in bundle for path in part]


def _entry(page: FileFindings) -> dict[str, Any]:
    return {
        "file": str(page.file),
        **({"row": page.row} if page.row else {}),
        "findings": [
            {
                "line": line,
                "column": column,
                "original": finding.original,
                "confidence": round(finding.confidence, 4),
                "suggestions": [
                    {"text": new, "confidence": round(chance or 0, 4)} for new, chance in finding.suggestions
                ],
            }
            for line, column, finding in page.findings
        ],
    }
