from ocrd_eval.processors.step import StepProcessor
from ocrd_eval.workspace.task import Step


class VoteProcessor(StepProcessor):
    """Makes one better text of the input groups, whatever their order, format and segmentation.

    The output has the regions and lines of one input. A page that some groups lack is voted on by the others.
    """

    def make_step(self) -> Step:
        from ocrd_eval.steps.vote import Vote
        from ocrd_eval.voting.weights import default_weights, load_weights

        weights = load_weights(self.parameter["weights"]) if self.parameter["weights"] else default_weights()
        weights.check_voters(self.input_groups)
        return Vote(self.input_groups, weights)
