"""Error rates of strings, with nothing else computed."""

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from ocrd_eval.align import distance
from ocrd_eval.align.clusters import job
from ocrd_eval.document import Page
from ocrd_eval.errors import InputError
from ocrd_eval.evaluation.alignment import Alignment, Text, character_encoder, word_splitter
from ocrd_eval.evaluation.counts import error_rate
from ocrd_eval.normalization import Profile, load_profile

Texts = str | Page | Iterable[str | Page]


def cer(gt: Texts, ocr: Texts, profile: str | Path | Profile = "default") -> float | None:
    """The character error rate of two strings, or pooled over two lists. None if there are errors but no truth."""
    with job():
        return error_rate(*count_errors(gt, ocr, load_profile(profile)))


def wer(gt: Texts, ocr: Texts, profile: str | Path | Profile = "default") -> float | None:
    """The word error rate of two strings, or pooled over two lists. None if there are errors but no truth."""
    with job():
        return error_rate(*count_errors(gt, ocr, load_profile(profile), in_words=True))


def count_errors(gt: Texts, ocr: Texts, profile: Profile, in_words: bool = False) -> tuple[int, int]:
    """The errors, and the length of the reference."""
    units = word_splitter(profile) if in_words else character_encoder(profile.unit)
    errors = reference = 0
    for truth, read in _normalized_pairs(gt, ocr, profile):
        if profile.wildcards:
            aligned = Alignment(Text(truth, profile), Text(read, profile), profile)
            path = aligned.word_path if in_words else aligned.path
            errors += len(path)
            reference += path.src_len
        else:
            true_units = units(truth)
            reference += len(true_units)
            if truth != read:
                errors += distance(true_units, units(read))
    return errors, reference


def _texts(side: Texts) -> list[str]:
    if isinstance(side, Mapping):
        raise InputError("Error rates take strings, pages or lists of them. For dicts, use compare.")
    given = [side] if isinstance(side, str | Page) or not isinstance(side, Iterable) else side
    texts = [each.text if isinstance(each, Page) else each for each in given]
    if odd := [each for each in texts if not isinstance(each, str)]:
        raise InputError(f"{odd[0]!r} is neither a text nor a Page.")
    return texts


def _normalized_pairs(gt: Texts, ocr: Texts, profile: Profile) -> Iterator[tuple[str, str]]:
    if hasattr(gt, "reindex") and hasattr(ocr, "reindex") and not gt.index.equals(ocr.index):  # type: ignore[union-attr]
        raise InputError("The two Series differ in their index. Sort them alike, or use compare, which pairs by it.")
    truths, reads = _texts(gt), _texts(ocr)
    if len(truths) != len(reads):
        raise InputError(f"The ground truth has {len(truths)} texts and the OCR {len(reads)}; they must pair up.")
    return zip(map(profile.apply, truths), map(profile.apply, reads), strict=True)
