"""The formats that have a file for each page."""

from dataclasses import dataclass

from ocrd_eval.delivery.volume import VolumePage
from ocrd_eval.document import Page
from ocrd_eval.errors import InputError
from ocrd_eval.formats.alto_writer import DEFAULT_VERSION, check_version, to_alto
from ocrd_eval.formats.broken_words import paragraphs
from ocrd_eval.formats.hocr_writer import to_hocr
from ocrd_eval.normalization import Profile, normalize_page
from ocrd_eval.workspace.mets import ALTO_TYPE

_FILE_TYPES = {"alto": (ALTO_TYPE, ".xml"), "hocr": ("text/vnd.hocr+html", ".hocr"), "text": ("text/plain", ".txt")}


@dataclass(frozen=True)
class PageFormat:
    name: str = "alto"
    alto_version: str = DEFAULT_VERSION
    profile: Profile | None = None  # with none, the text stays as it is to the last code point

    def __post_init__(self) -> None:
        check_version(self.alto_version)

    @property
    def mimetype(self) -> str:
        return _FILE_TYPES[self.name][0]

    @property
    def suffix(self) -> str:
        return _FILE_TYPES[self.name][1]

    def normalized(self, page: Page) -> Page:
        return normalize_page(page, self.profile) if self.profile else page

    def content(self, source: VolumePage) -> bytes:
        page = source.read()
        if self.name == "text":
            texts = filter(None, map(self.profile.apply if self.profile else str, paragraphs(page)))
            return "\n".join(f"{text}\n" for text in texts).encode(errors="replace")
        if page.unit != "pixel":
            self._rescale(page, source)
        if self.name == "hocr":
            return to_hocr(self.normalized(page), source.number)
        return to_alto(self.normalized(page), self.alto_version, source.number, source.label)

    def _rescale(self, page: Page, source: VolumePage) -> None:
        """Viewers want pixels, and only the image tells how many there are. ALTO can do without."""
        from ocrd_eval.imaging.load import image_size

        try:
            page.rescale(*image_size(source.scan(page)))
        except InputError:
            if self.name == "hocr":
                raise
