"""Adding results up, if their figures are comparable and no page would count twice."""

from ocrd_eval.errors import InputError
from ocrd_eval.evaluation.result import EXAMPLES, PageResult, Result, SystemResult


class SharedPageIds(InputError):
    """Two results use the same ids for pages that are plainly different, as the books of a library do."""


class Joiner:
    def __init__(self) -> None:
        self.result = Result("", [])
        self._first = ""
        self._pages: dict[str, dict[str, PageResult]] = {}  # of each system, by id

    def add(self, part: Result, source: str, book: str = "") -> None:
        prefix = f"{book}/" if book else ""
        self.result.failed |= {prefix + page: message for page, message in part.failed.items()}
        if part.systems:
            self._check_settings(part, source)
        for system in part.systems:
            pages = system.pages
            if book:
                pages = [page._replace(id=prefix + page.id, labels={"book": book, **page.labels}) for page in pages]
            self._check_pages(system.name, pages, source)
            self._absorb(system, pages, prefix)

    def finished(self) -> Result:
        """With the pages of all systems in one order."""
        result = self.result
        for system in result.systems[1:]:
            system.pages = self._lined_up(result.systems[0], system)
        for system in result.systems:
            result.failed = {page: why for page, why in result.failed.items() if page not in self._pages[system.name]}
            system.unpaired = [page for page in system.unpaired if page not in self._pages[system.name]]
            if not result.details:
                system.forget_details()
        return result

    def _check_settings(self, part: Result, source: str) -> None:
        result = self.result
        if not self._first:
            self._first, result.signature, result.details = source, part.signature, part.details
            result.about, result.unit = part.about, part.unit
        for theirs, ours in ((part.signature, result.signature), (part.details, result.details)):
            if theirs and ours and theirs != ours:
                raise InputError(
                    f"{source} has the signature {theirs}, but {self._first} has {ours}. "
                    "Their figures are not comparable. Score both with the same settings."
                )
        result.details = part.details and result.details
        result.about = {name: value for name, value in result.about.items() if part.about.get(name) == value}

    def _check_pages(self, name: str, pages: list[PageResult], source: str) -> None:
        known = self._pages.get(name, {})
        shared = [page for page in pages if page.id in known]
        if shared:
            alike = sum(_size(page) == _size(known[page.id]) for page in shared)
            raise (InputError if 2 * alike > len(shared) else SharedPageIds)(
                f"{source} has page {shared[0].id} of {name}, which an earlier result has too and would count twice. "
                "If the results are of different books, add --books."
            )

    def _absorb(self, part: SystemResult, pages: list[PageResult], prefix: str) -> None:
        if part.name not in self._pages:
            self._pages[part.name] = {}
            self.result.systems.append(SystemResult(part.name))
        system = next(system for system in self.result.systems if system.name == part.name)
        self._pages[part.name] |= {page.id: page for page in pages}
        system.pages += pages
        system.missing += [prefix + page for page in part.missing]
        system.unpaired += [prefix + page for page in part.unpaired]
        system.count(part.tallies, part.lines)
        for confusion, examples in part.examples.items():
            kept = system.examples.setdefault(confusion, [])
            kept += [example._replace(page=prefix + example.page) for example in examples[: EXAMPLES - len(kept)]]

    def _lined_up(self, first: SystemResult, other: SystemResult) -> list[PageResult]:
        pages = self._pages[other.name]
        if odd := pages.keys() ^ self._pages[first.name].keys():
            raise InputError(
                f"Only one of {first.name} and {other.name} has page {min(odd)}. Systems are compared on the same "
                "pages. If these are parts of one system, name it with --system."
            )
        for page in first.pages:
            if _size(page) != _size(pages[page.id]):
                raise InputError(f"{first.name} and {other.name} were scored on different truths of page {page.id}.")
        return [pages[page.id] for page in first.pages]


def _size(page: PageResult) -> tuple[int, int]:
    return page.characters.reference, page.words.reference
