from ocrd_eval.normalization import load_profile
from ocrd_eval.processors.step import StepProcessor
from ocrd_eval.steps.normalize import Normalize
from ocrd_eval.workspace.task import Step


class NormalizeProcessor(StepProcessor):
    """Rewrites the text of regions, lines, words and glyphs by a profile, and keeps the levels consistent."""

    def make_step(self) -> Step:
        return Normalize(load_profile(self.parameter["profile"]))
