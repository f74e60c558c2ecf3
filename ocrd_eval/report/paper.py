"""The leaderboard as a table to put into a paper: LaTeX, Markdown or CSV."""

import re
from collections.abc import Callable

from ocrd_eval.evaluation.notes import warnings
from ocrd_eval.evaluation.result import Result
from ocrd_eval.report import overview
from ocrd_eval.report.csv_format import csv_row, inert
from ocrd_eval.report.terminal import cell_text

Rows = list[list[str]]

_LATEX = {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "–": "--"}
_LATEX |= {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "[": "{[}", "*": "{*}"}
_LATEX |= {sign: f"\\{sign}" for sign in "&%$#_{}"}


def paper_table(result: Result, suffix: str) -> str:
    table = overview.leaderboard(result)
    rows = [[cell_text(cell) for cell in row] for row in (table.columns, *table.rows)]
    return WRITERS[suffix](rows, cell_text(result.signature), [cell_text(note.text) for note in warnings(result)])


def _latex(rows: Rows, signature: str, notes: list[str]) -> str:
    def plain(text: str) -> str:
        return re.sub(r"^-(?=\d)", "$-$", text.translate(str.maketrans(_LATEX)))

    head, *body = (" & ".join(map(plain, row)) + r" \\" for row in rows)
    opening = r"\begin{tabular}{l" + "r" * (len(rows[0]) - 1) + "}"
    comments = (f"% {text}" for text in (signature, *notes))
    return "\n".join([*comments, opening, r"\hline", head, r"\hline", *body, r"\hline", r"\end{tabular}", ""])


def _markdown(rows: Rows, signature: str, notes: list[str]) -> str:
    def plain(text: str) -> str:
        return re.sub(r"[\\`*_~|<>&$\[\]]", r"\\\g<0>", text)

    head, *body = ("| " + " | ".join(map(plain, row)) + " |" for row in rows)
    below = (f"\n{plain(text)}" for text in (*notes, signature))
    return "\n".join([head, "|---|" + "---:|" * (len(rows[0]) - 1), *body, *below, ""])


def _csv(rows: Rows, signature: str, notes: list[str]) -> str:
    head, *body = rows
    about = {"Signature": signature, **({"Notes": inert(" ".join(notes))} if notes else {})}
    return csv_row([*head, *about]) + "".join(csv_row([inert(name), *rest, *about.values()]) for name, *rest in body)


WRITERS: dict[str, Callable[[Rows, str, list[str]], str]] = {".tex": _latex, ".md": _markdown, ".csv": _csv}
