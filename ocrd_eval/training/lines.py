"""Line images with their true text: what every trainer starts from."""

from __future__ import annotations

import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from ocrd_eval.document import Page
from ocrd_eval.errors import InputError
from ocrd_eval.files import digest, write_atomically
from ocrd_eval.formats import read_page, read_text, text_lines, xml
from ocrd_eval.formats.proofread import is_proofread
from ocrd_eval.imaging.lines import Cut, cut_image, cut_page
from ocrd_eval.imaging.load import Gray, load_gray, save_png
from ocrd_eval.imaging.view import View, page_view
from ocrd_eval.inputs.images import locate_images
from ocrd_eval.inputs.line_pairs import UNCORRECTED, guess_mark, is_uncorrected
from ocrd_eval.normalization import load_profile
from ocrd_eval.parallel import Progress, process, unwatched
from ocrd_eval.training.transcriptions import GENERATED_SUFFIX, TEXT_SUFFIX, Transcription

NO_TEXT = "no text"
_UNCORRECTED_NOTE = "Training leaves this page out until one of its texts is changed, or this file is deleted."


@dataclass(frozen=True, eq=False)
class TrainingLine:
    page: str
    id: str
    text: str  # in logical order
    image: Gray

    @property
    def is_generated(self) -> bool:
        return self.id.endswith(GENERATED_SUFFIX)

    @property
    def name(self) -> str:
        return self.id if self.id.endswith(TEXT_SUFFIX) else f"{self.page}, {self.id}"


class Skipped(NamedTuple):
    name: str
    reason: str


@dataclass
class GroundTruth:
    lines: list[TrainingLine] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)


def load_ground_truth(
    files: Sequence[Transcription],
    cut: Cut | None = None,
    profile: str = "default",
    progress: Progress = unwatched,
    jobs: int = 1,
) -> GroundTruth:
    """Every line ends up in one of the two lists. The default profile changes only blanks and the Unicode form."""
    normalize, cut = load_profile(profile).apply, cut or Cut.CLEAN

    def load(file: Transcription) -> list[TrainingLine | Skipped]:
        return [_pair(file, cut, normalize)] if file.is_line else list(_page_lines(file, cut, normalize))

    truth, broken = GroundTruth(), list[str]()
    guessed = list(filter(is_uncorrected, dict.fromkeys(file.path.parent for file in files if file.is_line)))
    for folder in guessed:
        advice = f"Correct them or, if all are right, delete {folder / UNCORRECTED}"
        truth.skipped.append(Skipped(str(folder), f"its texts are still the guesses of `train suggest`. {advice}"))
    wanted = [file for file in files if file.path.parent not in guessed]
    for _, lines in process(load, wanted, lambda _, failure: broken.append(failure.message), jobs, progress):
        for line in lines:
            if isinstance(line, Skipped):
                truth.skipped.append(line)
            elif reason := fault_of(line):
                truth.skipped.append(Skipped(line.name, reason))
            else:
                truth.lines.append(line)
    if broken:  # mending a file takes less time than training twice
        raise InputError("\n".join(broken))
    return truth


def fault_of(line: TrainingLine) -> str:
    if not line.text:
        return NO_TEXT
    if "\n" in line.text:
        return "more than one line of text"
    if odd := [character for character in line.text if unicodedata.category(character) in ("Cc", "Zl", "Zp")]:
        return f"the control character U+{ord(odd[0]):04X}"
    if not line.image.size:
        return "no ink at its place in the image"
    return ""


def fingerprint(lines: Sequence[TrainingLine]) -> str:
    return digest(*(digest(line.text, line.image.tobytes()) for line in lines))


def view_of(page: Page, file: Transcription) -> View:
    locate_images(page, file.path, file.workspace, file.listed)
    return page_view(page, Path())


def _pair(file: Transcription, cut: Cut, normalize: Callable[[str], str]) -> TrainingLine | Skipped:
    if not file.image:
        return Skipped(str(file.path), "no image of the same name")
    if not file.path.exists():
        return Skipped(str(file.image), f"no {TEXT_SUFFIX} file of the same name")
    image = cut_image(load_gray(file.image), cut).image
    return TrainingLine(file.page, str(file.path), normalize(read_text(file.path)), image)


def _page_lines(file: Transcription, cut: Cut, normalize: Callable[[str], str]) -> Iterator[TrainingLine | Skipped]:
    try:
        page = read_page(file.path)
    except InputError:  # exports also hold other XML
        if file.path.suffix != ".xml" or (root := xml.local_name(xml.parse(file.path))) in ("PcGts", "alto", "html"):
            raise
        yield Skipped(str(file.path), f"it is not a page, but <{root}>")
        return
    found = text_lines(page)
    if found and not any(line.points for line in page.lines):
        yield Skipped(file.page, "it has no lines with coordinates; `ocrd-eval train align` can find them")
        return
    for region in dict.fromkeys(entry.region.id for entry in found if not entry.line):
        yield Skipped(f"{file.page}, {region}", "a region with text, but no lines with text")
    if not found:
        if not is_proofread(file.path):  # where all was undone
            yield Skipped(file.page, NO_TEXT)
        return
    try:
        locate_images(page, file.path, file.workspace, file.listed)
    except InputError as error:
        yield Skipped(file.page, str(error))
        return
    texts = {id(entry.line): entry.text for entry in found}
    for line, view in cut_page(page, page_view(page, Path()), cut):
        yield TrainingLine(file.page, line.id, normalize(texts.get(id(line), "")), view.image.copy())


def write_pair(line: TrainingLine, folder: Path) -> None:
    """The line's id is the name of its text file."""
    save_png(line.image, image_beside(folder / line.id))
    write_atomically(folder / line.id, f"{line.text}\n")


def image_beside(text: Path) -> Path:
    return text.with_name(f"{text.name.removesuffix(TEXT_SUFFIX)}.png")


def write_page_pairs(lines: Iterable[tuple[str, Gray]], folder: Path, guessed: bool = False) -> None:
    """A page's texts and images, numbered from the top, into a folder that nobody has worked on."""
    pairs = [TrainingLine("", f"{number:03}{TEXT_SUFFIX}", *line) for number, line in enumerate(lines, 1)]
    for text in folder.glob(f"*{TEXT_SUFFIX}"):
        image_beside(text).unlink(missing_ok=True)
        text.unlink()
    if guessed:
        write_atomically(
            folder / UNCORRECTED, "\n".join([_UNCORRECTED_NOTE, *(guess_mark(p.id, p.text) for p in pairs)])
        )
    for pair in pairs:
        write_pair(pair, folder)


def is_worked_on(folder: Path) -> bool:
    """Whether it holds anything but line pairs without text."""
    empty = [path for path in folder.glob(f"*{TEXT_SUFFIX}") if not path.read_bytes().strip()]
    return not set(folder.glob("[!.]*")) <= {*empty, *map(image_beside, empty)}
