"""What a profile file may hold."""

from typing import Annotated, Any, Literal, TypeVar

import msgspec
from msgspec import Meta, Struct

from ocrd_eval.errors import InputError

_Table = TypeVar("_Table", bound=Struct)
_Form = Literal["NFC", "NFD", "NFKC", "NFKD"]


class ProfileTable(Struct, forbid_unknown_fields=True):
    description: str = ""
    extends: str | list[str] = []
    rule: list[dict[str, Any]] = []
    form: _Form | Literal["none"] = "NFC"
    blanks: Literal["collapse", "keep"] = "collapse"
    unit: Literal["grapheme", "codepoint"] = "grapheme"
    words: Literal["unicode", "blanks"] = "unicode"
    wildcards: str = ""


class UseRule(Struct, forbid_unknown_fields=True):
    use: str


class _Rule(Struct, forbid_unknown_fields=True, kw_only=True):
    name: str = ""
    form: _Form | None = None
    repeat: bool = False


class ReplaceRule(_Rule):
    replace: Annotated[dict[Annotated[str, Meta(min_length=1)], str], Meta(min_length=1)]
    after: str = ""
    before: str = ""


class PatternRule(_Rule):
    pattern: str
    template: str = msgspec.field(name="with")


class CaseRule(_Rule):
    case: Literal["fold", "lower", "upper"]


RULES: dict[str, type[Struct]] = {"replace": ReplaceRule, "pattern": PatternRule, "case": CaseRule, "use": UseRule}


def check(table: dict[str, Any], schema: type[_Table]) -> _Table:
    try:
        return msgspec.convert(table, schema)
    except msgspec.ValidationError as error:
        keys = (_described(field) for field in msgspec.inspect.type_info(schema).fields)  # type: ignore[attr-defined]
        raise InputError(f"{str(error).replace('`$.', '`')}. The keys here are {', '.join(keys)}") from None


def check_rule(table: dict[str, Any]) -> None:
    kinds = [kind for kind in RULES if kind in table]
    if len(kinds) != 1:
        raise InputError(f"needs exactly one of {', '.join(RULES)}, but has {', '.join(table) or 'nothing'}")
    check(table, RULES[kinds[0]])


def _described(field: msgspec.inspect.Field) -> str:
    """With its values, if they are few."""
    types = getattr(field.type, "types", [field.type])
    values = [value for each in types for value in getattr(each, "values", ())]
    return f"{field.encode_name} ({', '.join(values)})" if values else field.encode_name
