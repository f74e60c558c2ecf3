"""A trained corrector, whose stages run in turn."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from ocrd_eval.correction.batches import PagePart, batches
from ocrd_eval.correction.conventions import Convention
from ocrd_eval.correction.draft import Draft
from ocrd_eval.correction.findings import Finding, TokenVerdict, changes, placed
from ocrd_eval.correction.language import Lexicon
from ocrd_eval.correction.stage import MIN_CONFIDENCE, Stage, revise
from ocrd_eval.correction.text import HashedText, tidy
from ocrd_eval.document import Reading

_SUGGESTIONS = 5
_WORTH_SUGGESTING = 0.01
_LONGEST_SUGGESTION = 200


@dataclass(frozen=True)
class Corrector:
    language: Lexicon
    stages: Sequence[Stage]
    detector: Stage | None
    convention: Convention = Convention()

    def review(
        self, documents: Sequence[Sequence[str]], detect: bool = False, min_confidence: float = MIN_CONFIDENCE
    ) -> Iterator[list[Finding]]:
        """The findings for each page of each document. A document's result does not depend on the others."""
        reviewed = (entry for batch in batches(documents) for entry in self._review(batch, detect, min_confidence))
        for _, entries in groupby(reviewed, key=lambda entry: entry[0].page):
            yield [finding for _, findings in entries for finding in findings]

    def implausibility(self, text: str) -> float:
        """The mean cost of a character in nats, by the model of true text."""
        return float(self.language.character_costs(HashedText([tidy(text)]))[1:].mean())

    def _review(
        self, batch: list[list[PagePart]], detect: bool, least: float
    ) -> Iterator[tuple[PagePart, list[Finding]]]:
        pieces = [piece for document in batch for piece in document]
        numbers = np.repeat(np.arange(len(batch)), [len(document) for document in batch])
        text = HashedText([tidy(piece.text) for piece in pieces], numbers)
        bar = MIN_CONFIDENCE if detect else least

        def findings(text: HashedText, draft: Draft, pieces: list[PagePart]) -> list[list[Finding]]:
            return list(placed(self._doubts(text, draft, least) if detect else changes(text, draft), text, pieces))

        draft = self._run(text, bar)
        found = findings(text, draft, pieces)
        if rival_pages := self._rival_pages(text, draft, bar):
            lent = self.convention.as_trained(text, rival_pages)
            anew = findings(lent, self._run(lent, bar), [pieces[index] for index in rival_pages])
            for index, each in zip(rival_pages, anew, strict=True):
                found[index] = list(map(self.convention.suggesting_rivals, each))
        return zip(pieces, found, strict=True)

    def _rival_pages(self, text: HashedText, draft: Draft, bar: float) -> list[int]:
        """The pages that mean their rival letters. They are lent the trained ones, and corrected anew."""
        rival_pages = self.convention.rival_pages(text, draft.text)
        if rival_pages and bar > MIN_CONFIDENCE:  # a higher bar leaves few changes in any text
            return self.convention.rival_pages(text, self._run(text, MIN_CONFIDENCE).text)
        return rival_pages

    def _run(self, text: HashedText, least: float) -> Draft:
        draft = Draft.of(text)
        for stage in self.stages:
            draft = revise(draft, *stage.rank(draft.text, self.language), least)
        return draft

    def _doubts(self, text: HashedText, draft: Draft, least: float) -> list[TokenVerdict]:
        """What would be changed, and what still looks wrong after that."""
        verdicts = changes(text, draft)
        if self.detector:
            old, new = draft.groups()
            doubts = 1 - self.detector.rank(draft.text, self.language)[1][new.starts]
            changed = {verdict.first for verdict in verdicts}
            rows = zip(old.starts.tolist(), doubts.tolist(), strict=True)
            verdicts += [TokenVerdict(token, token + 1, doubt, []) for token, doubt in rows if token not in changed]
        verdicts = sorted(verdict for verdict in verdicts if verdict.confidence >= least)
        others = self._other_readings(text)
        for first, stop, _, suggestions in verdicts:
            readings = dict(suggestions)
            for chance, reading in sorted(others[first], reverse=True) if stop == first + 1 else ():
                readings.setdefault(reading, chance)
            suggestions[:] = [Reading(*reading) for reading in readings.items()][:_SUGGESTIONS]
        return verdicts

    def _other_readings(self, text: HashedText) -> dict[int, list[tuple[float, str]]]:
        readings = defaultdict(list)
        for stage in self.stages:
            if stage.plan in ("words", "letters"):
                edits, chances = stage.rank(text, self.language)
                likely = np.flatnonzero(chances >= _WORTH_SUGGESTING)
                tokens = text.tokens.ends.searchsorted(edits.spans.ends[likely])
                short = text.tokens.sizes[tokens] <= _LONGEST_SUGGESTION
                likely, tokens = likely[short], tokens[short]
                previews, _ = edits.pick(likely).previews(text.tokens.pick(tokens))
                for token, chance, reading in zip(tokens, chances[likely].tolist(), previews.page_strings, strict=True):
                    readings[int(token)].append((chance, reading))
        return readings
