"""Post-correction that learns from pages with ground truth."""

from ocrd_eval.correction.corrector import Corrector
from ocrd_eval.correction.pages import correct_page
from ocrd_eval.correction.store import load_corrector

__all__ = ["Corrector", "correct_page", "load_corrector"]
