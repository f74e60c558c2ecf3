"""`ocrd-eval estimate`."""

from typing import Any

import click

from ocrd_eval.api import estimate
from ocrd_eval.cli.options import progress_bar, several_results_options, show_report


@click.command("estimate")
@click.option("--model", metavar="FILE", help="A corrector, which judges how plausible the text is.")
@click.option("--gt", metavar="GT", help="Ground truth of some pages, to calibrate the estimates and give intervals.")
@several_results_options
def command(ocr: tuple[str, ...], **options: Any) -> None:
    """Estimate each page's error rate without ground truth, and rank pages and books.

    OCR are files, folders or, with --mets, file groups; each subfolder is a book. The estimate is of the first. It
    rests on its confidences, on how far further results disagree with it, and on the corrector if there is one.
    """
    from ocrd_eval.report.estimates import estimate_summary

    with progress_bar("Estimating") as progress:
        report = estimate(*ocr, progress=progress, **options).report()
    show_report(report, estimate_summary(report.members), options["json"])
