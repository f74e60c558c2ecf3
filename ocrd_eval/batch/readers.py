"""Which models read a book, and the step that they make."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from typing import TYPE_CHECKING

from ocrd_eval.batch.options import RunOptions, several
from ocrd_eval.steps.recognize import Recognize, load_models

if TYPE_CHECKING:
    from ocrd_eval.batch.pipeline import PageJob

Models = tuple[str, ...]  # names or paths; unlike a loaded model, they can be sent to a worker

MODELS_KEPT = 4  # loaded at a time, as each book may have its own


class Readers:
    def __init__(self, options: RunOptions) -> None:
        self.options = options
        self.given: Models = tuple(several(options.model))
        self.step = lru_cache(MODELS_KEPT)(self._load)
        self.step(self.given)  # a bad model is refused before any work, and the workers inherit a good one

    def for_book(self, jobs: Sequence[PageJob]) -> Models:
        """Called in the main process once a book's workspace is open, before any of its pages is read."""
        return self.given

    def _load(self, models: Models) -> Recognize:
        options = self.options
        engines = several(options.engine) if models == self.given else []
        reader = load_models(
            models, engines, options.runtime, options.variables, options.dictionaries, options.accurate
        )
        return Recognize(reader, "glyph" if options.glyphs else "word", options.preprocess and not options.lines_from)
