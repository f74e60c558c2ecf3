"""Where the executables start. Loading OCR-D core takes longer than most pages, so they load no more than they need."""

import gc
import json
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from importlib import import_module
from types import ModuleType

from ocrd_eval.tool import described, description

PREFIX = "ocrd-eval-"


def __getattr__(name: str) -> Callable[[], None]:
    """The entry point `launch:vote` starts ocrd-eval-vote, and so on."""
    if PREFIX + name not in description()["tools"]:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return partial(_launch, name)


def _launch(name: str) -> None:
    if sys.argv[1:] in (["-J"], ["--dump-json"]):  # `ocrd process` asks this of each step before it starts
        print(json.dumps(described(PREFIX + name), indent=1))
        return
    gc.disable()  # core makes many lasting objects; searching them for garbage would be a third of start-up
    _load_core()
    command = import_module(f"{__package__}.{name}").cli
    gc.freeze()
    gc.enable()
    command()


def _load_core() -> None:
    """Core's options import all of ocrd_network for the types of two addresses, which a worker checks again anyway."""
    from click.types import StringParamType
    from lxml import etree

    stand_in = sys.modules["ocrd_network"] = ModuleType("ocrd_network")
    vars(stand_in).update(DatabaseParamType=StringParamType, QueueServerParamType=StringParamType)
    with suppress(ImportError):  # a core that wants more of it gets the real one afterwards
        import_module("ocrd.decorators")
    del sys.modules["ocrd_network"]
    etree.set_default_parser(etree.XMLParser(remove_blank_text=True))  # indentation is a fifth of a METS in memory
