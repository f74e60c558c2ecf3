"""Tables in which each row is a page and the last column its text, as in PolEval."""

import re
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from ocrd_eval.errors import InputError
from ocrd_eval.files import write_atomically
from ocrd_eval.formats import plain

MAX_BYTES = 1_000_000_000

_ESCAPE = re.compile(r"\\(.?)")
_QUOTED = re.compile(r'"[^"]*(?:""[^"]*)*"')
_NUMBER = re.compile(r"[-\d.,%]*")
_LABEL = re.compile(r"[!-~]*")  # ASCII without blanks
_FILE_ENDING = re.compile(r"\.[A-Za-z]\w{2,3}$")
_ID_HEADINGS = {"id", "page", "page_id", "file", "filename", "image", "name", "path"}
_MEANINGS = {"n": "\n", "\\": "\\"}


def is_table(path: Path | str) -> bool:
    return str(path).lower().endswith(".tsv")


def read_rows(path: Path | str, encoding: str | None = None, expected: int | None = None) -> list[str]:
    """The text of each row."""
    return [row[-1] for row in read_table(path, encoding, expected)]


def read_table(path: Path | str, encoding: str | None = None, expected: int | None = None) -> list[list[str]]:
    """All columns of each row, the last one unescaped. Any number of rows but the `expected` one is refused."""
    rows = _parse(plain.decode(plain.read_bytes(path, MAX_BYTES), path, encoding), path)
    if expected is not None and len(rows) != expected:
        fault = "is missing" if len(rows) < expected else "has no partner"
        raise InputError(f"{path} has {len(rows)} rows, not {expected}: row {min(len(rows), expected) + 1} {fault}")
    return rows


def _parse(text: str, path: Path | str) -> list[list[str]]:
    lines = plain.split_lines(text)
    if not lines[-1]:
        lines.pop()
    while lines and not lines[-1] and "\t" in lines[0]:  # with one column, an empty line is an empty page
        lines.pop()
    rows = [line.split("\t") for line in lines]
    if not rows:
        return rows
    _refuse_header(rows[0], path)
    for number, row in enumerate(rows, 1):
        if len(row) != len(rows[0]):
            raise InputError(
                f"{path}, row {number} has {len(row)} column{'s' * (len(row) > 1)}, not {len(rows[0])} as row 1"
            )
        try:
            row[-1] = _ESCAPE.sub(lambda match: _MEANINGS[match[1]], row[-1])
        except KeyError as error:
            raise InputError(
                f"{path}, row {number} has the unknown escape \\{error.args[0]}; write \\\\ for a backslash"
            ) from None
    # Each of these habits would be scored as errors that are not there.
    _refuse_quoting(rows, path)
    if len(rows[0]) > 1:
        _refuse_misplaced_text(rows, path)
    else:
        _refuse_other_separators(rows, path)
    return rows


def _refuse_header(first: list[str], path: Path | str) -> None:
    if first[:2] == ["level", "page_num"]:
        raise InputError(f"{path} is Tesseract's table of words, not a table of pages; give its hOCR, ALTO or text")
    if len(first) > 1 and first[0].lower() in _ID_HEADINGS and first[-1].count(" ") < 2:
        raise InputError(f"{path}, row 1 is a header, and would count as a page; remove it")


def _refuse_quoting(rows: list[list[str]], path: Path | str) -> None:
    with_quotes = [(number, row) for number, row in enumerate(rows, 1) if '"' in row[-1]]
    if all(_QUOTED.fullmatch(row[-1]) for _, row in with_quotes):
        for number, row in with_quotes:
            if '""' in row[-1][1:-1] or (len(row) > 1 and _QUOTED.fullmatch(row[0])):
                raise InputError(f"{path}, row {number} is quoted as by a spreadsheet; save it without quoting")


def _refuse_other_separators(rows: list[list[str]], path: Path | str) -> None:
    """The first row may be a header, so its id needs no digit."""
    texts = [text for [text] in rows if text]
    for sign, name in (",", "commas"), (";", "semicolons"):
        id_first = re.compile(rf'"?(?=[^{sign}]*\d)[\w./-]+"?{sign}(?! )', re.ASCII)
        has_ids = len(texts) > 1 and sign in texts[0] and all(map(id_first.match, texts[1:]))
        if has_ids and not all(_NUMBER.fullmatch(text.partition(" ")[0]) for text in texts):  # as in 3,50 Mark
            raise InputError(f"{path} has {name} between its columns; save it with tabs")


def _refuse_misplaced_text(rows: list[list[str]], path: Path | str) -> None:
    """The last column holds only numbers or labels, and an earlier one a text rather than a title or file name."""
    if not all(_LABEL.fullmatch(row[-1]) for row in rows):
        return
    fewest_blanks = 1 if all(_NUMBER.fullmatch(row[-1]) for row in rows) else 3
    spaced = Counter(cell for row in rows for cell in row[:-1] if cell.count(" ") >= fewest_blanks)
    for number, row in enumerate(rows, 1):
        if any(spaced[cell] == 1 and not _FILE_ENDING.search(cell) for cell in row[:-1]):  # titles repeat
            ending = repr(row[-1]) if row[-1] else "a tab"
            raise InputError(f"{path}, row {number} ends in {ending}, after its text; the text must come last")


def escape(text: str) -> str:
    """A page as one cell. The format has no escape for a tab, so that becomes a space."""
    return "\\n".join(plain.split_lines(text.replace("\\", "\\\\").replace("\t", " ")))


def write_rows(path: Path, texts: Iterable[str]) -> None:
    write_table(path, ([text] for text in texts))


def write_table(path: Path, rows: Iterable[list[str]]) -> None:
    write_atomically(path, "".join("\t".join([*row[:-1], escape(row[-1])]) + "\n" for row in rows))
