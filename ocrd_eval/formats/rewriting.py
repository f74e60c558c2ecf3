"""Changing the text of an ALTO or hOCR file, and keeping all else in it."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from copy import deepcopy

from lxml import etree

from ocrd_eval.document import Box, Line, Page, Word, joined
from ocrd_eval.formats import alto, hocr
from ocrd_eval.formats.markup import read_root
from ocrd_eval.formats.values import xml_safe
from ocrd_eval.formats.xml import Element, local_name, namespace


def rewrite(root: Element, change: Callable[[Page], Page], respell: Callable[[str], str]) -> bytes:
    """`change` names the further pieces of a split segment ID_2, ID_3 and so on. `respell` treats a lone word."""
    editor = _Alto(root, respell) if local_name(root) == "alto" else _Hocr(root)
    editor.update(change)
    return editor.to_bytes()


class _Editor(ABC):
    id_attribute: str

    def __init__(self, root: Element) -> None:
        self.root = root
        # Ids are optional in both formats, so numbers stand in for them during the work.
        self.elements = [element for line in self.lines() for element in (line, *self.words(line))]
        self.names = [element.get(self.id_attribute) for element in self.elements]
        for number, element in enumerate(self.elements):
            element.set(self.id_attribute, str(number))

    def update(self, change: Callable[[Page], Page]) -> None:
        page = joined(read_root(self.root))
        self.old = {segment.id: segment for line in page.lines for segment in (line, *line.words)}
        lines = change(page).lines
        # All copies are made before anything is edited.
        self.placed = {segment.id: self.element(segment.id) for line in lines for segment in (line, *line.words)}
        for previous, line in zip([None, *lines], lines, strict=False):
            if previous and line.id not in self.old:
                self.placed[previous.id].addnext(self.placed[line.id])
        for line in lines:
            if line.id not in self.old or line.text != self.old[line.id].text:
                self.write_line(self.placed[line.id], line)
        for name, element in self.placed.items():
            number, separator, piece = name.partition("_")
            if original := self.names[int(number)]:
                element.set(self.id_attribute, original + separator + piece)
            else:
                del element.attrib[self.id_attribute]

    def element(self, name: str) -> Element:
        number, _, piece = name.partition("_")
        return deepcopy(self.elements[int(number)]) if piece else self.elements[int(number)]

    def write_words(self, element: Element, words: Sequence[Word]) -> None:
        placed = [self.placed[word.id] for word in words]
        if placed != self.words(element):
            self.arrange(element, placed)
        for word, target in zip(words, placed, strict=True):
            old = self.old[word.id.partition("_")[0]]
            if word.text != old.text:
                self.write_text(target, word.text)
            if word.points != old.points and word.box:
                self.write_box(target, word.box)

    def to_bytes(self) -> bytes:
        return etree.tostring(self.root.getroottree(), encoding="UTF-8", xml_declaration=True)

    @abstractmethod
    def lines(self) -> list[Element]: ...

    @abstractmethod
    def words(self, line: Element) -> list[Element]: ...

    @abstractmethod
    def arrange(self, line: Element, words: list[Element]) -> None: ...

    @abstractmethod
    def write_line(self, element: Element, line: Line) -> None: ...

    @abstractmethod
    def write_text(self, word: Element, text: str) -> None: ...

    @abstractmethod
    def write_box(self, word: Element, box: Box) -> None: ...


class _Alto(_Editor):
    id_attribute = "ID"

    def __init__(self, root: Element, respell: Callable[[str], str]) -> None:
        self.prefix = namespace(root)
        super().__init__(root)
        for word in root.iterfind(f".//{self.prefix}String[@SUBS_CONTENT]"):
            word.set("SUBS_CONTENT", xml_safe(respell(word.get("SUBS_CONTENT"))))

    def lines(self) -> list[Element]:
        return self.root.findall(f".//{self.prefix}TextBlock/{self.prefix}TextLine")

    def words(self, line: Element) -> list[Element]:
        return line.findall(f"{self.prefix}String")

    def arrange(self, line: Element, words: list[Element]) -> None:
        etree.strip_elements(line, f"{self.prefix}String", f"{self.prefix}SP")
        spaced = [element for word in words for element in (line.makeelement(f"{self.prefix}SP"), word)]
        line[:] = [*line.iterfind(f"{self.prefix}Shape"), *spaced[1:], *line.iterfind(f"{self.prefix}HYP")]

    def write_line(self, element: Element, line: Line) -> None:
        if not line.words:  # the schema allows no empty line
            element.getparent().remove(element)
            return
        self.write_words(element, line.words)
        for hyphen in element.findall(f"{self.prefix}HYP"):
            last, text = self.placed[line.words[-1].id], xml_safe(line.words[-1].text)
            if text[:-1] and not text[-1].isalnum():
                last.set("CONTENT", text[:-1])
                hyphen.set("CONTENT", text[-1])
            else:
                last.set("CONTENT", text)
                etree.strip_attributes(last, "SUBS_TYPE", "SUBS_CONTENT")
                element.remove(hyphen)

    def write_text(self, word: Element, text: str) -> None:
        word.set("CONTENT", xml_safe(text))
        etree.strip_attributes(word, "CC")  # one confidence for each old character
        etree.strip_elements(word, f"{self.prefix}Glyph", f"{self.prefix}ALTERNATIVE")

    def write_box(self, word: Element, box: Box) -> None:
        etree.strip_elements(word, f"{self.prefix}Shape")
        values = (box.left, box.top, box.right - box.left, box.bottom - box.top)
        word.attrib.update(zip(alto.EXTENT, map(str, values), strict=True))


class _Hocr(_Editor):
    id_attribute = "id"

    def lines(self) -> list[Element]:
        return list(hocr.line_elements(self.root))

    def words(self, line: Element) -> list[Element]:
        return list(hocr.below(line, hocr.WORDS))

    def arrange(self, line: Element, words: list[Element]) -> None:
        line[:] = words
        for word in words:
            word.tail = " "

    def write_line(self, element: Element, line: Line) -> None:
        if line.words:
            self.write_words(element, line.words)
        else:
            self.write_text(element, line.text)

    def write_text(self, word: Element, text: str) -> None:
        del word[:]
        word.text = xml_safe(text)

    def write_box(self, word: Element, box: Box) -> None:
        word.set("title", re.sub(r"\bbbox[^;]*", "bbox {} {} {} {}".format(*box), word.get("title", "")))

    def to_bytes(self) -> bytes:
        for meta in self.root.iter("{*}meta"):
            if meta.get("charset"):
                meta.set("charset", "utf-8")
            elif "charset" in meta.get("content", ""):
                meta.set("content", "text/html; charset=utf-8")
        tree = self.root.getroottree()
        if isinstance(tree.parser, etree.HTMLParser):
            return etree.tostring(tree, encoding="utf-8", method="html")
        return super().to_bytes()
