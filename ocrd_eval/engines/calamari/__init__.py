"""Calamari checkpoints of versions 1.x and 2.x, alone or as cross-fold sets."""

from ocrd_eval.engines.calamari.engine import load

__all__ = ["load"]
