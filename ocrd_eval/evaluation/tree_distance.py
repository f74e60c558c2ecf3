"""TEDS, the similarity of two tables by the edit distance of their trees (Zhong, ShafieiBavani and Jimeno Yepes)."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cdist

MAX_NODE_PAIRS = 9_000_000  # two tables of about 2,700 cells; bounds time and memory
DIGITS = 9  # later ones are the rounding errors of the sums


class Node(NamedTuple):
    label: Hashable  # a tag, and for a cell its spans
    content: Sequence[str] = ""
    children: Sequence[Node] = ()
    size: int = 1  # what it adds to the size of its table


def teds(truth: Node, found: Node) -> float | None:
    """As in the authors' code, the roots do not count towards the size. None past the limit."""
    first, second = _Tree(truth), _Tree(found)
    if truth == found:
        return 1.0
    if len(first.nodes) * len(second.nodes) > MAX_NODE_PAIRS:
        return None
    size = max(sum(node.size for node in tree.nodes[:-1]) for tree in (first, second))
    return max(0.0, round(1 - _distance(first, second) / size, DIGITS))


class _Tree:
    """Its nodes with children first. A key root is the root, or a node that has a sibling on its left."""

    def __init__(self, root: Node) -> None:
        self.nodes: list[Node] = []
        self.leftmost: list[int] = []  # the first leaf below each node
        self.key_roots: dict[int, list[int]] = {}  # by height, so that none lies within another of its list
        self._add(root, is_key=True)

    def _add(self, node: Node, is_key: bool) -> int:
        first = len(self.nodes)
        height = max([self._add(child, at > 0) + 1 for at, child in enumerate(node.children)], default=0)
        if is_key:
            self.key_roots.setdefault(height, []).append(len(self.nodes))
        self.nodes.append(node)
        self.leftmost.append(first)
        return height


class _Forests:
    """The subtrees of some key roots side by side, each with a column for the empty forest and one for each node."""

    def __init__(self, tree: _Tree, roots: list[int], gap: int) -> None:
        columns = [
            (max(node, 0), node - first + 1, tree.leftmost[node] - node - 1, gap * place)
            for place, root in enumerate(roots)
            for first in [tree.leftmost[root]]
            for node in range(first - 1, root + 1)
        ]
        self.node, self.size, back, steps = np.array(columns).T
        self.empty = self.size == 0
        self.before = np.where(self.empty, 0, np.arange(len(columns)) + back)  # the column before a node's subtree
        self.whole = np.flatnonzero(~self.empty & (self.size + back == 0))  # the columns that are one subtree
        self.ramp = self.size + steps  # its steps keep a running minimum from crossing to the next subtree


def _distance(first: _Tree, second: _Tree) -> float:
    """Zhang and Shasha's algorithm, with each row of its tables computed for many subtrees at once."""
    renaming = _renaming_costs(first.nodes, second.nodes)
    between = np.zeros_like(renaming)  # subtrees
    gap = 2 * (len(first.nodes) + len(second.nodes))
    groups = [_Forests(second, roots, gap) for _, roots in sorted(second.key_roots.items())]
    for root in sorted(root for roots in first.key_roots.values() for root in roots):
        start = first.leftmost[root]
        for forests in groups:
            rows, whole = [forests.size.astype(float)], forests.whole
            for node in range(start, root + 1):
                matched = rows[first.leftmost[node] - start][forests.before] + between[node, forests.node]
                if is_subtree := first.leftmost[node] == start:
                    matched[whole] = rows[-1][whole - 1] + renaming[node, forests.node[whole]]
                matched[forests.empty] = np.inf
                rows.append(np.minimum.accumulate(np.minimum(matched, rows[-1] + 1) - forests.ramp) + forests.ramp)
                if is_subtree:
                    between[node, forests.node[whole]] = rows[-1][whole]
    return float(between[-1, -1])


def _renaming_costs(first: list[Node], second: list[Node]) -> NDArray[np.float64]:
    contents = ([node.content for node in nodes] for nodes in (first, second))
    costs = cdist(*contents, scorer=Levenshtein.normalized_distance, dtype=np.float64)
    numbers: dict[Hashable, int] = {}
    ours, theirs = ([numbers.setdefault(node.label, len(numbers)) for node in nodes] for nodes in (first, second))
    costs[np.not_equal.outer(ours, theirs)] = 1
    return costs
