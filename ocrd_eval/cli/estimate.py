"""`ocrd-eval estimate`."""

from pathlib import Path
from typing import Any

import click

from ocrd_eval.cli.options import ResourceFile, profile_option
from ocrd_eval.cli.progress import progress_bar
from ocrd_eval.cli.several import deliver, refuse_overwriting, several_options
from ocrd_eval.normalize import load_profile
from ocrd_eval.resources import CORRECTORS
from ocrd_eval.workspace.gathering import gather_pages, outcomes
from ocrd_eval.workspace.scoring import Settings


@click.command("estimate")
@click.argument("ocr", nargs=-1, required=True)
@click.option("--model", type=ResourceFile(CORRECTORS), help="A corrector, which judges how plausible the text is.")
@click.option("--gt", metavar="GT", help="Ground truth of some pages, to calibrate the estimates and give intervals.")
@profile_option
@several_options
def command(
    ocr: tuple[str, ...],
    model: Path | None,
    profile: str,
    json_path: str | None,
    html: Path | None,
    jobs: int,
    **inputs: Any,
) -> None:
    """Estimate each page's error rate without ground truth, and rank pages and books.

    OCR are files, folders or, with --mets, file groups; each subfolder is a book. The estimate is of the first. It
    rests on its confidences, on how far further results disagree with it, and on the corrector if there is one.
    """
    from ocrd_eval.estimate.estimates import estimate
    from ocrd_eval.report.estimates import estimate_report, estimate_summary
    from ocrd_eval.workspace.estimating import Observer, refuse_without_evidence

    gathering = gather_pages(ocr, **inputs)
    refuse_overwriting(gathering, [inputs["mets"], model], json_path, html)
    observer = Observer.of(Settings(load_profile(profile), encoding=inputs["encoding"]), model)
    failed: dict[str, str] = {}
    with progress_bar("Estimating") as progress:
        observations = list(outcomes(observer, gathering.pages, jobs, progress, failed))
    refuse_without_evidence(observations, ocr[0])
    report = estimate_report(estimate(observations), gathering.systems, observer.scoring.signature, failed)
    deliver(report, estimate_summary(report.members), json_path, html)
