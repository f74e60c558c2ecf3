"""PAGE's names for kinds of regions and for languages, and what other formats and editors call them."""

import re
from functools import lru_cache

REGION_KINDS = frozenset(
    "paragraph heading caption header footer page-number drop-capital credit floating signature-mark catch-word "
    "marginalia footnote footnote-continued endnote TOC-entry list-label other".split()
)

# SegmOnto's labels less "Zone", with or without their subtype, and eScriptorium's defaults.
_TEXT_LABELS = {
    "paragraph": "main text",
    "heading": "title titlepage main:head",
    "header": "runningtitle",
    "page-number": "numbering",
    "drop-capital": "dropcapital",
    "signature-mark": "quiremarks signature",
    "catch-word": "quiremarks:catchword quiremarks:catchwords",
    "marginalia": "margintext margin commentary",
    "footnote": "margintext:footnote margintext:footnotes",
    "caption": "graphic:head graphic:figdesc figure:head figure:figdesc",
}
_ZONE_LABELS = {
    "Image": "image illustration figure picture photo photograph",
    "Graphic": "graphic decoration stamp seal",
    "Noise": "noise damage digitizationartefact",
    "Maths": "maths formula",
    **{kind: kind.lower() for kind in "Table Separator Music Map Chart Chem Advert LineDrawing Unknown".split()},
}
_REGION_KIND = {label: kind for kind, labels in _TEXT_LABELS.items() for label in labels.split()}
_ZONE_KIND = {label: kind for kind, labels in _ZONE_LABELS.items() for label in labels.split()}
_LABEL = re.compile(r"([a-z]+?)(?:zone|region)?(?:[:-]([a-z]+))?(?:#\d+)?")

_LANGUAGE_CODES = dict(
    entry.split(":")
    for entry in (
        "Abkhaz:ab, Afar:aa, Afrikaans:af, Akan:ak, Albanian:sq, Amharic:am, Arabic:ar, Aragonese:an, Armenian:hy, "
        "Assamese:as, Avaric:av, Avestan:ae, Aymara:ay, Azerbaijani:az, Bambara:bm, Bashkir:ba, Basque:eu, "
        "Belarusian:be, Bengali:bn, Bihari:bh, Bislama:bi, Bosnian:bs, Breton:br, Bulgarian:bg, Burmese:my, "
        "Cambodian:km, Cantonese:yue, Catalan:ca, Chamorro:ch, Chechen:ce, Chichewa:ny, Chinese:zh, Chuvash:cv, "
        "Cornish:kw, Corsican:co, Cree:cr, Croatian:hr, Czech:cs, Danish:da, Divehi:dv, Dutch:nl, Dzongkha:dz, "
        "English:en, Esperanto:eo, Estonian:et, Ewe:ee, Faroese:fo, Fijian:fj, Finnish:fi, French:fr, Fula:ff, "
        "Gaelic:gd, Galician:gl, Ganda:lg, Georgian:ka, German:de, Greek:el, Guaraní:gn, Gujarati:gu, Haitian:ht, "
        "Hausa:ha, Hebrew:he, Herero:hz, Hindi:hi, Hiri Motu:ho, Hungarian:hu, Icelandic:is, Ido:io, Igbo:ig, "
        "Indonesian:id, Interlingua:ia, Interlingue:ie, Inuktitut:iu, Inupiaq:ik, Irish:ga, Italian:it, Japanese:ja, "
        "Javanese:jv, Kalaallisut:kl, Kannada:kn, Kanuri:kr, Kashmiri:ks, Kazakh:kk, Khmer:km, Kikuyu:ki, "
        "Kinyarwanda:rw, Kirundi:rn, Komi:kv, Kongo:kg, Korean:ko, Kurdish:ku, Kwanyama:kj, Kyrgyz:ky, Lao:lo, "
        "Latin:la, Latvian:lv, Limburgish:li, Lingala:ln, Lithuanian:lt, Luba-Katanga:lu, Luxembourgish:lb, "
        "Macedonian:mk, Malagasy:mg, Malay:ms, Malayalam:ml, Maltese:mt, Manx:gv, Māori:mi, Marathi:mr, "
        "Marshallese:mh, Mongolian:mn, Nauru:na, Navajo:nv, Ndonga:ng, Nepali:ne, North Ndebele:nd, Northern Sami:se, "
        "Norwegian:no, Norwegian Bokmål:nb, Norwegian Nynorsk:nn, Nuosu:ii, Occitan:oc, Ojibwe:oj, "
        "Old Church Slavonic:cu, Oriya:or, Oromo:om, Ossetian:os, Pāli:pi, Panjabi:pa, Pashto:ps, Persian:fa, "
        "Polish:pl, Portuguese:pt, Punjabi:pa, Quechua:qu, Romanian:ro, Romansh:rm, Russian:ru, Samoan:sm, Sango:sg, "
        "Sanskrit:sa, Sardinian:sc, Serbian:sr, Shona:sn, Sindhi:sd, Sinhala:si, Slovak:sk, Slovene:sl, Somali:so, "
        "South Ndebele:nr, Southern Sotho:st, Spanish:es, Sundanese:su, Swahili:sw, Swati:ss, Swedish:sv, Tagalog:tl, "
        "Tahitian:ty, Tajik:tg, Tamil:ta, Tatar:tt, Telugu:te, Thai:th, Tibetan:bo, Tigrinya:ti, Tonga:to, Tsonga:ts, "
        "Tswana:tn, Turkish:tr, Turkmen:tk, Twi:tw, Uighur:ug, Ukrainian:uk, Urdu:ur, Uzbek:uz, Venda:ve, "
        "Vietnamese:vi, Volapük:vo, Walloon:wa, Welsh:cy, Western Frisian:fy, Wolof:wo, Xhosa:xh, Yiddish:yi, "
        "Yoruba:yo, Zhuang:za, Zulu:zu"
    ).split(", ")
)
_LANGUAGE_NAMES = {code: name for name, code in _LANGUAGE_CODES.items()}
_LANGUAGE_TAG = re.compile(r"[a-z]{2,3}(?:-[A-Za-z0-9]{1,8})*")


@lru_cache(maxsize=256)
def region_kind(label: str) -> str:
    """PAGE's type for a label such as MarginTextZone:note. A label that it has no type for stays."""
    return label if label in REGION_KINDS else _looked_up(label, _REGION_KIND) or label


@lru_cache(maxsize=256)
def zone_kind(label: str) -> str:
    """For the label of something that is not running text, such as GraphicZone; else nothing."""
    return _looked_up(label, _ZONE_KIND)


def _looked_up(label: str, kinds: dict[str, str]) -> str:
    parts = _LABEL.fullmatch(label.lower())
    return kinds.get(f"{parts[1]}:{parts[2]}") or kinds.get(parts[1], "") if parts else ""


def language_code(language: str) -> str:
    """The BCP 47 tag of a language that is given by its tag or by PAGE's name, or nothing."""
    return language if _LANGUAGE_TAG.fullmatch(language) else _LANGUAGE_CODES.get(language, "")


def language_name(language: str) -> str:
    """PAGE's name of a language that is given by its tag or by that name, or nothing."""
    return language if language in _LANGUAGE_CODES else _LANGUAGE_NAMES.get(language.partition("-")[0], "")
