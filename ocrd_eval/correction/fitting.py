"""Fitting one stage to pages with ground truth.

A ranker must meet in training what it will meet later: words and mistakes that nobody has counted. So the evidence
for each shard comes from tables that leave this shard out.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import lightgbm
import numpy as np
from numpy import ndarray as Array

from ocrd_eval.correction.counts import CountTable
from ocrd_eval.correction.draft import Draft
from ocrd_eval.correction.edits import Edits
from ocrd_eval.correction.error_model import Rewrites
from ocrd_eval.correction.evidence import EditCounts, as_matrix, describe, situations
from ocrd_eval.correction.language import Lexicon
from ocrd_eval.correction.proposals import PLANS
from ocrd_eval.correction.stage import MIN_CONFIDENCE, Stage, predict, revise
from ocrd_eval.correction.text import HashedText
from ocrd_eval.correction.truth import TruthAlignment

_FEWEST_EXAMPLES = 8  # of right edits and of wrong ones; with fewer, a stage is left out
_PLENTY_EXAMPLES = 300  # with fewer, a stage has to prove itself
_FOLDS = 4
_BEYOND_LUCK = 1.5  # standard deviations
_LARGEST_RECORD = 1_000_000  # keys


@dataclass
class Shard:
    truth: HashedText
    text: HashedText  # the OCR, as the stages so far have left it
    language: Lexicon  # without this shard


def fit_stage(plan: str, shards: Sequence[Shard]) -> Stage | None:
    """Learn a stage and let it revise the shards."""
    rewrites, proposals, verdicts = _judged_proposals(plan, shards)
    right = sum(int(verdict.sum()) for verdict in verdicts)
    if min(right, sum(map(len, verdicts)) - right) < _FEWEST_EXAMPLES:
        return None
    used = [index for index, edits in enumerate(proposals) if len(edits)]
    records = [_record(proposals[index], verdicts[index]) for index in used]
    tried, rights = zip(*records, strict=True)
    record = EditCounts(CountTable.total(tried, _LARGEST_RECORD), CountTable.total(rights))
    evidence = []
    for index, own in zip(used, records, strict=True):
        others = EditCounts(record.tried.without(own.tried), record.right.without(own.right))
        evidence.append(as_matrix(describe(proposals[index], shards[index].language, others)))
    labels = [verdicts[index] for index in used]
    if right < _PLENTY_EXAMPLES and not _pays(evidence, labels):
        return None
    ranker = _fit_ranker(evidence, labels)
    for index, matrix in zip(used, evidence, strict=True):
        shard = shards[index]
        shard.text = revise(Draft.of(shard.text), proposals[index], predict(ranker, matrix), MIN_CONFIDENCE).text
    return Stage(plan, rewrites, record, ranker)


def _pays(evidence: list[Array], verdicts: list[Array]) -> bool:
    """Whether a ranker makes more right than wrong edits in shards that it has not seen, and not by luck."""
    if len(evidence) < 2:
        return False
    folds = min(_FOLDS, len(evidence))
    made = []
    for fold in range(folds):
        rest = [index for index in range(len(evidence)) if index % folds != fold]
        ranker = _fit_ranker([evidence[index] for index in rest], [verdicts[index] for index in rest])
        chances = predict(ranker, np.concatenate(evidence[fold::folds]))
        made += np.concatenate(verdicts[fold::folds])[chances >= MIN_CONFIDENCE].tolist()
    right, wrong = sum(made), len(made) - sum(made)
    return bool(right - wrong > _BEYOND_LUCK * len(made) ** 0.5)


def _judged_proposals(plan: str, shards: Sequence[Shard]) -> tuple[Rewrites, list[Edits], list[Array]]:
    alignments = [TruthAlignment(shard.text, shard.truth) for shard in shards]
    observations = [PLANS[plan].see(alignment) for alignment in alignments]
    rewrites = Rewrites.total(observations)
    proposals = [
        PLANS[plan].propose(shard.text, shard.language, rewrites.without(own))
        for shard, own in zip(shards, observations, strict=True)
    ]
    return rewrites, proposals, list(map(TruthAlignment.judge, alignments, proposals))


def _record(edits: Edits, verdicts: Array) -> EditCounts:
    keys = np.array(list(situations(edits).values()))
    return EditCounts(CountTable.of(keys.ravel()), CountTable.of(keys[:, verdicts].ravel()))


def _fit_ranker(evidence: list[Array], verdicts: list[Array]) -> lightgbm.Booster:
    matrix, labels = np.concatenate(evidence), np.concatenate(verdicts)
    examples = int(min(labels.sum(), (~labels).sum()))
    settings = {
        "objective": "binary",
        "learning_rate": 0.06,
        "num_leaves": int(np.clip(examples**0.5 / 2.5, 4, 50)),
        "min_data_in_leaf": int(np.clip(len(labels) // 100, 5, 40)),
        "lambda_l2": 5.0,
        "feature_fraction": 0.3,
        "max_bin": 63,
        "num_threads": 1,
        "force_row_wise": True,
        "verbose": -1,
    }
    rounds = int(np.clip(examples**0.5 * 4, 120, 400))
    return lightgbm.train(settings, lightgbm.Dataset(matrix, labels), rounds)
