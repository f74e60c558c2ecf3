"""A result as JSON, and back."""

import json
from collections.abc import Iterator, Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any

from ocrd_eval.errors import InputError
from ocrd_eval.formats import plain
from ocrd_eval.metrics.alignment import SEPARATOR
from ocrd_eval.metrics.counts import Counts
from ocrd_eval.metrics.result import Example, PageResult, PageView, Result, SystemResult
from ocrd_eval.stats.moments import Moments

FORMAT = 1
MAX_BYTES = 2_000_000_000

_dump = json.JSONEncoder(ensure_ascii=False, check_circular=False).encode
_dump_sorted = json.JSONEncoder(ensure_ascii=False, check_circular=False, sort_keys=True).encode


def json_chunks(result: Result, view: PageView | None = None) -> Iterator[str]:
    """With a view this is the file of one page, which leaves out what a whole result derives from its counts."""
    head = {
        "format": FORMAT,
        "signature": result.signature,
        "details": result.details,
        "about": result.about,
        "failed": [{"id": page, "error": message} for page, message in result.failed.items()],
        "comparisons": [comparison._asdict() for comparison in result.comparisons],
        **result.answers,
    }
    yield "{" + _members(head) + ' "systems": [\n'
    for index, system in enumerate(result.systems):
        yield ",\n" if index else ""
        yield from _system_chunks(system, confusions=view is None)
    yield "]" + (f',\n "view": {_dump(view._asdict())}' if view else "") + "}\n"


def _members(fields: Mapping[str, Any]) -> str:
    return "".join(f"{_dump(name)}: {_dump(value)},\n " for name, value in fields.items()).removesuffix(" ")


def _system_chunks(system: SystemResult, confusions: bool) -> Iterator[str]:
    total = system.total
    fields: dict[str, Any] = {"missing": system.missing, "unpaired": system.unpaired}
    if confusions:
        fields["confusions"] = [
            {"gt": gt, "ocr": ocr, "count": times, "examples": [example._asdict() for example in examples]}
            for gt, ocr, times, examples in system.confusions()
        ]
    if system.measures:
        fields["measures"] = system.measures
    if system.lines.size:
        fields["line_moments"] = system.lines._asdict()
    yield f'{{"name": {_dump(system.name)},\n "total": {{{_units(*total)}}},\n {_members(fields)} "pages": ['
    for index, page in enumerate(system.pages):
        labels = f', "labels": {_dump(page.labels)}' if page.labels else ""
        yield f'{"," if index else ""}\n  {{"id": {_dump(page.id)}, {_units(page.characters, page.words)}{labels}}}'
    yield f'],\n "counts": {_dump_sorted({name: tally for name, tally in system.tallies.items() if tally})}}}'


def _units(characters: Counts, words: Counts) -> str:
    return f'"characters": {_counts(characters)}, "words": {_counts(words)}'


@lru_cache(maxsize=1 << 14)  # short texts have the same few counts again and again
def _counts(counts: Counts) -> str:
    rates = ("rate", "normalized_rate", "accuracy", "normalized_accuracy")
    return _dump({"errors": counts.errors, **counts._asdict(), **{name: getattr(counts, name) for name in rates}})


def read_result(path: Path) -> tuple[Result, PageView | None]:
    """The counts of a saved result, without what is derived from them."""
    text = plain.decode(plain.read_bytes(path, MAX_BYTES), path)
    try:
        saved = json.loads(text, object_hook=_shrunk)
        if saved["format"] != FORMAT:
            raise InputError(
                f"{path} has format {saved['format']!r}, but this version reads {FORMAT}. Update ocrd-eval."
            )
        failed = {str(page["id"]): str(page["error"]) for page in saved.get("failed", [])}
        systems = [_read_system(system) for system in saved["systems"]]
        view = PageView(**saved["view"]) if "view" in saved else None
        return Result(
            str(saved["signature"]), systems, str(saved.get("details", "")), failed, dict(saved.get("about", {}))
        ), view
    except InputError:
        raise
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise InputError(f"{path} is not a result of ocrd-eval compare or evaluate: {cause}") from error


def _shrunk(fields: dict[str, Any]) -> Any:
    """Counts become tuples while the file is parsed, which takes a fraction of the memory."""
    if type(fields.get("normalized_rate")) not in (float, int) or "rate" not in fields:
        return fields
    return Counts(*(int(fields[name]) for name in Counts._fields))


def _read_system(saved: dict[str, Any]) -> SystemResult:
    system = SystemResult(
        str(saved["name"]), missing=list(saved.get("missing", [])), unpaired=list(saved.get("unpaired", []))
    )
    for page in saved["pages"]:
        if not isinstance(page["characters"], Counts) or not isinstance(page["words"], Counts):
            raise ValueError(f"page {page['id']} has incomplete counts")
        system.pages.append(
            PageResult(str(page["id"]), page["characters"], page["words"], dict(page.get("labels", {})))
        )
    if any(set(map(type, tally.values())) - {int} for tally in saved.get("counts", {}).values()):
        raise ValueError("a count is not a whole number")
    system.count(saved.get("counts", {}), Moments(**saved.get("line_moments", {})))
    for confusion in saved.get("confusions", []):
        if examples := [Example(**example) for example in confusion["examples"]]:
            system.examples[f"{confusion['gt']}{SEPARATOR}{confusion['ocr']}"] = examples
    return system
