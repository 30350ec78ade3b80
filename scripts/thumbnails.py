"""Draws the gallery's picture of each example from its own result: .venv/bin/python scripts/thumbnails.py [NAME...]"""

import sys
from collections.abc import Iterable, Iterator

import numpy as np

from engine.figures.bars import bar_edges
from engine.figures.diagram import Diagram
from engine.figures.figure import Panel
from engine.figures.frame import Frame
from engine.figures.marks import Band, Bars, Curve, HeatMap, Mark, MarkRole, Points, Rule, Segments, Values
from engine.figures.palette import BAND_OPACITY, BAR_OPACITY, LIGHT
from engine.project.examples import example, example_names
from engine.project.listings import EXAMPLE_THUMBNAILS, example_entries
from engine.running.batch import compute

WIDTH, HEIGHT = 200, 64
_MARGIN = 2
_MOST_POINTS = 120
_COLOURS = {
    MarkRole.PRIOR: "$muted",
    MarkRole.LIKELIHOOD: "$data",
    MarkRole.POSTERIOR: "$accent",
    MarkRole.DATA: "$data",
    MarkRole.GUIDE: "$muted",
    MarkRole.ALERT: "$alert",
    MarkRole.FAINT: "$disabled",
}


def main_panel(name: str) -> Panel:
    views = compute(example(name)).views
    tab = example_entries()[name].get("tab", views[0].name)
    figure = next(view for view in views if view.name == tab).build({}).figure
    assert figure, f"{tab} of {name} has no figure. Name another tab in resources/gallery.toml."
    _, _, largest = max(figure.placed(), key=lambda each: figure.row_heights[each[0]] * figure.widths[each[1]])
    return largest


def sketch(panel: Panel) -> str:
    """Its marks without any words, as SVG in the theme's colours."""
    frame = Frame(panel.x, panel.y, WIDTH, HEIGHT)
    shapes = [shape for mark in panel.marks for shape in _shapes(mark, frame) if 'd=""' not in shape]
    box = f"{-_MARGIN} {-_MARGIN} {WIDTH + 2 * _MARGIN} {HEIGHT + 2 * _MARGIN}"
    return "\n".join([f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="{box}">', *shapes, "</svg>\n"])


def _shapes(mark: Mark, frame: Frame) -> Iterator[str]:
    colour = f"$series{mark.series % len(LIGHT.series)}" if mark.role is MarkRole.SERIES else _COLOURS[mark.role]
    dashed = mark.role in (MarkRole.PRIOR, MarkRole.LIKELIHOOD, MarkRole.GUIDE)
    match mark:
        case Curve():
            width = 0.6 if mark.thin else 1 if dashed else 1.6
            yield _stroke(_line(frame.x(mark.x), frame.y(mark.y)), colour, mark.opacity, width, dashed)
        case Rule() if mark.vertical:
            yield _stroke(_line(frame.x([mark.position] * 2), np.array([0, HEIGHT])), colour, mark.opacity, 0.6, True)
        case Segments():
            x, y = frame.x(np.column_stack([mark.x0, mark.x1])), frame.y(np.column_stack([mark.y0, mark.y1]))
            yield _stroke("".join(map(_line, x, y)), colour, mark.opacity, mark.width * 0.55)
        case Band():
            x, y = np.concatenate([mark.x, mark.x[::-1]]), np.concatenate([mark.high, mark.low[::-1]])
            yield _fill(_line(frame.x(x), frame.y(y)), colour, mark.opacity * BAND_OPACITY)
        case Bars():
            firsts, lasts, base, tips = bar_edges(mark, frame, 0.25)
            sides = zip(firsts, lasts, tips, strict=True)
            boxes = [(base, a, tip, b) if mark.horizontal else (a, base, b, tip) for a, b, tip in sides]
            yield _fill(_boxes(boxes), colour, mark.opacity * BAR_OPACITY)
        case Points():
            every = len(mark.x) // _MOST_POINTS + 1
            places = zip(frame.x(mark.x[::every]), frame.y(mark.y[::every]), strict=True)
            dots = "".join(f"M{x:.1f} {y:.1f}h.1" for x, y in places if 0 <= x <= WIDTH and 0 <= y <= HEIGHT)
            yield _stroke(dots, colour, mark.opacity, mark.size * 0.45).replace("/>", ' stroke-linecap="round"/>')
        case HeatMap():
            shades = np.nan_to_num(mark.shades).round(1)
            for shade in np.unique(shades[shades > 0]):
                y, x = np.nonzero(shades == shade)
                edges = frame.x(x - 0.5), frame.y(y - 0.5), frame.x(x + 0.5), frame.y(y + 0.5)
                yield _fill(_boxes(zip(*edges, strict=True)), colour, shade)
        case Diagram():
            yield from _diagram(mark, frame)


def _diagram(mark: Diagram, frame: Frame) -> Iterator[str]:
    """Each card has one bar: the chance of its notable state."""
    for arrow in mark.arrows:
        x, y = np.transpose([arrow.path[0], arrow.head[0]])
        yield _stroke(_line(frame.x(x), frame.y(y)), "$muted", 1, 0.7)
    for card in mark.cards:
        left, right = frame.x([card.box.left, card.box.right])
        top, bottom = frame.y([card.box.top, card.box.bottom])
        colour, middle = "$data" if card.tag else "$accent", (top + bottom) / 2
        tip = left + 3 + (right - left - 6) * card.chances[card.notable]
        yield _fill(_boxes([(left, top, right, bottom)]), colour, BAND_OPACITY)
        yield _fill(_boxes([(left + 3, middle - 2, tip, middle + 2)]), colour, 1)


def _line(x: Values, y: Values) -> str:
    """Points that are less than a unit from the last are left out."""
    kept: list[tuple[float, float]] = []
    for at, point in enumerate(zip(x.clip(0, WIDTH), y.clip(0, HEIGHT), strict=True)):
        if np.isfinite(point).all() and (not kept or at == len(x) - 1 or np.hypot(*np.subtract(point, kept[-1])) > 1):
            kept.append(point)
    return "M" + "L".join(f"{across:.1f} {down:.1f}" for across, down in kept) if kept else ""


def _boxes(boxes: Iterable[tuple[float, float, float, float]]) -> str:
    inside = (np.clip(box, 0, [WIDTH, HEIGHT] * 2) for box in boxes)
    return "".join(f"M{x0:.1f} {y0:.1f}H{x1:.1f}V{y1:.1f}H{x0:.1f}Z" for x0, y0, x1, y1 in inside)


def _stroke(path: str, colour: str, opacity: float, width: float, dashed: bool = False) -> str:
    dashes = ' stroke-dasharray="3 2"' if dashed else ""
    style = f'stroke="{colour}" stroke-opacity="{opacity:.2g}" stroke-width="{width:.2g}" stroke-linejoin="round"'
    return f'<path d="{path}" fill="none" {style}{dashes}/>'


def _fill(path: str, colour: str, opacity: float) -> str:
    return f'<path d="{path}" fill="{colour}" fill-opacity="{opacity:.2g}"/>'


if __name__ == "__main__":
    EXAMPLE_THUMBNAILS.mkdir(exist_ok=True)
    for name in sys.argv[1:] or example_names():
        (EXAMPLE_THUMBNAILS / f"{name}.svg").write_text(sketch(main_panel(name)), encoding="utf-8")
