"""The Calamari engine, and the choice of its runtime."""

from __future__ import annotations

from collections.abc import Sequence
from copy import copy
from functools import partial
from pathlib import Path

import cv2
import numpy as np

from ocrd_eval.engines.base import Symbol
from ocrd_eval.engines.calamari.binarization import Conversion, best_conversion, unchanged
from ocrd_eval.engines.calamari.checkpoint import Checkpoint, read_checkpoint
from ocrd_eval.engines.calamari.convert import build, obstacle
from ocrd_eval.engines.calamari.doubts import Decoder
from ocrd_eval.engines.calamari.language import LanguageModel, built_in_table
from ocrd_eval.engines.calamari.lookup import BUILT_IN, BUILT_IN_FOLDER, SUFFIX, find_checkpoints
from ocrd_eval.engines.calamari.native import NativeNetwork, require_calamari
from ocrd_eval.engines.calamari.prepare import Prepared
from ocrd_eval.engines.calamari.voting import best_chances, vote
from ocrd_eval.engines.ctc import Scale, Summary, decode, peaks
from ocrd_eval.engines.pieces import read_in_pieces
from ocrd_eval.engines.session import Network
from ocrd_eval.errors import InputError
from ocrd_eval.files import digest
from ocrd_eval.imaging.lines import LEAST_SIDE, Cut, cut_image

FAINT = 20  # a standard deviation of gray that paper alone can have
FEW_WEIGHTS = 500_000


class Fold:
    """One checkpoint, ready to read."""

    def __init__(self, checkpoint: Checkpoint, runtime: str, dictionaries: bool = True) -> None:
        self.description = description = checkpoint.description
        self.network = _network(checkpoint, runtime)
        self._alphabet = [*description.charset[1:], ""]
        has_language = dictionaries and description.language_model
        language = LanguageModel(built_in_table(), description.known_lines) if has_language else None
        # Other models are decoded as Calamari does it.
        self._decoder = Decoder(self._alphabet, language) if description.language_model else None

    def read(self, line: Prepared, summary: Summary = peaks) -> list[Symbol]:
        """Symbols from left to right."""
        probabilities = self.network(line.image[None, None].repeat(self.description.channels, axis=1))[:, 0]
        width = line.image.shape[1]
        step = width / len(probabilities)
        if self.description.preparation.legacy:  # 1.x never learned to read the last, incomplete frame
            probabilities = probabilities[: width // round(step)]
        scale = Scale(step / line.scale, -line.pad / line.scale)
        if self._decoder:
            return self._decoder(probabilities, scale)
        return decode(probabilities, self._alphabet, len(self._alphabet) - 1, scale, summary)


class Calamari:
    def __init__(self, checkpoints: Sequence[Checkpoint], runtime: str = "auto", dictionaries: bool = True) -> None:
        self._folds = [Fold(checkpoint, runtime, dictionaries) for checkpoint in checkpoints]
        self._conversion: Conversion = unchanged
        self.cut = Cut.CLEAN if any(fold.description.preparation.framed for fold in self._folds) else Cut.BOX
        self.provenance = {
            "engine": "calamari",
            "runtime": "+".join(sorted({fold.network.runtime for fold in self._folds})),
            "model": _name([checkpoint.path for checkpoint in checkpoints]),
            "model-hash": digest(*(checkpoint.hash for checkpoint in checkpoints)),
        }
        if not dictionaries and any(fold.description.language_model for fold in self._folds):
            self.provenance["dictionaries"] = "false"

    def suited_to(self, images: Sequence[np.ndarray]) -> Calamari:
        if self.cut is Cut.CLEAN:
            return self
        first, suited = self._folds[0], copy(self)
        inked = [image for image in images if not _is_blank(image)]
        suited._conversion = best_conversion(lambda image: first.read(first.description.preparation(image)), inked)
        return suited

    def read(self, image: np.ndarray) -> list[Symbol]:
        return read_in_pieces(self._read, image)

    def network_input(self, image: np.ndarray) -> np.ndarray:
        """What the first network sees of a cut line, in bytes and without the padding."""
        line = self._folds[0].description.preparation(self._conversion(image))
        return np.rint(255 * line.image[:, line.pad : line.image.shape[1] - line.pad]).astype(np.uint8)

    def _read(self, image: np.ndarray) -> list[Symbol]:
        if _is_blank(image):
            return []
        image = self._conversion(image)
        prepared = {how: how(image) for how in {fold.description.preparation for fold in self._folds}}
        summary = best_chances if len(self._folds) > 1 else peaks
        readings = [fold.read(prepared[fold.description.preparation], summary) for fold in self._folds]
        return self._folds[0].description.text(vote(readings) if len(readings) > 1 else readings[0])


def load(model: str, runtime: str = "auto", dictionaries: bool = True) -> Calamari:
    return Calamari([read_checkpoint(path) for path in find_checkpoints(model)], runtime, dictionaries)


def _is_blank(image: np.ndarray) -> bool:
    """A network that learned from binarized lines reads letters into the grain of paper."""
    if min(image.shape) < LEAST_SIDE:
        return True
    return cv2.meanStdDev(image)[1].item() < FAINT and not cut_image(image).image.size


def _name(paths: list[Path]) -> str:
    """Checkpoints are called best or 0, so their folder says more."""
    if [path.parent for path in paths] == [BUILT_IN_FOLDER]:
        return BUILT_IN
    folders: dict[str, list[str]] = {}
    for path in paths:
        folders.setdefault(path.absolute().parent.name, []).append(path.name.removesuffix(SUFFIX))
    return "+".join(f"{folder}/{','.join(names)}" for folder, names in folders.items())


def _suits_integers(checkpoint: Checkpoint) -> bool:
    """In a tiny network they save no time, and in a stack of LSTMs their rounding adds up to errors."""
    lstms = sum(layer.kind == "BiLSTM" for layer in checkpoint.description.layers)
    return lstms <= 1 and sum(array.size for array in checkpoint.weights) > FEW_WEIGHTS


def _network(checkpoint: Checkpoint, runtime: str) -> Network | NativeNetwork:
    reason = obstacle(checkpoint.description)
    if not reason and runtime != "native":
        return Network(
            checkpoint.hash or None,
            partial(build, checkpoint.description, checkpoint.weights),
            quantize=_suits_integers(checkpoint),
        )
    if runtime == "onnx":
        raise InputError(f"{checkpoint.path} cannot run on ONNX Runtime because of {reason}. Use the runtime native.")
    network = NativeNetwork(checkpoint)
    require_calamari(f"{checkpoint.path}, because of {reason}," if reason else "The runtime native")
    return network
