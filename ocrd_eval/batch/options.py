"""What a user can ask of `run`."""

from collections.abc import Sequence
from dataclasses import dataclass

from ocrd_eval.errors import InputError
from ocrd_eval.files import Location
from ocrd_eval.parallel import PAGE_SECONDS


@dataclass(frozen=True, kw_only=True)
class RunOptions:
    """The options of `ocrd-eval run`, under the same names."""

    model: Location | Sequence[Location] | None = None  # several vote; with none, one is chosen for each book
    engine: str | Sequence[str] = ()
    accurate: bool = False
    adapt: bool = False
    runtime: str = "auto"
    variables: str = ""
    dictionaries: bool = True
    glyphs: bool = False
    gt: Location | None = None
    lines_from: Location | None = None
    image_group: str | None = None
    allow: Location | Sequence[Location] = ()  # folders outside the sources that files may be read from
    preprocess: bool = True
    pdf: bool = False
    url_prefix: str | None = None
    profile: Location = "default"
    encoding: str | None = None
    jobs: int = 1
    timeout: float = PAGE_SECONDS

    def __post_init__(self) -> None:
        if self.jobs < 1 or self.timeout < 0:
            raise InputError("jobs must be 1 or more, and timeout 0 or more.")
