"""The pages of all books through one set of workers."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

from ocrd_eval.batch.earlier import Earlier, RunRecord
from ocrd_eval.batch.notices import Remark, Topic
from ocrd_eval.batch.output import Workspace, guard_workspace
from ocrd_eval.batch.pages import EVAL, MODEL, OCR, BookPage, BookPlan, Inputs
from ocrd_eval.batch.pipeline import PageJob, PageOutcome, Pipeline
from ocrd_eval.batch.plan import not_found, plan_book
from ocrd_eval.batch.sources import Book
from ocrd_eval.errors import InputError
from ocrd_eval.estimation.estimates import Observation
from ocrd_eval.parallel import Failure, Progress, attempt, process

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
    sampled: Sequence[str] = ()  # the pages that were read to choose the model
    reading: dict[str, str] = field(default_factory=dict)  # the models, and where the lines are from
    texts: dict[str, Path] = field(default_factory=dict)  # by page id
    corrected: dict[str, Path] = field(default_factory=dict)  # true text to learn from, by page id
    scores: list[Path] = field(default_factory=list)
    observations: list[Observation] = field(default_factory=list)
    remarks: list[Remark] = field(default_factory=list)
    failed: dict[str, str] = field(default_factory=dict)  # by page id; the empty id stands for the whole book
    source_faults: dict[str, str] = field(default_factory=dict)  # of pages that are finished all the same
    workspace: Workspace | None = None  # while it is in work
    _found: dict[str, Counter[str]] = field(default_factory=dict)  # pages in each script and language

    @property
    def name(self) -> str:
        return self.book.name or self.book.place.name

    def full_id(self, page_id: str) -> str:
        return "/".join(filter(None, (self.book.name, page_id)))

    def count(self, page: BookPage, outcome: PageOutcome) -> None:
        self.remarks += outcome.remarks
        for task in outcome.tasks:
            if task.group == EVAL:
                self.scores.append(task.outputs[0].path)
            elif task.group == OCR:
                self.texts[page.page_id] = task.outputs[0].path
                self.reused += task.reused and page.page_id not in self.sampled
                if not page.truth and (corrected := page.proofs or next(iter(task.edited), None)):
                    self.corrected[page.page_id] = corrected.path
        _, script, language, observation = outcome.findings
        if observation:
            self.observations.append(observation._replace(id=self.full_id(page.page_id)))
        for name, value in {"script": script, "language": language}.items():
            if value:
                self._found.setdefault(name, Counter())[value] += 1

    @property
    def about(self) -> dict[str, str]:
        """How it was read, and the script and language that most of its pages have."""
        first = {name: (*counts.most_common(1)[0], counts.total()) for name, counts in self._found.items()}
        return self.reading | {name: value for name, (value, pages, total) in first.items() if 2 * pages > total}


@dataclass
class Batch:
    pipeline: Pipeline
    inputs: Inputs
    on_failure: Callable[[str, str], None]
    on_progress: Progress
    _told: set[tuple[str, str]] = field(default_factory=set)  # with --adapt, a page fails twice

    def run(self, books: Sequence[Book], output: Path) -> list[BookRun]:
        runs = [BookRun(book, output.absolute() / book.name) for book in books]
        observed = self._survey(runs)
        if not self.pipeline.readers.given:
            self._choose_models(runs)
        self._read(runs, observed)
        if self.pipeline.readers.options.adapt:
            again = {run.folder: anew for run in runs if run.texts and (anew := self._adapt(run))}
            self._read(list(again.values()), observed)
            runs = [again.get(run.folder, run) for run in runs]
            for run in runs:
                run.remarks += [(Topic.NOT_ADAPTED, run.name)] if run.texts and "adapted_from" not in run.about else []
        return runs

    def _choose_models(self, runs: list[BookRun]) -> None:
        """Once for each book, so that a repeated run does not change its mind."""
        readers, from_lines = self.pipeline.readers, bool(self.inputs.lines_from)

        def choose(number: int) -> tuple[list[str], list[Path]]:
            workspace, plan = self._workspace(runs[number])
            pages = [page for page in plan.pages if (page.lines if from_lines else page.image)]
            workspace.record.model, tasks = readers.choose(
                pages, lambda page: PageJob(workspace.folder, page, scored=False).sample(from_lines)
            )
            workspace.record.save(workspace.folder)
            moved = workspace.ledger.set_aside + [path for task in tasks for path in task.set_aside]
            return [task.page_id for task in tasks], moved

        def failed(number: int, failure: Failure) -> None:
            if not failure.traceback:  # a page has crashed or hung, and must not cost the whole book
                return
            if not runs[number].book.name:
                raise InputError(failure.message)
            self.fail(runs[number], "", failure.message)

        due = [number for number, run in enumerate(runs) if not run.failed and not RunRecord.load(run.folder).has_model]
        for number, (sampled, moved) in process(
            choose, due, failed, readers.options.jobs, timeout=readers.options.timeout
        ):
            runs[number].remarks += [(Topic.SET_ASIDE, str(path)) for path in moved]
            runs[number].sampled = sampled

    def _read(self, runs: list[BookRun], observed: bool) -> None:
        by_folder, options = {run.folder: run for run in runs}, self.pipeline.readers.options

        def crashed(job: PageJob, failure: Failure) -> None:
            self._record(by_folder[job.folder], job, PageOutcome(failure=failure))

        try:
            for job, outcome in process(
                self.pipeline,
                self._jobs(runs, observed),
                crashed,
                options.jobs,
                self.on_progress,
                timeout=options.timeout,
                total=sum(run.pages for run in runs if not run.failed),
            ):
                self._record(by_folder[job.folder], job, outcome)
        finally:
            for run in runs:
                self._close(run)

    def _adapt(self, run: BookRun) -> BookRun | None:
        """The book as if it were unread, if it must be read again."""
        done = attempt(lambda run: self.pipeline.readers.adapt(run.folder, run.texts, run.corrected), run)
        if isinstance(done, Failure):
            self.fail(run, MODEL, done.message)
        if done is None or isinstance(done, Failure):
            return None
        moved = [remark for remark in run.remarks if remark[0] is Topic.SET_ASIDE]
        return BookRun(run.book, run.folder, run.pages, run.scored, run.lacks_truth, remarks=[*moved, *done])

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

    def _workspace(self, run: BookRun) -> tuple[Workspace, BookPlan]:
        earlier = Earlier(run.folder)
        plan = plan_book(run.book, run.folder, self.inputs, earlier)
        return Workspace(run.book, plan, earlier), plan

    def _open(self, run: BookRun) -> list[PageJob]:
        (workspace, plan), readers = self._workspace(run), self.pipeline.readers
        readers.remember(run.folder, workspace.record)
        start, models = readers.start(workspace.record), readers.of_book(run.folder, workspace.record)
        step, adapted = readers.step(models), workspace.record.adapted if models != start else None
        run.pages, run.workspace, run.reading = len(plan.pages), workspace, dict(step.engine.provenance)
        run.remarks += [(topic, run.full_id(name) if topic is Topic.DEPARTED else name) for topic, name in plan.remarks]
        if adapted:
            run.reading["adapted_from"] = readers.step(start).engine.provenance["model"]
            run.reading["corrected_pages_learned"] = str(len(adapted.corrected))
        if self.inputs.lines_from:
            run.reading["lines_from"] = self.inputs.lines_from
        workspace.note_settings(step.settings)
        learned = set(adapted.corrected if adapted else ())
        return [PageJob(run.folder, page, run.scored, models, learned=page.page_id in learned) for page in plan.pages]

    def _record(self, run: BookRun, job: PageJob, outcome: PageOutcome) -> None:
        """Whatever fails, the page's earlier results stay."""
        assert run.workspace
        ledger, page_id = run.workspace.ledger, job.page.page_id
        tasks = {task.group: task for task in outcome.tasks}
        if page_id in ledger.page_ids:
            for task in outcome.tasks:
                ledger.record(task)
            if EVAL not in tasks and not outcome.failure:
                ledger.replace(EVAL, page_id, [])
        run.count(job.page, outcome)
        if outcome.failure:
            stays = OCR not in tasks and ledger.listed(OCR, page_id)
            self.fail(run, page_id, outcome.failure.message + " (its earlier result stays)" * bool(stays))
        elif outcome.source_fault:
            run.source_faults[page_id] = outcome.source_fault
            self._tell(run.full_id(page_id), outcome.source_fault)
        elif OCR not in tasks and page_id in ledger.page_ids:
            if self.inputs.lines_from:
                run.remarks.append((Topic.NO_LINES, run.full_id(page_id)))
            else:
                self.fail(run, page_id, f"{run.book.path} has no image of it in the chosen group.")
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
            self.fail(run, "", result.message)
            return None
        return result

    def fail(self, run: BookRun, page_id: str, message: str) -> None:
        run.failed[page_id] = message
        self._tell(run.full_id(page_id), message)

    def _tell(self, name: str, message: str) -> None:
        if (name, message) not in self._told:
            self._told.add((name, message))
            self.on_failure(name, message)
