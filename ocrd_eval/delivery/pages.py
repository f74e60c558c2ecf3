"""The formats that have a file for each page."""

from dataclasses import dataclass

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

    def content(self, page: Page, number: int = 1, label: str = "") -> bytes:
        if self.name == "text":
            texts = filter(None, map(self.profile.apply if self.profile else str, paragraphs(page)))
            return "\n".join(f"{text}\n" for text in texts).encode(errors="replace")
        if self.name == "alto":
            return to_alto(self.normalized(page), self.alto_version, number, label)
        if page.unit != "pixel":
            raise InputError(f"It counts in {page.unit} and hOCR in pixels, so its image is needed.")
        return to_hocr(self.normalized(page), number)
