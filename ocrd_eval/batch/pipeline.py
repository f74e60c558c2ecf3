"""All that `run` does to one page."""

from __future__ import annotations

import json
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import msgspec

from ocrd_eval.batch.notices import Remark, Topic
from ocrd_eval.batch.output import carry, carry_all
from ocrd_eval.batch.pages import ALTO, EVAL, OCR, TEXT, BookPage
from ocrd_eval.batch.readers import Models, Readers
from ocrd_eval.errors import InputError
from ocrd_eval.estimation.estimates import Observation
from ocrd_eval.estimation.observer import Observer
from ocrd_eval.files import digest, write_atomically
from ocrd_eval.formats import read_page
from ocrd_eval.imaging.containers import extract_page
from ocrd_eval.inputs.pairing import PageSet
from ocrd_eval.parallel import Failure, attempt
from ocrd_eval.steps.evaluate import Evaluate, text_sources
from ocrd_eval.steps.export import ExportAlto, ExportText
from ocrd_eval.steps.pages import open_page
from ocrd_eval.tool import version
from ocrd_eval.workspace.mets import ALTO_TYPE, PAGE_TYPE, STATE_FOLDER, MetsFile, safe_id
from ocrd_eval.workspace.task import PageMemory, Step, Task

_FILE_KINDS = {OCR: (PAGE_TYPE, ".xml"), ALTO: (ALTO_TYPE, ".xml"), TEXT: ("text/plain", ".txt")}


class Findings(NamedTuple):
    """What the reports say of a page's text."""

    basis: str = ""  # a hash of all that they depend on
    script: str = ""
    language: str = ""
    observation: Observation | None = None


@dataclass
class PageOutcome:
    tasks: list[Task] = field(default_factory=list)  # those that were finished, also if a later one failed
    remarks: list[Remark] = field(default_factory=list)
    source_fault: str = ""  # of a file for which the output's copy stood in
    failure: Failure | None = None
    findings: Findings = Findings()
    memory: PageMemory = field(default_factory=PageMemory)


class PageJob(NamedTuple):
    folder: Path
    page: BookPage
    scored: bool  # whether its book has ground truth
    models: Models = ()
    observed: bool = False  # whether the run needs an estimate
    learned: bool = False  # whether the model knows its proofread lines, which then say nothing of other pages

    def task(self, group: str, *inputs: MetsFile | None, memory: PageMemory | None = None) -> Task:
        page = self.page
        file_id = page.file_ids.get(group) or safe_id(f"{group}_{page.page_id}")
        task = Task(self.folder, page.page_id, list(inputs), group, file_id, page.images, confined=True)
        if memory:
            task.memory, task.passes_on = memory, True
        if group in _FILE_KINDS:
            mimetype, suffix = _FILE_KINDS[group]
            task.adopts = MetsFile(self.folder, group, file_id, page.page_id, mimetype, f"{group}/{file_id}{suffix}")
        return task

    def sample(self, from_lines: bool) -> Task:
        """The page's recognition, not yet done."""
        self.fetch()
        return self.task(OCR, self.page.lines if from_lines else self.page.image, memory=PageMemory())

    def fetch(self, outcome: PageOutcome | None = None) -> None:
        """Bring the page's files from the source into the workspace."""
        page, outcome = self.page, outcome or PageOutcome()
        if page.fault:
            raise InputError(page.fault)
        needed = {file.filename for file in (page.image, page.lines, page.truth) if file}
        outcome.remarks += carry_all((t for t in page.transfers if t.target.filename not in needed), outcome.memory)
        for transfer in page.transfers:
            try:
                outcome.remarks += carry(transfer, outcome.memory) if transfer.target.filename in needed else []
            except InputError as error:
                if transfer.target.path.is_file():
                    outcome.source_fault = f"{error} The output's copy stands in for it."
                elif page.image and transfer.target.filename == page.image.filename:
                    raise
        if page.container and page.image:
            task = self.task(page.image.group, memory=outcome.memory).perform(Extract(*page.container))
            outcome.remarks += _remarks_on(task)


@dataclass(frozen=True)
class Pipeline:
    readers: Readers
    evaluate: Evaluate

    def __call__(self, job: PageJob) -> PageOutcome:
        outcome = PageOutcome()
        if failure := attempt(lambda job: self._work(job, outcome), job):
            edited = {name for _, name in outcome.remarks}
            outcome.failure = Failure(job.page.blame_source(failure.message, edited), failure.traceback)
        return outcome

    def _work(self, job: PageJob, outcome: PageOutcome) -> None:
        def perform(group: str, step: Step, *inputs: MetsFile | None, proofs: MetsFile | None = None) -> MetsFile:
            task = job.task(group, *inputs, memory=outcome.memory)
            task.proofs = proofs
            outcome.tasks.append(task.perform(step))
            outcome.remarks += _remarks_on(task)
            return task.outputs[0]

        page, text = job.page, None
        job.fetch(outcome)
        if start := page.lines if self.readers.options.lines_from else page.image:
            text = perform(OCR, self.readers.step(job.models), start)
            if outcome.tasks[-1].edited and _levels_differ(text.path):
                outcome.remarks.append((Topic.INCONSISTENT, str(text.path)))
            perform(TEXT, ExportText(), text, proofs=page.proofs)
            perform(ALTO, ExportAlto(page.number, page.label), text, proofs=page.proofs)
        if job.scored and (text or page.truth):
            perform(EVAL, self.evaluate, page.truth, text)
        if text:
            known = (page.truth or (None if job.learned else page.proofs)) if job.observed else None
            outcome.findings = self._findings(job.task(EVAL, known, text, memory=outcome.memory), text, job.observed)

    def _findings(self, task: Task, text: MetsFile, observed: bool) -> Findings:
        """They are kept, as a repeated run would otherwise look at every scan again."""
        scoring, kept = self.evaluate.scoring, task.folder / STATE_FOLDER / "findings" / f"{text.id}.json"
        files = [file for file in (*task.inputs, *task.images[:1]) if file and file.path.is_file()]
        hashes = [(task.memory.digest(file.path), file.number) for file in files]
        basis = digest(json.dumps([version(), scoring.signature, scoring.encoding, observed, hashes]))
        with suppress(OSError, ValueError, msgspec.MsgspecError):
            if (findings := msgspec.convert(json.loads(kept.read_bytes()), Findings)).basis == basis:
                return findings
        page = open_page(replace(task, inputs=[text])).page
        findings = Findings(basis, page.script, page.language)
        if observed:
            truth, reading = text_sources(task)
            observation = Observer(scoring)(PageSet(task.page_id, [reading], truth), task.memory.scan)
            findings = findings._replace(observation=observation)
        write_atomically(kept, json.dumps(findings))
        return findings


def _levels_differ(path: Path) -> bool:
    """PAGE holds its text three times, and a correction that misses the line's would be passed over."""
    page = read_page(path, words=True)
    return any(
        own.text and own.parts and own.text.split() != own.joined_parts().split()
        for own in (*page.regions, *page.lines)
    )


def _remarks_on(task: Task) -> list[Remark]:
    return [(Topic.OUTDATED if task.outdated else Topic.EDITED, str(file.path)) for file in task.edited]


@dataclass(frozen=True)
class Extract:
    """One page of a PDF or TIFF as an image file."""

    path: Path
    index: int

    @property
    def settings(self) -> object:
        return _container_digest(self.path, self.path.stat().st_ctime_ns), self.index

    def __call__(self, task: Task) -> None:
        extract_page(self.path, self.index, task.output("image/png", ".png").path)


@lru_cache(maxsize=1)  # or each page would hash the whole book
def _container_digest(path: Path, changed: int) -> str:
    return digest(path)
