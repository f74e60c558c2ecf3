"""Graphemes, words, and the edit paths between two texts."""

from ocrd_eval.align.clusters import decode, encode, graphemes
from ocrd_eval.align.paths import Difference, differences, distance, edit_path
from ocrd_eval.align.tokens import words

__all__ = ["Difference", "decode", "differences", "distance", "edit_path", "encode", "graphemes", "words"]
