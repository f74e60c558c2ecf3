"""`ocrd-eval estimate`."""

from pathlib import Path
from typing import Any

import click

from ocrd_eval.cli.options import ResourceFile
from ocrd_eval.cli.progress import progress_bar
from ocrd_eval.cli.several import Request, several_options
from ocrd_eval.resources import CORRECTORS


@click.command("estimate")
@click.option("--model", type=ResourceFile(CORRECTORS), help="A corrector, which judges how plausible the text is.")
@click.option("--gt", metavar="GT", help="Ground truth of some pages, to calibrate the estimates and give intervals.")
@several_options
def command(model: Path | None, **shared: Any) -> None:
    """Estimate each page's error rate without ground truth, and rank pages and books.

    OCR are files, folders or, with --mets, file groups; each subfolder is a book. The estimate is of the first. It
    rests on its confidences, on how far further results disagree with it, and on the corrector if there is one.
    """
    from ocrd_eval.estimation.estimates import estimate
    from ocrd_eval.estimation.observer import Observer, refuse_without_evidence
    from ocrd_eval.report.estimates import estimate_report, estimate_summary

    request = Request(**shared)
    request.refuse_overwriting([model])
    gathering, observer = request.gathering, Observer.of(request.scoring, model)
    with progress_bar("Estimating") as progress:
        observations, failed = gathering.each_page(observer, request.jobs, progress)
    refuse_without_evidence(observations, gathering.systems[0])
    report = estimate_report(estimate(observations), gathering.systems, request.scoring.signature, failed)
    request.deliver(report, estimate_summary(report.members))
