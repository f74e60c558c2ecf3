"""Older PAGE and its dialects to the 2019 schema, which OCR-D requires."""

from collections import defaultdict
from typing import Any

from lxml import etree

from ocrd_eval.formats.ids import Names, all_valid

NAMESPACE = "http://schema.primaresearch.org/PAGE/gts/pagecontent/2019-07-15"
PC = f"{{{NAMESPACE}}}"
_NAMED = ("Region", "TextLine", "Word", "Glyph", "Group", "GroupIndexed", "Layer", "Relation")
_REGIONS = "Text Image LineDrawing Graphic Table Chart Map Separator Maths Chem Music Advert Noise Unknown Custom"
_NAMED_TAGS = [PC + name for name in ("TextLine", "Word", "Glyph", *(f"{kind}Region" for kind in _REGIONS.split()))]
_OTHER_HOLDERS = "descendant::pc:TextLine/parent::*[not(self::pc:TextRegion)]"  # libxml2 is far slower with //*[...]
_XSI = "http://www.w3.org/2001/XMLSchema-instance"


def new_root() -> Any:
    location = {f"{{{_XSI}}}schemaLocation": f"{NAMESPACE} {NAMESPACE}/pagecontent.xsd"}
    return etree.Element(f"{PC}PcGts", location, nsmap={None: NAMESPACE, "xsi": _XSI})


def upgraded(root: Any) -> Any:
    if root.tag != f"{PC}PcGts":
        root = _in_current_namespace(root)
    for element in list(root.iter(f"{PC}TranskribusMetadata", f"{PC}CornerPts")):
        element.getparent().remove(element)
    for relation in root.iter(f"{PC}Relation"):  # before 2019, its two ends had one name
        for end, name in zip(relation.findall(f"{PC}RegionRef"), ("Source", "Target"), strict=False):
            end.tag = f"{PC}{name}RegionRef"
    for cell in list(root.iter(f"{PC}TableCell")):
        _turn_into_region(cell)
    for holder in root.xpath(_OTHER_HOLDERS, namespaces={"pc": NAMESPACE}):
        if holder.tag.endswith("Region"):  # kraken has lines in tables and pictures
            holder.set("custom", holder.get("custom") or f"structure {{type:{etree.QName(holder).localname};}}")
            holder.tag = f"{PC}TextRegion"
    ids = root.xpath("descendant-or-self::*/@id", smart_strings=False)
    if not all(each.get("id") for each in root.iter(*_NAMED_TAGS)) or not all_valid(ids):
        mend_ids(root)
    return root


def mend_ids(root: Any) -> None:
    """Real files repeat ids, lack them or begin them with a digit. References follow."""
    owners = [each for each in root.iter(f"{PC}*") if each.tag.endswith(_NAMED)]
    ids = [owner.get("id", "") for owner in owners]
    names, references = Names(ids), defaultdict(list)
    for reference in root.iterfind(".//*[@regionRef]"):
        references[reference.get("regionRef")].append(reference)
    seen = set()
    for owner, old in zip(owners, ids, strict=True):
        if (new := names.unique(old, etree.QName(owner).localname)) != old:
            owner.set("id", new)
            for reference in references[old]:
                if old not in seen:
                    reference.set("regionRef", new)
                elif owner.tag.endswith("Region") and reference.tag in (f"{PC}RegionRef", f"{PC}RegionRefIndexed"):
                    twin = reference.makeelement(reference.tag, {**reference.attrib, "regionRef": new})
                    reference.addnext(twin)  # both stood at this place in the order
                    references[old] = [twin]
        seen.add(old)


def _in_current_namespace(old_root: Any) -> Any:
    old_namespace = etree.QName(old_root).namespace or ""
    root = new_root()
    root.extend(old_root)
    if name := old_root.get("pcGtsId"):
        root.set("pcGtsId", name)
    for element in list(root.iter(f"{{{old_namespace}}}*")):
        element.tag = PC + etree.QName(element).localname
    for outline in root.iter(f"{PC}Coords", f"{PC}Baseline"):
        if len(outline):
            outline.set("points", " ".join(f"{point.get('x')},{point.get('y')}" for point in outline))
            del outline[:]
    etree.cleanup_namespaces(root)
    return root


def _turn_into_region(cell: Any) -> None:
    """Transkribus's TableCell is a TextRegion with a role."""
    names = {"row": "rowIndex", "col": "columnIndex", "rowSpan": "rowSpan", "colSpan": "colSpan"}
    role = {new: cell.get(old) for old, new in names.items() if cell.get(old)}
    for name in set(cell.attrib) - {"id", "custom", "orientation"}:
        del cell.attrib[name]
    cell.tag = f"{PC}TextRegion"
    if "rowIndex" in role and "columnIndex" in role:
        roles = cell.makeelement(f"{PC}Roles")
        etree.SubElement(roles, f"{PC}TableCellRole", role)
        cell.insert(1, roles)
