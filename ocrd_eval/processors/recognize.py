from ocrd_eval.processors.base import StepProcessor
from ocrd_eval.processors.command import command_for
from ocrd_eval.workspace.steps.pages import Copy
from ocrd_eval.workspace.task import Step


class RecognizeProcessor(StepProcessor):
    """Reads the given lines, finds lines in regions that have none, and segments bare images.

    No text of the input reaches the output, so ground truth is a fair input.
    """

    fallback = Copy(with_text=False)

    def make_step(self) -> Step:
        from ocrd_eval.engines import load_engine
        from ocrd_eval.workspace.steps.recognize import Recognize

        options = dict(self.parameter)
        level = options.pop("textequiv_level")
        return Recognize(load_engine(**options), level)


cli = command_for(RecognizeProcessor)
