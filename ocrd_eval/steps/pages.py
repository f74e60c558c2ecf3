"""What the steps that read and write PAGE have in common."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from ocrd_eval.document import Page, Segment
from ocrd_eval.errors import InputError
from ocrd_eval.formats.page_file import PageFile
from ocrd_eval.imaging.names import bare_name, image_places
from ocrd_eval.workspace.mets import PAGE_TYPE, MetsFile
from ocrd_eval.workspace.task import Task

if TYPE_CHECKING:
    from ocrd_eval.imaging.view import View


def open_page(task: Task, text: bool = True) -> PageFile:
    """The task's first input. An image gives a page with nothing on it."""
    source = task.source
    path = task.read(source)
    if not source.is_image:
        return PageFile.open(path, text)
    from ocrd_eval.imaging.load import image_size

    width, height = image_size(path)
    return PageFile.new(Page(image_filename=task.relative(path), width=width, height=height))


def open_view(task: Task, page: Page) -> View:
    """The page's image. Its file names are set to where the images really are."""
    from ocrd_eval.imaging.view import page_view

    page.image_filename = _found(task, page.image_filename)
    owners: list[Page | Segment] = [page, *page.regions, *page.lines]
    for owner in owners:
        owner.images = [image._replace(filename=_found(task, image.filename)) for image in owner.images]
    return page_view(page, task.folder)


def _found(task: Task, name: str) -> str:
    """Editors name an image by its URL, by its bare name, or by its path on another machine."""
    source = task.source
    bare = bare_name(name)
    candidates: list[MetsFile | Path] = [
        *(image for image in task.images if name in (image.filename, image.url)),
        *filter(Path.is_file, [task.folder / name]),
        *(image for image in task.images if bare in (bare_name(image.filename), bare_name(image.url))),
        *(folder / form for folder, form in image_places(name, [task.folder, source.path.parent])),
    ]
    if not bare or not candidates:
        raise InputError(f"{source.path} names the image {name!r}, which is neither in the workspace nor in its METS")
    return task.relative(task.read(candidates[0]))


def write_page(task: Task, file: PageFile, page: Page) -> None:
    file.update(page)
    task.write(PAGE_TYPE, ".xml", file.to_bytes(task.file_id))


@dataclass(frozen=True)
class Copy:
    """Stands in for a failed page under OCRD_MISSING_OUTPUT=COPY."""

    with_text: bool

    @property
    def settings(self) -> object:
        return self.with_text

    def __call__(self, task: Task) -> None:
        file = open_page(task, self.with_text)
        write_page(task, file, file.page)
