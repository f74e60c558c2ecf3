"""What the user asks of a finished result, and the files that say so."""

from __future__ import annotations

import io
import os
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import NamedTuple

from ocrd_eval.errors import InputError
from ocrd_eval.formats import plain
from ocrd_eval.metrics.result import Labels, Result
from ocrd_eval.normalize import Profile, load_profile
from ocrd_eval.workspace.folders import without_suffixes


class Questions(NamedTuple):
    group_by: str | None = None  # the label whose groups are resampled whole
    page_table: Path | None = None
    rows: list[list[str]] = []
    classes: Mapping[str, str] = {}
    alphabets: Mapping[str, Collection[str]] = {}

    @classmethod
    def read(
        cls,
        group_by: str | None = None,
        page_table: str | Path | None = None,
        classes: str | Path | None = None,
        models: Collection[str] = (),
        profile: Profile | None = None,
    ) -> Questions:
        """Files are read before any page is scored, so that a mistake in one costs no time."""
        profile = profile or load_profile("default")
        return cls(
            group_by,
            Path(page_table) if page_table else None,
            _read_rows(page_table) if page_table else [],
            {name: profile.apply(members) for name, members in _read_classes(classes).items()} if classes else {},
            {model: {profile.apply(symbol) for symbol in _alphabet(model)} for model in models},
        )

    @property
    def need_details(self) -> bool:
        return bool(self.classes or self.alphabets)


def conclude(result: Result, questions: Questions) -> None:
    """Derive all that follows from the counts. One system without questions needs nothing, and so no numpy."""
    if not result.pages:
        return
    if questions.page_table:
        _label_pages(result, questions.page_table, questions.rows)
    in_books = "book" in result.pages[0].labels
    if result.details or len(result.systems) > 1 or questions.group_by or questions.page_table or in_books:
        from ocrd_eval.metrics.answers import answer

        answer(result, questions.group_by)
    if result.details:
        from ocrd_eval.metrics.measures import measures_of

        for system in result.systems:
            system.measures = measures_of(system, result.unit, questions.classes, questions.alphabets)


def _read_text(path: str | Path) -> str:
    return plain.decode(plain.read_bytes(path), path)


def _read_rows(path: str | Path) -> list[list[str]]:
    import csv

    text = _read_text(path)
    delimiter = max("\t;,", key=lambda sign: sum(sign in line for line in plain.split_lines(text)))
    try:
        rows = [
            [cell.strip() for cell in row]
            for row in csv.reader(
                io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True, strict=True
            )
        ]
    except csv.Error as error:
        raise InputError(f"{path} is not a table of pages: {error}") from error
    rows = [row for row in rows if any(row)]
    while rows and sum(map(bool, rows[0])) < 2:  # a title above the header
        del rows[0]
    if len(rows) < 2:
        raise InputError(f"{path} needs a header, and rows with a page id and its groups, as in: page,century")
    return rows


def _label_pages(result: Result, path: Path, rows: list[list[str]]) -> None:
    known = {page.id for page in result.pages}
    header, *body = rows
    ids = [_page_meant(row[0], known) for row in rows]
    if ids[0] in known:
        raise InputError(f"{path} starts with page {ids[0]}. Put a header above it, such as: page,century")
    if known.isdisjoint(ids):
        raise InputError(f"{path} names no page in its first column. It has {body[0][0]}; ids are like {min(known)}.")
    table: dict[str, Labels] = {}
    for page_id, row in zip(ids[1:], body, strict=True):
        labels = {name: value for name, value in zip(header[1:], row[1:], strict=False) if name and value}
        if table.setdefault(page_id, labels) != labels:
            raise InputError(f"{path} has page {page_id} twice, with different groups. Remove one row.")
    for system in result.systems:
        system.pages = [
            page._replace(labels={**page.labels, **table[page.id]}) if page.id in table else page
            for page in system.pages
        ]


def _page_meant(cell: str, known: Collection[str]) -> str:
    """A table may name files instead of pages."""
    return cell if cell in known else without_suffixes(cell.replace("\\", "/"))


def _read_classes(path: str | Path) -> dict[str, str]:
    import tomli

    form = 'Write one class a line, as in: vowels = "aeiou"'
    try:
        classes = tomli.loads(_read_text(path))
    except tomli.TOMLDecodeError as error:
        raise InputError(f"{path}: {error}. {form}") from error
    if not classes or not all(isinstance(members, str) for members in classes.values()):
        raise InputError(f"{path} does not list classes of characters. {form}")
    return classes


def _alphabet(model: str) -> Collection[str]:
    """The symbols of a model, or the characters of a text file that lists them."""
    if model.lower().endswith(".txt") and os.path.isfile(model):
        from ocrd_eval.align import graphemes

        return graphemes(_read_text(model))
    from ocrd_eval.engines import model_alphabet

    return model_alphabet(model)
