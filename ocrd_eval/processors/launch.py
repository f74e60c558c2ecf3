"""Where the executables start. Loading OCR-D core takes longer than most pages, so it is put off and made cheaper."""

import gc
import json
import sys
from collections.abc import Callable
from functools import partial
from importlib import import_module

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
    from lxml import etree

    from ocrd_eval.cli.tuning import tune_process

    tune_process()
    gc.disable()  # core makes many lasting objects; searching them for garbage would be a third of start-up
    command = import_module(f"{__package__}.{name}").cli
    gc.freeze()
    gc.enable()
    etree.set_default_parser(etree.XMLParser(remove_blank_text=True))  # indentation is a fifth of a METS in memory
    command()
