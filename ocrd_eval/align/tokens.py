"""Words by Unicode's word segmentation (UAX #29), with private-use characters as letters."""

import re
from collections.abc import Callable
from functools import cache
from itertools import chain

_LETTERS = (
    "A-Za-z\xc0-\xd6\xd8-\xf6\xf8-\u02af\u0391-\u03a1\u03a3-\u03f5\u0400-\u0481\u0620-\u064a\u0904-\u0939"
    "\u1e00-\u1eff\ua722-\ua787\ue000-\uf8ff\ufb00-\ufb06"
)
_MARKS = "\u0300-\u036f\u064b-\u065f\u093a-\u093c\u093e-\u094f"
_PUNCTUATION = r"!-/:-@\[-^`{-~«»¶§\u060c\u0964\u2010-\u2023\u2e17"
# Most tokens are one word with punctuation around it, and need none of the rules below.
_PLAIN = re.compile(f"[{_PUNCTUATION}]*([0-9{_LETTERS}][0-9{_LETTERS}{_MARKS}]*)[{_PUNCTUATION}]*")


@cache
def _word_finder() -> Callable[[str], list[str]]:
    import regex

    def one_of(*classes: str, more: str = "") -> str:
        return "[" + "".join(rf"\p{{WB={name}}}" for name in classes) + more + "]"

    marks = one_of("Extend", "Format", "ZWJ") + "*+"
    letter = one_of("ALetter", "Hebrew_Letter", more=r"\p{Co}")
    hebrew, digit = one_of("Hebrew_Letter"), one_of("Numeric")
    in_letters = one_of("MidLetter", "MidNumLet", "Single_Quote")
    in_number = one_of("MidNum", "MidNumLet", "Single_Quote")
    connectors = f"(?:{one_of('ExtendNumLet')}{marks})++"
    alphanumeric = (
        f'{hebrew}{marks}"{marks}(?={hebrew})'
        f"|{letter}{marks}(?:{in_letters}{marks}(?={letter}))?"
        f"|{digit}{marks}(?:{in_number}{marks}(?={digit}))?"
    )
    stem = f"(?:(?:{alphanumeric})++|(?:{one_of('Katakana')}{marks})++)"
    word = f"(?:{connectors}(*SKIP))?{stem}(?:{connectors}{stem}?)*(?:(?<={hebrew}{marks})'{marks})?"
    return regex.compile(rf"{word}|[\p{{L}}\p{{N}}]{marks}").findall


class _WordsOfToken(dict[str, tuple[str, ...]]):
    """Remembers the words in each token between spaces, as running text repeats them."""

    LIMIT = 1 << 16

    def __missing__(self, token: str) -> tuple[str, ...]:
        if len(self) > self.LIMIT:
            self.clear()
        plain = _PLAIN.fullmatch(token)
        found = self[token] = plain.groups() if plain else tuple(_word_finder()(token))
        return found


_words_of = _WordsOfToken({"": ()}).__getitem__


def words(text: str) -> list[str]:
    """The words without punctuation. In scripts that use no blanks, such as Chinese and Thai, each letter is one."""
    return list(chain.from_iterable(map(_words_of, text.replace("\n", " ").split(" "))))
