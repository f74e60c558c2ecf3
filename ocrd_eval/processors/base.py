"""What all our processors share: OCR-D's rules for pages, with our guarantees.

Core's own loop passes over missing and failed pages in silence, keeps stale results, writes files in place and
dies with its engine. So `process_workspace` is ours, and follows the same OCRD_* settings.
"""

from __future__ import annotations

import json
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from types import SimpleNamespace

from ocrd import Processor, Workspace
from ocrd_utils import config, make_file_id

from ocrd_eval.cli.progress import progress_bar
from ocrd_eval.errors import InputError, name_some
from ocrd_eval.normalize.loading import SHIPPED, find_profile
from ocrd_eval.processors.core_mets import LocalMets, ServedMets
from ocrd_eval.workspace.ledger import Ledger, agent
from ocrd_eval.workspace.mets import MetsFile, safe_id
from ocrd_eval.workspace.steps.pages import Copy
from ocrd_eval.workspace.task import Step, Task
from ocrd_eval.workspace.workers import PAGE_SECONDS, Failure, attempt, run_all


class WorkspaceProcessor(Processor):
    """Opens the METS, saves it whatever happens, and turns failed pages into the exit status."""

    ledger: Ledger
    page_ids: list[str]
    failed: dict[str, str]

    @cached_property
    def executable(self) -> str:
        return f"ocrd-eval-{type(self).__module__.rpartition('.')[2]}"

    @property
    def input_groups(self) -> list[str]:
        return self.input_file_grp.split(",")

    @property
    def moduledir(self) -> Path:
        """Core offers every data file in this folder as a resource."""
        return SHIPPED if "profile" in self.ocrd_tool.get("parameters", ()) else Path(__file__).parent

    def resolve_resource(self, val: str) -> str:
        found = self.moduledir == SHIPPED and find_profile(val)
        return str(found) if found else super().resolve_resource(val)

    def process_pages(self) -> None:
        raise NotImplementedError

    def process_workspace(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.verify()
        group = self.output_file_grp
        if group in self.input_groups or safe_id(group) != group:
            raise InputError(f"{group!r} cannot be the output group: name a new one, of letters, digits and hyphens")
        mets: LocalMets | ServedMets
        if workspace.is_remote:
            mets = ServedMets(workspace, [*self.input_groups, group], self.page_id)
            selected = set(mets.index.page_ids)
        else:
            mets = LocalMets(workspace)
            selected = set(
                workspace.mets.get_physical_pages(for_pageIds=self.page_id) if self.page_id else mets.index.page_ids
            )
        self.page_ids = [page for page in mets.index.page_ids if page in selected]
        self.ledger, self.failed = Ledger(mets, [group]), {}
        try:
            self.process_pages()
            self._judge_failures()
        except BaseException:
            if self.ledger.touched:  # core records and saves only after a success
                self._record_agent()
                self.ledger.close()
            raise
        self.ledger.close()
        if isinstance(mets, LocalMets):
            mets.guard_next_save()

    def fail(self, page_id: str, failure: Failure) -> None:
        self.failed[page_id] = failure.message
        self.logger.error("Page %s failed: %s", page_id, failure.message)
        self.logger.debug("%s", failure.traceback)
        if config.OCRD_MISSING_OUTPUT == "ABORT":
            raise InputError(f"Stopped at page {page_id}: {failure.message}")

    def note_missing(self, group: str, page_ids: list[str]) -> None:
        if page_ids:
            message = f"{group} has no file for {', '.join(page_ids)}"
            if config.OCRD_MISSING_INPUT == "ABORT":
                raise InputError(message)
            self.logger.warning("%s", message)

    def _record_agent(self) -> None:
        notes = {"input-file-grp": self.input_file_grp, "output-file-grp": self.output_file_grp}
        notes |= {"parameter": json.dumps(dict(self.parameter)), "page-id": self.page_id or ""}
        self.ledger.mets.add_agent(**agent(self.executable, self.version, self.ocrd_tool["steps"][0], notes))

    def _judge_failures(self) -> None:
        tolerant = config.is_set("OCRD_MISSING_OUTPUT") or config.is_set("OCRD_MAX_MISSING_OUTPUTS")
        limit = config.OCRD_MAX_MISSING_OUTPUTS if tolerant else 0
        if limit >= 0 and len(self.failed) > limit * len(self.page_ids):
            raise InputError(f"{len(self.failed)} of {len(self.page_ids)} pages failed: {name_some(list(self.failed))}")


class StepProcessor(WorkspaceProcessor):
    """Performs one step on every page."""

    fallback: Step | None = Copy(with_text=True)

    def make_step(self) -> Step:
        """Called for each job, as a worker that lives for weeks must notice a changed model or profile."""
        raise NotImplementedError

    def process_pages(self) -> None:
        step = self.make_step()
        timeout = config.OCRD_PROCESSING_PAGE_TIMEOUT if config.is_set("OCRD_PROCESSING_PAGE_TIMEOUT") else PAGE_SECONDS
        jobs, reused, count = config.OCRD_MAX_PARALLEL_PAGES, 0, 0
        with progress_bar(self.executable) as progress:
            for task, done in run_all(lambda task: task.perform(step), self._tasks(), jobs, max(0, timeout)):
                if isinstance(done, Failure):
                    self._give_up(task, done)
                else:
                    self.logger.debug("%s page %s", "Reused" if done.reused else "Finished", task.page_id)
                    self.ledger.record(done)
                    reused += done.reused
                self.ledger.checkpoint()
                count += 1
                progress(count, len(self.page_ids))
        self.logger.info("%d pages, of which %d were reused and %d failed", count, reused, len(self.failed))

    def _give_up(self, task: Task, failure: Failure) -> None:
        self.ledger.replace(task.group, task.page_id, [])
        if config.OCRD_MISSING_OUTPUT == "COPY" and self.fallback:
            copied = attempt(task.perform, self.fallback)
            if isinstance(copied, Task):
                self.ledger.record(copied)
        self.fail(task.page_id, failure)

    def _tasks(self) -> Iterator[Task]:
        index, group = self.ledger.mets.index, self.output_file_grp
        candidates, images = [index.candidates(name) for name in self.input_groups], index.images()
        for name, files in zip(self.input_groups, candidates, strict=True):
            self.note_missing(name, [page for page in self.page_ids if page not in files])
        self.page_ids = [page for page in self.page_ids if any(page in files for files in candidates)]
        if not self.page_ids and not self.page_id:
            raise InputError(f"{self.input_file_grp} has no file that belongs to a page of {index.path}")
        taken: set[str] = set()
        for page_id in self.page_ids:
            choices = [files.get(page_id, []) for files in candidates]
            inputs = [files[0] if files else None for files in choices]
            file_id = self._file_id(next(filter(None, inputs)), taken)
            task = Task(index.path.parent, page_id, inputs, group, file_id, images.get(page_id, []))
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
