"""Turn scans into text, normalize it, and say how good it is and why."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ocrd_eval.errors import InputError
    from ocrd_eval.metrics.rates import cer, wer
    from ocrd_eval.metrics.result import Result
    from ocrd_eval.workspace.comparison import compare
    from ocrd_eval.workspace.merging import merge

__all__ = ["InputError", "Result", "cer", "compare", "merge", "wer"]

# Every command imports this package, so its names are loaded when they are first used.
_HOMES = {
    "InputError": "errors",
    "Result": "metrics.result",
    "cer": "metrics.rates",
    "compare": "workspace.comparison",
    "merge": "workspace.merging",
    "wer": "metrics.rates",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    globals()[name] = getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
    return globals()[name]
