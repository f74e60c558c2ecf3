from ocrd_eval.errors import InputError
from ocrd_eval.processors.base import WorkspaceProcessor
from ocrd_eval.processors.command import command_for
from ocrd_eval.processors.reports import write_reports
from ocrd_eval.report.json_reading import read_result
from ocrd_eval.workspace.mets import JSON_TYPE
from ocrd_eval.workspace.workers import Failure, attempt


class ReportProcessor(WorkspaceProcessor):
    """Joins the page results of ocrd-eval-evaluate into report.json and report.html."""

    def process_pages(self) -> None:
        files = self.ledger.mets.index.files(self.input_file_grp)
        if not files or any(file.mimetype != JSON_TYPE for file in files.values()):
            raise InputError(f"{self.input_file_grp} is not the output of ocrd-eval-evaluate")
        systems: set[str] = set()
        for file in filter(None, map(files.get, self.page_ids)):
            read = attempt(read_result, file.path)
            if isinstance(read, Failure):
                self.fail(file.page_id, read)
            else:
                systems.update(system.name for system in read[0].systems)
        self._name_unevaluated([page for page in self.page_ids if page not in files], systems)
        write_reports(self, [files[page] for page in self.page_ids if page in files and page not in self.failed])

    def _name_unevaluated(self, page_ids: list[str], systems: set[str]) -> None:
        """A page that was recognized has a result, even without ground truth, unless its job failed."""
        if page_ids:
            mets = self.workspace.mets
            recognized = {file.pageId for system in systems for file in mets.find_files(fileGrp=system)}
            self.note_missing(self.input_file_grp, [page for page in page_ids if page not in recognized])
            for page_id in filter(recognized.__contains__, page_ids):
                self.fail(page_id, Failure(f"{self.input_file_grp} has no result for it; evaluate it again"))


cli = command_for(ReportProcessor)
