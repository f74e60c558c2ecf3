"""Normalizing a file of any format into a file of the same format."""

from functools import partial
from pathlib import Path

from ocrd_eval.formats.editable import EditableText, open_editable
from ocrd_eval.normalization.pages import normalize_page
from ocrd_eval.normalization.profile import Profile


def normalize_file(source: Path, target: Path, profile: Profile, encoding: str | None = None) -> None:
    file = open_editable(source, encoding)
    if isinstance(file, EditableText):
        texts = [profile.apply(row[-1]) for row in file.rows]
        file.save(target, texts if file.is_table else [as_lines(texts[0])])
    else:
        settings = {"profile": profile.name, "hash": profile.hash}
        file.save(target, partial(normalize_page, profile=profile), profile.respell, "normalize", settings)


def as_lines(text: str) -> str:
    """With the final line end that a text file has."""
    return text if not text or text.endswith("\n") else f"{text}\n"
