"""Scoring all pages of a pairing."""

from collections.abc import Callable

from ocrd_eval.errors import InputError
from ocrd_eval.evaluation.result import PageView, Result
from ocrd_eval.evaluation.scoring import Settings, score_page
from ocrd_eval.inputs.pairing import PagePair, Pairing
from ocrd_eval.parallel import Failure, process
from ocrd_eval.progress import Progress

FAILURES_NAMED = 10


def score_pages(
    pairing: Pairing, settings: Settings, show: Callable[[str, PageView | None], None], jobs: int, progress: Progress
) -> Result:
    """Pages that cannot be read are in the result's `failed`. If none can be, InputError is raised."""
    result = settings.empty_result(pairing.systems)

    def fail(pair: PagePair, failure: Failure) -> None:
        result.failed[pair.id] = failure.message

    for _, page in process(lambda pair: score_page(pair, settings), pairing.pairs, fail, jobs, progress):
        result.add(page)
        show(page.id, page.view)
    _refuse_if_empty(result, pairing, settings)
    for system, unpaired in zip(result.systems, pairing.unpaired, strict=True):
        system.unpaired = unpaired
    return result


def _refuse_if_empty(result: Result, pairing: Pairing, settings: Settings) -> None:
    pages = result.pages
    if not pages:
        named = [f"page {page}: {message}" for page, message in list(result.failed.items())[:FAILURES_NAMED]]
        raise InputError(named[0] if len(named) == 1 else "\n".join(["No page could be scored.", *named]))
    if settings.regions and not any(page.characters.reference for page in pages):
        readable = (pair.gt.page(encoding=settings.encoding) for pair in pairing.pairs if pair.id not in result.failed)
        present = sorted({region.kind for page in readable for region in page.regions if region.kind})
        raise InputError(
            f"The ground truth has no text in regions of type {', '.join(settings.regions)}. "
            f"Its types are: {', '.join(present) or 'none'}."
        )
