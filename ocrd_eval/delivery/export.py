"""Writing a book in one format: where each file goes, and what becomes of a page that fails."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Literal, get_args
from urllib.parse import quote

from ocrd_eval.delivery.pages import PageFormat
from ocrd_eval.delivery.published_mets import FULLTEXT, PublishedMets, check_url_prefix
from ocrd_eval.delivery.volume import Volume, VolumePage, books_to_export, find_volume, read_volume
from ocrd_eval.document import Page
from ocrd_eval.errors import InputError
from ocrd_eval.files import write_atomically, writing
from ocrd_eval.inputs.outputs import guard_outputs
from ocrd_eval.parallel import Failure, Progress, attempt, process, unwatched
from ocrd_eval.workspace.ownership import OutputFolder

Format = Literal["alto", "hocr", "text", "pdf", "mets"]

RUN_PDF, RUN_METS, VIEWER_IMAGES = "book.pdf", "published.mets.xml", "viewer"
_OWN_FULLTEXT = f"{FULLTEXT}-PUBLISHED"  # in a workspace, whose FULLTEXT may be older, or of another group

_FILE_SUFFIXES = {  # an output that ends so is one file, and any other a folder
    "alto": (".xml", ".alto"),
    "hocr": (".hocr", ".html", ".htm", ".xhtml"),
    "text": (".txt",),
    "pdf": (".pdf",),
    "mets": (".xml",),
}


@dataclass
class ExportResult:
    written: list[Path] = field(default_factory=list)
    pages: int = 0  # whose text was delivered
    failed: dict[str, str] = field(default_factory=dict)  # why, for each page
    without_text: list[str] = field(default_factory=list)  # pages that have no file in the group
    proofread: int = 0  # pages with confirmed lines
    group: str = ""  # that the text came from, if the source has a METS


@dataclass
class Exporter:
    to: Format
    form: PageFormat
    url_prefix: str | None = None
    pdf: bool = True  # whether a METS comes with one
    overwrite: bool = False
    jobs: int = 1
    progress: Progress = unwatched
    result: ExportResult = field(default_factory=ExportResult)

    def __post_init__(self) -> None:
        if self.to not in get_args(Format):
            raise InputError(f"The format must be one of {', '.join(get_args(Format))}, not {self.to!r}.")
        if (self.to == "mets") != bool(self.url_prefix):
            raise InputError("--to mets and --url-prefix, the address at which the output will be served, go together.")
        if self.url_prefix:
            check_url_prefix(self.url_prefix)
        self.form = replace(self.form, name=self.to if self.to in ("hocr", "text") else "alto")

    def export(
        self,
        source: Path | Page | Sequence[Page],
        output: Path,
        group: str | None = None,
        image_group: str | None = None,
        original: Path | None = None,
    ) -> ExportResult:
        def export_book(mets: Path) -> None:
            volume = read_volume(mets, group, image_group)
            self.write(replace(volume, name=str(mets.parent.relative_to(str(source)))), output)

        books = books_to_export(source, output) if isinstance(source, Path) else []
        if books and (original or output.suffix.lower() in _FILE_SUFFIXES[self.to]):
            raise InputError(f"{source} has several books, so -o must be a folder, and --original cannot be used.")
        for mets in books:  # one that cannot be used is named, and the others go on
            if failure := attempt(export_book, mets):
                self.result.failed[str(mets.parent)] = failure.message
        if not books:
            volume = find_volume(source, group, image_group)
            self.write(replace(volume, original=original or volume.original), output)
        return self.result

    def write(self, volume: Volume, output: Path) -> None:
        suffixes = _FILE_SUFFIXES[self.to]
        one_file = output.name.lower().endswith(suffixes) and not output.is_dir()
        if not one_file and (output.is_file() or output.suffix.lower() in (".pdf", ".xml", ".txt")):
            raise InputError(f"{output} must be a folder or, for one file, end in {suffixes[0]}.")
        folder = output.parent if one_file else output / volume.name
        if self.to == "mets":
            in_workspace = volume.index and folder.resolve() == volume.index.folder.resolve()
            self._mets(volume, output if one_file else folder / (RUN_METS if in_workspace else "mets.xml"))
        elif self.to == "pdf":
            self._guard(volume, [target := output if one_file else folder / RUN_PDF])
            self._pdf(volume, target, self.overwrite)
        elif self.to == "text" and one_file:
            self._guard(volume, [output])
            self._book_text(volume, output)
        elif one_file and len(volume.pages) > 1:
            raise InputError(
                f"{output} is one file, but each of {len(volume.pages):,} pages gets its own. Name a folder."
            )
        else:
            targets = {volume.pages[0].id: output} if one_file else _targets(volume.pages, folder, self.form.suffix)
            self._guard(volume, targets.values())
            self._page_files(volume, targets, self.form.content, folder)
        self._count(volume)

    def deliver(self, volume: Volume, folder: Path) -> None:
        self._pdf(volume, folder / RUN_PDF, overwrite=True)
        if self.url_prefix and volume.index:
            files = volume.index.files(FULLTEXT).items()
            mets = PublishedMets(volume, folder, self.url_prefix)
            self._publish(volume, mets, folder / RUN_METS, {page: file.path for page, file in files}, True)
        self._count(volume)

    def _mets(self, volume: Volume, target: Path) -> None:
        folder, prefix = target.parent, f"{(self.url_prefix or '').rstrip('/')}/{quote(volume.name)}"
        mets, name = PublishedMets(volume, folder, prefix), FULLTEXT
        if volume.index and (folder / name).resolve() == (volume.index.folder / name).resolve():
            name = _OWN_FULLTEXT
        targets = _targets(volume.pages, folder / name, ".xml")
        self._guard(
            volume, [target, folder / RUN_PDF, *targets.values(), *_viewer_images(volume, mets, folder).values()]
        )
        with self._replacing(target, self.overwrite):  # an edited METS stops the work before it begins
            if self.pdf:
                self._pdf(volume, folder / RUN_PDF, self.overwrite)
            self._page_files(volume, targets, self.form.content, folder / name)
            self._publish(volume, mets, target, targets, self.pdf)

    def _publish(self, volume: Volume, mets: PublishedMets, target: Path, alto: dict[str, Path], pdf: bool) -> None:
        """A file of an earlier export stands in for a page that has failed now."""
        images = _viewer_images(volume, mets, target.parent)
        self._page_files(volume, images, _viewer_jpegs(volume), target.parent / VIEWER_IMAGES)
        mets.add_images({page: path for page, path in images.items() if path.is_file()})
        if alto := {page: path for page, path in alto.items() if path.is_file()}:
            mets.add_full_text(alto)
            if pdf and (target.parent / RUN_PDF).is_file():
                mets.add_pdf(target.parent / RUN_PDF)
            earlier = target.read_bytes() if target.is_file() else b""
            write_atomically(target, published := mets.to_bytes())
            self.result.written.append(target)
            _remove_dropped(target.parent, {*images.values(), *alto.values()}, earlier, published)

    def _pdf(self, volume: Volume, target: Path, overwrite: bool) -> None:
        from ocrd_eval.delivery.pdf import write_pdf

        with self._replacing(target, overwrite):
            may_save = partial(self._may_save, volume, target, overwrite)
            write_pdf(volume, target, self.form, self._failure_in(volume), may_save, self.jobs, self.progress)

    def _book_text(self, volume: Volume, target: Path) -> None:
        """Each page but the first begins with a form feed."""
        pages = [page for page in volume.pages if page.text]
        with self._replacing(target, self.overwrite), writing(target) as stream:
            texts = process(self.form.content, pages, self._failure_in(volume), self.jobs, self.progress)
            done = 0
            for done, (_, text) in enumerate(texts, 1):
                stream.write((b"\n\f" if done > 1 else b"") + text)
            if not done or not self._may_save(volume, target, self.overwrite):
                raise _NothingWritten

    def _may_save(self, volume: Volume, target: Path, overwrite: bool) -> bool:
        """A book that lacks pages does not replace an earlier one, which may have them."""
        failed = [name for page in volume.pages if (name := _full_id(volume, page)) in self.result.failed]
        if overwrite or not failed or not (target.is_file() and target.stat().st_size):
            return True
        self.result.failed[failed[-1]] += f" (The earlier {target} stays. Add --overwrite to replace it all the same.)"
        return False

    def _page_files(
        self, volume: Volume, targets: dict[str, Path], content: Callable[[VolumePage], bytes], folder: Path
    ) -> None:
        output, unguarded = OutputFolder(folder, self.overwrite), OutputFolder(folder, overwrite=True)

        def write(page: VolumePage) -> Path:
            target, data = targets[page.id], content(page)
            # A folder that was copied has lost the marks on our files, but replacing a file by itself loses nothing.
            with (unguarded if target.is_file() and target.read_bytes() == data else output).sparing(target):
                write_atomically(target, data)
            return target

        pages = [page for page in volume.pages if page.id in targets]
        self.result.written += [
            path for _, path in process(write, pages, self._failure_in(volume), self.jobs, self.progress)
        ]

    @contextmanager
    def _replacing(self, target: Path, overwrite: bool) -> Iterator[None]:
        """Around work that may end without the file, if all pages fail."""
        before = target.stat().st_ino if target.exists() else None
        try:
            with OutputFolder(target.parent, overwrite or not (before and target.stat().st_size)).sparing(target):
                yield
                if not target.exists() or target.stat().st_ino == before:
                    raise _NothingWritten
        except _NothingWritten:
            return
        self.result.written += [target] * (target not in self.result.written[-1:])

    def _guard(self, volume: Volume, targets: Iterable[Path]) -> None:
        profile = self.form.profile.files if self.form.profile else ()
        guard_outputs(targets, [*volume.inputs(), *profile], volume.folders())

    def _failure_in(self, volume: Volume) -> Callable[[VolumePage, Failure], object]:
        return lambda page, failure: self.result.failed.setdefault(_full_id(volume, page), failure.message)

    def _count(self, volume: Volume) -> None:
        result = self.result
        delivered = [page for page in volume.pages if page.text and _full_id(volume, page) not in result.failed]
        result.pages += len(delivered)
        result.proofread += sum(bool(page.proofs) for page in delivered)
        result.without_text += [_full_id(volume, page) for page in volume.pages if not page.text]
        result.group = volume.group


class _NothingWritten(Exception):
    pass


def deliver(mets: Path, url_prefix: str | None = None, jobs: int = 1) -> ExportResult:
    """For `run`: the PDF and, with a prefix, the METS, in the workspace itself. Only listed images are read."""
    volume = read_volume(mets)
    volume.pages = [page._replace(confined=True) for page in volume.pages]
    exporter = Exporter("mets" if url_prefix else "pdf", PageFormat(), url_prefix, jobs=jobs)
    exporter.deliver(volume, mets.absolute().parent)
    return exporter.result


def _remove_dropped(folder: Path, current: set[Path], earlier: bytes, published: bytes) -> None:
    """The files of a page that only the earlier METS lists would still be served. Edited ones stay."""
    for below in (folder / name for name in (VIEWER_IMAGES, FULLTEXT, _OWN_FULLTEXT)):
        output = OutputFolder(below)
        for path in set(filter(Path.is_file, below.rglob("*"))) - current:
            url_end = f'/{quote(bytes(path.relative_to(folder)))}"'.encode()
            if url_end in earlier and url_end not in published and output.is_ours(path):
                path.unlink()


def _targets(pages: Iterable[VolumePage], folder: Path, suffix: str) -> dict[str, Path]:
    return {page.id: folder / f"{page.name}{suffix}" for page in pages if page.text}


def _viewer_images(volume: Volume, mets: PublishedMets, folder: Path) -> dict[str, Path]:
    lacking = set(mets.pages_without_image())
    return {page.id: folder / VIEWER_IMAGES / f"{page.name}.jpg" for page in volume.pages if page.id in lacking}


def _viewer_jpegs(volume: Volume) -> Callable[[VolumePage], bytes]:
    """The pages that `run` takes out of a PDF or TIFF are gray, so the file itself is asked."""
    from ocrd_eval.delivery.images import container_jpeg, viewer_jpeg
    from ocrd_eval.imaging.containers import count_pages

    places = volume.places_in_original(count_pages(volume.original)) if volume.original else {}

    def content(source: VolumePage) -> bytes:
        page = source.read()
        if volume.original:
            return container_jpeg(volume.original, places[source.id], page.width)
        return viewer_jpeg(source.scan(page), (page.width, page.height))

    return content


def _full_id(volume: Volume, page: VolumePage) -> str:
    return f"{volume.name}/{page.id}" if volume.name else page.id
