"""Figures and characters as people read them."""

import unicodedata

from ocrd_eval.evaluation.notes import NOT_DEFINED as NOT_DEFINED
from ocrd_eval.evaluation.notes import counted as counted
from ocrd_eval.evaluation.notes import percent as percent

SIGNS = {" ": "␣", "\n": "⏎", "\t": "⇥"}


def points(difference: float | None) -> str:
    return NOT_DEFINED if difference is None else f"{100 * difference:+.2f}"


def p_value(p: float | None) -> str:
    return NOT_DEFINED if p is None else "<0.001" if p < 0.001 else f"{p:.3f}"


def is_unseen(character: str) -> bool:
    """Private use, controls and unusual blanks, which fonts show as a box or not at all."""
    return unicodedata.category(character)[0] in "CZ" and character not in SIGNS


def visible(text: str) -> str:
    shown = "".join(SIGNS.get(c) or (f"<U+{ord(c):04X}>" if is_unseen(c) else c) for c in text)
    return "◌" + shown if text and unicodedata.category(text[0])[0] == "M" else shown


def character_name(character: str) -> str:
    fallback = {"Co": "PRIVATE USE", "Cc": "LINE END" if character == "\n" else "CONTROL"}
    name = unicodedata.name(character, fallback.get(unicodedata.category(character), ""))
    return f"U+{ord(character):04X} {name.lower()}"
