"""What the user asks of a finished result, and the files that say so."""

from __future__ import annotations

import os
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from ocrd_eval.errors import InputError
from ocrd_eval.evaluation.result import Result
from ocrd_eval.formats import plain, read_text
from ocrd_eval.normalization import Profile, load_profile

if TYPE_CHECKING:
    from ocrd_eval.evaluation.gates import Gates
    from ocrd_eval.evaluation.page_table import PageTable


class Breakdown(NamedTuple):
    group_by: str | None = None  # the label whose groups are resampled whole
    page_table: PageTable | None = None
    classes: Mapping[str, str] = {}
    alphabets: Mapping[str, Collection[str]] = {}
    gates: Gates | None = None

    @classmethod
    def read(
        cls,
        group_by: str | None = None,
        page_table: str | Path | None = None,
        classes: str | Path | None = None,
        models: Collection[str] = (),
        profile: Profile | None = None,
        max_cer: float | str | None = None,
        baseline: str | Path | Result | None = None,
    ) -> Breakdown:
        """Files are read before any page is scored, so that a mistake in one costs no time."""
        profile, gates, table = profile or load_profile("default"), None, None
        if page_table:
            from ocrd_eval.evaluation.page_table import PageTable

            table = PageTable.read(page_table)
        if max_cer is not None or baseline is not None:
            from ocrd_eval.evaluation.gates import Gates

            gates = Gates.read(max_cer, baseline)
        return cls(
            group_by,
            table,
            {name: profile.apply(members) for name, members in _read_classes(classes).items()} if classes else {},
            {model: {profile.apply(symbol) for symbol in _alphabet(model)} for model in models},
            gates,
        )

    @property
    def need_details(self) -> bool:
        return bool(self.classes or self.alphabets)


def conclude(result: Result, breakdown: Breakdown, standings: bool = False) -> None:
    """Derive all that follows from the counts. One system without breakdown needs nothing, and so no numpy."""
    if breakdown.gates:
        breakdown.gates.apply(result)
    if not result.pages:
        return
    if breakdown.page_table:
        breakdown.page_table.label(result)
    in_books = "book" in result.pages[0].labels
    if standings or result.details or len(result.systems) > 1 or breakdown.group_by or breakdown.page_table or in_books:
        from ocrd_eval.evaluation.standings import fill_standings

        fill_standings(result, breakdown.group_by)
    if result.details:
        from ocrd_eval.evaluation.measures import measures_of

        for system in result.systems:
            system.measures = measures_of(system, result.unit, breakdown.classes, breakdown.alphabets)


def _read_classes(path: str | Path) -> dict[str, str]:
    import tomli

    form = 'Write one class a line, as in: vowels = "aeiou"'
    try:
        classes = tomli.loads(plain.read_file(path))
    except tomli.TOMLDecodeError as error:
        raise InputError(f"{path}: {error}. {form}") from error
    if not classes or not all(isinstance(members, str) for members in classes.values()):
        raise InputError(f"{path} does not list classes of characters. {form}")
    return classes


def _alphabet(model: str) -> Collection[str]:
    """The symbols of a model, or the characters of a text file that lists them."""
    if model.lower().endswith(".txt") and os.path.isfile(model):
        from ocrd_eval.align import graphemes

        return graphemes(read_text(model))
    from ocrd_eval.engines import model_alphabet

    return model_alphabet(model)
