"""The features through the command, the processor and Python, on one page, one book and ten times that book.

Each figure is one run, with start-up. The other program does the book only. It is the fastest peer, with german_print
where it reads; or `ocrd-dummy` copying a file group; or a floor, lxml only parsing and writing the same files.
"""

from bench import bench, options, seconds
from features import ON_LINES, ON_SCANS, ON_TEXT, Task
from harness import figure, table

TEXT_PAGES, SCAN_PAGES = 100, 5  # of a book; ten books of scans would else take minutes


def measure_sizes(task: Task, book_pages: int, times: int) -> None:
    page, book, shelf = (bench("book", pages).cost(task) for pages in (1, book_pages, times * book_pages))
    other = bench("book", book_pages).cost(task.against)
    figure(
        task.name,
        str(book_pages),
        *map(seconds, (page, book, shelf)),
        f"{book.megabytes:.0f}, {shelf.megabytes:.0f}",
        f"{task.against.name} {seconds(other)}",
        f"{book.cpu / other.cpu:.1f}x the floor" if task.against.is_floor else f"{other.cpu / book.cpu:.1f}x as fast",
    )


def main() -> None:
    chosen = options(__doc__).parse_args()
    table("CPU seconds", "Book's pages", "Page", "Book", "Ten books", "MB: book, ten", "Against", "Ratio")
    for task in filter(lambda task: chosen.only.search(task.name), ON_TEXT + ON_SCANS + ON_LINES):
        if chosen.quick:
            measure_sizes(task, 1, times=1)
        else:
            measure_sizes(task, TEXT_PAGES if task in ON_TEXT else SCAN_PAGES, times=10)


if __name__ == "__main__":
    main()
