"""CPU seconds of every feature on inputs unlike book pages. Peers and floors follow their features in italics.

The first eight columns hold the same 31,000 characters: 20 pages of a book, and those pages set as one newspaper sheet
of five columns and 38 million pixels. "Glyphs" has glyphs in every file. "Bad" has results with half of the characters
wrong, with pure garbage and with shuffled lines; features that read one result get these in turn, and the first on the
sheet. Devanagari and Arabic are 20 rendered pages of the system's message translations, with 5% of the characters
garbled. Tiny files have two words each, and half of them are truth. A dash is a format that the program does not read,
or a run on 100,000 files that is left out for its length.
"""

import re
from itertools import groupby

from bench import bench, options, seconds
from features import ON_LINES, ON_SCANS, ON_TEXT, Task
from harness import figure, table

TEXTS = {  # kind and pages
    "Book": ("ordinary", 20),
    "Glyphs": ("glyphs", 20),
    "ALTO": ("alto", 20),
    "hOCR": ("hocr", 20),
    "Bad": ("bad", 20),
    "Sheet": ("newspaper", 20),
    "Sheet as text": ("newspaper-text", 20),
    "Bad sheet": ("bad-newspaper", 20),
    "Devanagari": ("devanagari", 20),
    "Arabic": ("arabic", 20),
    "1,000 tiny files": ("tiny", 500),
    "100,000": ("tiny", 50_000),
}
SCANS = {"Sheet": ("newspaper", 20), "Devanagari, 4 pages": ("devanagari", 4), "Arabic, 4 pages": ("arabic", 4)}
QUICK = {"Sheet": ("newspaper", 3)}
QUICK_ON_MANY_FILES = re.compile(r"compare|[.](cer|wer)|`(text|normalize|correct)`|lxml, 1")


def left_out(task: Task, column: str) -> bool:
    return column == "100,000" and not QUICK_ON_MANY_FILES.search(task.name)


def measure_row(name: str, task: Task, columns: dict[str, tuple[str, int]]) -> None:
    costs = (None if left_out(task, column) else bench(*source).cost(task) for column, source in columns.items())
    figure(name, *map(seconds, costs))


def measure_table(tasks: list[Task], columns: dict[str, tuple[str, int]]) -> None:
    table("CPU seconds", *columns)
    for other, group in groupby(tasks, lambda task: task.against):
        for task in group:
            measure_row(task.name, task, columns)
        measure_row(f"*{other.name}*", other, columns)


def main() -> None:
    chosen = options(__doc__).parse_args()
    for tasks, columns in ((ON_TEXT, TEXTS), (ON_SCANS + ON_LINES, SCANS)):
        if tasks := [task for task in tasks if chosen.only.search(task.name)]:
            measure_table(tasks, QUICK if chosen.quick else columns)


if __name__ == "__main__":
    main()
