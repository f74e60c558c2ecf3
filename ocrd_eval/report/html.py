"""The HTML report: one file, or for many pages an index with a folder of parts that are loaded on demand."""

import json
import re
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import IO, Any, NamedTuple
from urllib.parse import quote

from ocrd_eval.evaluation.result import PageView, Result
from ocrd_eval.files import write_chunks
from ocrd_eval.normalization import load_profile
from ocrd_eval.parallel import process
from ocrd_eval.report.blocks import Section
from ocrd_eval.report.html_file import compact_json, write_sections
from ocrd_eval.report.scans import embedded_scan
from ocrd_eval.report.sections import sections_of
from ocrd_eval.report.wording import character_name, counted

MAX_PAGES_IN_ONE_FILE = 1000
PART_SIZE = 500_000  # characters of JSON
# A scan takes three times as long as scoring its page and adds 300 kB, so by default only the worst pages get one.
LINES_WITH_SCANS = 300

_PATHS = ("source", "image_folder")  # of a view; they stay out of the report


class _Stored(NamedTuple):
    part: int
    slot: int
    lines: int


class HtmlReport:
    """Pages wait in the spool, a line of JSON for each, until the totals are known."""

    def __init__(self, path: Path, spool: IO[str], images: int | None, jobs: int) -> None:
        self.path, self.spool, self.images, self.jobs = path, spool, images, jobs
        self.folder = path.with_name(f"{path.stem}_files")
        self.stored: dict[str, _Stored] = {}
        self.part_lengths = [0]
        self.part_size = 0

    def add(self, page_id: str, view: PageView | None) -> None:
        if not view:
            return
        if self.part_size > PART_SIZE:
            self.part_lengths.append(0)
            self.part_size = 0
        self.stored[page_id] = _Stored(len(self.part_lengths) - 1, self.part_lengths[-1], len(view.lines))
        self.part_lengths[-1] += 1
        shown = {name: value for name, value in view._asdict().items() if value and name not in _PATHS}
        paths = json.dumps([view.source, view.image_folder])
        self.part_size += self.spool.write(f"{compact_json(shown)}\t{paths}\n")

    def finish(self, result: Result, title: str, sections: Sequence[Section] = ()) -> None:
        parts = self._parts(self._illustrated(result))
        in_folder = len(result.pages) > MAX_PAGES_IN_ONE_FILE
        written = set()
        for name, content in parts if in_folder else ():
            write_chunks(self.folder / f"{name}.js", [f'receivePart("{name}",', content, ")\n"])
            written.add(f"{name}.js")
        folder = quote(self.folder.name, errors="surrogateescape") if in_folder else ""
        index = [("index", compact_json(self._contents(result, folder)))]
        subtitle = f"{counted(len(result.pages), 'page')} · {result.signature}" if result.pages else ""
        write_sections(self.path, title, subtitle, sections_of(result, sections, self.path.parent), chain(index, parts))
        for stale in self.folder.glob("*.js"):
            if stale.name not in written and re.fullmatch(r"(pages|images-\d+)-\d+\.js", stale.name):
                stale.unlink()

    def _illustrated(self, result: Result) -> set[tuple[int, int]]:
        """The parts and slots of the pages that get their scan."""
        rates: dict[str, float] = dict.fromkeys(self.stored, 0.0)
        for system in result.systems:
            for page in system.pages:
                if page.id in rates:
                    rates[page.id] += page.characters.rate or 0
        worst = [self.stored[page] for page in sorted(rates, key=rates.__getitem__, reverse=True)][: self.images]
        chosen, lines = set(), 0
        for part, slot, length in worst:
            if self.images is None and lines >= LINES_WITH_SCANS:
                break
            chosen.add((part, slot))
            lines += length
        return chosen

    def _parts(self, illustrated: set[tuple[int, int]]) -> Iterator[tuple[str, str]]:
        """Each part's name and JSON. A page is its view, and what `_scans` says of it, or false."""
        self.spool.seek(0)
        for part, length in enumerate(self.part_lengths):
            rows = [self.spool.readline().split("\t") for _ in range(length)]
            paths = {slot: json.loads(row[1]) for slot, row in enumerate(rows) if (part, slot) in illustrated}
            statuses: dict[int, bool | str] = dict.fromkeys(paths, "")
            yield from self._scans(part, paths, statuses)
            pages = (f"[{view},{compact_json(statuses.get(slot, False))}]" for slot, (view, _) in enumerate(rows))
            yield f"pages-{part}", f"[{','.join(pages)}]"

    def _scans(
        self, part: int, paths: dict[int, list[str]], statuses: dict[int, bool | str]
    ) -> Iterator[tuple[str, str]]:
        """Sets a slot's status to true, or to why it has no scan."""
        for slot, scan in process(
            lambda slot: embedded_scan(paths[slot][0], paths[slot][1]),
            [slot for slot, (source, _) in paths.items() if source],
            lambda slot, failure: statuses.update({slot: f"No scan: {failure.message}"}),
            self.jobs,
        ):
            if scan:
                statuses[slot] = True
                yield f"images-{part}-{slot}", compact_json(scan)

    def _contents(self, result: Result, folder: str) -> dict[str, Any]:
        systems = result.systems
        signs = {
            sign
            for system in systems
            for name in ("gt_characters", "ocr_characters", "confusions")
            for sign in "".join(system.tallies[name])
        }
        spelled = load_profile("private-use").apply
        return {
            "folder": folder,
            "systems": [system.name for system in systems],
            "pages": [
                [page.id, page.characters.reference, page.words.reference, *self.stored.get(page.id, ())[:2]]
                for system in systems[:1]
                for page in system.pages
            ],
            "errors": [[page.characters.errors for page in system.pages] for system in systems],
            "wordErrors": [[page.words.errors for page in system.pages] for system in systems],
            "names": {sign: character_name(sign) for sign in sorted(signs)},
            "spellings": {
                sign: spelled(sign) for sign in sorted(signs) if "\ue000" <= sign <= "\uf8ff" and spelled(sign) != sign
            },
        }
