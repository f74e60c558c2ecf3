from collections.abc import Iterator
from dataclasses import replace

from ocrd_utils import config

from ocrd_eval.cli.options import progress_bar
from ocrd_eval.delivery.export import RUN_PDF, Exporter
from ocrd_eval.delivery.pages import PageFormat
from ocrd_eval.delivery.volume import page_places, proofread_files, workspace_volume
from ocrd_eval.errors import InputError
from ocrd_eval.normalization import load_profile
from ocrd_eval.parallel import Failure
from ocrd_eval.processors.step import StepProcessor
from ocrd_eval.steps.export import Export
from ocrd_eval.workspace.mets import MetsFile, MetsIndex, conformed, index_of, parse_mets, safe_id
from ocrd_eval.workspace.task import Step, Task


class ExportProcessor(StepProcessor):
    """Writes ALTO, hOCR or text for each page, or a searchable PDF or a METS to publish for the book.

    Confirmed lines of the group PROOFREAD take the place of the input's.
    """

    fallback = None

    def process_pages(self) -> None:
        # A METS server tells neither metadata nor labels, and only of the chosen pages.
        served, settings = self.ledger.mets.index, self.parameter
        self._root = conformed(parse_mets(served.path))
        saved = index_of(self._root, served.path)
        groups, files = dict.fromkeys(saved.groups + served.groups), saved.by_id | served.by_id
        inputs = (file for file in files.values() if file.group != self.output_file_grp)
        self._index = MetsIndex(served.path, saved.page_ids, groups, inputs)
        profile = load_profile(settings["profile"]) if settings["profile"] else None
        form = PageFormat(alto_version=settings["alto_version"], profile=profile)
        self._exporter = Exporter(settings["format"], form, settings["url_prefix"] or None)
        if settings["format"] in ("pdf", "mets"):
            self._export_book()
        else:
            super().process_pages()

    def make_step(self) -> Step:
        return Export(self._exporter.form, page_places(self._root))

    def _tasks(self, candidates: list[dict[str, list[MetsFile]]]) -> Iterator[Task]:
        proofs = proofread_files(self._index, self.input_file_grp)
        return (replace(task, proofs=proofs.get(task.page_id)) for task in super()._tasks(candidates))

    def _export_book(self) -> None:
        exporter, group, chosen = self._exporter, self.output_file_grp, set(self.page_ids)
        volume = workspace_volume(self._root, self._index, self.input_file_grp, self.parameter["image_group"] or None)
        name, mimetype = ("mets.xml", "application/mets+xml") if exporter.to == "mets" else (RUN_PDF, "application/pdf")
        if len(chosen) < len(volume.pages):
            if exporter.to == "mets":
                raise InputError("The METS is made for all pages at once. Leave out --page-id, and page_wise.")
            volume = replace(volume, pages=[page for page in volume.pages if page.id in chosen], original=None)
            name = safe_id("-".join(dict.fromkeys(self.page_ids[:1] + self.page_ids[-1:]))) + ".pdf"
        owner = self.page_ids[0] if name != RUN_PDF and exporter.to == "pdf" and len(chosen) == 1 else ""
        file = MetsFile(self._index.folder, group, safe_id(f"{group}_{name}"), owner, mimetype, f"{group}/{name}")
        with progress_bar(self.executable) as exporter.progress:
            exporter.jobs = max(1, config.OCRD_MAX_PARALLEL_PAGES)
            exporter.write(volume, file.path)
        if file.path in exporter.result.written:
            others = [each for each in self.ledger.listed(group, owner) if each.id != file.id]
            self.ledger.replace(group, owner, [*others, file])
        self.note_missing(self.input_file_grp, exporter.result.without_text)
        for page_id, message in exporter.result.failed.items():
            self.fail(page_id, Failure(message))
