"""Which models read a book: those that were named, the one that suits it, or one that has learned from it."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from ocrd_eval.batch.earlier import Adaptation, RunRecord
from ocrd_eval.batch.notices import Remark, Topic
from ocrd_eval.batch.options import RunOptions
from ocrd_eval.batch.pages import MODEL
from ocrd_eval.engines import engine_of
from ocrd_eval.engines.calamari.lookup import BUILT_IN, find_checkpoints
from ocrd_eval.engines.choice import is_well_read
from ocrd_eval.engines.tesseract.lookup import find_all
from ocrd_eval.errors import InputError
from ocrd_eval.files import digest, several
from ocrd_eval.parallel import attempt
from ocrd_eval.steps.recognize import Recognize, choose_model, load_models, sample_pages, telling_pages
from ocrd_eval.workspace.ownership import OutputFolder
from ocrd_eval.workspace.task import Task

Models = tuple[str, ...]  # names or paths; unlike a loaded model, they can be sent to a worker
Item = TypeVar("Item")


@dataclass(frozen=True)
class Readers:
    options: RunOptions

    @property
    def given(self) -> Models:
        return tuple(several(self.options.model))

    @property
    def preprocessing(self) -> bool:
        return self.options.preprocess and not self.options.lines_from

    def check(self) -> None:
        """A bad model is refused before any work, and the workers inherit a good one."""
        models = self.given or (BUILT_IN,)
        self.step(models)
        if self.options.adapt:
            from ocrd_eval.batch.adaptation import check

            check(_learner(models) or models[0])

    def step(self, models: Models) -> Recognize:
        options = self.options
        engines = several(options.engine) if models == self.given else []
        reader = load_models(
            models, engines, options.runtime, options.variables, options.dictionaries, options.accurate
        )
        return Recognize(reader, "glyph" if options.glyphs else "word", self.preprocessing)

    def choose(self, pages: Sequence[Item], task_of: Callable[[Item], Task]) -> tuple[str, list[Task]]:
        """The model for a book, and the pages that were read on the way.

        Taking samples costs nearly as much as reading, so the built-in model first tries whole pages, which then stand.
        """
        step, read = self.step((BUILT_IN,)), list[Task]()
        for page in sample_pages(pages)[: telling_pages(pages)]:
            task = attempt(lambda page: task_of(page).perform(step, _is_well_read), page)
            if not isinstance(task, Task) or not task.outputs or task.reused:
                return choose_model(pages, task_of, self.preprocessing), read
            read.append(task)
        return BUILT_IN, read

    def start(self, record: RunRecord) -> Models:
        """Before they learn."""
        return self.given or tuple(record.named) or (record.model or BUILT_IN,)

    def remember(self, folder: Path, record: RunRecord) -> None:
        """A later run that only wants the PDF must not put the built-in model's reading in place of a trained one."""
        if self.given:
            record.named = list(map(_located, self.given))
            record.adapted = record.adapted if self.options.adapt else None
            record.save(folder)
        elif gone := [model for model in record.named if not engine_of(model)]:
            raise InputError(f"{folder} was read with {gone[0]}, which is not there any more. Name one with --model.")

    def of_book(self, folder: Path, record: RunRecord) -> Models:
        models, adapted = self.start(record), record.adapted
        if adapted and adapted.has_model and (folder / MODEL).is_dir():
            learner = _learner(models)
            if learner and adapted.start == self._hash(learner):
                return tuple(str(folder / MODEL) if model == learner else model for model in models)
        return models

    def adapt(self, folder: Path, texts: Mapping[str, Path], corrected: Mapping[str, Path]) -> list[Remark] | None:
        """Let a model learn from a book that was read. None if it has learned from the same pages already."""
        from ocrd_eval.batch.adaptation import adapt

        record = RunRecord.load(folder)
        if not (learner := _learner(self.start(record))):
            return None
        start, basis = self._hash(learner), digest(*texts, *corrected, *corrected.values())
        known = record.adapted
        if (
            known
            and (known.start, known.basis) == (start, basis)
            and (not known.has_model or (folder / MODEL).is_dir())
        ):
            return None
        pages = [(path, corrected.get(page_id)) for page_id, path in texts.items()]
        with OutputFolder(folder).replacing_folder(MODEL) as (scratch, moved):
            made = adapt(learner, pages, folder, scratch, self.options.jobs)
        record.adapted = Adaptation(start, basis, bool(made), list(corrected) if made else [])
        record.save(folder)
        return [(Topic.SET_ASIDE, str(path)) for path in moved]

    def _hash(self, model: str) -> str:
        return load_models([model]).provenance["model-hash"]


def _located(model: str) -> str:
    """By a name that holds in any working directory."""
    paths = (find_all if engine_of(model) == "tesseract" else find_checkpoints)(model)
    if all(path.is_absolute() for path in paths):
        return model
    return os.path.abspath(model) if os.path.exists(model) else "+".join(map(os.path.abspath, paths))


def _is_well_read(task: Task) -> bool:
    page = task.held(task.outputs[0].path)
    return page is not None and is_well_read(page.lines)


def _learner(models: Models) -> str | None:
    """Of several that vote, the first that can be adapted."""
    return next((model for model in models if engine_of(model) == "calamari"), None)
