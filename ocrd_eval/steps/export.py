"""The formats that libraries deliver."""

import logging
from dataclasses import replace

from ocrd_models.ocrd_page import parseString
from ocrd_page_to_alto.convert import OcrdPageAltoConverter

from ocrd_eval.formats import page_text
from ocrd_eval.formats.page_file import PageFile
from ocrd_eval.steps.pages import open_page
from ocrd_eval.workspace.mets import ALTO_TYPE
from ocrd_eval.workspace.task import Task

_QUIET = logging.Logger(__name__, logging.ERROR)  # the converter warns of every page without a PrintSpace


class ExportAlto:
    settings = {"alto_version": "4.2", "textequiv_fallback_strategy": "first", "check_words": False}

    def __call__(self, task: Task) -> None:
        file = open_page(task)
        for region in file.page.regions:
            region.cell = None
        for segment in file.page.walk():
            segment.right_to_left = False  # the converter takes words as they are stored, and ALTO wants reading order
        # It also loses nested regions and refuses music or noise, so it gets the text regions alone, side by side.
        flat = PageFile.new(replace(file.page, zones=[]))
        flat.root.insert(0, file.root.find("{*}Metadata"))
        pcgts = parseString(flat.to_bytes(task.file_id), silence=True)
        converter = OcrdPageAltoConverter(pcgts=pcgts, logger=_QUIET, **self.settings).convert()
        confidences = {word.id: word.confidence for line in file.page.lines for word in line.words}
        for string in converter.to_etree().iter("String"):
            if (confidence := confidences.get(string.get("ID"))) is not None:
                string.set("WC", f"{confidence:.3f}")
        task.write(ALTO_TYPE, ".xml", str(converter))


class ExportText:
    settings = None

    def __call__(self, task: Task) -> None:
        text = page_text(open_page(task).page, "auto")
        task.write("text/plain", ".txt", text and f"{text}\n")
