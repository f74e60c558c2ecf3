"""Every feature through every interface, on one page, one book and ten times that book.

Truth and OCR are PAGE with scans beside them, and pages repeat after 215. `merge` joins the page results of evaluate,
and `text` reads one file. Each figure is one run, with start-up and workers. Growth is that of the CPU time from the
book to ten books: about 10 or less is in step with the job. The other program does the book only. It is the fastest
peer; where there is none, `ocrd-dummy` copying one file group, or a floor: lxml parsing and writing the same folders,
or Pillow drawing the lines. `benchmarks/features.py` has all commands.
"""

from bench import bench, options, seconds
from features import ON_LINES, ON_SCANS, ON_TEXT, TRAIN_CORRECTOR, WITH_CALAMARI, Task
from harness import figure, table


def pages_of_a_book(task: Task) -> int:
    """Fewer for the costly features, so that ten books do not take minutes."""
    if task is TRAIN_CORRECTOR:
        return 10
    return 100 if task in ON_TEXT else 5


def measure_sizes(task: Task, book_pages: int, times: int) -> None:
    too_little_to_learn_from = task is TRAIN_CORRECTOR
    page = None if too_little_to_learn_from else bench("book", 1).cost(task)
    book, shelf = (bench("book", pages).cost(task) for pages in (book_pages, times * book_pages))
    other = bench("book", book_pages).cost(task.against)
    figure(
        task.name,
        str(book_pages),
        *map(seconds, (page, book, shelf)),
        f"{shelf.cpu / book.cpu:.1f}",
        f"{book.megabytes:.0f}, {shelf.megabytes:.0f}",
        f"{task.against.name} {seconds(other)}",
        f"{book.cpu / other.cpu:.1f}x the floor" if task.against.is_floor else f"{other.cpu / book.cpu:.1f}x as fast",
    )


def main() -> None:
    chosen = options(__doc__).parse_args()
    table("CPU seconds", "Book's pages", "Page", "Book", "Ten books", "Growth", "MB: book, ten", "Against", "Ratio")
    for task in ON_TEXT + ON_SCANS + ON_LINES + WITH_CALAMARI:
        if not chosen.only.search(task.name):
            continue
        if chosen.quick:
            measure_sizes(task, 10 if task is TRAIN_CORRECTOR else 1, times=1)
        else:
            measure_sizes(task, pages_of_a_book(task), times=10)


if __name__ == "__main__":
    main()
