from pathlib import Path

from ocrd_eval.correction import load_corrector
from ocrd_eval.correction.findings import Finding
from ocrd_eval.correction.pages import laid_out, with_findings
from ocrd_eval.files import digest
from ocrd_eval.formats.page_file import PageFile
from ocrd_eval.parallel import attempt
from ocrd_eval.steps.pages import open_page, write_page
from ocrd_eval.workspace.task import Task


class Correct:
    """A call of the corrector costs more than a page's words do, so the pages to come are reviewed with the first."""

    def __init__(self, model: Path, detect: bool, min_confidence: float) -> None:
        self.corrector, self.detect, self.min_confidence = load_corrector(model), detect, min_confidence
        self.settings = {
            "model": model.name,
            "model-hash": digest(model),
            "detect": detect,
            "min_confidence": min_confidence,
        }
        self._expected: list[Task] = []
        self._reviewed: dict[str, tuple[PageFile, list[Finding]]] = {}

    def expect(self, tasks: list[Task]) -> None:
        self._expected, self._reviewed = tasks, {}

    def __call__(self, task: Task) -> None:
        expected, self._expected = self._expected, []
        attempt(self._review, [other for other in expected if not other.reused])  # a bad page fails in its own turn
        if task.page_id not in self._reviewed:
            self._review([task])
        file, findings = self._reviewed.pop(task.page_id)
        file.record_processor("correct", self.settings)
        write_page(task, file, with_findings(file.page, findings, self.detect), is_copy=True)

    def _review(self, tasks: list[Task]) -> None:
        files = [open_page(task) for task in tasks]
        reviews = self.corrector.review([[laid_out(file.page)] for file in files], self.detect, self.min_confidence)
        for task, file, findings in zip(tasks, files, reviews, strict=True):
            self._reviewed[task.page_id] = file, findings
