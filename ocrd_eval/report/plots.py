"""Plots as inline SVG."""

import math
from collections.abc import Callable, Iterator
from html import escape

from ocrd_eval.report.blocks import Plot, Series

WIDTH, HEIGHT = 520, 280
LEFT, RIGHT, TOP, BOTTOM = 58, WIDTH - 20, 10, HEIGHT - 42
COLOURS = 6  # as many as the style sheet has


def svg(plot: Plot) -> str:
    points = [point for series in plot.series for point in series.points]
    highs = [high for series in plot.series for _, high in (*series.points, *series.intervals)]
    highest = 1.0 if plot.diagonal else max(highs)
    y_ticks = _even_ticks(highest)
    widest = max(x for x, _ in points)
    decades = max(1, math.ceil(math.log10(max(widest, 1))))
    x_ticks = _logarithmic_ticks(decades) if plot.logarithmic else _even_ticks(1 if plot.diagonal else widest)

    def across(x: float) -> float:
        return round(LEFT + (RIGHT - LEFT) * (math.log10(x) / decades if plot.logarithmic else x / x_ticks[-1]), 1)

    def down(y: float) -> float:
        return round(BOTTOM - (BOTTOM - TOP) * y / y_ticks[-1], 1)

    parts = [f'<svg class="plot" viewBox="0 0 {WIDTH} {HEIGHT}" role="img" aria-label="{escape(plot.title)}">']
    for y in y_ticks:
        parts.append(f'<path class="grid" d="M{LEFT} {down(y)}H{RIGHT}"/>')
        parts.append(f'<text x="{LEFT - 6}" y="{down(y) + 4}" text-anchor="end">{100 * y:g}%</text>')
    for x in x_ticks:
        parts.append(
            f'<text x="{across(x)}" y="{BOTTOM + 17}">{f"{x:,.0f}" if plot.logarithmic else f"{100 * x:g}%"}</text>'
        )
    parts.append(f'<text x="{(LEFT + RIGHT) / 2}" y="{HEIGHT - 5}">{escape(plot.x_label)}</text>')
    parts.append(f'<text transform="translate(12 {(TOP + BOTTOM) / 2}) rotate(-90)">{escape(plot.y_label)}</text>')
    if plot.diagonal:
        parts.append(f'<path class="grid diagonal" d="M{LEFT} {BOTTOM}L{RIGHT} {TOP}"/>')
    for index, series in enumerate(plot.series):
        parts += [f'<g class="colour{index % COLOURS}">', *_marks(series, across, down), "</g>"]
    keys = (
        f'<span class="colour{at % COLOURS}">{escape(each.name)}</span>'
        for at, each in enumerate(plot.series)
        if each.name
    )
    return "".join([*parts, '</svg><p class="legend">', *keys, "</p>"])


def _marks(series: Series, across: Callable[[float], float], down: Callable[[float], float]) -> Iterator[str]:
    for (x, _), (low, high) in zip(series.points, series.intervals, strict=False):
        yield f'<polyline class="whisker" points="{across(x)},{down(low)} {across(x)},{down(high)}"/>'
    if series.labels or len(series.points) == 1:
        for (x, y), label in zip(series.points, series.labels or [series.name], strict=True):
            yield f'<circle cx="{across(x)}" cy="{down(y)}" r="3.5"><title>{escape(label)}</title></circle>'
    else:
        yield '<polyline points="' + " ".join(f"{across(x)},{down(y)}" for x, y in series.points) + '"/>'


def _logarithmic_ticks(decades: int) -> list[float]:
    factors = (1, 2, 5) if decades <= 2 else (1,)
    return [factor * 10.0**power for power in range(decades) for factor in factors] + [10.0**decades]


def _even_ticks(highest: float) -> list[float]:
    """From zero in at most five round steps."""
    highest = highest or 0.01
    power = 10.0 ** math.floor(math.log10(highest / 5))
    step = next(factor * power for factor in (1, 2, 5, 10) if highest / (factor * power) <= 5.001)
    return [index * step for index in range(math.ceil(highest / step - 0.001) + 1)]
