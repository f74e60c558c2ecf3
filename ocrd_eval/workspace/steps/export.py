"""The formats that libraries deliver."""

from ocrd_page_to_alto.convert import OcrdPageAltoConverter

from ocrd_eval.formats import page_text
from ocrd_eval.workspace.mets import ALTO_TYPE
from ocrd_eval.workspace.steps.pages import open_page
from ocrd_eval.workspace.task import Task


class ExportAlto:
    settings = {"alto_version": "4.2", "region_order": "reading-order", "check_words": False, "dummy_textline": False}

    def __call__(self, task: Task) -> None:
        file = open_page(task)
        for segment in file.page.walk():
            segment.right_to_left = False  # the converter takes words as they are stored, and ALTO wants reading order
        file.update(file.page)
        converter = OcrdPageAltoConverter(page_etree=file.root, **self.settings)
        task.write(ALTO_TYPE, ".xml", str(converter.convert()))


class ExportText:
    settings = None

    def __call__(self, task: Task) -> None:
        text = page_text(open_page(task).page, "auto")
        task.write("text/plain", ".txt", text and f"{text}\n")
