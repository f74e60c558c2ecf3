"""Fitting weights to pages with ground truth, by the greatest likelihood near the weights that one starts from."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize

from ocrd_eval.voting.election import Election
from ocrd_eval.voting.evidence import PRIOR, TRUST
from ocrd_eval.voting.table import ABSENT
from ocrd_eval.voting.truth import ColumnTruth
from ocrd_eval.voting.weights import CHOICE, LARGEST, Confusion, Weights, confusions_of, parse_weights

# How far a few pages may move each kind of coefficient, as the deviation of its prior.
SHARED_SPREAD, VOTER_SPREAD, CONFUSION_SPREAD = 0.1, 0.4, 0.7
LEAST_CONFUSION = 0.02

Loss = Callable[[np.ndarray], tuple[float, np.ndarray]]
Bounds = Sequence[tuple[str, float, float]]  # a coefficient, its least and its greatest value


def learn(pages: Sequence[ColumnTruth], start: Weights, voters: Sequence[str]) -> Weights:
    """Each voter's reliability and confusions, and the calibration that goes with them."""
    if not pages:
        return start
    weights = fit_calibration(pages, fit_choice(pages, start, SHARED_SPREAD, personal=True), SHARED_SPREAD)
    weights = replace(weights, voters=dict.fromkeys(voters, 0.0) | weights.voters)
    return parse_weights(weights.json)  # rounded as it will be once it is saved


class _Cells(NamedTuple):
    """A row for each voter and candidate of the disputes that have a true candidate."""

    trust: np.ndarray
    says: np.ndarray
    support: np.ndarray
    voter: np.ndarray
    confusion: np.ndarray
    candidate: np.ndarray


class _Candidates(NamedTuple):
    prior: np.ndarray
    dispute: np.ndarray
    true: np.ndarray


def fit_choice(
    pages: Sequence[ColumnTruth], start: Weights, spread: float, personal: bool = False, bounds: Bounds = ()
) -> Weights:
    """`personal` also fits a weight and confusions for each voter."""
    voters: dict[str, int] = {}
    confusions: dict[Confusion, int] = {}
    cells, candidates = _examples(pages, voters, confusions)
    sizes = [len(CHOICE), len(voters), len(confusions)]
    known = np.concatenate([start.choice, np.zeros(sum(sizes[1:]))])
    spreads = np.repeat([spread, VOTER_SPREAD * personal, CONFUSION_SPREAD * personal], sizes)
    limits = {CHOICE.index(name): (low, high) for name, low, high in bounds}
    fitted = _fitted(_choice_loss(cells, candidates, sizes), known, spreads, limits)
    choice, trust, learned = np.split(fitted, np.cumsum(sizes[:2]))
    kept = {
        confusion: value
        for confusion, value in zip(confusions, learned.tolist(), strict=True)
        if abs(value) > LEAST_CONFUSION
    }
    return Weights(choice, start.calibration, dict(zip(voters, trust.tolist(), strict=True)) if personal else {}, kept)


def _examples(
    pages: Sequence[ColumnTruth], voters: dict[str, int], confusions: dict[Confusion, int]
) -> tuple[_Cells, _Candidates]:
    """The disputes of all pages in a row. Voters and confusions are numbered as they are met."""
    cells, candidates, disputes, count = [], [], 0, 0
    for page in pages:
        evidence, names = page.election.evidence, page.election.names
        true = page.codes[page.election.table.disputed][evidence.dispute] == evidence.codes
        solvable = (np.bincount(evidence.dispute, true) > 0)[evidence.dispute]
        voter, candidate = np.nonzero((evidence.said != ABSENT) & solvable)
        keys = confusions_of(evidence, names)
        cells.append(
            _Cells(
                evidence.trust[voter, evidence.dispute[candidate]],
                evidence.said[voter, candidate] == evidence.codes[candidate],
                evidence.support[voter, candidate],
                np.array([voters.setdefault(name, len(voters)) for name in names])[voter],
                np.array(
                    [confusions.setdefault(keys[at], len(confusions)) for at in voter * len(true) + candidate], int
                ),
                candidate + count,
            )
        )
        candidates.append(_Candidates(evidence.prior, evidence.dispute + disputes, true))
        disputes, count = disputes + len(page.election.starts), count + len(true)
    return (
        _Cells(*map(np.concatenate, zip(*cells, strict=True))),
        _Candidates(*map(np.concatenate, zip(*candidates, strict=True))),
    )


def _choice_loss(cells: _Cells, candidates: _Candidates, sizes: list[int]) -> Loss:
    prior, dispute, true = candidates
    solvable = (np.bincount(dispute, true) > 0)[dispute]
    starts = np.flatnonzero(np.diff(dispute, prepend=-1))
    cuts = [len(TRUST), len(CHOICE) - len(PRIOR), *np.cumsum(sizes[:2])]

    def loss(coefficients: np.ndarray) -> tuple[float, np.ndarray]:
        of_trust, of_support, of_prior, of_voter, of_confusion = np.split(coefficients, cuts)
        trust = np.exp((cells.trust @ of_trust + of_voter[cells.voter]).clip(-10, 10))
        votes = trust * (cells.says + cells.support @ of_support)
        scores = np.bincount(cells.candidate, votes + of_confusion[cells.confusion], len(true)) + prior @ of_prior
        logs = scores - np.logaddexp.reduceat(scores, starts)[dispute]
        excess = (np.exp(logs) - true) * solvable
        each = excess[cells.candidate]
        slopes = [(each * votes) @ cells.trust, (each * trust) @ cells.support, excess @ prior]
        slopes += [np.bincount(cells.voter, each * votes, sizes[1]), np.bincount(cells.confusion, each, sizes[2])]
        return -logs[true].sum(), np.concatenate(slopes)

    return loss


def fit_calibration(pages: Sequence[ColumnTruth], start: Weights, spread: float) -> Weights:
    """So that the product of the chances of a word's columns is the chance of the word."""
    features, words, right, count = [], [], [], 0
    for page in pages:
        election = Election(page.election.table, start, page.election.language)
        verdict, (known, is_right) = election.verdict, page.right_words(election)
        first, last = verdict.words[known].T
        lengths = verdict.ends[last - 1] - verdict.starts[first]
        columns = np.repeat(verdict.ends[last - 1] - lengths.cumsum(), lengths) + np.arange(lengths.sum())
        features.append(election.calibration_features[columns])
        words.append(np.repeat(np.arange(len(lengths)) + count, lengths))
        right.append(is_right[known])
        count += len(lengths)
    by_column, word, is_right = (np.concatenate(each) for each in (features, words, right))

    def loss(coefficients: np.ndarray) -> tuple[float, np.ndarray]:
        logs = -np.logaddexp(0, -(by_column @ coefficients))
        of_words = np.minimum(-1e-9, np.bincount(word, logs))
        wrong = -np.expm1(of_words)
        slopes = np.where(is_right, -1, (1 - wrong) / wrong)[word] * -np.expm1(logs)
        return -np.where(is_right, of_words, np.log(wrong)).sum(), slopes @ by_column

    return replace(start, calibration=_fitted(loss, start.calibration, np.full(len(start.calibration), spread), {}))


def _fitted(
    loss: Loss, start: np.ndarray, spreads: np.ndarray, limits: Mapping[int, tuple[float, float]]
) -> np.ndarray:
    """The coefficients that have a spread move, in steps of that size."""

    def moved(steps: np.ndarray) -> np.ndarray:
        return start + np.bincount(free, steps, len(start)) * spreads

    def penalized(steps: np.ndarray) -> tuple[float, np.ndarray]:
        value, slopes = loss(moved(steps))
        return value + steps @ steps / 2, (slopes * spreads)[free] + steps

    free = np.flatnonzero(spreads)
    bounds = [(-LARGEST / 4, LARGEST / 4)] * len(free)
    for at, (low, high) in limits.items():
        bounds[at] = (low - start[at]) / spreads[at], (high - start[at]) / spreads[at]
    return moved(minimize(penalized, np.zeros(len(free)), jac=True, method="L-BFGS-B", bounds=bounds, tol=1e-7).x)
