"""`ocrd-eval compare`."""

from pathlib import Path
from typing import Any

import click

from ocrd_eval.api import compare
from ocrd_eval.cli.options import (
    INPUT_FILE,
    LEVELS,
    encoding_option,
    jobs_option,
    level_option,
    mets_option,
    profile_option,
    progress_bar,
)
from ocrd_eval.cli.results import result_options, show_result
from ocrd_eval.parallel import available_cores


@click.command("compare")
@click.argument("gt")
@click.argument("ocr", nargs=-1, required=True)
@mets_option
@profile_option
@level_option
@click.option("--gt-level", type=LEVELS, help="The level of the ground truth alone.")
@click.option("--ocr-level", type=LEVELS, help="The level of the OCR alone.")
@encoding_option
@click.option("--gt-suffix", metavar="S", help="In folders, the ending of the ground truth's files, such as .gt.txt.")
@click.option("--ocr-suffix", metavar="S", multiple=True, help="The same for the OCR. Each one given is a system.")
@click.option("--regions", default="", metavar="TYPE,TYPE", help="Score only these types of region, such as paragraph.")
@click.option("--partial", is_flag=True, help="The truth covers only some lines or regions. Score those.")
@click.option("--details", is_flag=True, help="Take all measures, such as layout and tables, as --html does.")
@click.option("--stop-words", type=INPUT_FILE, help="The words that accuracy without stop words leaves out.")
@result_options
@jobs_option(available_cores)
def command(gt: str, ocr: tuple[str, ...], **options: Any) -> None:
    """Say how good OCR is against ground truth, and why.

    GT and OCR are files, folders or, with --mets, file groups. They may be PAGE, ALTO, hOCR, plain text, Markdown,
    HTML, TEI, FineReader's XML, or .tsv with a page in each row.

    Several OCR results are ranked and tested against each other.
    """
    with progress_bar("Comparing") as progress:
        result = compare(gt, *ocr, progress=progress, **options)
    show_result(result, options, Path(options["mets"] or gt))
