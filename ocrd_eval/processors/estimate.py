from ocrd_eval.errors import InputError
from ocrd_eval.estimation.estimates import estimate
from ocrd_eval.estimation.observer import Observer, refuse_without_evidence
from ocrd_eval.evaluation.scoring import Settings
from ocrd_eval.files import digest, write_chunks
from ocrd_eval.inputs.pairing import Source
from ocrd_eval.normalization import load_profile
from ocrd_eval.processors.reports import is_page_job, report_files
from ocrd_eval.processors.step import StepProcessor
from ocrd_eval.report.estimates import estimate_report
from ocrd_eval.report.wording import percent
from ocrd_eval.resources import CORRECTORS, find_resource
from ocrd_eval.steps.estimate import EstimateQuality, read_observation
from ocrd_eval.workspace.task import Step


class EstimateProcessor(StepProcessor):
    """Estimates the error rate of each page of the first input group. Further groups are other results to compare.

    Writes one JSON file for each page, and report.json and report.html, which rank the pages. A job for a single page
    through a METS server writes no report.
    """

    fallback = None

    @property
    def scoring(self) -> Settings:
        return Settings(load_profile(self.parameter["profile"]))

    def make_step(self) -> Step:
        gt, name = self.parameter["gt"], self.parameter["model"]
        model = find_resource(name, CORRECTORS) if name else None
        if gt and gt not in self.input_groups[1:]:
            raise InputError(f"The ground truth {gt} must be among the input groups, after the OCR")
        observer = Observer.of(self.scoring, model)
        return EstimateQuality(observer, digest(model or ""), self.input_groups.index(gt) if gt else None)

    def note_missing(self, group: str, page_ids: list[str]) -> None:
        if group != self.parameter["gt"]:
            super().note_missing(group, page_ids)

    def process_pages(self) -> None:
        super().process_pages()
        if not is_page_job(self):
            self._write_reports()

    def _write_reports(self) -> None:
        systems = [name for name in self.input_groups if name != self.parameter["gt"]]
        pages = [read_observation(file.path) for file in self.results()]
        refuse_without_evidence(pages, systems[0])
        texts = self.ledger.mets.index.candidates(systems[0])
        sources = {page: Source(str(file.path), workspace=str(file.folder)) for page, (file, *_) in texts.items()}
        report = estimate_report(estimate(pages), systems, self.scoring.signature, self.failed, sources)
        with report_files(self) as (as_json, as_html):
            write_chunks(as_json, [report.json()])
            report.write_html(as_html)
        self.logger.info("%s: estimated CER %s", systems[0], percent(report.members["estimate"]["estimated_cer"], 1))
