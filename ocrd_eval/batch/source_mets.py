"""A source's METS made into the METS of its workspace: where each file goes, and which images are read."""

import os
import re
from pathlib import Path
from typing import Any

from ocrd_eval.batch.notices import Topic
from ocrd_eval.batch.pages import IMAGES, MODEL, REPORTS, RESULT_GROUPS, BookPlan, Inputs, Transfer
from ocrd_eval.delivery.export import RUN_METS, RUN_PDF, VIEWER_IMAGES
from ocrd_eval.delivery.published_mets import GAVE_WAY
from ocrd_eval.errors import InputError
from ocrd_eval.imaging.names import IMAGE_TYPES, bare_name
from ocrd_eval.workspace.mets import (
    METS,
    PAGE_TYPE,
    STATE_FOLDER,
    MetsFile,
    conformed,
    files_of_page,
    page_elements,
    parse_mets,
    safe_id,
)
from ocrd_eval.workspace.mets_file import MetsDocument

FRAMES = f"{IMAGES}-PAGE"  # the group of the pages that are taken out of a TIFF

_OURS = (*RESULT_GROUPS, *REPORTS, MODEL, STATE_FOLDER, "mets.xml", "report_files", RUN_PDF, RUN_METS)
_RESERVED = {name.lower() for name in (*_OURS, VIEWER_IMAGES, "..")}
_IMAGE_GROUPS = ["OCR-D-IMG", "MASTER", "ORIGINAL", "MAX", "PRESENTATION", "DEFAULT"]  # best first
_SAMPLED_IMAGES = 20  # of a group, to judge its size without asking a slow disk for every file


def plan_of_mets(path: Path, folder: Path, inputs: Inputs) -> BookPlan:
    root = conformed(parse_mets(path))
    renamed = _make_way(root)
    _point_plainly(root)
    plan = BookPlan(MetsDocument(folder / "mets.xml", root), renamed=renamed)
    plan.remarks += [(Topic.RENAMED_GROUP, name) for name in renamed.values()]
    groups = plan.mets.index.groups
    if inputs.image_group and renamed.get(inputs.image_group, inputs.image_group) not in groups:
        raise InputError(f"{path} has no file group {inputs.image_group}; it has {', '.join(groups) or 'none'}")
    sources = {file.id: _place(file, path.parent) for file in plan.mets.index.by_id.values() if file.filename}
    plan.image_group = renamed.get(inputs.image_group or "", inputs.image_group) or _best_images(path, plan, sources)
    _relocate(plan, sources, inputs)
    _split_containers(plan)
    _name_unlisted(plan, {Path(os.path.normpath(source)) for source in sources.values()})
    return plan


def _make_way(root: Any) -> dict[str, str]:
    """Groups that are named like ours get another name, and so do files whose ids we need."""
    groups = {group.get("USE"): group for group in root.iter(f"{METS}fileGrp")}
    renamed = {}
    for name in filter(groups.__contains__, RESULT_GROUPS):
        renamed[name] = GAVE_WAY + name
        while renamed[name] in groups:
            renamed[name] = GAVE_WAY + renamed[name]
    for group in root.iter(f"{METS}fileGrp"):
        if group.get("USE") in renamed:
            group.set("USE", renamed[group.get("USE")])
    ours = {safe_id(f"{group}_{page.get('ID')}") for page in page_elements(root) for group in RESULT_GROUPS}
    ids = set(root.xpath("//@ID"))
    for element in root.iter(f"{METS}file", f"{METS}fptr", f"{METS}area") if ours & ids else ():
        key = "ID" if element.tag == f"{METS}file" else "FILEID"
        if (name := element.get(key)) in ours:
            while name in ids:
                name = GAVE_WAY + name
            element.set(key, name)
    return renamed


def _point_plainly(root: Any) -> None:
    """OCR-D finds a page's files only by pointers without areas."""
    for page in page_elements(root):
        plain = {pointer.get("FILEID") for pointer in page.iter(f"{METS}fptr")}
        for file_id in dict.fromkeys(files_of_page(page)):
            if file_id not in plain:
                page.insert(0, page.makeelement(f"{METS}fptr", FILEID=file_id))


def _place(file: MetsFile, folder: Path) -> Path:
    """Where its name leads or, if that is a path on another machine, beside the METS."""
    forms = (file.filename, file.filename.replace("\\", "/"), bare_name(file.filename))
    return next(filter(os.path.isfile, (folder / form for form in forms)), folder / file.filename)


def _best_images(path: Path, plan: BookPlan, sources: dict[str, Path]) -> str:
    files = plan.mets.index.by_id.values()
    groups: dict[str, list[MetsFile]] = {}
    for file in files:
        if file.is_image and file.page_id:
            groups.setdefault(file.group, []).append(file)
    if not groups:
        raise InputError(f"{path} lists no page image.")
    derived = {file.group for file in files if file.mimetype == PAGE_TYPE}

    def size(file: MetsFile) -> int:
        """That of the output's copy counts too, or a source that is away would change the choice."""
        places = [sources[file.id], plan.mets.index.folder / _carried_name(file)] if file.filename else []
        return next(map(os.path.getsize, filter(os.path.isfile, places)), 0)

    def merit(name: str) -> tuple[bool, bool, int, int, int]:
        sizes = [size(file) for file in groups[name][:_SAMPLED_IMAGES]]
        usable = any(sizes) or any(file.url for file in groups[name])
        full_size = name not in derived and not re.search(r"THUMB|TEASER|\bMIN\b", name.upper())
        rank = _IMAGE_GROUPS.index(name) if name in _IMAGE_GROUPS else len(_IMAGE_GROUPS)
        return usable, full_size, len({file.page_id for file in groups[name]}), -rank, sum(sizes)

    return max(groups, key=merit)


def _relocate(plan: BookPlan, sources: dict[str, Path], inputs: Inputs) -> None:
    """Give the source's files their places in the workspace."""
    mets = plan.mets
    for file_id, source in sources.items():
        file = mets.index.by_id[file_id]
        target = file._replace(filename=_carried_name(file))
        if not inputs.bars(source):
            mets.add(target)
            plan.transfers.append(Transfer(source, target))
        elif file.url:
            mets.add(file._replace(filename=""))
        else:
            plan.barred.append(Transfer(source, target))
            if target.path.exists():  # from a run that was allowed to copy it
                mets.add(target)
            else:
                mets.remove([file_id])
    mets.apply_changes()


def _carried_name(file: MetsFile) -> str:
    """Files keep their names, as PAGE refers to images by them, unless that leads outside or onto our results."""
    parts = Path(os.path.normpath(file.filename)).parts
    if parts and parts[0].lower() not in _RESERVED and not os.path.isabs(file.filename):
        return "/".join(parts)
    if len(parts) > 1 and parts[0] in RESULT_GROUPS and file.group.startswith(GAVE_WAY):
        return "/".join([safe_id(file.group), *parts[1:]])
    return f"SOURCE/{safe_id(file.id)}/{safe_id(file.id) if file.path.name in ('', '..') else file.path.name}"


def _split_containers(plan: BookPlan) -> None:
    """The pages that point to one multi-page TIFF get its pages in turn, and more are added if it has more."""
    from ocrd_eval.imaging.containers import count_pages

    mets = plan.mets
    tiffs = {
        target.id: source if source.is_file() else target.path
        for source, target in plan.transfers
        if target.group == plan.image_group and IMAGE_TYPES.get(source.suffix.lower()) == "image/tiff"
    }
    sharers: dict[Path, list[str]] = {}
    for page in page_elements(mets.root) if tiffs else ():
        for path in {tiffs[file_id] for file_id in files_of_page(page) if file_id in tiffs}:
            sharers.setdefault(path, []).append(page.get("ID"))
    listed = len(mets.index.page_ids)
    for path, pages in sharers.items():
        try:
            count = count_pages(path)
        except InputError:
            continue  # it fails later by its name, and the other pages are finished
        if count == 1:
            continue
        for number in range(len(pages) + 1, count + 1):
            pages.append(safe_id(f"{pages[0]}_{number}"))
            mets.add_page(pages[-1], beside=pages[-2])
        for index, page_id in enumerate(pages[:count]):
            file_id = safe_id(f"{FRAMES}_{page_id}")
            mets.add(MetsFile(mets.index.folder, FRAMES, file_id, page_id, "image/png", f"{FRAMES}/{file_id}.png"))
            plan.containers[page_id] = path, index
    if len(mets.index.page_ids) > listed:
        mets.order_pages(mets.index.page_ids)


def _name_unlisted(plan: BookPlan, listed: set[Path]) -> None:
    """Scans that the METS has forgotten: in their group but on no page, or only in their folder."""
    scans = [transfer for transfer in plan.transfers if transfer.target.group == plan.image_group]
    forgotten = [source for source, target in scans if not target.page_id and target.is_image]
    stems = {(path.parent, path.stem) for path in listed}
    for folder in filter(os.path.isdir, {Path(os.path.normpath(source)).parent for source, _ in scans}):
        images = (path for path in folder.glob("[!.]*") if path.suffix.lower() in IMAGE_TYPES)
        forgotten += sorted(path for path in images if (folder, path.stem) not in stems)
    plan.remarks += [(Topic.UNLISTED, str(path)) for path in forgotten]
