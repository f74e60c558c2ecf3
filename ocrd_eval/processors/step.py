"""A processor that performs one step on every page.

Core's own loop passes over missing and failed pages in silence, keeps stale results, writes files in place and
dies with its engine. So this loop is ours, and follows the same OCRD_* settings.
"""

from __future__ import annotations

from collections.abc import Iterator
from types import SimpleNamespace

from ocrd_utils import config, make_file_id

from ocrd_eval.cli.progress import progress_bar
from ocrd_eval.errors import InputError
from ocrd_eval.parallel import PAGE_SECONDS, Failure, attempt
from ocrd_eval.processors.base import WorkspaceProcessor
from ocrd_eval.steps.pages import Copy
from ocrd_eval.workspace.batches import perform_all
from ocrd_eval.workspace.mets import MetsFile, safe_id
from ocrd_eval.workspace.task import Step, Task


class StepProcessor(WorkspaceProcessor):
    """Performs one step on every page."""

    fallback: Step | None = Copy(with_text=True)
    batch_size = 16  # pages that a worker gets at once

    def make_step(self) -> Step:
        """Called for each job, as a worker that lives for weeks must notice a changed model or profile."""
        raise NotImplementedError

    def process_pages(self) -> None:
        step, tasks = self.make_step(), self._tasks(self._choose_pages())
        timeout = config.OCRD_PROCESSING_PAGE_TIMEOUT if config.is_set("OCRD_PROCESSING_PAGE_TIMEOUT") else PAGE_SECONDS
        jobs = max(1, config.OCRD_MAX_PARALLEL_PAGES)
        size = max(1, min(self.batch_size, len(self.page_ids) // jobs))
        results = perform_all(step, tasks, size, jobs, max(0, timeout))
        reused = count = 0
        with progress_bar(self.executable) as progress:
            for count, (task, done) in enumerate(results, 1):
                if isinstance(done, Failure):
                    self._give_up(task, done)
                else:
                    self.logger.debug("%s page %s", "Reused" if done.reused else "Finished", task.page_id)
                    self.ledger.record(done)
                    reused += done.reused
                self.ledger.checkpoint()
                progress(count, len(self.page_ids))
        self.logger.info("%d pages, of which %d were reused and %d failed", count, reused, len(self.failed))

    def results(self) -> list[MetsFile]:
        """The output files of this job's pages."""
        return [file for page in self.page_ids for file in self.ledger.listed(self.output_file_grp, page)]

    def _give_up(self, task: Task, failure: Failure) -> None:
        self.ledger.replace(task.group, task.page_id, [])
        if config.OCRD_MISSING_OUTPUT == "COPY" and self.fallback:
            copied = attempt(task.perform, self.fallback)
            if isinstance(copied, Task):
                self.ledger.record(copied)
        self.fail(task.page_id, failure)

    def _choose_pages(self) -> list[dict[str, list[MetsFile]]]:
        """Drop the pages without any input, and give each input group's files by page."""
        index = self.ledger.mets.index
        candidates = [index.candidates(name) for name in self.input_groups]
        for name, files in zip(self.input_groups, candidates, strict=True):
            self.note_missing(name, [page for page in self.page_ids if page not in files])
        self.page_ids = [page for page in self.page_ids if any(page in files for files in candidates)]
        if not self.page_ids and not self.page_id:
            raise InputError(f"{self.input_file_grp} has no file that belongs to a page of {index.path}")
        return candidates

    def _tasks(self, candidates: list[dict[str, list[MetsFile]]]) -> Iterator[Task]:
        index, group = self.ledger.mets.index, self.output_file_grp
        images = index.images()
        taken: set[str] = set()
        for page_id in self.page_ids:
            choices = [files.get(page_id, []) for files in candidates]
            inputs = [files[0] if files else None for files in choices]
            file_id = self._file_id(next(filter(None, inputs)), taken)
            task = Task(index.folder, page_id, inputs, group, file_id, images.get(page_id, []))
            if rivals := next((files for files in choices if len(files) > 1), None):
                self._give_up(task, Failure(f"{' and '.join(str(file.path) for file in rivals)} claim the same page"))
            elif not self._keeps_existing(task):
                yield task

    def _file_id(self, source: MetsFile, taken: set[str]) -> str:
        """Core's name for the output, unless another file has it."""
        group = self.output_file_grp
        file_id = safe_id(
            make_file_id(SimpleNamespace(ID=source.id, fileGrp=source.group, pageId=source.page_id), group)
        )
        holder = self.ledger.mets.index.by_id.get(file_id)
        if file_id in taken or (holder and (holder.group, holder.page_id) != (group, source.page_id)):
            file_id = safe_id(f"{file_id}_{source.page_id}")
        taken.add(file_id)
        return file_id

    def _keeps_existing(self, task: Task) -> bool:
        if config.OCRD_EXISTING_OUTPUT == "OVERWRITE" or not self.ledger.listed(task.group, task.page_id):
            return False
        if config.OCRD_EXISTING_OUTPUT == "ABORT":
            raise InputError(f"{task.group} already has page {task.page_id}; use --overwrite")
        return config.is_set("OCRD_EXISTING_OUTPUT") or not task.receipt.exists()  # by default, ours are kept fresh
