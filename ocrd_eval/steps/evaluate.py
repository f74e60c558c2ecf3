from dataclasses import dataclass

from ocrd_eval.errors import InputError
from ocrd_eval.evaluation.saving import json_chunks
from ocrd_eval.evaluation.scoring import Settings
from ocrd_eval.inputs.pairing import PagePair, Source
from ocrd_eval.report.merging import page_json
from ocrd_eval.workspace.mets import JSON_TYPE, MetsFile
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
    # Editors name a page's image in their own way, so the report looks where the METS has it.
    image_folder = task.images[0].path.parent if len(task.images) == 1 else file.folder
    path = task.read(file)
    return Source(str(path), workspace=str(image_folder), held=task.held(path), number=file.number)
