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
from ocrd_eval.formats import xml
from ocrd_eval.formats.page import to_document
from ocrd_eval.formats.page_elements import write_page, xml_safe
from ocrd_eval.formats.page_upgrade import PC, new_root, upgraded
from ocrd_eval.tool import description, version

# The other entries of `custom` annotate text: they hold offsets into it, expansions and names.
_LAYOUT_ENTRY = re.compile(r"\b(?:readingOrder|structure)\s*\{[^}]*\}")


class PageFile:
    def __init__(self, root: xml.Element) -> None:
        self.root = root
        self.page = to_document(root)
        self._order = [region.id for region in self.page.regions]

    @classmethod
    def open(cls, path: Path, text: bool = True) -> PageFile:
        """Without `text`, only the layout down to the lines is kept."""
        root = xml.parse(path)
        if xml.local_name(root) != "PcGts" or root.find("{*}Page") is None:
            raise InputError(f"{path} is not a PAGE file")
        root = upgraded(root)
        if not text:
            _forget_text(root)
        return cls(root)

    @classmethod
    def new(cls, page: Page) -> PageFile:
        root = new_root()
        etree.SubElement(root, f"{PC}Page")
        file = cls(root)
        file.update(page)
        return file

    def update(self, page: Page) -> None:
        order = [region.id for region in page.regions]
        write_page(self.root.find(f"{PC}Page"), page, reordered=order != self._order)
        self.page, self._order = page, order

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
        for changed in self._metadata().iterfind(f"{PC}LastChange"):
            changed.text = _now()
        etree.indent(self.root, space=" ")
        return etree.tostring(self.root, encoding="UTF-8", xml_declaration=True)

    def save(self, path: Path, file_id: str = "") -> None:
        write_atomically(path, self.to_bytes(file_id))

    def _metadata(self) -> xml.Element:
        metadata = self.root.find(f"{PC}Metadata")
        if metadata is None:
            metadata = self.root.makeelement(f"{PC}Metadata")
            self.root.insert(0, metadata)
            for name, text in {"Creator": "ocrd-eval", "Created": _now(), "LastChange": _now()}.items():
                etree.SubElement(metadata, PC + name).text = text
        return metadata


def _now() -> str:
    return datetime.now(timezone.utc).isoformat(timespec="seconds")


def _forget_text(root: xml.Element) -> None:
    holders = ["Word", "TextEquiv", "UserDefined", "Comments"]
    etree.strip_elements(root, etree.Comment, etree.PI, *(PC + name for name in holders), with_tail=False)
    for element in root.iterfind(".//*[@comments]"):
        if element.tag != f"{PC}AlternativeImage":
            del element.attrib["comments"]
    for element in root.iterfind(".//*[@custom]"):
        if layout := _LAYOUT_ENTRY.findall(element.attrib.pop("custom")):
            element.set("custom", " ".join(layout))
