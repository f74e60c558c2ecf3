"""Reading a saved result. The classes say what a file must hold; what is derived from its counts is skipped."""

import re
from collections import Counter
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Annotated, Any

from msgspec import Meta, Raw, Struct, convert, json

from ocrd_eval.evaluation.alignment import SEPARATOR
from ocrd_eval.evaluation.breakdown import Breakdown, conclude
from ocrd_eval.evaluation.counts import Counts, Moments
from ocrd_eval.evaluation.page_counts import KINDS, NO_COUNTS, PageCounts
from ocrd_eval.evaluation.result import Example, Gate, LineMatch, PageResult, PageView, Result, SystemResult
from ocrd_eval.evaluation.saving import FORMAT, KEY_PARTS
from ocrd_eval.evaluation.tallies import Tallies
from ocrd_eval.formats import plain
from ocrd_eval.formats.stored import blaming, parse_json

MAX_BYTES = 2_000_000_000
LARGEST = 10**12

_Count = Annotated[int, Meta(ge=0, le=LARGEST)]
_Amount = Annotated[float, Meta(ge=0, le=LARGEST)]
_Figures = dict[str, _Amount | None] | None

# Counters whose keys the measures take apart. They count only what has occurred.
_KEYS = {
    **dict.fromkeys(("confusions", "modernized", "type_confusions"), f".*{SEPARATOR}.*"),
    **dict.fromkeys(("true_types", "found_types", "matched_types", "past_limit"), ".*"),
    "correct_runs": "[0-9]{1,12}",
    "regions": "[0-9]{1,12} [0-9]{1,12} .*",
    **dict.fromkeys(("gt_characters", "missed_characters", "ocr_characters"), ".+"),
    **dict.fromkeys(("glyph_confidences", "word_confidences", "line_confidences"), "(1000|[0-9]{1,3}) [0-9]{1,12}"),
}


class _Counts(Struct, gc=False):
    reference: _Count
    substitutions: _Count
    deletions: _Count
    insertions: _Count

    def checked(self) -> Counts:
        if self.substitutions + self.deletions > self.reference:
            raise ValueError("a page has more substitutions and deletions than its reference allows")
        return Counts(self.reference, self.substitutions, self.deletions, self.insertions)


class _Page(Struct, gc=False):
    id: str
    characters: _Counts
    words: _Counts
    labels: dict[str, str] = {}
    partial: _Figures = None
    reflowed: _Figures = None
    truth: _Figures = None
    failures: _Figures = None
    tables: _Figures = None
    lines: _Figures = None
    regions: _Figures = None
    reading_order: _Figures = None

    def checked(self) -> PageResult:
        parts = {kind: _part(KINDS[kind], figures) for kind in KINDS if (figures := getattr(self, kind))}
        counts = PageCounts(**parts) if parts else NO_COUNTS
        return PageResult(self.id, self.characters.checked(), self.words.checked(), self.labels, counts)


def _part(kind: Any, figures: dict[str, float | None]) -> Any:
    """Sums of scores have fractions, and the rest is whole."""
    return kind(
        *(convert(figures[name], float if name.endswith("_sum") else int, strict=False) for name in kind._fields)
    )


class _Moments(Struct, frozen=True):
    size: _Count = 0
    mean: _Amount = 0.0
    squares: _Amount = 0.0


class _Example(Struct):
    page: str
    before: str
    after: str


class _Confusion(Struct):
    gt: str
    ocr: str
    examples: list[_Example]


class _System(Struct):
    name: str
    pages: list[_Page]
    missing: list[str] = []
    unpaired: list[str] = []
    counts: dict[str, dict[str, int]] = {}
    line_moments: _Moments = _Moments()
    confusions: list[_Confusion] = []


class _Failure(Struct):
    id: str
    error: str


class _View(Struct):
    lines: list[tuple[str, str]]
    pieces: list[list[str]]
    source: str = ""
    image_folder: str = ""
    causes: list[dict[str, _Count]] = []
    matches: list[list[LineMatch]] = []


class _Result(Struct):
    systems: list[_System]
    signature: str
    details: str = ""
    about: dict[str, str] = {}
    failed: list[_Failure] = []
    unit: str = ""
    view: _View | None = None


_OWN_FIELDS = {
    *_Result.__struct_fields__,
    "format",
    "comparisons",
    "resampled",
    "leaderboard",
    "groups",
    "thirds",
    "gates",
}


def load_result(path: Path) -> Result:
    """The whole of a saved result. Measures and tests are derived again from its counts."""
    text = _text(path)
    result, _ = _parsed(text, path)
    with _blaming(path):
        fields = json.decode(text, type=dict[str, Raw])
        result.attachments = {name: json.decode(raw) for name, raw in fields.items() if name not in _OWN_FIELDS}
        result.gates = [Gate(**gate) for gate in json.decode(fields.get("gates", b"[]"))]
        unit = json.decode(fields["resampled"])["unit"] if "resampled" in fields else None
        labelled = any(unit in page.labels for page in result.pages)
        conclude(
            result, Breakdown(group_by=unit if labelled or unit == "page" else None), standings="resampled" in fields
        )
        if result.details:
            _keep_users_classes(result, fields["systems"])
    return result


def read_result(path: Path) -> tuple[Result, PageView | None]:
    """Only the counts of a saved result, and the view if it is that of one page."""
    return _parsed(_text(path), path)


def _text(path: Path) -> str:
    return plain.decode(plain.read_bytes(path, MAX_BYTES), path, advice="save it as UTF-8")


def _blaming(path: Path) -> AbstractContextManager[None]:
    return blaming(f"{path} is not a result of ocrd-eval compare or evaluate", "Score the pages again.")


def _parsed(text: str, path: Path) -> tuple[Result, PageView | None]:
    with _blaming(path):
        saved = parse_json(text, _Result, FORMAT, path)
        _check_systems(saved.systems)
        failed = {page.id: page.error for page in saved.failed}
        result = Result(saved.signature, list(map(_system, saved.systems)), saved.details, failed, saved.about)
        # Files of 0.2.0 name their unit nowhere but in the signature.
        result.unit = saved.unit or ("codepoint" if "|unit:codepoint" in saved.signature else "grapheme")
        return result, _view(saved.view, saved.systems) if saved.view else None


def _keep_users_classes(result: Result, saved: Raw) -> None:
    """These measures came from files of classes and from models, which the counts do not hold."""
    from ocrd_eval.evaluation.characters import CharacterMeasures

    for system, fields in zip(result.systems, json.decode(saved, type=list[dict[str, Raw]]), strict=True):
        if system.measures and "measures" in fields:
            characters = json.decode(fields["measures"], type=dict[str, Raw])["characters"]
            system.measures.characters = json.decode(characters, type=CharacterMeasures, strict=False)


def _check_systems(systems: list[_System]) -> None:
    if len({system.name for system in systems}) < len(systems):
        raise ValueError("two systems have one name")
    for system in systems:
        if len({page.id for page in system.pages}) < len(system.pages):
            raise ValueError(f"{system.name} has a page twice")
        _check_tallies(system)


def _check_tallies(system: _System) -> None:
    limits = {"regions": len(system.pages)}  # a page has each key once at most
    if not any(page.characters.checked().errors for page in system.pages):
        limits |= dict.fromkeys(("confusions", "causes", "removed_by_rule", "missed_characters"), 0)
    for name, tally in system.counts.items():
        odd_keys = name in _KEYS and not all(map(re.compile(_KEYS[name], re.DOTALL).fullmatch, tally))
        least = 1 if name in _KEYS else -LARGEST
        most = limits.get(name, LARGEST)
        if odd_keys or (tally and not least <= min(tally.values()) <= max(tally.values()) <= most):
            raise ValueError(f"the counts of {name} are impossible")


def _system(saved: _System) -> SystemResult:
    system = SystemResult(saved.name, [page.checked() for page in saved.pages], saved.missing, saved.unpaired)
    lines = saved.line_moments
    system.count(_tallies(saved.counts), Moments(lines.size, lines.mean, lines.squares))
    for confusion in saved.confusions:
        if examples := [Example(example.page, example.before, example.after) for example in confusion.examples]:
            system.examples[f"{confusion.gt}{SEPARATOR}{confusion.ocr}"] = examples
    return system


def _tallies(counts: dict[str, dict[str, int]]) -> Tallies:
    def key(text: str, parts: tuple[type, ...]) -> Any:
        values = tuple(part(value) for part, value in zip(parts, text.split(" ", len(parts) - 1), strict=True))
        return values if len(parts) > 1 else values[0]

    tallies = Tallies()
    for name in tallies.keys() & counts.keys():
        parts = KEY_PARTS.get(name)
        setattr(tallies, name, Counter({key(k, parts): n for k, n in counts[name].items()} if parts else counts[name]))
    return tallies


def _view(saved: _View, systems: list[_System]) -> PageView:
    if not systems or len(saved.pieces) != len(systems) or any(len(system.pages) != 1 for system in systems):
        raise ValueError("its view is not that of one page in each system")
    if {len(saved.causes), len(saved.matches)} - {0, len(systems)} or any(
        not 0 <= line < len(saved.lines) for matches in saved.matches for match in matches for line in match.truth
    ):
        raise ValueError("the matches of its view are not those of its lines")
    return PageView(saved.lines, saved.pieces, saved.source, saved.image_folder, saved.causes, saved.matches)
