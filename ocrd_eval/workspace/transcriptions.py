"""Finding ground truth to train on: pages in METS groups or folders, and pairs of a line image and its text."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from pathlib import Path

from ocrd_eval.errors import InputError
from ocrd_eval.files import natural_key
from ocrd_eval.formats import MARKUP_SUFFIXES
from ocrd_eval.train.lines import TEXT_SUFFIX, Transcription
from ocrd_eval.workspace.folders import Folder, without_suffixes
from ocrd_eval.workspace.mets import read_groups

IMAGE_SUFFIXES = (".png", ".tif", ".tiff", ".jpg", ".jpeg", ".jp2", ".bmp", ".webp", ".pgm", ".pbm")
IMAGE_MARKERS = (".bin", ".nrm", ".raw")  # as in OCRopus's x.bin.png


def find_transcriptions(
    sources: Sequence[str], mets: Path | None = None, pages: Sequence[str] = ()
) -> list[Transcription]:
    """Sources are files and folders or, with `mets`, file groups. `pages` chooses by page id or file name."""
    found: dict[Path, Transcription] = {}
    for source in sources:
        for item in _in_group(mets, source) if mets else _at(Path(source), qualified=len(sources) > 1):
            found.setdefault(item.path.resolve(), item)
    if not found:
        raise InputError(
            f"There is no ground truth in {', '.join(sources)}. "
            f"Give PAGE or ALTO files with their images, or line images x.png with their text in x{TEXT_SUFFIX}."
        )
    return select(list(found.values()), pages) if pages else list(found.values())


def select(found: Sequence[Transcription], pages: Sequence[str]) -> list[Transcription]:
    chosen = []
    for page in dict.fromkeys(pages):
        named = [item for item in found if page in (item.page, item.path.name, without_suffixes(item.path.name))]
        if not named:
            known = list(dict.fromkeys(item.page for item in found))
            raise InputError(f"There is no page {page}; there are {', '.join(known[:8])}{' ...' * (len(known) > 8)}")
        chosen += named
    return list(dict.fromkeys(chosen))


def _in_group(mets: Path, group: str) -> Iterator[Transcription]:
    for page_id, file in read_groups(mets).files(group).items():
        yield Transcription(page_id, file.path, workspace=mets.parent)


def _at(path: Path, qualified: bool) -> Iterator[Transcription]:
    if not path.exists():
        raise InputError(f"There is no file or folder {path}. If it is a file group, add --mets.")
    if (path / "mets.xml").exists():  # it may hold OCR too, which must not pass for the truth
        raise InputError(f"{path} is a whole workspace. Give the folder of its ground truth, or a group with --mets.")
    root = path if path.is_dir() else path.parent
    names = sorted(Folder(str(path)).files, key=natural_key) if path.is_dir() else [path.name]
    beside = names if path.is_dir() else sorted(file.name for file in root.iterdir())
    images = {_stem(name): root / name for name in beside if name.lower().endswith(IMAGE_SUFFIXES)}
    prefix = root if qualified else Path()
    texts = {name[: -len(TEXT_SUFFIX)]: name for name in names if name.lower().endswith(TEXT_SUFFIX)}
    for name in names:
        if name.lower().endswith(MARKUP_SUFFIXES):
            stem = without_suffixes(name)
            yield Transcription(str(prefix / stem), root / name, image=images.pop(stem, None))
    for stem in sorted({*texts, *images} if texts and path.is_dir() else texts, key=natural_key):
        page = stem.rpartition("/")[0] or stem  # a subfolder of lines is a page
        yield Transcription(str(prefix / page), root / texts.get(stem, stem + TEXT_SUFFIX), image=images.get(stem))


def _stem(name: str) -> str:
    stem = name.rpartition(".")[0]
    return stem.rpartition(".")[0] if stem.endswith(IMAGE_MARKERS) else stem
