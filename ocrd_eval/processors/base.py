"""What all our processors share: the METS, the choice of pages, and what becomes of failures."""

from __future__ import annotations

import json
from functools import cached_property
from pathlib import Path

from ocrd import Processor, Workspace
from ocrd_utils import config

from ocrd_eval.errors import InputError, name_some
from ocrd_eval.normalization.loading import SHIPPED, find_profile
from ocrd_eval.parallel import Failure
from ocrd_eval.processors.core_mets import LocalMets, ServedMets
from ocrd_eval.workspace.ledger import Ledger, agent
from ocrd_eval.workspace.mets import safe_id

MOST_NAMED = 100  # pages in one line of the log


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
        groups = [*self.input_groups, group]
        mets = ServedMets(workspace, groups, self.page_id) if workspace.is_remote else LocalMets(workspace)
        self.page_ids = mets.select(self.page_id)
        self.ledger, self.failed = Ledger(mets, [group]), {}
        try:
            self.process_pages()
            self._judge_failures()
        except BaseException:
            if self.ledger.touched:  # core records and saves only after a success
                self._record_agent()
                self.ledger.close()
            raise
        finally:
            if moved := list(map(str, self.ledger.set_aside)):
                self.logger.warning(
                    "Had to give way, and may hold edits, so moved to: %s", name_some(moved, MOST_NAMED)
                )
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
            message = f"{group} has no file for {name_some(page_ids, MOST_NAMED)}"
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
