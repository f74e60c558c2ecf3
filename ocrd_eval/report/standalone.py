"""The reports of a vote and of an estimate, which stand by themselves and not on a comparison."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from ocrd_eval.report.blocks import Section, Series

FORMAT = 1


class Standalone(NamedTuple):
    title: str
    signature: str  # of the counts against ground truth, if there are any
    members: Mapping[str, Any]
    sections: Sequence[Section]
    failed: Mapping[str, str]

    def json(self) -> str:
        failed = [{"id": page, "error": message} for page, message in self.failed.items()]
        saved = {"format": FORMAT, "signature": self.signature, "failed": failed, **self.members}
        return json.dumps(saved, ensure_ascii=False, indent=1) + "\n"

    def write_html(self, path: Path) -> None:
        from ocrd_eval.report.html_file import write_sections
        from ocrd_eval.report.sections import failure_sections

        sections = [*self.sections, *failure_sections(self.failed)]
        write_sections(path, self.title, self.signature, sections)


def with_diagonal(points: list[tuple[float, float]], pages: list[str], diagonal: str) -> list[Series]:
    """Two rates of each page against each other, and the line on which they are equal."""
    highest = max((x for x, _ in points), default=0)
    return [Series("Pages", points, pages), Series(diagonal, [(0, 0), (highest, highest)])]
