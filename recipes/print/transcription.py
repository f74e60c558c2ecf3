"""One way of writing for all corpora: OCR-D's level 2, with accents as code points of their own."""

from __future__ import annotations

import re
import string
import unicodedata

from ocrd_eval.normalization import load_profile

MARKS = "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0313\u0314\u0327\u0328\u0342\u0345"
LETTERS_ABOVE = "\u0363\u0364\u0365\u0366\u036c\u033e\u1dd1\u1de4"
ALPHABET = (
    f" {string.ascii_letters}{string.digits}ſßꝛæÆœŒøØłŁđĐðþÞʒ"
    f"{MARKS}{LETTERS_ABOVE}⁊ꝑꝓꝗꝙꝯꝰꝝꝫꝭꝟꝶħↄ"
    ".,:;!?¡¿-—'\"„“”‚‘’«»()[]/&*†§¶%+=×°·_|<>#@$£€☞‹›{}•©℔"
    "⁰¹²³⁴⁵⁶⁷⁸⁹½¼¾⅓⅔⅛⅜⅝⅞ªº"
    "αβγδεζηθικλμνξοπρσςτυφχψωΑΒΓΔΕΖΗΘΙΚΛΜΝΞΟΠΡΣΤΥΦΧΨΩ"
)
CHARSET = ["", *ALPHABET]
_SAME = str.maketrans(
    dict(zip("¬\u00ad‐‑⸗–―ʼ᾽⁋ϑϰϖϕϱ⹎ˢᵉᵐʳⁱᵗᵒ✝\t\u00a0ı", "-----——’’¶θκπφρ/semrito†  i", strict=True))
    | {"…": "...", "ϛ": "στ", "ĳ": "ij"}
)
_LEVEL_2 = load_profile("ocrd-level2")
_LATE_FRAKTUR = {"archiscribe", "fraktur19", "structure"}  # one sort serves as I and J, and readers expect "Ich"
_HYPHENS = {"fraktur19": "—", "boccace": "“"}  # what these transcribers wrote for the hyphen at a line's end


def level_2(text: str, corpus: str = "") -> str:
    text = unicodedata.normalize("NFD", _LEVEL_2.apply(text)).translate(_SAME)
    if hyphen := _HYPHENS.get(corpus):
        text = re.sub(rf"(?<=\S){hyphen}$", "-", text)
    if corpus in _LATE_FRAKTUR:
        text = re.sub("J(?=[b-df-hk-np-tv-zſ])", "I", text)
    text = text.replace("qꝫ", "q;")
    text = re.sub(r"(?<=\w)'|'(?=\w)", "’", text)
    return re.sub(r" (?=[,;:!?])|(?<=\w) (?=/|\.(?! ?\.))", "", " ".join(text.split()))


def is_writable(text: str) -> bool:
    return bool(text) and set(text) <= set(ALPHABET)
