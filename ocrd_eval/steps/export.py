"""The formats that libraries deliver."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from ocrd_eval.delivery.pages import PageFormat
from ocrd_eval.delivery.volume import VolumePage
from ocrd_eval.errors import InputError
from ocrd_eval.files import digest
from ocrd_eval.formats import page_text
from ocrd_eval.formats.alto_writer import DEFAULT_VERSION, to_alto
from ocrd_eval.steps.pages import open_page
from ocrd_eval.workspace.mets import ALTO_TYPE
from ocrd_eval.workspace.task import Task


@dataclass(frozen=True)
class ExportAlto:
    number: int = 1  # the page's place in its book
    label: str = ""  # the number that is printed on it

    @property
    def settings(self) -> object:
        return DEFAULT_VERSION, self.number, self.label

    def __call__(self, task: Task) -> None:
        task.write(ALTO_TYPE, ".xml", to_alto(open_page(task).page, DEFAULT_VERSION, self.number, self.label))


@dataclass(frozen=True)
class Export:
    """Any of the formats that have a file for each page."""

    form: PageFormat
    places: Mapping[str, tuple[int, str]]  # each page's number and label

    @cached_property
    def settings(self) -> object:
        form = self.form
        return form.name, form.alto_version, form.profile and form.profile.hash, digest(repr(self.places))

    def __call__(self, task: Task) -> None:
        source = task.source
        if source.is_image:
            raise InputError(f"{source.group} holds images. Name a group with text.")
        for file in filter(None, (source, task.proofs)):
            task.read(file)
        number, label = self.places.get(task.page_id, (1, ""))
        page = VolumePage(task.page_id, number, task.file_id, source, label, task.proofs, task.images)
        task.write(self.form.mimetype, self.form.suffix, self.form.content(page))


class ExportText:
    settings = None

    def __call__(self, task: Task) -> None:
        text = page_text(open_page(task).page, "auto")
        task.write("text/plain", ".txt", text and f"{text}\n")
