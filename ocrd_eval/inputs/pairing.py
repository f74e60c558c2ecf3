"""Which file of each system belongs to which page of the ground truth."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from ocrd_eval.document import Level, Outlines, Page
from ocrd_eval.errors import InputError, name_some
from ocrd_eval.files import natural_key
from ocrd_eval.formats import plain, read_page, read_text
from ocrd_eval.formats.tsv import is_table, read_rows
from ocrd_eval.inputs.folders import Folder, suffixes_beside, without_suffixes


class Source(NamedTuple):
    """Where one page's text is: a file, or a row of a .tsv file."""

    path: str
    row: str | None = None  # the row's text
    workspace: str = ""  # the folder of the METS file that lists it

    def text(self, level: Level = "auto", encoding: str | None = None) -> str:
        """Not yet normalized."""
        return read_text(self.path, level, encoding) if self.row is None else self.row

    def page(
        self, level: Level = "auto", encoding: str | None = None, words: bool = False, outlines: Outlines = "all"
    ) -> Page:
        if self.row is None:
            return read_page(self.path, level, encoding, words, outlines)
        return plain.to_document(self.row, words or level in ("word", "glyph"))


class PagePair(NamedTuple):
    id: str
    gt: Source
    ocr: Sequence[Source | None]  # for each system; None where it lacks the page


class Pairing(NamedTuple):
    systems: list[str]
    pairs: list[PagePair]
    unpaired: list[list[str]]  # for each system, its pages without ground truth


def pair_pages(
    gt: str | Path,
    ocr: Sequence[str | Path],
    mets: str | Path | None = None,
    gt_suffix: str | None = None,
    ocr_suffixes: Sequence[str] = (),
    encoding: str | None = None,
) -> Pairing:
    """Pair files, folders or, with `mets`, file groups. Nothing but .tsv files is read yet."""
    if not ocr:
        raise InputError("Name at least one OCR result to compare with the ground truth.")
    if mets:
        return _pair_groups(Path(mets), str(gt), [str(group) for group in ocr])
    paths = [os.fspath(path) for path in (gt, *ocr)]
    for path in paths:
        if not os.path.exists(path):
            raise InputError(f"{path} does not exist. If it is a file group, name its METS file with --mets.")
        if os.path.isdir(path) != os.path.isdir(paths[0]):
            raise InputError(f"Of {paths[0]} and {path} only one is a folder. Give all files or all folders.")
    if os.path.isdir(paths[0]):
        return _pair_folders(paths[0], paths[1:], gt_suffix, ocr_suffixes, encoding)
    truth = _file_pages(paths[0], encoding)
    systems = [_file_pages(path, encoding, expected=len(truth)).values() for path in paths[1:]]
    # A file that is named like the truth says nothing of its system, but its folder may.
    stem = without_suffixes(os.path.basename(paths[0]))
    alike = all(os.path.basename(path).rpartition(".")[0] == stem for path in paths[1:])
    names = distinct_names([os.path.dirname(path) if alike else path for path in paths[1:]])
    return _paired(paths[0], truth, names, [dict(zip(truth, s, strict=True)) for s in systems])


def pages_of(
    location: str, mets: Path | None = None, suffix: str | None = None, encoding: str | None = None
) -> dict[str, Source]:
    """The pages of one OCR result by themselves, in order."""
    if mets:
        return {pair.id: pair.gt for pair in _pair_groups(mets, location, []).pairs}
    if not os.path.exists(location):
        raise InputError(f"{location} does not exist. If it is a file group, name its METS file with --mets.")
    if not os.path.isdir(location):
        return _file_pages(location, encoding)
    whole = Folder(location)
    files = whole.without(whole.marked()).pages(suffix)
    return _folder_pages(
        ((whole.without_prefix(stem), files[stem]) for stem in sorted(files, key=natural_key)), encoding
    )


def system_names(locations: list[str], mets: Path | None) -> list[str]:
    return _numbered_if_equal(locations) if mets else distinct_names(locations)


def _paired(
    gt_name: str, truth: Mapping[str, Source], names: list[str], systems: Sequence[Mapping[str, Source]], hint: str = ""
) -> Pairing:
    if not truth:
        raise InputError(f"{gt_name} has no pages of ground truth.{hint}")
    for name, pages in zip(names, systems, strict=True):
        if truth.keys().isdisjoint(pages):
            theirs = f"such as {next(iter(pages))}" if pages else "it has none"
            raise InputError(
                f"No page of {name} ({theirs}) pairs with one of {gt_name} (such as {next(iter(truth))}).{hint}"
            )
    pairs = [PagePair(page, source, tuple([pages.get(page) for pages in systems])) for page, source in truth.items()]
    return Pairing(names, pairs, [[page for page in pages if page not in truth] for pages in systems])


def _pair_groups(mets: Path, gt: str, groups: list[str]) -> Pairing:
    from ocrd_eval.workspace.mets import read_groups

    index = read_groups(mets)

    def sources(group: str) -> dict[str, Source]:
        files = index.files(group)
        if files and all(file.is_image for file in files.values()):
            raise InputError(f"{group} holds images. Name file groups with text.")
        if remote := [file.url for file in files.values() if file.url and not file.path.exists()]:
            raise InputError(f"{remote[0]} is not on this machine. Run: ocrd workspace find -G {group} --download")
        return {page: Source(str(file.path), workspace=str(mets.parent)) for page, file in files.items()}

    truth, *systems = map(sources, (gt, *groups))
    return _paired(gt, truth, _numbered_if_equal(groups), systems)


def _file_pages(path: str, encoding: str | None, expected: int | None = None) -> dict[str, Source]:
    if is_table(path):
        return {str(number): Source(path, row) for number, row in enumerate(read_rows(path, encoding, expected), 1)}
    if expected not in (None, 1):
        raise InputError(f"{path} is one page, but the ground truth has {expected} rows. Give a .tsv file.")
    return {without_suffixes(os.path.basename(path)): Source(path)}


def _pair_folders(
    gt: str, ocr: list[str], gt_suffix: str | None, ocr_suffixes: Sequence[str], encoding: str | None
) -> Pairing:
    folders = {path: Folder(path, others=[gt, *ocr]) for path in {gt, *ocr}}
    shared = [path for path in ocr if os.path.samefile(path, gt)]
    gt_files = folders[gt].ground_truth(gt_suffix, ocr_suffixes if shared else (), bool(shared))
    page_of = {stem: folders[gt].without_prefix(stem) for stem in gt_files}
    truth = _folder_pages(((page_of[stem], path) for stem, path in gt_files.items()), encoding)
    rows = Counter(page.rpartition(":")[0] for page, source in truth.items() if source.row is not None)
    names: list[str] = []
    systems = []
    for path, name in zip(ocr, distinct_names(ocr), strict=True):
        whole = folders[path]
        truths = (
            [file.removeprefix(folders[gt].root) for file in gt_files.values()] if path in shared else whole.marked()
        )
        folder = whole.without(truths)
        beside_truth = len(folder.files) < len(whole.files)
        suffixes = list(ocr_suffixes) or (suffixes_beside(folder, gt_files) if beside_truth else [])
        for suffix in suffixes or [""]:
            model = without_suffixes(suffix, markers=False).strip(".")
            names.append(name if len(suffixes) < 2 else model or suffix if len(ocr) == 1 else f"{name}/{model}")
            files = folder.pages(suffix).items()
            if suffix and not files:
                present = name_some(suffixes_beside(folder, gt_files)) or "none"
                raise InputError(f"No file in {path} ends in {suffix}. The endings of OCR there are: {present}")
            claims = ((page_of.get(stem) or folder.without_prefix(stem), file) for stem, file in files)
            systems.append(_folder_pages(claims, encoding, rows))
    hint = " If the file names end in more than .txt or .xml, give the endings with --gt-suffix and --ocr-suffix."
    if os.path.isfile(mets := os.path.normpath(os.path.join(gt, os.pardir, "mets.xml"))):
        hint = f" To pair the pages of a workspace by their ids, name its file groups and add --mets {mets}"
    return _paired(gt, truth, _numbered_if_equal(names), systems, hint)


def _folder_pages(
    claims: Iterable[tuple[str, str]], encoding: str | None, rows: Mapping[str, int] = {}
) -> dict[str, Source]:
    """`rows` says how many rows the ground truth's tables have."""
    pages: dict[str, Source] = {}
    for page, path in claims:
        if rival := pages.get(page) or (is_table(path) and pages.get(f"{page}:1")):
            raise InputError(f"{rival.path} and {path} both claim page {page}. Rename or move one.")
        if is_table(path):
            pages |= {f"{page}:{number}": row for number, row in _file_pages(path, encoding, rows.get(page)).items()}
        else:
            pages[page] = Source(path)
    return pages


def distinct_names(paths: list[str]) -> list[str]:
    """Each is named after its folder or file, with as much of the path as tells them apart."""
    parts = [Path(os.path.abspath(path)).parts for path in paths]
    names = [each[-1] if os.path.isdir(Path(*each)) else without_suffixes(each[-1], markers=False) for each in parts]
    for depth in range(1, max(map(len, parts))):
        if len(set(names)) == len(set(parts)):
            break
        names = ["/".join(each[-depth:]) for each in parts]
    return _numbered_if_equal(names)


def _numbered_if_equal(names: list[str]) -> list[str]:
    return [name if name not in names[:at] else f"{name} ({at + 1})" for at, name in enumerate(names)]
