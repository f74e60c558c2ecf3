"""Model-labelled lines of newspapers that have no transcription: those that two independent models read alike."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from ocrd_eval.document import Page
from ocrd_eval.engines import load_engine, recognize_page
from ocrd_eval.engines.base import text_of
from ocrd_eval.imaging.lines import cut_page
from ocrd_eval.imaging.load import Gray, load_gray
from ocrd_eval.imaging.view import View
from ocrd_eval.normalization import load_profile

NEWSPAPER = "tboenig+German-Brazilian-Newspapers-Dataset_2"
TEACHER = "german_print.traineddata"


def labelled(clones: Path) -> Iterator[tuple[Gray, str, str]]:
    """The label is the reading of the installed `print`, since the teacher has other conventions."""
    own, teacher = load_engine("calamari", "print"), load_engine("tesseract", str(clones / TEACHER))
    profile = load_profile("ocrd-level1+dashes+quotes")

    def folded(text: str) -> str:
        return profile.apply(text).replace(" ", "").replace("J", "I")

    for scan in sorted((clones / NEWSPAPER).glob("data/*/*/*.png")):
        view = View(load_gray(scan))
        for line, cut in cut_page(recognize_page(Page([], scan.name, *view.box[2:]), view, own, "line"), view):
            if line.text and folded(line.text) == folded(text_of(teacher.read(cut.image))):
                yield cut.image, line.text, NEWSPAPER
