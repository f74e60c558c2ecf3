"""A processor that performs one step on every page.

Core's own loop passes over missing and failed pages in silence, keeps stale results, writes files in place and
dies with its engine. So this loop is ours, and follows the same OCRD_* settings.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from types import SimpleNamespace

from ocrd_utils import config, make_file_id

from ocrd_eval.cli.options import progress_bar
from ocrd_eval.errors import InputError, name_some
from ocrd_eval.parallel import PAGE_SECONDS, Failure, attempt, process
from ocrd_eval.processors.base import MOST_NAMED, WorkspaceProcessor
from ocrd_eval.steps.pages import Copy
from ocrd_eval.workspace.mets import MetsFile, safe_id
from ocrd_eval.workspace.task import Receipt, Step, Task, is_edited


class StepProcessor(WorkspaceProcessor):
    """Performs one step on every page."""

    fallback: Step | None = Copy(with_text=True)
    batch_size = 16  # pages that a worker gets at once, as a message costs a tenth of a quick page

    _step: Step
    _edited: list[str]

    def make_step(self) -> Step:
        """Called for each job, as a worker that lives for weeks must notice a changed model or profile."""
        raise NotImplementedError

    def process_pages(self) -> None:
        self._step, self._edited, chosen = self.make_step(), [], self.page_ids
        candidates = self._choose_pages()
        if config.OCRD_EXISTING_OUTPUT == "OVERWRITE":
            self._spare_ground_truth()
            self._drop_stale(sorted(set(chosen) - set(self.page_ids)))
        timeout = config.OCRD_PROCESSING_PAGE_TIMEOUT if config.is_set("OCRD_PROCESSING_PAGE_TIMEOUT") else PAGE_SECONDS
        jobs, reused, count = max(1, config.OCRD_MAX_PARALLEL_PAGES), 0, 0
        with progress_bar(self.executable) as progress:
            for _, task in process(
                lambda task: task.perform(self._step),
                self._tasks(candidates),
                self._give_up,
                jobs,
                progress,
                timeout=max(0, timeout),
                total=len(self.page_ids),
                batch=max(1, min(self.batch_size, len(self.page_ids) // jobs)),
                expect=getattr(self._step, "expect", None),  # some steps are faster when they know the next pages
            ):
                self.logger.debug("%s page %s", "Reused" if task.reused else "Finished", task.page_id)
                self.ledger.record(task)
                self.ledger.checkpoint()
                self._edited += [file.filename for file in task.edited]
                reused, count = reused + task.reused, count + 1
        if self._edited:
            names = name_some(self._edited, MOST_NAMED)
            self.logger.warning("Changed by hand, and kept (delete a file to have it made anew): %s", names)
        failed = len(self.failed)
        self.logger.info("%d pages, of which %d were reused and %d failed", count + failed, reused, failed)

    def results(self) -> list[MetsFile]:
        """The output files of this job's pages."""
        return [file for page in self.page_ids for file in self.ledger.listed(self.output_file_grp, page)]

    def _spare_ground_truth(self) -> None:
        group = self.output_file_grp
        files = [file for file in self.ledger.mets.index.by_id.values() if file.group == group and file.page_id]
        if not files or any(Receipt.of(file).outputs for file in files):
            return
        if re.search(r"(?<![A-Z])(GT|PROOFREAD)(?![A-Z])", group.upper()) or all(file.is_image for file in files):
            raise InputError(f"{group} holds ground truth or scans, which are never overwritten. Choose another -O.")

    def _drop_stale(self, page_ids: list[str]) -> None:
        """These pages have no input any more. Files whose pages have left the METS go too."""
        if not self.page_id:
            others = self.ledger.listed(self.output_file_grp, "")
            kept = [file for file in others if is_edited(file) or not Receipt.of(file).outputs]
            self._edited += [file.filename for file in kept if is_edited(file)]
            if len(kept) < len(others):
                self.ledger.replace(self.output_file_grp, "", kept)
        for page_id in page_ids:
            files = self.ledger.listed(self.output_file_grp, page_id)
            if edited := [file.filename for file in files if is_edited(file)]:
                self._edited += edited
            elif files:
                self.ledger.replace(self.output_file_grp, page_id, [])

    def _give_up(self, task: Task, failure: Failure) -> None:
        """An earlier page stays if the same settings made it. Old figures must not enter a new report."""
        earlier = self.ledger.listed(task.group, task.page_id)
        same = self.fallback and Receipt.read(task.receipt).fingerprint == task.fingerprint(self._step)
        if earlier and all(file.path.is_file() for file in earlier) and (same or any(map(is_edited, earlier))):
            failure = replace(failure, message=f"{failure.message} (its earlier result stays)")
        else:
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
        taken = {path.stem for path in self.ledger.shared}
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
        """The id of our earlier result, or else core's name for the output, unless another file has that."""
        group = self.output_file_grp
        for file in self.ledger.listed(group, source.page_id):
            if Receipt.place(file.folder, group, file.id).exists() and file.in_group_folder and "/" not in file.id:
                return file.id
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
