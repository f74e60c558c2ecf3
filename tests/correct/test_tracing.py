"""Counting, hashing, and following edits back to the text as it was given."""

from collections import Counter
from itertools import takewhile

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from ocrd_eval.correction.corrector import Corrector
from ocrd_eval.correction.counts import CountTable
from ocrd_eval.correction.draft import NOWHERE, Draft
from ocrd_eval.correction.edits import DROP_TOKEN, GAP, Edits
from ocrd_eval.correction.error_model import Rewrites, see_channel
from ocrd_eval.correction.findings import Finding, corrected, located, marked
from ocrd_eval.correction.stage import revise
from ocrd_eval.correction.text import HashedText, hash_strings, tidy
from ocrd_eval.correction.truth import TruthAlignment
from ocrd_eval.document import Reading

keys = st.lists(st.integers(0, 2**64 - 1) | st.integers(0, 9))


@given(keys, keys, st.sampled_from([1, 3000]))
def test_counts_add_up_and_can_be_left_out(first, second, repeats):
    parts = [CountTable.of(np.array(part, np.uint64)) for part in (first, second)]
    asked = [*first, *second, 12345]
    found = CountTable.total(parts).without(parts[1])[np.array(asked * repeats, np.uint64)]
    assert found.tolist() == [Counter(first)[key] for key in asked] * repeats


def test_pruning_does_not_give_away_what_was_left_out():
    parts = [CountTable.of(np.array(part, np.uint64)) for part in ([1, 2, 2, 3, 4], [1, 2])]
    pruned = CountTable.total(parts, limit=3)
    assert pruned[np.arange(1, 5, dtype=np.uint64)].tolist() == [2, 3, 0, 0]
    assert pruned.without(parts[1])[np.arange(1, 5, dtype=np.uint64)].tolist() == [0, 2, 0, 0]


@given(st.text("abſ𝔄Ü, ", min_size=1), st.data())
def test_a_span_hashes_like_its_string(page, data):
    start = data.draw(st.integers(0, len(page)))
    end = data.draw(st.integers(start, len(page)))
    assert HashedText([page]).hash(np.array([start + 1]), np.array([end + 1])) == hash_strings([page[start:end]])


def test_an_edit_is_right_only_if_the_truth_bears_it_out():
    text, truth = HashedText(["17 the gar-\nden wall , then"]), HashedText(["the garden wall; then"])
    gaps = Edits.of(text, GAP, text.gaps.pick(np.array([3, 3, 5, 5])), ["", " ", "; ", "? "])
    drops = Edits.of(text, DROP_TOKEN, text.tokens.pick(np.array([0, 1])), ["", ""])
    assert TruthAlignment(text, truth).judge(gaps).tolist() == [True, False, True, False]
    assert TruthAlignment(text, truth).judge(drops).tolist() == [True, False]


def test_a_slip_is_a_share_of_the_occasions_for_it():
    alignment = TruthAlignment(
        HashedText(["the mead and the meadow by tbe meadows"]),
        HashedText(["the meadows and the meadow by the meadows"]),
    )
    channel = Rewrites.total([see_channel(alignment)])
    assert sorted(zip(channel.targets, channel.made, channel.seen, strict=True)) == [("dows", 1, 2), ("h", 1, 3)]


class RandomStage:
    """Rewrites gaps and tokens at random, but the same way each time."""

    def __init__(self, seed):
        self.seed = seed

    def rank(self, text, language):
        chance = np.random.default_rng(self.seed)
        between = text.gaps.pick(slice(1, -1))
        between = between.pick((text.kinds[between.starts - 1] < 4) & (text.kinds[between.ends] < 4))
        edits = Edits.union(
            [
                Edits.of(text, GAP, spans, chance.choice(targets, len(spans.starts)).tolist())
                for spans, targets in [(between, ["", " ", ", ", " — "]), (text.tokens, ["", "x", "a b"])]
            ]
        )
        return edits, chance.random(len(edits)) ** 2


@given(st.lists(st.text("ab-,  \t\n"), min_size=1, max_size=3), st.integers(0, 999))
def test_findings_reproduce_what_the_stages_did(texts, seed):
    stages = [RandomStage(seed), RandomStage(seed + 1)]
    draft = Draft.of(HashedText([tidy(text) for text in texts]))
    for stage in stages:
        draft = revise(draft, *stage.rank(draft.text, None), 0.4)
    reviewed = Corrector(None, stages, None).review([texts])
    pages = zip(texts, reviewed, draft.text.page_strings, draft.text.pages.starts, strict=True)
    for text, findings, expected, start in pages:
        # What one stage put in at the top of a page has no token to go with, if the other dropped those beside it.
        new = len(list(takewhile(NOWHERE.__eq__, draft.origins[start:][: len(expected)].tolist())))
        got, wanted = corrected(text, findings).split(), expected.split()
        assert got in [wanted[left_out:] for left_out in range(len(expected[:new].split()) + 1)]
        assert all(text[found.start : found.end] == found.original for found in findings)


@given(st.lists(st.text() | st.text("the rnc-,\n\f"), max_size=3), st.booleans())
def test_any_text_can_be_reviewed(corrector, texts, detect):
    for text, findings in zip(texts, corrector.review([texts], detect), strict=True):
        bounds = [bound for found in findings for bound in (found.start, found.end)]
        assert bounds == sorted(set(bounds)) and max(bounds, default=0) <= len(text)


def test_lines_and_indentation_stay():
    text = "12 HEAD\n  the gar-\n den |  wall\n"
    changes = [(0, 7, ""), (14, 23, "garden"), (24, 25, "")]
    findings = [Finding(start, end, text[start:end], 0.9, [Reading(new)]) for start, end, new in changes]
    assert corrected(text, findings) == "\n  the garden\nwall\n"
    assert marked(text, findings) == "⟦12 HEAD|⟧\n  the ⟦gar-\n den|garden⟧ ⟦||⟧  wall\n"
    assert [place[:2] for place in located(text, findings)] == [(0, 0), (1, 6), (2, 5)]
