"""What `run` tells a user of, though nothing failed."""

from collections.abc import Iterable
from enum import Enum
from typing import NamedTuple


class Topic(Enum):
    UNSCORED = "No ground truth, not scored", "book"
    NO_LINES = "Not in --lines-from, not read", "page"
    STRAY_LINES = "In --lines-from, but of no page", "file"
    ARCHIVE = "Not unpacked, not read", "file"
    METS_UNREAD = "METS not read, but the scans beside it", "file"
    UNKNOWN = "Of no known kind, not read", "file"
    VARIANT = "Another version of a scan, not read", "file"
    UNLISTED = "On no page of the METS, not read", "file"
    UNREADABLE = "No permission, not read", "folder"
    OUTSIDE = "Outside the sources, not copied; --allow FOLDER lets them in", "file"
    UNUSABLE = "Missing or damaged in the source, not copied", "file"
    RENAMED_GROUP = "The source's file groups that have our names, kept as", "group"
    DEPARTED = "No longer in the source, but kept; to drop one, delete its file in OCR", "page"
    OTHER_BOOKS = "In the output, but not among these sources or in this report", "book"
    EDITED = "Changed by hand, and kept; to have one made anew, delete it", "file"
    OUTDATED = "Changed by hand, and kept although what they were made from has changed", "file"
    INCONSISTENT = "Regions or words differ from their lines, and only the lines' text is delivered", "file"
    EDITED_METS = "Changed by hand in the METS, and kept", "part"
    NOT_ADAPTED = "Not adapted, being too short or read with a model of Tesseract", "book"
    NOT_RENEWED = "Older than the pages; --pdf or --url-prefix renews them", "file"
    SET_ASIDE = "Had to give way, and may hold edits, so moved to", "file"


Remark = tuple[Topic, str]


class Notice(NamedTuple):
    title: str
    unit: str  # what the names are: books, pages, files ...
    names: list[str]


def notices(remarks: Iterable[Remark]) -> list[Notice]:
    names: dict[Topic, dict[str, None]] = {topic: {} for topic in Topic}
    for topic, name in remarks:
        names[topic][name] = None
    return [Notice(topic.value[0], topic.value[1], list(own)) for topic, own in names.items() if own]
