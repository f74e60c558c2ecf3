"""The verbs. Each takes the options of its command as keywords, and imports what it needs when it is called.

Bad input raises InputError. A page that fails is named in the result's `failed`, and the others are finished.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, get_args, overload

from ocrd_eval.align.clusters import job
from ocrd_eval.document import Level, Page
from ocrd_eval.errors import InputError
from ocrd_eval.files import Location, several, write_atomically, write_chunks
from ocrd_eval.inputs.outputs import Targets, guard_outputs
from ocrd_eval.inputs.pairing import Side, Sides, Source, voter_names
from ocrd_eval.normalization import Profile, load_profile
from ocrd_eval.parallel import Progress, unwatched
from ocrd_eval.resources import CORRECTORS, WEIGHTS, find_resource

if TYPE_CHECKING:
    from numpy import ndarray
    from PIL.Image import Image

    from ocrd_eval.batch.run import RunResult
    from ocrd_eval.correction.files import CorrectionResult
    from ocrd_eval.delivery.export import ExportResult, Format
    from ocrd_eval.estimation.estimates import Estimates
    from ocrd_eval.evaluation.result import Result
    from ocrd_eval.report.standalone import Standalone
    from ocrd_eval.voting.audit import VoteResult


class NormalizationResult(NamedTuple):
    written: list[Path]
    failed: dict[str, str]


class EstimateResult(NamedTuple):
    estimates: Estimates
    systems: list[str]  # the first is the one in question
    signature: str
    failed: dict[str, str]
    sources: Mapping[str, Source] = {}  # of each page's text

    def rows(self) -> list[dict[str, Any]]:
        """A dict for each page, as pandas takes them."""
        from ocrd_eval.report.estimates import estimates_json

        return estimates_json(self.estimates)["pages"]

    def report(self) -> Standalone:
        from ocrd_eval.report.estimates import estimate_report

        return estimate_report(*self)


def run(
    *sources: Location,
    output: Location,
    progress: Progress = unwatched,
    on_failure: Callable[[str, str], None] = lambda name, message: None,
    **options: Any,
) -> RunResult:
    """Take books from scans to text and a report. `options` are the fields of RunOptions."""
    from ocrd_eval.batch.options import RunOptions
    from ocrd_eval.batch.run import run_books
    from ocrd_eval.imaging.load import large_images

    with job(), large_images():  # OCR-D core changes Pillow's limit when it is imported, and this undoes that
        return run_books(sources, output, RunOptions(**options), progress, on_failure)


def recognize(
    image: Location | Image | ndarray,
    model: Location | Sequence[Location] | None = None,
    *,
    page: int | None = None,
    level: str = "word",
    preprocess: bool = True,
    accurate: bool = False,
    engine: str = "auto",
    runtime: str = "auto",
    variables: str = "",
    dictionaries: bool = True,
    suffix: str | None = None,
    overwrite: bool = False,
    jobs: int = 1,
    progress: Progress = unwatched,
) -> Any:
    """Read an image file, a Pillow image or an array, and give the Page. The model stays loaded for the next call.

    `page` counts the pages of a PDF or TIFF from 1. A folder holds line images, which get their texts beside them,
    and gives LinesRead.
    """
    from numpy import ndarray
    from PIL.Image import Image

    from ocrd_eval.steps.line_folders import LineFolder
    from ocrd_eval.steps.recognize import LEVELS, load_models, recognize_image

    def reader_for(choose: Callable[[], str]) -> Any:
        models, engines = several(model) or [choose()], [] if engine == "auto" or not model else [engine]
        return load_models(models, engines, runtime, variables, dictionaries, accurate)

    if level not in LEVELS:
        raise InputError(f"The level must be one of {', '.join(LEVELS)}, not {level!r}.")
    if not isinstance(image, str | os.PathLike | Image | ndarray):
        raise InputError(f"Give a path, a Pillow image or an array, not {type(image).__name__}.")
    source = image if isinstance(image, Image | ndarray) else _existing(image)
    with job():
        if not (isinstance(source, Path) and source.is_dir()):
            if suffix:
                raise InputError("A suffix is for a folder of line images.")
            return recognize_image(source, page, reader_for, level, preprocess)
        if accurate or page or len(several(model)) > 1:
            raise InputError("A folder of line images is read with one model, and without `accurate` and `page`.")
        lines = LineFolder(source)
        return lines.recognize(reader_for(lines.choose_model), suffix, overwrite, jobs, progress)


@overload
def normalize(source: str, profile: Location | Profile = ...) -> str: ...
@overload
def normalize(source: Page, profile: Location | Profile = ...) -> Page: ...
@overload
def normalize(
    source: Location, profile: Location | Profile = ..., *, output: Location, **options: Any
) -> NormalizationResult: ...
def normalize(  # type: ignore[misc]
    source: Location | Page,
    profile: Location | Profile = "default",
    *,
    output: Location | None = None,
    overwrite: bool = False,
    encoding: str | None = None,
    jobs: int = 1,
    progress: Progress = unwatched,
) -> str | Page | NormalizationResult:
    """A string gives a string, and a page a page. With `output`, the source is a file or a folder."""
    from ocrd_eval.normalization import normalize_page
    from ocrd_eval.normalization.files import normalize_file
    from ocrd_eval.parallel import process

    rules = load_profile(profile)
    if output is None:
        return normalize_page(source, rules) if isinstance(source, Page) else rules.apply(_text(source))
    targets = Targets(_existing(source), Path(output), overwrite)
    guard_outputs(targets.paths.values(), [*targets.paths, *rules.files])

    def work(path: Path) -> Path:
        with targets.writing(path) as target:
            normalize_file(path, target, rules, encoding)
        return target

    failed: dict[str, str] = {}
    done = process(work, list(targets.paths), lambda path, why: failed.update({str(path): why.message}), jobs, progress)
    return NormalizationResult([target for _, target in done], failed)


@overload
def correct(  # type: ignore[overload-overlap]
    source: str, model: Location, *, detect: bool = ..., min_confidence: float | None = ...
) -> str: ...
@overload
def correct(source: Page, model: Location, *, detect: bool = ..., min_confidence: float | None = ...) -> Page: ...
@overload
def correct(source: Location, model: Location, **options: Any) -> CorrectionResult: ...
def correct(  # type: ignore[misc]
    source: Location | Page,
    model: Location,
    *,
    output: Location | None = None,
    json: Location | None = None,
    detect: bool = False,
    min_confidence: float | None = None,
    overwrite: bool = False,
    encoding: str | None = None,
    progress: Progress = unwatched,
) -> str | Page | CorrectionResult:
    """A string gives a string, and a page a page. A Path, or a name with `output` or `json`, is a file or a folder."""
    from ocrd_eval.correction.files import CorrectionJob, correct_files

    model = _existing(find_resource(model, CORRECTORS))
    with job():
        if isinstance(source, Page) or (isinstance(source, str) and not output and not json):
            return CorrectionJob.of(model, detect, min_confidence).apply(source)
        targets = Targets(_existing(source), Path(output or f"{source}/unwritten"), overwrite)
        guard_outputs([*(targets.paths.values() if output else ()), json], [model, *targets.paths])
        correction, writing = CorrectionJob.of(model, detect, min_confidence), targets.writing if output else None
        result = correct_files(list(targets.paths), correction, writing, bool(json) or not output, encoding, progress)
    if json and json != "-" and (result.page_count or not result.failed):
        _write(json, result.json())
    return result


@overload
def vote(*ocr: Page) -> Page: ...
@overload
def vote(*ocr: Location, output: Location, **options: Any) -> VoteResult: ...
def vote(  # type: ignore[misc]
    *ocr: Location | Page,
    output: Location | None = None,
    text: bool = False,
    gt: Location | None = None,
    learn: bool = True,
    weights: Location | None = None,
    save_weights: Location | None = None,
    mets: Location | None = None,
    profile: Location | Profile = "default",
    encoding: str | None = None,
    gt_suffix: str | None = None,
    ocr_suffix: str | Sequence[str] = (),
    json: Location | None = None,
    html: Location | None = None,
    overwrite: bool = False,
    jobs: int = 1,
    progress: Progress = unwatched,
) -> Page | VoteResult:
    """Make one better text of several. Pages give a page; files, folders and file groups need an `output`."""
    from ocrd_eval.evaluation.scoring import Settings
    from ocrd_eval.report.voting import voting_report
    from ocrd_eval.voting import vote_pages
    from ocrd_eval.voting.files import Voting
    from ocrd_eval.voting.weights import default_weights, load_weights

    learn = learn and bool(gt) and not weights
    if save_weights and not learn:
        raise InputError("--save-weights needs --gt, and neither --weights nor --no-learn.")
    weights = weights and _existing(find_resource(weights, WEIGHTS))
    with job():
        start = load_weights(weights) if weights else default_weights()
        if output is None:
            pages = [page for page in ocr if isinstance(page, Page)]
            if len(pages) < max(2, len(ocr)):
                raise InputError("Give two or more pages, or name files with output=.")
            return vote_pages(pages, start)
        sides, voters = _several(gt, ocr, mets, gt_suffix, ocr_suffix, encoding)
        if len(voters) < 2:
            raise InputError("A vote needs two or more OCR results.")
        start.check_voters(voters)
        rules, output = load_profile(profile), Path(output)
        voting = Voting(voters, sides.by_ocr(), start, Settings(rules, encoding=encoding))
        text = text or output.suffix.lower() == ".txt"
        targets = voting.targets(output, text).values() or [output]
        sides.guard([*targets, save_weights, json, html], [weights, *rules.files], own_folder=output)
        voting.drop_copies()
        if learn:
            voting.learn()
        if save_weights:
            write_atomically(Path(save_weights), voting.weights.json)
        result = voting.run(output, text, overwrite, jobs, progress)
    _write_report(voting_report(result), json, html)
    return result


def estimate(
    *ocr: Side,
    model: Location | None = None,
    gt: Side | None = None,
    mets: Location | None = None,
    profile: Location | Profile = "default",
    encoding: str | None = None,
    gt_suffix: str | None = None,
    ocr_suffix: str | Sequence[str] = (),
    json: Location | None = None,
    html: Location | None = None,
    jobs: int = 1,
    progress: Progress = unwatched,
) -> EstimateResult:
    """Estimate the error rate of each page of the first OCR result, without ground truth or with some."""
    from ocrd_eval.estimation import estimates
    from ocrd_eval.estimation.observer import Observer, refuse_without_evidence
    from ocrd_eval.evaluation.scoring import Settings
    from ocrd_eval.parallel import process

    corrector = _existing(find_resource(model, CORRECTORS)) if model else None
    sides, systems = _several(gt, ocr, mets, gt_suffix, ocr_suffix, encoding)
    scoring = Settings(load_profile(profile), encoding=encoding)
    sides.guard([json, html], [corrector, *scoring.profile.files])
    failed: dict[str, str] = {}
    with job():
        observe = Observer.of(scoring, corrector)
        pages = sides.by_ocr()
        done = process(observe, pages, lambda page, why: failed.update({page.id: why.message}), jobs, progress)
        observations = [observation for _, observation in done]
    refuse_without_evidence(observations, systems[0])
    sources = {page.id: page.ocr[0] for page in pages if page.ocr[0]}
    result = EstimateResult(estimates.estimate(observations), systems, scoring.signature, failed, sources)
    if json or html:
        _write_report(result.report(), json, html)
    return result


def compare(
    gt: Side,
    *ocr: Side | Sequence[Location],
    mets: Location | None = None,
    names: Sequence[str] = (),
    profile: Location | Profile = "default",
    level: Level = "auto",
    gt_level: Level | None = None,
    ocr_level: Level | None = None,
    encoding: str | None = None,
    gt_suffix: str | None = None,
    ocr_suffix: str | Sequence[str] = (),
    regions: str | Sequence[str] = (),
    partial: bool = False,
    details: bool = False,
    max_cer: float | str | None = None,
    baseline: Location | Result | None = None,
    stop_words: Location | None = None,
    classes: Location | None = None,
    coverage_by: str | Sequence[str] = (),
    page_table: Location | None = None,
    group_by: str | None = None,
    json: Location | None = None,
    csv: Location | None = None,
    table: Location | None = None,
    ocrd_json: Location | None = None,
    html: Location | None = None,
    images: int | None = None,
    jobs: int = 1,
    progress: Progress = unwatched,
) -> Result:
    """Score OCR against ground truth: files, folders, file groups of `mets`, or texts and pages in lists or dicts."""
    from ocrd_eval.evaluation.breakdown import Breakdown, conclude
    from ocrd_eval.evaluation.scoring import Settings, needs_details, score_pages
    from ocrd_eval.report.exports import check_exports, html_report, write_exports

    if wrong := {level, gt_level or level, ocr_level or level} - set(get_args(Level)):
        raise InputError(f"The level must be one of {', '.join(get_args(Level))}, not {wrong.pop()!r}.")
    exports = {"json": json, "csv": csv, "table": table, "ocrd_json": ocrd_json}
    check_exports(exports, html, images)
    rules, models = load_profile(profile), several(coverage_by)
    breakdown = Breakdown.read(group_by, page_table, classes, models, rules, max_cer, baseline)
    settings = Settings(
        rules,
        gt_level=gt_level or level,
        ocr_level=ocr_level or level,
        encoding=encoding,
        regions=tuple(filter(None, map(str.strip, regions.split(",") if isinstance(regions, str) else regions))),
        details=bool(details or html or stop_words or breakdown.need_details),
        stop_word_file=stop_words,
        languages=group_by == "language",
        partial=partial,
    )
    if breakdown.gates:
        breakdown.gates.check_signature(settings.signature)
    sides = Sides.read(gt, _systems(gt, ocr), mets, gt_suffix, several(ocr_suffix), encoding)
    sides.guard([*exports.values(), html], [stop_words, classes, page_table, _file(baseline), *models, *rules.files])
    origin, pairing = sides.origin, sides.with_line_pairs_as_pages(encoding).by_truth(names)
    if not settings.details and needs_details(pairing, settings):
        settings = replace(settings, details=True)
    del sides  # it and the pairing take as much memory as the result
    with job(), html_report(Path(html) if html else None, images, jobs) as report:
        result = score_pages(pairing, settings, report.add, jobs, progress)
        del pairing
        conclude(result, breakdown)
        report.finish(result, title=os.path.basename(os.path.abspath(origin.parent if mets else origin)))
    write_exports(result, exports, origin)
    return result


def merge(
    *results: Location | Result,
    books: bool = False,
    system: str | None = None,
    max_cer: float | str | None = None,
    baseline: Location | Result | None = None,
    classes: Location | None = None,
    coverage_by: str | Sequence[str] = (),
    page_table: Location | None = None,
    group_by: str | None = None,
    json: Location | None = None,
    csv: Location | None = None,
    table: Location | None = None,
    ocrd_json: Location | None = None,
    html: Location | None = None,
    images: int | None = None,
    progress: Progress = unwatched,
) -> Result:
    """Join results, saved or in memory, as if their pages and systems had been compared in one run."""
    from ocrd_eval.evaluation.breakdown import Breakdown, conclude
    from ocrd_eval.report.exports import check_exports, html_report, write_exports
    from ocrd_eval.report.merging import join_results

    exports = {"json": json, "csv": csv, "table": table, "ocrd_json": ocrd_json}
    check_exports(exports, html, images)
    parts = [Path(each) if isinstance(each, str | os.PathLike) else each for each in results]
    files, models = [part for part in parts if isinstance(part, Path)], several(coverage_by)
    guard_outputs([*exports.values(), html], [*files, classes, page_table, _file(baseline), *models])
    breakdown = Breakdown.read(group_by, page_table, classes, models, None, max_cer, baseline)
    with job(), html_report(Path(html) if html else None, images) as report:
        result = join_results(parts, books, system, report.add, progress)
        if breakdown.need_details and not result.details:
            raise InputError("Classes and coverage need results that were all made with --details or --html.")
        conclude(result, breakdown)
        report.finish(result, f"{len(parts)} results")
    write_exports(result, exports, files[0].parent if files else Path())
    return result


def export(
    source: Location | Page | Sequence[Page],
    to: Format = "alto",
    *,
    output: Location,
    group: str | None = None,
    alto_version: str = "4.2",
    url_prefix: str | None = None,
    pdf: bool = True,
    profile: Location | Profile | None = None,
    image_group: str | None = None,
    original: Location | None = None,
    overwrite: bool = False,
    jobs: int = 1,
    progress: Progress = unwatched,
) -> ExportResult:
    """Write a workspace, a folder, a file or pages in memory as alto, hocr, text, a pdf or a mets to publish."""
    from ocrd_eval.delivery.export import Exporter
    from ocrd_eval.delivery.pages import PageFormat

    form = PageFormat(alto_version=str(alto_version), profile=load_profile(profile) if profile else None)
    exporter = Exporter(to, form, url_prefix, pdf, overwrite, jobs, progress)
    pages = _existing(source) if isinstance(source, str | os.PathLike) else source
    with job():
        return exporter.export(pages, Path(output), group, image_group, _existing(original) if original else None)


def _text(source: Location) -> str:
    if not isinstance(source, str):
        raise InputError(f"Say with output= where the result of {source} goes.")
    return source


def _existing(source: Location | Page) -> Path:
    if isinstance(source, Page):
        raise InputError("A page in memory gives a page, and takes no output=.")
    if not os.path.exists(source):
        raise InputError(f"{source} does not exist.")
    return Path(source)


def _file(given: Location | Result | None) -> Location | None:
    return given if isinstance(given, str | Path) else None


def _systems(gt: Side, ocr: Sequence[Side | Sequence[Location]]) -> list[Any]:
    """Where the truth is named by a path, a list of names is one of systems, and not of one system's texts."""
    systems: list[Any] = []
    for given in ocr:
        are_names = isinstance(given, list | tuple) and not any(isinstance(each, Page) for each in given)
        systems += given if are_names and isinstance(gt, str | os.PathLike) else [given]  # type: ignore[arg-type]
    return systems


def _several(
    gt: Side | None,
    ocr: Sequence[Side],
    mets: Location | None,
    gt_suffix: str | None,
    ocr_suffix: str | Sequence[str],
    encoding: str | None,
) -> tuple[Sides, list[str]]:
    """The sides of a vote or an estimate, and the names of their results."""
    sides = Sides.read(gt, ocr, mets, gt_suffix, several(ocr_suffix), encoding)
    paths = [side for side in ocr if isinstance(side, str | os.PathLike)]
    names = voter_names(paths, bool(mets), several(ocr_suffix)) if len(paths) == len(ocr) else []
    return sides, names if len(names) == len(sides.systems) else [system.name for system in sides.systems]


def _write(target: Location, text: str) -> None:
    write_chunks(Path(target), [text])


def _write_report(report: Standalone, json: Location | None, html: Location | None) -> None:
    if json and json != "-":
        _write(json, report.json())
    if html:
        report.write_html(Path(html))
