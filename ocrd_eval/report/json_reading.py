from ocrd_eval.evaluation.loading import read_result

__all__ = ["read_result"]
