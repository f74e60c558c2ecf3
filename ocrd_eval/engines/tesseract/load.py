"""The Tesseract engine, and the choice of its runtime."""

from __future__ import annotations

import shlex
from collections.abc import Sequence
from typing import Protocol

import numpy as np

from ocrd_eval.engines.base import Symbol
from ocrd_eval.engines.pieces import read_in_pieces
from ocrd_eval.engines.tesseract.lookup import find_all
from ocrd_eval.engines.tesseract.model import Model
from ocrd_eval.engines.validation import Unsupported
from ocrd_eval.errors import InputError
from ocrd_eval.files import digest
from ocrd_eval.imaging.lines import Cut


class Runtime(Protocol):
    runtime: str

    def read(self, image: np.ndarray) -> list[Symbol]: ...


class Tesseract:
    cut = Cut.CLEAN

    def __init__(self, models: Sequence[Model], reader: Runtime, settings: dict[str, str]) -> None:
        self._reader = reader
        self._attached = _attached_punctuation(models[0])
        self.provenance = {
            "engine": "tesseract",
            "runtime": reader.runtime,
            "model": "+".join(model.path.stem for model in models),
            "model-hash": digest(*(model.hash() for model in models)),
            **settings,
        }

    def read(self, image: np.ndarray) -> list[Symbol]:
        return _respaced(read_in_pieces(self._reader.read, image), self._attached) if image.size else []

    def suited_to(self, images: Sequence[np.ndarray]) -> Tesseract:
        return self


def _attached_punctuation(model: Model) -> set[str]:
    """Old prints set a thin space before all punctuation, which transcriptions leave out. Later French keeps some."""
    if model.trained_by_us:  # it has learned its book's way
        return set()
    return set(",.:;?!/" if "ſ" in model.characters else ",.")


def _respaced(symbols: list[Symbol], attached: set[str]) -> list[Symbol]:
    """One space between words, and none before a mark that belongs to the word before. Rows of dots stay."""
    texts = [" ", *(symbol.text for symbol in symbols), " ", " ", " "]
    kept: list[Symbol] = []
    for index, symbol in enumerate(symbols):
        before, _, mark, after, beyond = texts[index : index + 5]
        belongs = mark in attached and after == " " and mark not in (before, beyond)
        if symbol.text != " " or (kept and mark != " " and not belongs):
            kept.append(symbol)
    return kept


def load(
    model: str, runtime: str = "auto", variables: str = "", dictionaries: bool = True, cache: bool = True
) -> Tesseract:
    """Without `cache`, the converted network is not kept: for models that are tried once."""
    models = [Model(path) for path in find_all(model)]
    settings = _parse_variables(variables)
    noted = {"dictionaries": str(dictionaries).lower()} | ({"variables": variables} if settings else {})
    if runtime != "native":
        from ocrd_eval.engines.tesseract.onnx import OnnxReader

        try:
            return Tesseract(models, OnnxReader(models, settings, dictionaries, cache), noted)
        except Unsupported as reason:
            if runtime == "onnx":
                raise InputError(f"{model} cannot run on ONNX Runtime: {reason}. Use the runtime native.") from None
    from ocrd_eval.engines.tesseract.native import NativeReader

    return Tesseract(models, NativeReader(models, settings, dictionaries), noted)


def _parse_variables(text: str) -> dict[str, str]:
    try:
        return dict(setting.split("=", 1) for setting in shlex.split(text))
    except ValueError as error:
        raise InputError(
            f"Cannot read the Tesseract variables {text!r}. Write name=value, with blanks between the settings "
            "and quotation marks around a value that has blanks or quotation marks."
        ) from error
