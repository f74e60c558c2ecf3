"""`ocrd-eval train corrector`: learn post-correction from OCR and its ground truth."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

import click

from ocrd_eval.cli.options import INPUT_FILE, encoding_option, mets_option, profile_option, progress_bar
from ocrd_eval.correction.files import open_ocr
from ocrd_eval.correction.store import save_corrector
from ocrd_eval.correction.training import Pair, train_corrector
from ocrd_eval.errors import InputError, name_some
from ocrd_eval.formats import read_text
from ocrd_eval.inputs.folders import Folder
from ocrd_eval.inputs.outputs import guard_outputs
from ocrd_eval.inputs.pairing import Pairing, pair_pages
from ocrd_eval.normalization import Profile, load_profile


@click.command("corrector")
@click.argument("sources", metavar="GT OCR [GT OCR]...", nargs=-1, required=True)
@click.option("-o", "--output", required=True, type=click.Path(dir_okay=False, path_type=Path), help="The model file.")
@click.option(
    "--text",
    "texts",
    multiple=True,
    type=click.Path(exists=True, path_type=Path),
    help="Clean text of the same kind: a file or a folder. May be repeated.",
)
@click.option("--words", multiple=True, type=INPUT_FILE, help="A word list, one word a line. May be repeated.")
@mets_option
@click.option("--gt-suffix", metavar="S", help="In folders, the ending of the ground truth's files.")
@click.option("--ocr-suffix", metavar="S", multiple=True, help="The same for the OCR.")
@profile_option
@encoding_option
def command(
    sources: Sequence[str],
    output: Path,
    texts: Sequence[Path],
    words: Sequence[Path],
    mets: Path | None,
    gt_suffix: str | None,
    ocr_suffix: Sequence[str],
    profile: str,
    encoding: str | None,
) -> None:
    """Learn to correct OCR from pages with ground truth.

    GT and OCR are what `ocrd-eval compare` takes. The profile applies to the truth, the clean text and the word lists,
    so the corrector writes in its conventions.
    """
    if len(sources) % 2:
        raise click.UsageError(f"{sources[-1]} has no partner: give the ground truth, then its OCR, for each set.")
    rules = load_profile(profile)
    sets = zip(sources[::2], sources[1::2], strict=True)
    pairings = [pair_pages(gt, [ocr], mets, gt_suffix, ocr_suffix, encoding) for gt, ocr in sets]
    paths = [path for source in texts for path in _text_files(source)]
    paired = {page.path for pairing in pairings for pair in pairing.pairs for page in (pair.gt, *pair.ocr) if page}
    guard_outputs([output], [*paired, *paths, *words, mets])
    documents = [document for pairing in pairings for document in _documents(pairing, rules, encoding)]
    clean = [rules.apply(text) for path in paths for text in open_ocr(path, encoding).texts]
    listed = [word for path in words for word in rules.apply(read_text(path, encoding=encoding)).split()]
    try:
        with progress_bar("Training", "step") as progress:
            corrector = train_corrector(documents, clean, listed, progress)
    except InputError as error:
        raise InputError(f"{name_some(list(sources))}: {error}") from error
    save_corrector(corrector, output)
    learned = ", ".join(stage.plan for stage in corrector.stages)
    click.echo(f"Wrote {output}. Pages: {sum(map(len, documents)):,}. Learned to correct: {learned}.")


def _documents(pairing: Pairing, profile: Profile, encoding: str | None) -> Iterator[list[Pair]]:
    @cache  # the pairs of a table come in the order of its rows, and each takes the next
    def pages_of(path: str) -> Iterator[tuple[str, str]]:
        file = open_ocr(Path(path), encoding)
        return zip(file.documents, file.texts, strict=True)

    for system, name in enumerate(pairing.systems):
        documents = defaultdict(list)
        unpaired = list(pairing.unpaired[system])
        for pair in pairing.pairs:
            if source := pair.ocr[system]:
                document, text = next(pages_of(source.path))
                documents[document].append(Pair(profile.apply(pair.gt.text(encoding=encoding)), text))
            else:
                unpaired.append(pair.id)
        if unpaired:
            click.echo(f"Left out, as only the truth or only {name} has them: {name_some(unpaired)}", err=True)
        pages_of.cache_clear()
        yield from documents.values()


def _text_files(source: Path) -> list[Path]:
    return [source / name for name in Folder(str(source)).texts()] if source.is_dir() else [source]
