"""Conditions that a result must meet, for continuous integration."""

from __future__ import annotations

import re
from math import sqrt
from pathlib import Path
from typing import NamedTuple

from ocrd_eval.errors import InputError, name_some
from ocrd_eval.evaluation.result import Gate, PageResult, Result, SystemResult

SIGNIFICANCE = 0.05  # one-sided, as only a change for the worse matters
# The paired test is blind to a change on fewer than five pages, however large. This much is no chance either.
PLAIN_RISE = 1.5  # times the errors, on the pages that changed
PLAIN_DEVIATIONS = 3.1  # standard deviations of the counts, which is a p of 0.001


class Gates(NamedTuple):
    max_cer: float | None = None  # in percent
    baseline: Result | None = None
    baseline_name: str = ""

    @classmethod
    def read(cls, max_cer: float | str | None, baseline: str | Path | Result | None) -> Gates:
        """Before any page is scored, so that a mistake costs no time."""
        limit = None if max_cer is None else _percent(max_cer)
        if baseline is None or isinstance(baseline, Result):
            return cls(limit, baseline, "the baseline")
        from ocrd_eval.evaluation.loading import read_result

        return cls(limit, read_result(Path(baseline))[0], str(baseline))

    def check_signature(self, signature: str) -> None:
        if self.baseline and signature and self.baseline.signature != signature:
            raise InputError(
                f"The signature of {self.baseline_name} is {self.baseline.signature}, and that of this result "
                f"{signature}. Their figures are not comparable. Score both with the same settings."
            )

    def apply(self, result: Result) -> None:
        """Every system must pass."""
        self.check_signature(result.signature)
        for system in result.systems or [SystemResult("OCR")]:
            if self.max_cer is not None:
                result.gates.append(_below_limit(system, self.max_cer))
            if self.baseline:
                result.gates.append(_as_good(system, self._earlier(system.name), self.baseline_name))

    def _earlier(self, name: str) -> SystemResult:
        systems = {system.name: system for system in self.baseline.systems} if self.baseline else {}
        if name not in systems and len(systems) != 1:
            raise InputError(f"No system of {self.baseline_name} is named {name}. It has: {name_some(list(systems))}")
        return systems.get(name) or next(iter(systems.values()))


def _percent(given: float | str) -> float:
    text = str(given).strip().removesuffix("%").strip().replace(",", ".")
    if not re.fullmatch(r"(\d+\.?\d*|\.\d+)(e-\d+)?", text):
        raise InputError(f"The highest CER must be a percentage such as 2.5, not {given!r}.")
    return float(text)


def _below_limit(system: SystemResult, limit: float) -> Gate:
    def excess(page: PageResult) -> float:
        return round(100 * page.characters.errors - limit * page.characters.reference, 6)

    total = system.total.characters
    if not total.reference:
        return Gate("max-cer", system.name, False, "there is no CER, since no page has ground truth with text", [])
    passed = round(100 * total.errors - limit * total.reference, 6) <= 0
    pages = [page.id for page in sorted(system.pages, key=excess, reverse=True) if excess(page) > 0]
    message = (
        f"the CER of {total.errors / total.reference:.3%} is {'within' if passed else 'above'} the limit of {limit:g}%"
    )
    return Gate("max-cer", system.name, passed, message, pages)


def _as_good(system: SystemResult, earlier: SystemResult, source: str) -> Gate:
    now = {page.id: page.characters for page in system.pages}
    before = {page.id: page.characters for page in earlier.pages}
    shared = [page for page in before if page in now]
    if other := [page for page in shared if now[page].reference != before[page].reference]:
        raise InputError(f"The ground truth of {name_some(other)} has changed since {source}. Make a new baseline.")
    missing = set(system.missing) - set(earlier.missing)
    emptied = {page for page in shared if before[page].correct and now[page].deletions == now[page].reference}
    lost = [page for page in before if page not in now or page in missing or page in emptied]
    changes = {page: change for page in shared if (change := now[page].errors - before[page].errors)}
    old, new = (sum(side[page].errors for page in changes) for side in (before, now))
    worse = new > old and _is_significant(list(changes.values()), old, new)
    size = sum(now[page].reference for page in shared) or 1
    rates = " to ".join(f"{sum(side[page].errors for page in shared) / size:.3%}" for side in (before, now))
    verdict = "significantly worse" if worse else "not significantly worse"
    messages = [f"against {source} the CER went from {rates}, which is {verdict}"] if shared else []
    messages += [f"{len(lost):,} of {len(before):,} pages are lost: {name_some(lost)}"] if lost else []
    pages = [page for page in sorted(changes, key=changes.__getitem__, reverse=True) if changes[page] > 0]
    return Gate("baseline", system.name, not worse and not lost, "; ".join(messages), list(dict.fromkeys(lost + pages)))


def _is_significant(changes: list[int], old: int, new: int) -> bool:
    if new >= PLAIN_RISE * old and new - old > PLAIN_DEVIATIONS * sqrt(new + old):
        return True
    from ocrd_eval.evaluation.resampling import pooled, sign_flip_tests

    return sign_flip_tests(pooled([changes]))[0] / 2 < SIGNIFICANCE
