"""Voting weights."""

import json

from ocrd_eval.formats.plain import to_document
from ocrd_eval.voting import load_weights, vote_pages
from ocrd_eval.voting.weights import DEFAULTS

WORDS = ["a\u0364", "ab", "50"]
READINGS = ["the kee per\nſaw it", "tbe keeper\nsaw it", "the keepcr faw"]


def seeds():
    habits = [["a", "ſ", "s", 1.5], ["b", "", " ", -1], ["c", "a\u0364", "", 50]]
    yield json.loads(DEFAULTS.read_bytes()) | {"voters": {"a": 0.1, "b": -2, "c": 0}, "habits": habits}


def files(tree):
    return {"weights.json": json.dumps(tree).encode()}


def use(folder):
    weights = load_weights(folder / "weights.json")
    names = ([*weights.voters] * 3 or "abc")[:3]
    page = vote_pages([to_document(text, words=True) for text in READINGS], weights, names)
    assert all(0 <= line.confidence <= 1 for region in page.regions for line in region.lines)
    weights.json.encode()
