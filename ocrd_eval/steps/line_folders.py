"""Folders of line images: x.png gets its text beside it, to pair with x.gt.txt."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

import numpy as np

from ocrd_eval.engines.base import Engine, text_of
from ocrd_eval.engines.choice import SAMPLES, best_model, sample_lines
from ocrd_eval.errors import InputError
from ocrd_eval.files import digest, evenly, natural_key, write_atomically
from ocrd_eval.imaging.lines import Cut, cut_image
from ocrd_eval.imaging.load import load_gray
from ocrd_eval.imaging.names import IMAGE_TYPES, best_line_images
from ocrd_eval.inputs.folders import Folder
from ocrd_eval.parallel import PAGE_SECONDS, Failure, Progress, attempt, process, unwatched
from ocrd_eval.workspace.ownership import OutputFolder

RECORD_FORMAT = 2
BATCH = 16  # lines that a worker gets at once; one alone takes little longer than its message


@dataclass
class LinesRead:
    model: dict[str, str]  # its provenance
    suffix: str
    read: int = 0
    kept: int = 0  # from an earlier run
    failed: dict[str, str] = field(default_factory=dict)  # why, for each image


class LineFolder:
    def __init__(self, folder: Path) -> None:
        names = best_line_images(Folder(str(folder)).files)
        if not names:
            raise InputError(f"{folder} holds no line images ({', '.join(IMAGE_TYPES)}).")
        self.folder, self.images = folder, {stem: folder / names[stem] for stem in sorted(names, key=natural_key)}

    def choose_model(self) -> str:
        return best_model(sample_lines(self._samples(Cut.CLEAN)))

    def recognize(
        self,
        engine: Engine,
        suffix: str | None = None,
        overwrite: bool = False,
        jobs: int = 1,
        progress: Progress = unwatched,
    ) -> LinesRead:
        """Read the lines whose text is missing, or was made from another image or by another model."""
        suffix = _checked(suffix or "." + re.sub(r"[^\w+]+", "-", engine.provenance["model"]).strip("-") + ".txt")
        texts = {stem: self.folder / (stem + suffix) for stem in self.images}
        record = self.folder / ".ocrd-eval" / f"recognize{suffix}.json"
        settings, output = json.dumps(engine.provenance, sort_keys=True), OutputFolder(self.folder, overwrite)
        stamps = {stem: attempt(lambda image: digest(settings, image), image) for stem, image in self.images.items()}
        current = {} if overwrite else self._current(record, engine, texts, stamps)

        @cache  # in each worker, as TensorFlow must not start before the fork
        def reader() -> Engine:
            return engine.suited_to(self._samples(engine.cut))

        def read(stem: str) -> None:
            with output.sparing(texts[stem]):
                line = cut_image(load_gray(self.images[stem]), engine.cut).image
                write_atomically(texts[stem], (text_of(reader().read(line)) if line.size else "") + "\n")

        def fail(stem: str, failure: Failure) -> None:
            result.failed[str(self.images[stem])] = failure.message

        def save() -> None:
            write_atomically(record, json.dumps({"format": RECORD_FORMAT, **engine.provenance, "lines": current}))

        result, due = LinesRead(engine.provenance, suffix, kept=len(current)), [s for s in texts if s not in current]
        save()
        try:
            for stem, _ in process(read, due, fail, jobs, progress, timeout=PAGE_SECONDS, batch=BATCH):
                current[stem] = str(stamps[stem])
                result.read += 1
        finally:
            save()
        return result

    def _samples(self, cut: Cut) -> Sequence[np.ndarray]:
        images = evenly(list(self.images.values()), SAMPLES)
        lines = (attempt(lambda image: cut_image(load_gray(image), cut).image, image) for image in images)
        return [line for line in lines if not isinstance(line, Failure)]  # they fail again in their turn

    def _current(
        self, record: Path, engine: Engine, texts: dict[str, Path], stamps: dict[str, str | Failure]
    ) -> dict[str, str]:
        """The stamps of the lines that need no new reading."""
        present = [stem for stem, text in texts.items() if text.exists()]
        try:
            earlier = json.loads(record.read_bytes())
            is_newer, lines = earlier["format"] > RECORD_FORMAT, dict(earlier.get("lines", {}))
        except (FileNotFoundError, ValueError, KeyError, TypeError):
            if present:
                raise InputError(
                    f"{texts[present[0]]} was not written by this command. Choose another --suffix, or add --overwrite."
                ) from None
            return {}
        if is_newer:
            raise InputError(f"{record} was written by a newer ocrd-eval. Update, or choose another --suffix.")
        if earlier == {"format": 1, **engine.provenance}:  # which kept no hashes
            lines = {s: stamps[s] for s in present if texts[s].stat().st_mtime >= self.images[s].stat().st_mtime}
        return {stem: stamp for stem in present if isinstance(stamp := stamps[stem], str) and stamp == lines.get(stem)}


def _checked(suffix: str) -> str:
    if not (suffix.startswith(".") and suffix.endswith(".txt")) or "/" in suffix or suffix.lower().endswith(".gt.txt"):
        raise InputError(f"The suffix {suffix!r} cannot be used. Give one like .MODEL.txt; .gt.txt is ground truth.")
    return suffix
