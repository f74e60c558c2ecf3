"""The models that `run` is given, loaded as one engine or as an ensemble."""

from __future__ import annotations

from collections.abc import Sequence

from ocrd_eval.engines import engine_of, load_engine
from ocrd_eval.engines.base import Engine
from ocrd_eval.errors import InputError
from ocrd_eval.voting.ensemble import PLAIN, VARIANTS, Ensemble


def load_models(
    models: Sequence[str], engines: Sequence[str], runtime: str, variables: str, dictionaries: bool, accurate: bool
) -> Engine | Ensemble:
    """Unless `engines` names one for each model, a model's files tell its engine."""
    if len(engines) not in (0, 1, len(models)):
        raise InputError("Give --engine once for each --model, or leave it out.")
    if len(engines) != len(models):
        engines = [engine_of(model) or (*engines, "tesseract")[0] for model in models]
    loaded = {}
    for engine, model in zip(engines, models, strict=True):
        own_variables = "" if engine != "tesseract" and "tesseract" in engines else variables
        reader = load_engine(engine, model, runtime, variables=own_variables, dictionaries=dictionaries)
        loaded[reader.provenance["model"], reader.provenance["model-hash"]] = reader
    if len(loaded) == 1 and not accurate:
        return reader
    return Ensemble([loaded[key] for key in sorted(loaded)], VARIANTS if accurate else [PLAIN])
