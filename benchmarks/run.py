"""Runs the benchmarks and writes their figures into docs/figures.md.

Arguments choose topics, and may carry a script's own options: `run.py evaluation 'training --part glauanno'`.
The sections of the other topics stay as they are.
"""

import ast
import json
import os
import re
import shlex
import subprocess
import sys
from datetime import date
from pathlib import Path

from filelock import FileLock
from harness import COLUMNS, DATA, ROOT, WORK, markdown, ours, peer

TOPICS = {
    "layout": "Whole pages from bare scans",
    "print_model": "The model `print` on given lines",
    "recognition": "Recognition against ocrd_tesserocr and Tesseract",
    "recognition_scripts": "Other scripts",
    "calamari": "Calamari models",
    "preprocessing": "Skewed and turned scans",
    "collection": "Collections",
    "export": "Export",
    "training": "Training",
    "voting": "Voting",
    "correction": "Post-correction",
    "evaluation": "Evaluation",
    "review": "The report and `review`",
    "sizes": "The features at three sizes",
}
FIGURES = ROOT / "docs" / "figures.md"
VERSIONS = (
    "import sys; from importlib.metadata import version; print(', '.join(f'{n} {version(n)}' for n in sys.argv[1:]))"
)


def versions(python: Path, *names: str) -> str:
    return subprocess.check_output([python, "-c", VERSIONS, *names], text=True).strip()


def introduction() -> str:
    [processor, *_] = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text()) or ["unnamed"]
    return f"""# Figures

`make benchmarks` installs the peers from PyPI and writes this page; `TOPICS=evaluation` renews a section. It reads the
public data from `../shared/data`, and clones of the public repositories from `../corpora`. Times include start-up and
child processes, with one thread for numeric libraries. Both sides of a ratio come from one run of the section's script,
and two scripts may run at a time. Compare ratios rather than seconds. `benchmarks/hard_inputs.py` times unusual inputs.

| | |
|---|---|
| Machine | {os.cpu_count()} cores of {processor}, Python {sys.version.split()[0]} |
| Ours | {versions(ours("python"), "ocrd-eval", "ocrd", "onnxruntime", "rapidfuzz", "tesserocr")} |
| Peers | {versions(peer("python"), "dinglehopper", "ocrd_tesserocr", "jiwer")}, calamari-ocr 2.3.1 |
| Books | 45 prints of 1509-1827 from [OCR-D-GT-VD-SBB](https://github.com/OCR-D/OCR-D-GT-VD-SBB), transcribed by \
Staatsbibliothek zu Berlin and the OCR-D project. Every fifth, 9 books of 36 pages, is held out from training. |
| Newspapers | [Neue Zürcher Zeitung](https://github.com/impresso/NZZ-black-letter-ground-truth), 1799-1943, \
transcribed by Phillip Ströbel and Simon Clematide. german_print has probably learned from them; our models have not. |
| Polish text | [PolEval 2021, task 3](https://github.com/poleval/2021-ocr-correction), transcribed by \
Wikisource volunteers |
"""


def section(call: list[str], rows: Path) -> str:
    topic = call[0]
    method = ast.get_docstring(ast.parse((ROOT / "benchmarks" / f"{topic}.py").read_text(encoding="utf-8")))
    table = [json.loads(row) for row in rows.read_text().splitlines()]
    if table[:1] != [[]]:  # the script has named no columns of its own
        table = [COLUMNS, ["---"] * len(COLUMNS), *table]
    lines = "\n".join(map(markdown, table)).strip()
    command = shlex.join(["python", f"benchmarks/{topic}.py", *call[1:]])
    return f"{TOPICS[topic]}\n\n{method}\n\n`{command}`, {date.today()}:\n\n{lines}\n"


def publish(call: list[str], rows: Path) -> None:
    with FileLock(WORK / "figures.lock"):
        earlier = FIGURES.read_text(encoding="utf-8").split("\n## ")[1:] if FIGURES.exists() else []
        sections = {text.partition("\n")[0]: text for text in (*earlier, section(call, rows))}
        ordered = [sections[title] for title in TOPICS.values() if title in sections]
        FIGURES.write_text("\n## ".join([introduction(), *ordered]), encoding="utf-8")


if __name__ == "__main__":
    calls = [shlex.split(argument) for argument in sys.argv[1:] or TOPICS]
    if not DATA.is_dir() or any(call[0] not in TOPICS for call in calls):
        sys.exit(f"This needs the public data in {DATA}, and knows the topics {', '.join(TOPICS)}.")
    WORK.mkdir(parents=True, exist_ok=True)
    for call in calls:
        rows = WORK / f"{call[0]}.jsonl"
        rows.write_text("")
        script = [sys.executable, ROOT / "benchmarks" / f"{call[0]}.py", *call[1:]]
        subprocess.run(script, env=os.environ | {"BENCHMARK_ROWS": str(rows)}, check=True)
        publish(call, rows)
