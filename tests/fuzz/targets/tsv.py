"""Tables with a page in each row, and the table that groups pages."""

import csv
import io

from ocrd_eval.evaluation.counts import Counts
from ocrd_eval.evaluation.page_table import PageTable
from ocrd_eval.evaluation.result import PageResult, Result, SystemResult
from ocrd_eval.formats import tsv

WORDS = ["\\", "\\n", "\\\\", '"', '""', "\r", "\r\n", "\f", "\x85", "\ufeff", ",", ";", ".gt.txt", ".xml", "0", "007"]
WORDS += ["level", "page_num", "0.9", "1,a", "a b c d"]
PAGES = ["1", "007", "a/b", "P 3"]


def seeds():
    texts = [["7", "1900", "a\\nb ż"], ["8", "", 'say "\\\\"']]
    groups = [["page", "century", "type"], ["1", "16", "a, b"], ["7", "17"], ["a\\b.xml", "", "c"]]
    yield {"name": "texts.tsv", "rows": texts, "between": "\t", "end": "\n", "quoted": False, "encoding": "utf-8"}
    yield {"name": "texts.tsv", "rows": [["a"], [""]], "between": "\t", "end": "\r", "encoding": "utf-8-sig"}
    yield {"name": "pages.csv", "rows": groups, "between": ",", "end": "\n", "quoted": True, "encoding": "utf-8"}
    yield {"name": "pages.csv", "rows": groups, "between": ";", "end": "\r\n", "encoding": "utf-16"}


def files(tree):
    text = io.StringIO()
    if tree.get("quoted"):
        csv.writer(text, delimiter=tree["between"], lineterminator=tree["end"]).writerows(tree["rows"])
    else:
        text.writelines(tree["between"].join(row) + tree["end"] for row in tree["rows"])
    return {"texts.tsv" if tree["name"] == "texts.tsv" else "pages.csv": text.getvalue().encode(tree["encoding"])}


def use(folder):
    [path] = folder.iterdir()
    if tsv.is_table(path):
        rows = tsv.read_table(path)
        assert len({len(row) for row in rows}) <= 1
        tsv.write_table(folder / "copy.tsv", rows)
        tsv.read_rows(path, expected=2)
    else:
        pages = [PageResult(page, Counts(), Counts(), {}) for page in PAGES]
        PageTable.read(path).label(Result("", [SystemResult("ocr", pages)]))
