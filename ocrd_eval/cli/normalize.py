"""`ocrd-eval normalize`: rewrite files by a profile."""

from pathlib import Path

import click

from ocrd_eval.cli.options import encoding_option, jobs_option, profile_option
from ocrd_eval.cli.progress import progress_bar
from ocrd_eval.inputs.outputs import file_targets, guard_outputs
from ocrd_eval.normalization import load_profile, shipped_profiles
from ocrd_eval.normalization.files import normalize_file
from ocrd_eval.parallel import Failure, available_cores, spread


@click.command("normalize", epilog=f"\b\nShipped profiles:\n{click.wrap_text(', '.join(shipped_profiles()))}")
@click.argument("source", metavar="INPUT", type=click.Path(exists=True, path_type=Path))
@profile_option
@click.option(
    "-o", "--output", required=True, type=click.Path(path_type=Path), help="A file, or a folder for a folder."
)
@encoding_option
@jobs_option(available_cores)
def command(source: Path, profile: str, output: Path, encoding: str | None, jobs: int) -> None:
    """Rewrite text by a profile.

    INPUT is a file, or a folder that is searched recursively. PAGE, ALTO, hOCR, plain text and TSV keep their format.
    """
    rules = load_profile(profile)
    targets = file_targets(source, output)
    guard_outputs(targets.values(), targets)

    def work(path: Path) -> None:
        normalize_file(path, targets[path], rules, encoding)

    failures = 0
    with progress_bar("Normalizing", "file") as progress:
        for done, result in enumerate(spread(work, list(targets), jobs), 1):
            if isinstance(result, Failure):
                failures += 1
                click.echo(f"Error: {result.message}", err=True)
            progress(done, len(targets))
    if failures:
        raise SystemExit(1)
