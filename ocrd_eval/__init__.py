"""Turn scans into text, normalize it, and say how good it is and why."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ocrd_eval.api import compare
    from ocrd_eval.errors import InputError
    from ocrd_eval.evaluation.rates import cer, wer
    from ocrd_eval.evaluation.result import Result
    from ocrd_eval.report.merging import merge

__all__ = ["InputError", "Result", "cer", "compare", "merge", "wer"]

# Every command imports this package, so its names are loaded when they are first used.
_HOMES = {
    "InputError": "errors",
    "Result": "evaluation.result",
    "cer": "evaluation.rates",
    "compare": "api",
    "merge": "report.merging",
    "wer": "evaluation.rates",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    globals()[name] = getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
    return globals()[name]
