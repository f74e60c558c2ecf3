"""Figures and characters as people read them."""

import unicodedata

NOT_DEFINED = "–"
SIGNS = {" ": "␣", "\n": "⏎", "\t": "⇥"}


def percent(rate: float | None, digits: int = 2) -> str:
    """A rate that is not quite 0 or 100% is never shown as that."""
    if rate is None:
        return NOT_DEFINED
    while digits < 6 and rate not in (0, 1) and round(100 * rate, digits) in (0, 100):
        digits += 1
    return f"{100 * rate:.{digits}f}%"


def points(difference: float | None) -> str:
    return NOT_DEFINED if difference is None else f"{100 * difference:+.2f}"


def p_value(p: float | None) -> str:
    return NOT_DEFINED if p is None else "<0.001" if p < 0.001 else f"{p:.3f}"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}" + "s" * (number != 1)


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
