"""Normalizing a file of any format into a file of the same format."""

from functools import partial
from pathlib import Path

from ocrd_eval.errors import InputError
from ocrd_eval.files import write_atomically
from ocrd_eval.formats import is_markup, plain, tsv
from ocrd_eval.normalization.pages import normalize_page
from ocrd_eval.normalization.profile import Profile


def normalize_file(source: Path, target: Path, profile: Profile, encoding: str | None = None) -> None:
    if tsv.is_table(source):
        tsv.write_table(target, ([*row[:-1], profile.apply(row[-1])] for row in tsv.read_table(source, encoding)))
        return
    content = plain.read_bytes(source)
    if is_markup(source, content):
        write_atomically(target, _markup(content, source, profile, encoding))
    else:
        write_atomically(target, as_lines(profile.apply(plain.decode(content, source, encoding))))


def as_lines(text: str) -> str:
    """With the final line end that a text file has."""
    return text if not text or text.endswith("\n") else f"{text}\n"


def _markup(content: bytes, source: Path, profile: Profile, encoding: str | None) -> bytes:
    from ocrd_eval.formats import markup, page_file, page_upgrade, rewriting, xml

    root = markup.parse(content, source, encoding)
    try:
        if xml.local_name(root) != "PcGts":
            return rewriting.rewrite(root, partial(normalize_page, profile=profile), profile.apply)
        file = page_file.PageFile(page_upgrade.upgraded(root))
        file.update(normalize_page(file.page, profile))
    except InputError as error:
        raise InputError(f"{source}: {error}") from error
    file.record("ocrd-eval normalize", {"profile": profile.name, "hash": profile.hash}, "recognition/post-correction")
    return file.to_bytes()
