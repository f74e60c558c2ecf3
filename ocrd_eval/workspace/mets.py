"""Reading METS: which file of which group belongs to which page."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from ocrd_eval.errors import InputError
from ocrd_eval.files import digest
from ocrd_eval.formats import xml

METS = "{http://www.loc.gov/METS/}"
HREF = "{http://www.w3.org/1999/xlink}href"
PAGE_TYPE = "application/vnd.prima.page+xml"
ALTO_TYPE = "application/alto+xml"
JSON_TYPE = "application/json"

# Of a page's files in one group, the one with the most structure is meant.
_PREFERENCE = [PAGE_TYPE, ALTO_TYPE, "text/xml", "application/xml", "text/vnd.hocr+html", "text/plain", JSON_TYPE]


class MetsFile(NamedTuple):
    folder: Path  # of the workspace
    group: str
    id: str
    page_id: str  # empty for a file about the whole document
    mimetype: str
    filename: str  # relative to the workspace; empty if there is only a URL
    url: str = ""

    @property
    def path(self) -> Path:
        """Where the file is or, if there is only a URL, where its download goes."""
        return self.folder / (self.filename or self.default_filename)

    @property
    def default_filename(self) -> str:
        from mimetypes import guess_extension

        suffix = ".xml" if self.mimetype.endswith("xml") else guess_extension(self.mimetype) or ""
        origin = f"_{digest(self.url)[:8]}" if self.url else ""  # a new URL is never served an old download
        return f"{safe_id(self.group)}/{safe_id(self.id)}{origin}{suffix}"

    @property
    def in_group_folder(self) -> bool:
        """Only there can a file be one that we wrote, and may delete."""
        return self.path.parent == self.folder / self.group

    @property
    def is_image(self) -> bool:
        return self.mimetype.startswith("image/")


def safe_id(name: str) -> str:
    """An XML id that is also a harmless file name."""
    escaped = re.sub(r"[^A-Za-z0-9À-ÖØ-öø-ÿА-я_.-]", lambda found: f"_{ord(found[0]):x}_", name)
    return escaped if re.match(r"[A-Za-z_]", escaped) else f"_{escaped}"


def locate(filename: str, url: str) -> tuple[str, str]:
    """A METS file's local name and remote URL. Many tools write local paths as URLs."""
    if url.startswith(("http://", "https://")):
        return filename, url
    if url.startswith("file:"):
        from urllib.parse import unquote

        url = unquote(re.sub("^file:(//(localhost)?)?", "", url))
    return filename or url, ""


class MetsIndex:
    """The pages of a workspace in their order, and the files of each group."""

    def __init__(self, path: Path, page_ids: Iterable[str], groups: Iterable[str], files: Iterable[MetsFile]) -> None:
        self.path, self.folder = path, path.parent
        self.page_ids = list(page_ids)
        self.groups = list(groups)
        self.by_id = {file.id: file for file in files}

    def candidates(self, group: str) -> dict[str, list[MetsFile]]:
        """For each page, the files that could be meant by this group."""
        if group not in self.groups:
            raise InputError(f"{self.path} has no file group {group}; it has {', '.join(self.groups) or 'none'}")
        by_page: dict[str, list[MetsFile]] = {}
        for file in self.by_id.values():
            if file.group == group and file.page_id:
                by_page.setdefault(file.page_id, []).append(file)
        return {page: _preferred(by_page[page]) for page in self.page_ids if page in by_page}

    def files(self, group: str) -> dict[str, MetsFile]:
        """The group's file for each page that has one, in page order."""
        chosen = {}
        for page_id, (file, *rivals) in self.candidates(group).items():
            if rivals:
                raise InputError(f"{self.path}: {file.id} and {rivals[0].id} both claim page {page_id} in {group}")
            chosen[page_id] = file
        return chosen

    def images(self) -> dict[str, list[MetsFile]]:
        by_page: dict[str, list[MetsFile]] = {}
        for file in self.by_id.values():
            if file.is_image:
                by_page.setdefault(file.page_id, []).append(file)
        return by_page


def _preferred(files: list[MetsFile]) -> list[MetsFile]:
    for mimetype in _PREFERENCE:
        if found := [file for file in files if file.mimetype == mimetype]:
            return found
    return files


def page_elements(root: Any) -> list[Any]:
    """The physical pages, by their ORDER if all have one."""
    maps = [found for found in root.iterfind(f"{METS}structMap") if found.get("TYPE", "").upper() == "PHYSICAL"]
    pages = [div for found in maps for div in found.iter(f"{METS}div") if div.get("TYPE", "").lower() == "page"]
    if all(page.get("ORDER", "").isdecimal() for page in pages):
        pages.sort(key=lambda page: int(page.get("ORDER")))
    return pages


def listed_files(root: Any, folder: Path) -> Iterator[MetsFile]:
    page_of: dict[str, str] = {}
    for page in page_elements(root):
        file_ids = (pointer.get("FILEID") for pointer in page.iter(f"{METS}fptr", f"{METS}area"))
        page_of |= dict.fromkeys(file_ids, sys.intern(page.get("ID", "")))
    for group in root.iter(f"{METS}fileGrp"):
        name = group.get("USE", "")
        for file in group.iterchildren(f"{METS}file"):
            filename, url = _places(file)
            file_id, mimetype = file.get("ID", ""), sys.intern(file.get("MIMETYPE", ""))
            yield MetsFile(folder, name, file_id, page_of.get(file_id, ""), mimetype, filename, url)


def _places(file: Any) -> tuple[str, str]:
    filename = url = ""
    for place in file.iterchildren(f"{METS}FLocat"):
        if place.get("LOCTYPE") == "URL":
            url = place.get(HREF, "")
        else:
            filename = place.get(HREF, "")
    return locate(filename, url)


def parse_mets(path: Path) -> Any:
    root = xml.parse(path)
    if root.tag != f"{METS}mets":
        raise InputError(f"{path} is not a METS file")
    return root


def index_of(root: Any, path: Path) -> MetsIndex:
    groups = [group.get("USE") for group in root.iter(f"{METS}fileGrp") if group.get("USE")]
    pages = [sys.intern(page.get("ID", "")) for page in page_elements(root)]
    return MetsIndex(path, pages, groups, listed_files(root, path.parent))


def read_groups(mets: Path) -> MetsIndex:
    return index_of(parse_mets(mets), mets)
