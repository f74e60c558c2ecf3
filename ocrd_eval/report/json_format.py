from ocrd_eval.evaluation.saving import json_chunks

__all__ = ["json_chunks"]
