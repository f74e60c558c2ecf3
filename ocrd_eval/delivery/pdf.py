"""A searchable PDF of a book."""

from __future__ import annotations

import math
import struct
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any, NamedTuple

import pikepdf
from pikepdf import Dictionary, Matrix, Name, Object, Pdf, Rectangle

from ocrd_eval.delivery.contents import Bookmark, Contents, read_contents
from ocrd_eval.delivery.images import EncodedScan, drawn_on_turned, page_frame, read_scan
from ocrd_eval.delivery.pages import PageFormat
from ocrd_eval.delivery.source_pdf import EarlierText, open_pdf, shown_box
from ocrd_eval.delivery.text_layer import FONT, InvisibleFont, TextLayer, text_layer
from ocrd_eval.delivery.volume import Volume, VolumePage
from ocrd_eval.document import Page
from ocrd_eval.errors import InputError
from ocrd_eval.files import writing
from ocrd_eval.formats.vocabulary import language_code
from ocrd_eval.imaging.containers import POINTS_PER_INCH, count_pages
from ocrd_eval.parallel import PAGE_SECONDS, Failure, Progress, attempt, process, unwatched
from ocrd_eval.tool import version

_LONGEST_SIDE = 14_400  # points, the most that viewers show
_SAME_SHAPE = 0.03  # by which the proportions of a page and its image may differ, as those of a scaled copy do
_TYPESET = 0.5  # a page that shows this share of our text as real type needs none of it; a stamp has far less
_PAGES_AT_ONCE = 4  # for a worker; more would only hold more scans in memory
_COLOUR_SPACES = {1: Name.DeviceGray, 3: Name.DeviceRGB, 4: Name.DeviceCMYK}
_QUARTERS = {  # of the unit square, from how it is shown after a clockwise turn to how it is stored
    0: Matrix(),
    90: Matrix(0, 1, -1, 0, 1, 0),
    180: Matrix(-1, 0, 0, -1, 1, 1),
    270: Matrix(0, -1, 1, 0, 0, 1),
}

Failed = Callable[[VolumePage, Failure], object]


class _Prepared(NamedTuple):
    """What a worker makes of a page. One whose text cannot be read still shows its scan."""

    scan: EncodedScan | None
    layer: TextLayer | None
    language: str
    failure: Failure | None


class _Spooled(NamedTuple):
    """A page whose streams wait in the spool, under these numbers."""

    source: VolumePage
    content: int
    scan: EncodedScan | None = None  # without its data
    image: int = 0
    icc_profile: int = 0
    turn: int = 0


def write_pdf(
    volume: Volume,
    target: Path,
    form: PageFormat,
    failed: Failed,
    may_save: Callable[[], bool],
    jobs: int = 1,
    progress: Progress = unwatched,
) -> None:
    """`may_save` is asked once all pages are done."""
    original = volume.original
    target.parent.mkdir(parents=True, exist_ok=True)
    with ExitStack() as stack:
        is_pdf = bool(original and original.suffix.lower() == ".pdf")
        pdf = stack.enter_context(open_pdf(original) if original and is_pdf else Pdf.new())
        places = volume.places_in_original(len(pdf.pages) if is_pdf else count_pages(original)) if original else {}

        def prepare(source: VolumePage) -> _Prepared:
            page = attempt(lambda each: form.normalized(each.read()), source)
            failure, page = (page, Page()) if isinstance(page, Failure) else (None, page)
            frame = page_frame(original, places[source.id]) if original and not is_pdf else 0
            scan = None if is_pdf else read_scan(original or source.scan(page), frame)
            layer = text_layer(page) if source.text and not failure else None
            return _Prepared(scan, layer, language_code(page.language), failure)

        book = _Assembly(pdf, _Spool(stack.enter_context(TemporaryFile(dir=target.parent))), places)
        done = process(prepare, volume.pages, failed, jobs, progress, timeout=PAGE_SECONDS, batch=_PAGES_AT_ONCE)
        for source, prepared in done:
            if failure := book.add(source, prepared) or prepared.failure:
                failed(source, failure)
        if not book.pages or not may_save():
            return
        pdf = book.finish(stack, Contents() if volume.mets is None else read_contents(volume.mets))
        with writing(target) as stream:
            pdf.save(
                stream,
                min_version="" if is_pdf else "1.5",  # JPEG 2000 needs it, but PDF/A-1 must stay at 1.4
                object_stream_mode=pikepdf.ObjectStreamMode.preserve if is_pdf else pikepdf.ObjectStreamMode.generate,
                encryption=pdf.is_encrypted or None,
                deterministic_id=not pdf.is_encrypted,
            )


class _Spool:
    """Streams wait in a file, because pikepdf holds in memory all that it has not read from the PDF that it saves."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file, self._offsets = file, [0]
        file.write(b"%PDF-1.5\n")
        self._write(b"<</Type/Catalog/Pages 2 0 R>>")
        self._write(b"<</Type/Pages/Kids[]/Count 0>>")

    def add(self, data: bytes, entries: str = "") -> int:
        return self._write(f"<</Length {len(data)}{entries}>>\nstream\n".encode(), data, b"\nendstream")

    def add_compressed(self, data: bytes, entries: str = "") -> int:
        return self.add(zlib.compress(data), f"/Filter/FlateDecode{entries}")

    def open(self) -> Pdf:
        start = self._file.tell()
        table = b"".join(struct.pack(">BQ", offset > 0, offset) for offset in [*self._offsets, start])
        self.add(table, f"/Type/XRef/W[1 8 0]/Size {len(self._offsets) + 1}/Root 1 0 R")
        self._file.write(b"startxref\n%d\n%%%%EOF\n" % start)
        self._file.seek(0)
        return pikepdf.open(self._file)  # type: ignore[arg-type]

    def _write(self, *parts: bytes) -> int:
        self._offsets.append(self._file.tell())
        self._file.writelines([b"%d 0 obj\n" % (len(self._offsets) - 1), *parts, b"\nendobj\n"])
        return len(self._offsets) - 1


class _Assembly:
    """Adds pages to an empty PDF or, given pages without a scan, lays their text over those that it has."""

    def __init__(self, pdf: Pdf, spool: _Spool, places: dict[str, int]) -> None:
        self.pages: list[_Spooled] = []
        self._pdf, self._spool, self._font, self._places = pdf, spool, InvisibleFont(), places
        self._own_pages = list(pdf.pages)
        self._profiles = {b"": 0}
        self._language = ""

    def add(self, source: VolumePage, prepared: _Prepared) -> Failure | None:
        self._language = self._language or prepared.language
        scan, layer = prepared.scan, prepared.layer
        if not scan:
            return attempt(lambda each: self._overlay(source, each), layer) if layer else None
        width, height = _points(scan)
        image, operators, failure, turn = scan.image, f"q {width} 0 0 {height} 0 0 cm /Scan Do Q\n", None, scan.turn
        if layer and layer.turn is not None:
            drawn_turn = scan.turn * drawn_on_turned(layer.size, image.size, scan.turn)
            text = attempt(lambda each: self._text(each, Rectangle(0, 0, width, height), drawn_turn, image.size), layer)
            failure, operators = (text, operators) if isinstance(text, Failure) else (None, operators + text)
            turn = (drawn_turn + layer.turn) % 360
        if image.icc_profile not in self._profiles:
            self._profiles[image.icc_profile] = self._spool.add_compressed(image.icc_profile, f"/N {image.colours}")
        streams = self._spool.add(image.data), self._profiles[image.icc_profile]
        bare = scan._replace(image=image._replace(data=b"", icc_profile=b""))
        self.pages.append(_Spooled(source, self._spool.add_compressed(operators.encode()), bare, *streams, turn))
        return failure

    def _overlay(self, source: VolumePage, layer: TextLayer) -> None:
        page = self._own_pages[self._places[source.id]]
        earlier = EarlierText(page)
        typeset = earlier.visible_length >= _TYPESET * layer.length
        text = "" if typeset else self._text(layer, shown_box(page), int(page.obj.get("/Rotate", 0)) // 90 % 4 * 90)
        earlier.remove_hidden(self._pdf)
        self.pages.append(_Spooled(source, self._spool.add_compressed(text.encode())))

    def _text(self, layer: TextLayer, box: Rectangle, turn: int, pixels: tuple[int, int] | None = None) -> str:
        """The layer was drawn on the page as it looks after `turn`."""
        sides = (pixels or (box.width, box.height))[:: -1 if turn % 180 else 1]
        width, height = layer.size
        if not (width and height and math.isclose(width / height, sides[0] / sides[1], rel_tol=_SAME_SHAPE)):
            if not pixels or (width and height and (layer.reach[0] > sides[0] or layer.reach[1] > sides[1])):
                raise InputError(f"Its text is for an image of {width} x {height}, and its scan has another shape.")
            width, height = map(int, sides)  # only the size that the file claims is wrong
        onto_box = Matrix(box.width, 0, 0, box.height, box.llx, box.lly)
        matrix = Matrix(1 / width, 0, 0, 1 / height, 0, 1) @ _QUARTERS[turn] @ onto_box
        return f"q {' '.join(f'{value:.6f}' for value in matrix.shorthand)} cm\n{self._font.operators(layer)}\nQ\n"

    def finish(self, stack: ExitStack, contents: Contents) -> Pdf:
        """A new book grows out of the spool itself, since a stream that is copied from there comes into memory."""
        spool = stack.enter_context(self._spool.open())
        pdf = self._pdf = self._pdf if self._own_pages else spool
        font = self._font.add_to(pdf)
        places: dict[str, int] = {}

        def stream(number: int) -> Object:
            return spool.get_object(number, 0)

        for each in self.pages:
            if each.scan:
                image = _described(
                    stream(each.image), each.scan, stream(each.icc_profile) if each.icc_profile else None
                )
                page = Dictionary(Type=Name.Page, MediaBox=[0, 0, *_points(each.scan)], Rotate=each.turn)
                page.Resources = Dictionary(XObject=Dictionary(Scan=image), Font=Dictionary({FONT: font}))
                page.Contents = stream(each.content)
                pdf.pages.append(pikepdf.Page(page))
                places[each.source.id] = len(places)
            else:
                own = self._own_pages[self._places[each.source.id]]
                own.add_resource(font, Name.Font, Name(FONT))
                text: Any = pdf.copy_foreign(stream(each.content))
                own.contents_add(text, prepend=True)  # before anything can change the coordinates
        if not self._own_pages and any(each.source.label for each in self.pages):
            labels = (
                [place, Dictionary(P=each.source.label or f"[{place + 1}]")] for place, each in enumerate(self.pages)
            )
            pdf.Root.PageLabels = Dictionary(Nums=[item for pair in labels for item in pair])
        self._describe(contents, places or self._places)
        return pdf

    def _describe(self, contents: Contents, places: dict[str, int]) -> None:
        pdf = self._pdf
        known = {"/Title": contents.title, "/Author": contents.author, "/Producer": f"ocrd-eval {version()}"}
        known = {key: value for key, value in known.items() if value and (key != "/Producer" or not self._own_pages)}
        for key, value in known.items():
            pdf.docinfo[key] = value
        if known and "/Metadata" in pdf.Root:  # viewers prefer it
            with pdf.open_metadata(set_pikepdf_as_editor=False, update_docinfo=False) as metadata:
                metadata.load_from_docinfo(known)
        if self._language and "/Lang" not in pdf.Root:
            pdf.Root.Lang = self._language
        if contents.bookmarks and "/First" not in pdf.Root.get("/Outlines", {}):
            with pdf.open_outline() as outline:
                outline.root.extend(_outline(contents.bookmarks, places))


def _points(scan: EncodedScan) -> tuple[float, float]:
    scale = min(POINTS_PER_INCH, _LONGEST_SIDE / max(scan.inches))
    return round(scan.inches[0] * scale, 3), round(scan.inches[1] * scale, 3)


def _described(stream: Object, scan: EncodedScan, profile: Object | None) -> Object:
    image = scan.image
    stream.Type, stream.Subtype, stream.Filter = Name.XObject, Name.Image, Name(f"/{image.filter}")
    stream.Width, stream.Height = image.size
    stream.ColorSpace = _COLOUR_SPACES[image.colours] if profile is None else [Name.ICCBased, profile]
    stream.BitsPerComponent = image.bits
    if image.parameters:
        stream.DecodeParms = Dictionary({f"/{name}": value for name, value in image.parameters.items()})
    if image.inverted:
        stream.Decode = [1, 0] * image.colours
    return stream


def _outline(bookmarks: list[Bookmark], places: dict[str, int]) -> Iterator[pikepdf.OutlineItem]:
    for bookmark in bookmarks:
        parts = list(_outline(bookmark.parts, places))
        place = next((places[page] for page in bookmark.page_ids if page in places), None)
        if place is None or not bookmark.title:
            yield from parts
        else:
            item = pikepdf.OutlineItem(bookmark.title, place)
            item.children.extend(parts)
            yield item
