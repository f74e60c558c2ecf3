"""The reports over all pages, which evaluate, report and estimate write."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ocrd import Workspace

from ocrd_eval.cli.options import progress_bar
from ocrd_eval.cli.results import GATE_FAILED
from ocrd_eval.errors import InputError
from ocrd_eval.evaluation.breakdown import Breakdown
from ocrd_eval.evaluation.notes import gate_notes, warnings
from ocrd_eval.evaluation.result import Result
from ocrd_eval.processors.base import WorkspaceProcessor
from ocrd_eval.report.merging import read_scores, write_joined
from ocrd_eval.workspace.mets import JSON_TYPE, MetsFile
from ocrd_eval.workspace.ownership import OutputFolder


class GateFailed(InputError):
    exit_status = GATE_FAILED


class GatedProcessor(WorkspaceProcessor):
    """Fails if its result does not meet max_cer or baseline, but only once the reports are in the METS."""

    result: Result | None = None

    def process_workspace(self, workspace: Workspace) -> None:
        self.result = None
        try:
            super().process_workspace(workspace)
        finally:
            if self.result and not self.result.passed:
                raise GateFailed(" ".join(note.text for note in gate_notes(self.result) if note.warning))


def read_breakdown(processor: WorkspaceProcessor) -> Breakdown:
    return Breakdown.read(max_cer=processor.parameter.get("max_cer"), baseline=processor.parameter.get("baseline"))


def is_page_job(processor: WorkspaceProcessor) -> bool:
    """Such jobs run side by side through a METS server, and none of them sees all pages."""
    return bool(processor.workspace.is_remote and processor.page_id and len(processor.page_ids) <= 1)


@contextmanager
def report_files(processor: WorkspaceProcessor) -> Iterator[list[Path]]:
    """Where the JSON and the HTML go. Once they are written, the METS lists them."""
    ledger, group = processor.ledger, processor.output_file_grp
    files = [
        MetsFile(ledger.mets.index.folder, group, f"{group}_report_{kind}", "", mimetype, f"{group}/report.{kind}")
        for kind, mimetype in [("json", JSON_TYPE), ("html", "text/html")]
    ]
    with OutputFolder(ledger.mets.index.folder).replacing(file.filename for file in files) as moved:
        ledger.set_aside += moved
        yield [file.path for file in files]
    ledger.replace(group, "", files)


def write_reports(processor: WorkspaceProcessor, page_results: list[MetsFile]) -> Result:
    folder = processor.ledger.mets.index.folder
    paths = [file.path for file in page_results]
    with progress_bar("report") as progress, report_files(processor) as (as_json, as_html):
        result = write_joined(
            lambda show: read_scores(paths, show, progress),
            as_json,
            as_html,
            failed=processor.failed,
            title=folder.name,
            breakdown=read_breakdown(processor),
        )
    for system in result.systems:
        rates = (counts.rate for counts in (system.total.characters, system.total.words))
        cer, wer = ("undefined" if rate is None else f"{rate:.2%}" for rate in rates)
        processor.logger.info("%s: CER %s, WER %s on %d pages", system.name, cer, wer, len(system.pages))
    for note in warnings(result):
        processor.logger.warning("%s", note.text)
    if not processor.failed and not any(system.pages for system in result.systems):
        raise InputError(f"No page of {processor.input_file_grp} has ground truth, so nothing was scored")
    return result
