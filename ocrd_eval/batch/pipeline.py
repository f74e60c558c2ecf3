"""All that `run` does to one page."""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from ocrd_eval.batch.output import carry
from ocrd_eval.batch.pages import ALTO, EVAL, IMAGES, OCR, TEXT, BookPage
from ocrd_eval.errors import InputError
from ocrd_eval.files import digest
from ocrd_eval.imaging.containers import extract_page
from ocrd_eval.parallel import Failure, attempt
from ocrd_eval.steps.export import ExportAlto, ExportText
from ocrd_eval.workspace.mets import MetsFile, safe_id
from ocrd_eval.workspace.task import Step, Task


class PageJob(NamedTuple):
    folder: Path
    page: BookPage
    scored: bool  # whether its book has ground truth

    def task(self, group: str, *inputs: MetsFile | None) -> Task:
        page_id = self.page.page_id
        return Task(self.folder, page_id, list(inputs), group, safe_id(f"{group}_{page_id}"), self.page.images)

    def fetch(self) -> None:
        """Bring the page's files from the source into the workspace."""
        for source, target in self.page.transfers:
            carry(source, target)
            if target == self.page.image and not target.url and not source.is_file():
                raise InputError(f"The image {source} is missing.")
        if self.page.container:
            self.task(IMAGES).perform(Extract(*self.page.container))


class PageOutcome(NamedTuple):
    tasks: list[Task]  # those that were finished, also if a later one failed
    failure: Failure | None


@dataclass(frozen=True)
class Pipeline:
    recognize: Step
    evaluate: Step
    given_lines: bool

    def __call__(self, job: PageJob) -> PageOutcome:
        tasks: list[Task] = []
        return PageOutcome(tasks, attempt(lambda job: self._work(job, tasks), job))

    def _work(self, job: PageJob, done: list[Task]) -> None:
        page = job.page
        job.fetch()
        start, text = page.lines if self.given_lines else page.image, None
        if start:
            done.append(job.task(OCR, start).perform(self.recognize))
            [text] = done[-1].outputs
            done.append(job.task(ALTO, text).perform(ExportAlto()))
            done.append(job.task(TEXT, text).perform(ExportText()))
        if job.scored and (text or page.truth):
            done.append(job.task(EVAL, page.truth, text).perform(self.evaluate))


@dataclass(frozen=True)
class Extract:
    """One page of a PDF or TIFF as an image file."""

    path: Path
    index: int

    @property
    def settings(self) -> object:
        return _container_digest(self.path), self.index

    def __call__(self, task: Task) -> None:
        extract_page(self.path, self.index, task.output("image/png", ".png").path)


_container_digest = lru_cache(maxsize=1)(digest)
