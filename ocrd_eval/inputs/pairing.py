"""Which page of each OCR result belongs to which page of the ground truth, or of the other results."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from ocrd_eval.document import Page
from ocrd_eval.errors import InputError, name_some
from ocrd_eval.files import Location, natural_key
from ocrd_eval.inputs.folders import Folder, mets_file, suffixes_beside, without_suffixes
from ocrd_eval.inputs.listings import (
    Held,
    Listing,
    Source,
    file_listing,
    folder_listing,
    group_listing,
    held_listing,
    with_files_split,
)
from ocrd_eval.inputs.matching import match_pages
from ocrd_eval.inputs.outputs import guard_outputs

__all__ = ["PagePair", "PageSet", "Pairing", "Side", "Sides", "Source", "distinct_names", "pair_pages", "voter_names"]

Side = Location | Held  # a string is a path, or with a METS the name of a file group

_SUFFIX_HINT = "If the file names end in more than .txt or .xml, give the endings with --gt-suffix and --ocr-suffix."


class PagePair(NamedTuple):
    id: str
    gt: Source
    ocr: Sequence[Source | None]  # for each system; None where it lacks the page


class PageSet(NamedTuple):
    """Like a pair, where ground truth is optional."""

    id: str
    ocr: Sequence[Source | None]
    gt: Source | None = None


class Pairing(NamedTuple):
    systems: list[str]
    pairs: list[PagePair]
    unpaired: list[list[str]]  # for each system, its pages without ground truth


def pair_pages(
    gt: Side,
    ocr: Sequence[Side],
    mets: Location | None = None,
    gt_suffix: str | None = None,
    ocr_suffixes: Sequence[str] = (),
    encoding: str | None = None,
) -> Pairing:
    return Sides.read(gt, ocr, mets, gt_suffix, ocr_suffixes, encoding).by_truth()


@dataclass
class Sides:
    """The ground truth, if there is one, and the OCR results that a user has named."""

    truth: Listing | None
    systems: list[Listing]
    folders: list[str]  # those in which every text file is a page
    origin: Path  # the METS file, or else where the truth lies
    order: Sequence[str] = ()  # of a METS's pages

    @classmethod
    def read(
        cls,
        gt: Side | None,
        ocr: Sequence[Side],
        mets: Location | None = None,
        gt_suffix: str | None = None,
        ocr_suffixes: Sequence[str] = (),
        encoding: str | None = None,
    ) -> Sides:
        if not ocr:
            raise InputError("Name at least one OCR result.")
        return _Lister(gt, ocr, mets, gt_suffix, ocr_suffixes, encoding).sides()

    def guard(
        self,
        outputs: Iterable[Location | None],
        further_inputs: Iterable[Location | None],
        own_folder: Path | None = None,
    ) -> None:
        """Outputs may have a folder of their own inside a source's."""

        def inputs() -> Iterator[Location | None]:
            yield from further_inputs
            for listing in filter(None, (self.truth, *self.systems)):
                yield from (source.path for source in listing.pages.values())
                yield from listing.beside()

        above = own_folder.resolve().parents if own_folder and not own_folder.suffix else ()
        guard_outputs(outputs, inputs(), [folder for folder in self.folders if Path(folder).resolve() not in above])

    def with_line_pairs_as_pages(self, encoding: str | None) -> Sides:
        """For scoring, where truth may be partial."""
        if not self.truth or not next(iter(self.truth.pages.values()), Source("")).path.endswith(".gt.txt"):
            return self
        from ocrd_eval.inputs.line_pairs import as_partial_pages

        return replace(self, truth=as_partial_pages(self.truth, self.systems, encoding))

    def by_truth(self, names: Sequence[str] = ()) -> Pairing:
        """Every page of the ground truth. `names` replace those of the systems."""
        if names and (isinstance(names, str) or not len(set(names)) == len(names) == len(self.systems)):
            raise InputError(f"Give a list of {len(self.systems)} different names, one for each system.")
        truth = self.truth
        assert truth
        placed, unpaired = [], []
        for system in self.systems:
            found = _matched(truth, system, required=True)
            placed.append({page: system.pages[own] for own, page in found.items()})
            unpaired.append([own for own in system.pages if own not in found])
        pairs = [PagePair(page, gt, tuple([own.get(page) for own in placed])) for page, gt in truth.pages.items()]
        return Pairing(list(names) or [system.name for system in self.systems], pairs, unpaired)

    def by_ocr(self) -> list[PageSet]:
        """Every page that any of the results has, under the shortest of its names."""
        sources: dict[str, list[Source | None]] = {}
        members: dict[str, list[tuple[Listing, str]]] = {}

        def aliases(page: str) -> list[str]:
            return [name for listing, own in members[page] for name in (own, *listing.aliases(own))]

        known = Listing(self.systems[0].name, {}, aliases, self.systems[0].by_place)
        for number, system in enumerate(self.systems):
            if not system.pages:
                raise InputError(f"{system.name} has no pages.")
            found = _matched(known, system) if number else {}
            for own, source in system.pages.items():
                page = found.get(own, own)
                known.pages.setdefault(page, source)
                members.setdefault(page, []).append((system, own))
                sources.setdefault(page, [None] * len(self.systems))[number] = source
        self._refuse_strangers(members.values())
        truths = {}
        if self.truth:
            truths = {page: self.truth.pages[gt] for page, gt in _matched(self.truth, known, required=True).items()}
        sets = []
        for page in self._in_order(known.pages):
            name = page if known.by_place else min((own for _, own in members[page]), key=lambda own: (len(own), own))
            sets.append(PageSet(name, sources[page], truths.get(page)))
        return sets

    def _refuse_strangers(self, pages: Iterable[list[tuple[Listing, str]]]) -> None:
        joined = {id(listing) for members in pages if len(members) > 1 for listing, _ in members}
        for system in self.systems if len(self.systems) > 1 else ():
            if id(system) not in joined:
                first = next(iter(system.pages))
                raise InputError(f"No page of {system.name} (such as {first}) is in another result. {_SUFFIX_HINT}")

    def _in_order(self, pages: dict[str, Source]) -> Iterable[str]:
        if len(pages) == len(self.systems[0].pages):
            return pages
        places = {page: place for place, page in enumerate(self.order)}
        return sorted(sorted(pages), key=lambda page: (places.get(page, len(places)), natural_key(page)))


def _matched(ours: Listing, theirs: Listing, required: bool = False) -> dict[str, str]:
    """For each of their pages that is one of ours, our name of it."""
    if not ours.pages:
        raise InputError(f"{ours.name} has no pages of ground truth. {_SUFFIX_HINT}")
    sizes = len(ours.pages), len(theirs.pages)
    if (ours.by_place or theirs.by_place) and sizes[0] == sizes[1]:
        return dict(zip(theirs.pages, ours.pages, strict=True))
    if ours.by_place and theirs.by_place:
        raise InputError(f"{ours.name} has {sizes[0]} rows or pages, but {theirs.name} has {sizes[1]}.")
    found = match_pages(ours.pages, theirs.pages, ours.aliases, theirs.aliases)
    if required and not found:
        example = f"such as {next(iter(theirs.pages))}" if theirs.pages else "it has none"
        raise InputError(
            f"No page of {theirs.name} ({example}) pairs with one of {ours.name} "
            f"(such as {next(iter(ours.pages))}). {_SUFFIX_HINT}"
        )
    return found


class _Lister:
    """The truth is listed first, since OCR may lie beside it in one folder."""

    def __init__(
        self,
        gt: Side | None,
        ocr: Sequence[Side],
        mets: Location | None,
        gt_suffix: str | None,
        ocr_suffixes: Sequence[str],
        encoding: str | None,
    ) -> None:
        self.index = None
        if mets:
            from ocrd_eval.workspace.mets import read_groups

            self.index = read_groups(mets_file(Path(mets)))
        self.gt, *self.ocr = (os.fspath(side) if isinstance(side, os.PathLike) else side for side in (gt, *ocr))
        self.gt_suffix, self.ocr_suffixes, self.encoding = gt_suffix, ocr_suffixes, encoding
        roots = {
            side
            for side in (self.gt, *self.ocr)
            if isinstance(side, str) and self._is_path(side) and os.path.isdir(side)
        }
        self.folders = {root: Folder(root, others=roots) for root in roots}
        self.gt_files: dict[str, str] = {}

    def sides(self) -> Sides:
        truth = None if self.gt is None else self._truth()
        rows = (
            Counter(page.rpartition(":")[0] for page, gt in truth.pages.items() if gt.row is not None) if truth else {}
        )
        systems: list[Listing] = []
        for side, name in zip(self.ocr, self._names(), strict=True):
            if isinstance(side, str) and side in self.folders:
                systems += self._in_folder(side, name, rows)
            else:
                listing = self._other(side, name, len(truth.pages) if truth and truth.by_place else None)
                systems.append(listing._replace(name=name))
        names = _numbered_if_equal([system.name for system in systems])
        systems = [system._replace(name=name) for system, name in zip(systems, names, strict=True)]
        systems = with_files_split([truth, *systems] if truth else systems, self.encoding)
        truth = systems.pop(0) if truth else None
        chosen = self.gt_suffix or self.ocr_suffixes
        whole = [root for root, folder in self.folders.items() if not chosen and not folder.marked()]
        origin = self.index.path if self.index else Path(self.gt if isinstance(self.gt, str) else "")
        return Sides(truth, systems, whole, origin, self.index.page_ids if self.index else ())

    def _is_path(self, side: object) -> bool:
        """With a METS, a name is a file group unless only a file or folder has it."""
        if not isinstance(side, str):
            return False
        if not self.index and not os.path.exists(side):
            raise InputError(
                f"{side} does not exist. If it is a file group, name its METS file with --mets. "
                "In Python, give texts in a list."
            )
        return not self.index or (side not in self.index.groups and os.path.exists(side))

    def _truth(self) -> Listing:
        if not (isinstance(self.gt, str) and self.gt in self.folders):
            return self._other(self.gt, "the ground truth")
        shared = any(map(self._is_with_truth, self.ocr))
        self.gt_files = self.folders[self.gt].ground_truth(self.gt_suffix, self.ocr_suffixes if shared else (), shared)
        return folder_listing(self.gt, self.folders[self.gt], self.gt_files, self.encoding)

    def _is_with_truth(self, side: object) -> bool:
        both = [each for each in (side, self.gt) if isinstance(each, str) and each in self.folders]
        return len(both) == 2 and os.path.samefile(*both)

    def _other(self, side: Side | None, name: str, rows: int | None = None) -> Listing:
        if isinstance(side, str):
            is_group = self.index and not self._is_path(side)
            return (
                group_listing(self.index, side) if self.index and is_group else file_listing(side, self.encoding, rows)
            )
        if not isinstance(side, Page | Iterable):
            raise InputError(f"{side!r} is no path, and no list or dict of texts.")
        return held_listing(name, side)

    def _in_folder(self, root: str, name: str, rows: dict[str, int]) -> Iterator[Listing]:
        """A system for each suffix."""
        whole, truths = self.folders[root], None
        if self._is_with_truth(root):
            truths = [file.removeprefix(self.folders[str(self.gt)].root) for file in self.gt_files.values()]
        folder = whole.without(whole.marked() if truths is None else truths)
        beside_truth = len(folder.files) < len(whole.files)
        suffixes = list(self.ocr_suffixes) or (suffixes_beside(folder, self.gt_files) if beside_truth else [])
        for suffix in suffixes or [""]:
            model = without_suffixes(suffix, markers=False).strip(".")
            files = folder.pages(suffix, in_order=self.gt is None or not self.gt_files)
            if suffix and not files:
                present = name_some(suffixes_beside(folder, self.gt_files)) or "none"
                raise InputError(f"No file in {root} ends in {suffix}. The endings of OCR there are: {present}")
            if not files and any(file.lower().endswith((".json", ".jsonl")) for file in folder.files):
                raise InputError(f"{root} holds JSON, which is not read. Save each page's text as .txt or .md.")
            own = name if len(suffixes) < 2 else model or suffix if len(self.ocr) == 1 else f"{name}/{model}"
            yield folder_listing(own, folder, files, self.encoding, rows)

    def _names(self) -> list[str]:
        paths = [side for side in self.ocr if isinstance(side, str) and self._is_path(side)]
        if isinstance(self.gt, str) and os.path.isfile(self.gt):
            # A file that is named like the truth says nothing of its system, but its folder may.
            stem = without_suffixes(os.path.basename(self.gt))
            if all(os.path.isfile(path) and os.path.basename(path).rpartition(".")[0] == stem for path in paths):
                paths = [os.path.dirname(path) for path in paths]
        names = iter(distinct_names(paths) if paths else ())
        return [next(names) if self._is_path(side) else side if isinstance(side, str) else "OCR" for side in self.ocr]


def voter_names(ocr: Sequence[Location], is_groups: bool, suffixes: Sequence[str]) -> list[str]:
    """The names under which voting weights are stored."""
    names = _numbered_if_equal(list(map(str, ocr))) if is_groups else distinct_names(list(map(str, ocr)))
    while all("/" in name for name in names) and len({os.path.basename(name) for name in names}) == 1:
        names = [os.path.dirname(name) for name in names]  # so that weights learned on frk/book1 serve frk/book2
    if len(suffixes) > 1:
        return [suffix if len(names) == 1 else name + suffix for name in names for suffix in suffixes]
    return names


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
