"""A profile: settings, and rules that run in order."""

import re
import unicodedata
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Literal

from ocrd_eval.files import digest
from ocrd_eval.normalization.rules import Form, Rule

_WORDS_KEPT = 30_000  # about the vocabulary of a book; a long run must not keep every word

_CONTROLS = "\ufeff\u061c\u200e\u200f\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069"
_LINE_ENDS = "\r\x85\u2028\u2029"
_BLANKS = "\t\v\f\x1c-\x1f\xa0\u1680\u2000-\u200a\u202f\u205f\u3000"
_UNUSUAL = re.compile(f"[{_CONTROLS}{_LINE_ENDS}{_BLANKS}]")
_PLAIN = str.maketrans(_LINE_ENDS, "\n" * len(_LINE_ENDS), _CONTROLS)


@dataclass(frozen=True)
class Profile:
    name: str = "default"
    rules: tuple[Rule, ...] = ()
    form: Form | Literal["none"] = "NFC"
    blanks: Literal["collapse", "keep"] = "collapse"
    unit: Literal["grapheme", "codepoint"] = "grapheme"
    words: Literal["unicode", "blanks"] = "unicode"
    wildcards: str = ""  # in the truth, each stands for any one character or none
    files: tuple[Path, ...] = field(default=(), compare=False)  # that it was read from

    def apply(self, text: str) -> str:
        text = original = self._tidy(text)
        for rule in self.rules:
            changed = rule.apply(text)
            if changed != text:
                rule.check_growth(original, changed)
                text = self._in_form(changed) if rule.only_prints else self._tidy(changed)
        return text

    @cached_property
    def respell(self) -> Callable[[str], str]:
        """As `apply`, for words and glyphs, which come again and again."""
        return lru_cache(_WORDS_KEPT)(self.apply)

    def with_rules(self, rules: Iterable[Rule]) -> "Profile":
        return replace(self, rules=tuple(rules))

    @cached_property
    def hash(self) -> str:
        """Follows what the profile does, not its names, comments or files."""
        settings = (self.form, self.blanks, self.unit, self.words, self.wildcards)
        return digest(*settings, *(rule.definition for rule in self.rules))

    def _in_form(self, text: str) -> str:
        return text if self.form == "none" else unicodedata.normalize(self.form, text)

    def _tidy(self, text: str) -> str:
        """Every rule sees, and every result is, text in this state."""
        unusual = _UNUSUAL.search(text)
        if unusual:
            text = text.replace("\r\n", "\n").translate(_PLAIN)
        text = self._in_form(text)
        if self.blanks == "keep":
            return text
        text = text.strip(" \n")
        if unusual or "  " in text.replace("\n", " "):
            return "\n".join(filter(None, [" ".join(line.split()) for line in text.split("\n")]))
        return text
