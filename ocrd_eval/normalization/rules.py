"""The kinds of rule, built from their tables in a profile."""

import re
import unicodedata
from collections.abc import Callable
from functools import partial
from math import prod
from typing import Any, Literal, NamedTuple

from ocrd_eval.errors import InputError

Form = Literal["NFC", "NFD", "NFKC", "NFKD"]
Rewrite = Callable[[str], str]

MAX_ROUNDS = 100
MAX_SECONDS = 20  # for one pattern on one text; a million characters take well under one
MAX_COPIES = 100_000  # compiling unrolls x{500} into that many copies
MAX_GROWTH, SLACK = 20, 10_000  # rules may make a text so many times as long, and longer by so many characters

_LEAST_COUNT = re.compile(r"(\)\s*)?\{\s*0*(\d+)")
_CASES: dict[str, Rewrite] = {"fold": str.casefold, "lower": str.lower, "upper": str.upper}


class Rule(NamedTuple):
    name: str
    source: str  # its file and place, for messages
    definition: str  # equal for rules that do the same
    rewrite: Rewrite
    only_prints: bool  # it puts printing characters in, and nothing else, so blanks stay tidy

    def apply(self, text: str) -> str:
        try:
            return self.rewrite(text)
        except TimeoutError:
            raise InputError(f"{self.source} ran for {MAX_SECONDS} s on one text; simplify its pattern") from None
        except MemoryError:
            raise InputError(f"{self.source} ran out of memory on one text; simplify it") from None
        except InputError as error:
            raise InputError(f"{self.source}: {error}") from None

    def check_growth(self, original: str, result: str) -> None:
        """A few rules that each multiply a text would fill the memory."""
        if len(result) > _longest_result(original):
            raise InputError(
                f"The rules up to {self.source} make a text over {MAX_GROWTH} times as long; "
                "look among them for one that inserts too much"
            )


def _longest_result(text: str) -> int:
    return MAX_GROWTH * len(text) + SLACK


def build_rule(table: dict[str, Any], name: str, source: str, profile_form: str) -> Rule:
    """`table` has passed the schema."""
    if "replace" in table:
        rewrite = _replacing(table, table.get("form", profile_form))
    else:
        rewrite = _matching(table) if "pattern" in table else _CASES[table["case"]]
    if "form" in table:
        rewrite = _in_form(rewrite, table["form"])
    if table.get("repeat"):
        rewrite = _repeated(rewrite)
    only_prints = "replace" in table and "form" not in table and all(map(_prints, table["replace"].values()))
    return Rule(name, source, _definition(table), rewrite, only_prints)


def _prints(text: str) -> bool:
    """Also in NFKC, which turns some accents into a space and a mark."""
    return text != "" and text.isprintable() and " " not in unicodedata.normalize("NFKC", text)


def _definition(table: dict[str, Any]) -> str:
    stated = {
        key: sorted(value.items()) if key == "replace" else value for key, value in table.items() if key != "name"
    }
    return ascii(sorted(stated.items()))


def _replacing(table: dict[str, Any], form: Any) -> Rewrite:
    """One pass over the text, in which the longest key wins and nothing is replaced twice."""
    pairs: dict[str, str] = {}
    for old, new in table["replace"].items():
        if pairs.setdefault(old if form == "none" else unicodedata.normalize(form, old), new) != new:
            raise InputError(f"replace gives {old!r} two different replacements")
    choices = [re.escape(old) for old in sorted(pairs, key=len, reverse=True) if len(old) > 1]
    if singles := "".join(old for old in pairs if len(old) == 1):
        choices.append(f"[{re.escape(singles)}]")
    keys = "|".join(choices)
    if "after" not in table and "before" not in table:
        return partial(_replace_keys, re.compile(f"({keys})"), pairs)
    after, before = (_compile(table.get(side, "")).pattern for side in ("after", "before"))
    pattern = _compile(f"(?<={after})(?:{keys})(?={before})")
    return lambda text: pattern.sub(lambda match: pairs.get(match[0], match[0]), text, timeout=MAX_SECONDS)


def _replace_keys(keys: re.Pattern[str], pairs: dict[str, str], text: str) -> str:
    parts = keys.split(text)  # twice as fast as sub with a function
    if len(parts) == 1:
        return text
    parts[1::2] = map(pairs.__getitem__, parts[1::2])
    return "".join(parts)


def _matching(table: dict[str, Any]) -> Rewrite:
    pattern, template = _compile(table["pattern"]), table["with"]
    # A template is only checked on a match, so try it on a pattern that has the same groups and always matches.
    names = {index: f"?P<{name}>" for name, index in pattern.groupindex.items()}
    groups = _compile("".join(f"({names.get(index + 1, '')})" for index in range(pattern.groups)))
    try:
        groups.sub(template, "").encode()
    except Exception as error:  # the library raises many kinds
        raise InputError(f"with = {template!r} is not a valid replacement: {error}") from None
    return lambda text: pattern.sub(template, text, timeout=MAX_SECONDS)


def _compile(pattern: str) -> Any:
    import regex

    if _copies(pattern) > MAX_COPIES:
        raise InputError(f"the counts in {pattern!r} multiply to more than {MAX_COPIES:,}; use + or *")
    try:
        return regex.compile(pattern, regex.MULTILINE)
    except Exception as error:  # the library raises many kinds
        raise InputError(f"{pattern!r} is not a valid pattern: {error}") from None


def _copies(pattern: str) -> int:
    """An upper bound: every counted group is taken to lie inside all others."""
    counts = [(group, max(1, int(count[:9]))) for group, count in _LEAST_COUNT.findall(pattern)]
    return prod(count for group, count in counts if group) * max((n for group, n in counts if not group), default=1)


def _in_form(rewrite: Rewrite, form: Form) -> Rewrite:
    return lambda text: rewrite(unicodedata.normalize(form, text))


def _repeated(rewrite: Rewrite) -> Rewrite:
    def until_stable(text: str) -> str:
        longest = _longest_result(text)
        for _ in range(MAX_ROUNDS):
            text, previous = rewrite(text), text
            if text == previous:
                return text
            if len(text) > longest:
                break
        raise InputError("it never stops changing the text; remove repeat, or mend the rule")

    return until_stable
