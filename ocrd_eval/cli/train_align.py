"""`ocrd-eval train align`"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from ocrd_eval.cli.engine_options import engine_option
from ocrd_eval.cli.options import encoding_option, jobs_option
from ocrd_eval.cli.train_options import folder_option
from ocrd_eval.engines import load_engine
from ocrd_eval.parallel import PAGE_SECONDS, Failure, available_cores, run_all
from ocrd_eval.report.wording import counted


@click.command()
@click.argument("source", type=click.Path(exists=True, path_type=Path))
@click.option("--gt", required=True, metavar="GT", help="The pages' texts: a folder or a file group, as for `run`.")
@click.option("--model", required=True, metavar="M", help="Name or path of the model that reads the script best.")
@engine_option
@encoding_option
@jobs_option(available_cores)
@folder_option
def command(source: Path, gt: str, model: str, engine: str, encoding: str | None, jobs: int, output: Path) -> None:
    """Make training lines from pages transcribed as plain text.

    SOURCE is a PDF, a folder of images or a mets.xml. The lines of each transcribed page are found and paired with
    their text. DIR gets a subfolder of line pairs for each page, and is ground truth for the other `train` commands.
    """
    from ocrd_eval.batch.line_pairs import Aligner, transcribed_pages
    from ocrd_eval.batch.sources import find_books
    from ocrd_eval.training.lines import holds_text
    from ocrd_eval.workspace.mets import safe_id

    aligner, failed = Aligner(load_engine(engine, model), encoding), False
    with TemporaryDirectory() as scratch:
        pages = {
            output / job.folder.relative_to(scratch) / safe_id(job.page.page_id): job
            for job in transcribed_pages(find_books([source], output), gt, Path(scratch))
        }
        for folder in [folder for folder in pages if holds_text(folder)]:
            click.echo(f"{folder} is left as it is: it may hold corrections. Delete it to have it made anew.")
            del pages[folder]
        for folder, done in run_all(lambda folder: aligner.write(pages[folder], folder), pages, jobs, PAGE_SECONDS):
            if isinstance(done, Failure):
                click.echo(f"Error: {folder.name}: {done.message}", err=True)
                failed = True
            else:
                how = " by the lengths of their words. Check them" if done.by_shape else ""
                click.echo(f"{folder}: paired {done.paired} of {counted(done.found, 'line')}{how}.")
    if failed:
        sys.exit(1)
    click.echo("The .gt.txt of a line that was not paired is empty. Fill it in, or training leaves the line out.")
