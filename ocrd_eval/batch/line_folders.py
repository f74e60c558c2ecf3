"""Folders of line images: x.png gets its text beside it, to pair with x.gt.txt."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache
from math import ceil
from pathlib import Path
from typing import TYPE_CHECKING

from ocrd_eval.errors import InputError
from ocrd_eval.files import natural_key, write_atomically
from ocrd_eval.imaging.names import IMAGE_TYPES, best_line_images
from ocrd_eval.inputs.folders import Folder
from ocrd_eval.parallel import PAGE_SECONDS, Failure, attempt, run_all
from ocrd_eval.progress import Progress

if TYPE_CHECKING:
    from ocrd_eval.engines.base import Engine

RECORD_FORMAT = 1
SAMPLES = 12


@dataclass
class LinesRead:
    read: int = 0
    kept: int = 0  # from an earlier run
    failed: list[str] = field(default_factory=list)


def default_suffix(engine: Engine) -> str:
    name = re.sub(r"[^\w+]+", "-", engine.provenance["model"]).strip("-")
    return f".{name}.txt"


def recognize_folder(
    folder: Path,
    engine: Engine,
    suffix: str,
    jobs: int,
    progress: Progress,
    overwrite: bool = False,
) -> LinesRead:
    """Read the lines whose text is missing, older than their image, or made by another model."""
    from ocrd_eval.engines.base import text_of
    from ocrd_eval.imaging.lines import cut_image
    from ocrd_eval.imaging.load import Gray, load_gray

    def cut(image: Path) -> Gray:
        return cut_image(load_gray(image), engine.cut).image

    @cache  # in each worker, as TensorFlow must not start before the fork
    def reader() -> Engine:
        samples = (attempt(cut, image) for image in list(texts)[:: ceil(len(texts) / SAMPLES)])
        return engine.suited_to([sample for sample in samples if not isinstance(sample, Failure)])

    def read(image: Path) -> None:
        texts[image].unlink(missing_ok=True)  # if the image fails, no stale text may stand for it
        line = cut(image)
        write_atomically(texts[image], (text_of(reader().read(line)) if line.size else "") + "\n")

    texts = _texts_by_image(folder, suffix)
    _claim(folder, suffix, texts.values(), engine.provenance, overwrite)
    due = [image for image, text in texts.items() if not _is_current(text, image)]
    outcome = LinesRead(kept=len(texts) - len(due))
    for done, (image, result) in enumerate(run_all(read, due, jobs, PAGE_SECONDS), 1):
        if isinstance(result, Failure):
            outcome.failed.append(result.message if str(image) in result.message else f"{image}: {result.message}")
        else:
            outcome.read += 1
        progress(done, len(due))
    return outcome


def _texts_by_image(folder: Path, suffix: str) -> dict[Path, Path]:
    if not (suffix.startswith(".") and suffix.endswith(".txt")) or "/" in suffix or suffix.lower().endswith(".gt.txt"):
        raise InputError(f"The suffix {suffix!r} cannot be used. Give one like .MODEL.txt; .gt.txt is ground truth.")
    images = best_line_images(Folder(str(folder)).files)
    if not images:
        raise InputError(f"{folder} holds no line images ({', '.join(IMAGE_TYPES)}).")
    return {folder / images[stem]: folder / (stem + suffix) for stem in sorted(images, key=natural_key)}


def _claim(folder: Path, suffix: str, texts: Iterable[Path], provenance: dict[str, str], overwrite: bool) -> None:
    """Record what the suffix stands for. Texts of another model go first, so that two are never mixed."""
    path = folder / ".ocrd-eval" / f"recognize{suffix}.json"
    record, earlier = {"format": RECORD_FORMAT, **provenance}, _read_record(path)
    if earlier == record and not overwrite:
        return
    for text in filter(Path.exists, texts):
        if not (earlier or overwrite):
            raise InputError(f"{text} was not written by this command. Choose another --suffix, or add --overwrite.")
        text.unlink()
    write_atomically(path, json.dumps(record))


def _read_record(path: Path) -> dict[str, object] | None:
    try:
        record = json.loads(path.read_bytes())
        newer = record["format"] > RECORD_FORMAT
    except (FileNotFoundError, ValueError, KeyError, TypeError):
        return None
    if newer:
        raise InputError(f"{path} was written by a newer ocrd-eval. Update, or choose another --suffix.")
    return record


def _is_current(text: Path, image: Path) -> bool:
    try:
        return text.stat().st_mtime >= image.stat().st_mtime
    except FileNotFoundError:
        return False
