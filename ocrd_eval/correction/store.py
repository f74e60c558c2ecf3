"""The model file: a zip archive of numpy arrays, LightGBM's text format and a JSON header. No code, no pickle."""

from __future__ import annotations

import zipfile
from pathlib import Path
from typing import Annotated

import msgspec
import numpy as np
from msgspec import Meta, Struct
from numpy import ndarray as Array

from ocrd_eval.correction.conventions import Convention
from ocrd_eval.correction.corrector import Corrector
from ocrd_eval.correction.counts import CountTable
from ocrd_eval.correction.error_model import Rewrites
from ocrd_eval.correction.evidence import EditCounts
from ocrd_eval.correction.language import TABLES, Lexicon
from ocrd_eval.correction.proposals import PLANS
from ocrd_eval.correction.ranker_text import checked_ranker
from ocrd_eval.correction.stage import Stage
from ocrd_eval.files import digest, writing
from ocrd_eval.formats.stored import blaming, parse_json
from ocrd_eval.resources import CORRECTORS, find_resource

MOST_COUNTED = 2**30  # sums of a few counts must fit in 32 bits

_Target = Annotated[str, Meta(max_length=100, pattern=r"^[^\f]*$")]  # a form feed would end the page
_Rival = Annotated[str, Meta(pattern=r"^\S\Z")]
_Letter = Annotated[str, Meta(max_length=100, pattern=r"^\S+\Z")]
FORMAT = 1  # goes up with any change to hashes, proposals or evidence, for the rankers depend on them all
_COLUMNS = 145  # of the evidence in this format
_HEADER = "corrector.json"
_REWRITE_ARRAYS = {"keys": np.uint64, "occasions": np.uint64, "made": np.int64, "seen": np.int64}


class TableEntry(Struct):
    name: str
    floor: Annotated[int, Meta(ge=0, le=MOST_COUNTED)]


class StageEntry(Struct):
    name: str
    plan: str
    targets: list[_Target]
    record: tuple[TableEntry, TableEntry]
    ranker: str  # its hash


class Header(Struct, rename={"rival_letters": "rival letters", "usual_changes": "usual changes"}):
    format: int
    language: dict[str, TableEntry]
    stages: Annotated[list[StageEntry], Meta(max_length=20)]
    detector: StageEntry | None
    rival_letters: dict[_Rival, _Letter]
    usual_changes: Annotated[float, Meta(ge=0, le=1000)]


def save_corrector(corrector: Corrector, path: Path) -> None:
    with writing(path) as stream, zipfile.ZipFile(stream, "w") as archive:
        writer = _ArchiveWriter(archive)
        header = Header(
            FORMAT,
            {name: writer.counts(name, corrector.language[name]) for name in TABLES},
            [writer.stage(f"stage{number}", stage) for number, stage in enumerate(corrector.stages)],
            writer.stage("detector", corrector.detector) if corrector.detector else None,
            dict(corrector.convention.letters),
            float(corrector.convention.usual_changes),
        )
        writer.text(_HEADER, msgspec.json.encode(header))


def load_corrector(path: Path | str) -> Corrector:
    from lightgbm.basic import LightGBMError

    path = find_resource(path, CORRECTORS)
    verdict = f"{path} is not a corrector model, or is damaged"
    with open(path, "rb") as file, blaming(verdict, "Copy or train it again.", zipfile.BadZipFile, LightGBMError):
        archive = zipfile.ZipFile(file)
        members = archive.infolist()
        if any(member.compress_type for member in members):  # these could unpack to any size
            raise ValueError("it was packed anew, with compression")
        if sum(member.compress_size for member in members) > path.stat().st_size:
            raise ValueError("its parts are larger than the whole")
        return _ArchiveReader(archive).corrector(parse_json(archive.read(_HEADER), Header, FORMAT, path))


class _ArchiveWriter:
    """Each method stores a part and returns its entry for the header."""

    def __init__(self, archive: zipfile.ZipFile) -> None:
        self.archive = archive

    def text(self, name: str, content: str | bytes) -> None:
        self.archive.writestr(zipfile.ZipInfo(name), content)  # without a date, equal models are equal files

    def array(self, name: str, values: Array) -> None:
        self.text(name, values.astype(values.dtype.newbyteorder("<")).tobytes())

    def counts(self, name: str, counts: CountTable) -> TableEntry:
        self.array(f"{name}.keys", counts.keys)
        self.array(f"{name}.values", counts.values)
        return TableEntry(name, counts.floor)

    def stage(self, name: str, stage: Stage) -> StageEntry:
        for field, kind in _REWRITE_ARRAYS.items():
            self.array(f"{name}/{field}", getattr(stage.rewrites, field).astype(kind))
        ranker = stage.ranker.model_to_string()
        self.text(f"{name}/ranker.txt", ranker)
        record = self.counts(f"{name}/tried", stage.record.tried), self.counts(f"{name}/right", stage.record.right)
        return StageEntry(name, stage.plan, stage.rewrites.targets, record, digest(ranker))


class _ArchiveReader:
    """The archive checks each member's CRC as it is read."""

    def __init__(self, archive: zipfile.ZipFile) -> None:
        self.archive = archive

    def corrector(self, header: Header) -> Corrector:
        language = Lexicon({name: self.counts(header.language[name]) for name in TABLES})
        detector = self.stage(header.detector, is_detector=True) if header.detector else None
        convention = Convention(header.rival_letters, header.usual_changes)
        return Corrector(language, [self.stage(entry) for entry in header.stages], detector, convention)

    def array(self, name: str, kind: type) -> Array:
        """Hashes are unsigned, and counts signed."""
        values = np.frombuffer(self.archive.read(name), np.dtype(kind).newbyteorder("<"))
        if values.dtype.kind == "i" and (values.min(initial=0) < 0 or values.max(initial=0) > MOST_COUNTED):
            raise ValueError(f"{name} has an impossible count")
        return values

    def counts(self, entry: TableEntry) -> CountTable:
        keys, values = self.array(f"{entry.name}.keys", np.uint64), self.array(f"{entry.name}.values", np.int32)
        if len(keys) != len(values) or keys[-1] != 2**64 - 1:
            raise ValueError(f"table {entry.name} is incomplete")
        return CountTable(keys, values, entry.floor)

    def stage(self, entry: StageEntry, is_detector: bool = False) -> Stage:
        from lightgbm import Booster

        arrays = {field: self.array(f"{entry.name}/{field}", kind) for field, kind in _REWRITE_ARRAYS.items()}
        text = self.archive.read(f"{entry.name}/ranker.txt").decode()
        complete = {len(values) for values in arrays.values()} == {len(entry.targets)}
        fits_its_place = entry.plan in PLANS and (entry.plan == "doubts") == is_detector
        if digest(text) != entry.ranker or not fits_its_place or not complete:
            raise ValueError(f"{entry.name} was altered")
        ranker = Booster(model_str=checked_ranker(text, _COLUMNS))
        rewrites = Rewrites(targets=entry.targets, **arrays)
        return Stage(entry.plan, rewrites, EditCounts(*map(self.counts, entry.record)), ranker)
