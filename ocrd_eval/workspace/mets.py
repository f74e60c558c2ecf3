"""Reading METS: which file of which group belongs to which page."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from ocrd_eval.errors import InputError
from ocrd_eval.files import digest
from ocrd_eval.formats import xml
from ocrd_eval.imaging.names import IMAGE_TYPES, bare_name

METS = "{http://www.loc.gov/METS/}"
HREF = "{http://www.w3.org/1999/xlink}href"
PAGE_TYPE = "application/vnd.prima.page+xml"
ALTO_TYPE = "application/alto+xml"
JSON_TYPE = "application/json"
STATE_FOLDER = ".ocrd-eval"

LONGEST_ID = 180  # bytes, so that a file name of 255 has room for a group, a suffix and a temporary prefix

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
    number: int | None = None  # which of the file's pages is meant, from 1, if it has several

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
    escaped = re.sub(r"[^A-Za-z0-9_.-]", lambda found: _id_letter(found[0]), name)
    if len(escaped.encode()) > LONGEST_ID:
        escaped = f"{escaped.encode()[: LONGEST_ID - 10].decode(errors='ignore')}_{digest(name)[:8]}"
    return escaped if re.match(r"[A-Za-z_]", escaped) else f"_{escaped}"


@cache
def _id_letter(letter: str) -> str:
    """OCR-D's validator allows letters and digits, and the METS schema those of XML's first edition, as Expat does."""
    from xml.parsers.expat import ExpatError, ParserCreate

    with suppress(ExpatError):
        if letter.isalnum() and ParserCreate().Parse(f"<_{letter}/>", True):
            return letter
    return f"_{ord(letter):x}_"


def page_id_of(name: str) -> str:
    """For a page that is known by the name of its scan."""
    return safe_id((name if name[:1].isalpha() else f"page_{name}").replace(" ", "_")).lstrip("_")


def locate(filename: str, url: str) -> tuple[str, str]:
    """A METS file's local name and remote URL. Many tools write local paths as URLs."""
    if not url and filename.startswith(("http://", "https://", "file:")):
        filename, url = "", filename
    if url.startswith(("http://", "https://")):
        return filename, url
    if url.startswith("file:"):
        from urllib.parse import unquote

        url = unquote(re.sub(r"^file:(//(localhost|\./)?)?", "", url))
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


def files_of_page(page: Any) -> list[str]:
    """The ids that a physical page points to."""
    return list(filter(None, (pointer.get("FILEID") for pointer in page.iter(f"{METS}fptr", f"{METS}area"))))


def listed_files(root: Any, folder: Path) -> Iterator[MetsFile]:
    page_of: dict[str, str] = {}
    for page in page_elements(root):
        page_of |= dict.fromkeys(files_of_page(page), sys.intern(page.get("ID", "")))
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
    return index_of(conformed(parse_mets(mets)), mets)


def conformed(root: Any) -> Any:
    """The tree as OCR-D expects it, also if Transkribus, eScriptorium or docWorks wrote it."""
    _conform_files(root)
    pages = page_elements(root)
    if not pages or any(page.get("TYPE") != "page" or not page.get("ID") for page in pages):
        _conform_pages(root)
    return root


def _conform_files(root: Any) -> None:
    """Groups are named and not nested, and each file has a type and says how its place is given."""
    for number, group in enumerate(list(root.iter(f"{METS}fileGrp")), 1):
        holder = group.getparent()
        if not group.get("USE") and group.find(f"{METS}file") is not None:
            group.set("USE", holder.get("USE") or group.get("ID") or f"FILES-{number}")
        if holder.tag == group.tag:
            holder.addprevious(group)
            if holder.find(f"{METS}*") is None:
                holder.getparent().remove(holder)
    for file in root.iter(f"{METS}file"):
        if not file.get("MIMETYPE"):
            for place in file.iterchildren(f"{METS}FLocat"):
                if not place.get("LOCTYPE"):
                    remote = locate("", place.get(HREF, ""))[1]
                    place.attrib.update({"LOCTYPE": "URL"} if remote else {"LOCTYPE": "OTHER", "OTHERLOCTYPE": "FILE"})
            file.set("MIMETYPE", _type_by_name(max(_places(file), key=bool)))


def _type_by_name(name: str) -> str:
    from mimetypes import guess_type

    return IMAGE_TYPES.get(Path(name).suffix.lower()) or guess_type(name)[0] or "application/octet-stream"


def _conform_pages(root: Any) -> None:
    """Whatever they are called, the pages are the innermost parts that point to files."""
    maps = root.findall(f"{METS}structMap")
    maps = [found for found in maps if found.get("TYPE", "").upper() == "PHYSICAL"] or [
        found for found in maps if found.get("TYPE", "").upper() != "LOGICAL"
    ][:1]
    for found in maps:
        found.set("TYPE", "PHYSICAL")
    parts = [div for found in maps for div in found.iter(f"{METS}div") if div.find(f"{METS}fptr") is not None]
    pages = page_elements(root) or [div for div in parts if div.find(f"{METS}div/{METS}fptr") is None]
    files = {file.id: file for file in listed_files(root, Path())}
    taken = set(root.xpath("//@ID"))
    for number, page in enumerate(pages, 1):
        if (kind := page.get("TYPE", "")).lower() not in ("", "page", "single_page") and not page.get("LABEL"):
            page.set("LABEL", kind)
        page.set("TYPE", "page")
        if not page.get("ID"):
            own = sorted((files[name] for name in files_of_page(page) if name in files), key=lambda f: not f.is_image)
            name = page_id_of(Path(bare_name(own[0].filename or own[0].url)).stem if own else f"{number:04}")
            page.set("ID", f"{name}_{number}" if name in taken else name)
            taken.add(page.get("ID"))
    for sequence in {page.getparent() for page in pages if page.getparent().getparent() in maps}:
        sequence.set("TYPE", "physSequence")
