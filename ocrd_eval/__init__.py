"""Turn scans into text, normalize it, and say how good it is and why."""

TYPE_CHECKING = False  # importing typing would be most of the time that importing this package takes
if TYPE_CHECKING:
    from ocrd_eval.api import compare, correct, estimate, export, merge, normalize, recognize, run, vote
    from ocrd_eval.document import Page
    from ocrd_eval.errors import InputError
    from ocrd_eval.evaluation.rates import cer, wer
    from ocrd_eval.evaluation.result import Result
    from ocrd_eval.formats import read_page

    __version__: str

__all__ = [
    "InputError",
    "Page",
    "Result",
    "cer",
    "compare",
    "correct",
    "estimate",
    "export",
    "merge",
    "normalize",
    "read_page",
    "recognize",
    "run",
    "vote",
    "wer",
]

# Every command imports this package, so its names are loaded when they are first used. The verbs are in api.
_HOMES = {
    "InputError": "errors",
    "Page": "document",
    "Result": "evaluation.result",
    "cer": "evaluation.rates",
    "read_page": "formats",
    "wer": "evaluation.rates",
}


def __getattr__(name: str) -> object:
    from importlib import import_module

    if name == "__version__":
        return import_module(f"{__name__}.tool").version()
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    globals()[name] = getattr(import_module(f"{__name__}.{_HOMES.get(name, 'api')}"), name)
    return globals()[name]


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
