"""Line images with their true text: what every trainer starts from."""

from __future__ import annotations

import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from random import Random
from typing import NamedTuple

from ocrd_eval.document import Page
from ocrd_eval.errors import InputError
from ocrd_eval.files import digest, write_atomically
from ocrd_eval.formats import MARKUP_SUFFIXES, read_page, read_text, text_lines
from ocrd_eval.imaging.lines import Cut, cut_image, cut_page
from ocrd_eval.imaging.load import Gray, image_folder, load_gray, save_png
from ocrd_eval.imaging.view import page_view
from ocrd_eval.normalization import load_profile
from ocrd_eval.progress import Progress, unwatched

TEXT_SUFFIX = ".gt.txt"
GENERATED = ".generated"
GENERATED_SUFFIX = GENERATED + TEXT_SUFFIX
NO_TEXT = "no text"
HELD_OUT_SHARE = 0.1
MOST_HELD_OUT = 200
FEW_TEACHERS = 3  # lines with a character; so few are held out only if no others are left


class Transcription(NamedTuple):
    """A file with the text of a page or of one line."""

    page: str
    path: Path
    image: Path | None = None  # of the same name or METS page, for a file that does not lead to its own
    workspace: Path | None = None

    @property
    def is_markup(self) -> bool:
        return self.path.name.lower().endswith(MARKUP_SUFFIXES)

    @property
    def is_line(self) -> bool:
        return self.path.name.lower().endswith(TEXT_SUFFIX)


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
) -> GroundTruth:
    """Every line ends up in one of the two lists. The default profile changes only blanks and the Unicode form."""
    normalize = load_profile(profile).apply
    cut = cut or Cut.CLEAN
    truth = GroundTruth()
    for done, file in enumerate(files, 1):
        for line in [_pair(file, cut, normalize)] if file.is_line else _page_lines(file, cut, normalize):
            if isinstance(line, Skipped):
                truth.skipped.append(line)
            elif reason := _fault(line):
                truth.skipped.append(Skipped(line.name, reason))
            else:
                truth.lines.append(line)
        progress(done, len(files))
    return truth


def hold_out(lines: Sequence[TrainingLine]) -> tuple[list[TrainingLine], list[TrainingLine]]:
    """Lines to train on, and lines to judge by: real ones if there are any, and not the last with some character."""
    if len(lines) < 2:
        raise InputError(f"Training needs at least two usable lines, as one is held out; there are {len(lines)}.")
    candidates = [line for line in lines if not line.is_generated] or lines
    wanted = min(MOST_HELD_OUT, max(1, round(len(candidates) * HELD_OUT_SHARE)))
    teachers = Counter(character for line in lines for character in set(line.text))
    order = Random(0).sample(candidates, len(candidates))
    order.sort(key=lambda line: min(map(teachers.__getitem__, line.text)) <= FEW_TEACHERS)
    held_out: list[TrainingLine] = []
    for line in order:
        if len(held_out) < wanted and all(teachers[character] > 1 for character in line.text):
            teachers.subtract(set(line.text))
            held_out.append(line)
    chosen = set(held_out or order[:wanted])
    return [line for line in lines if line not in chosen], [line for line in lines if line in chosen]


def fingerprint(lines: Sequence[TrainingLine]) -> str:
    return digest(*(digest(line.text, line.image.tobytes()) for line in lines))


def write_pair(line: TrainingLine, folder: Path) -> None:
    """The line's id is the name of its text file."""
    save_png(line.image, folder / f"{line.id.removesuffix(TEXT_SUFFIX)}.png")
    write_atomically(folder / line.id, f"{line.text}\n")


def write_page_pairs(page: str, lines: Iterable[tuple[str, Gray]], folder: Path) -> None:
    """A page's texts and images, numbered from the top."""
    for number, (text, image) in enumerate(lines, 1):
        write_pair(TrainingLine(page, f"{number:03}{TEXT_SUFFIX}", text, image), folder)


def holds_text(folder: Path) -> bool:
    """Whether somebody may have worked on the line pairs there."""
    return any(path.read_bytes().strip() for path in folder.glob(f"*{TEXT_SUFFIX}"))


def _pair(file: Transcription, cut: Cut, normalize: Callable[[str], str]) -> TrainingLine | Skipped:
    if not file.image:
        return Skipped(str(file.path), "no image of the same name")
    if not file.path.exists():
        return Skipped(str(file.image), f"no {TEXT_SUFFIX} file of the same name")
    image = cut_image(load_gray(file.image), cut).image
    return TrainingLine(file.page, str(file.path), normalize(read_text(file.path)), image)


def _page_lines(file: Transcription, cut: Cut, normalize: Callable[[str], str]) -> Iterator[TrainingLine | Skipped]:
    page = read_page(file.path)
    found = text_lines(page)
    for region in dict.fromkeys(entry.region.id for entry in found if not entry.line):
        yield Skipped(f"{file.page}, {region}", "a region with text, but no lines with text")
    texts = {id(entry.line): entry.text for entry in found}
    if page.lines and not any(line.points for line in page.lines):
        yield Skipped(file.page, "its lines have no coordinates; `ocrd-eval train align` can find them")
    elif page.lines:
        for line, view in cut_page(page, page_view(page, locate_image(page, file)), cut):
            yield TrainingLine(file.page, line.id, normalize(texts.get(id(line), "")), view.image.copy())


def locate_image(page: Page, file: Transcription) -> Path:
    """The folder where the page's file names start."""
    folders = [file.workspace] if file.workspace else list(file.path.absolute().parents)[:3]
    if found := image_folder(page, folders):
        return found
    if not file.image or not file.image.is_file():
        raise InputError(f"{file.path}: its image {page.image_filename!r} is missing. Put it into {folders[0]}.")
    page.image_filename = file.image.name
    return file.image.parent


def _fault(line: TrainingLine) -> str:
    if not line.text:
        return NO_TEXT
    if "\n" in line.text:
        return "more than one line of text"
    if odd := [character for character in line.text if unicodedata.category(character) in ("Cc", "Zl", "Zp")]:
        return f"the control character U+{ord(odd[0]):04X}"
    if not line.image.size:
        return "no ink at its place in the image"
    return ""
