"""LightGBM's text for a ranker. LightGBM trusts it: a malformed one ends the process, or never ends a prediction."""

from __future__ import annotations

import re
from collections.abc import Sequence

import numpy as np
from numpy import ndarray as Array

from ocrd_eval.correction.counts import ranges

_HEAD = "tree\nversion=v4\nnum_class=1\nnum_tree_per_iteration=1\nlabel_index=0\nobjective=binary sigmoid:1\n"
_FIELDS = ("split_feature", "threshold", "decision_type", "left_child", "right_child", "leaf_value")
_TREE = re.compile(
    r"num_cat=0\nsplit_feature=([0-9 ]*)\nsplit_gain=.*\nthreshold=([-+.0-9einf ]*)\ndecision_type=([0-9 ]*)\n"
    r"left_child=([-0-9 ]*)\nright_child=([-0-9 ]*)\nleaf_value=([-+.0-9e ]+)\n"
)
_BY_CATEGORY = 1  # a bit of the decision type; such a decision needs tables that our rankers lack
_LARGEST_LEAF = 1000


def checked_ranker(text: str, columns: int) -> str:
    """The same ranker, written anew from what has been checked. It must be for evidence of so many columns."""
    trees = _TREE.findall(text)
    if f"\nmax_feature_idx={columns - 1}\n" not in text or not 0 < len(trees) == text.count("\nTree="):
        raise ValueError("a ranker is not of this version's kind")
    leaves = _counted([tree[-1] for tree in trees])
    if not _are_sound(dict(zip(_FIELDS, zip(*trees, strict=True), strict=True)), leaves, columns):
        raise ValueError("a ranker has a broken tree")
    names = " ".join(f"column{number}" for number in range(columns))
    lines = [f"{_HEAD}max_feature_idx={columns - 1}\nfeature_names={names}\nfeature_infos={names}\n"]
    for number, tree in enumerate(trees):
        lines += [f"Tree={number}\nnum_leaves={leaves[number]}\nnum_cat=0", *map("{}={}".format, _FIELDS, tree), ""]
    return "\n".join([*lines, "end of trees\n"])


def _are_sound(fields: dict[str, Sequence[str]], leaves: Array, columns: int) -> bool:
    """Each field has a line for each tree. A child is a later node, or the complement of a leaf's number."""
    if any((_counted(fields[name]) != leaves - 1).any() for name in _FIELDS[:-1]):
        return False
    trees, nodes = ranges(np.zeros_like(leaves), leaves - 1)
    children = np.array([_numbers(fields[side], int) for side in ("left_child", "right_child")])
    leads_on = np.where(children < 0, ~children < leaves[trees], (nodes < children) & (children < leaves[trees] - 1))
    return bool(
        leads_on.all()
        and (_numbers(fields["split_feature"], int) < columns).all()
        and not (_numbers(fields["decision_type"], np.int8) & _BY_CATEGORY).any()
        and (abs(_numbers(fields["leaf_value"], float)) <= _LARGEST_LEAF).all()
        and len(_numbers(fields["threshold"], float)) == len(nodes)
    )


def _counted(lines: Sequence[str]) -> Array:
    return np.array([line.count(" ") + 1 if line else 0 for line in lines])


def _numbers(lines: Sequence[str], kind: type) -> Array:
    joined = " ".join(filter(None, lines))
    return np.array(joined.split(" ") if joined else [], kind)
