"""Writing PAGE: a changed document goes back into its file by ids, and all else in the file stays."""

from __future__ import annotations

import re
from collections.abc import Mapping
from datetime import datetime, timezone
from pathlib import Path

from lxml import etree

from ocrd_eval.document import Page
from ocrd_eval.errors import InputError
from ocrd_eval.files import write_atomically
from ocrd_eval.formats import markup, plain, xml
from ocrd_eval.formats.page import STRUCTURE_TYPE, to_document
from ocrd_eval.formats.page_elements import write_page
from ocrd_eval.formats.page_schema import conform
from ocrd_eval.formats.page_upgrade import PC, new_root, upgraded
from ocrd_eval.formats.values import xml_safe
from ocrd_eval.formats.vocabulary import zone_kind
from ocrd_eval.tool import description, version

# The other entries of `custom` annotate text: they hold offsets into it, expansions and names.
_LAYOUT_ENTRY = re.compile(r"\b(?:readingOrder|structure)\s*\{[^}]*\}")


class PageFile:
    def __init__(self, root: xml.Element) -> None:
        self.root = root
        self.page = to_document(root)
        self._order = [region.id for region in self.page.regions]

    @classmethod
    def open(cls, path: Path, text: bool = True, index: int | None = None) -> PageFile:
        """PAGE, or ALTO or hOCR made into PAGE. Without `text`, only the layout down to the lines is kept.

        `index` chooses among several pages in the file. If the page's `unit` is not the pixel, `rescale` it.
        """
        root, unit = markup.parse(plain.read_bytes(path), path), "pixel"
        if xml.local_name(root) != "PcGts":
            page = _page_of(root, path, index)
            root, unit = cls.new(page).root, page.unit
        elif root.find("{*}Page") is None:
            raise InputError(f"{path} is not a PAGE file")
        root = upgraded(root)
        if not text:
            _forget_text(root)
        file = cls(root)
        file.page.unit = unit
        return file

    @classmethod
    def new(cls, page: Page) -> PageFile:
        root = new_root()
        etree.SubElement(root, f"{PC}Page")
        file = cls(root)
        file.update(page)
        return file

    def update(self, page: Page, is_copy: bool = False) -> None:
        """Segments whose ids are missing or taken get new ones, also in `page`.

        `is_copy` promises that the file's own page was not changed in place. Then only the differences are written.
        """
        reordered = [region.id for region in page.regions] != self._order
        write_page(self.root.find(f"{PC}Page"), page, reordered, self.page if is_copy else None)
        self.page, self._order = page, [region.id for region in page.regions]

    def record(self, step: str, parameters: Mapping[str, object], kind: str = "") -> None:
        """Note a processing step as OCR-D does. `kind` is its name in OCR-D's list of steps."""
        item = etree.SubElement(self._metadata(), f"{PC}MetadataItem", type="processingStep", value=step)
        item.set("name", kind or step)
        for name, values in {"parameters": parameters, "version": {step: version()}}.items():
            labels = etree.SubElement(item, f"{PC}Labels", externalModel="ocrd-tool", externalId=name)
            for key, value in values.items():
                etree.SubElement(labels, f"{PC}Label", value=xml_safe(str(value)), type=key)

    def record_processor(self, name: str, parameters: Mapping[str, object]) -> None:
        executable = f"ocrd-eval-{name}"
        self.record(executable, parameters, description()["tools"][executable]["steps"][0])

    def to_bytes(self, file_id: str = "") -> bytes:
        if file_id:
            self.root.set("pcGtsId", file_id)
        _stamp(self._metadata())
        conform(self.root)
        etree.indent(self.root, space=" ")
        return etree.tostring(self.root, encoding="UTF-8", xml_declaration=True)

    def save(self, path: Path, file_id: str = "") -> None:
        write_atomically(path, self.to_bytes(file_id))

    def _metadata(self) -> xml.Element:
        metadata = self.root.find(f"{PC}Metadata")
        if metadata is None:
            metadata = self.root.makeelement(f"{PC}Metadata")
            self.root.insert(0, metadata)
            _stamp(metadata)
        return metadata


def _page_of(root: xml.Element, path: Path, index: int | None) -> Page:
    pages = markup.pages_below(root, path)
    if index is None and len(pages) > 1:
        raise InputError(f"{path} holds {len(pages)} pages where one is needed. Give a file for each page.")
    return pages[index or 0]


def _stamp(metadata: xml.Element) -> None:
    now = datetime.now(timezone.utc).isoformat(timespec="seconds")
    for place, (name, text) in enumerate({"Creator": "ocrd-eval", "Created": now, "LastChange": now}.items()):
        if (element := metadata.find(PC + name)) is None:
            metadata.insert(place, element := metadata.makeelement(PC + name))
            element.text = text
        elif name == "LastChange":
            element.text = now


def _forget_text(root: xml.Element) -> None:
    holders = ["Word", "TextEquiv", "UserDefined", "Comments"]
    etree.strip_elements(root, etree.Comment, etree.PI, *(PC + name for name in holders), with_tail=False)
    for region in root.iter(f"{PC}TextRegion"):  # eScriptorium has one for a picture too, where no lines are wanted
        label = STRUCTURE_TYPE.search(region.get("custom", ""))
        if label and (kind := zone_kind(label[1])) and region.find(f".//{PC}TextLine") is None:
            region.tag = f"{PC}{kind}Region"
    for element in root.iterfind(".//*[@comments]"):
        if element.tag != f"{PC}AlternativeImage":
            del element.attrib["comments"]
    for element in root.iterfind(".//*[@custom]"):
        if layout := _LAYOUT_ENTRY.findall(element.attrib.pop("custom")):
            element.set("custom", " ".join(layout))
