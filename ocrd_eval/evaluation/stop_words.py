"""Words that a search ignores."""

from pathlib import Path

from ocrd_eval.formats import read_text
from ocrd_eval.normalization import Profile

# Articles and the commonest conjunctions, prepositions and auxiliaries of English, German, French, Latin and Polish
COMMON = """
a an and are as at be but by for from he in is it not of on or that the this to was were which with
als am auch auf aus bei das daß dem den der des die ein eine einem einen einer er es für im ist mit nicht oder sich
sie so und vnd vnnd von wie zu
à au aux ce dans de du elle en est et il la le les ne par pas pour que qui se sur un une
ab ac ad atque aut cum ex non per quae quam quod sed sunt ut
ale do i jak jest na nie o od po się w z za że
"""


def load_stop_words(path: str | Path | None, profile: Profile) -> frozenset[str]:
    """Without case, and as the profile spells them."""
    listed = read_text(path) if path else COMMON
    return frozenset(profile.apply(word).casefold() for word in listed.split())
