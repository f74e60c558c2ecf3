"""What a reader must know to take a result's figures rightly, as sentences for terminal, log, notebook and report."""

from collections.abc import Iterator
from math import floor, log2
from typing import NamedTuple

from ocrd_eval.errors import name_some
from ocrd_eval.evaluation.alignment import SEPARATOR
from ocrd_eval.evaluation.counts import error_rate
from ocrd_eval.evaluation.result import Comparison, PageResult, Result, SystemResult

NOT_DEFINED = "–"
FAR_LONGER = 1.8  # times the truth; noise and pictures seldom make an OCR text that long
LEAST_SURPLUS = 40  # characters, or a page with nothing but its number would be named
REFLOWED_SHARE = 0.05  # of the characters; below it, a title page whose lines were merged would raise the note
PRIVATE_SHARE, FEWEST_PRIVATE = 0.1, 5  # of the confusions; below these, a few odd signs would raise the note
SIGNIFICANCE = 0.05
ORDER_SHARE, LEAST_ORDER_RATE = 0.4, 0.005  # of the errors and of the text; any page has a few lines out of turn
_MARKDOWN_MARKS = [f"{SEPARATOR}{mark}" for mark in ("**", "# ", "## ", "### ")]


class Note(NamedTuple):
    text: str
    warning: bool = False


def percent(rate: float | None, digits: int = 2) -> str:
    """A rate that is not quite 0 or 100% is never shown as that."""
    if rate is None:
        return NOT_DEFINED
    while digits < 6 and rate not in (0, 1) and round(100 * rate, digits) in (0, 100):
        digits += 1
    return f"{100 * rate:.{digits}f}%"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}" + "s" * (number != 1)


def warnings(result: Result, limit: int = 10) -> list[Note]:
    """With at most `limit` pages named in each."""
    texts = list(_of_truth(result.pages, result, limit))
    for system in result.systems:
        texts += [*_unscored(system, limit), *_partial(system, limit), *_blank_truth(system, limit), *_reflowed(system)]
        texts += _out_of_order(system)
    texts += _private_use(result)
    if result.failed:
        texts.append(f"Failed, and in no total ({len(result.failed):,}): {name_some(list(result.failed), limit)}")
    return [Note(text, warning=True) for text in texts]


def units_needed(result: Result) -> int:
    """Of n units, the paired test's lowest p is 2 in 2 to the n, before it is corrected."""
    return floor(log2(2 * len(result.comparisons) / SIGNIFICANCE)) + 1


def verdict(comparison: Comparison, result: Result) -> str:
    pair = [system for system in result.systems if system.name in comparison[:2]]
    if len(set(map(_is_reflowed, pair))) > 1:
        return "not comparable: one is reflowed"
    if not result.resampled or result.resampled.units < units_needed(result):
        return "too little to tell"
    if comparison.p >= SIGNIFICANCE or not comparison.difference:
        return "no clear difference"
    return "B is better" if comparison.difference < 0 else "A is better"


def gate_notes(result: Result, limit: int = 10) -> list[Note]:
    notes = []
    for gate in result.gates:
        text = f"{gate.system} {'passes' if gate.passed else 'fails'} the gate {gate.name}: {gate.message}."
        if gate.pages and not gate.passed:
            which = "above the limit" if gate.name == "max-cer" else "that got worse"
            text += f" Pages {which}: {name_some(gate.pages, limit)}"
        notes.append(Note(text, warning=not gate.passed))
    return notes


def _named(pages: list[str], system: SystemResult, limit: int) -> str:
    return f"({counted(len(pages), 'page')} of {system.name}): {name_some(pages, limit)}"


def _of_truth(pages: list[PageResult], result: Result, limit: int) -> Iterator[str]:
    if pages and not any(page.characters.reference for page in pages):
        has_layout = any(system.measures and system.measures.layout for system in result.systems)
        yield f"The ground truth has no text, so the error rates mean nothing{'; see the layout' * has_layout}."
    if misordered := [page.id for page in pages if page.counts.truth]:
        yield (
            f"In the ground truth, the text of some regions contradicts the order of their lines "
            f"({counted(len(misordered), 'page')}): {name_some(misordered, limit)}. "
            "If the regions are right, score with --gt-level region."
        )


def _unscored(system: SystemResult, limit: int) -> Iterator[str]:
    if system.missing:
        yield f"No OCR, counted as wholly deleted {_named(system.missing, system, limit)}"
    if system.unpaired and not (system.pages and all(page.counts.partial for page in system.pages)):
        yield f"No ground truth, not scored {_named(system.unpaired, system, limit)}"


def _partial(system: SystemResult, limit: int) -> Iterator[str]:
    if partial := system.counts.partial:
        pages = counted(sum(bool(page.counts.partial) for page in system.pages), "page")
        yield (
            f"The ground truth is partial on {pages}, and covers {percent(partial.share, 1)} of their text. "
            f"The other {partial.rest:,} characters of {system.name} are not scored."
        )
    if short := [page.id for page in system.pages if page.characters.insertions >= LEAST_SURPLUS and _is_short(page)]:
        yield (
            f"The ground truth is far shorter than the OCR {_named(short, system, limit)}. "
            "If it covers only some of their lines, add --partial."
        )


def _is_short(page: PageResult) -> bool:
    reference, _, deletions, insertions = page.characters
    surplus = insertions - deletions - (page.counts.failures.repeated if page.counts.failures else 0)
    return bool(reference) and not page.counts.partial and surplus >= max(LEAST_SURPLUS, (FAR_LONGER - 1) * reference)


def _blank_truth(system: SystemResult, limit: int) -> Iterator[str]:
    """Plates and pages that were never transcribed can make most of a total."""
    blank = {
        page.id: counts.errors for page in system.pages if not (counts := page.characters).reference and counts.errors
    }
    if blank and (total := system.total.characters).reference:
        yield (
            f"The ground truth is blank, so all OCR counts as inserted {_named(list(blank), system, limit)}. "
            f"Without them the CER is {percent((total.errors - sum(blank.values())) / total.reference)}."
        )


def _private_use(result: Result) -> Iterator[str]:
    """OCR-D's and IMPACT's ground truth has ligatures as MUFI's code points, which hardly any OCR writes."""
    for system in result.systems:
        confusions = system.tallies.confusions
        private = sum(times for key, times in confusions.items() if "\ue000" <= key[0] <= "\uf8ff")
        if private >= max(FEWEST_PRIVATE, PRIVATE_SHARE * sum(confusions.values())):
            yield (
                "Many errors are private-use characters in the ground truth, such as ligatures. "
                "A profile can count them as their letters: --profile ocrd-level2 has those of MUFI and OCR-D."
            )
            return


def _reflowed(system: SystemResult) -> Iterator[str]:
    if sum(system.tallies.confusions[mark] for mark in _MARKDOWN_MARKS) > len(system.pages):
        yield f"{system.name} looks like Markdown, whose marks count as errors in plain text. Name its files .md."
    if _is_reflowed(system):
        pages = counted(sum(bool(page.counts.reflowed) for page in system.pages), "page")
        parts = [page.counts.reflowed or page.characters for page in system.pages]
        rate = error_rate(sum(part.errors for part in parts), sum(part.reference for part in parts))
        yield (
            f"On {pages} of {system.name}, one side is reflowed and the other has the lines of the print. "
            f"Without line ends and hyphenation there, the CER is {percent(rate)}. "
            "To score all systems so, add dehyphenate+one-line to the profile."
        )


def _is_reflowed(system: SystemResult) -> bool:
    reflowed = sum(page.counts.reflowed.reference for page in system.pages if page.counts.reflowed)
    others = sum(page.characters.reference for page in system.pages if not page.counts.reflowed)
    return bool(reflowed) and reflowed >= REFLOWED_SHARE * (reflowed + others)


def _out_of_order(system: SystemResult) -> Iterator[str]:
    """A transcriber may have put the marginal notes elsewhere, and so hidden how well the lines were read."""
    if system.measures and (rearranged := system.measures.any_order).errors is not None:
        total = system.total.characters
        if total.errors - rearranged.errors > max(ORDER_SHARE * total.errors, LEAST_ORDER_RATE * total.reference):
            yield (
                f"Much of the error of {system.name} is in the order of its lines. "
                f"With the lines in the truth's order, the CER is {percent(rearranged.rate)}."
            )
