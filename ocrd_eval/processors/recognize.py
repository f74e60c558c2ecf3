from contextlib import suppress

from ocrd_eval.errors import InputError
from ocrd_eval.processors.command import command_for
from ocrd_eval.processors.step import StepProcessor
from ocrd_eval.steps.pages import Copy
from ocrd_eval.workspace.task import Step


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
        from ocrd_eval.steps.recognize import Recognize
        from ocrd_eval.voting.models import load_models

        options = dict(self.parameter)
        model, engine, level = options.pop("model"), options.pop("engine"), options.pop("textequiv_level")
        return Recognize(load_models([model], [] if engine == "auto" else [engine], **options), level)


cli = command_for(RecognizeProcessor)
