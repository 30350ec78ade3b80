"""The things that a figure draws, in the coordinates of its axes."""

from collections.abc import Sequence
from enum import StrEnum

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

Values = NDArray[np.float64]


class MarkRole(StrEnum):
    """What a mark stands for. The palette turns this into a colour and a line style."""

    PRIOR = "prior"
    LIKELIHOOD = "likelihood"
    POSTERIOR = "posterior"
    DATA = "data"
    GUIDE = "guide"  # targets, references and exact answers laid over draws
    ALERT = "alert"
    FAINT = "faint"
    SERIES = "series"  # one of several peers, such as chains or groups, told apart by `Mark.series`


class _Keyed(Struct, frozen=True, eq=False):  # structs, as dataclasses are slow to define at start-up
    key: str


class Mark(_Keyed, frozen=True, kw_only=True):
    """`key` is unique in a panel and stays the same across edits, so that the window updates the mark in place."""

    role: MarkRole = MarkRole.POSTERIOR
    series: int = 0
    label: str = ""  # written beside the mark, wherever there is room
    opacity: float = 1.0
    colour: str = ""  # the user's own, in place of the role's


class Curve(Mark, frozen=True):
    x: Values
    y: Values
    thin: bool = False  # a solid hairline, which is quick to draw however jagged


class Band(Mark, frozen=True):
    """The lightly shaded area between two curves. An infinite one lies beyond the edge of the panel."""

    x: Values
    low: Values
    high: Values


class Bars(Mark, frozen=True):
    """Bars that rise from `base`. When `horizontal`, `positions` are on the y axis."""

    positions: Values
    lengths: Values
    width: float = 0.8
    base: float = 0.0
    horizontal: bool = False


class Points(Mark, frozen=True):
    x: Values
    y: Values
    size: float = 7  # in pixels
    hollow: bool = False


class Segments(Mark, frozen=True):
    """Separate straight lines from (x0, y0) to (x1, y1), such as the intervals of a forest plot."""

    x0: Values
    y0: Values
    x1: Values
    y1: Values
    width: float = 2  # in pixels


class Rule(Mark, frozen=True):
    """A line across the whole panel. It can be dragged if its page knows its key."""

    position: float
    vertical: bool = True


class Handle(Mark, frozen=True):
    """A grip that is dragged sideways. It is never printed."""

    x: float
    y: float


class Callout(Mark, frozen=True):
    """Its `label`, of one or two lines, stands above or below (x, y) on a thin line. Without room it is left out."""

    x: float
    y: float


class Texts(Mark, frozen=True):
    """Words at fixed places. `anchor` is the point of each text that lies there: (0, 0) is its bottom left."""

    x: Values
    y: Values
    texts: Sequence[str]
    anchor: tuple[float, float] = (0.5, 0.5)


class HeatMap(Mark, frozen=True):
    """A heat map. Cell [i, j] is centred on x = j, y = i, and its `shades` run from 0 (empty) to 1 (full colour).

    `texts` are written in the cells where they fit.
    """

    shades: Values
    texts: Sequence[Sequence[str]] = ()
