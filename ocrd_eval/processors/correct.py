from pathlib import Path

from ocrd_eval.processors.base import StepProcessor
from ocrd_eval.processors.command import command_for
from ocrd_eval.workspace.task import Step


class CorrectProcessor(StepProcessor):
    """Corrects text with a model from `ocrd-eval train corrector`. The old reading stays as an alternative."""

    def make_step(self) -> Step:
        from ocrd_eval.workspace.steps.correct import Correct

        return Correct(Path(self.resource("model")), self.parameter["detect"], self.parameter["min_confidence"])


cli = command_for(CorrectProcessor)
