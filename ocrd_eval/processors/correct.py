from ocrd_eval.processors.step import StepProcessor
from ocrd_eval.resources import CORRECTORS, find_resource
from ocrd_eval.workspace.task import Step


class CorrectProcessor(StepProcessor):
    """Corrects text with a model from `ocrd-eval train corrector`. The old reading stays as an alternative."""

    def make_step(self) -> Step:
        from ocrd_eval.steps.correct import Correct

        model = find_resource(self.parameter["model"], CORRECTORS)
        return Correct(model, self.parameter["detect"], self.parameter["min_confidence"])
