"""Finding ground truth to train on: pages in METS groups or folders, and pairs of a line image and its text."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from ocrd_eval.errors import InputError, name_some
from ocrd_eval.files import natural_key
from ocrd_eval.formats import MARKUP_SUFFIXES, read_page
from ocrd_eval.formats.proofread import GROUP as PROOFREAD
from ocrd_eval.imaging.names import bare_name, best_line_images
from ocrd_eval.inputs.folders import Folder, books_below, mets_in, without_suffixes
from ocrd_eval.inputs.matching import match_pages
from ocrd_eval.workspace.mets import MetsFile, read_groups, safe_id

TEXT_SUFFIX = ".gt.txt"
GENERATED_SUFFIX = ".generated" + TEXT_SUFFIX
DEEPEST_BOOK = 10  # folders; ground truth is often sorted by period, language and type


class Transcription(NamedTuple):
    """A file with the text of a page or of one line."""

    page: str
    path: Path
    image: Path | None = None  # of a line
    workspace: Path | None = None
    listed: tuple[MetsFile, ...] = ()  # the page's images in the METS

    @property
    def is_markup(self) -> bool:
        return self.path.name.lower().endswith(MARKUP_SUFFIXES)

    @property
    def is_line(self) -> bool:
        return self.path.name.lower().endswith(TEXT_SUFFIX)


def find_transcriptions(
    sources: Sequence[str], mets: Path | None = None, pages: Sequence[str] = ()
) -> list[Transcription]:
    """Sources are files and folders or, with `mets`, file groups. `pages` chooses among the real ones.

    Of a folder that holds workspaces, only the proofread lines count.
    """
    found: dict[Path, Transcription] = {}
    for source in sources:
        if mets and _is_group(source, mets):
            items = list(_in_group(mets, source))
        else:
            items = list(_at(Path(source), qualified=len(sources) > 1))
        if not items:
            raise InputError(
                f"There is no ground truth in {source}. "
                f"Give PAGE or ALTO files with their images, or line images x.png with their text in x{TEXT_SUFFIX}. "
                "`ocrd-eval train align` makes such pairs from pages transcribed as plain text."
            )
        found |= {item.path.resolve(): item for item in items}
    unique = list(found.values())
    if not pages:
        return unique
    generated = [item for item in unique if item.path.name.endswith(GENERATED_SUFFIX)]
    return list(dict.fromkeys(_select(unique, pages) + generated))


def _select(found: Sequence[Transcription], pages: Sequence[str]) -> list[Transcription]:
    chosen = []
    for page in dict.fromkeys(pages):
        named = [item for item in found if page in (item.page, item.path.name, without_suffixes(item.path.name))]
        if not named:
            known = list(dict.fromkeys(item.page for item in found))
            raise InputError(f"There is no page {page}; there are {name_some(known)}")
        chosen += named
    return chosen


def _is_group(source: str, mets: Path) -> bool:
    """Folders may stand beside groups, such as one of generated lines."""
    return not Path(source).exists() or source in read_groups(mets).groups


def _in_group(mets: Path, group: str) -> Iterator[Transcription]:
    index = read_groups(mets)
    images = index.images()
    for page_id, file in index.files(group).items():
        listed = tuple(image for image in images.get(page_id, ()) if image.path.is_file())
        yield Transcription(page_id, file.path, workspace=mets.parent, listed=listed)


def _at(path: Path, qualified: bool) -> Iterator[Transcription]:
    if not path.exists():
        raise InputError(f"There is no file or folder {path}. If it is a file group, add --mets.")
    workspaces = [own] if (own := mets_in(path)) else list(books_below(path, depth=DEEPEST_BOOK).values())
    if proofread := [mets for mets in workspaces if (mets.parent / PROOFREAD).is_dir()]:
        for mets in proofread:
            book = mets.parent if qualified else mets.parent.relative_to(path)
            yield from (item._replace(page=str(book / item.page)) for item in _in_group(mets, PROOFREAD))
        return
    if workspace := next(filter(_may_hold_ocr, (mets.parent for mets in workspaces)), None):
        raise InputError(
            f"{workspace} is a whole workspace, and has no proofread lines. "
            "Give the folder of its ground truth or a group with --mets, or proofread with `ocrd-eval review`."
        )
    root = path if path.is_dir() else path.parent
    names = sorted(Folder(str(path)).files, key=natural_key) if path.is_dir() else [path.name]
    images = best_line_images(names if path.is_dir() else (file.name for file in root.iterdir()))
    prefix = root if qualified else Path()
    pages = _pages(names)
    yield from (Transcription(str(prefix / stem), root / name) for stem, name in pages.items())
    texts = {name[: -len(TEXT_SUFFIX)]: name for name in names if name.lower().endswith(TEXT_SUFFIX)}
    for stem in sorted({*texts, *(images if texts and path.is_dir() else ())} - pages.keys(), key=natural_key):
        page = stem.rpartition("/")[0] or stem  # a subfolder of lines is a page
        image = root / images[stem] if stem in images else None
        yield Transcription(str(prefix / page), root / texts.get(stem, stem + TEXT_SUFFIX), image)


def _may_hold_ocr(folder: Path) -> bool:
    """Which must not pass for the truth. An export of Transkribus or eScriptorium has a METS too, but only one text."""
    pages = (Path(name) for name in Folder(str(folder)).files if name.lower().endswith(MARKUP_SUFFIXES))
    return any(page.parent.name not in ("", "page", "alto") for page in pages)


def _pages(names: Sequence[str]) -> dict[str, str]:
    """The files of pages by their stems. Transkribus exports each twice, and its ALTO has lost the outlines."""
    pages = {without_suffixes(name): name for name in names if name.lower().endswith(MARKUP_SUFFIXES)}
    return {
        stem: name
        for stem, name in pages.items()
        if (folder := Path(stem).parent).name != "alto" or str(folder.parent / "page" / Path(stem).name) not in pages
    }


def find_untranscribed(source: str, mets: Path | None, transcribed: Sequence[Transcription]) -> list[Transcription]:
    """The pages of a folder or group that have no ground truth yet: images, or files with the places of lines."""
    if mets and _is_group(source, mets):
        found = {item.page: item for item in _in_group(mets, source)}
    elif Path(source).is_dir():
        names = Folder(source).files
        pages = _pages(names)
        segmented = {*pages, *(str(Path(stem).parent.parent / Path(stem).name) for stem in pages)}  # as in page/x.xml
        files = {stem: name for stem, name in best_line_images(names).items() if stem not in segmented} | pages
        found = {stem: Transcription(stem, Path(source, files[stem])) for stem in sorted(files, key=natural_key)}
    else:
        raise InputError(f"There is no folder {source}. If it is a file group, add --mets.")
    aliases = {page: _aliases(item) for page, item in found.items()}
    by_folder: dict[Path, dict[str, list[str]]] = defaultdict(dict)  # two folders may have the same page
    for item in transcribed:
        page, others = (item.path.parent.name, []) if item.is_line else (item.page, _aliases(item))
        by_folder[item.path.parent][page] = others
    done = {
        page
        for others in by_folder.values()
        for page in match_pages(found, others, aliases.__getitem__, others.__getitem__).values()
    }
    return [item for page, item in found.items() if page not in done]


def _aliases(item: Transcription) -> list[str]:
    """The names of the folder that a page's lines are exported to, of its file, and of its image."""
    image = bare_name(read_page(item.path).image_filename) if item.is_markup else item.path.name
    return list(filter(None, [safe_id(item.page), Path(item.page).name, Path(image).stem]))
