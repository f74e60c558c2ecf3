"""The leaderboard as a table to put into a paper: LaTeX, Markdown or CSV."""

import re
from collections.abc import Callable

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
    return WRITERS[suffix](rows, cell_text(result.signature))


def _latex(rows: Rows, signature: str) -> str:
    def plain(text: str) -> str:
        return re.sub(r"^-(?=\d)", "$-$", text.translate(str.maketrans(_LATEX)))

    head, *body = (" & ".join(map(plain, row)) + r" \\" for row in rows)
    opening = r"\begin{tabular}{l" + "r" * (len(rows[0]) - 1) + "}"
    return "\n".join([f"% {signature}", opening, r"\hline", head, r"\hline", *body, r"\hline", r"\end{tabular}", ""])


def _markdown(rows: Rows, signature: str) -> str:
    def plain(text: str) -> str:
        return re.sub(r"[\\`*_~|<>&$\[\]]", r"\\\g<0>", text)

    head, *body = ("| " + " | ".join(map(plain, row)) + " |" for row in rows)
    return "\n".join([head, "|---|" + "---:|" * (len(rows[0]) - 1), *body, "", plain(signature), ""])


def _csv(rows: Rows, signature: str) -> str:
    head, *body = rows
    return csv_row([*head, "Signature"]) + "".join(csv_row([inert(name), *rest, signature]) for name, *rest in body)


WRITERS: dict[str, Callable[[Rows, str], str]] = {".tex": _latex, ".md": _markdown, ".csv": _csv}
