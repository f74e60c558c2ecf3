"""Finding ground truth to train on: pages in METS groups or folders, and pairs of a line image and its text."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from pathlib import Path, PureWindowsPath

from ocrd_eval.errors import InputError, name_some
from ocrd_eval.files import natural_key
from ocrd_eval.formats import MARKUP_SUFFIXES, read_page
from ocrd_eval.imaging.names import best_line_images
from ocrd_eval.inputs.folders import Folder, without_suffixes
from ocrd_eval.training.lines import GENERATED_SUFFIX, TEXT_SUFFIX, Transcription
from ocrd_eval.workspace.mets import read_groups, safe_id


def find_transcriptions(
    sources: Sequence[str], mets: Path | None = None, pages: Sequence[str] = ()
) -> list[Transcription]:
    """Sources are files and folders or, with `mets`, file groups. `pages` chooses among the real ones."""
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
    sole_images = {page_id: images[0].path for page_id, images in index.images().items() if len(images) == 1}
    for page_id, file in index.files(group).items():
        yield Transcription(page_id, file.path, sole_images.get(page_id), mets.parent)


def _at(path: Path, qualified: bool) -> Iterator[Transcription]:
    if not path.exists():
        raise InputError(f"There is no file or folder {path}. If it is a file group, add --mets.")
    if any(path.rglob("mets.xml")):  # it may hold OCR too, which must not pass for the truth
        raise InputError(
            f"{path} holds a whole workspace. Give the folder of its ground truth, or a group with --mets."
        )
    root = path if path.is_dir() else path.parent
    names = sorted(Folder(str(path)).files, key=natural_key) if path.is_dir() else [path.name]
    beside = names if path.is_dir() else sorted(file.name for file in root.iterdir())
    images = {stem: root / name for stem, name in best_line_images(beside).items()}
    prefix = root if qualified else Path()
    texts = {name[: -len(TEXT_SUFFIX)]: name for name in names if name.lower().endswith(TEXT_SUFFIX)}
    for name in names:
        if name.lower().endswith(MARKUP_SUFFIXES):
            stem = without_suffixes(name)
            yield Transcription(str(prefix / stem), root / name, image=images.pop(stem, None))
    for stem in sorted({*texts, *images} if texts and path.is_dir() else texts, key=natural_key):
        page = stem.rpartition("/")[0] or stem  # a subfolder of lines is a page
        yield Transcription(str(prefix / page), root / texts.get(stem, stem + TEXT_SUFFIX), image=images.get(stem))


def find_untranscribed(source: str, mets: Path | None, transcribed: Sequence[Transcription]) -> list[Transcription]:
    """The pages of a folder or group that have no ground truth yet: images, or files with the places of lines."""
    if mets and _is_group(source, mets):
        found = list(_in_group(mets, source))
    elif Path(source).is_dir():
        names = sorted(Folder(source).files, key=natural_key)
        pages = {without_suffixes(name): name for name in names if name.lower().endswith(MARKUP_SUFFIXES)}
        images = {stem: Path(source, name) for stem, name in best_line_images(names).items()}
        paths = images | {stem: Path(source, name) for stem, name in pages.items()}
        found = [Transcription(stem, paths[stem], images.get(stem)) for stem in sorted(paths, key=natural_key)]
    else:
        raise InputError(f"There is no folder {source}. If it is a file group, add --mets.")
    done = {name for item in transcribed for name in _aliases(item)}
    return [item for item in found if done.isdisjoint(_aliases(item))]


def _aliases(item: Transcription) -> set[str]:
    """The names of a page, of the folder that its lines are exported to, and of its image."""
    names = {safe_id(item.page), Path(item.page).name}
    if item.is_markup:
        return names | {PureWindowsPath(read_page(item.path).image_filename).stem} - {""}
    return names | {item.path.parent.name if item.is_line else item.path.stem}
