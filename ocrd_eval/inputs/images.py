"""Finding the image that a page names. Editors give a URL, a bare name, or a path on another machine."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from ocrd_eval.document import Page, Segment
from ocrd_eval.errors import InputError
from ocrd_eval.imaging.names import bare_name, possible_line_images
from ocrd_eval.inputs.folders import without_suffixes

if TYPE_CHECKING:
    from ocrd_eval.workspace.mets import MetsFile


def image_candidates(
    name: str, page_file: Path, workspace: Path | None = None, listed: Sequence[MetsFile] = (), derived: bool = False
) -> Iterator[MetsFile | Path]:
    """The files that may be meant, best first. `listed` are the page's images in a METS, perhaps not yet downloaded.

    Unless a `derived` image is sought, the name is only a hint: the scan may be named like the page's file instead.
    """
    bare, beside = bare_name(name), page_file.absolute().parent
    folders = [*([workspace] if workspace else []), beside, beside.parent]
    if bare:
        yield from (image for image in listed if name in (image.filename, image.url))
        yield from filter(os.path.isfile, [folder / name for folder in folders[:1]])
        yield from (image for image in listed if bare in (bare_name(image.filename), bare_name(image.url)))
        yield from filter(os.path.isfile, (folder / form for form in (name, bare) for folder in folders))
    if not derived:
        stems = dict.fromkeys(filter(None, (Path(bare).stem, without_suffixes(page_file.name))))
        names = (name for stem in stems for folder in folders for name in possible_line_images(str(folder / stem)))
        yield from listed if len(listed) == 1 else ()
        yield from map(Path, filter(os.path.isfile, names))


def locate_images(
    page: Page,
    page_file: Path,
    workspace: Path | None = None,
    listed: Sequence[MetsFile] = (),
    open_as: Callable[[MetsFile | Path], str] = lambda found: os.path.abspath(
        found if isinstance(found, Path) else found.path
    ),
) -> None:
    """Set the names of the page's scan and derived images to what `open_as` makes of the files, by default their paths.

    A derived image that is gone is left out, as the scan gives the same.
    """

    def found(name: str, derived: bool) -> str | None:
        return next(map(open_as, image_candidates(name, page_file, workspace, listed, derived)), None)

    owners: list[Page | Segment] = [page, *page.regions, *page.lines]
    for owner in owners:
        owner.images = [image._replace(filename=at) for image in owner.images if (at := found(image.filename, True))]
    scan = found(page.image_filename, False)
    if not scan and not page.images:
        named = f"names the image {page.image_filename!r}, which" if page.image_filename else "has an image that"
        raise InputError(f"{page_file} {named} is neither beside it, nor in the folder above, nor in its METS")
    page.image_filename = scan or page.image_filename
