"""Files as bytes, and plain text."""

import codecs
import os
import re
from pathlib import Path

from ocrd_eval.document import Glyph, Line, Page, Region, Word
from ocrd_eval.errors import InputError

MAX_BYTES = 100_000_000  # a newspaper page with a polygon for each glyph takes about a tenth

# UTF-32 comes first, because its little-endian mark starts with that of UTF-16.
_BYTE_ORDER_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
    codecs.BOM_UTF8: "utf-8-sig",
}
_ADVICE = "name its encoding with --encoding"
_ANY_MARK = tuple(_BYTE_ORDER_MARKS)
_DOCUMENTS = (".doc", ".docx", ".odt", ".pdf", ".rtf")  # RTF would even decode, and its markup be scored
_JSON = re.compile(r'\s*(?:\[\s*)?\{\s*"[^"\n]*"\s*:|\s*\[\s*"[^"\n]*"\s*,\s*"')


def read_bytes(path: Path | str, limit: int = MAX_BYTES) -> bytes:
    try:
        with open(path, "rb") as file:
            size = os.fstat(file.fileno()).st_size
            content = b"" if size > limit else file.read(size or limit + 1)  # a pipe has no size
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}") from error
    if max(size, len(content)) > limit:
        raise InputError(f"{path} is larger than the limit of {limit // 1_000_000} MB; split it")
    return content


def decode(content: bytes, path: Path | str, encoding: str | None = None, advice: str = _ADVICE) -> str:
    """UTF-8, unless a byte order mark or else `encoding` says otherwise."""
    if str(path).lower().endswith(_DOCUMENTS):
        raise InputError(f"{path} is a formatted document; save its text as a .txt file in UTF-8")
    if content.startswith(_ANY_MARK):
        encoding = next(name for mark, name in _BYTE_ORDER_MARKS.items() if content.startswith(mark))
    try:
        text = content.decode(encoding or "utf-8")
    except LookupError as error:
        raise InputError(f"{path}: the encoding {encoding} is not known, unlike cp1252, say; {advice}") from error
    except UnicodeError as error:
        raise InputError(f"{path} cannot be decoded ({error}); {advice}") from error
    if "\0" in text:
        raise InputError(f"{path} holds null bytes, as UTF-16 and binary files do; {advice}")
    return text


def refuse_json(text: str, path: Path | str) -> None:
    """Each service has keys of its own, which would be scored as text."""
    if _JSON.match(text) or str(path).lower().endswith((".json", ".jsonl", ".ndjson")):
        raise InputError(f"{path} is JSON, which is not read as a page; save the page's text as .txt or .md")


def read_file(path: Path | str) -> str:
    """A list, table or settings file as it stands, whatever it looks like."""
    return decode(read_bytes(path), path, advice="save it as UTF-8")


def split_lines(text: str) -> list[str]:
    """Unlike `str.splitlines`, this leaves form feeds inside their lines."""
    return text.replace("\r\n", "\n").replace("\r", "\n").split("\n")


def to_document(text: str, words: bool = False) -> Page:
    """One region without coordinates. With `words` it serves every level."""
    lines = [Line(f"line{number}", line) for number, line in enumerate(split_lines(text), 1) if line]
    for line in lines if words else ():
        line.words = words_of(line.text)
    return Page([Region("text", "\n".join(line.text for line in lines), lines=lines)])


def words_of(line: str) -> list[Word]:
    return [Word(text=word, glyphs=[Glyph(text=c) for c in word]) for word in line.split(" ") if word]
