"""The METS that the DFG Viewer, Kitodo.Presentation and their like are given: every file in it has a URL."""

from __future__ import annotations

import re
from collections.abc import Mapping
from copy import deepcopy
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlsplit

from lxml import etree

from ocrd_eval.delivery.contents import MODS, XLINK, logical_maps
from ocrd_eval.delivery.volume import Volume
from ocrd_eval.errors import InputError
from ocrd_eval.formats.ids import Names
from ocrd_eval.formats.values import xml_safe
from ocrd_eval.workspace.mets import HREF, METS, files_of_page, page_elements

FULLTEXT, DOWNLOAD, DEFAULT = "FULLTEXT", "DOWNLOAD", "DEFAULT"

GAVE_WAY = "SOURCE-"  # begins the name of a source's group that is called like one of ours
_PUBLIC = re.compile(r"(?!file:)[a-z][a-z0-9+.-]+:", re.I)
_POINTERS = tuple(METS + name for name in ("area", "seq", "par", "fptr"))
_OCRD_NOTE = f"{METS}note[@{{https://ocr-d.de}}option]"


def check_url_prefix(prefix: str) -> None:
    parts = urlsplit(prefix) if re.match(r"https?://[^\s/\[\]]+(/|$)", prefix, re.I) else None
    if not parts or parts.query or parts.fragment or xml_safe(prefix) != prefix or "@" in parts.netloc:
        raise InputError(f"{prefix!r} is no public address of a folder, like https://example.org/books/1234/.")


class PublishedMets:
    """Starts as the workspace's METS less all that is only on this machine."""

    def __init__(self, volume: Volume, folder: Path, url_prefix: str) -> None:
        """`folder` is going to be served at `url_prefix`."""
        self._folder, self._prefix = folder, quote(url_prefix.rstrip("/"), safe="%/:@!$&'()*+,;=~")
        self.root = _new_mets(volume) if volume.mets is None else deepcopy(volume.mets)
        self._remove_local_files()
        for agent in self.root.findall(f"{METS}metsHdr/{METS}agent"):
            if agent.find(_OCRD_NOTE) is not None:  # it lists working groups and the paths of models
                agent.getparent().remove(agent)
        for group in self._groups():  # they get their names back
            if (name := group.get("USE", "").removeprefix(GAVE_WAY)) != FULLTEXT and self._group(name) is None:
                group.attrib.update({"USE": name} if name else {})
        elements = page_elements(self.root)
        self._pages = {page.id: elements[page.number - 1] for page in volume.pages}
        self._names = Names(self.root.xpath("//@ID"))

    def pages_without_image(self) -> list[str]:
        """A viewer shows those of the group DEFAULT."""
        group = self._group(DEFAULT)
        shown = set() if group is None else {file.get("ID") for file in group}
        return [page_id for page_id, page in self._pages.items() if shown.isdisjoint(files_of_page(page))]

    def add_images(self, files: Mapping[str, Path]) -> None:
        for page_id, path in files.items():
            self._add(DEFAULT, "image/jpeg", path, self._pages[page_id])

    def add_full_text(self, files: Mapping[str, Path]) -> None:
        if files and (earlier := self._group(FULLTEXT)) is not None:
            name = GAVE_WAY + FULLTEXT
            while self._group(name) is not None:
                name = GAVE_WAY + name
            earlier.set("USE", name)
        for page_id, path in files.items():
            self._add(FULLTEXT, "text/xml", path, self._pages[page_id])

    def add_pdf(self, path: Path) -> None:
        """Viewers look for it at the sequence of pages, and take the last that they find."""
        page = next(iter(self._pages.values()))
        self._add(DOWNLOAD, "application/pdf", path, [page, *page.iterancestors(f"{METS}div")][-1])

    def to_bytes(self) -> bytes:
        self._complete_structure()
        etree.cleanup_namespaces(self.root, {"xlink": XLINK.strip("{}")}, keep_ns_prefixes=self._prefixes())
        etree.indent(self.root)
        return etree.tostring(self.root, encoding="UTF-8", xml_declaration=True) + b"\n"

    def _prefixes(self) -> list[str]:
        """Metadata may use a prefix only in the value of an attribute."""
        return list({prefix for element in self.root.iter("*") for prefix in element.nsmap if prefix})

    def _groups(self) -> list[Any]:
        return self.root.findall(f"{METS}fileSec/{METS}fileGrp")

    def _group(self, name: str) -> Any:
        return next((group for group in self._groups() if group.get("USE") == name), None)

    def _remove_local_files(self) -> None:
        kept = set()
        for file in list(self.root.iter(f"{METS}file")):
            for place in file.findall(f"{METS}FLocat"):
                if not _PUBLIC.match(place.get(HREF, "")):
                    file.remove(place)
            kept.add(file.get("ID")) if file.find("*") is not None else file.getparent().remove(file)
        for pointer in reversed(list(self.root.iter(*_POINTERS))):  # the inner ones first
            if pointer.get("FILEID") not in kept and (pointer.get("FILEID") or not len(pointer)):
                pointer.getparent().remove(pointer)
        for group in self._groups():
            if group.find("*") is None:
                group.getparent().remove(group)

    def _add(self, use: str, mimetype: str, path: Path, owner: Any) -> None:
        if (group := self._group(use)) is None:
            group = etree.SubElement(self.root.find(f"{METS}fileSec"), f"{METS}fileGrp", USE=use)
        name = self._names.new(f"{use}_{owner.get('ID', 'book')}")
        url = f"{self._prefix}/{quote(bytes(path.relative_to(self._folder)))}"
        file = etree.SubElement(group, f"{METS}file", ID=name, MIMETYPE=mimetype)
        etree.SubElement(file, f"{METS}FLocat", {"LOCTYPE": "URL", HREF: url})
        pointer = owner.makeelement(f"{METS}fptr", FILEID=name)
        if (first_part := owner.find(f"{METS}div")) is None:
            owner.append(pointer)
        else:
            first_part.addprevious(pointer)

    def _complete_structure(self) -> None:
        """Viewers need numbered pages and a logical structure, which the METS of a folder of scans lacks."""
        pages = page_elements(self.root)
        if not all(page.get("ORDER", "").isdecimal() for page in pages):
            for number, page in enumerate(pages, 1):
                page.set("ORDER", str(number))
        for structure in self.root.findall(f"{METS}structMap[@TYPE='PHYSICAL']"):
            if structure.find(f".//{METS}div[@TYPE='page']") is None:  # OCR-D's library can leave an empty second one
                self.root.remove(structure)
        if logical_maps(self.root):
            return
        physical = next(pages[0].iterancestors(f"{METS}structMap"))
        physical.addprevious(logical := physical.makeelement(f"{METS}structMap", TYPE="LOGICAL"))
        work = etree.SubElement(logical, f"{METS}div", ID=self._names.new("LOG_0000"), TYPE="monograph")
        if records := self.root.xpath("*[local-name() = 'dmdSec']/@ID"):
            work.set("DMDID", records[0])
        if (links := self.root.find(f"{METS}structLink")) is None:
            self.root.findall(f"{METS}structMap")[-1].addnext(links := physical.makeelement(f"{METS}structLink"))
        for part in physical.iter(f"{METS}div"):
            part.set("ID", part.get("ID") or self._names.new("PHYS_0000"))
            etree.SubElement(links, f"{METS}smLink", {f"{XLINK}from": work.get("ID"), f"{XLINK}to": part.get("ID")})


def _new_mets(volume: Volume) -> Any:
    """For pages that came without one."""
    root = etree.Element(f"{METS}mets", nsmap={"mets": METS.strip("{}"), "mods": MODS.strip("{}")})
    wrapper = etree.SubElement(etree.SubElement(root, f"{METS}dmdSec", ID="DMD_0000"), f"{METS}mdWrap", MDTYPE="MODS")
    record = etree.SubElement(etree.SubElement(wrapper, f"{METS}xmlData"), f"{MODS}mods")
    title = volume.folder.name if volume.folder else volume.pages[0].name
    etree.SubElement(etree.SubElement(record, f"{MODS}titleInfo"), f"{MODS}title").text = xml_safe(title)
    etree.SubElement(root, f"{METS}fileSec")
    physical = etree.SubElement(root, f"{METS}structMap", TYPE="PHYSICAL")
    sequence = etree.SubElement(physical, f"{METS}div", TYPE="physSequence")
    for page in volume.pages:
        etree.SubElement(sequence, f"{METS}div", ID=f"PHYS_{page.number:04}", TYPE="page")
    return root
