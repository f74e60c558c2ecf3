"""`ocrd-eval export`: pages to what a library publishes."""

from pathlib import Path
from typing import Any, get_args

import click

from ocrd_eval.api import export
from ocrd_eval.cli.options import INPUT_FILE, exit_if_failed, jobs_option, overwrite_option, progress_bar, warn
from ocrd_eval.delivery.export import Format
from ocrd_eval.errors import name_some, printable
from ocrd_eval.formats.alto_writer import DEFAULT_VERSION, VERSIONS
from ocrd_eval.parallel import available_cores
from ocrd_eval.report.wording import counted


@click.command("export")
@click.argument("source", type=click.Path(exists=True, path_type=Path))
@click.option("--to", required=True, type=click.Choice(get_args(Format), case_sensitive=False), help="The format.")
@click.option("--group", metavar="G", help="The METS's group with the text.  [default: OCR, or the only one]")
@click.option("--alto-version", type=click.Choice(VERSIONS), default=DEFAULT_VERSION, show_default=True)
@click.option("--url-prefix", metavar="URL", help="For mets: the address at which OUT will be served.")
@click.option("--pdf/--no-pdf", default=True, help="For mets: whether a PDF comes with it.")
@click.option("--profile", metavar="P", help="Normalize the text by a profile, such as ocrd-level1+dehyphenate.")
@click.option("--image-group", metavar="G", help="The METS's group with the scans.  [default: those that were read]")
@click.option("--original", type=INPUT_FILE, help="The PDF or multi-page TIFF that the pages were read from.")
@click.option(
    "-o", "--output", required=True, metavar="OUT", type=click.Path(path_type=Path), help="A folder or a file."
)
@overwrite_option
@jobs_option(available_cores)
def command(source: Path, output: Path, **options: Any) -> None:
    """Write ALTO, hOCR, text, a searchable PDF or a METS to publish.

    SOURCE is a workspace or its METS, the output of `run`, a folder of PAGE, ALTO or hOCR files, or one such file.
    Lines that were confirmed in `review` take the place of the OCR's. If OUT ends in .txt, it gets the whole book.
    """
    with progress_bar("Exporting") as progress:
        result = export(source, output=output, progress=progress, **options)
    if missing := result.without_text:
        warn(f"{result.group} has no text for {counted(len(missing), 'page')}: {name_some(missing)}")
    if result.written:
        group = f" of {result.group}" if result.group else ""
        proofread = f", {result.proofread:,} of them with proofread lines" if result.proofread else ""
        click.echo(printable(f"Exported {counted(result.pages, 'page')}{group} to {output}{proofread}."))
    exit_if_failed(result.failed)
