from ocrd_eval.evaluation.scoring import Settings
from ocrd_eval.normalization import load_profile
from ocrd_eval.processors.reports import GatedProcessor, is_page_job, read_breakdown, write_reports
from ocrd_eval.processors.step import StepProcessor
from ocrd_eval.steps.evaluate import Evaluate
from ocrd_eval.workspace.task import Step


class EvaluateProcessor(GatedProcessor, StepProcessor):
    """Scores each further input group against the first, the ground truth.

    Writes one JSON file for each page, and report.json and report.html over all of them. A job for a single page
    through a METS server writes no report: run ocrd-eval-report after the last one.
    """

    fallback = None

    def make_step(self) -> Step:
        level = self.parameter["textequiv_level"]
        scoring = Settings(
            load_profile(self.parameter["profile"]),
            gt_level=self.parameter.get("gt_level", level),
            ocr_level=self.parameter.get("ocr_level", level),
            encoding=self.parameter.get("encoding"),
            regions=tuple(self.parameter["regions"].replace(",", " ").split()),
            details=True,
            partial=self.parameter["partial"],
        )
        if gates := read_breakdown(self).gates:
            gates.check_signature(scoring.signature)
        return Evaluate(scoring, self.input_groups[1:])

    def process_pages(self) -> None:
        super().process_pages()
        if not is_page_job(self):
            self.result = write_reports(self, self.results())
