"""`ocrd-eval train align`"""

from pathlib import Path

import click

from ocrd_eval.cli.options import encoding_option, engine_option, exit_if_failed, jobs_option
from ocrd_eval.cli.train_options import folder_option, model_option
from ocrd_eval.engines import load_engine
from ocrd_eval.parallel import available_cores
from ocrd_eval.report.wording import counted


@click.command()
@click.argument("source", type=click.Path(exists=True, path_type=Path))
@click.option("--gt", required=True, metavar="GT", help="The pages' texts: a folder or a file group, as for `run`.")
@model_option
@engine_option
@encoding_option
@jobs_option(available_cores)
@folder_option
def command(
    source: Path, gt: str, model: str | None, engine: str, encoding: str | None, jobs: int, output: Path
) -> None:
    """Make training lines from pages transcribed as plain text.

    SOURCE is a PDF, a folder of images or a mets.xml. The lines of each transcribed page are found and paired with
    their text. DIR gets a subfolder of line pairs for each page, and is ground truth for the other `train` commands.
    """
    from ocrd_eval.batch.line_pairs import Aligner

    aligner, failed = Aligner(load_engine(engine, model) if model else None, encoding), dict[str, str]()
    for folder, done in aligner.align(source, gt, output, jobs, lambda folder, why: failed.update({folder.name: why})):
        if done:
            how = " by the lengths of their words. Check them" if done.by_shape else ""
            click.echo(f"{folder}: paired {done.paired} of {counted(done.found, 'line')}{how}.")
        else:
            click.echo(f"{folder} is left as it is: it may hold corrections. Delete it to have it made anew.")
    exit_if_failed(failed)
    click.echo("The .gt.txt of a line that was not paired is empty. Fill it in, or training leaves the line out.")
