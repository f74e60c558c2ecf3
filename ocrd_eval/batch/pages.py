"""A book's pages as `run` sees them, and the groups that it writes."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from ocrd_eval.workspace.mets import MetsFile

IMAGES, OCR, ALTO, TEXT, EVAL = "OCR-D-IMG", "OCR", "FULLTEXT", "TEXT", "EVAL"
RESULT_GROUPS = (OCR, ALTO, TEXT, EVAL)


class Inputs(NamedTuple):
    """Where a book's parts come from: file groups or, but for the images, folders."""

    gt: str | None = None
    lines_from: str | None = None
    image_group: str | None = None


class Transfer(NamedTuple):
    """A file of the source, and its place in the workspace."""

    source: Path
    target: MetsFile


@dataclass
class BookPage:
    """One page with all that it needs."""

    page_id: str
    name: str = ""  # as its owner knows it: the stem of its image, or its number in a PDF
    image: MetsFile | None = None
    lines: MetsFile | None = None
    truth: MetsFile | None = None
    images: list[MetsFile] = field(default_factory=list)
    transfers: list[Transfer] = field(default_factory=list)
    container: tuple[Path, int] | None = None  # the PDF or TIFF that has the image, and where

    def blame_source(self, message: str) -> str:
        """The message about a file of the workspace, with the original in its place, which is the one to mend."""
        for source, target in self.transfers:
            message = message.replace(str(target.path), str(source))
        return message
