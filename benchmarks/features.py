"""Every feature through every interface, each with the fastest peer or a floor, as shell commands in an input."""

import re
import shlex
from typing import NamedTuple

ALL_FORMATS = ("page", "alto", "hocr", "text")
NO_HOCR = ("page", "alto", "text")
ONLY_PAGE = ("page",)


class Task(NamedTuple):
    name: str
    command: str  # with the variables that `Bench` sets
    against: "Task | None" = None
    after: "Task | None" = None  # writes its input
    formats: tuple[str, ...] = ALL_FORMATS  # that it reads
    is_floor: bool = False


def python(code: str, interpreter: str = "python") -> str:
    return f"{interpreter} -c {shlex.quote(code)}"


def processor(program: str, output: str, options: str) -> str:
    """Each works on a METS of its own, so that none meets what another has added."""
    return f"cp mets.xml {output}.xml && {program} -m {output}.xml -O {output} {options}"


def command(name: str, options: str, against: Task, after: Task | None = None) -> Task:
    return Task(f"`{name}`", f"ocrd-eval {name} {options}", against, after)


def step(name: str, options: str, against: Task, formats: tuple[str, ...] = ONLY_PAGE, case: str = "") -> Task:
    output = re.sub(r"\W+", "-", name + case).upper()
    return Task(f"`ocrd-eval-{name}`{case}", processor(f"ocrd-eval-{name}", output, options), against, formats=formats)


def peer_step(program: str, options: str, formats: tuple[str, ...] = ONLY_PAGE) -> Task:
    return Task(program, processor(f"$PEERS/{program}", program.upper(), options), formats=formats)


COPYING = """
import os, pathlib, sys, tempfile, lxml.etree
output = tempfile.mkdtemp(dir='.')
for group in sys.argv[1:]:
    for name in os.listdir(group):
        content = pathlib.Path(group, name).read_bytes()
        tree = None if name.endswith('.txt') else lxml.etree.fromstring(content)
        if group == sys.argv[1]:
            pathlib.Path(output, name).write_bytes(content if tree is None else lxml.etree.tostring(tree))
"""
LISTING = """
import glob, json
from ocrd_eval.formats import read_text
groups = [sorted(glob.glob(f'{group}/*')) for group in ('GT', 'OCR1')]
json.dump([[' '.join(read_text(file).split()) for file in files] for files in groups], open('texts.json', 'w'))
"""
RENAMING = "import os; os.mkdir('same'); [os.link(f'OCR1/{n}', 'same/GT' + n[4:]) for n in os.listdir('OCR1')]"


def copying(*groups: str) -> Task:
    """Parse the files of the groups, and write those of the first."""
    return Task(f"lxml, {len(groups)} in, 1 out", f"{python(COPYING)} {' '.join(groups)}", is_floor=True)


def rate(name: str) -> Task:
    listed, texts = Task("texts", python(LISTING)), "*json.load(open('texts.json'))"
    jiwer = Task(f"jiwer.{name}", python(f"import json, jiwer; jiwer.{name}({texts})", "$PEERS/python"), after=listed)
    call = python(f"import json, ocrd_eval; ocrd_eval.{name}({texts})")
    return Task(f"`ocrd_eval.{name}`", call, jiwer, listed)


SAME_NAMES = Task("names by which dinglehopper pairs", python(RENAMING))
DINGLEHOPPER = Task("dinglehopper", "$PEERS/dinglehopper GT same report reports", after=SAME_NAMES, formats=NO_HOCR)
SUMMARIZE = Task("dinglehopper-summarize", "$PEERS/dinglehopper-summarize reports", after=DINGLEHOPPER, formats=NO_HOCR)
DUMMY = Task("ocrd-dummy", processor("ocrd-dummy", "DUMMY", "-I OCR1 -P copy_files true"), formats=ONLY_PAGE)
EVALUATE = step("evaluate", "-I GT,OCR1", peer_step("ocrd-dinglehopper", "-I GT,OCR1", NO_HOCR), ALL_FORMATS)
PYTHON_COMPARE = python("import ocrd_eval; ocrd_eval.compare('GT', 'OCR1').systems[0].total")
PYTHON_EXPORT = python("import ocrd_eval; ocrd_eval.export('OCR1', 'alto', output='exported')")
PYTHON_RECOGNIZE = python("import glob, ocrd_eval; [ocrd_eval.recognize(scan).text for scan in glob.glob('IMG/*')]")

ON_TEXT = [
    command("compare --json", "compare.json GT OCR1 -j 1", DINGLEHOPPER),
    command("compare --partial", "GT OCR1 -j 1 --max-cer 1000", DINGLEHOPPER),
    command("compare --html", "compare.html GT OCR1 -j 1", DINGLEHOPPER),
    Task("`ocrd_eval.compare`", PYTHON_COMPARE, DINGLEHOPPER),
    EVALUATE,
    rate("cer"),
    command("merge", "EVALUATE/EVALUATE_* --json merge.json", SUMMARIZE, EVALUATE),
    command("normalize", "OCR1 --profile ocrd-level1 -j 1 -o normalized", copying("OCR1")),
    command("correct", "OCR1 --model $CORRECTOR -o corrected", copying("OCR1")),
    command("vote", "OCR1 OCR2 OCR3 -j 1 -o voted", copying("OCR1", "OCR2", "OCR3")),
    command("estimate", "OCR1 OCR2 -j 1 --json estimate.json", copying("OCR1", "OCR2")),
    command("export", "OCR1 --to alto -j 1 -o alto", copying("OCR1")),
    Task("`ocrd_eval.export`", PYTHON_EXPORT, copying("OCR1")),
    step("export", "-I OCR1 -P format alto", DUMMY),
    step("normalize", "-I OCR1 -P profile ocrd-level1", DUMMY),
    step("vote", "-I OCR1,OCR2,OCR3", DUMMY, ALL_FORMATS),
]

TESSERACT = Task(
    "tesseract",
    "ls IMG/* > pages.list && tesseract pages.list pages -l $MODEL -c tessedit_create_alto=1 -c tessedit_create_txt=1",
)
TESSERACT_LINES = Task(
    "tesseract --psm 13", "ls LINES/*.png > lines.list && tesseract lines.list lines -l $MODEL --psm 13"
)
TESSEROCR = peer_step(
    "ocrd-tesserocr-recognize", "-I GT -P model $MODEL -P segmentation_level word -P overwrite_segments true"
)

ON_SCANS = [
    step("segment", "-I IMG", peer_step("ocrd-tesserocr-segment", "-I IMG")),
    step("recognize", "-I IMG", TESSERACT),
    Task("`ocrd_eval.recognize`", PYTHON_RECOGNIZE, TESSERACT),
    command("run", "IMG -j 1 -o run", TESSERACT),
    command("run --pdf", "IMG -j 1 -o run-pdf", TESSERACT),
]
ON_LINES = [
    step("recognize", "-I GT", TESSEROCR, case=", given lines"),
    command("recognize", "LINES --suffix .ours.txt -j 1", TESSERACT_LINES),
]
