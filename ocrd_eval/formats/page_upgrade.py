"""Older PAGE and its dialects to the 2019 schema, which OCR-D requires."""

from typing import Any

from lxml import etree

NAMESPACE = "http://schema.primaresearch.org/PAGE/gts/pagecontent/2019-07-15"
PC = f"{{{NAMESPACE}}}"
_XSI = "http://www.w3.org/2001/XMLSchema-instance"


def new_root() -> Any:
    location = {f"{{{_XSI}}}schemaLocation": f"{NAMESPACE} {NAMESPACE}/pagecontent.xsd"}
    return etree.Element(f"{PC}PcGts", location, nsmap={None: NAMESPACE, "xsi": _XSI})


def upgraded(root: Any) -> Any:
    if root.tag != f"{PC}PcGts":
        root = _in_current_namespace(root)
    for element in list(root.iter(f"{PC}TranskribusMetadata", f"{PC}CornerPts")):
        element.getparent().remove(element)
    for cell in list(root.iter(f"{PC}TableCell")):
        _turn_into_region(cell)
    return root


def _in_current_namespace(old_root: Any) -> Any:
    old_namespace = etree.QName(old_root).namespace or ""
    root = new_root()
    root.extend(old_root)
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
