"""Helpers for the tests of processors and `run`."""

import json
import os
import shutil

from ocrd_validators import WorkspaceValidator

from ocrd_eval.formats import read_text
from ocrd_eval.workspace.mets import PAGE_TYPE, MetsFile, read_groups
from ocrd_eval.workspace.mets_file import MetsDocument

GT = "OCR-D-GT-PAGE"


def texts(folder, group):
    return {page: read_text(file.path) for page, file in read_groups(folder / "mets.xml").files(group).items()}


def files_of(folder, group):
    return {page: file.path for page, file in read_groups(folder / "mets.xml").files(group).items()}


def versions(folder, group):
    """Changes whenever a page's file is written again."""
    return {page: (path.stat().st_ino, path.stat().st_mtime_ns) for page, path in files_of(folder, group).items()}


def rewritten(before, after):
    return [page for page in after if after[page] != before.get(page)]


def report(path):
    return json.loads(path.read_bytes())


def cer(path):
    return report(path)["systems"][0]["total"]["characters"]["rate"]


def snapshot(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def assert_valid(folder):
    from ocrd import Resolver

    found = WorkspaceValidator.validate(Resolver(), str(folder / "mets.xml"), skip=["pixel_density"])
    assert found.errors + found.warnings == []


def replace_in(path, old, new):
    content = path.read_text(encoding="utf-8")
    assert old in content
    path.write_text(content.replace(old, new), encoding="utf-8")


def repeated(sample, folder, pages):
    """A workspace with the sample's pages again and again."""
    index = read_groups(sample / "mets.xml")
    shutil.copytree(sample / "OCR-D-IMG", folder / "OCR-D-IMG")
    os.mkdir(folder / GT)
    images, truths = (list(index.files(group).values()) for group in ("OCR-D-IMG", GT))
    mets = MetsDocument.new(folder / "mets.xml", "urn:example:repeated")
    for number in range(pages):
        page = f"P{number:03}"
        mets.add_page(page)
        mets.add(images[number % 3]._replace(id=f"IMG_{page}", page_id=page))
        mets.add(MetsFile(folder, GT, f"{GT}_{page}", page, PAGE_TYPE, f"{GT}/{page}.xml"))
        shutil.copy(truths[number % 3].path, folder / GT / f"{page}.xml")
    mets.save()
    return folder
