"""What a METS says besides its files: metadata, structure, labels and page order. Edits to these outlast a run."""

from collections import Counter
from collections.abc import Iterator
from copy import deepcopy
from typing import Any

from ocrd_eval.files import digest
from ocrd_eval.formats.xml import local_name
from ocrd_eval.workspace.mets import METS, page_elements

Description = dict[str, str]  # a hash for each part

_ORDER = "page order"
_NOT_EDITS = {"ORDER", "CREATEDATE", "LASTMODDATE", "{http://www.w3.org/2001/XMLSchema-instance}schemaLocation"}
_SEQUENCE = ["metsHdr", "dmdSec", "amdSec", "fileSec", "structMap", "structLink", "behaviorSec"]  # the schema's


def describe(root: Any) -> Description:
    hashes = {name: digest(repr([_plain(part) for part in section.iter("*")])) for name, section in _sections(root)}
    hashes |= {name: digest(repr(_attributes(element))) for name, element in _labelled(root)}
    return hashes | {_ORDER: " ".join(_page_ids(root))}


def take_edits(root: Any, other: Any, base: Description) -> tuple[list[str], list[str]]:
    """Bring into `root` what `other` has changed since `base`. Gives those parts, and the page order if it is one."""
    ours, theirs = describe(root), describe(other)
    edited = {name for name in {*base, *theirs} if theirs.get(name) not in (base.get(name), ours.get(name))}
    own_sections, their_sections, their_labels = dict(_sections(root)), dict(_sections(other)), dict(_labelled(other))
    taken = [name for name in own_sections | their_sections if name in edited]
    for name in taken:
        if name in their_sections:
            _insert(root, their_sections[name], own_sections.get(name))
        else:
            own_sections[name].getparent().remove(own_sections[name])
    for name, element in _labelled(root):
        if name in edited and name in their_labels:
            for key, _ in _attributes(element):
                del element.attrib[key]
            element.attrib.update(dict(_attributes(their_labels[name])))
            taken += [name] if name in base else []
    order = _edited_order(_page_ids(root), _page_ids(other), base.get(_ORDER, "").split())
    return taken + [_ORDER] * bool(order), order


def merged_order(first: list[str], second: list[str]) -> list[str]:
    """The pages of `first`, and each of the others after the page that it follows in `second`."""
    known, last = set(first), ""
    following: dict[str, list[str]] = {}
    for page in second:
        if page in known:
            last = page
        else:
            following.setdefault(last, []).append(page)
    return [page for anchor in ["", *first] for page in [anchor, *following.get(anchor, ())] if page]


def _edited_order(ours: list[str], theirs: list[str], base: list[str]) -> list[str]:
    common, present = set(theirs).intersection(base), set(ours)
    if [page for page in theirs if page in common] == [page for page in base if page in common]:
        return []
    order = merged_order([page for page in theirs if page in present], ours)
    return order if order != ours else []


def _page_ids(root: Any) -> list[str]:
    return [page.get("ID", "") for page in page_elements(root)]


def _is_physical(section: Any) -> bool:
    return section.tag == f"{METS}structMap" and section.get("TYPE", "").upper() == "PHYSICAL"


def _sections(root: Any) -> Iterator[tuple[str, Any]]:
    """The parts that are taken whole."""
    seen: Counter[str] = Counter()
    for section in (*root.iterfind(f"{METS}metsHdr/*"), *root.iterchildren("*")):
        kind = local_name(section)
        if kind not in ("agent", "metsHdr", "fileSec") and not _is_physical(section):
            name = f"{kind} {section.get('ID') or section.get('TYPE', '')}".strip()
            seen[name] += 1
            yield name if seen[name] == 1 else f"{name} {seen[name]}", section


def _labelled(root: Any) -> Iterator[tuple[str, Any]]:
    """The parts of which only the attributes are taken, as they also hold what we write."""
    yield "mets", root
    yield from (("metsHdr", header) for header in root.iterchildren(f"{METS}metsHdr"))
    for structure in filter(_is_physical, root.iterchildren("*")):
        for part in structure.iter(f"{METS}div"):
            if part.getparent() is structure and part.get("TYPE") != "page":
                yield "page sequence", part
            elif part.get("ID"):
                yield f"page {part.get('ID')}", part


def _attributes(element: Any) -> list[tuple[str, str]]:
    return sorted(item for item in element.attrib.items() if item[0] not in _NOT_EDITS)


def _plain(element: Any) -> tuple[object, ...]:
    texts = ((text or "").strip() for text in (element.text, element.tail))
    return element.tag, len(element), sorted(element.attrib.items()), *texts


def _insert(root: Any, section: Any, replaced: Any) -> None:
    copy, header = deepcopy(section), root.find(f"{METS}metsHdr")
    if replaced is not None:
        replaced.getparent().replace(replaced, copy)
    elif local_name(section) in _SEQUENCE:
        before = _SEQUENCE[: _SEQUENCE.index(local_name(section)) + 1]
        root.insert(max((at for at, part in enumerate(root, 1) if local_name(part) in before), default=0), copy)
    elif header is not None:
        header.append(copy)
