"""What a METS says of a book as a whole: its title, its authors and its table of contents."""

from __future__ import annotations

import re
from typing import Any, NamedTuple

from ocrd_eval.workspace.mets import METS, page_elements

MODS = "{http://www.loc.gov/mods/v3}"
XLINK = "{http://www.w3.org/1999/xlink}"

_SERIES = {"newspaper", "periodical", "multivolume_work", "multivolumework", "year", "month", "day"}
_AUTHOR_ROLES = {"aut", "author", "cre", "creator"}


class Bookmark(NamedTuple):
    title: str
    page_ids: list[str]  # in the book's order
    parts: list[Bookmark]


class Contents(NamedTuple):
    title: str = ""
    author: str = ""
    bookmarks: list[Bookmark] = []


def read_contents(root: Any) -> Contents:
    records = {each.get("ID"): each.find(f".//{MODS}mods") for each in root.iterfind(f"{METS}dmdSec")}
    records = {name: record for name, record in records.items() if record is not None}
    links = _linked_pages(root)

    def record_of(part: Any) -> Any:
        return next((records[name] for name in part.get("DMDID", "").split() if name in records), None)

    def bookmark(part: Any) -> Bookmark:
        parts = list(map(bookmark, part.iterchildren(f"{METS}div")))
        kind = re.sub(r"_|(?<=[a-z])(?=[A-Z])", " ", part.get("TYPE", "")).capitalize()
        title = _plain(part.get("LABEL")) or _title(record_of(part)) or _plain(part.get("ORDERLABEL")) or kind
        return Bookmark(title, links.get(part.get("ID")) or [page for each in parts for page in each.page_ids], parts)

    # A volume or an issue stands below parts that point to the METS of its series.
    parts = [part for structure in logical_maps(root) for part in structure.iter(f"{METS}div")]
    own = [part for part in parts if part.find(f"{METS}mptr") is None]
    whole = (part for part in own if part.get("TYPE", "").lower() not in _SERIES or len(part) != 1)
    work = next(whole, None)
    record = None if work is None else record_of(work)
    record = next(iter(records.values()), None) if record is None else record
    labels = [_plain(part.get("LABEL")) for part in ([] if work is None else [work, *work.iterancestors()])]
    title = _title(record) or next(filter(None, labels), "") or _plain(root.get("LABEL"))
    return Contents(title, _authors(record), [] if work is None else bookmark(work).parts)


def logical_maps(root: Any) -> list[Any]:
    return [each for each in root.iterfind(f"{METS}structMap") if each.get("TYPE", "").upper() == "LOGICAL"]


def _linked_pages(root: Any) -> dict[str, list[str]]:
    """The pages of each logical part: by the structLink or, as docWorks has it, by the files that it points to."""
    pages = page_elements(root)
    order = {page.get("ID"): place for place, page in enumerate(pages)}
    found: dict[str, set[str]] = {}
    for link in root.iterfind(f"{METS}structLink/{METS}smLink"):
        target = link.get(f"{XLINK}to")
        found.setdefault(link.get(f"{XLINK}from"), set()).update([target] if target in order else [])
    page_of = {each.get("FILEID"): page.get("ID") for page in pages for each in page.iterfind(".//*[@FILEID]")}
    for part in (part for structure in logical_maps(root) for part in structure.iter(f"{METS}div")):
        pointers = (each for pointer in part.iterchildren(f"{METS}fptr") for each in pointer.iter("*"))
        if own := {page_of[name] for each in pointers if (name := each.get("FILEID")) in page_of}:
            found.setdefault(part.get("ID"), set()).update(own)
    return {part: sorted(own, key=order.__getitem__) for part, own in found.items() if part}


def _title(record: Any) -> str:
    titles = [] if record is None else sorted(record.iterfind(f"{MODS}titleInfo"), key=lambda t: "type" in t.attrib)
    return _plain(" ".join(titles[0].findtext(MODS + name, "") for name in ("nonSort", "title"))) if titles else ""


def _authors(record: Any) -> str:
    names = []
    for name in () if record is None else record.iterfind(f"{MODS}name"):
        roles = {_plain(role.text).lower() for role in name.iter(f"{MODS}roleTerm")}
        if not roles or roles & _AUTHOR_ROLES:
            parts = (_plain(part.text) for part in name.iterfind(f"{MODS}namePart") if part.get("type") != "date")
            names.append(_plain(name.findtext(f"{MODS}displayForm")) or ", ".join(parts))
    return "; ".join(filter(None, names))


def _plain(text: str | None) -> str:
    return " ".join((text or "").split())
