"""Words by Unicode's word segmentation (UAX #29), with private-use characters as letters."""

import re
from collections.abc import Callable
from functools import cache, lru_cache

_LETTERS = (
    "A-Za-z\xc0-\xd6\xd8-\xf6\xf8-\u02af\u0391-\u03a1\u03a3-\u03f5\u0400-\u0481\u0620-\u064a\u0904-\u0939"
    "\u1e00-\u1eff\ua722-\ua787\ue000-\uf8ff\ufb00-\ufb06"
)
_MARKS = "\u0300-\u036f\u064b-\u065f\u093a-\u093c\u093e-\u094f"
_JOINING = "\"',.:;"  # between letters or digits, these may be part of a word
_SEPARATING = r"!#-&(-+\-/<-@\[-^`{-~"
_PUNCTUATION = re.sub(f"[{_JOINING}{_SEPARATING}]".encode(), b" ", bytes(range(256)))  # a table that blanks it out
# Most text is plain words between blanks and ASCII punctuation. This finds what needs Unicode's rules: any other
# character, a mark that follows no letter, and joining punctuation inside a token.
_SPECIAL = re.compile(
    f"[^0-9{_LETTERS}{_SEPARATING} ](?<![0-9{_LETTERS}{_MARKS}][{_MARKS}])"
    f"(?:(?<![{_JOINING}])|(?=[^{_JOINING}{_SEPARATING} ])(?<=[^ ].))[^ ]*"
)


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


@lru_cache(maxsize=1 << 16)
def _words_by_the_rules(token: str) -> list[str]:
    return _word_finder()(token)


def _plain_words(text: str) -> list[str]:
    """Bytes are translated several times as fast as a pattern replaces."""
    return text.encode().translate(_PUNCTUATION).decode().split()


def words(text: str) -> list[str]:
    """The words without punctuation. In scripts that use no blanks, such as Chinese and Thai, each letter is one."""
    text = text.replace("\n", " ")
    found: list[str] = []
    done = 0
    for special in _SPECIAL.finditer(text):
        start = text.rfind(" ", 0, special.start()) + 1
        if start > done + 1:
            found += _plain_words(text[done:start])
        done = special.end()
        found += _words_by_the_rules(text[start:done])
    return found + _plain_words(text[done:])
