"""Post-correction that learns from pages with ground truth."""

from ocrd_eval.correct.corrector import Corrector
from ocrd_eval.correct.pages import correct_page
from ocrd_eval.correct.store import load_corrector

__all__ = ["Corrector", "correct_page", "load_corrector"]
