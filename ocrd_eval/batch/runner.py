"""The pages of all books through one set of workers."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ocrd_eval.batch.output import check_ours, close_workspace, open_workspace
from ocrd_eval.batch.pages import EVAL, OCR, RESULT_GROUPS, Inputs
from ocrd_eval.batch.pipeline import PageJob, PageOutcome, Pipeline
from ocrd_eval.batch.plan import BookPlan, plan_book
from ocrd_eval.batch.sources import Book
from ocrd_eval.batch.truth_folders import not_found
from ocrd_eval.errors import InputError
from ocrd_eval.parallel import Failure, attempt, run_all
from ocrd_eval.progress import Progress
from ocrd_eval.workspace.ledger import Ledger


@dataclass
class Tally:
    """What became of one book."""

    book: Book
    folder: Path
    pages: int = 0
    scored: bool = False
    finished: int = 0
    reused: int = 0
    texts: dict[str, Path] = field(default_factory=dict)  # by page id
    scores: list[Path] = field(default_factory=list)
    without_lines: list[str] = field(default_factory=list)  # pages that --lines-from lacks
    failed: dict[str, str] = field(default_factory=dict)  # by page id; the empty id stands for the whole book
    ledger: Ledger | None = None  # while it is in work

    def full_id(self, page_id: str) -> str:
        return "/".join(filter(None, (self.book.name, page_id)))


@dataclass
class Batch:
    pipeline: Pipeline
    inputs: Inputs
    on_failure: Callable[[str, str], None]
    on_progress: Progress

    def run(self, books: Sequence[Book], output: Path, jobs: int, timeout: float) -> list[Tally]:
        tallies = [Tally(book, output.absolute() / book.name) for book in books]
        self._survey(tallies)
        by_folder, total = {tally.folder: tally for tally in tallies}, sum(tally.pages for tally in tallies)
        try:
            for done, (job, result) in enumerate(run_all(self.pipeline, self._jobs(tallies), jobs, timeout), 1):
                self._record(
                    by_folder[job.folder], job, PageOutcome([], result) if isinstance(result, Failure) else result
                )
                self.on_progress(done, total)
        finally:
            for tally in tallies:
                self._close(tally)
        return tallies

    def _survey(self, tallies: list[Tally]) -> None:
        """Count the pages, and refuse what would make the whole run useless."""
        groups: set[str] = set()
        with_lines = False
        for tally in tallies:
            if plan := self._guarded(tally, self._plan):
                tally.pages = len(plan.pages)
                tally.scored = any(page.truth and (page.image or page.lines) for page in plan.pages)
                with_lines |= any(page.lines for page in plan.pages)
                groups.update(plan.groups)
        found = [(self.inputs.gt, any(tally.scored for tally in tallies)), (self.inputs.lines_from, with_lines)]
        for name, pairs in found:
            if name and not pairs and groups:
                raise not_found(name, groups)

    def _plan(self, tally: Tally) -> BookPlan:
        check_ours(tally.folder)
        plan = plan_book(tally.book, tally.folder, self.inputs)
        if not plan.pages:
            raise InputError(f"{tally.book.path} has no pages.")
        return plan

    def _open(self, tally: Tally) -> BookPlan:
        plan = self._plan(tally)
        tally.pages, tally.ledger = len(plan.pages), open_workspace(plan, self.pipeline.recognize.settings)
        return plan

    def _jobs(self, tallies: list[Tally]) -> Iterator[PageJob]:
        """A book is opened only when its turn comes, so memory does not grow with the collection."""
        for tally in tallies:
            if not tally.failed and (plan := self._guarded(tally, self._open)):
                yield from (PageJob(tally.folder, page, tally.scored) for page in plan.pages)

    def _record(self, tally: Tally, job: PageJob, outcome: PageOutcome) -> None:
        assert tally.ledger
        page_id, tasks = job.page.page_id, {task.group: task for task in outcome.tasks}
        for group in RESULT_GROUPS:
            if group in tasks and page_id in tally.ledger.page_ids:
                tally.ledger.record(tasks[group])
            else:
                tally.ledger.replace(group, page_id, [])
        if OCR in tasks:
            tally.texts[page_id] = tasks[OCR].outputs[0].path
            tally.reused += tasks[OCR].reused
        if EVAL in tasks:
            tally.scores.append(tasks[EVAL].outputs[0].path)
        if outcome.failure:
            self._fail(tally, page_id, job.page.blame_source(outcome.failure.message))
        elif OCR not in tasks and page_id in tally.ledger.page_ids:
            if self.inputs.lines_from:
                tally.without_lines.append(page_id)
            else:
                self._fail(tally, page_id, f"{tally.book.path} has no image of it in the chosen group.")
        tally.finished += 1
        if tally.finished == tally.pages:
            self._close(tally)
        else:
            tally.ledger.checkpoint()

    def _close(self, tally: Tally) -> None:
        ledger, tally.ledger = tally.ledger, None
        if ledger:
            self._guarded(tally, lambda _: close_workspace(ledger))

    def _guarded(self, tally: Tally, work: Callable[[Tally], BookPlan | None]) -> BookPlan | None:
        """Among several books, one that cannot be used is named and the others go on."""
        result = attempt(work, tally) if tally.book.name else work(tally)
        if isinstance(result, Failure):
            self._fail(tally, "", result.message)
            return None
        return result

    def _fail(self, tally: Tally, page_id: str, message: str) -> None:
        tally.failed[page_id] = message
        self.on_failure(tally.full_id(page_id), message)
