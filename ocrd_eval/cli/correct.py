"""`ocrd-eval correct`: correct OCR with a trained model, or only mark what is doubtful."""

import json
from pathlib import Path

import click

from ocrd_eval.cli.options import ResourceFile, encoding_option, json_option, write_output
from ocrd_eval.cli.progress import progress_bar
from ocrd_eval.correction import load_corrector
from ocrd_eval.correction.files import CorrectionJob, listing, review_files
from ocrd_eval.correction.stage import MIN_CONFIDENCE
from ocrd_eval.errors import InputError
from ocrd_eval.inputs.outputs import file_targets, guard_outputs
from ocrd_eval.resources import CORRECTORS


@click.command("correct")
@click.argument("source", metavar="INPUT", type=click.Path(exists=True, path_type=Path))
@click.option("--model", required=True, type=ResourceFile(CORRECTORS), help="From `ocrd-eval train corrector`.")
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
    guard_outputs([*(targets.values() if output else ()), json_path], [model, *targets])
    job = CorrectionJob(load_corrector(model), model, detect, min_confidence)
    failures: list[str] = []

    def refuse(error: InputError | str) -> None:
        failures.append(str(error))
        click.echo(f"Error: {error}", err=True)

    entries = []
    pages = found = 0
    with progress_bar("Correcting") as progress:
        for file, findings in review_files(list(targets), job, encoding, refuse, progress):
            try:
                if output:
                    file.write(targets[file.path], findings, job)
            except InputError as error:
                refuse(f"{file.path}: {error}")
            if json_path:
                entries += [json.dumps(entry, ensure_ascii=False) for entry in listing(file, findings)]
            pages, found = pages + len(findings), found + sum(map(len, findings))
    if pages or not failures:
        if json_path:
            write_output(json_path, ['{"format": 1, "pages": [\n', ",\n".join(entries), "\n]}\n"])
        click.echo(f"{'Doubts' if detect else 'Changes'}: {found:,}. Pages: {pages:,}.", err=True)
    if failures:
        raise SystemExit(1)
