"""The files of figures that `compare` and `merge` write, by the names of their options."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from ocrd_eval.errors import InputError
from ocrd_eval.evaluation.result import Result
from ocrd_eval.files import Location
from ocrd_eval.report.output import write_chunks

Exports = Mapping[str, Location | None]  # json, csv, table and ocrd_json; - is the command's to print


def check_exports(exports: Exports, html: Location | None, images: int | None) -> None:
    if html == "-":
        raise InputError("--html needs the name of a file.")
    if images is not None and not (isinstance(images, int) and images >= 0):
        raise InputError(f"The number of pages with images cannot be {images!r}.")
    if list(exports.values()).count("-") > 1:
        raise InputError("Only one output can go to standard output.")
    if table := exports.get("table"):
        from ocrd_eval.report.paper import WRITERS

        if Path(table).suffix.lower() not in WRITERS:
            raise InputError(f"The name of the table {table} must end in one of {', '.join(WRITERS)}.")


def write_exports(result: Result, exports: Exports, origin: Path) -> None:
    for kind, target in exports.items():
        if target and target != "-":
            write_chunks(Path(target), export_chunks(result, kind, target, origin))


def export_chunks(result: Result, kind: str, target: Location, origin: Path) -> Iterable[str]:
    """`origin` is where the ground truth lies, which OCR-D's format wants to know."""
    if kind == "json":
        from ocrd_eval.evaluation.saving import json_chunks

        return json_chunks(result)
    if kind == "table":
        from ocrd_eval.report.paper import paper_table

        return [paper_table(result, Path(target).suffix.lower())]
    if kind == "csv":
        from ocrd_eval.report.csv_format import csv_chunks

        return csv_chunks(result)
    from ocrd_eval.report.ocrd_format import ocrd_json

    return [ocrd_json(result, origin)]
