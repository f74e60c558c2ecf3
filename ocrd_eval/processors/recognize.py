from contextlib import suppress

from ocrd_eval.errors import InputError
from ocrd_eval.parallel import PAGE_SECONDS, Failure, process
from ocrd_eval.processors.step import StepProcessor
from ocrd_eval.steps.pages import Copy
from ocrd_eval.workspace.task import Step, Task


class RecognizeProcessor(StepProcessor):
    """Reads the given lines, finds lines in regions that have none, and segments bare images.

    No text of the input reaches the output, so ground truth is a fair input.
    """

    fallback = Copy(with_text=False)
    batch_size = 1

    def list_all_resources(self) -> list[str]:
        from ocrd_eval.engines.tesseract.lookup import SUFFIX, model_folders

        models = {path.name for folder in model_folders() for path in folder.glob(f"*{SUFFIX}")}
        return sorted(models.union(super().list_all_resources()))

    def resolve_resource(self, val: str) -> str:
        """Tesseract's models are also found where its own packages put them."""
        from ocrd_eval.engines.tesseract.lookup import find_traineddata

        with suppress(InputError):
            return str(find_traineddata(val))
        return super().resolve_resource(val)

    def make_step(self) -> Step:
        from ocrd_eval.steps.recognize import Recognize, load_models

        options = dict(self.parameter)
        model, engine, level = options.pop("model", ""), options.pop("engine"), options.pop("textequiv_level")
        engines = [] if engine == "auto" or not model else [engine]
        return Recognize(load_models([model or self._chosen_model()], engines, **options), level)

    def _chosen_model(self) -> str:
        """By the whole book, so that jobs on parts of it agree."""
        from ocrd_eval.steps.recognize import choose_model

        index = self.ledger.mets.index
        files, images = index.candidates(self.input_groups[0]), index.images()

        def task_of(page: str) -> Task:
            return Task(index.folder, page, [files[page][0]], self.output_file_grp, "", images.get(page, []))

        def give_up(_: object, failure: Failure) -> None:
            raise InputError(failure.message)

        [(_, model)] = process(lambda pages: choose_model(pages, task_of), [list(files)], give_up, timeout=PAGE_SECONDS)
        self.logger.info("Reading with the model %s", model)
        return model
