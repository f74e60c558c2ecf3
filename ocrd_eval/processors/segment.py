from ocrd_eval.processors.step import StepProcessor
from ocrd_eval.workspace.task import Step


class SegmentProcessor(StepProcessor):
    """Finds regions with their types, lines with baselines, table cells and the reading order.

    What a page has already is kept. Its regions get lines, and its tables cells, where they have none.
    """

    batch_size = 1

    def make_step(self) -> Step:
        from ocrd_eval.steps.segment import FindLayout

        return FindLayout()
