"""The user's own changes to one figure for print: the ranges of its axes, its colours, and notes pinned to it."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import date
from typing import Any, Literal

import numpy as np
from msgspec import Struct, structs

from engine.errors import InputError, suggestion
from engine.figures.axis import Axis
from engine.figures.figure import Figure, Panel
from engine.figures.house import checked_colour
from engine.figures.marks import Band, Bars, Curve, HeatMap, Mark, MarkRole, Points, Segments, Texts
from engine.figures.places import place_at, position_of

Side = Literal["x", "y"]
MOST_NOTES = 12
LONGEST_NOTE = 120  # characters
_PARTS = {
    MarkRole.POSTERIOR: "result",
    MarkRole.PRIOR: "prior",
    MarkRole.LIKELIHOOD: "likelihood",
    MarkRole.DATA: "data",
}
_PIN = 5  # pixels: a small solid dot, since a ring has a meaning in many figures
_SNAP = 0.025  # of the height of a panel


def _check_places(*places: object) -> None:
    for place in places:
        if place is not None and (isinstance(place, bool) or not isinstance(place, int | float | str | date)):
            raise ValueError("A place on an axis must be a number, a date or a name")


class PinnedNote(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """`x` and `y` are each a `Place`. With no `y`, the note rides on the result's curve. Panels count from 1."""

    text: str
    x: Any
    y: Any = None
    panel: int = 1

    def __post_init__(self) -> None:
        _check_places(self.x, self.y)
        if len(self.text) > LONGEST_NOTE:
            raise ValueError(f"A note on a figure can have {LONGEST_NOTE} characters at most")


class Retouching(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """For the figure on `tab` while its choices are as in `shown`. The ends of the axes are each a `Place`."""

    tab: str
    shown: dict[str, str] = {}
    x_from: Any = None
    x_to: Any = None
    y_from: Any = None
    y_to: Any = None
    colours: dict[str, str] = {}  # by `part_name`
    notes: list[PinnedNote] = []

    def __post_init__(self) -> None:
        _check_places(*self.ends("x"), *self.ends("y"))
        if len(self.notes) > MOST_NOTES:
            raise ValueError(f"A figure can have {MOST_NOTES} notes at most")
        try:
            for part, colour in self.colours.items():
                checked_colour(colour)
                if part not in _PARTS.values() and not part.removeprefix("group ").isdigit():
                    raise InputError(f'A figure has no "{part}". {suggestion(part, [*_PARTS.values(), "group 1"])}')
        except InputError as error:
            raise ValueError(error.message.removesuffix(".")) from error

    def ends(self, side: Side) -> tuple[Any, Any]:
        return (self.x_from, self.x_to) if side == "x" else (self.y_from, self.y_to)

    @property
    def is_empty(self) -> bool:
        return self == Retouching(self.tab, self.shown)


def part_name(mark: Mark) -> str:
    """Marks of one name share a colour. Warnings and guides have no name, and keep theirs."""
    return f"group {mark.series + 1}" if mark.role is MarkRole.SERIES else _PARTS.get(mark.role, "")


def coloured_parts(figure: Figure) -> dict[str, Mark]:
    """A mark of each name, and one with a label if there is any."""
    marks = [mark for _, _, panel in figure.placed() for mark in panel.marks if part_name(mark)]
    parts: dict[str, Mark] = {}
    for mark in marks:
        shown = parts.get(part_name(mark))
        if isinstance(mark, Curve | Band | Bars | Points | Segments | HeatMap) and (shown is None or not shown.label):
            parts[part_name(mark)] = mark
    return parts


def adjustable_axis(figure: Figure, side: Side) -> Axis | None:
    """That of the largest panel, unless it has names or no scale. Panels that share it follow it."""
    _, _, panel = max(figure.placed(), key=lambda each: figure.row_heights[each[0]] * figure.widths[each[1]])
    axis: Axis = getattr(panel, side)
    return None if axis.hidden or axis.categories else axis


def scale_of(axis: Axis) -> tuple[float, float]:
    """Its lower and upper end, less any room for words."""
    low, high = sorted((axis.low, axis.high))
    return max(low, axis.first_tick), min(high, axis.last_tick)


def chosen_range(axis: Axis, ends: tuple[Any, Any]) -> tuple[float, float] | None:
    """None unless the ends make a range. One that is not given, or is not on this axis, stays as it is."""
    given = [None if end is None else position_of(end, axis) for end in ends]
    low, high = (usual if end is None else end for end, usual in zip(given, scale_of(axis), strict=True))
    return (low, high) if 1e-9 * max(abs(low), abs(high), 1e-100) < high - low < 1e100 else None


def _ranged(panel: Panel, side: Side, low: float, high: float) -> Panel:
    """Words that stand beside the scale keep their room."""
    axis: Axis = getattr(panel, side)
    start, end = scale_of(axis)

    def moved(values: Any) -> Any:
        return low + (values - start) * ((high - low) / (end - start))

    def kept(mark: Mark) -> Mark:
        if not isinstance(mark, Texts):
            return mark
        at = getattr(mark, side)
        return structs.replace(mark, **{side: np.where((at <= start) | (at >= end), moved(at), at)})

    ticks: dict[str, Any] = {"first_tick": moved(axis.first_tick), "last_tick": moved(axis.last_tick)}
    changes: dict[str, Any] = {
        side: replace(axis, low=moved(axis.low), high=moved(axis.high), whole=axis.extent, **ticks)
    }
    return replace(panel, marks=list(map(kept, panel.marks)), **changes)


def _with_ranges(panel: Panel, figure: Figure, retouching: Retouching) -> Panel:
    sides: tuple[Side, ...] = ("x", "y")
    for side in sides:
        main = adjustable_axis(figure, side)
        own: Axis = getattr(panel, side)
        if main is None or (own.low, own.high) != (main.low, main.high) or retouching.ends(side) == (None, None):
            continue
        if ends := chosen_range(main, retouching.ends(side)):
            panel = _ranged(panel, side, *ends)
    return panel


def _curve_height(panel: Panel, x: float) -> float | None:
    for mark in panel.marks:
        if isinstance(mark, Curve) and mark.role is MarkRole.POSTERIOR and len(mark.x) and mark.x[0] <= x <= mark.x[-1]:
            height = float(np.interp(x, mark.x, mark.y))
            return height if np.isfinite(height) else None
    return None


def note_at(panel: Panel, number: int, x: float, y: float, text: str = "") -> PinnedNote:
    """For a point of the panel with that number. One close to the result's curve goes on it."""
    height = None if panel.y.categories else _curve_height(panel, x)
    riding = height is not None and abs(height - y) <= _SNAP * abs(panel.y.high - panel.y.low)
    return PinnedNote(text, place_at(x, panel.x), None if riding else place_at(y, panel.y), number)


def point_of(note: PinnedNote, panel: Panel) -> tuple[float, float] | None:
    """None if it is out of view. On an axis with no scale, any height will do."""
    left, right = sorted((panel.x.low, panel.x.high))
    bottom, top = sorted((panel.y.low, panel.y.high))
    x = position_of(note.x, panel.x)
    if x is None or not left <= x <= right:
        return None
    y = _curve_height(panel, x) if note.y is None else position_of(note.y, panel.y)
    if y is None and note.y is None:
        y = (bottom + top) / 2
    if y is not None and panel.y.hidden:
        y = min(max(y, bottom), top - 0.02 * (top - bottom))
    return (x, y) if y is not None and bottom <= y <= top else None


def _pins(panel: Panel, number: int, retouching: Retouching) -> Iterator[Mark]:
    for at, note in enumerate(retouching.notes):
        if note.panel == number and (point := point_of(note, panel)):
            x, y = np.array(point)[:, None]
            yield Points(f"pinned note {at}", x, y, size=_PIN, role=MarkRole.GUIDE, label=note.text.strip())


def _recoloured(mark: Mark, retouching: Retouching) -> Mark:
    colour = retouching.colours.get(part_name(mark))
    return structs.replace(mark, colour=checked_colour(colour)) if colour else mark


def retouch(figure: Figure, retouching: Retouching) -> Figure:
    panels = list(figure.panels)
    for number, (row, column, panel) in enumerate(figure.placed(), 1):
        panel = _with_ranges(panel, figure, retouching)
        marks = [*(_recoloured(mark, retouching) for mark in panel.marks), *_pins(panel, number, retouching)]
        panels[row * len(figure.widths) + column] = replace(panel, marks=marks)
    return replace(figure, panels=panels)
