"""Finding, reading and combining profile files."""

import os
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

from ocrd_eval.errors import InputError
from ocrd_eval.formats import plain
from ocrd_eval.normalization.profile import Profile
from ocrd_eval.normalization.rules import Rule, build_rule
from ocrd_eval.resources import PROFILES, installed_folders

FORMAT = 1
MAX_BYTES = 5_000_000
MAX_DEPTH = 20
MAX_INCLUDES = 500  # files that name each other twice would be read twice as often at each depth
SHIPPED = Path(__file__).parent / "profiles"

_SETTINGS = ("form", "blanks", "unit", "words", "wildcards")


class _Layer(NamedTuple):
    """What a file states. Settings that it leaves out do not override those of other files."""

    settings: dict[str, str]
    rules: list[Rule]
    files: list[Path]


class _Trail(NamedTuple):
    """The files that led to the one being read, which comes last, and a count of all reads."""

    files: tuple[Path, ...]
    reads: Iterator[int]

    def to(self, path: Path) -> "_Trail":
        if path in self.files or len(self.files) > MAX_DEPTH:
            raise InputError(f"{path} extends itself, or lies more than {MAX_DEPTH} profiles deep")
        if next(self.reads) > MAX_INCLUDES:
            raise InputError(f"{path} is one of more than {MAX_INCLUDES} profiles that are extended or used")
        return _Trail((*self.files, path), self.reads)


def shipped_profiles() -> list[str]:
    return sorted(path.stem for path in SHIPPED.glob("*.toml"))


def load_profile(name: str | Path | Profile) -> Profile:
    """A shipped profile, a file, or several of them joined by "+". Users' files are read anew each time."""
    if isinstance(name, Profile):
        return name
    name = str(name)
    if name == "default":  # most commands then start without a TOML reader
        return Profile()
    if all(map(_is_shipped, name.split("+"))):
        return _shipped(name)
    return _load(name)


def _load(name: str) -> Profile:
    paths = _locate(name, Path())
    layer = _combine(_read(path, _Trail((), count())) for path in paths)
    settings: dict[str, Any] = layer.settings
    return Profile("+".join(path.stem for path in paths), tuple(layer.rules), files=tuple(layer.files), **settings)


_shipped = cache(_load)


@cache
def _is_shipped(name: str) -> bool:
    return name.replace("-", "").isalnum() and os.path.isfile(SHIPPED / f"{name}.toml")


def find_profile(name: str, folder: Path = Path()) -> Path | None:
    """A shipped profile, a file in the folder, or one that is installed as a processor's resource."""
    if _is_shipped(name):
        return SHIPPED / f"{name}.toml"
    places = [folder, *installed_folders(PROFILES), SHIPPED]
    return next(filter(os.path.isfile, (place / file for place in places for file in (name, f"{name}.toml"))), None)


def _locate(name: str, folder: Path) -> list[Path]:
    """The files behind a name. A "+" may also be part of a path."""
    parts, paths = name.split("+"), []
    while parts:
        for taken in range(1, len(parts) + 1):
            if path := find_profile("+".join(parts[:taken]), folder):
                paths.append(path)
                del parts[:taken]
                break
        else:
            raise InputError(f"The profile {parts[0]!r} is no file, nor one of {', '.join(shipped_profiles())}")
    return paths


def _combine(layers: Iterable[_Layer]) -> _Layer:
    """Later settings win. Rules that two layers inherit from one file run once."""
    total = _Layer({}, [], [])
    for layer in layers:
        total.settings.update(layer.settings)
        total.files.extend(layer.files)
        known = {(rule.source, rule.definition) for rule in total.rules}
        total.rules.extend(rule for rule in layer.rules if (rule.source, rule.definition) not in known)
    return total


def _read(path: Path, trail: _Trail) -> _Layer:
    from ocrd_eval.normalization.schema import ProfileTable, check

    path = path.resolve()
    trail = trail.to(path)
    table = _parse(path)
    try:
        _check_format(table.pop("format", FORMAT))
        stated = check(table, ProfileTable)
        inherited = _include([stated.extends] if isinstance(stated.extends, str) else stated.extends, trail)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    settings = inherited.settings | {key: table[key] for key in _SETTINGS if key in table}
    for number, rule in enumerate(stated.rule, 1):
        added = _rules(rule, number, settings.get("form", "NFC"), trail)
        inherited.rules.extend(added.rules)
        inherited.files.extend(added.files)
    return _Layer(settings, inherited.rules, [*inherited.files, path])


def _include(names: list[str], trail: _Trail) -> _Layer:
    return _combine(_read(path, trail) for name in names for path in _locate(name, trail.files[-1].parent))


def _parse(path: Path) -> dict[str, Any]:
    import tomli

    text = plain.decode(plain.read_bytes(path, MAX_BYTES), path, advice="save it as UTF-8")
    try:
        return tomli.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not valid TOML: {error}") from None


def _check_format(version: object) -> None:
    """It may be typed as 1, 1.0 or "1"."""
    number = str(version).strip().removesuffix(".0")
    if number.isdecimal() and int(number) > FORMAT:
        raise InputError(f"it has format {number}, and this ocrd-eval reads format {FORMAT}; upgrade ocrd-eval")
    if number != str(FORMAT):
        raise InputError(f"the format {version!r} is not known; write format = {FORMAT}")


def _rules(table: dict[str, Any], number: int, form: str, trail: _Trail) -> _Layer:
    from ocrd_eval.normalization.schema import check_rule

    path = trail.files[-1]
    source = f"{path}, rule {number}" + (f" ({table['name']})" if "name" in table else "")
    try:
        check_rule(table)
        if "use" in table:
            return _include([table["use"]], trail)
        return _Layer({}, [build_rule(table, table.get("name", f"{path.stem}-{number}"), source, form)], [])
    except InputError as error:
        raise InputError(f"{source}: {error}") from None
