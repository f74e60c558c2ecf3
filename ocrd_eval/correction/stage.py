"""One pass over a text: edits are proposed, and a learned ranker says how likely each is to be right."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy import ndarray as Array

from ocrd_eval.correction.draft import Draft
from ocrd_eval.correction.edits import KEEP, Edits
from ocrd_eval.correction.error_model import Rewrites
from ocrd_eval.correction.evidence import EditCounts, as_matrix, describe
from ocrd_eval.correction.language import Lexicon
from ocrd_eval.correction.proposals import PLANS
from ocrd_eval.correction.safeguards import unfounded
from ocrd_eval.correction.text import HashedText

if TYPE_CHECKING:
    from lightgbm import Booster


MIN_CONFIDENCE = 0.4  # below one half, as a word that draws such an edit is often wrong in some other way


def predict(ranker: Booster, evidence: Array) -> Array:
    """Most edits are hopeless or certain after a few trees, and skip the rest."""
    return np.asarray(
        ranker.predict(
            evidence, num_threads=1, pred_early_stop=True, pred_early_stop_freq=20, pred_early_stop_margin=11.0
        )
    )


def revise(draft: Draft, edits: Edits, chances: Array, least: float) -> Draft:
    chosen = edits.choose(chances, least)
    return draft.edited(edits.pick(chosen), chances[chosen]) if len(chosen) else draft


@dataclass(frozen=True)
class Stage:
    plan: str
    rewrites: Rewrites
    record: EditCounts
    ranker: Booster

    def rank(self, text: HashedText, language: Lexicon) -> tuple[Edits, Array]:
        if not len(text.tokens.starts):
            return Edits.of(text, KEEP, text.tokens, []), np.zeros(0)
        edits = PLANS[self.plan].propose(text, language, self.rewrites)
        if not len(edits):
            return edits, np.zeros(0)
        columns = describe(edits, language, self.record)
        chances = predict(self.ranker, as_matrix(columns))
        if self.plan != "doubts":
            chances[unfounded(edits, columns, chances)] = 0
        return edits, chances
