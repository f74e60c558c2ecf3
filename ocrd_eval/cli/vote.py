"""`ocrd-eval vote`."""

from pathlib import Path
from typing import Any

import click

from ocrd_eval.cli.options import ResourceFile
from ocrd_eval.cli.progress import progress_bar
from ocrd_eval.cli.several import Request, several_options
from ocrd_eval.errors import InputError
from ocrd_eval.files import write_atomically
from ocrd_eval.resources import WEIGHTS


@click.command("vote")
@click.option(
    "-o",
    "--output",
    required=True,
    type=click.Path(path_type=Path),
    help="A folder, a .tsv file, or for one page a .xml or .txt file.",
)
@click.option("--text", "as_text", is_flag=True, help="Write plain text into a folder, and not PAGE.")
@click.option("--gt", metavar="GT", help="Ground truth of some pages, to learn from and to report on.")
@click.option("--learn/--no-learn", default=True, help="Learn the weights from the ground truth.")
@click.option("--save-weights", type=click.Path(dir_okay=False, path_type=Path), help="Keep what was learned.")
@click.option("--weights", type=ResourceFile(WEIGHTS), help="Vote by saved weights, and learn nothing.")
@several_options
def command(
    output: Path, as_text: bool, learn: bool, save_weights: Path | None, weights: Path | None, **shared: Any
) -> None:
    """Make one better text of two or more OCR results.

    OCR are files, folders or, with --mets, file groups, in any format and with any segmentation. Their order does
    not matter. With --gt, the report shows the errors that the vote corrects and introduces.
    """
    from ocrd_eval.report.voting import voting_report, voting_summary, voting_warnings
    from ocrd_eval.voting.files import Voting
    from ocrd_eval.voting.weights import default_weights, load_weights

    learn = learn and bool(shared["gt"]) and not weights
    if save_weights and not learn:
        raise click.UsageError("--save-weights needs --gt, and neither --weights nor --no-learn.")
    request = Request(**shared)
    voters = request.gathering.systems
    if len(voters) < 2:
        raise InputError("A vote needs two or more OCR results.")
    request.refuse_overwriting([weights], [output, save_weights])
    voting = Voting(request.gathering, load_weights(weights) if weights else default_weights(), request.scoring)
    voting.weights.check_voters(voters)
    if learn:
        voting.learn()
    if save_weights:
        write_atomically(save_weights, voting.weights.json)
    with progress_bar("Voting") as progress:
        result = voting.run(output, as_text or output.suffix.lower() == ".txt", request.jobs, progress)
    report = voting_report(result)
    for note in voting_warnings(report.members):
        click.echo(note.text, err=True)
    request.deliver(report, voting_summary(report.members))
