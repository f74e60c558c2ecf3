"""`ocrd-eval correct`: correct OCR with a trained model, or only mark what is doubtful."""

import json
from collections.abc import Callable, Iterator
from itertools import groupby
from pathlib import Path

import click

from ocrd_eval.cli.options import INPUT_FILE, encoding_option, json_option, write_output
from ocrd_eval.cli.progress import progress_bar
from ocrd_eval.correct import load_corrector
from ocrd_eval.correct.corrector import bundles
from ocrd_eval.correct.files import Findings, Job, OcrFile, listing, open_ocr, review_files
from ocrd_eval.correct.stage import MIN_CONFIDENCE
from ocrd_eval.errors import InputError
from ocrd_eval.workspace.targets import file_targets

_OPEN_AT_ONCE = 50_000_000  # bytes


@click.command("correct")
@click.argument("source", metavar="INPUT", type=click.Path(exists=True, path_type=Path))
@click.option("--model", required=True, type=INPUT_FILE, help="From `ocrd-eval train corrector`.")
@click.option("-o", "--output", type=click.Path(path_type=Path), help="A file, or a folder for a folder.")
@click.option("--detect", is_flag=True, help="Change nothing; mark doubtful words and suggest readings.")
@click.option(
    "--min-confidence",
    type=click.FloatRange(0.05, 1),
    default=MIN_CONFIDENCE,
    show_default=True,
    help="How sure an edit or a doubt must be.",
)
@json_option
@encoding_option
def command(
    source: Path,
    model: Path,
    output: Path | None,
    detect: bool,
    min_confidence: float,
    json_path: str | None,
    encoding: str | None,
) -> None:
    """Correct OCR as a trained model has learned to.

    INPUT is a file, or a folder that is searched recursively. PAGE, ALTO, hOCR and plain text keep their format; of a
    TSV file the text column is written. --json lists every change or doubt with its confidence.
    """
    if not output and not json_path:
        raise click.UsageError("Say where the result goes: -o for the text, --json for the list of findings.")
    targets = file_targets(source, output or source / "unwritten")
    job = Job(load_corrector(model), model, detect, min_confidence)
    failures: list[InputError] = []
    entries = []
    pages = found = 0
    with progress_bar("Correcting") as progress:
        for file, findings in _reviewed(list(targets), job, encoding, failures, progress):
            if output:
                file.write(targets[file.path], findings, job)
            if json_path:
                entries += [json.dumps(entry, ensure_ascii=False) for entry in listing(file, findings)]
            pages, found = pages + len(findings), found + sum(map(len, findings))
    for failure in failures:
        click.echo(f"Error: {failure}", err=True)
    if pages or not failures:
        if json_path:
            write_output(json_path, ['{"format": 1, "pages": [\n', ",\n".join(entries), "\n]}\n"])
        click.echo(f"{'Doubts' if detect else 'Changes'}: {found:,}. Pages: {pages:,}.", err=True)
    if failures:
        raise SystemExit(1)


def _reviewed(
    paths: list[Path], job: Job, encoding: str | None, failures: list[InputError], progress: Callable[[int, int], None]
) -> Iterator[tuple[OcrFile, Findings]]:
    """Folder by folder, for the files of one folder are evidence for each other."""
    before = 0
    for _, folder in groupby(paths, key=lambda path: path.parent):
        for bundle in bundles(folder, lambda path: path.stat().st_size if path.exists() else 0, _OPEN_AT_ONCE):
            files = []
            for path in bundle:
                try:
                    files.append(open_ocr(path, encoding))
                except InputError as error:
                    failures.append(error)
            later = len(paths) - before - len(bundle)
            yield from review_files(files, job, lambda done, total: progress(before + done, before + total + later))  # noqa: B023
            before += len(bundle)
