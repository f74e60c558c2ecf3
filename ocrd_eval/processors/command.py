"""OCR-D's command line around a processor, with errors as messages."""

import logging
import sys
from typing import Any

import click
from ocrd import Processor
from ocrd.decorators import ocrd_cli_options, ocrd_cli_wrap_processor
from ocrd_utils import getLogger

from ocrd_eval.errors import describe


def command_for(processor: type[Processor]) -> click.Command:
    @click.command()
    @ocrd_cli_options
    def command(**options: Any) -> None:
        if options.get("debug") or options.get("subcommand"):
            return ocrd_cli_wrap_processor(processor, **options)
        getLogger("ocrd.processor.helpers.run_processor").addFilter(_has_no_traceback)
        try:
            return ocrd_cli_wrap_processor(processor, **options)
        except Exception as error:
            getLogger(f"ocrd.processor.{processor.__name__}").error("%s", describe(error))
            sys.exit(getattr(error, "exit_status", 1))

    return command


def _has_no_traceback(record: logging.LogRecord) -> bool:
    return not record.exc_info
