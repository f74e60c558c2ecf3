"""A file of any format, opened to have its text changed and to be written again in its format."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from ocrd_eval.document import Page, joined
from ocrd_eval.errors import InputError
from ocrd_eval.files import write_atomically
from ocrd_eval.formats import is_markup, plain, tsv

if TYPE_CHECKING:
    from ocrd_eval.formats.xml import Element


class EditableText:
    """Plain text is one row of one cell. In a table, each row is a page and its last cell the text."""

    def __init__(self, rows: list[list[str]], is_table: bool) -> None:
        self.rows, self.is_table = rows, is_table

    def save(self, target: Path, texts: Sequence[str], other_columns: bool = True) -> None:
        if self.is_table:
            rows = zip(self.rows, texts, strict=True)
            tsv.write_table(target, ([*(row[:-1] if other_columns else ()), text] for row, text in rows))
        else:
            write_atomically(target, texts[0])


class EditableMarkup:
    """PAGE, ALTO or hOCR, in which all but the text stays."""

    def __init__(self, path: Path, root: Element) -> None:
        from ocrd_eval.formats import page_file, page_upgrade, xml

        self.path, self._root = path, root
        self._file = page_file.PageFile(page_upgrade.upgraded(root)) if xml.local_name(root) == "PcGts" else None

    @property
    def is_page(self) -> bool:
        return self._file is not None

    @property
    def page(self) -> Page:
        from ocrd_eval.formats.markup import read_root

        return self._file.page if self._file else joined(read_root(self._root))

    def save(
        self,
        target: Path,
        change: Callable[[Page], Page],
        respell: Callable[[str], str],
        command: str,
        settings: Mapping[str, object],
    ) -> None:
        """`change` gives a copy, and `respell` treats a lone word. PAGE records the command with its settings."""
        from ocrd_eval.formats.rewriting import rewrite

        try:
            if self._file:
                self._file.update(change(self._file.page), is_copy=True)
                self._file.record(f"ocrd-eval {command}", settings, "recognition/post-correction")
            content = self._file.to_bytes() if self._file else rewrite(self._root, change, respell)
        except InputError as error:
            raise InputError(f"{self.path}: {error}") from error
        write_atomically(target, content)


def open_editable(path: Path, encoding: str | None = None) -> EditableText | EditableMarkup:
    if tsv.is_table(path):
        return EditableText(tsv.read_table(path, encoding), is_table=True)
    content = plain.read_bytes(path)
    if not is_markup(path, content):
        return EditableText([["\n".join(plain.split_lines(plain.decode(content, path, encoding)))]], is_table=False)
    from ocrd_eval.formats import markup

    root = markup.parse(content, path, encoding)
    try:
        return EditableMarkup(path, root)
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
