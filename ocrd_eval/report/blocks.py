"""What reports are made of. Blocks hold plain text; the terminal and the HTML report each know how to show them."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from ocrd_eval.evaluation.notes import Note as Note


class Sample(NamedTuple):
    """A cell with text of the pages, in which every character can be identified."""

    text: str
    before: str = ""
    after: str = ""


class Bar(NamedTuple):
    """A cell with a figure and a bar behind it."""

    text: str
    length: float  # from 0 to 1


class Link(NamedTuple):
    """A cell that leads to a book's pages, to the instances of a confusion or, by its address, to another file."""

    text: str
    target: dict[str, str] | str


Cell = str | int | Sample | Bar | Link


class Table(NamedTuple):
    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    text_columns: int = 1  # these come first; the others hold figures
    note: str = ""
    wide: bool = False


class Card(NamedTuple):
    label: str
    value: str
    note: str = ""


class Cards(NamedTuple):
    cards: Sequence[Card]


class Terms(NamedTuple):
    """Words that a new reader may not know, each with a sentence that goes on from it."""

    terms: Mapping[str, str]


class Series(NamedTuple):
    name: str
    points: Sequence[tuple[float, float]]
    labels: Sequence[str] = ()  # with these, the points are dots and not a line
    intervals: Sequence[tuple[float, float]] = ()  # low and high for each point, drawn as whiskers


class Plot(NamedTuple):
    """Axes show shares as percentages, unless the horizontal one is logarithmic and shows counts."""

    title: str
    x_label: str
    y_label: str
    series: Sequence[Series]
    diagonal: bool = False
    logarithmic: bool = False
    note: str = ""


class PerSystem(NamedTuple):
    """Blocks that are shown while their system is chosen."""

    system: str
    blocks: Sequence["Block"]


class Widget(NamedTuple):
    """A place that the report's script fills."""

    id: str


Block = Note | Table | Cards | Terms | Plot | PerSystem | Widget


class Section(NamedTuple):
    id: str
    title: str
    blocks: Sequence[Block]
    parts: Iterable[tuple[str, str]] = ()  # named JSON texts for its widgets, made only when they are written
