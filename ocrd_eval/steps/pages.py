"""What the steps that read and write PAGE have in common."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from ocrd_eval.document import Page
from ocrd_eval.errors import InputError
from ocrd_eval.formats.page_file import PageFile
from ocrd_eval.inputs.images import image_candidates, locate_images
from ocrd_eval.workspace.mets import PAGE_TYPE, MetsFile
from ocrd_eval.workspace.task import Task

if TYPE_CHECKING:
    from ocrd_eval.imaging.view import View


def open_page(task: Task, text: bool = True) -> PageFile:
    """The task's first input, with its proofread lines. An image gives a page with nothing on it.

    In `run`, later steps share the page that an earlier one has written, and must not change it.
    """
    source = task.source
    path = task.read(source)
    if source.is_image:
        return _blank_page(task, path)
    if task.proofs:
        from ocrd_eval.formats.proofread import read_proofs, with_proofs

        file = PageFile.open(path)
        file.update(with_proofs(file.page, read_proofs(task.read(task.proofs))))
        return file
    if not text or not task.passes_on:
        return PageFile.open(path, text, source.number and source.number - 1)
    if path not in task.memory.files:
        task.memory.files[path] = PageFile.open(path)
    return task.memory.files[path]


def _blank_page(task: Task, image: Path) -> PageFile:
    from ocrd_eval.imaging.containers import count_pages
    from ocrd_eval.imaging.load import image_size

    if (count := count_pages(image)) > 1:
        raise InputError(f"{image} has {count} pages, but stands for one. Give the file itself to `ocrd-eval run`.")
    width, height = image_size(image)
    return PageFile.new(Page(image_filename=task.relative(image), width=width, height=height))


def open_view(task: Task, page: Page) -> View:
    """The page's image. Its file names are set to where the images really are."""
    from ocrd_eval.imaging.view import page_view

    def opened(found: MetsFile | Path) -> str:
        if task.confined and isinstance(found, Path) and not found.resolve().is_relative_to(task.folder.resolve()):
            return ""
        return task.relative(task.read(found))

    if task.confined and task.images:
        scan = scan_named(page.image_filename, task)
        page.image_filename = scan.filename or scan.url
    locate_images(page, task.source.path, task.folder, task.images, opened)
    return page_view(page, task.folder)


def scan_named(name: str, task: Task) -> MetsFile:
    """The one of the page's images that the lines were drawn on, as far as its name tells."""
    found = image_candidates(name, task.source.path, task.folder, task.images) if len(task.images) > 1 else ()
    usable = (image for image in found if isinstance(image, MetsFile) and (image.url or image.path.is_file()))
    return next(usable, task.images[0])


def write_page(task: Task, file: PageFile, page: Page, is_copy: bool = False) -> None:
    file.update(page, is_copy)
    written = task.write(PAGE_TYPE, ".xml", file.to_bytes(task.file_id))
    if task.passes_on:  # built from the tree, so that it is the page that a later run would read
        task.memory.files[written.path] = PageFile(file.root)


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
