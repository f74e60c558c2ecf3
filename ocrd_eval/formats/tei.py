"""Reading TEI, with its page and line breaks. Its text is what the print has, without the editor's additions."""

from ocrd_eval.document import Page, Region
from ocrd_eval.formats.flow import FlowReader
from ocrd_eval.formats.xml import Element, local_name

ROOTS = ("TEI", "TEI.2", "teiCorpus")

_NOT_PRINTED = frozenset("teiHeader facsimile standOff figDesc desc gap supplied ex rdg index".split())
_EMENDED = frozenset({"corr", "reg", "expan"})  # within a choice, beside what is printed
_PLAIN_BLOCKS = """ab argument byline castItem cell closer dateline div docImprint epigraph figure item l lg line list
opener row salute signed sp table text titlePart trailer zone"""
_RUNNING_MATTER = {"catch": "catch-word", "sig": "signature-mark", "pageNum": "page-number", "footer": "footer"}


class TeiReader(FlowReader):
    BLOCKS = {**dict.fromkeys(_PLAIN_BLOCKS.split(), ""), "p": "paragraph", "head": "heading", "fw": "header"}

    def __init__(self) -> None:
        super().__init__()
        self._notes: list[Element] = []
        self._has_page = False  # the first break opens the first page, unless text came before it

    def enter(self, element: Element, name: str) -> bool:
        if name in ("lb", "cb"):
            self.end_line()
        elif name == "space":
            self.write(" ")
        elif name in ("pb", "surface"):
            self._turn_page(element.get("facs", ""))
        elif name == "table":
            self.lay_out_table([row.findall("{*}cell") for row in element.findall("{*}row")], "rows", "cols")
        elif name == "note" and element.get("type") == "editorial":
            return False
        elif name == "note" and element.get("place", "inline") != "inline":
            self._notes.append(element)  # it is encoded where it is called, but printed apart
            return False
        elif name == "choice":
            self._close_up(element)
        return name not in _NOT_PRINTED and not self._is_emendation(element, name)

    def kind_of(self, element: Element, name: str) -> str:
        return _RUNNING_MATTER.get(element.get("type", ""), "header") if name == "fw" else self.BLOCKS[name]

    def _close_up(self, choice: Element) -> None:
        """Indentation within a choice is not a blank of the text."""
        choice.text = None
        for reading in choice:
            reading.tail = None

    def _is_emendation(self, element: Element, name: str) -> bool:
        return name in _EMENDED and local_name(element.getparent()) == "choice"

    def _turn_page(self, image: str) -> None:
        self.end_page()
        if self._has_page or self.pages[-1].regions:
            self.pages.append(Page())
        self.pages[-1].image_filename, self._has_page = "" if image.startswith("#") else image, True

    def end_page(self) -> None:
        """Notes go after the text, and before what stands at the foot of the page."""
        self.end_region()
        regions = self.pages[-1].regions
        foot: list[Region] = []
        while regions and regions[-1].kind in _RUNNING_MATTER.values():
            foot.insert(0, regions.pop())
        for note in self._notes:
            kind = "footnote" if note.attrib.pop("place") in ("foot", "bottom", "end") else "marginalia"
            reader = TeiReader()
            reader.read(note)
            reader.end_page()
            for region in (region for page in reader.pages for region in page.regions):
                region.id, region.kind, region.cell = f"note{len(regions)}", kind, None
                regions.append(region)
        regions += foot
        self._notes = []


def to_pages(root: Element, words: bool) -> list[Page]:
    """A transcription by zones and lines is read only where there is no running text, which would repeat it."""
    for part in (root.findall("{*}text") or [root], root.findall("{*}sourceDoc")):
        reader = TeiReader()
        for element in part:
            reader.read(element)
        reader.end_page()
        if any(page.regions for page in reader.pages) or root.find("{*}sourceDoc") is None:
            break
    return reader.finished(words)
