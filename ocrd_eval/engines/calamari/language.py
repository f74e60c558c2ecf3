"""How likely a character is after the five before it, by the table that comes with `print`."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cache, lru_cache
from math import exp, log
from pathlib import Path
from unicodedata import normalize

import numpy as np

from ocrd_eval.engines.calamari.lookup import BUILT_IN_FOLDER
from ocrd_eval.normalization import load_profile

TABLE = "language.npz"
ORDER = 6
EDGE = "\n"  # before and after a line
NATS = 1 / 12  # what 1 stands for in the table's costs
USUAL_COST = 2.4  # of a character, in nats; without this much credit for each, the shortest reading would win
OWN_SHARE = 0.3  # of the probability, for the lines that a model was fine-tuned on
DISCOUNT = 0.8
REMEMBERED = 50_000
# The language says nothing about which of these was printed.
FOLDING = str.maketrans("¬ſꝛ\u0364\u0304123456789„“”«»‚‘'", "-sr\u0308\u0303000000000" + '"""""’’’')
UNUSUAL = re.compile("[\u2e17\ue000-\uf8ff\ufb00-\ufb06]")  # the oblique hyphen, private use and ligatures


def folded(text: str) -> str:
    """As the table spells it. A fine-tuned model writes whatever its ground truth had."""
    if UNUSUAL.search(text):
        text = load_profile("ocrd-level2").apply(text)
    return normalize("NFD", text).translate(FOLDING)


class Ngrams:
    """A tree, stored level by level, whose paths spell n-grams backwards. It is not compressed, to load quickly.

    A node has a character and a cost. All but the deepest also have children, and a cost of backing off.
    """

    def __init__(self, path: Path) -> None:
        with np.load(path) as stored:
            self.codes = {chr(point): code for code, point in enumerate(stored["alphabet"].tolist(), 1)}
            self._characters = stored["characters"].tobytes()
            self._children = stored["children"].cumsum(dtype=np.uint32).data  # from how many each has to its first
            self._costs, self._backoffs = stored["costs"].tobytes(), stored["backoffs"].tobytes()

    def cost(self, text: str) -> float:
        """Of the last of at most ORDER characters, in nats."""
        nodes = self._endings(text)
        if not nodes:
            return USUAL_COST
        cost = self._costs[nodes[-1]]
        if len(nodes) < len(text):
            for context in self._endings(text[:-1])[len(nodes) - 1 :]:
                cost += self._backoffs[context]
        return cost * NATS

    def _endings(self, text: str) -> list[int]:
        """The nodes of the text's known endings, shortest first."""
        find, children, code = self._characters.find, self._children, self.codes.get
        nodes, node = [], 0
        for character in reversed(text):
            if (node := find(code(character, 0), children[node], children[node + 1])) < 0:
                break
            nodes.append(node)
        return nodes


class LanguageModel:
    """The table, mixed with what some lines of a book's own say."""

    def __init__(self, table: Ngrams, lines: Iterable[str] = ()) -> None:
        self._table = table
        self._followers: dict[str, Counter[str]] = defaultdict(Counter)
        for line in lines:
            text = EDGE + folded(line) + EDGE
            for end in range(1, len(text)):
                for start in range(max(0, end - ORDER + 1), end + 1):
                    self._followers[text[start:end]][text[end]] += 1
        self._totals = {context: counts.total() for context, counts in self._followers.items()}
        self._cost = lru_cache(REMEMBERED)(self._mixed_cost if self._followers else table.cost)

    def gain(self, before: str, text: str) -> float:
        """By how many nats `text` is likelier than usual after `before`. Both are folded."""
        whole = before + text
        ends = range(len(before) + 1, len(whole) + 1)
        return USUAL_COST * len(text) - sum([self._cost(whole[max(0, end - ORDER) : end]) for end in ends])

    def _mixed_cost(self, text: str) -> float:
        general = own = exp(-self._table.cost(text))
        for start in reversed(range(len(text))):
            if not (total := self._totals.get(text[start:-1])):
                break
            counts = self._followers[text[start:-1]]
            own = (max(0, counts[text[-1]] - DISCOUNT) + DISCOUNT * len(counts) * own) / total
        share = OWN_SHARE if text[-1] in self._table.codes else 1
        return -log(share * own + (1 - share) * general)


@cache
def built_in_table() -> Ngrams:
    return Ngrams(BUILT_IN_FOLDER / TABLE)
