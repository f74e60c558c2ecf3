"""Text without images, for the rendered lines and the language model."""

from __future__ import annotations

import json
import re
import string
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from itertools import accumulate
from pathlib import Path
from random import Random
from unicodedata import normalize

import wordfreq
from transcription import is_writable, level_2

from ocrd_eval.errors import InputError
from ocrd_eval.formats import read_text

HALLE = "ulb-sachsen-anhalt+ulb-groundtruth-eval-odem-"
TRANSCRIPTS = {
    "german": (HALLE + "ger", "data/**/urn*.xml"),
    "latin": (HALLE + "lat", "data/**/urn*.xml"),
    "mixed": (HALLE + "other", "data/**/urn*.xml"),
    "early": ("UB-Mannheim+digi-gt", "*/*.xml"),
    "newspaper": ("UB-Mannheim+reichsanzeiger-gt", "data/reichsanzeiger-1820-1939/**/*.xml"),
}
# Those of wordfreq, with their weights.
LANGUAGES = {
    "es": 6, "en": 4, "nl": 3, "it": 3, "pl": 3, "cs": 3, "fr": 2, "de": 2, "pt": 2, "hu": 2, "sv": 2, "da": 1.5,
    "nb": 0.5, "fi": 1, "ca": 0.5, "sk": 0.7, "sl": 0.5, "sh": 0.7, "is": 0.5, "ro": 0.5,
}  # fmt: skip
VOCABULARY = 40_000
QUOTES = ["„“", "„“", "“”", "“”", "«»", "»«", '""', "‘’", "‚‘", "„”", "()", "()", "()", "()", "[]", "‹›"]
# How the early printers saved room, as patterns for decomposed text.
ABBREVIATIONS = [
    (r"\b(et|und|vnd|y)\b", "⁊"), (r"\bet\b", "&"), (r"p[ae]r", "ꝑ"), (r"pro", "ꝓ"), (r"pr(ae|æ|e)", "p\u0304"),
    (r"\bco[nm](?=\w)", "ꝯ"), (r"(?<=\w\w)us\b", "ꝰ"), (r"(?<=\w)que\b", "q;"), (r"(?<=b)us\b", "ꝫ"),
    (r"\bque\b", "q\u0303"), (r"\bquod\b", "ꝙ"), (r"qui", "ꝗ"), (r"qui", "q\u0365"), (r"quo", "q\u0366"),
    (r"qua", "q\u0363"), (r"(?<=[ao])rum\b", "ꝝ"), (r"(?<=[aeu])m\b", "ꝫ"), (r"(?<=t)ur\b", "\u1dd1"),
    (r"(?<=[dtuv])er", "\u033e"), (r"(?<=[aeiou])[mn](?![aeiouy\u0300-\u036f])", "\u0303"),
    (r"(?<=[aeiou])[mn](?![aeiouy\u0300-\u036f])", "\u0304"), (r"(?<=n)[nd]\b", "\u0303"), (r"(?<=m)m", "\u0304"),
    (r"ae|æ", "e\u0328"), (r"ae|æ", "e"), (r"(?<=\w)v", "u"), (r"\bu(?=\w)", "v"), (r"j", "i"), (r"(?<=i)i\b", "j"),
    (r"(?<=[bcdfghlmnrtz])u(?=[bcdfghlmnrt ])", "u\u030a"), (r"z(?=[aou])", "c\u0327"), (r",", "/"),
]  # fmt: skip


def transcripts(clones: Path, store: Path) -> dict[str, list[str]]:
    """The lines of each, which are kept in `store`."""
    if not store.exists():
        found = {name: list(_lines(clones / folder, files)) for name, (folder, files) in TRANSCRIPTS.items()}
        store.write_text(json.dumps(found, ensure_ascii=False), encoding="utf-8")
    return json.loads(store.read_text(encoding="utf-8"))


def _lines(folder: Path, files: str) -> Iterator[str]:
    for path in sorted(folder.glob(files)):
        try:
            yield from filter(is_writable, map(level_2, read_text(path).splitlines()))
        except InputError as error:
            print("left out:", error)


@cache
def vocabulary(language: str, power: float) -> tuple[list[str], list[float]]:
    """Words, and the running sum of their frequencies to that power."""
    frequencies = list(wordfreq.get_frequency_dict(language, "small").items())[:VOCABULARY]
    words = [(normalize("NFD", word.replace("'", "’")), share) for word, share in frequencies]
    words = [(word, share) for word, share in words if is_writable(word) and not re.search(r"[\d.]", word)]
    return [word for word, _ in words], list(accumulate(share**power for _, share in words))


def prose(language: str, count: int, chance: Random, power: float = 0.8) -> str:
    """So many words, by their frequency, with capitals and punctuation."""
    words, weights = vocabulary(language, power)
    parts = [""]
    for word in chance.choices(words, cum_weights=weights, k=count):
        if parts[-1].endswith((".", "!", "?")) or chance.random() < (0.3 if language == "de" else 0.1):
            word = word.capitalize()
        if language == "es" and chance.random() < 0.02:
            word = chance.choice("¿¡") + word.capitalize()
        if chance.random() < 0.025:
            word = word.join(chance.choice(QUOTES))
        if chance.random() < 0.18:
            word += chance.choice([*",,,,,,,,,,....;;::!?", " —", ".—"])
        parts.append(word)
    return " ".join(parts[1:])


@cache
def _words_by_letter() -> list[list[str]]:
    """For each letter outside ASCII that a language really uses, its words."""
    found = defaultdict(list)
    for language in LANGUAGES:
        for word in vocabulary(language, 0.8)[0][:8000]:
            for letter in () if word.isascii() else set(normalize("NFC", word)):
                found[letter].append(word)
    return [found[letter] for letter in sorted(found) if not letter.isascii() and len(found[letter]) >= 8]


def rare_word(chance: Random) -> str:
    """With an accent or a sign that prose has too seldom to learn it from, or a code that no language predicts."""
    if (kind := chance.random()) < 0.17:
        number, sign = str(chance.randrange(300)), chance.choice("++=×<>%°€€£$§#@&*†©_|!?[]{}•/")
        return chance.choice([sign + number, number + sign, f"{number} {sign}"])
    if kind < 0.25:
        return "".join(chance.choices(string.ascii_letters + 3 * string.digits, k=chance.randint(2, 6)))
    word = chance.choice(chance.choice(_words_by_letter()))
    word = chance.choice([word, word, word, word.capitalize(), word.upper()])
    return word + chance.choice(["", "", "", "", "", ",", ".", "!", ";"])


def figure(chance: Random) -> str:
    """A number, a date, a price, a reference or a sign."""
    number = str(chance.randrange(10 ** chance.randint(1, 4)))
    other, small = f"{chance.randrange(1000):03}", str(chance.randint(1, 31))
    roman = "".join(chance.choice(place.split(" ")) for place in ("   M MD", "    C CC D", "  X XX XL L LX"))
    roman += chance.choice(["I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX", "X"])
    forms = [number] * 5 + [
        str(chance.randint(1450, 1999)), f"{number}.", f"{small}.", f"{number},", f"{small},{other[1:]}",
        f"{small}.{other}", f"{small} {other}", f"{number}—{other}", f"{small}-{number}", f"({number})", f"{small})",
        f"[{number}]", f"§ {small}.", f"{small}%", f"{small}°", small + chance.choice("½½¼¾⅓⅔⅛⅜⅝⅞"), f"{number}.—",
        f"{roman}.", roman, f"{roman.lower()}.", f"{small}/{number}", chance.choice("$£€#") + number, "*)", "**)",
        small + chance.choice("ªº"), f"{small} {chance.choice('+=×<>')} {number}", "&c.", "ꝛc.", "&", "—",
        chance.choice(["„", "„ „", '"', f"{small} %", "Nr.", "No.", "fl.", "kr.", "Fr.", "M."]),
        chance.choice("†*¶☞|•©℔@_·{}"), chance.choice("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefpqv") + ".",
    ]  # fmt: skip
    return chance.choice(forms)


def cell(chance: Random) -> str:
    """An entry in a column of numbers: with a sign, a rate of interest, or a ditto mark."""
    whole, part = str(chance.randrange(10 ** chance.randint(1, 3))), str(chance.randrange(10 ** chance.randint(1, 2)))
    number = chance.choice([whole, whole, f"{whole},{part}", f"{whole}.{part}", whole + chance.choice("½¼¾")])
    sign = chance.choice("++++———-") + chance.choice(["", " ", " "])
    forms = [sign + number] * 4 + [f"{sign}{number}°", f"{number}%", f"{number}%", f"{number} %", f"{whole}.—", number]
    return chance.choice([*forms, chance.choice('„"—+')])


def with_long_s(text: str) -> str:
    return re.sub(r"s(?=[a-zæœ])(?![fbk])", "ſ", text)


def abbreviated(text: str, chance: Random) -> str:
    share = chance.choice([0.1, 0.4, 0.8])
    for pattern, short in chance.sample(ABBREVIATIONS, len(ABBREVIATIONS)):
        text = re.sub(pattern, lambda match, short=short: short if chance.random() < share else match[0], text)
    return text
