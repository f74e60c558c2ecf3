"""Changing METS so that neither a kill nor a second writer loses anything.

OCR-D's own `add_file` searches all pages for each file that it adds, and its `save_mets` overwrites blindly.
"""

from __future__ import annotations

import sys
from collections.abc import Container, Iterable
from copy import deepcopy
from datetime import datetime, timezone
from pathlib import Path
from typing import Any

from lxml import etree

from ocrd_eval.files import writing
from ocrd_eval.tool import version
from ocrd_eval.workspace.description import Description, describe, take_edits
from ocrd_eval.workspace.mets import (
    HREF,
    METS,
    STATE_FOLDER,
    MetsFile,
    index_of,
    listed_files,
    page_elements,
    parse_mets,
)

Revision = tuple[int, int, int]

_OCRD = "https://ocr-d.de"
_AGENT_ATTRIBUTES = {"_type": "TYPE", "othertype": "OTHERTYPE", "role": "ROLE", "otherrole": "OTHERROLE"}
# Importing OCR-D's models to make this would take as long as reading a page.
_EMPTY = (
    '<mets:mets xmlns:mets="http://www.loc.gov/METS/" xmlns:xlink="http://www.w3.org/1999/xlink"><mets:metsHdr/>'
    '<mets:dmdSec ID="DMDLOG_0001"><mets:mdWrap MDTYPE="MODS"><mets:xmlData>'
    '<mods:mods xmlns:mods="http://www.loc.gov/mods/v3"><mods:identifier type="purl"/></mods:mods>'
    '</mets:xmlData></mets:mdWrap></mets:dmdSec><mets:amdSec ID="AMD"/><mets:fileSec/>'
    '<mets:structMap TYPE="PHYSICAL"><mets:div TYPE="physSequence"/></mets:structMap></mets:mets>'
)


def revision_of(path: Path) -> Revision | None:
    if not path.exists():
        return None
    status = path.stat()
    return status.st_mtime_ns, status.st_ino, status.st_size


class MetsDocument:
    """A METS tree that will be saved at `path`. `revision` names the state of that file which the tree includes."""

    def __init__(self, path: Path, root: Any, revision: Revision | None = None) -> None:
        self.root = root
        self.index = index_of(root, path)
        self._revision = revision
        self._saved_ids = list(self.index.by_id) if revision else []
        self._removed_ids: set[str] = set()
        self._pages = {sys.intern(page.get("ID", "")): page for page in page_elements(root)}
        self._groups = {group.get("USE"): group for group in root.iter(f"{METS}fileGrp")}
        self._replacements: dict[str, MetsFile] = {}
        self._saved_description = describe(root)

    @classmethod
    def new(cls, path: Path, identifier: str) -> MetsDocument:
        root = etree.fromstring(_EMPTY)
        root.find(f"{METS}metsHdr").set("CREATEDATE", datetime.now(timezone.utc).isoformat(timespec="seconds"))
        root.find(".//{*}identifier").text = identifier
        mets = cls(path, root)
        mets.add_agent(name=f"ocrd-eval v{version()}", _type="OTHER", othertype="SOFTWARE", role="CREATOR")
        return mets

    def add_page(self, page_id: str, label: str = "", beside: str = "") -> None:
        """At the end, or right after the page `beside`; then `order_pages` must follow."""
        sequence = self.root.find(f"{METS}structMap[@TYPE='PHYSICAL']/{METS}div")
        page = etree.SubElement(sequence, f"{METS}div", TYPE="page", ID=page_id, ORDER=str(len(self._pages) + 1))
        if label:
            page.set("LABEL", label)
        self._pages[page_id] = page
        if beside:
            self._pages[beside].addnext(page)
        self.index.page_ids.insert(self.index.page_ids.index(beside) + 1 if beside else len(self._pages), page_id)

    def order_pages(self, page_ids: list[str]) -> None:
        """OCR-D goes by the place of a page, and other readers by its ORDER."""
        self.index.page_ids = list(page_ids)
        for number, page in enumerate(map(self._pages.__getitem__, page_ids), 1):
            page.set("ORDER", str(number))
            page.getparent().append(page)

    def add(self, file: MetsFile) -> None:
        """List a file, or update the one with its id."""
        file = file._replace(folder=self.index.folder)
        known = self.index.by_id.get(file.id)
        self.index.by_id[file.id] = file
        if known or file.id in self._removed_ids:
            self._removed_ids.discard(file.id)
            if known != file:
                self._replacements[file.id] = file
            return
        _set_place(etree.SubElement(self._group(file.group), f"{METS}file", ID=file.id), file)
        if file.page_id:
            pointer = etree.SubElement(self._pages[file.page_id], f"{METS}fptr", FILEID=file.id)
            for part in pointer.itersiblings(f"{METS}div", preceding=True):  # the schema wants pointers first
                part.addprevious(pointer)

    def remove(self, file_ids: Iterable[str]) -> None:
        self._removed_ids.update(file_id for file_id in list(file_ids) if self.index.by_id.pop(file_id, None))

    def add_agent(self, **properties: Any) -> None:
        """With the keywords of OCR-D's own method."""
        attributes = {key: properties[name] for name, key in _AGENT_ATTRIBUTES.items() if name in properties}
        agent = self._append_agent(etree.Element(f"{METS}agent", attributes))
        etree.SubElement(agent, f"{METS}name").text = properties["name"]
        for keys, text in properties.get("notes", ()):
            labels = {f"{{{_OCRD}}}{key}": value for key, value in keys.items()}
            etree.SubElement(agent, f"{METS}note", labels, nsmap={"ocrd": _OCRD}).text = text or None

    def add_agent_once(self, **properties: Any) -> None:
        """A run that is repeated is still one step in the book's history."""
        self.add_agent(**properties)
        *others, last = self.root.iterfind(f"{METS}metsHdr/{METS}agent")
        if _agent_key(last) in map(_agent_key, others):
            last.getparent().remove(last)

    def save(self) -> None:
        """Write the tree, together with what others have changed in the file meanwhile."""
        from filelock import FileLock

        path = self.index.path
        (path.parent / STATE_FOLDER).mkdir(parents=True, exist_ok=True)
        with FileLock(path.parent / STATE_FOLDER / "mets.lock"):
            if (revision := revision_of(path)) not in (None, self._revision):
                self.absorb(parse_mets(path), revision)
            self.apply_changes()
            if self.root.text:  # libxml2 indents only a tree that has no indentation
                etree.indent(self.root)
            with writing(path) as stream:
                self.root.getroottree().write(stream, encoding="UTF-8", xml_declaration=True, pretty_print=True)
            self._revision, self._saved_ids = revision_of(path), list(self.index.by_id)
            self._saved_description = describe(self.root)

    def absorb(
        self, other_root: Any, revision: Revision | None, ignored: Container[str] = (), base: Description | None = None
    ) -> list[str]:
        """Take over what another version of this METS has gained, changed and lost, but for the `ignored` files.

        `base` is the description from which that version started. The answer names the parts that were edited there.
        """
        theirs = {file.id: file for file in listed_files(other_root, self.index.folder)}
        ours = {*self._saved_ids, *self._removed_ids, *self.index.by_id}
        for element in other_root.iter(f"{METS}file"):
            file = theirs.get(element.get("ID"))
            if (
                file
                and file.id not in ours
                and file.id not in ignored
                and (file.page_id in self._pages or not file.page_id)
            ):
                self.add(file)
                self._group(file.group)[-1].attrib.update(element.attrib)
        self.remove(file_id for file_id in self._saved_ids if file_id not in theirs)
        self._revision, self._saved_ids = revision, list(theirs)
        edited, order = take_edits(self.root, other_root, self._saved_description if base is None else base)
        if order:
            self.order_pages(order)
        self._saved_description = describe(other_root)
        agents = {_agent_key(agent) for agent in self.root.iter(f"{METS}agent")}
        for agent in other_root.iter(f"{METS}agent"):
            if _agent_key(agent) not in agents:
                self._append_agent(deepcopy(agent))
        return edited

    def apply_changes(self) -> None:
        """Bring removals and updates into the tree, in one pass however many there are."""
        if not self._removed_ids and not self._replacements:
            return
        for element in list(self.root.iter(f"{METS}file", f"{METS}fptr", f"{METS}area")):
            if (element.get("FILEID") or element.get("ID")) in self._removed_ids:
                element.getparent().remove(element)
            elif element.get("ID") in self._replacements:
                _set_place(element, self._replacements[element.get("ID")])
        for name, group in list(self._groups.items()):
            if name and not len(group):
                group.getparent().remove(self._groups.pop(name))
                self.index.groups.remove(name)
        self._removed_ids, self._replacements = set(), {}

    def _group(self, name: str) -> Any:
        if name not in self._groups:
            self._groups[name] = etree.SubElement(self.root.find(f"{METS}fileSec"), f"{METS}fileGrp", USE=name)
            self.index.groups.append(name)
        return self._groups[name]

    def _append_agent(self, agent: Any) -> Any:
        if self.root.find(f"{METS}metsHdr") is None:
            self.root.insert(0, etree.Element(f"{METS}metsHdr"))
        header = self.root.find(f"{METS}metsHdr")
        header.insert(len(header.findall(f"{METS}agent")), agent)
        agent.tail = None
        return agent


def _set_place(element: Any, file: MetsFile) -> None:
    element.set("MIMETYPE", file.mimetype)
    for place in element.findall(f"{METS}FLocat"):
        element.remove(place)
    if file.filename:
        etree.SubElement(element, f"{METS}FLocat", {"LOCTYPE": "OTHER", "OTHERLOCTYPE": "FILE", HREF: file.filename})
    if file.url:
        etree.SubElement(element, f"{METS}FLocat", {"LOCTYPE": "URL", HREF: file.url})


def _agent_key(agent: Any) -> tuple[str, ...]:
    return tuple(text.strip() for text in agent.itertext() if text.strip())
