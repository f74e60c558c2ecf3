"""Finding fonts through fontconfig, and the characters that they have."""

from __future__ import annotations

import shutil
import subprocess
import unicodedata
from functools import cache
from pathlib import Path
from typing import NamedTuple

from ocrd_eval.errors import InputError

DEFAULT_FAMILY = "serif"
_FIELDS = "--format=%{family}\t%{file}\t%{index}\t%{charset}\n"


class Font(NamedTuple):
    families: tuple[str, ...]
    file: str
    face: int
    characters: frozenset[int]

    def has(self, text: str) -> bool:
        """Joiners and other invisible signs need no glyph."""
        return all(ord(sign) in self.characters or unicodedata.category(sign) == "Cf" for sign in text)


def find_font(name: str) -> Font:
    """`name` is a file, a family such as `Noto Serif`, or fontconfig's `Noto Serif:bold`."""
    if Path(name).is_file():
        if font := _ask("fc-query", name):
            return font
        raise InputError(f"{name} is not a font file. Give a TrueType or OpenType font.")
    family = name.partition(":")[0].casefold()
    font = _ask("fc-match", name.replace("-", r"\-"))
    if font and (family == DEFAULT_FAMILY or family in map(str.casefold, font.families)):
        return font
    raise InputError(f"There is no font {name!r}. Give a font file, or a name that `fc-list : family` shows.")


def font_with(text: str) -> Font | None:
    """Any installed font that has these characters."""
    codes = " ".join(f"{ord(sign):x}" for sign in text if unicodedata.category(sign) != "Cf")
    font = _ask("fc-match", f"{DEFAULT_FAMILY}:scalable=true:color=false:charset={codes}")
    return font if font and font.has(text) else None


@cache
def _ask(program: str, subject: str) -> Font | None:
    if not shutil.which(program):
        raise InputError(f"Finding fonts needs the program {program}. On Debian and Ubuntu: apt install fontconfig")
    answer = subprocess.run([program, _FIELDS, "--", subject], capture_output=True, text=True).stdout
    if not answer:
        return None
    families, file, face, charset = answer.partition("\n")[0].split("\t")
    spans = ([int(code, 16) for code in span.split("-")] for span in charset.split())
    characters = frozenset(code for span in spans for code in range(span[0], span[-1] + 1))
    return Font(tuple(families.split(",")), file, int(face), characters)
