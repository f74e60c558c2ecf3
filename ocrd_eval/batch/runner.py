"""The pages of all books through one set of workers."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

from ocrd_eval.batch.earlier import Earlier
from ocrd_eval.batch.notices import Remark, Topic
from ocrd_eval.batch.output import Workspace, guard_workspace
from ocrd_eval.batch.pages import EVAL, OCR, BookPlan, Inputs
from ocrd_eval.batch.pipeline import PageJob, PageOutcome, Pipeline
from ocrd_eval.batch.plan import not_found, plan_book
from ocrd_eval.batch.sources import Book
from ocrd_eval.estimation.estimates import Observation
from ocrd_eval.parallel import Failure, attempt, process
from ocrd_eval.progress import Progress

Done = TypeVar("Done")


@dataclass
class BookRun:
    """What became of one book."""

    book: Book
    folder: Path
    pages: int = 0
    scored: bool = False  # whether any page has ground truth
    lacks_truth: bool = False  # whether any has none
    finished: int = 0
    reused: int = 0
    about: dict[str, str] = field(default_factory=dict)  # the models that read it
    texts: dict[str, Path] = field(default_factory=dict)  # by page id
    scores: list[Path] = field(default_factory=list)
    observations: list[Observation] = field(default_factory=list)
    remarks: list[Remark] = field(default_factory=list)
    failed: dict[str, str] = field(default_factory=dict)  # by page id; the empty id stands for the whole book
    source_faults: dict[str, str] = field(default_factory=dict)  # of pages that are finished all the same
    workspace: Workspace | None = None  # while it is in work

    def full_id(self, page_id: str) -> str:
        return "/".join(filter(None, (self.book.name, page_id)))


@dataclass
class Batch:
    pipeline: Pipeline
    inputs: Inputs
    on_failure: Callable[[str, str], None]
    on_progress: Progress

    def run(self, books: Sequence[Book], output: Path, jobs: int, timeout: float) -> list[BookRun]:
        runs = [BookRun(book, output.absolute() / book.name) for book in books]
        page_jobs = self._jobs(runs, observed=self._survey(runs))
        by_folder, total = {run.folder: run for run in runs}, sum(run.pages for run in runs)

        def crashed(job: PageJob, failure: Failure) -> None:
            self._record(by_folder[job.folder], job, PageOutcome(failure=failure))

        try:
            outcomes = process(self.pipeline, page_jobs, crashed, jobs, self.on_progress, timeout=timeout, total=total)
            for job, outcome in outcomes:
                self._record(by_folder[job.folder], job, outcome)
        finally:
            for run in runs:
                self._close(run)
        return runs

    def _survey(self, runs: list[BookRun]) -> bool:
        """Count the pages, refuse what would make the whole run useless, and say whether any page lacks truth."""
        groups: set[str] = set()
        with_lines = False
        for run in runs:
            if plan := self._guarded(run, self._checked_plan):
                run.pages = len(plan.pages)
                run.scored = any(page.truth and (page.image or page.lines) for page in plan.pages)
                with_lines |= any(page.lines for page in plan.pages)
                run.lacks_truth = any(
                    not page.truth and (page.lines or not self.inputs.lines_from) for page in plan.pages
                )
                groups.update(plan.groups)
        for name, pairs in [(self.inputs.gt, any(run.scored for run in runs)), (self.inputs.lines_from, with_lines)]:
            if name and not pairs and groups:
                raise not_found(name, groups)
        return any(run.lacks_truth for run in runs)

    def _checked_plan(self, run: BookRun) -> BookPlan:
        earlier = Earlier(run.folder)
        plan = plan_book(run.book, run.folder, self.inputs, earlier)
        guard_workspace(run.book, plan, earlier)
        return plan

    def _jobs(self, runs: list[BookRun], observed: bool) -> Iterator[PageJob]:
        """A book is opened only when its turn comes, so memory does not grow with the collection."""
        for run in runs:
            if not run.failed:
                yield from (job._replace(observed=observed) for job in self._guarded(run, self._open) or ())

    def _open(self, run: BookRun) -> list[PageJob]:
        earlier, readers = Earlier(run.folder), self.pipeline.readers
        plan = plan_book(run.book, run.folder, self.inputs, earlier)
        run.pages, run.workspace = len(plan.pages), Workspace(run.book, plan, earlier)
        run.remarks += [(topic, run.full_id(name) if topic is Topic.DEPARTED else name) for topic, name in plan.remarks]
        jobs = [PageJob(run.folder, page, run.scored) for page in plan.pages]
        models = readers.for_book(jobs)
        run.about = dict(readers.step(models).engine.provenance)
        if self.inputs.lines_from:
            run.about["lines_from"] = self.inputs.lines_from
        run.workspace.note_settings(readers.step(models).settings)
        return [job._replace(models=models) for job in jobs]

    def _record(self, run: BookRun, job: PageJob, outcome: PageOutcome) -> None:
        """Whatever fails, the page's earlier results stay."""
        assert run.workspace
        ledger, page_id = run.workspace.ledger, job.page.page_id
        tasks = {task.group: task for task in outcome.tasks}
        run.remarks += outcome.remarks
        if page_id in ledger.page_ids:
            for task in outcome.tasks:
                ledger.record(task)
            if EVAL not in tasks and not outcome.failure:
                ledger.replace(EVAL, page_id, [])
        if OCR in tasks:
            run.texts[page_id] = tasks[OCR].outputs[0].path
            run.reused += tasks[OCR].reused
        if EVAL in tasks:
            run.scores.append(tasks[EVAL].outputs[0].path)
        if outcome.observation:
            run.observations.append(outcome.observation._replace(id=run.full_id(page_id)))
        if outcome.failure:
            stays = OCR not in tasks and ledger.listed(OCR, page_id)
            self._fail(run, page_id, outcome.failure.message + " (its earlier result stays)" * bool(stays))
        elif outcome.source_fault:
            run.source_faults[page_id] = outcome.source_fault
            self.on_failure(run.full_id(page_id), outcome.source_fault)
        elif OCR not in tasks and page_id in ledger.page_ids:
            if self.inputs.lines_from:
                run.remarks.append((Topic.NO_LINES, run.full_id(page_id)))
            else:
                self._fail(run, page_id, f"{run.book.path} has no image of it in the chosen group.")
        run.finished += 1
        if run.finished == run.pages:
            self._close(run)
        else:
            ledger.checkpoint()

    def _close(self, run: BookRun) -> None:
        workspace, run.workspace = run.workspace, None
        if workspace:
            self._guarded(run, lambda _: workspace.close())
            run.remarks += workspace.remarks

    def _guarded(self, run: BookRun, work: Callable[[BookRun], Done]) -> Done | None:
        """Among several books, one that cannot be used is named and the others go on."""
        result = attempt(work, run) if run.book.name else work(run)
        if isinstance(result, Failure):
            self._fail(run, "", result.message)
            return None
        return result

    def _fail(self, run: BookRun, page_id: str, message: str) -> None:
        run.failed[page_id] = message
        self.on_failure(run.full_id(page_id), message)
