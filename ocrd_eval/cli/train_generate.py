"""`ocrd-eval train generate`"""

from pathlib import Path

import click

from ocrd_eval.cli.options import INPUT_FILE, encoding_option, progress_bar
from ocrd_eval.cli.train_options import folder_option, fonts_option, show_shortages, training_profile_option
from ocrd_eval.report.wording import counted


@click.command()
@click.argument("texts", metavar="TEXT...", nargs=-1, required=True, type=INPUT_FILE)
@fonts_option
@click.option("--lines", "count", type=click.IntRange(1), help="How many. By default each line once in each font.")
@click.option("--seed", type=click.IntRange(0), default=0, help="Another seed gives other flaws.")
@click.option("--overwrite", is_flag=True, help="Replace generated lines in DIR even if they were edited.")
@encoding_option
@training_profile_option
@folder_option
def command(
    texts: list[Path],
    fonts: list[str],
    count: int | None,
    seed: int,
    overwrite: bool,
    encoding: str | None,
    profile: str,
    output: Path,
) -> None:
    """Make training lines from a text and fonts.

    TEXT is plain text, PAGE, ALTO or hOCR. DIR gets line pairs that look as if from an old book. Give it to
    `train tesseract` or `train calamari`, alone or beside real ground truth.
    """
    from ocrd_eval.formats import read_text
    from ocrd_eval.normalization import load_profile
    from ocrd_eval.training.generate import LineGenerator, write_lines

    generator = LineGenerator(
        load_profile(profile).apply("\n".join(read_text(path, encoding=encoding) for path in texts)), fonts
    )
    show_shortages(generator)
    with progress_bar("Drawing", "line") as progress:
        total = count or len(generator.texts)
        written = write_lines(
            generator.lines(count, seed), output, texts, overwrite, lambda done: progress(done, total)
        )
    click.echo(f"Wrote {counted(written, 'line')} to {output}")
