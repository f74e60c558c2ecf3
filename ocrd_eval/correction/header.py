"""The header of a model file. Its types are checked when it is read."""

from typing import Annotated

from msgspec import Meta, Struct, field

MOST_COUNTED = 2**30  # sums of a few counts must fit in 32 bits

_Target = Annotated[str, Meta(max_length=100, pattern=r"^[^\f]*$")]  # a form feed would end the page
_Rival = Annotated[str, Meta(pattern=r"^\S\Z")]
_Letter = Annotated[str, Meta(max_length=100, pattern=r"^\S+\Z")]


class TableEntry(Struct):
    name: str
    floor: Annotated[int, Meta(ge=0, le=MOST_COUNTED)]


class StageEntry(Struct):
    name: str
    plan: str
    targets: list[_Target]
    record: tuple[TableEntry, TableEntry]
    ranker: str  # its hash


class Header(Struct):
    format: int
    language: dict[str, TableEntry]
    stages: Annotated[list[StageEntry], Meta(max_length=20)]
    detector: StageEntry | None
    # Early files lack these two.
    rival_letters: dict[_Rival, _Letter] = field(name="rival letters", default_factory=dict)
    usual_changes: Annotated[float, Meta(ge=0, le=1000)] = field(name="usual changes", default=0.0)
