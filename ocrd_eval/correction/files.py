"""Files of any format as the pages that a corrector reads, and written again with its findings."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from itertools import groupby, islice
from pathlib import Path
from typing import Any, NamedTuple

from ocrd_eval.correction.batches import bundles
from ocrd_eval.correction.corrector import Corrector
from ocrd_eval.correction.findings import Finding, corrected, located, marked
from ocrd_eval.correction.pages import laid_out, with_corrections, with_findings
from ocrd_eval.errors import InputError
from ocrd_eval.files import write_atomically
from ocrd_eval.formats import is_markup, plain, tsv
from ocrd_eval.progress import Progress

_LARGEST_FOLDER = 20_000_000  # bytes that are open at once, in twenty times the memory; more go in parts
_SMALL_FOLDERS = 2_000_000  # bytes, up to which folders are reviewed together for speed

Findings = Sequence[Sequence[Finding]]  # for each page of a file


class CorrectionJob(NamedTuple):
    corrector: Corrector
    model: Path
    detect: bool
    min_confidence: float


class OcrFile(NamedTuple):
    path: Path
    texts: list[str]
    documents: list[str]  # for each page; neighbours with the same name belong together
    write: Callable[[Path, Findings, CorrectionJob], None]


def protect_inputs(inputs: Sequence[Path], outputs: Sequence[Path | str | None]) -> None:
    for output in outputs:
        if output and Path(output).is_file() and any(path.exists() and path.samefile(output) for path in inputs):
            raise InputError(f"{output} is an input; choose another name for the result")


def open_ocr(path: Path, encoding: str | None = None) -> OcrFile:
    """The files of a folder are one document. A table's first column names documents, if it has several columns."""
    if tsv.is_table(path):
        return _open_table(path, encoding)
    content = plain.read_bytes(path)
    if is_markup(path, content):
        return _open_markup(path, content, encoding)
    text = "\n".join(plain.split_lines(plain.decode(content, path, encoding)))

    def write(target: Path, findings: Findings, job: CorrectionJob) -> None:
        write_atomically(target, (marked if job.detect else corrected)(text, findings[0]))

    return OcrFile(path, [text], [str(path.parent)], write)


def _open_table(path: Path, encoding: str | None) -> OcrFile:
    rows = tsv.read_table(path, encoding)
    texts = [row[-1] for row in rows]

    def write(target: Path, findings: Findings, job: CorrectionJob) -> None:
        tsv.write_rows(target, map(marked if job.detect else corrected, texts, findings))

    return OcrFile(path, texts, [f"{path}\t{row[0] if row[1:] else ''}" for row in rows], write)


def _open_markup(path: Path, content: bytes, encoding: str | None) -> OcrFile:
    from ocrd_eval.formats import markup, page_file, page_upgrade, rewriting, xml

    root = markup.parse(content, path, encoding)
    file = page_file.PageFile(page_upgrade.upgraded(root)) if xml.local_name(root) == "PcGts" else None
    page = file.page if file else markup.to_document(content, path, encoding, words=True)

    def write(target: Path, findings: Findings, job: CorrectionJob) -> None:
        if file:
            file.update(with_findings(page, findings[0], job.detect))
            settings = {"model": job.model.name, "detect": job.detect, "min_confidence": job.min_confidence}
            file.record("ocrd-eval correct", settings, "recognition/post-correction")
            file.save(target)
        elif job.detect:
            raise InputError("doubts are marked in PAGE, text and TSV only; use --json instead of -o")
        else:
            write_atomically(target, rewriting.rewrite(root, lambda read: with_corrections(read, findings[0]), str))

    return OcrFile(path, [laid_out(page)], [str(path.parent)], write)


def review_files(
    paths: Sequence[Path],
    job: CorrectionJob,
    encoding: str | None,
    refuse: Callable[[InputError], None],
    progress: Progress,
) -> Iterator[tuple[OcrFile, Findings]]:
    """Each file that can be read, with its findings. The others go to `refuse`."""
    done, total = 0, len(paths)
    for together in _folders_together(paths):
        files = list(_opened(together, encoding, refuse))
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


def _opened(paths: Sequence[Path], encoding: str | None, refuse: Callable[[InputError], None]) -> Iterator[OcrFile]:
    for path in paths:
        try:
            yield open_ocr(path, encoding)
        except InputError as error:
            refuse(error)


def listing(file: OcrFile, findings: Findings) -> Iterator[dict[str, Any]]:
    """An entry of the JSON result for each page."""
    for number, (text, found) in enumerate(zip(file.texts, findings, strict=True), 1):
        yield {
            "file": str(file.path),
            **({"row": number} if tsv.is_table(file.path) else {}),
            "findings": [
                {
                    "line": line + 1,
                    "column": offset + 1,
                    "original": finding.original,
                    "confidence": round(finding.confidence, 4),
                    "suggestions": [
                        {"text": new, "confidence": round(chance or 0, 4)} for new, chance in finding.suggestions
                    ],
                }
                for line, offset, finding in located(text, found)
            ],
        }
