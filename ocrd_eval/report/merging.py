"""Saved results joined into one: those of single pages, of other pages, or of other systems."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping, Sequence
from copy import deepcopy
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from ocrd_eval.errors import InputError
from ocrd_eval.evaluation.breakdown import Breakdown, conclude
from ocrd_eval.evaluation.joining import Joiner, SharedPageIds
from ocrd_eval.evaluation.loading import read_result
from ocrd_eval.evaluation.result import PageView, Result
from ocrd_eval.evaluation.saving import json_chunks
from ocrd_eval.evaluation.scoring import Settings, score_page
from ocrd_eval.files import write_chunks
from ocrd_eval.inputs.pairing import PagePair, distinct_names
from ocrd_eval.parallel import Progress, unwatched
from ocrd_eval.report.exports import html_report

if TYPE_CHECKING:
    from ocrd_eval.report.blocks import Section

Show = Callable[[str, PageView | None], None]  # is given each page by its id


def page_json(pair: PagePair, systems: list[str], settings: Settings, folder: Path) -> str:
    """The result of one page with all that a report needs, to be saved in `folder`."""
    page = score_page(pair, settings)
    result = settings.empty_result(systems)
    result.add(page._replace(view=None))
    view = page.view and _with_paths(page.view, lambda path: os.path.relpath(path, folder))
    return "".join(json_chunks(result, view))


def read_scores(files: Sequence[Path], show: Show, progress: Progress = unwatched) -> Result:
    """The files of single pages as one result."""
    return _joined(files, (), show, progress)


def write_joined(
    join: Callable[[Show], Result],
    json_path: Path,
    html_path: Path | None,
    *,
    failed: Mapping[str, str] = {},
    about: Mapping[str, str] = {},
    attachments: Mapping[str, object] = {},
    title: str = "",
    images: int | None = None,
    sections: Sequence[Section] = (),
    breakdown: Breakdown | None = None,
    jobs: int = 1,
) -> Result:
    """Write the reports over what `join` gives. `attachments` and `sections` are added to them."""
    with html_report(html_path, images, jobs) as report:
        result = join(report.add)
        result.failed |= failed
        result.about |= about
        conclude(result, breakdown or Breakdown())
        result.attachments |= attachments
        write_chunks(json_path, json_chunks(result))
        report.finish(result, title, sections)
    return result


def join_results(
    parts: Sequence[Path | Result],
    as_books: bool,
    system: str | None,
    show: Show,
    progress: Progress,
) -> Result:
    """Results that use the same ids for other pages are taken as books. `system` renames the one that each has."""
    try:
        result = _joined(parts, _book_names(parts) if as_books else (), show, progress, system)
    except SharedPageIds:
        result = _joined(parts, _book_names(parts), show, progress, system)
    if not result.pages:
        raise InputError("None of the results has a page that was scored.")
    return result


def _book_names(parts: Sequence[Path | Result]) -> list[str]:
    """Results that all have one name, such as report.json, are told apart by their folders."""
    if len({part.resolve() if isinstance(part, Path) else id(part) for part in parts}) < len(parts):
        raise InputError("A result is named twice, and would count twice.")
    places = [Path(_origin(part, index)).resolve().with_suffix("") for index, part in enumerate(parts)]
    while len({place.name for place in places}) == 1 and len(places) > 1 and places[0] != places[0].parent:
        places = [place.parent for place in places]
    return distinct_names([str(place) for place in places])


def _origin(part: Path | Result, index: int) -> str:
    return str(part) if isinstance(part, Path) else f"result {index + 1}"


def _joined(
    parts: Sequence[Path | Result],
    books: Sequence[str],
    show: Show,
    progress: Progress,
    name: str | None = None,
) -> Result:
    joiner = Joiner()
    for index, given in enumerate(parts):
        part, view = read_result(given) if isinstance(given, Path) else (deepcopy(given), None)
        origin = _origin(given, index)
        if name and len(part.systems) != 1:
            raise InputError(f"{origin} has {len(part.systems)} systems, but --system renames results that have one.")
        if name:
            part.systems[0].name = name
        joiner.add(part, origin, books[index] if books else "")
        systems = joiner.result.systems
        if view and [system.name for system in part.systems] == [system.name for system in systems]:
            for system, pieces in zip(systems, view.pieces, strict=True):
                system.note_examples(system.pages[-1].id, pieces)
            show(systems[0].pages[-1].id, _with_paths(view, partial(os.path.join, os.path.dirname(origin))))
        progress(index + 1, len(parts))
    return joiner.finished()


def _with_paths(view: PageView, convert: Callable[[str], str]) -> PageView:
    source, folder = (path and convert(path) for path in (view.source, view.image_folder))
    return view._replace(source=source, image_folder=folder)
