from dataclasses import dataclass
from pathlib import Path

from ocrd_eval.errors import InputError
from ocrd_eval.evaluation.saving import json_chunks
from ocrd_eval.evaluation.scoring import Settings
from ocrd_eval.formats import read_page
from ocrd_eval.inputs.pairing import PagePair, Source
from ocrd_eval.report.merging import page_json
from ocrd_eval.steps.pages import scan_named
from ocrd_eval.workspace.mets import JSON_TYPE, PAGE_TYPE, MetsFile
from ocrd_eval.workspace.task import Task


@dataclass(frozen=True)
class Evaluate:
    """The first input is the ground truth. A page without one gets a result that only lists it."""

    scoring: Settings
    systems: list[str]

    @property
    def settings(self) -> object:
        return [self.scoring.signature, self.scoring.encoding, self.systems]

    def __call__(self, task: Task) -> None:
        truth, *readings = text_sources(task)
        if truth:
            pair = PagePair(task.page_id, truth, readings)
            content = page_json(pair, self.systems, self.scoring, task.folder / task.group)
        else:
            result = self.scoring.empty_result(self.systems)
            for system, reading in zip(result.systems, readings, strict=True):
                system.unpaired += [task.page_id] if reading else []
            content = "".join(json_chunks(result))
        task.write(JSON_TYPE, ".json", content)


def text_sources(task: Task) -> list[Source | None]:
    return [_source(task, file) if file else None for file in task.inputs]


def _source(task: Task, file: MetsFile) -> Source:
    if file.is_image:
        raise InputError(f"{file.path} is an image; name file groups with text")
    path = task.read(file)
    return Source(str(path), workspace=str(_image_place(task, file)), held=task.held(path), number=file.number)


def _image_place(task: Task, file: MetsFile) -> Path:
    """Where a report finds the scan. Editors name it in their own way, and in `run` no such name is followed."""
    if not task.confined:
        return task.images[0].path.parent if len(task.images) == 1 else file.folder
    if not task.images:
        return task.folder / f"{task.page_id}.png"  # which the report names as missing
    is_open = file.mimetype == PAGE_TYPE and sum(image.path.is_file() for image in task.images) > 1
    page = (task.held(file.path) or read_page(file.path, encoding="latin-1", outlines="none")) if is_open else None
    return scan_named(page.image_filename if page else "", task).path
