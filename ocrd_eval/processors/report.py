from ocrd_eval.errors import InputError
from ocrd_eval.evaluation.loading import read_result
from ocrd_eval.parallel import Failure, attempt
from ocrd_eval.processors.reports import GatedProcessor, write_reports
from ocrd_eval.workspace.mets import JSON_TYPE, MetsFile


class ReportProcessor(GatedProcessor):
    """Joins the page results of ocrd-eval-evaluate into report.json and report.html."""

    def process_pages(self) -> None:
        files = self.ledger.mets.index.files(self.input_file_grp)
        if not files or any(file.mimetype != JSON_TYPE for file in files.values()):
            raise InputError(f"{self.input_file_grp} is not the output of ocrd-eval-evaluate")
        results = [files[page] for page in self.page_ids if page in files]
        if unevaluated := [page for page in self.page_ids if page not in files]:
            self._name_unevaluated(unevaluated, results)
        try:
            self.result = write_reports(self, results)
        except (InputError, OSError):  # reading each result twice is worth it only when one is at fault
            readable = [file for file in results if self._systems_of(file)]
            if len(readable) == len(results):
                raise
            self.result = write_reports(self, readable)

    def _systems_of(self, file: MetsFile) -> list[str]:
        """Empty if the result cannot be read, and then its page has failed."""
        read = attempt(read_result, file.path)
        if not isinstance(read, Failure):
            return [system.name for system in read[0].systems]
        if file.page_id not in self.failed:
            self.fail(file.page_id, read)
        return []

    def _name_unevaluated(self, page_ids: list[str], results: list[MetsFile]) -> None:
        """A page that was recognized has a result, even without ground truth, unless its job failed."""
        systems: list[str] = next(filter(None, map(self._systems_of, results)), [])
        recognized = {file.pageId for system in systems for file in self.workspace.mets.find_files(fileGrp=system)}
        self.note_missing(self.input_file_grp, [page for page in page_ids if page not in recognized])
        for page_id in filter(recognized.__contains__, page_ids):
            self.fail(page_id, Failure(f"{self.input_file_grp} has no result for it; evaluate it again"))
