"""The model file: a zip archive of numpy arrays, LightGBM's text format and a JSON header. No code, no pickle."""

from __future__ import annotations

import json
import zipfile
import zlib
from pathlib import Path
from typing import Any

import numpy as np
from numpy import ndarray as Array

from ocrd_eval.correct.conventions import Convention
from ocrd_eval.correct.corrector import Corrector
from ocrd_eval.correct.counts import Counts
from ocrd_eval.correct.evidence import Record
from ocrd_eval.correct.habits import Rewrites
from ocrd_eval.correct.language import TABLES, Language
from ocrd_eval.correct.proposals import PLANS
from ocrd_eval.correct.stage import Stage
from ocrd_eval.errors import InputError
from ocrd_eval.files import digest, writing
from ocrd_eval.resources import CORRECTORS, find_resource

FORMAT = 1  # goes up with any change to hashes, proposals or evidence, for the rankers depend on them all
_HEADER = "corrector.json"
_REWRITE_ARRAYS = {"keys": np.uint64, "occasions": np.uint64, "made": np.int64, "seen": np.int64}


def save_corrector(corrector: Corrector, path: Path) -> None:
    with writing(path) as stream, zipfile.ZipFile(stream, "w") as archive:
        writer = _Writer(archive)
        header = {
            "format": FORMAT,
            "language": {name: writer.counts(name, corrector.language[name]) for name in TABLES},
            "stages": [writer.stage(f"stage{number}", stage) for number, stage in enumerate(corrector.stages)],
            "detector": corrector.detector and writer.stage("detector", corrector.detector),
            "rival letters": corrector.convention.letters,
            "usual changes": corrector.convention.usual_changes,
        }
        writer.text(_HEADER, json.dumps(header))


def load_corrector(path: Path | str) -> Corrector:
    path = find_resource(path, CORRECTORS)
    with open(path, "rb") as file:
        try:
            reader = _Reader(zipfile.ZipFile(file))
            header = json.loads(reader.archive.read(_HEADER))
            if header["format"] == FORMAT:
                return reader.corrector(header)
        except (
            zipfile.BadZipFile,
            zlib.error,
            LookupError,
            ValueError,
            TypeError,
            OSError,
            EOFError,
            RuntimeError,
        ) as error:
            raise InputError(
                f"{path} is not a corrector model, or is damaged ({error}); copy or train it again"
            ) from error
    raise InputError(
        f"{path} is a corrector of format {header['format']}, but this version reads format {FORMAT}; "
        "use the version of ocrd-eval that trained it, or train it again"
    )


class _Writer:
    """Each method stores a part and returns its entry for the header."""

    def __init__(self, archive: zipfile.ZipFile) -> None:
        self.archive = archive

    def text(self, name: str, content: str | bytes) -> None:
        self.archive.writestr(zipfile.ZipInfo(name), content)  # without a date, equal models are equal files

    def array(self, name: str, values: Array) -> None:
        self.text(name, values.astype(values.dtype.newbyteorder("<")).tobytes())

    def counts(self, name: str, counts: Counts) -> dict[str, Any]:
        self.array(f"{name}.keys", counts.keys)
        self.array(f"{name}.values", counts.values)
        return {"name": name, "floor": counts.floor}

    def stage(self, name: str, stage: Stage) -> dict[str, Any]:
        for field, kind in _REWRITE_ARRAYS.items():
            self.array(f"{name}/{field}", getattr(stage.rewrites, field).astype(kind))
        ranker = stage.ranker.model_to_string()
        self.text(f"{name}/ranker.txt", ranker)
        return {
            "name": name,
            "plan": stage.plan,
            "targets": stage.rewrites.targets,
            "record": [self.counts(f"{name}/{field}", counts) for field, counts in stage.record._asdict().items()],
            "ranker": digest(ranker),
        }


class _Reader:
    """The archive checks each member's CRC as it is read."""

    def __init__(self, archive: zipfile.ZipFile) -> None:
        self.archive = archive

    def corrector(self, header: dict[str, Any]) -> Corrector:
        language = Language({name: self.counts(header["language"][name]) for name in TABLES})
        detector = self.stage(header["detector"]) if header["detector"] else None
        convention = Convention(header.get("rival letters", {}), header.get("usual changes", 0.0))
        return Corrector(language, [self.stage(entry) for entry in header["stages"]], detector, convention)

    def array(self, name: str, kind: type) -> Array:
        return np.frombuffer(self.archive.read(name), np.dtype(kind).newbyteorder("<"))

    def counts(self, entry: dict[str, Any]) -> Counts:
        keys, values = self.array(f"{entry['name']}.keys", np.uint64), self.array(f"{entry['name']}.values", np.int32)
        if len(keys) != len(values) or keys[-1] != 2**64 - 1:
            raise ValueError(f"table {entry['name']} is incomplete")
        return Counts(keys, values, int(entry["floor"]))

    def stage(self, entry: dict[str, Any]) -> Stage:
        from lightgbm import Booster

        name = entry["name"]
        arrays = {field: self.array(f"{name}/{field}", kind) for field, kind in _REWRITE_ARRAYS.items()}
        ranker = self.archive.read(f"{name}/ranker.txt").decode()
        # LightGBM would end the process over a malformed model, so it gets none but the one that was saved.
        complete = {len(values) for values in arrays.values()} == {len(entry["targets"])}
        if digest(ranker) != entry["ranker"] or entry["plan"] not in PLANS or not complete:
            raise ValueError(f"{name} was altered")
        rewrites = Rewrites(targets=entry["targets"], **arrays)
        return Stage(entry["plan"], rewrites, Record(*map(self.counts, entry["record"])), Booster(model_str=ranker))
