"""Proposed edits to a text, and how the chosen ones are made."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy import ndarray as Array
from rapidfuzz.distance import Postfix, Prefix

from ocrd_eval.correction.counts import combine
from ocrd_eval.correction.text import HashedText, Spans, hash_strings

KEEP, DROP_TOKEN, DROP_LINE, GAP, JOIN, LETTERS, KNOWN_WORD, SPLIT, OWN_WORD = range(9)
WHOLE_WORDS = (KNOWN_WORD, SPLIT, OWN_WORD)

Columns = dict[str, Array]  # of evidence, with a value for each edit


@dataclass(frozen=True)
class Edits:
    """Spans of a text with what might replace them. Of edits that overlap, at most one is made."""

    text: HashedText
    spans: Spans
    targets: list[str]
    kinds: Array
    priors: Array  # the proposer's own cost: lower is likelier

    @classmethod
    def of(cls, text: HashedText, kind: int, spans: Spans, targets: list[str], priors: Array | float = 0.0) -> Edits:
        return cls(text, spans, targets, np.full(len(targets), kind), np.zeros(len(targets)) + priors)

    @classmethod
    def union(cls, parts: Sequence[Edits]) -> Edits:
        """Each edit once, as its first proposer gave it, in the order of the text."""
        spans = Spans(*np.concatenate([part.spans for part in parts], axis=1))
        targets = [target for part in parts for target in part.targets]
        kinds, priors = np.concatenate([part.kinds for part in parts]), np.concatenate([part.priors for part in parts])
        _, firsts = np.unique(combine(hash_strings(targets), *spans), return_index=True)
        firsts = firsts[np.lexsort((spans.ends[firsts], spans.starts[firsts]))]
        return cls(parts[0].text, spans, targets, kinds, priors).pick(firsts)

    def __len__(self) -> int:
        return len(self.targets)

    def pick(self, indices: Array) -> Edits:
        targets = [self.targets[index] for index in indices.tolist()]
        return Edits(self.text, self.spans.pick(indices), targets, self.kinds[indices], self.priors[indices])

    @cached_property
    def sources(self) -> list[str]:
        return self.text.strings(*self.spans)

    @cached_property
    def pages(self) -> Array:
        return self.text.page_at(self.spans.starts)

    @cached_property
    def documents(self) -> Array:
        return self.text.documents[self.pages]

    @cached_property
    def target_text(self) -> HashedText:
        return HashedText(self.targets)

    @cached_property
    def margins(self) -> tuple[Array, Array]:
        """How many characters stay as they are at the start and at the end of each edit."""
        head = np.fromiter(map(Prefix.similarity, self.sources, self.targets), int, len(self))
        tail = np.fromiter(map(Postfix.similarity, self.sources, self.targets), int, len(self))
        return head, np.minimum(tail, np.minimum(self.spans.sizes, self.target_text.pages.sizes) - head)

    @cached_property
    def removed(self) -> Spans:
        """What really changes, in the text."""
        return Spans(self.spans.starts + self.margins[0], self.spans.ends - self.margins[1])

    @cached_property
    def added(self) -> Spans:
        """What takes its place, in `target_text`."""
        return Spans(self.target_text.pages.starts + self.margins[0], self.target_text.pages.ends - self.margins[1])

    @cached_property
    def rivals(self) -> Array:
        """A number that the edits of one span share."""
        return np.unique(combine(*self.spans), return_inverse=True)[1]

    def previews(self, around: Spans) -> tuple[HashedText, Spans]:
        """Each edit made by itself within a span around it: a page for each, and where the target stands there."""
        string = self.text.string
        bounds = (bound.tolist() for bound in (around.starts, *self.spans, around.ends))
        rows = zip(*bounds, self.targets, strict=True)
        previews = HashedText(
            [f"{string[left:start]}{target}{string[end:right]}" for left, start, end, right, target in rows]
        )
        starts = previews.pages.starts + self.spans.starts - around.starts
        return previews, Spans(starts, starts + self.target_text.pages.sizes)

    def choose(self, chances: Array, least: float) -> Array:
        """Indices of the likeliest edits that do not overlap, in the order of the text."""
        likely = np.flatnonzero(chances >= least)
        likely = likely[np.argsort(-chances[likely], kind="stable")]
        taken = bytearray(len(self.text))
        chosen = []
        starts, ends = self.spans.pick(likely)
        for index, start, end in zip(likely.tolist(), starts.tolist(), ends.tolist(), strict=True):
            end = max(end, start + 1)
            if 1 not in taken[start:end]:
                taken[start:end] = b"\1" * (end - start)
                chosen.append(index)
        return np.sort(np.array(chosen, int))
