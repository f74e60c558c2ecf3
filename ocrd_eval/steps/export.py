"""The formats that libraries deliver."""

from dataclasses import dataclass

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


class ExportText:
    settings = None

    def __call__(self, task: Task) -> None:
        text = page_text(open_page(task).page, "auto")
        task.write("text/plain", ".txt", text and f"{text}\n")
