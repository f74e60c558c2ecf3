from ocrd_eval.processors.step import StepProcessor
from ocrd_eval.workspace.task import Step


class PreprocessProcessor(StepProcessor):
    """Records each page's Border and orientation, and adds the cropped, upright image as AlternativeImage."""

    batch_size = 1

    def make_step(self) -> Step:
        from ocrd_eval.steps.preprocess import Preprocess

        return Preprocess(**self.parameter)
