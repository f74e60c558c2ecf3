"""Line images to text with positions and confidences."""

from __future__ import annotations

from contextlib import suppress
from functools import lru_cache
from typing import TYPE_CHECKING

from ocrd_eval.errors import InputError

if TYPE_CHECKING:
    from ocrd_eval.document import Page
    from ocrd_eval.engines.base import Engine
    from ocrd_eval.imaging.view import View

ENGINES = ("tesseract", "calamari")
KEPT_ENGINES = 6  # enough for a vote, or for a shelf of several scripts
KRAKEN_SUFFIXES = (".mlmodel", ".safetensors", ".pronn", ".clstm")
RUNTIMES = ("auto", "onnx", "native")


def load_engine(
    engine: str, model: str, runtime: str = "auto", *, variables: str = "", dictionaries: bool = True
) -> Engine:
    """`model` is a name or a path. `variables` ("name=value name=value") are Tesseract's.

    The last few engines stay loaded, for as long as their files do not change.
    """
    if any(name.lower().endswith(KRAKEN_SUFFIXES) for name in model.split("+")):
        raise InputError(
            f"{model} is a kraken model, which is not supported. Give print, or a Tesseract or Calamari model."
        )
    if engine == "auto":
        engine = engine_of(model) or "tesseract"  # which then says what models there are
    if engine not in ENGINES or runtime not in RUNTIMES:
        raise InputError(f"The engine must be one of {', '.join(ENGINES)}, the runtime one of {', '.join(RUNTIMES)}.")
    return _load(engine, model, runtime, variables, dictionaries, _file_states(engine, model))


def _file_states(engine: str, model: str) -> tuple[object, ...]:
    from ocrd_eval.engines.calamari.lookup import find_checkpoints
    from ocrd_eval.engines.tesseract.lookup import find_all

    paths = find_all(model) if engine == "tesseract" else find_checkpoints(model)
    weights = [] if engine == "tesseract" else [path.with_suffix(ending) for path in paths for ending in ("", ".h5")]
    files = [file for path in (*paths, *weights) for file in (sorted(path.rglob("*")) if path.is_dir() else [path])]
    states = ((file.absolute(), file.stat()) for file in files if file.exists())
    return tuple((file, status.st_ino, status.st_size, status.st_ctime_ns) for file, status in states)


@lru_cache(maxsize=KEPT_ENGINES)
def _load(engine: str, model: str, runtime: str, variables: str, dictionaries: bool, files: object) -> Engine:
    if engine == "tesseract":
        from ocrd_eval.engines.tesseract.load import load as load_tesseract

        return load_tesseract(model, runtime, variables, dictionaries)
    if variables:
        raise InputError("Variables are for the engine tesseract. Leave them out with calamari.")
    from ocrd_eval.engines.calamari import load as load_calamari

    return load_calamari(model, runtime, dictionaries)


def engine_of(model: str) -> str | None:
    """The engine that has files of this name or path."""
    from ocrd_eval.engines.tesseract.lookup import SUFFIX, find_all

    with suppress(InputError):
        if all(path.suffix == SUFFIX for path in find_all(model)):
            return "tesseract"
    from ocrd_eval.engines.calamari.lookup import find_checkpoints

    with suppress(InputError):
        find_checkpoints(model)
        return "calamari"
    return None


def recognize_page(page: Page, view: View, engine: Engine, level: str = "word") -> Page:
    """See `engines.page`, which is imported late because it brings OpenCV and Shapely."""
    from ocrd_eval.engines import page as whole_pages

    return whole_pages.recognize_page(page, view, engine, level)


def model_alphabet(model: str) -> set[str]:
    """The symbols that a Tesseract or Calamari model can write."""
    from ocrd_eval.engines.calamari.checkpoint import read_checkpoint
    from ocrd_eval.engines.calamari.lookup import find_checkpoints
    from ocrd_eval.engines.tesseract.lookup import find_all
    from ocrd_eval.engines.tesseract.model import Model

    if engine_of(model) == "calamari":
        charsets = [read_checkpoint(path).description.charset for path in find_checkpoints(model)]
    else:
        charsets = [Model(path).characters for path in find_all(model)]
    return {text for charset in charsets for text in charset if text}
