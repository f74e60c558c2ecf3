"""Learning curves as JSON and as a page with plots."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ocrd_eval.files import write_atomically
from ocrd_eval.report.blocks import Plot, Section, Series, Table
from ocrd_eval.report.html_file import write_sections
from ocrd_eval.report.wording import NOT_DEFINED, counted, percent
from ocrd_eval.training.curve import CurvePoint, Split

FORMAT = 1
COLUMNS = ["Images", "Pages", "Characters", "Errors", "95% interval"]


def write_curve(points: Sequence[CurvePoint], split: Split, folder: Path) -> None:
    about = {"format": FORMAT, "test_pages": list(split.test), "resampled": split.unit}
    write_atomically(folder / "curve.json", json.dumps(about | {"points": list(map(_record, points))}, indent=1))
    growing = [point for point in points if point.trial.pages == tuple(split.training)[: len(point.trial.pages)]]
    singles = [point for point in points if point.trial.images == "source" and len(point.trial.pages) == 1]
    series = [
        _series(f"{images} images", [point for point in growing if point.trial.pages and point.trial.images == images])
        for images in dict.fromkeys(point.trial.images for point in points)
    ]
    note = f"The whiskers are 95% intervals from resampling the test {split.unit}s."
    sections = [
        Section("curve", "More pages", [_plot(series, growing, note), Table("", COLUMNS, list(map(row, growing)))]),
        Section("singles", "Single pages", [Table("", ["Page", *COLUMNS[2:]], list(map(_single_row, singles)))]),
    ]
    subtitle = f"Tested on {counted(len(split.test), 'page')}: {', '.join(split.test)}"
    write_sections(folder / "curve.html", "How much must I transcribe?", subtitle, sections)


def row(point: CurvePoint) -> list[str]:
    images, pages = point.trial
    interval = " to ".join(map(percent, point.interval)) if point.interval else NOT_DEFINED
    kind = images if pages else f"none ({point.model.stem})"
    return [kind, str(len(pages)), f"{point.characters:,}", percent(point.counts.rate), interval]


def _single_row(point: CurvePoint) -> list[str]:
    return [*point.trial.pages, *row(point)[2:]]


def _plot(series: list[Series], points: Sequence[CurvePoint], note: str) -> Plot:
    widest = max(len(point.trial.pages) for point in points)
    untrained = [
        Series(f"{point.model.stem} untrained", [(pages, point.counts.rate or 0) for pages in (1, widest)])
        for point in points
        if not point.trial.pages
    ]
    return Plot("Learning curves", "Pages", "Character errors", series + untrained, logarithmic=True, note=note)


def _series(name: str, points: Sequence[CurvePoint]) -> Series:
    places = [(len(point.trial.pages), point.counts.rate or 0) for point in points]
    return Series(name, places, intervals=[point.interval for point in points if point.interval])


def _record(point: CurvePoint) -> dict[str, Any]:
    counts = {"errors": point.counts.errors, "reference": point.counts.reference, "rate": point.counts.rate}
    details = {"characters": point.characters, **counts, "interval": point.interval, "model": str(point.model)}
    return point.trial._asdict() | details
