"""A result as JSON."""

import json
import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from pathlib import Path

from ocrd_eval.errors import InputError
from ocrd_eval.evaluation.counts import Counts
from ocrd_eval.evaluation.page_counts import NO_COUNTS, PageCounts
from ocrd_eval.evaluation.result import PageView, Result, SystemResult
from ocrd_eval.evaluation.tallies import Tallies
from ocrd_eval.files import writing

FORMAT = 1
# JSON has only text for keys, so the parts of these counters' keys are joined by a blank.
KEY_PARTS: dict[str, tuple[type, ...]] = {
    "correct_runs": (int,),
    "regions": (int, int, str),
    "glyph_confidences": (int, int),
    "word_confidences": (int, int),
    "line_confidences": (int, int),
}

_dump = json.JSONEncoder(ensure_ascii=False, check_circular=False, default=vars).encode
_dump_sorted = json.JSONEncoder(ensure_ascii=False, check_circular=False, sort_keys=True).encode


def save_result(result: Result, path: Path) -> None:
    """A result does not know its inputs, so it spares every file that is not a result."""
    if path.is_file():
        with path.open("rb") as old:
            start = old.read(200)
        if start and not re.match(rb'\{\s*"format": \d+,\s*"signature"', start):
            raise InputError(f"{path} exists and is not a result, so it is not replaced. Choose another name.")
    with writing(path) as stream:
        stream.writelines(chunk.encode(errors="replace") for chunk in json_chunks(result))


def json_chunks(result: Result, view: PageView | None = None) -> Iterator[str]:
    """With a view this is the file of one page, which leaves out what a whole result derives from its counts."""
    head: dict[str, object] = {
        "format": FORMAT,
        "signature": result.signature,
        "details": result.details,
        "about": result.about,
        "failed": [{"id": page, "error": message} for page, message in result.failed.items()],
        "comparisons": [comparison._asdict() for comparison in result.comparisons],
    }
    if result.unit != "grapheme":
        head["unit"] = result.unit
    if result.resampled:
        head |= {name: getattr(result, name) for name in ("resampled", "leaderboard", "groups", "thirds")}
    if result.gates:
        head["gates"] = [gate._asdict() for gate in result.gates]
    head |= result.attachments
    yield "{" + _members(head) + ' "systems": [\n'
    for index, system in enumerate(result.systems):
        yield ",\n" if index else ""
        yield from _system_chunks(system, confusions=view is None)
    yield "]" + (f',\n "view": {_dump(view._asdict())}' if view else "") + "}\n"


def _members(fields: Mapping[str, object]) -> str:
    return "".join(f"{_dump(name)}: {_dump(value)},\n " for name, value in fields.items()).removesuffix(" ")


def _system_chunks(system: SystemResult, confusions: bool) -> Iterator[str]:
    total = system.total
    fields: dict[str, object] = {"missing": system.missing, "unpaired": system.unpaired}
    if confusions:
        fields["confusions"] = [
            {"gt": gt, "ocr": ocr, "count": times, "examples": [example._asdict() for example in examples]}
            for gt, ocr, times, examples in system.confusions()
        ]
    if system.measures:
        fields["measures"] = {name: value for name, value in system.measures.items() if value is not None}
    if system.lines.size:
        fields["line_moments"] = system.lines._asdict()
    sums = _further(system.counts)
    yield f'{{"name": {_dump(system.name)},\n "total": {{{_units(*total)}{sums}}},\n {_members(fields)} "pages": ['
    for index, page in enumerate(system.pages):
        labels = f', "labels": {_dump(page.labels)}' if page.labels else ""
        labels += "" if page.counts is NO_COUNTS else _further(page.counts)
        yield f'{"," if index else ""}\n  {{"id": {_dump(page.id)}, {_units(page.characters, page.words)}{labels}}}'
    yield f'],\n "counts": {_dump_sorted(_with_text_keys(system.tallies))}}}'


def _further(counts: PageCounts) -> str:
    return "".join(f', "{kind}": {_dump(figures)}' for kind, figures in counts.figures().items())


def _with_text_keys(tallies: Tallies) -> dict[str, Mapping[str, int]]:
    def spelled(key: int | tuple[int | str, ...]) -> str:
        return " ".join(map(str, key)) if isinstance(key, tuple) else str(key)

    return {
        name: {spelled(key): times for key, times in tally.items()} if name in KEY_PARTS else tally
        for name, tally in tallies.items()
        if tally
    }


def _units(characters: Counts, words: Counts) -> str:
    return f'"characters": {_counts(characters)}, "words": {_counts(words)}'


@lru_cache(maxsize=1 << 14)  # short texts have the same few counts again and again
def _counts(counts: Counts) -> str:
    rates = ("rate", "normalized_rate", "accuracy", "normalized_accuracy")
    return _dump({"errors": counts.errors, **counts._asdict(), **{name: getattr(counts, name) for name in rates}})
