"""Profiles, one of which extends another."""

import json

import tomli

from ocrd_eval.normalization import load_profile, loading, rules

WORDS = r"""( ) (?: (?i) (?x) (?r) (?V1) (?R) (?1) (?<x> (?<= (?! [ ] [^ { } {9} {999} {2,} {e<=2} * + ? | ^ $ . # \ \1
\g<0> \g<x> \X \K \b \p{L} \N{SPACE} \ud800 \x00 (*SKIP) mine.toml base.toml search NFD NFKC none upper""".split()
TEXT = "Waſ⸗\nſer,  a\u0364 ﬁ 12\r\n„Jch“ aab"


def seeds():
    base = {"format": 1, "form": "NFD", "blanks": "keep", "rule": [{"pattern": "(?<x>a+)b{1}", "with": "\\g<x>"}]}
    replacing = {"name": "n", "replace": {"ſ": "s", "a": "aa"}, "after": "\\w", "before": ".", "form": "NFC"}
    steps = [replacing, {"use": "base.toml"}, {"case": "fold", "repeat": True}]
    yield {"mine": {"extends": ["base.toml"], "rule": steps}, "base": base}
    for name in "isri", "dehyphenate", "diacritics", "search", "poleval", "umlauts":
        yield {"mine": tomli.loads((loading.SHIPPED / f"{name}.toml").read_text("utf-8")), "base": base}


def files(tree):
    return {f"{name}.toml": "\n".join(assignments(tree[name])).encode() for name in ("mine", "base")}


def assignments(table):
    return [f"{toml(key)} = {toml(value)}" for key, value in table.items()]


def toml(value):
    if isinstance(value, dict):
        return "{" + ", ".join(assignments(value)) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(toml, value)) + "]"
    return json.dumps(value, ensure_ascii=False)


def use(folder):
    rules.MAX_SECONDS = 0.2
    profile = load_profile(folder / "mine.toml")
    (profile.hash + profile.apply(TEXT) + profile.apply("")).encode()
