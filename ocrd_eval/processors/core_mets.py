"""The METS of a workspace that OCR-D core has opened: as a file, or behind a METS server."""

import time
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from ocrd import Workspace

from ocrd_eval.workspace.mets import MetsFile, MetsIndex, locate
from ocrd_eval.workspace.mets_file import MetsDocument, revision_of

# Core reads the METS after this moment, so it has seen every earlier change. The slack covers coarse file clocks.
_IMPORTED_NS = time.time_ns() - 50_000_000


class LocalMets(MetsDocument):
    """Works on core's own tree, so that the caller's Workspace shows the new files."""

    def __init__(self, workspace: Workspace) -> None:
        path = Path(workspace.mets_target).absolute()
        revision = revision_of(path)
        self._workspace, self._core = workspace, workspace.mets
        super().__init__(
            path, self._core._tree.getroot(), revision if revision and revision[0] < _IMPORTED_NS else None
        )

    def select(self, selection: str | None) -> list[str]:
        """The pages that --page-id means, in their order."""
        chosen = set(self._core.get_physical_pages(for_pageIds=selection) if selection else self.index.page_ids)
        return [page for page in self.index.page_ids if page in chosen]

    def save(self) -> None:
        super().save()
        self._core._refresh_caches()

    def guard_next_save(self) -> None:
        """Core adds its agent after we return, and would then overwrite what another run has saved meanwhile."""

        def save_mets() -> None:
            del self._workspace.save_mets
            (self.save if self._workspace.mets is self._core else self._workspace.save_mets)()

        self._workspace.save_mets = save_mets


class ServedMets:
    """The server keeps writers apart. It cannot remove entries, so those of discarded files stay."""

    def __init__(self, workspace: Workspace, groups: list[str], selection: str | None) -> None:
        self._client = workspace.mets
        path = Path(workspace.mets_target).absolute()
        pages = {"pageId": selection} if selection else {}
        queries = [{"mimetype": "//image/.*"}, *({"fileGrp": group} for group in groups)]
        files = [_listed(file, path.parent) for query in queries for file in self._client.find_files(**query, **pages)]
        selected = {file.page_id for file in files}
        page_ids = [page for page in self._client.physical_pages if not selection or page in selected]
        self.index = MetsIndex(path, page_ids, self._client.file_groups, files)

    def select(self, selection: str | None) -> list[str]:
        """The server has applied the selection already."""
        return self.index.page_ids

    def add(self, file: MetsFile) -> None:
        if self.index.by_id.get(file.id) != file:
            place = {"local_filename": file.filename, "url": file.url or None}
            page_id = file.page_id or None
            self._client.add_file(file.group, ID=file.id, pageId=page_id, mimetype=file.mimetype, force=True, **place)
            self.index.by_id[file.id] = file

    def remove(self, file_ids: Iterable[str]) -> None:
        pass

    def add_agent(self, **properties: Any) -> None:
        self._client.add_agent(**properties)

    def save(self) -> None:
        self._client.save()


def _listed(file: Any, folder: Path) -> MetsFile:
    filename, url = locate(str(file.local_filename or ""), file.url or "")
    return MetsFile(folder, file.fileGrp, file.ID, file.pageId or "", file.mimetype or "", filename, url)
