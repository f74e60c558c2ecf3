"""Where the executables start. Loading OCR-D core takes longer than most pages, so it is put off and made cheaper."""

import gc
import json
import sys
from collections.abc import Callable
from functools import partial
from importlib import import_module
from typing import Any

from ocrd_eval.errors import describe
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

    from ocrd_eval.cli import tune_process

    tune_process()
    gc.disable()  # core makes many lasting objects; searching them for garbage would be a third of start-up
    command = _command(getattr(import_module(f"{__package__}.{name}"), f"{name.title()}Processor"))
    gc.freeze()
    gc.enable()
    etree.set_default_parser(etree.XMLParser(remove_blank_text=True))  # indentation is a fifth of a METS in memory
    command()


def _command(processor: type) -> Callable[[], None]:
    """OCR-D's command line around a processor, with errors as messages."""
    import click
    from ocrd.decorators import ocrd_cli_options, ocrd_cli_wrap_processor
    from ocrd_utils import getLogger

    @click.command()
    @ocrd_cli_options
    def command(**options: Any) -> None:
        if options.get("debug") or options.get("subcommand"):
            return ocrd_cli_wrap_processor(processor, **options)
        getLogger("ocrd.processor.helpers.run_processor").addFilter(lambda record: not record.exc_info)
        try:
            return ocrd_cli_wrap_processor(processor, **options)
        except Exception as error:
            getLogger(f"ocrd.processor.{processor.__name__}").error("%s", describe(error))
            sys.exit(getattr(error, "exit_status", 1))

    return command
