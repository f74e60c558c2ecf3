"""The acceptance test of the DFG's guidelines on digitization: its rule, its progress on disk, and its record."""

from __future__ import annotations

import math
import random
import secrets
from collections import Counter
from datetime import datetime
from pathlib import Path
from typing import Any, Literal

import msgspec

from ocrd_eval.errors import InputError
from ocrd_eval.files import digest, write_atomically
from ocrd_eval.formats.stored import blaming
from ocrd_eval.parallel import Progress, unwatched
from ocrd_eval.report.blocks import Block, Card, Cards, Note, Sample, Section, Table
from ocrd_eval.report.html_file import write_sections
from ocrd_eval.report.sections import failure_sections
from ocrd_eval.report.wording import counted, percent
from ocrd_eval.review.sampling import DrawnCharacter, PageName, draw_places
from ocrd_eval.review.shelf import Shelf
from ocrd_eval.tool import version
from ocrd_eval.workspace.mets import STATE_FOLDER
from ocrd_eval.workspace.ownership import OutputFolder

RISK = 0.025  # of passing a text that is only just below the claim
DFG_SIZE, DFG_NEEDED = 500, {95.0: 485, 96.0: 489, 97.0: 493, 98.0: 496, 99.0: 499}
PAGES_PER_CHARACTER = 2  # with so many pages to draw from, few characters share one, and the rest need not be decoded
PLACES_PER_CHARACTER = 10  # the others stand in for marks that turn out to be no characters
PLACES_AHEAD = 4  # the browser loads their scans before they are due

Judgement = Literal["right", "wrong", "skip"]


def needed(size: int, claim: float) -> int:
    """How many characters must be right. `claim` is in percent."""
    from scipy.special import bdtrc

    if size == DFG_SIZE and claim in DFG_NEEDED:
        return DFG_NEEDED[claim]
    least = size + 1
    while bdtrc(least - 2, size, claim / 100) <= RISK:
        least -= 1
    if least > size:
        enough = math.ceil(math.log(RISK) / math.log(claim / 100))
        raise InputError(
            f"{size} characters cannot show an accuracy of {claim:g}%. It takes --sample {enough} or more."
        )
    return least


def interval(right: int, size: int) -> tuple[float, float]:
    """Clopper and Pearson's, with RISK at either end."""
    from scipy.special import betaincinv

    low = betaincinv(right, size - right + 1, RISK) if right else 0
    return float(low), float(betaincinv(right + 1, size - right, 1 - RISK) if right < size else 1)


class Draw(msgspec.Struct):
    """A test as it was set up. It never changes, so that proofreading meanwhile cannot improve the result."""

    size: int
    claim: float
    seed: int
    started: str
    groups: list[str]
    books: int
    pages: int
    searched: list[PageName]
    fingerprints: tuple[str, str]  # of the OCR and of the proofread lines of those pages
    characters: int  # found on them
    failed: dict[str, str]
    earlier: int  # tests of the same folder
    places: list[DrawnCharacter]
    format: int = 1


class Progression(msgspec.Struct):
    judgements: list[Judgement] = []
    finished: str = ""


class AcceptanceTest:
    def __init__(self, shelf: Shelf, path: Path) -> None:
        self._shelf, self._judged = shelf, _inside(shelf, path.with_suffix(".judged"))
        with blaming(f"{path} is damaged", "Delete it to start a new test.", msgspec.MsgspecError):
            self.draw = msgspec.json.decode(_inside(shelf, path).read_bytes(), type=Draw)
        self.needed = needed(self.draw.size, self.draw.claim)
        self.record = _inside(shelf, shelf.folder / f"acceptance-{path.stem}.html")

    @classmethod
    def open(
        cls,
        shelf: Shelf,
        size: int,
        claim: float,
        seed: int | None = None,
        jobs: int = 1,
        progress: Progress = unwatched,
    ) -> AcceptanceTest:
        """The latest such test, or a new one if the text is no longer what that one has tested."""
        needed(size, claim)
        folder = _inside(shelf, shelf.folder / STATE_FOLDER / "acceptance")
        paths = sorted(
            (path for path in folder.glob("*.json") if path.stem.isdecimal()), key=lambda path: int(path.stem)
        )
        pages = [(name, page) for name, book in shelf.books.items() for page in book.contents.page_ids]
        for test in (cls(shelf, path) for path in reversed(paths)):
            draw = test.draw
            if (draw.size, draw.claim) == (size, claim) and seed in (None, draw.seed) and test._still_holds(pages):
                return test
        path = folder / f"{int(paths[-1].stem) + 1 if paths else 1}.json"
        seed = secrets.randbelow(10**9) if seed is None else seed
        chance = random.Random(seed)
        chosen = chance.sample(range(len(pages)), min(len(pages), PAGES_PER_CHARACTER * size))
        searched = [pages[index] for index in sorted(chosen)]
        places, characters, failed = draw_places(shelf, searched, PLACES_PER_CHARACTER * size, chance, jobs, progress)
        if len(places) < size:
            why = next(iter(failed.values()), "Choose a smaller --sample.")
            raise InputError(f"The scans in {shelf.folder} show only {counted(characters, 'character')}. {why}")
        groups = sorted({book.contents.group for book in shelf.books.values()} - {""})
        about = groups, len(shelf.books), len(pages), searched, _fingerprints(shelf, searched)
        draw = Draw(size, claim, seed, _now(), *about, characters, failed, len(paths), places)
        write_atomically(path, msgspec.json.encode(draw))
        return cls(shelf, path)

    def _still_holds(self, pages: list[PageName]) -> bool:
        """An unfinished test outlasts proofreading, but not a new recognition."""
        if len(pages) != self.draw.pages or not set(pages).issuperset(self.draw.searched):
            return False
        compared = slice(None if self.progression().finished else 1)
        return _fingerprints(self._shelf, self.draw.searched)[compared] == self.draw.fingerprints[compared]

    def progression(self) -> Progression:
        if not self._judged.exists():
            return Progression()
        with blaming(f"{self._judged} is damaged", "Delete it to judge again.", msgspec.MsgspecError):
            return msgspec.json.decode(self._judged.read_bytes(), type=Progression)

    def judge(self, number: int, judgement: Judgement | None) -> None:
        """None takes the last judgement back. One that is not due, as from a tab left behind, is ignored."""
        from filelock import FileLock

        with FileLock(_inside(self._shelf, self._judged.with_suffix(".lock"))):
            done = self.progression()
            if judgement and number == len(done.judgements) and not done.finished:
                done.judgements.append(judgement)
            elif not judgement and number == len(done.judgements) - 1 >= 0:
                done.judgements.pop()
            else:
                return
            complete = len(done.judgements) - done.judgements.count("skip") == self.draw.size
            was_finished = bool(done.finished)
            done.finished = _now() if complete or len(done.judgements) == len(self.draw.places) else ""
            write_atomically(self._judged, msgspec.json.encode(done))
            if done.finished or was_finished:
                with OutputFolder(self._shelf.folder).sparing(self.record):
                    self.write_record(self.record)

    def state(self) -> dict[str, Any]:
        """How many were right is told only at the end, so that it cannot sway a judgement."""
        done, draw = self.progression(), self.draw
        number = len(done.judgements)
        places = [] if done.finished else msgspec.to_builtins(draw.places[number : number + PLACES_AHEAD])
        shown = {"size": draw.size, "claim": draw.claim, "number": number, "places": places}
        shown["judged"] = number - done.judgements.count("skip")
        return shown | ({"cards": self._cards(done), "verdict": self.verdict()} if done.finished else {})

    def verdict(self) -> str:
        done, draw = self.progression(), self.draw
        right, judged = done.judgements.count("right"), len(done.judgements) - done.judgements.count("skip")
        if judged < draw.size:
            why = "Too few of the marks on the scans were characters." if done.finished else "The test is not finished."
            return f"No verdict: {judged:,} of {draw.size:,} characters are judged. {why}"
        outcome = "Passed: the sample confirms" if right >= self.needed else "Not passed: the sample does not confirm"
        counts = f"{right:,} of {draw.size:,} characters were right, and {self.needed:,} are needed."
        return f"{outcome} an accuracy of {draw.claim:g}%. {counts}"

    def _cards(self, done: Progression) -> list[Card]:
        right, size = done.judgements.count("right"), self.draw.size
        if right + done.judgements.count("wrong") < size:
            return []
        low, high = interval(right, size)
        return [
            Card("Verdict", "Passed" if right >= self.needed else "Not passed", f"claim of {self.draw.claim:g}%"),
            Card("Right characters", f"{right:,} of {size:,}", f"{self.needed:,} are needed"),
            Card("Accuracy", percent(right / size, 1), f"95% interval: {percent(low, 1)} to {percent(high, 1)}"),
        ]

    def write_record(self, path: Path) -> None:
        done, draw = self.progression(), self.draw
        by_table = draw.size == DFG_SIZE and draw.claim in DFG_NEEDED
        facts = {
            "Material": f"{counted(draw.books, 'book')} with {counted(draw.pages, 'page')}",
            "Text": f"file group {', '.join(draw.groups) or '(none)'}, with the lines proofread before the start",
            "Drawn from": f"about {draw.characters:,} characters on the scans of {counted(len(draw.searched), 'page')}"
            + ", themselves drawn at random" * (len(draw.searched) < draw.pages),
            "Seed": str(draw.seed),
            "Marks that were no characters": f"{done.judgements.count('skip'):,}, each replaced by a further draw",
            "Rule": "the table of the DFG's guidelines on digitization" if by_table else f"binomial test at {RISK:.1%}",
            "Interval": "Clopper-Pearson, 95%",
            "Started": draw.started,
            "Finished": done.finished or "not yet",
            "Earlier tests of this folder": str(draw.earlier),
            "Program": f"ocrd-eval {version()}",
            "Judged by (name, signature)": "",
        }
        wrong: list[list[Any]] = [
            ["/".join(filter(None, (place.book, place.page))), f"{place.box[0]}, {place.box[1]}", _quoted(place)]
            for place, judgement in zip(draw.places, done.judgements, strict=False)
            if judgement == "wrong"
        ]
        verdict = self.verdict()
        result: list[Block] = [Cards(self._cards(done)), Note(verdict, not verdict.startswith("Passed"))]
        errors: list[Block] = [Table("", ["Page", "Position (x, y)", "Text at that place"], wrong, 3)] if wrong else []
        sections = [
            Section("verdict", "Result", result),
            Section("method", "Method", [Table("", ["Item", "Value"], [list(fact) for fact in facts.items()], 2)]),
            Section("wrong", "Wrong or missing characters", errors),
            Section("books", "Books", self._books(done)),
            *failure_sections(draw.failed),
        ]
        write_sections(path, f"Acceptance test of {self._shelf.folder.name}", "", sections)

    def _books(self, done: Progression) -> list[Block]:
        """A printed record has to say by itself which books it certifies."""
        if "" in self._shelf.books:
            return []
        counts = Counter(zip((place.book for place in self.draw.places), done.judgements, strict=False))
        rows: list[list[Any]] = [
            [name, *(f"{n:,}" for n in (len(book.contents.page_ids), counts[name, "right"], counts[name, "wrong"]))]
            for name, book in self._shelf.books.items()
        ]
        return [Table("", ["Book", "Pages", "Right characters", "Wrong or missing"], rows)]


def _quoted(place: DrawnCharacter) -> Sample | str:
    start, end = place.word
    return Sample(place.text[start:end], place.text[:start], place.text[end:]) if end else place.text or "(no text)"


def _inside(shelf: Shelf, path: Path) -> Path:
    return next(iter(shelf.books.values())).inside(path)


def _now() -> str:
    return datetime.now().astimezone().isoformat(" ", "minutes")


def _fingerprints(shelf: Shelf, pages: list[PageName]) -> tuple[str, str]:
    texts, proofs = [], []
    for name, page in pages:
        book = shelf.books[name]
        texts += [book.contents.texts[page].path] if page in book.contents.texts else []
        proofs.append(book.proofs_file(page).path)
    ocr, proofread = (digest(*(p for p in paths if p.is_file() and p in shelf.bounds)) for paths in (texts, proofs))
    return ocr, proofread
